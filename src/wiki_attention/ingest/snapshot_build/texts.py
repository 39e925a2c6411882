"""Text that themes are learnt from: short descriptions, and English titles from the `langlinks` table."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.formats.sql_dump import SqlRows
from wiki_attention.formats.titles import few_title_keys
from wiki_attention.ingest.snapshot_build.dumps import Dumps
from wiki_attention.ingest.snapshot_build.pages import Pages
from wiki_attention.ingest.snapshot_build.spill import TITLES, read_spill, titled
from wiki_attention.store.arrow_files import save_arrow
from wiki_attention.store.lookups import IdMap

(_ENGLISH,) = few_title_keys(pa.array(["en"]))
_CATEGORY = "Category:"


def save_descriptions(folder: Path, article_ids: Array) -> dict[str, int]:
    """Put the descriptions that `read_properties` set aside in the order of the articles."""
    return {
        "descriptions": _save_by_page(folder / "descriptions.arrow", read_spill(folder, "descriptions"), article_ids)
    }


def save_english_titles(folder: Path, dumps: Dumps, pages: Pages) -> dict[str, int]:
    """Save the English title of each article and category. Without `langlinks` the files are empty."""

    def pick(rows: SqlRows) -> pa.RecordBatch:
        picked = np.flatnonzero(rows.keys("ll_lang") == _ENGLISH)
        return titled(rows.ids("ll_from")[picked], pc.replace_substring(rows.strings("ll_title", picked), " ", "_"))

    links = pa.Table.from_batches(dumps.scan("langlinks", pick, ("ll_from",), ("ll_lang", "ll_title")), TITLES)
    # A link to a section leads to an article about something wider.
    links = links.filter(pc.invert(pc.match_substring(links["title"], "#")))
    to_category = pc.starts_with(links["title"], _CATEGORY)
    articles, categories = links.filter(pc.invert(to_category)), links.filter(to_category)
    categories = categories.set_column(1, "title", pc.utf8_slice_codeunits(categories["title"], len(_CATEGORY)))
    return {
        "english_articles": _save_by_page(folder / "english_articles.arrow", articles, pages.article_ids),
        "english_categories": _save_by_page(
            folder / "english_categories.arrow", categories, numbers(pages.categories["page_id"])
        ),
    }


def _save_by_page(path: Path, texts: pa.Table, page_ids: Array) -> int:
    """Save the text of each of these pages, in their order, and return how many have one."""
    rows = IdMap.empty()
    rows[numbers(texts["page_id"])] = np.arange(len(texts), dtype=np.int32)
    found = rows[page_ids if len(texts) else page_ids[:0]]
    save_arrow(path, {"text": texts["title"].take(pa.array(found, mask=found < 0)).fill_null("")})
    return int(np.count_nonzero(found >= 0))
