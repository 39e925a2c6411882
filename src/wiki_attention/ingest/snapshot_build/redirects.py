"""The `redirect` table, whose targets are titles, joined to the pages that have those titles."""

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, Growing, positions_among
from wiki_attention.formats.namespaces import CATEGORY_NAMESPACE
from wiki_attention.formats.sql_dump import SqlRows
from wiki_attention.ingest.snapshot_build.dumps import Dumps
from wiki_attention.ingest.snapshot_build.spill import TITLES, titled
from wiki_attention.store.lookups import NOT_FOUND, KeyIndex

DEAD_END, LOOP = 0, -1


class Redirects:
    """All redirects of a wiki. Pass every page to `note_pages`, then call `chain_ends`."""

    def __init__(self, dumps: Dumps) -> None:
        has_interwiki = "redirect" in dumps.tables and "rd_interwiki" in dumps.tables["redirect"].columns

        def pick(rows: SqlRows) -> tuple[Array, Array, pa.RecordBatch]:
            local = np.flatnonzero(rows.is_empty("rd_interwiki")) if has_interwiki else np.arange(len(rows))
            page_ids, namespaces = rows.ids("rd_from"), rows.numbers("rd_namespace")[local]
            to_category = local[namespaces == CATEGORY_NAMESPACE]
            categories = titled(page_ids[to_category], rows.strings("rd_title", to_category))
            return page_ids[local], rows.keys("rd_title", local, namespaces), categories

        sources, keys, category_batches = Growing(np.uint32), Growing(np.uint64), []
        texts = ("rd_title", "rd_interwiki") if has_interwiki else ("rd_title",)
        for source_ids, target_keys, categories in dumps.scan("redirect", pick, ("rd_from", "rd_namespace"), texts):
            sources.append(source_ids)
            keys.append(target_keys)
            category_batches.append(categories)
        # These go by name, because a category can have members without having a page.
        self.to_categories = pa.Table.from_batches(category_batches, TITLES)
        self._sources = sources.finish()
        self._wanted = KeyIndex.build(keys.finish())
        self._target_ids = np.full(len(self._sources), DEAD_END, np.uint32)

    def note_pages(self, page_ids: Array, keys: Array) -> None:
        """Record the ids of the pages that redirects lead to. Thread-safe, since no two pages share a title."""
        positions = self._wanted.find(keys)
        found = positions != NOT_FOUND
        self._target_ids[positions[found]] = page_ids[found]

    def chain_ends(self, redirect_ids: Array) -> Array:
        """For the sorted ids of all pages marked as redirects, return the id of the page at the end of each
        chain, or DEAD_END or LOOP. Call it once."""
        ends = np.full(len(redirect_ids), DEAD_END, np.int64)
        if len(redirect_ids) == 0:
            return ends
        for start in range(0, len(self._sources), 2**20):
            batch = slice(start, start + 2**20)
            rows, is_redirect = _rows_of(redirect_ids, self._sources[batch])
            targets = self._target_ids[self._wanted.find(self._wanted.keys[batch])]
            ends[rows[is_redirect]] = targets[is_redirect]
        del self._sources, self._wanted, self._target_ids  # A third of a gigabyte on English Wikipedia.

        # Each round doubles the length of chain that is followed, so what outlasts 32 is in a loop.
        pending = positions_among(ends.astype(np.uint32), redirect_ids)
        for _ in range(32):
            ends[pending] = ends[_rows_of(redirect_ids, ends[pending])[0]]
            pending = pending[_rows_of(redirect_ids, ends[pending])[1]]
        ends[pending] = LOOP
        return ends


def _rows_of(sorted_ids: Array, ids: Array) -> tuple[Array, Array]:
    rows = np.searchsorted(sorted_ids, ids.astype(np.uint32)).clip(max=len(sorted_ids) - 1)
    return rows, sorted_ids[rows] == ids
