"""Daily views of themes and seeds, with the ledger and top pages. Each month is summed once, then cached."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, numbers, offsets_of, single_array
from wiki_attention.base.dates import Month
from wiki_attention.base.errors import DamagedFileError
from wiki_attention.base.resources import ordered_map
from wiki_attention.fold.months import folded_months
from wiki_attention.fold.numbering import EXCLUDED_TITLE
from wiki_attention.fold.reading import ArticleDays
from wiki_attention.store.derived import Entry
from wiki_attention.store.snapshot import MAIN_PAGE, NOT_ARTICLE, UNRESOLVED
from wiki_attention.store.views import DayStatus
from wiki_attention.themes.walk import WHOLE
from wiki_attention.themes.weights import Weights
from wiki_attention.workspace import THEME_FILES_KEPT, Workspace

DEFAULT_TOP_PAGES = 5
_PAGES_AT_ONCE = 2**21  # The top pages, over all seeds and days, that a thread should hold.
LEDGER_COLUMNS = ("total", "themed", "other", "main_page", "excluded", "not_article", "unresolved")

# Both have a row for each complete day. Seeds without views on it take no room.
_DAYS = pa.schema(
    {
        "date": pa.date32(),
        **dict.fromkeys(("ledger", "theme_units", "units"), pa.list_(pa.int64())),
        "seeds": pa.list_(pa.uint16()),  # Beside `units`.
    }
)
_TOP_PAGES = pa.schema(
    {
        "date": pa.date32(),
        "seeds": pa.list_(pa.uint16()),
        "articles": pa.list_(pa.int32()),
        "views": pa.list_(pa.int64()),
        "weights": pa.list_(pa.int32()),
    }
)


@dataclass(frozen=True)
class TopPages:
    """Each seed's most-read pages on each day, in order of day, seed and rank."""

    days: Array  # Positions in the series.
    seeds: Array
    articles: Array
    views: Array
    weights: Array

    def ranges(self, days: Array, seeds: Array) -> tuple[Array, Array]:
        """Give where the pages of each pair of a day and a seed begin, and where they end."""
        wanted = days << 16 | seeds
        return self._keys.searchsorted(wanted), self._keys.searchsorted(wanted, "right")

    @cached_property
    def _keys(self) -> Array:
        return self.days << 16 | self.seeds


class Series:
    """Arrays by day. On a day that is not complete they hold zeros, which mean nothing.

    Units are views times weight; divide by WHOLE for views. A day's units fit in int64, but convert to
    float before summing many days.
    """

    def __init__(self, days: Array, weights: Weights, sums: pa.Table, top_pages: pa.Table) -> None:
        self.days = days  # datetime64[D]
        self.complete = np.isin(days, _dates(sums))
        self._weights, self._sums, self._top_pages = weights, self._select(sums), self._select(top_pages)

    @cached_property
    def ledger(self) -> Array:
        """By day and LEDGER_COLUMNS."""
        return self._matrix("ledger", len(LEDGER_COLUMNS))

    @cached_property
    def units(self) -> Array:
        """By day and seed, `other` and `excluded` included."""
        units = np.zeros((len(self.days), self._weights.excluded + 1), np.int64)
        units[self._positions(self._sums), _flat(self._sums, "seeds")] = _flat(self._sums, "units")
        return units

    @cached_property
    def top_pages(self) -> TopPages:
        """Empty unless the series was read with `pages`."""
        table = self._top_pages
        return TopPages(self._positions(table), *(_flat(table, name) for name in _TOP_PAGES.names[1:]))

    def theme_views(self, weights: Weights) -> Array:
        """Give the views by day and theme, with Other last. They are NaN on days that are not complete."""
        return np.where(self.complete[:, None], self._matrix("theme_units", len(weights.themes) + 1) / WHOLE, np.nan)

    def ledger_table(self) -> pa.Table:
        columns = (pa.array(column, mask=~self.complete) for column in self.ledger.T)
        return pa.table([self.days, *columns], names=["date", *LEDGER_COLUMNS])

    def _select(self, table: pa.Table) -> pa.Table:
        """Take the rows of the complete days, from a table in order of date."""
        dates, wanted = _dates(table), self.days[self.complete]
        return table if not len(dates) or np.array_equal(dates, wanted) else table.take(dates.searchsorted(wanted))

    def _matrix(self, name: str, width: int) -> Array:
        matrix = np.zeros((len(self.days), width), np.int64)
        matrix[self.complete] = _flat(self._sums, name).reshape(-1, width)
        return matrix

    def _positions(self, table: pa.Table) -> Array:
        """Give the day of each of a table's entries for a seed."""
        return np.flatnonzero(self.complete)[numbers(pc.list_parent_indices(single_array(table["seeds"])))]


def _dates(table: pa.Table) -> Array:
    return numbers(table["date"].cast(pa.int32())).astype("datetime64[D]")


def _flat(table: pa.Table, name: str) -> Array:
    return numbers(single_array(table[name]).flatten())


