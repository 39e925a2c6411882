"""The bursts of a store's articles. Each month's are found once and cached, so stories read no view file."""

import itertools
from collections.abc import Iterable
from datetime import date, timedelta

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, offsets_of
from wiki_attention.base.dates import Month, days_between, months_between
from wiki_attention.counts.articles.reading import article_views, one_sided_days
from wiki_attention.counts.baselines import NO_DAY, REACH, reference_days
from wiki_attention.counts.series import SeriesStore
from wiki_attention.counts.stories.bursts import CLIMB_DAYS, DAYS_BEFORE, LONGEST_DAYS, Bursts, find_bursts
from wiki_attention.counts.stories.partners import NO_PAGE, Kinship
from wiki_attention.store.derived import Entry
from wiki_attention.store.views import DayStatus
from wiki_attention.workspace import Workspace

_LEAD_DAYS = REACH + CLIMB_DAYS

# The fields of `bursts.Bursts`, with article numbers for pages. Both lists have 0 on days that are not complete.
_SCHEMA = pa.schema(
    {
        "start": pa.date32(),
        **dict.fromkeys(("article", "partner"), pa.int32()),
        **dict.fromkeys(("is_new", "jumps"), pa.bool_()),
        "spread": pa.float64(),
        "flag": pa.string(),
        **dict.fromkeys(("views", "baseline"), pa.list_(pa.float64())),
    }
)


def read_bursts(workspace: Workspace) -> pa.Table:
    """Give the bursts of all stored months in order of their first day, finding those that are not cached."""
    months = [_Month(workspace, month) for month in months_between(workspace.views.days[0], workspace.views.days[-1])]
    months = [month for month in months if month.is_stored]
    if due := [month for month in months if not month.entry.find()]:
        _find_bursts(workspace, due)
    return pa.concat_tables([_SCHEMA.empty_table(), *(month.entry.table() for month in months)])


class _Month:
    """A month, with the days around it that its bursts depend on."""

    def __init__(self, workspace: Workspace, month: Month) -> None:
        self._workspace, self.month = workspace, month
        self.is_stored = any(workspace.views.status(day) == DayStatus.COMPLETE for day in month.days)
        self.first, self.last = month.first - timedelta(_LEAD_DAYS), month.last + timedelta(LONGEST_DAYS)
        self.entry: Entry = workspace.cache.entry(
            "bursts",
            f"{workspace.views.selection}.{month}",
            workspace.resolver.key(month),
            [file.key for file in workspace.views.files_for(days_between(self.first, self.last))],
        )

    def needed_days(self) -> list[date]:
        """List the complete days to read. Those long before the month matter only where nearer ones are missing."""
        days = days_between(self.first, self.last)
        complete = np.array([self._workspace.views.status(day) == DayStatus.COMPLETE for day in days])
        references = reference_days(complete)[REACH : _LEAD_DAYS + len(self.month.days) + 7]
        earliest = references[references != NO_DAY].min(initial=_LEAD_DAYS - DAYS_BEFORE)
        return list(itertools.compress(days[earliest:], complete[earliest:]))


def _find_bursts(workspace: Workspace, months: list[_Month]) -> None:
    """Find and cache the bursts of some months. Each stored month around them is read once."""
    series = SeriesStore(workspace)
    series.prepare((month.month for month in months), pages=False)
    busy = {month: series.read(month.month.days).busy_articles for month in months}
    needed = {month: _by_month(month.needed_days()) for month in months}
    kinship = Kinship(workspace.snapshot)
    held: dict[Month, tuple[Array, list[date], Array]] = {}

    def read(stored: Month) -> tuple[Array, list[date], Array]:
        """Read a stored month's views and one-sided views, for all the months that need it."""
        users = [month for month in months if stored in needed[month]]
        articles = np.unique(np.concatenate([busy[month] for month in users]))
        days = sorted({day for month in users for day in needed[month][stored]})
        counts = np.zeros((3, len(articles), len(days)), np.int64)
        rows, columns, one_sided = one_sided_days(workspace, articles, days)
        counts[0], counts[1:, rows, columns] = article_views(workspace, articles, days), one_sided
        return articles, days, counts

    with workspace.reporter.task("Finding stories", len(months)) as advance:
        for month in months:
            held = {stored: part for stored, part in held.items() if stored.last >= month.first}
            held |= {stored: read(stored) for stored in needed[month] if stored not in held}
            counts = np.full((3, (month.last - month.first).days + 1, len(busy[month])), np.nan)
            wiki_views = np.full(counts.shape[1], np.nan)
            for stored, wanted in needed[month].items():
                articles, days, values = held[stored]
                rows, columns = [(day - month.first).days for day in wanted], [days.index(day) for day in wanted]
                counts[:, rows] = values[:, articles.searchsorted(busy[month])][:, :, columns].swapaxes(1, 2)
                wiki_views[rows] = [workspace.views.total(day) for day in wanted]
            month.entry.save(_burst_table(kinship, month, busy[month], counts, wiki_views))
            advance(1)


def _by_month(days: Iterable[date]) -> dict[Month, list[date]]:
    return {month: list(group) for month, group in itertools.groupby(days, Month.of)}


def _burst_table(kinship: Kinship, month: _Month, articles: Array, counts: Array, wiki_views: Array) -> pa.Table:
    """Find a month's bursts. `counts` holds the views, then the one-sided views of each device, by day and article."""
    days = range(_LEAD_DAYS, _LEAD_DAYS + len(month.month.days))
    found = list(find_bursts(counts[0], counts[1:], wiki_views, days, lambda at: kinship.among(articles[at])))
    if not found:
        return _SCHEMA.empty_table()
    bursts = Bursts(*map(np.concatenate, zip(*found, strict=True)))
    offsets, inside = offsets_of(bursts.lengths), np.arange(LONGEST_DAYS) < bursts.lengths[:, None]
    columns = [
        np.datetime64(month.first) + bursts.days,
        articles[bursts.pages],
        np.where(bursts.partners == NO_PAGE, NO_PAGE, articles[bursts.partners]),
        bursts.is_new,
        bursts.jumps,
        bursts.spreads,
        bursts.flags,
        *(pa.ListArray.from_arrays(offsets, curves[inside]) for curves in (bursts.views, bursts.baselines)),
    ]
    return pa.table(columns, schema=_SCHEMA)
