"""Choosing the pageview_complete files that hold some days."""

import re
from dataclasses import dataclass
from datetime import date

from wiki_attention.base.dates import Month
from wiki_attention.sources.source import Listing, Source, SourceFile

FIRST_DAY = date(2011, 12, 1)

_ROOT = "other/pageview_complete"


@dataclass(frozen=True)
class ViewDump:
    agent: str
    period: Month | date
    file: SourceFile

    @property
    def days(self) -> list[date]:
        return self.period.days if isinstance(self.period, Month) else [self.period]


def find_dump(source: Source, agent: str, period: Month | date) -> ViewDump | None:
    file = source.find("/".join(_place(agent, period)))
    return ViewDump(agent, period, file) if file else None


def cheapest_dumps(source: Source, agent: str, days: list[date]) -> list[ViewDump]:
    """For some days of one month: its monthly file, or the daily ones if they are smaller or all there is."""
    monthly = find_dump(source, agent, Month.of(days[0]))
    listing = _dated_listing(source, _place(agent, days[0])[0])
    found: dict[date, ViewDump | None] = {}
    total = 0
    for day in days:
        name = _place(agent, day)[1]
        listed = listing.get(name) if listing else None
        if listed and listed.is_exact:
            size = listed.bytes
        else:
            dump = found[day] = find_dump(source, agent, day) if listing is None or name in listing else None
            size = dump.file.size if dump else 0
        total += size
        if monthly and (not size or total >= monthly.file.size):
            return [monthly]
    daily = (found[day] if day in found else find_dump(source, agent, day) for day in days)
    return list(filter(None, daily))


def _place(agent: str, period: Month | date) -> tuple[str, str]:
    """A file's folder and name."""
    if isinstance(period, Month):
        return f"{_ROOT}/monthly/{period.year}/{period}", f"pageviews-{period.first:%Y%m}-{agent}.bz2"
    return f"{_ROOT}/{period.year}/{Month.of(period)}", f"pageviews-{period:%Y%m%d}-{agent}.bz2"


def _dated_listing(source: Source, folder: str) -> Listing | None:
    """It saves a request for each day. None if what the folder holds can be known only by asking for each file."""
    listing = source.listing(folder)
    if any(re.match(r"(pageviews-)?\d{4}", name) for name in listing):
        return listing
    parent, _, name = folder.rpartition("/")
    above = None if folder == _ROOT else _dated_listing(source, parent)
    return None if above is None or name in above else {}
