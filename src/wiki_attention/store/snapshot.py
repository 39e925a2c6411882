"""A wiki's pages, redirects, categories and links on one date.

Articles and categories are numbered from 0. An *outcome* is where a page's views end up once redirects
are followed: an article's number, or one of the negative codes below.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, numbers, positions_among
from wiki_attention.base.atomic import write_json
from wiki_attention.base.errors import DamagedFileError, StoreChangedError
from wiki_attention.formats.titles import UNKNOWN_TITLE
from wiki_attention.store.lookups import NOT_FOUND, IdMap, KeyIndex, hash_titles
from wiki_attention.store.packed_lists import PackedLists
from wiki_attention.store.snapshot_files import SnapshotFiles, record_checksums

if TYPE_CHECKING:
    from scipy import sparse

UNRESOLVED, NOT_ARTICLE, MAIN_PAGE = -1, -2, -3
ABSENT = -4  # The snapshot has no page with that id.

_FOLDER_NAME = re.compile(r"\d{8}-\w+")


@dataclass(frozen=True)
class Links:
    """Item `n` links to `targets[offsets[n]:offsets[n + 1]]`."""

    offsets: Array
    targets: Array

    def __getitem__(self, item: int) -> Array:
        return self.targets[self.offsets[item] : self.offsets[item + 1]]


class EnglishTitles(NamedTuple):
    """What English Wikipedia calls each article and each category, by their numbers here.

    Titles have underscores and no `Category:`. A page without a counterpart has an empty one.
    """

    articles: pa.ChunkedArray
    categories: pa.ChunkedArray


class Snapshot(SnapshotFiles):
    """The tables of one stored snapshot. Each is mapped when it is first used."""

    @cached_property
    def articles(self) -> pa.Table:
        """`page_id`, `title` and `wikidata` (the number after Q, or 0), by article number."""
        return self._table("articles")

    @cached_property
    def other_titles(self) -> pa.Table:
        """`page_id` and `title` of the other pages that `resolve` finds.

        These are the redirects, disambiguation pages and main page among the articles, and the redirects that
        lead to an article from another namespace.
        """
        return self._table("other_titles")

    @cached_property
    def redirects(self) -> pa.Table:
        """`page_id` and `target_id`, the end of the chain; 0 for a loop or a dead end."""
        return self._table("redirects")

    def follow_redirects(self, page_ids: Array) -> Array:
        """Replace each redirect's id by that of the end of its chain."""
        sources, targets = (numbers(self.redirects[name]) for name in ("page_id", "target_id"))
        if not len(sources):
            return page_ids.copy()
        rows = np.searchsorted(sources, page_ids.astype(sources.dtype)).clip(max=len(sources) - 1)
        return np.where(sources[rows] == page_ids, targets[rows], page_ids)

    @cached_property
    def categories(self) -> pa.Table:
        """`title`, `hidden`, `wikidata` and `members` (articles and subcategories), by category number."""
        return self._table("categories")

    @cached_property
    def descriptions(self) -> pa.ChunkedArray:
        """Short descriptions by article number, empty where there is none. Few wikis but the English have any."""
        return self._texts("descriptions", len(self.articles))

    @cached_property
    def english_titles(self) -> EnglishTitles:
        """The targets of the language links to English. On an English wiki, its own titles."""
        if self.namespaces.language == "en":
            return EnglishTitles(self.articles["title"], self.categories["title"])
        return EnglishTitles(
            self._texts("english_articles", len(self.articles)), self._texts("english_categories", len(self.categories))
        )

    def _texts(self, name: str, length: int) -> pa.ChunkedArray:
        """Return a stored column of text, filled up to `length` with empty strings."""
        stored = self._table(name).column(0).chunks
        return pa.chunked_array([*stored, pa.repeat("", length - sum(map(len, stored)))], pa.string())

    @cached_property
    def category_targets(self) -> Array:
        """For each category, the one that its page redirects to, or else its own number."""
        return self._array("category_targets")

    def find_categories(self, titles: Sequence[str] | pa.Array) -> Array:
        """Return the number of each category, after redirects, or NOT_FOUND. Titles are canonical and unprefixed."""
        wanted, known = pa.array(titles, pa.string()), self.categories["title"]
        # Hashing the few wanted titles is far quicker than hashing all known ones.
        rows = np.flatnonzero(pc.is_in(known, wanted))
        positions = numbers(pc.index_in(wanted, known.take(rows)).fill_null(len(rows)))
        return np.append(self.category_targets[rows], NOT_FOUND)[positions]

    @cached_property
    def article_categories(self) -> Links:
        """Each article's categories."""
        return Links(self._array("article_category_offsets"), self._array("article_categories"))

    @cached_property
    def subcategories(self) -> Links:
        """Each category's subcategories."""
        return Links(self._array("subcategory_offsets"), self._array("subcategories"))

    @property
    def has_talk_pages(self) -> bool:
        """Whether the categories of talk pages were kept, which they were not up to release 0.2."""
        return "talk_category_links" in self.info.counts

    @cached_property
    def talk_articles(self) -> PackedLists:
        """For each category, the articles whose talk pages are in it. It needs `has_talk_pages`."""
        return PackedLists(self._table("talk_articles"), self.info.counts["articles"])

    @property
    def has_links(self) -> bool:
        """Whether the snapshot was made with `pagelinks`."""
        return "article_links" in self.info.counts

    @cached_property
    def links(self) -> PackedLists:
        """For each article, those that it links to, after redirects. It needs `has_links`."""
        return PackedLists(self._table("links"), self.info.counts["articles"])

    def links_among(self, articles: Array) -> "sparse.csr_array | None":
        """For distinct articles, mark with 1.0 where a row's links to another's column. None means not known.

        Articles made since the dump have no links.
        """
        if not self.has_links:
            return None
        from scipy import sparse

        linked, offsets = self.links.read(articles)
        entries, order = positions_among(linked, articles), np.argsort(articles)
        rows = np.searchsorted(offsets, entries, "right") - 1
        columns = order[np.searchsorted(articles[order], linked[entries])]
        is_other = rows != columns
        marks = sparse.csr_array((is_other[is_other], (rows[is_other], columns[is_other])), (len(articles),) * 2)
        return marks.astype(np.float64)

    @cached_property
    def outcomes(self) -> IdMap:
        """Each page's outcome. Index it with an array of page ids."""
        return self._stored_outcomes

    @cached_property
    def _stored_outcomes(self) -> IdMap:
        return IdMap(self._array("outcome_blocks"), self._array("outcomes"))

    @cached_property
    def largest_id(self) -> int:
        """The largest page id in the dump, of any namespace."""
        return self._stored_outcomes.largest_id()

    @cached_property
    def _titles(self) -> tuple[KeyIndex, Array]:
        table = self._table("title_keys")
        return KeyIndex(numbers(table["key"]), self._array("title_slots")), numbers(table["page_id"])

    def resolve(self, cleaned: pa.Array) -> tuple[Array, Array]:
        """For cleaned titles, return the id of the page with that title (0 if none), and the outcome."""
        page_ids = self._page_ids(cleaned)
        left = np.flatnonzero(page_ids == 0)
        spelled = cleaned.take(left)
        canonical = self.namespaces.canonical(spelled)
        changed = np.flatnonzero(~_equal(spelled, canonical))
        page_ids[left[changed]] = self._page_ids(canonical.take(changed))

        outcomes = np.where(page_ids == 0, UNRESOLVED, self.outcomes[page_ids]).astype(np.int32)
        outcomes[left[self.namespaces.prefixed(canonical) & (page_ids[left] == 0)]] = NOT_ARTICLE
        main = left[_equal(canonical, self.info.main_page)]
        page_ids[main], outcomes[main] = self.info.main_page_id, MAIN_PAGE
        unknown = _equal(cleaned, UNKNOWN_TITLE)
        page_ids[unknown], outcomes[unknown] = 0, UNRESOLVED
        return page_ids, outcomes

    def _page_ids(self, titles: pa.Array) -> Array:
        index, page_ids = self._titles
        positions = index.find(hash_titles(titles))
        return np.where(positions == NOT_FOUND, 0, page_ids[positions])


