"""What `page_props` says: Wikidata ids, hidden categories, disambiguation pages and short descriptions."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, Growing, numbers
from wiki_attention.formats.sql_dump import SqlRows
from wiki_attention.formats.titles import few_title_keys
from wiki_attention.ingest.snapshot_build.dumps import Dumps
from wiki_attention.ingest.snapshot_build.spill import spill_writer, titled

MAIN_PAGE_ITEM = 5296

_ITEM, _HIDDEN, _DISAMBIGUATION, _DESCRIPTION = few_title_keys(
    pa.array(["wikibase_item", "hiddencat", "disambiguation", "wikibase-shortdesc"])
)


@dataclass(frozen=True)
class Properties:
    """The pages that have each property, as sorted ids."""

    item_pages: Array
    items: Array
    hidden: Array
    disambiguation: Array

    def wikidata(self, page_ids: Array) -> Array:
        """Return each page's Wikidata id as the number after Q, or 0."""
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


def read_properties(folder: Path, dumps: Dumps) -> Properties:
    """Read `page_props`. Descriptions are set aside in `folder` until the articles are numbered."""

    def pick(rows: SqlRows) -> tuple[pa.RecordBatch, tuple[Array, ...]]:
        page_ids, names = rows.ids("pp_page"), rows.keys("pp_propname")
        with_item = np.flatnonzero(names == _ITEM)
        items = rows.strings("pp_value", with_item)
        digits = pc.ascii_ltrim(items, "Qq")
        valid = pc.and_(pc.ascii_is_decimal(digits), pc.less(pc.binary_length(digits), 10))
        item_numbers = numbers(pc.if_else(valid, digits, "0").cast(pa.uint32()))
        described = np.flatnonzero(names == _DESCRIPTION)
        return titled(page_ids[described], rows.strings("pp_value", described)), (
            page_ids[with_item],
            item_numbers,
            page_ids[names == _HIDDEN],
            page_ids[names == _DISAMBIGUATION],
        )

    columns = [Growing(np.uint32) for _ in range(4)]
    with spill_writer(folder, "descriptions") as spill:
        for descriptions, batch in dumps.scan("page_props", pick, ("pp_page",), ("pp_propname", "pp_value")):
            spill.write_batch(descriptions)
            for column, values in zip(columns, batch, strict=True):
                column.append(values)
    item_pages, items, hidden, disambiguation = (column.finish() for column in columns)
    order = np.argsort(item_pages, kind="stable")
    return Properties(item_pages[order], items[order], np.sort(hidden), np.sort(disambiguation))
