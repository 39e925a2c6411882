"""Finding the pageview_complete files that hold some days."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from wiki_attention.base.dates import Month, today
from wiki_attention.sources.source import Listing, Source, SourceFile, describe

FIRST_DAY = date(2011, 12, 1)

_FIRST_MONTH_WITH_IDS = Month(2015, 12)
_ROOT = "other/pageview_complete"
_NAME = re.compile(r"pageviews-(\d{4})(\d\d)(\d\d)?-(\w+)\.bz2$")
_DAYS_TRIED_WITHOUT_LISTING = 14


@dataclass(frozen=True)
class ViewDump:
    """A source's file of one agent's views, for a month or a day."""

    agent: str
    period: Month | date
    file: SourceFile

    @property
    def days(self) -> list[date]:
        return self.period.days if isinstance(self.period, Month) else [self.period]

    @property
    def month(self) -> Month:
        return Month.of(self.days[0])

    @property
    def has_ids(self) -> bool:
        """Whether files of its date have page ids."""
        return self.month >= _FIRST_MONTH_WITH_IDS

    @property
    def is_monthly(self) -> bool:
        return isinstance(self.period, Month)


def dump_path(agent: str, period: Month | date) -> str:
    return "/".join(_place(agent, period))


def find_dump(source: Source, agent: str, period: Month | date) -> ViewDump | None:
    file = source.find(dump_path(agent, period))
    return ViewDump(agent, period, file) if file else None


def cheapest_dumps(
    source: Source, agent: str, days: list[date], monthly: ViewDump | None, already_read: list[dict[str, Any]]
) -> list[ViewDump]:
    """Choose the files for some days of one month: `monthly`, or the daily ones if they are smaller or all there is.

    Daily files that are described in `already_read` are passed over.
    """
    folder = _place(agent, days[0])[0]
    listing, read_paths = _dated_listing(source, folder), {entry["path"] for entry in already_read}

    def find_unread(day: date) -> ViewDump | None:
        dump = find_dump(source, agent, day) if listing is None or _place(agent, day)[1] in listing else None
        return dump if dump and describe(dump.file) not in already_read else None

    found: dict[date, ViewDump | None] = {}
    total = 0
    for day in days:
        name = _place(agent, day)[1]
        listed = listing.get(name) if listing else None
        if listed and listed.is_exact and f"{folder}/{name}" not in read_paths:
            size = listed.bytes
        else:
            dump = found[day] = find_unread(day)
            size = dump.file.size if dump else 0
        total += size
        if monthly and (not size or total >= monthly.file.size):
            return [monthly]
    return list(filter(None, (found[day] if day in found else find_unread(day) for day in days)))


def first_daily_dump(source: Source, agent: str, month: Month) -> ViewDump | None:
    """Find the month's earliest daily file."""
    listing = _dated_listing(source, _place(agent, month.first)[0])
    days = (day for day in month.days if listing is None or _place(agent, day)[1] in listing)
    return next(filter(None, (find_dump(source, agent, day) for day in days)), None)


def reissued_dumps(source: Source, inputs: list[dict[str, Any]]) -> Iterator[ViewDump]:
    """Yield the source's files that differ from their descriptions in `inputs`. One that is gone changes nothing."""
    for path in dict.fromkeys(entry["path"] for entry in inputs):
        dump = find_dump(source, *named) if (named := _agent_and_period(path)) else None
        if dump and describe(dump.file) not in inputs:
            yield dump


def newest_day(source: Source, agent: str) -> date | None:
    """Find the last day that the source has a file for."""
    periods = filter(None, (_newest_listed(source, folder, agent) for folder in (_ROOT, f"{_ROOT}/monthly")))
    if days := [period.last if isinstance(period, Month) else period for period in periods]:
        return max(days)
    recent = (today() - timedelta(ago) for ago in range(1, _DAYS_TRIED_WITHOUT_LISTING + 1))
    return next((day for day in recent if find_dump(source, agent, day)), None)


def _newest_listed(source: Source, folder: str, agent: str) -> Month | date | None:
    for name in sorted(source.listing(folder), reverse=True):
        if (named := _agent_and_period(name)) and named[0] == agent:
            return named[1]
        if re.fullmatch(r"\d{4}(-\d\d)?", name) and (period := _newest_listed(source, f"{folder}/{name}", agent)):
            return period
    return None


def _place(agent: str, period: Month | date) -> tuple[str, str]:
    """Give a file's folder and name."""
    if isinstance(period, Month):
        return f"{_ROOT}/monthly/{period.year}/{period}", f"pageviews-{period.first:%Y%m}-{agent}.bz2"
    return f"{_ROOT}/{period.year}/{Month.of(period)}", f"pageviews-{period:%Y%m%d}-{agent}.bz2"


def _agent_and_period(path: str) -> tuple[str, Month | date] | None:
    if not (match := _NAME.search(path)):
        return None
    try:
        day = date(int(match[1]), int(match[2]), int(match[3] or 1))
    except ValueError:
        return None
    return match[4], day if match[3] else Month.of(day)


def _dated_listing(source: Source, folder: str) -> Listing | None:
    """List a folder, which saves a request for each day. None if the server's listings cannot be relied on."""
    listing = source.listing(folder)
    if any(re.match(r"(pageviews-)?\d{4}", name) for name in listing):
        return listing
    parent, _, name = folder.rpartition("/")
    above = None if folder == _ROOT else _dated_listing(source, parent)
    return None if above is None or name in above else {}
