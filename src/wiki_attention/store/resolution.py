"""Which page each stored row stands for, under one snapshot.

A row goes by its id if the snapshot has that id, and else by its title. A title with a namespace prefix never takes
an article's id: it reaches an article only as a redirect to it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, Growing, expand_ranges, numbers, single_array
from wiki_attention.base.dates import Month
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.store.arrow_files import map_arrow, save_arrow
from wiki_attention.store.derived import Cache, Entry
from wiki_attention.store.new_articles import CurrentSnapshot
from wiki_attention.store.snapshot import ABSENT, MAIN_PAGE, NOT_ARTICLE
from wiki_attention.store.view_file import RowGroups, ViewFile
from wiki_attention.store.views import ViewStore


class Resolver:
    def __init__(self, snapshot: CurrentSnapshot, views: ViewStore, cache: Cache, threads: int) -> None:
        self._snapshot, self._views, self._cache, self._threads = snapshot, views, cache, threads
        self._entries: dict[Month, Entry] = {}
        self._matches: dict[ViewFile, pa.Table] = {}

    def key(self, month: Month) -> str:
        """Fingerprint all that decides each article's views in a month."""
        files = [file.key for file in self._views.files_for(month.days)]
        return fingerprint(self._snapshot.key, files, self._snapshot.files_behind(month))

    @contextmanager
    def resolving(self, month: Month) -> Iterator[Callable[[ViewFile], Array]]:
        """Yield what gives the outcome of each row of one of the month's files.

        Outcomes are too large to keep. The title matches that come with them are cached when the block ends.
        """
        entry = self._entry(month)
        if entry.find():
            yield lambda file: self._resolve(file, None)
            return
        with entry.writing() as folder:
            yield lambda file: self._resolve(file, folder)
            for file in self._views.files_for(month.days):
                if not _path(folder, file).exists():
                    self._resolve(file, folder)

    def title_matches(self, file: ViewFile) -> pa.Table:
        """Give `page_id` and `row` of the rows that belong to a page but are not found in its range of ids.

        They are sorted by `page_id`, which may be a redirect's, or 0 for a main page that the snapshot lacks.
        Rows are numbered through the whole file.
        """
        if file not in self._matches:
            month = Month.of(file.days[0])
            with self.resolving(month):
                pass
            self._matches[file] = map_arrow(_path(self._entry(month).require(), file))
        return self._matches[file]

    def redirects_to(self, page_ids: Array) -> tuple[Array, Array]:
        """Give the ids of the redirects that end at those pages, and for each its page's position."""
        sources, targets = self._redirects_by_target
        starts, ends = (np.searchsorted(targets, page_ids), np.searchsorted(targets, page_ids, "right"))
        rows, owners = expand_ranges(starts, ends)
        return sources[rows], owners

    @cached_property
    def _redirects_by_target(self) -> tuple[Array, Array]:
        def make() -> pa.Table:
            sources, targets = (numbers(self._snapshot.redirects[name]) for name in ("page_id", "target_id"))
            pairs = (targets.astype(np.uint64) << 32 | sources)[targets != 0]
            pairs.sort()
            return pa.table({"page_id": pairs.astype(np.uint32), "target_id": (pairs >> 32).astype(np.uint32)})

        table = self._cache.entry("redirects", "by_target", self._snapshot.key).table(make)
        return numbers(table["page_id"]), numbers(table["target_id"])

    def _entry(self, month: Month) -> Entry:
        if month not in self._entries:
            self._entries[month] = self._cache.entry("resolved", f"{self._views.selection}.{month}", self.key(month))
        return self._entries[month]

    def _resolve(self, file: ViewFile, folder: Path | None) -> Array:
        """Give a file's outcomes, and write its title matches into the folder, if one is given."""
        outcomes, bounds = np.full(file.rows, ABSENT, np.int32), file.row_group_bounds

        def resolve(groups: RowGroups, group: int) -> Array:
            page_ids, rows = self._resolve_group(file, groups, group, outcomes[bounds[group] : bounds[group + 1]])
            return page_ids.astype(np.uint64) << 32 | (bounds[group] + rows).astype(np.uint64)

        # A month without ids has tens of millions of matches, so each step frees what the last one needed.
        found = Growing(np.uint64)
        for part in file.map_row_groups(resolve, self._threads):
            found.append(part if folder else part[:0])
        if folder:
            pairs = found.finish()
            pairs.sort()
            rows = pairs.astype(np.uint32)
            page_ids = np.right_shift(pairs, 32, out=pairs).astype(np.uint32)
            save_arrow(_path(folder, file), {"page_id": page_ids, "row": rows})
        return outcomes

    def _resolve_group(self, file: ViewFile, groups: RowGroups, group: int, outcomes: Array) -> tuple[Array, Array]:
        """Fill in a row group's outcomes, and give the ids and rows of its title matches."""
        snapshot, in_range_of_ids = self._snapshot, bool(file.info.row_groups[group][1])
        page_ids = groups.page_ids(group).copy() if file.has_ids else np.zeros(len(outcomes), np.uint32)
        if file.has_ids:
            outcomes[:] = snapshot.outcomes[page_ids]
        by_title = outcomes == ABSENT
        if in_range_of_ids and not by_title.any():
            return page_ids[:0], np.empty(0, np.int64)
        titles = single_array(groups.read(group, ["title"]).column(0))
        is_match = by_title.copy()
        if not in_range_of_ids:
            with_id = np.flatnonzero(~by_title)
            prefixed = snapshot.namespaces.prefixed(titles.take(with_id))
            by_title[with_id] = prefixed & (outcomes[with_id] != NOT_ARTICLE)
            is_match[with_id] = by_title[with_id] | ~prefixed
        rows = np.flatnonzero(by_title)
        page_ids[rows], outcomes[rows] = snapshot.resolve(titles.take(rows), Month.of(file.days[0]))
        matches = np.flatnonzero(is_match & ((page_ids != 0) | (outcomes == MAIN_PAGE)))
        return page_ids[matches], matches


def _path(folder: Path, file: ViewFile) -> Path:
    return folder / f"{file.info.agent}.{file.path.stem}.arrow"
