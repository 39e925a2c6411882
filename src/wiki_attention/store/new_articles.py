"""The articles made since a snapshot, as the stored views show them.

Ids are handed out in order, so a title without a namespace prefix whose id lies above the snapshot's largest is a new
article. They are numbered after the snapshot's own, by the month in which they first appear and then by id. So a
later month never changes the numbers that an earlier one's caches hold.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, numbers, run_starts, single_array
from wiki_attention.base.dates import Month
from wiki_attention.store.derived import Cache
from wiki_attention.store.snapshot import Links, Snapshot
from wiki_attention.store.view_file import RowGroups, ViewFile
from wiki_attention.store.views import ViewStore

# `latest` orders an id's titles by the last day on which each had _LEAST_VIEWS_TO_NAME, then by its views that day.
_SEEN = pa.schema({"page_id": pa.uint32(), "title": pa.string(), "views": pa.int64(), "latest": pa.int64()})
_LEAST_VIEWS_TO_NAME = 50
# With fewer views under a redirect's title, a new id is a stray one, and the title stays the redirect's.
_LEAST_VIEWS_TO_TAKE_A_TITLE = 100


class CurrentSnapshot(Snapshot):
    """A snapshot with the articles made since. They have no categories, description or Wikidata id."""

    def __init__(self, stored: Snapshot, views: ViewStore, cache: Cache, threads: int) -> None:
        super().__init__(stored.folder)
        self.stored, self._views, self._cache, self._threads = stored, views, cache, threads

    @property
    def first_new_article(self) -> int:
        return len(self.stored.articles)

    @property
    def new_articles(self) -> int:
        """How many articles were made since."""
        return len(self.articles) - self.first_new_article

    def articles_by(self, month: Month) -> int:
        """Give a number of articles, counted from the first, that includes all which a month's rows can reach."""
        return len(self.articles) if month in self._months else self.first_new_article

    def files_behind(self, month: Month) -> list[str]:
        """Give the keys of the stored files that decide the numbers of a month's new articles."""
        earlier = [files for each, files in self._months.items() if each <= month] if month in self._months else []
        return [file.key for files in earlier for file in files]

    @cached_property
    def articles(self) -> pa.Table:
        if not self._months:
            return self.stored.articles
        return self._of_all_months("articles", self._all_articles)

    @cached_property
    def article_categories(self) -> Links:
        offsets, targets = self.stored.article_categories.offsets, self.stored.article_categories.targets
        return Links(np.pad(offsets, (0, self.new_articles), "edge") if self.new_articles else offsets, targets)

    @cached_property
    def outcomes(self) -> Any:
        return _Outcomes(self) if self.new_articles else self.stored.outcomes

    def resolve(self, cleaned: pa.Array, month: Month | None = None) -> tuple[Array, Array]:
        """Resolve titles as the snapshot does, and also those of new articles: of all, or of those read in `month`."""
        page_ids, outcomes = self.stored.resolve(cleaned)
        if not self._months or (month and month not in self._months):
            return page_ids, outcomes
        known, wanted = self._new_titles(month), self.namespaces.canonical(cleaned)
        known = known.filter(pc.is_in(known["title"], wanted))  # Hashing the wanted titles is the lesser work.
        places = pc.index_in(wanted, known["title"])
        found = places.is_valid().to_numpy(zero_copy_only=False)
        page_ids[found] = numbers(known["page_id"])[numbers(places.drop_null())]
        outcomes[found] = self.outcomes[page_ids[found]]
        return page_ids, outcomes

    def views_of_new_articles(self, month: Month) -> int:
        """Give the views that carried their ids in a month."""
        return int(numbers(self._seen(month)["views"]).sum()) if month in self._months else 0

    @cached_property
    def _months(self) -> dict[Month, list[ViewFile]]:
        """The months, in order, whose files hold an id above the snapshot's largest."""
        months = defaultdict(list)
        for file in self._views.files:
            if file.info.largest_id > self.stored.largest_id:
                months[Month.of(file.days[0])].append(file)
        return dict(sorted(months.items()))

    def _of_all_months(self, kind: str, make: Callable[[], pa.Table]) -> pa.Table:
        inputs = self.files_behind(max(self._months))
        return self._cache.entry(f"new_{kind}", self._views.selection, self.key, inputs).table(make)

    def _all_articles(self) -> pa.Table:
        """Append each new article under its latest title: breaking news is often renamed."""
        by_month = [self._seen(month) for month in self._months]
        page_ids = np.concatenate([np.unique(numbers(table["page_id"])) for table in by_month])
        seen = _summed(by_month).sort_by([("page_id", "ascending"), ("latest", "descending"), ("views", "descending")])
        named = seen.take(run_starts(numbers(seen["page_id"])))  # In order of id, as `np.unique` gives them.
        named = named.take(np.argsort(np.unique(page_ids, return_index=True)[1]))
        stored = self.stored.articles
        new = pa.table([named["page_id"], named["title"], np.zeros(len(named), np.uint32)], schema=stored.schema)
        return pa.concat_tables([stored, new])

    def _new_titles(self, month: Month | None) -> pa.Table:
        """Give each title that leads to a new article, with that article's id."""
        if month:
            return self._of_month("titles", month, lambda: self._taken_titles(self._seen(month)))
        return self._of_all_months("titles", lambda: self._taken_titles(_summed(list(map(self._seen, self._months)))))

    def _taken_titles(self, seen: pa.Table) -> pa.Table:
        """Keep the titles that the snapshot lacks, and the much viewed ones that it has as no article's own."""
        seen = seen.sort_by([("title", "ascending"), ("views", "descending")])
        titles = seen.take(_title_starts(seen))
        page_ids, outcomes = self.stored.resolve(single_array(titles["title"]))
        is_article = outcomes >= 0
        is_article[is_article] = numbers(self.stored.articles["page_id"])[outcomes[is_article]] == page_ids[is_article]
        is_taken = (numbers(titles["views"]) >= _LEAST_VIEWS_TO_TAKE_A_TITLE) & ~is_article
        return titles.filter((page_ids == 0) | is_taken)

    def _seen(self, month: Month) -> pa.Table:
        """Give a month's views for each new id and title."""
        tables = itertools.chain.from_iterable(map(self._read, self._months[month]))
        return self._of_month("views", month, lambda: _summed([_SEEN.empty_table(), *tables]))

    def _of_month(self, kind: str, month: Month, make: Callable[[], pa.Table]) -> pa.Table:
        inputs = [file.key for file in self._months[month]]
        return self._cache.entry(f"new_{kind}", f"{self._views.selection}.{month}", self.key, inputs).table(make)

    def _read(self, file: ViewFile) -> list[pa.Table]:
        largest = self.stored.largest_id

        def read(groups: RowGroups, group: int) -> pa.Table:
            stored = groups.rows(group)
            rows = np.flatnonzero(stored.page_ids > largest)
            if not len(rows):
                return _SEEN.empty_table()
            titles = self.namespaces.canonical(stored.titles.take(rows))
            is_main_page = pc.equal(titles, self.info.main_page).to_numpy(zero_copy_only=False)
            is_article = ~self.namespaces.prefixed(titles) & ~is_main_page
            if not is_article.any():
                return _SEEN.empty_table()
            views = stored.counts(file.days)[:, rows].astype(np.int64)
            ordinals = np.array([day.toordinal() for day in file.days])[:, None]
            latest = ((ordinals << 32 | views) * (views >= _LEAST_VIEWS_TO_NAME)).max(axis=0)
            columns = [stored.page_ids[rows], titles, views.sum(axis=0), latest]
            return pa.table(columns, schema=_SEEN).filter(is_article)

        chosen = [group for group, (_, highest, _) in enumerate(file.info.row_groups) if not 0 < highest <= largest]
        return list(file.map_row_groups(read, self._threads, chosen))