def _equal(titles: pa.Array, other: pa.Array | str) -> Array:
    return pc.equal(titles, other).to_numpy(zero_copy_only=False)


class SnapshotStore:
    """The snapshots of one wiki. Each has its own folder, and a small file names the one in use."""

    def __init__(self, root: Path, wiki: str) -> None:
        self.folder = root / wiki
        self._pointer = self.folder / "current.json"

    def current(self) -> Snapshot | None:
        """Open the snapshot in use, or return None if none was ever made."""
        key = self.current_key()
        if key is None:
            return None
        try:
            return Snapshot(self.folder / key)
        except StoreChangedError:
            if self.current_key() != key:
                return self.current()
            raise DamagedFileError(
                self.folder / key, "the snapshot in use is missing. `wiki-attention snapshot` builds it again."
            ) from None

    def current_key(self) -> str | None:
        """Return the name of the folder in use, which starts with its date."""
        try:
            key: str = json.loads(self._pointer.read_bytes())["folder"]
            if _FOLDER_NAME.fullmatch(key):
                return key
        except FileNotFoundError:
            return None
        except (ValueError, KeyError, TypeError):
            pass
        raise DamagedFileError(
            self._pointer, "it is damaged, so the snapshot in use is unknown. `wiki-attention snapshot` writes it anew."
        )

    def folders(self, date: str = "") -> list[Path]:
        """List the folders of all snapshots, or of those of one date, oldest first."""
        return sorted(path for path in self.folder.glob(f"{date}*") if _FOLDER_NAME.fullmatch(path.name))

    def use(self, snapshot: Snapshot) -> None:
        """Make a stored snapshot the one that answers read, and give it checksums if it has none."""
        if not snapshot.has_checksums:
            record_checksums(snapshot.folder)
        with suppress(DamagedFileError):
            if self.current_key() == snapshot.key:
                return
        write_json(self._pointer, {"folder": snapshot.key})
