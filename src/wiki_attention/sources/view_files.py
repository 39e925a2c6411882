"""Choosing the pageview_complete files that hold some days."""

from dataclasses import dataclass
from datetime import date

from wiki_attention.base.dates import Month
from wiki_attention.sources.source import Source, SourceFile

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
    if isinstance(period, Month):
        path = f"{_ROOT}/monthly/{period.year}/{period}/pageviews-{period.first:%Y%m}-{agent}.bz2"
    else:
        path = f"{_ROOT}/{period.year}/{Month.of(period)}/pageviews-{period:%Y%m%d}-{agent}.bz2"
    file = source.find(path)
    return file and ViewDump(agent, period, file)


def cheapest_dumps(source: Source, agent: str, days: list[date]) -> list[ViewDump]:
    """For some days of one month: its monthly file, or the daily ones if they are smaller or all there is."""
    monthly = find_dump(source, agent, Month.of(days[0]))
    daily = []
    for day in days:
        if dump := find_dump(source, agent, day):
            daily.append(dump)
        if monthly and (dump is None or sum(each.file.size for each in daily) >= monthly.file.size):
            return [monthly]
    return daily
