"""A wiki's pages, redirects and categories on one date.

Articles and categories are numbered from 0. An *outcome* is where a page's views end up once redirects
are followed: an article's number, or one of the negative codes below.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.atomic import write_json
from wiki_attention.base.errors import DamagedFileError
from wiki_attention.formats.namespaces import Namespaces
from wiki_attention.formats.titles import UNKNOWN_TITLE, canonical_titles, few_title_keys
from wiki_attention.store.arrow_files import map_arrow
from wiki_attention.store.lookups import NOT_FOUND, IdMap, KeyIndex
from wiki_attention.store.version import check_version

UNRESOLVED, NOT_ARTICLE, MAIN_PAGE = -1, -2, -3
ABSENT = -4  # The snapshot has no page with that id.
INFO_FILE = "snapshot.json"

# Past this many titles, loading the compiler is quicker than hashing without it.
_FEW_TITLES = 40_000


@dataclass(frozen=True)
class SnapshotInfo:
    wiki: str
    date: str
    inputs: list[dict[str, Any]]  # Each dump's path, size and time of change.
    configured_main_page: str | None
    main_page: str  # With its namespace prefix, if it has one.
    main_page_id: int  # 0 if the dump lacks it.
    namespaces: dict[str, Any]
    counts: dict[str, int]


@dataclass(frozen=True)
class Links:
    """Item `n` links to `targets[offsets[n]:offsets[n + 1]]`."""

    offsets: Array
    targets: Array

    def __getitem__(self, item: int) -> Array:
        return self.targets[self.offsets[item] : self.offsets[item + 1]]


class Snapshot:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.key = folder.name
        try:
            fields = json.loads((folder / INFO_FILE).read_bytes())
            check_version(folder, fields.pop("wiki_attention_format"))
            self.info = SnapshotInfo(**fields)
        except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
            raise DamagedFileError(
                folder, f"this snapshot is damaged ({error}). Delete it, and `run` makes it anew."
            ) from None
        self.namespaces = Namespaces(**self.info.namespaces)

    def _table(self, name: str) -> pa.Table:
        return map_arrow(self.folder / f"{name}.arrow")

    def _array(self, name: str) -> Array:
        return numbers(self._table(name).column(0))

    @cached_property
    def articles(self) -> pa.Table:
        """`page_id`, `title` and `wikidata` (the number after Q, or 0), by article number."""
        return self._table("articles")

    @cached_property
    def other_titles(self) -> pa.Table:
        """`page_id` and `title` of the redirects, disambiguation pages and main page in namespace 0."""
        return self._table("other_titles")

    @cached_property
    def redirects(self) -> pa.Table:
        """`page_id` and `target_id`, the end of the chain; 0 for a loop or a dead end."""
        return self._table("redirects")

    @cached_property
    def categories(self) -> pa.Table:
        """`title`, `hidden`, `wikidata` and `members` (articles and subcategories), by category number."""
        return self._table("categories")

    @cached_property
    def article_categories(self) -> Links:
        return Links(self._array("article_category_offsets"), self._array("article_categories"))

    @cached_property
    def subcategories(self) -> Links:
        return Links(self._array("subcategory_offsets"), self._array("subcategories"))

    @cached_property
    def outcomes(self) -> IdMap:
        """Index it with an array of page ids."""
        return IdMap(self._array("outcome_blocks"), self._array("outcomes"))

    @cached_property
    def _titles(self) -> tuple[KeyIndex, Array]:
        table = self._table("title_keys")
        return KeyIndex(numbers(table["key"]), self._array("title_slots")), numbers(table["page_id"])

    def resolve(self, cleaned: pa.Array, *, bulk: bool = False) -> tuple[Array, Array]:
        """For cleaned titles, the id of the page with that title (0 if none), and the outcome.

        Pass `bulk` when there will be many calls.
        """
        bulk = bulk or len(cleaned) > _FEW_TITLES
        page_ids = self._page_ids(cleaned, bulk)
        left = np.flatnonzero(page_ids == 0)
        spelled = cleaned.take(left)
        canonical = canonical_titles(spelled, capitalised=self.namespaces.capitalised)
        changed = np.flatnonzero(~_equal(spelled, canonical))
        page_ids[left[changed]] = self._page_ids(canonical.take(changed), bulk)

        outcomes = np.where(page_ids == 0, UNRESOLVED, self.outcomes[page_ids]).astype(np.int32)
        outcomes[left[self.namespaces.prefixed(canonical) & (page_ids[left] == 0)]] = NOT_ARTICLE
        main = left[_equal(canonical, self.info.main_page)]
        page_ids[main], outcomes[main] = self.info.main_page_id, MAIN_PAGE
        unknown = _equal(cleaned, UNKNOWN_TITLE)
        page_ids[unknown], outcomes[unknown] = 0, UNRESOLVED
        return page_ids, outcomes

    def _page_ids(self, titles: pa.Array, bulk: bool) -> Array:
        index, page_ids = self._titles
        if bulk:
            from wiki_attention.formats.scanning import title_keys

            positions = index.find(title_keys(titles))
        else:
            positions = index.find(few_title_keys(titles))
        return np.where(positions == NOT_FOUND, 0, page_ids[positions])


def _equal(titles: pa.Array, other: pa.Array | str) -> Array:
    return pc.equal(titles, other).to_numpy(zero_copy_only=False)


class SnapshotShelf:
    """A wiki's snapshots. Each has its own folder, and a small file names the one in use."""

    def __init__(self, root: Path, wiki: str) -> None:
        self.folder = root / wiki
        self._pointer = self.folder / "current.json"

    def current(self) -> Snapshot | None:
        if not self._pointer.is_file():
            return None
        folder = self.folder / json.loads(self._pointer.read_bytes())["folder"]
        return Snapshot(folder) if folder.is_dir() else None

    def of_date(self, date: str) -> list[Snapshot]:
        return [Snapshot(folder) for folder in sorted(self.folder.glob(f"{date}-*"))]

    def use(self, snapshot: Snapshot) -> None:
        in_use = self.current()
        if in_use is None or in_use.key != snapshot.key:
            write_json(self._pointer, {"folder": snapshot.key})
