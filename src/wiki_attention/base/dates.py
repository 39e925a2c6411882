"""Calendar days and months. Every date in this project is a UTC day."""

import calendar
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from wiki_attention.base.errors import UsageError

DateLike = date | str
# A day, an ISO week, a month, a year, `FIRST..LAST`, or a pair.
Period = DateLike | tuple[DateLike, DateLike]
# Gives the day that `latest` stands for. It is called only if that word is used.
Latest = Callable[[], date]

_TIME = r"(?:[T ]0?0:00(?::00(?:\.0+)?)?(?:Z|\+00:?00)?)?"  # Midnight, as spreadsheets and databases add it.
_WITH_TIME = re.compile(r"(\d{4}-\d\d-\d\d|\d{8})[T ](\d\d:[\d:.,]+|(?<=T)\d+) ?(Z|UTC|GMT|[+-][\d:]+)?", re.I)
_YEAR_FIRST = re.compile(rf"(\d{{4}})(?:[-/.](\d\d?)(?:[-/.](\d\d?){_TIME})?)?")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(rf"(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}){_TIME}")
_WEEK = re.compile(r"(\d{4})-?W(\d\d?)(?:-?(\d))?", re.I)
_WITH_MONTH_NAME = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%B %Y", "%b %Y")
_DAYS_AGO = {"today": 0, "yesterday": 1}
_LONGEST_LIST = 300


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
    counted = range(first.year * 12 + first.month - 1, last.year * 12 + last.month) if first <= last else ()
    return [Month(count // 12, count % 12 + 1) for count in counted]


def is_latest(value: object) -> bool:
    return str(value).strip().lower() == "latest"


def parse_date(
    value: DateLike, *, end: bool = False, latest: Latest | None = None, day_first: bool | None = None
) -> date:
    """Read a date as people type it. A year, month or ISO week means its first day, or its last with `end`.

    A time with a zone gives its UTC day, and one without is taken as UTC.
    `day_first` settles the order of `01/02/2024`, which is refused without it.
    """
    if type(value) is date:
        return value
    text = " ".join(str(value).split())
    if is_latest(text):
        if latest is None:
            raise UsageError("`latest` stands for no day here; write the date as YYYY-MM-DD")
        return latest()
    if text.lower() in _DAYS_AGO:
        return today() - timedelta(_DAYS_AGO[text.lower()])
    try:
        first, last = _first_and_last(text, day_first)
    except (ValueError, OverflowError) as error:
        raise UsageError(f"{text!r} is not a date: {error}") from None
    return last if end else first


def _first_and_last(text: str, day_first: bool | None) -> tuple[date, date]:
    if match := _WITH_TIME.fullmatch(text):
        zone = match[3] if match[3] and match[3][0] in "+-" else "Z"
        first = datetime.fromisoformat(f"{match[1]}T{match[2]}{zone}").astimezone(UTC).date()
        return first, first
    if match := _COMPACT.fullmatch(text) or _YEAR_FIRST.fullmatch(text):
        year, number, day = match.groups()
        first = date(int(year), int(number or 1), int(day or 1))
        return first, first if day else Month(int(year), int(number or 12)).last
    if match := _WEEK.fullmatch(text):
        first = date.fromisocalendar(int(match[1]), int(match[2]), int(match[3] or 1))
        return first, date.fromisocalendar(int(match[1]), int(match[2]), int(match[3] or 7))
    if match := _YEAR_LAST.fullmatch(text):
        left, right, order = int(match[1]), int(match[2]), _order(text) if day_first is None else day_first
        if order is None and left != right:
            raise UsageError(f"{text!r} could be day/month or month/day; write it as YYYY-MM-DD")
        first = date(int(match[3]), *((right, left) if order else (left, right)))
        return first, first
    for pattern in _WITH_MONTH_NAME:
        try:
            first = datetime.strptime(" ".join(re.split(r"[-,. ]+", text)), pattern).date()
        except ValueError:
            continue
        return first, first if "%d" in pattern else Month.of(first).last
    hint = " but may be a spreadsheet's number for one" if re.fullmatch(r"[2-5]\d{4}", text) else ""
    raise UsageError(f"{text!r} is not a date{hint}; write it as YYYY-MM-DD")


def _order(text: str) -> bool | None:
    """Tell whether a date that ends in its year starts with its day. None if it does not show."""
    match = _YEAR_LAST.fullmatch(text)
    return int(match[1]) > 12 if match and max(int(match[1]), int(match[2])) > 12 else None


def is_day_first(column: Sequence[str]) -> bool | None:
    """Tell the order of day and month in a column of dates, from the first that shows it, as 14/03/2024 does."""
    return next((order for order in map(_order, column) if order is not None), None)


def parse_range(
    start: DateLike | None, end: DateLike | None, *, latest: Latest | None = None
) -> tuple[date | None, date | None]:
    """Read the first and last day of a range. Either may be left open."""
    first = None if start is None else parse_date(start, latest=latest)
    last = None if end is None else parse_date(end, end=True, latest=latest)
    if first and last and first > last:
        raise UsageError(f"the start, {first}, is after the end, {last}")
    return first, last


def day_runs(days: Iterable[date]) -> list[list[date]]:
    """Give the first and last day of each unbroken run."""
    runs: list[list[date]] = []
    for day in sorted(set(days)):
        if runs and (day - runs[-1][1]).days == 1:
            runs[-1][1] = day
        else:
            runs.append([day, day])
    return runs


def describe_days(days: Iterable[date]) -> str:
    """Name days briefly, with runs folded: `2016-03-02, 2016-04-01 to 2016-04-30`."""
    return ", ".join(str(first) if first == last else f"{first} to {last}" for first, last in day_runs(days))


def describe_many_days(days: Collection[date]) -> str:
    """Do as `describe_days` does, but cut a long list short."""
    if len(named := describe_days(days)) <= _LONGEST_LIST:
        return named
    return f"{named[:_LONGEST_LIST].rpartition(', ')[0]} and more, {len(days):,} in all"