class _Outcomes:
    """A snapshot's outcomes by page id, with the numbers of the new articles."""

    def __init__(self, snapshot: CurrentSnapshot) -> None:
        self._stored, first = snapshot.stored.outcomes, snapshot.first_new_article
        page_ids = numbers(snapshot.articles["page_id"])[first:]
        order = np.argsort(page_ids)
        self._page_ids, self._articles = page_ids[order], first + order

    def __getitem__(self, page_ids: Array) -> Array:
        outcomes, rows = self._stored[page_ids], np.flatnonzero(page_ids >= self._page_ids[0])
        places = np.searchsorted(self._page_ids, page_ids[rows]).clip(max=len(self._page_ids) - 1)
        found = self._page_ids[places] == page_ids[rows]
        outcomes[rows[found]] = self._articles[places[found]]
        return outcomes


def _summed(tables: list[pa.Table]) -> pa.Table:
    """Add up the views of each id and title."""
    table = pa.concat_tables(tables).sort_by([("page_id", "ascending"), ("title", "ascending")])
    firsts = np.union1d(run_starts(numbers(table["page_id"])), _title_starts(table))
    views, latest = (
        np.add.reduceat(numbers(table["views"]), firsts),
        np.maximum.reduceat(numbers(table["latest"]), firsts),
    )
    return pa.table([table["page_id"].take(firsts), table["title"].take(firsts), views, latest], schema=_SEEN)


def _title_starts(table: pa.Table) -> Array:
    return run_starts(numbers(single_array(table["title"]).dictionary_encode().indices))
