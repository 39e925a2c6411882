"""Calendar days and months. Every date in this project is a UTC day."""

import calendar
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from wiki_attention.base.errors import UsageError

DateLike = date | str
# A day, a month, a year, `FIRST..LAST`, or a pair.
Period = DateLike | tuple[DateLike, DateLike]

_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.](\d{1,2})(?:[-/.](\d{1,2})(?:[T ]00:00(?::00)?Z?)?)?)?")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})")
_WITH_MONTH_NAME = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


@dataclass(frozen=True, order=True)
class Month:
    year: int
    number: int

    @classmethod
    def of(cls, day: date) -> "Month":
        return cls(day.year, day.month)

    @property
    def first(self) -> date:
        return date(self.year, self.number, 1)

    @property
    def last(self) -> date:
        return date(self.year, self.number, calendar.monthrange(self.year, self.number)[1])

    @property
    def days(self) -> list[date]:
        return days_between(self.first, self.last)

    def __str__(self) -> str:
        return f"{self.year}-{self.number:02}"


def today() -> date:
    return datetime.now(UTC).date()


def days_between(first: date, last: date) -> list[date]:
    return [first + timedelta(offset) for offset in range((last - first).days + 1)]


def months_between(first: date, last: date) -> list[Month]:
    return sorted({Month.of(day) for day in days_between(first, last)})


def parse_date(value: DateLike, *, end: bool = False) -> date:
    """Read a date as people type it. A bare year or month means its first day, or its last with `end`."""
    if isinstance(value, date):
        return date(value.year, value.month, value.day)
    text = str(value).strip()
    try:
        if match := _COMPACT.fullmatch(text) or _YEAR_FIRST.fullmatch(text):
            year, number, day = match.groups()
            month = Month(int(year), int(number or (12 if end else 1)))
            return month.first.replace(day=int(day)) if day else month.last if end else month.first
        if match := _YEAR_LAST.fullmatch(text):
            low, high = sorted((int(match[1]), int(match[2])))
            if low != high and high <= 12:
                raise UsageError(f"{text!r} could be day/month or month/day; write it as YYYY-MM-DD")
            return date(int(match[3]), low, high)
    except ValueError as error:
        raise UsageError(f"{text!r} is not a date: {error}") from None
    for pattern in _WITH_MONTH_NAME:
        try:
            return datetime.strptime(" ".join(re.split(r"[-, ]+", text)), pattern).date()
        except ValueError:
            continue
    raise UsageError(f"{text!r} is not a date; write it as YYYY-MM-DD")


def parse_range(start: DateLike | None, end: DateLike | None) -> tuple[date | None, date | None]:
    first = None if start is None else parse_date(start)
    last = None if end is None else parse_date(end, end=True)
    if first and last and first > last:
        raise UsageError(f"the start, {first}, is after the end, {last}")
    return first, last


def describe_days(days: Iterable[date]) -> str:
    """Name days briefly, with runs folded: `2016-03-02, 2016-04-01 to 2016-04-30`."""
    runs: list[list[date]] = []
    for day in sorted(set(days)):
        if runs and (day - runs[-1][1]).days == 1:
            runs[-1][1] = day
        else:
            runs.append([day, day])
    return ", ".join(str(first) if first == last else f"{first} to {last}" for first, last in runs)