class SeriesStore:
    """The series of a store's months, summed when they are first needed."""

    def __init__(self, workspace: Workspace, top_pages: int = DEFAULT_TOP_PAGES) -> None:
        self.workspace = workspace
        self.top_pages = max(top_pages, DEFAULT_TOP_PAGES)
        self._known: dict[Month, tuple[Entry, Entry]] = {}

    @property
    def pages_a_month(self) -> int:
        """The most top pages that a month can have."""
        return 31 * (self.workspace.weights.excluded + 1) * self.top_pages

    @property
    def months_at_once(self) -> int:
        """The months, up to a year, whose top pages can be held together."""
        return min(12, max(1, _PAGES_AT_ONCE // self.pages_a_month))

    def is_ready(self, days: Iterable[date]) -> bool:
        """Tell whether the series of those days are cached, so that `read` opens no view file."""
        return all(self._entries(month)[0].find() for month in self._months(days))

    def read(self, days: Iterable[date], *, pages: bool = False) -> Series:
        """Give the series of some days, with their top pages if asked for."""
        days = list(days)
        months = self._months(days)
        self.prepare(months, pages=pages)
        sums = [self._entries(month)[0].table() for month in months] or [_DAYS.empty_table()]
        top = [self._entries(month)[1].table() for month in months if pages] or [_TOP_PAGES.empty_table()]
        dates = np.array(days, "datetime64[D]")
        return Series(dates, self.workspace.weights, pa.concat_tables(sums), pa.concat_tables(top))

    def prepare(self, months: Iterable[Month], *, pages: bool = True) -> None:
        """Sum the months that are not cached."""
        workspace, workers = self.workspace, self.workspace.resources.workers
        due = [month for month in months if not all(entry.find() for entry in self._entries(month)[: 1 + pages])]
        complete = [days for month in due if (days := workspace.views.with_status(DayStatus.COMPLETE, month.days))]
        if not complete:
            return
        folded_months(workspace, due)
        # Each run of days takes a pass over the weights, so a month is cut only to give every thread one, or to
        # bound memory.
        parts = max(-(-workers // len(complete)), -(-self.pages_a_month // _PAGES_AT_ONCE))
        runs = [
            days[len(days) * at // parts : len(days) * (at + 1) // parts] for days in complete for at in range(parts)
        ]
        with workspace.reporter.task("Summing themes", len(complete)) as advance:
            results = ordered_map(self._sum, filter(None, runs), workers)
            for month, of_month in itertools.groupby(results, lambda result: result[0]):
                _, *tables = zip(*of_month, strict=True)
                for entry, own in zip(self._entries(month), tables, strict=True):
                    entry.save(pa.concat_tables(own))
                advance(1)

    def _months(self, days: Iterable[date]) -> list[Month]:
        return sorted({Month.of(day) for day in self.workspace.views.with_status(DayStatus.COMPLETE, days)})

    def _entries(self, month: Month) -> tuple[Entry, Entry]:
        """Name the caches of a month's sums and of its top pages."""
        if month not in self._known:
            workspace, label = self.workspace, self.workspace.label(month)
            inputs = workspace.weights.key, workspace.articles_entry(month).key
            self._known[month] = (
                workspace.cache.entry("series", label, *inputs, keep=THEME_FILES_KEPT),
                workspace.cache.entry("top_pages", f"{label}.{self.top_pages}", *inputs, keep=THEME_FILES_KEPT),
            )
        return self._known[month]

    def _sum(self, days: list[date]) -> tuple[Month, pa.Table, pa.Table]:
        from wiki_attention.series.seed_pass import NO_ARTICLE, SeedPass

        workspace, month = self.workspace, Month.of(days[0])
        store, weights = workspace.views, workspace.weights
        wiki_views, seed_pass = (
            np.array([store.total(day) for day in days]),
            SeedPass(weights, workspace.snapshot, len(days), self.top_pages),
        )
        reader = ArticleDays.of(workspace, days)
        for first, block in reader.parts():
            seed_pass.add(first, block)
        buckets = np.array([EXCLUDED_TITLE, MAIN_PAGE, NOT_ARTICLE, UNRESOLVED])
        excluded_titles, main_page, not_article, unresolved = reader.reduce(lambda views: views, buckets).T
        totals, units = seed_pass.totals, seed_pass.totals.units.T
        ledger = np.column_stack(
            [
                wiki_views,
                units[:, : weights.other].sum(axis=1) // WHOLE,
                units[:, weights.other] // WHOLE,
                main_page,
                units[:, weights.excluded] // WHOLE + excluded_titles,
                not_article,
                unresolved,
            ]
        )
        for day, (total, *parts) in zip(days, ledger.tolist(), strict=True):
            if total != sum(parts):
                raise DamagedFileError(
                    store.files_for([day])[0].path,
                    f"its rows hold {sum(parts):,} views on {day}, but the dump had {total:,}",
                )
        firsts = np.searchsorted(weights.seed_themes, np.arange(len(weights.themes) + 2))
        theme_units = np.add.reduceat(units, firsts, axis=1)[:, :-1]
        seeds = np.arange(units.shape[1])
        sums = [
            *(_lists(values, np.ones(values.shape, np.bool_)) for values in (ledger, theme_units)),
            *(_lists(values, units > 0) for values in (units, seeds)),
        ]
        articles, top_units, top_weights = (
            values.swapaxes(0, 1) for values in (totals.top_articles, totals.top_units, totals.top_weights)
        )
        ranked = seeds[:, None], articles, top_units // top_weights.clip(min=1), top_weights
        top = [_lists(values, articles != NO_ARTICLE) for values in ranked]
        return month, pa.table([days, *sums], schema=_DAYS), pa.table([days, *top], schema=_TOP_PAGES)


def _lists(values: Array, kept: Array) -> pa.Array:
    """Make a list of the kept values for each day, which is the first axis of `kept`."""
    offsets = offsets_of(kept.reshape(len(kept), -1).sum(axis=1))
    return pa.ListArray.from_arrays(offsets, np.broadcast_to(values, kept.shape)[kept])
