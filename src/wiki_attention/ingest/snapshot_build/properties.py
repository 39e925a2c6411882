"""What `page_props` says: Wikidata ids, hidden categories and disambiguation pages."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, Growing, numbers
from wiki_attention.formats.sql_dump import SqlRows
from wiki_attention.formats.titles import few_title_keys
from wiki_attention.ingest.snapshot_build.dumps import Dumps

MAIN_PAGE_ITEM = 5296

_ITEM, _HIDDEN, _DISAMBIGUATION = few_title_keys(pa.array(["wikibase_item", "hiddencat", "disambiguation"]))


@dataclass(frozen=True)
class Properties:
    """Each list of page ids is sorted."""

    item_pages: Array
    items: Array
    hidden: Array
    disambiguation: Array

    def wikidata(self, page_ids: Array) -> Array:
        """The number after Q, or 0."""
        found, positions = _search(self.item_pages, page_ids)
        items = np.zeros(len(page_ids), np.uint32)
        items[found] = self.items[positions[found]]
        return items

    def is_hidden(self, page_ids: Array) -> Array:
        return _search(self.hidden, page_ids)[0]

    def is_disambiguation(self, page_ids: Array) -> Array:
        return _search(self.disambiguation, page_ids)[0]


def _search(known: Array, page_ids: Array) -> tuple[Array, Array]:
    positions = np.searchsorted(known, page_ids.astype(np.uint32))
    found = known.take(positions, mode="clip") == page_ids if len(known) else np.zeros(len(page_ids), np.bool_)
    return found, positions


def read_properties(dumps: Dumps) -> Properties:
    def pick(rows: SqlRows) -> tuple[Array, ...]:
        page_ids, names = rows.ids("pp_page"), rows.keys("pp_propname")
        with_item = np.flatnonzero(names == _ITEM)
        items = rows.strings("pp_value", with_item)
        digits = pc.ascii_ltrim(items, "Qq")
        valid = pc.and_(pc.ascii_is_decimal(digits), pc.less(pc.binary_length(digits), 10))
        item_numbers = numbers(pc.if_else(valid, digits, "0").cast(pa.uint32()))
        return (
            page_ids[with_item],
            item_numbers,
            page_ids[names == _HIDDEN],
            page_ids[names == _DISAMBIGUATION],
        )

    columns = [Growing(np.uint32) for _ in range(4)]
    for pieces in dumps.scan("page_props", pick, ("pp_page",), ("pp_propname", "pp_value")):
        for column, piece in zip(columns, pieces, strict=True):
            column.append(piece)
    item_pages, items, hidden, disambiguation = (column.finish() for column in columns)
    order = np.argsort(item_pages, kind="stable")
    return Properties(item_pages[order], items[order], np.sort(hidden), np.sort(disambiguation))
