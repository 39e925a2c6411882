"""The days that an answer is about, and what its reader must be told of them."""

from collections.abc import Sequence
from datetime import date

from wiki_attention.base.dates import DateLike, Period, days_between, describe_days, parse_range
from wiki_attention.base.errors import UsageError
from wiki_attention.counts.breaks import breaks_between
from wiki_attention.store.views import DayStatus
from wiki_attention.workspace import Workspace

EARLIEST, LATEST = date(2001, 1, 1), date(2099, 12, 31)

_LONGEST_LIST = 300


def range_days(workspace: Workspace, start: DateLike | None, end: DateLike | None) -> list[date]:
    return days_asked(workspace, *parse_range(start, end))


def period_days(
    workspace: Workspace, period: Period | None, start: DateLike | None = None, end: DateLike | None = None
) -> list[date]:
    """A period, or else a range."""
    if (period is None) == (start is None and end is None):
        raise UsageError("give either a date or period, such as 2020-04 or 2020-03-15..2020-04-15, or a start and end")
    if period is None:
        return range_days(workspace, start, end)
    if isinstance(period, str) and ".." in period:
        return range_days(workspace, *(edge or None for edge in period.split("..", 1)))
    return range_days(workspace, *(period if isinstance(period, tuple | list) else (period, period)))


def days_asked(workspace: Workspace, first: date | None, last: date | None) -> list[date]:
    """The days of a range. An open end stops where the store does."""
    stored = workspace.require_views().days
    for day in (first, last):
        if day and not EARLIEST <= day <= LATEST:
            raise UsageError(f"{day} is outside the years {EARLIEST.year} to {LATEST.year}")
    days = days_between(first or stored[0], last or stored[-1])
    if not days:
        raise UsageError(f"no day of that range is stored; the store has {stored[0]} to {stored[-1]}")
    return days


def require_days(workspace: Workspace, days: Sequence[date], *, partial: bool = False) -> list[date]:
    """The complete ones among `days`, or with `partial` all that are not missing. There is at least one."""
    store = workspace.views
    usable = (DayStatus.COMPLETE, DayStatus.PARTIAL) if partial else (DayStatus.COMPLETE,)
    if kept := [day for day in days if store.status(day) in usable]:
        return kept
    raise UsageError(
        f"no {'' if partial else 'complete '}day is stored in {describe_days(days)}; "
        f"the store spans {store.days[0]} to {store.days[-1]}"
    )


def describe_span(days: Sequence[date]) -> str:
    """The days that an answer counted. Their gaps are for `report_caveats` to name."""
    return f"{days[0]} to {days[-1]} ({len(days):,} days)" if len(days) > 1 else str(days[0])


def report_caveats(
    workspace: Workspace, days: Sequence[date], *, partial: bool = False, against: Sequence[date] = ()
) -> None:
    """Warn of made-up data, gaps and breaks.

    `partial` says that the answer counts partial days, and `against` gives the days of its baseline.
    """
    store, warn = workspace.views, workspace.reporter.warn
    missing, incomplete = (store.with_status(status, days) for status in (DayStatus.MISSING, DayStatus.PARTIAL))
    workspace.reporter.record(days=days, missing=missing, partial=incomplete)
    if workspace.config.synthetic:
        warn("this data is synthetic, and says nothing about Wikipedia")
    for status, fate in (
        (DayStatus.MISSING, "left out"),
        (DayStatus.PARTIAL, "counted as far as they go" if partial else "left out"),
    ):
        if found := store.with_status(status, days):
            named = describe_days(found)
            if len(named) > _LONGEST_LIST:
                named = f"{named[:_LONGEST_LIST].rpartition(', ')[0]} and more, {len(found):,} in all"
            warn(f"{status} days, {fate}: {named}")
    if store.files and (min(days) < store.days[0] or max(days) > store.days[-1]):
        workspace.reporter.note(
            f"The store spans {store.days[0]} to {store.days[-1]}; `run` with --start and --end reads more."
        )
    for entry in breaks_between(min([*days, *against]), max([*days, *against]), store.agents):
        warn(f"a break in the series, {entry}")
