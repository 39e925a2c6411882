"""The days that an answer is about, and what its reader must be told of them."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, TypeAlias

from wiki_attention.base.dates import (
    DateLike,
    Month,
    Period,
    days_between,
    describe_days,
    parse_date,
    parse_range,
    today,
)
from wiki_attention.base.errors import UsageError
from wiki_attention.counts.breaks import breaks_between
from wiki_attention.counts.periods import Coverage
from wiki_attention.store.views import DayStatus
from wiki_attention.workspace import Workspace

if TYPE_CHECKING:
    from wiki_attention.counts.online.wiki import OnlineWiki

# Where one wiki's counts come from: the store, or the web APIs.
Source: TypeAlias = "Workspace | OnlineWiki"

EARLIEST, LATEST = date(2001, 1, 1), date(2099, 12, 31)

_LONGEST_LIST = 300
_ONE_OF_THEM = "give either a date or period, such as 2020-04 or 2020-03-15..2020-04-15, or a start and end"


def range_days(source: Source, start: DateLike | None, end: DateLike | None) -> list[date]:
    """List the days from `start` to `end`, as a user wrote them."""
    return days_asked(source, *parse_range(start, end, latest=lambda: latest_day(source)))


def period_days(
    source: Source, period: Period | None, start: DateLike | None = None, end: DateLike | None = None
) -> list[date]:
    """List the days of a period or else of a range. Exactly one of them must be given."""
    if period is None and start is None and end is None:
        raise UsageError(_ONE_OF_THEM)
    return range_days(source, *period_range(period, start, end))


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


def latest_day(source: Source) -> date:
    """Give the day that `latest` means: the newest that has counts."""
    coverage = _coverage(source)
    return next(
        (day for day in reversed(coverage.days) if coverage.status(day) != DayStatus.MISSING), coverage.days[-1]
    )


def days_asked(source: Source, first: date | None, last: date | None) -> list[date]:
    """List the days of a range. An open end stops where the source does."""
    known = _coverage(source).days
    for day in (first, last):
        if day and not EARLIEST <= day <= LATEST:
            raise UsageError(f"{day} is outside the years {EARLIEST.year} to {LATEST.year}")
    days = days_between(first or known[0], last or known[-1])
    if days:
        return days
    if isinstance(source, Workspace):
        raise UsageError(f"no day of that range is stored; the store has {known[0]} to {known[-1]}")
    raise UsageError(f"no day of that range has counts. {_beyond_the_api(source, first or last or known[0])}")


def require_days(source: Source, days: Sequence[date], *, partial: bool = False) -> list[date]:
    """Keep the complete ones among `days`, or with `partial` all that are not missing. There must be one."""
    coverage = source.views
    usable = (DayStatus.COMPLETE, DayStatus.PARTIAL) if partial else (DayStatus.COMPLETE,)
    if kept := [day for day in days if coverage.status(day) in usable]:
        return kept
    if not isinstance(source, Workspace):
        raise UsageError(f"no day of {describe_days(days)} has counts. {_beyond_the_api(source, days[0])}")
    raise UsageError(
        f"no {'' if partial else 'complete '}day is stored in {describe_days(days)}; "
        f"the store spans {coverage.days[0]} to {coverage.days[-1]}"
    )


def describe_span(days: Sequence[date]) -> str:
    """Name the days that an answer counted. Their gaps are for `report_caveats` to name."""
    return f"{days[0]} to {days[-1]} ({len(days):,} days)" if len(days) > 1 else str(days[0])


def report_caveats(
    source: Source, days: Sequence[date], *, partial: bool = False, against: Sequence[date] = ()
) -> None:
    """Warn of made-up or outdated data, gaps and breaks.

    `partial` says that the answer counts partial days, and `against` gives the days of its baseline.
    """
    coverage, reporter = source.views, source.reporter
    gaps = {status: coverage.with_status(status, days) for status in (DayStatus.MISSING, DayStatus.PARTIAL)}
    reporter.record(days=days, missing=gaps[DayStatus.MISSING], partial=gaps[DayStatus.PARTIAL])
    if isinstance(source, Workspace) and source.is_synthetic:
        reporter.warn("this data is synthetic, and says nothing about Wikipedia")
    for status, found in gaps.items():
        if found:
            fate = "counted as far as they go" if partial and status == DayStatus.PARTIAL else "left out"
            whose = "" if isinstance(source, Workspace) else f" of {source.project}"
            reporter.warn(f"{status} days{whose}, {fate}: {_describe_many(found)}")
    beyond = [
        day for day in (min(days), max(days)) if coverage.days and not coverage.days[0] <= day <= coverage.days[-1]
    ]
    if isinstance(source, Workspace):
        if beyond:
            span = f"{coverage.days[0]} to {coverage.days[-1]}"
            reporter.note(f"The store spans {span}; `run` with --start and --end reads more.")
        _report_outdated_days(source, days)
        report_new_articles(source, days)
    else:
        for note in dict.fromkeys(_beyond_the_api(source, day) for day in beyond):
            reporter.note(note)
    for entry in breaks_between(min([*days, *against]), max([*days, *against]), coverage.agents):
        reporter.warn(f"a break in the series, {entry}")


def report_new_articles(workspace: Workspace, days: Sequence[date]) -> None:
    """Say how much was read, in the months of `days`, of articles that are newer than the snapshot."""
    if workspace.snapshots.current() is None:
        return
    by_month = {month: workspace.snapshot.views_of_new_articles(month) for month in sorted(set(map(Month.of, days)))}
    if months := [month for month, views in by_month.items() if views]:
        views, total = sum(by_month.values()), sum(workspace.views.total(day) for month in months for day in month.days)
        span = str(months[0]) if len(months) == 1 else f"{len(months)} months from {months[0]} to {months[-1]}"
        workspace.reporter.note(
            f"Articles made since the snapshot of {workspace.snapshot.info.date} had {views:,} of the wiki's {total:,} "
            f"views in {span}. They count under Other until `wiki-attention snapshot --refresh` themes them."
        )


def _report_outdated_days(workspace: Workspace, days: Sequence[date]) -> None:
    outdated = {day for file in workspace.views.files_for(days) for day in file.outdated_days}
    if found := [day for day in days if day in outdated]:
        workspace.reporter.warn(
            f"days stored by release 0.1, which could give an article the views of Special:Search or another title "
            f"that carried its id: {_describe_many(found)}. `wiki-attention run` reads them again."
        )


def _coverage(source: Source) -> Coverage:
    return source.require_views() if isinstance(source, Workspace) else source.views


def _describe_many(days: Sequence[date]) -> str:
    named = describe_days(days)
    if len(named) <= _LONGEST_LIST:
        return named
    return f"{named[:_LONGEST_LIST].rpartition(', ')[0]} and more, {len(days):,} in all"


def _beyond_the_api(wiki: "OnlineWiki", day: date) -> str:
    """Say why the API has no counts of a day."""
    if day < wiki.views.days[0]:
        return f"The API's counts of {wiki.project} begin on {wiki.views.days[0]}; the dumps go back further."
    if day > wiki.views.days[-1]:
        return f"The API has loaded {wiki.project} up to {wiki.views.days[-1]}."
    return f"The API has a gap in {wiki.project} there."
