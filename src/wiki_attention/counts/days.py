"""The days that an answer is about."""

from collections.abc import Sequence
from datetime import date

from wiki_attention.base.dates import (
    DateLike,
    Period,
    days_between,
    describe_days,
    parse_date,
    parse_range,
    today,
)
from wiki_attention.base.errors import UsageError
from wiki_attention.counts.wiki import Wiki
from wiki_attention.store.views import DayStatus

EARLIEST, LATEST = date(2001, 1, 1), date(2099, 12, 31)

_ONE_OF_THEM = "give either a date or period, such as 2020-04 or 2020-03-15..2020-04-15, or a start and end"


def range_days(wiki: Wiki, start: DateLike | None, end: DateLike | None) -> list[date]:
    """List the days from `start` to `end`, as a user wrote them."""
    wiki.expect(furthest_day(end))
    return days_asked(wiki, *parse_range(start, end, latest=lambda: latest_day(wiki)))


def period_days(
    wiki: Wiki, period: Period | None, start: DateLike | None = None, end: DateLike | None = None
) -> list[date]:
    """List the days of a period or else of a range. Exactly one of them must be given."""
    if period is None and start is None and end is None:
        raise UsageError(_ONE_OF_THEM)
    return range_days(wiki, *period_range(period, start, end))


def period_range(
    period: Period | None, start: DateLike | None, end: DateLike | None
) -> tuple[DateLike | None, DateLike | None]:
    """Give the start and end that a period stands for, or without one those given."""
    if period is None:
        return start, end
    if start is not None or end is not None:
        raise UsageError(_ONE_OF_THEM)
    if isinstance(period, str) and ".." in period:
        first, last = period.split("..", 1)
        return first or None, last or None
    if isinstance(period, tuple | list) and len(period) != 2:
        raise UsageError(f"a period is one date or a pair, not {period!r}")
    return (period[0], period[1]) if isinstance(period, tuple | list) else (period, period)


def furthest_day(end: DateLike | None) -> date:
    """Give the last day that a range can reach, before it is known which days its source has."""
    return today() if end is None else min(today(), parse_date(end, end=True, latest=today))


def latest_day(wiki: Wiki) -> date:
    """Give the day that `latest` means: the newest that has counts."""
    wiki.expect(today())
    days = wiki.views.days
    return next((day for day in reversed(days) if wiki.views.status(day) != DayStatus.MISSING), days[-1])


def days_asked(wiki: Wiki, first: date | None, last: date | None) -> list[date]:
    """List the days of a range. An open end stops where the wiki's counts do."""
    known = wiki.views.days
    for day in (first, last):
        if day and not EARLIEST <= day <= LATEST:
            raise UsageError(f"{day} is outside the years {EARLIEST.year} to {LATEST.year}")
    if days := days_between(first or known[0], last or known[-1]):
        return days
    raise UsageError(wiki.lack("that range", first or last or known[0]))


def require_days(wiki: Wiki, days: Sequence[date], *, partial: bool = False) -> list[date]:
    """Keep the complete ones among `days`, or with `partial` all that are not missing. There must be one."""
    usable = (DayStatus.COMPLETE, DayStatus.PARTIAL) if partial else (DayStatus.COMPLETE,)
    if kept := [day for day in days if wiki.views.status(day) in usable]:
        return kept
    raise UsageError(wiki.lack(describe_days(days), days[0], "day" if partial else "complete day"))


def describe_span(days: Sequence[date]) -> str:
    """Name the days that an answer counted, without their gaps."""
    return f"{days[0]} to {days[-1]} ({len(days):,} days)" if len(days) > 1 else str(days[0])
