"""All that is known of store format 1, which release 0.1 wrote. Its files are never rewritten.

The functions here give its descriptions and tables the current shapes as they are read, and mark the data as
*outdated*. The rest of the code knows only that word: `run` reads outdated data again where the source still has it,
and keeps it where it does not.

Format 1 differs in these ways:

- A view file has one row for each page id, which holds the views of every title that carried the id.
- No file has a checksum of ours.
- A snapshot lacks four tables, and lists the prefixes of namespaces without their numbers.
- No file marks a store as synthetic.
"""

import itertools
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from wiki_attention.formats.namespaces import CATEGORY_NAMESPACE, SPECIAL_NAMESPACE

VERSION = 1

DAYS_CAVEAT = (
    "Release 0.1 stored these days, and could give an article the views of Special:Search or another title "
    "that carried its id."
)
SNAPSHOT_SHORTCOMING = (
    "short descriptions, language links, redirects between categories and articles with a prefix, "
    "because it is of store format 1"
)
SNAPSHOT_TABLES = (
    "articles", "article_categories", "article_category_offsets", "categories", "other_titles", "outcomes",
    "outcome_blocks", "redirects", "subcategories", "subcategory_offsets", "title_keys", "title_slots",
)  # fmt: skip
_KEY = "[0-9a-f]" * 16
CACHE_FILES = [
    f"resolved/*/*-{_KEY}/*/*.{_KEY}.arrow",
    f"resolved/*/*-{_KEY}/totals/*/*.{_KEY}.parquet",
    f"weights/*/{_KEY}/series/*/*.{_KEY}.top*.npz",
    f"weights/*/{_KEY}/weights.json",
    *(f"weights/*/{_KEY}/{name}.arrow" for name in ("article_offsets", "article_weights", "listed", "categories")),
    *(f"weights/*/{_KEY}/category_{name}.arrow" for name in ("offsets", "seeds", "steps")),
]

_DECLARED_SYNTHETIC = re.compile(rb"^synthetic: *true", re.M)


def view_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Complete a view file's description. A file without page ids was counted as it would be today."""
    largest_id = max((highest for _, highest, _ in fields["row_groups"]), default=0)
    if not largest_id:
        return fields
    days = (str(date.fromisoformat(fields["first_day"]) + timedelta(offset)) for offset in itertools.count())
    is_viewed = map(any, zip(*fields["totals"].values(), strict=True))
    return fields | {"largest_id": largest_id, "outdated_days": list(itertools.compress(days, is_viewed))}


def titles_kept_with_id(titles: pa.ChunkedArray) -> pa.ChunkedArray:
    """Escape the colons in the titles of rows that have an id, before they are merged into a current file.

    A current row with a colon may go by its title. These rows hold several titles' views, and must go by their id.
    """
    import pyarrow.compute as pc

    return pc.replace_substring(titles, ":", "%3A")


def snapshot_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Complete a snapshot's description. All prefixes but those of categories become aliases of one namespace."""
    stored = fields["namespaces"]
    entries = [
        [CATEGORY_NAMESPACE, "", stored["category_prefixes"], False],
        [SPECIAL_NAMESPACE, "", stored["prefixes"], False],
    ]
    return fields | {"namespaces": {"entries": entries, "capitalised": stored["capitalised"]}}


def snapshot_table(name: str, read: Callable[[str], pa.Table]) -> pa.Table:
    """Give a snapshot's table. One that was not stored has no texts, or no category that redirects."""
    if name == "category_targets":
        return pa.table({"target": np.arange(len(read("categories")), dtype=np.int32)})
    if name in ("descriptions", "english_articles", "english_categories"):
        return pa.table({"text": pa.array([], pa.string())})
    return read(name)


def is_demo_store(store: Path) -> bool:
    """Recognise the demo's store, which has no marker, by the config beside it."""
    with suppress(OSError):
        config = store.with_name("config.yaml")
        return store.name == "intermediate" and bool(_DECLARED_SYNTHETIC.search(config.read_bytes()))
    return False
