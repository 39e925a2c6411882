"""A wiki's pages, redirects and categories on one date.

Articles and categories are numbered from 0. An *outcome* is where a page's views end up once redirects
are followed: an article's number, or one of the negative codes below.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.atomic import write_json
from wiki_attention.base.errors import DamagedFileError, Failures, StoreChangedError
from wiki_attention.base.wikis import language_of
from wiki_attention.formats.namespaces import CATEGORY_NAMESPACE, SPECIAL_NAMESPACE, Namespace, Namespaces
from wiki_attention.formats.titles import UNKNOWN_TITLE
from wiki_attention.store.arrow_files import map_arrow
from wiki_attention.store.checksums import checksum, is_intact
from wiki_attention.store.lookups import NOT_FOUND, IdMap, KeyIndex, hash_titles
from wiki_attention.store.version import FORMAT_VERSION, check_version

UNRESOLVED, NOT_ARTICLE, MAIN_PAGE = -1, -2, -3
ABSENT = -4  # The snapshot has no page with that id.

_INFO_FILE, _CHECKSUMS_FILE = "snapshot.json", "checksums.json"
_FORMAT_KEY = "wiki_attention_format"
_FOLDER_NAME = re.compile(r"\d{8}-\w+")
_FORMAT_1_TABLES = (
    "articles", "article_categories", "article_category_offsets", "categories", "other_titles", "outcomes",
    "outcome_blocks", "redirects", "subcategories", "subcategory_offsets", "title_keys", "title_slots",
)  # fmt: skip


@dataclass(frozen=True)
class SnapshotInfo:
    """What a snapshot was made from, and what was counted in it."""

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


class EnglishTitles(NamedTuple):
    """What English Wikipedia calls each article and each category, by their numbers here.

    Titles have underscores and no `Category:`. A page without a counterpart has an empty one.
    """

    articles: pa.ChunkedArray
    categories: pa.ChunkedArray


class Snapshot:
    """One stored snapshot. Each file is held against its checksum and mapped when it is first used."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.key = folder.name
        with self._reading(_INFO_FILE):
            fields = json.loads((folder / _INFO_FILE).read_bytes())
            version = fields.pop(_FORMAT_KEY)
            check_version(folder, version)
            self.info = SnapshotInfo(**fields)
            self.is_outdated: bool = version < 2
            self.namespaces = _stored_namespaces(self.info, self.is_outdated)
        self.has_checksums = not self.is_outdated or (folder / _CHECKSUMS_FILE).exists()
        with self._reading(_CHECKSUMS_FILE):
            self._checksums = dict(json.loads((folder / _CHECKSUMS_FILE).read_bytes())) if self.has_checksums else {}
        self._check(_INFO_FILE)

    @property
    def shortcomings(self) -> list[str]:
        """What this snapshot lacks, each with what follows from that."""
        names = " ".join(recorded["path"] for recorded in self.info.inputs)
        is_english = self.namespaces.language in ("en", "simple")
        lacks = {
            "short descriptions, language links, redirects between categories and articles with a prefix, "
            "because it is of store format 1": self.is_outdated,
            "the table `redirect`, so views that name only a redirect are unresolved": "-redirect." not in names,
            "the table `page_props`, so disambiguation pages count as articles": "-page_props." not in names,
            "the table `langlinks`, so the built-in themes cannot reach it": not (
                is_english or self.is_outdated or "-langlinks." in names
            ),
            "`siteinfo-namespaces.json.gz`, so only English prefixes are known": not (
                is_english or "-siteinfo" in names
            ),
        }
        return [what for what, is_lacking in lacks.items() if is_lacking]

    def verify(self, *, thorough: bool = True) -> None:
        """Raise an error that names every file that is missing or differs from its checksum.

        Unless `thorough`, a large file that was found whole and not written since is not read again.
        """
        failures = Failures()
        for name in self._checksums or [f"{table}.arrow" for table in _FORMAT_1_TABLES]:
            with failures.collect(DamagedFileError):
                self._check(name, thorough=thorough)
                if not self.has_checksums:
                    with self._reading(name):
                        map_arrow(self.folder / name).validate(full=True)
        if failures.errors:
            raise DamagedFileError(self.folder, "\n".join(["this snapshot is damaged:", *map(str, failures.errors)]))

    def _check(self, name: str, *, thorough: bool = False) -> None:
        with self._reading(name):
            if self.has_checksums and not is_intact(self.folder / name, self._checksums[name], thorough=thorough):
                raise ValueError("it differs from its checksum")

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        """Turn what a damaged or missing file raises into a clear error. Other refusals keep the system's reason."""
        try:
            yield
        except (FileNotFoundError, StoreChangedError):
            if not self.folder.is_dir():
                raise StoreChangedError(self.folder) from None
            cause = "it is missing"
        except (DamagedFileError, ValueError, KeyError, TypeError, AttributeError):
            cause = "it is cut or damaged"
        else:
            return
        raise DamagedFileError(
            self.folder / name,
            f"{cause}. Restore it from a backup, or let `wiki-attention snapshot` build the snapshot again.",
        )

    def _table(self, table: str) -> pa.Table:
        name = f"{table}.arrow"
        self._check(name)
        with self._reading(name):
            return map_arrow(self.folder / name)

    def _array(self, name: str) -> Array:
        return numbers(self._table(name).column(0))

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
        stored = [] if self.is_outdated else self._table(name).column(0).chunks
        return pa.chunked_array([*stored, pa.repeat("", length - sum(map(len, stored)))], pa.string())

    @cached_property
    def category_targets(self) -> Array:
        """For each category, the one that its page redirects to, or else its own number."""
        return np.arange(len(self.categories), dtype=np.int32) if self.is_outdated else self._array("category_targets")

    def find_categories(self, titles: Sequence[str] | pa.Array) -> Array:
        """Return the number of each category, after redirects, or NOT_FOUND. Titles are canonical and unprefixed."""
        wanted, known = pa.array(titles, pa.string()), self.categories["title"]
        # Hashing the few wanted titles is far quicker than hashing all known ones.
        rows = numbers(pc.indices_nonzero(pc.is_in(known, wanted)))
        positions = numbers(pc.index_in(wanted, known.take(rows)).fill_null(len(rows)))
        return np.append(self.category_targets[rows], NOT_FOUND)[positions]

    @cached_property
    def article_categories(self) -> Links:
        return Links(self._array("article_category_offsets"), self._array("article_categories"))

    @cached_property
    def subcategories(self) -> Links:
        return Links(self._array("subcategory_offsets"), self._array("subcategories"))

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


def _stored_namespaces(info: SnapshotInfo, is_outdated: bool) -> Namespaces:
    stored = info.namespaces
    if is_outdated:  # Format 1 knew the prefixes, but not which of them name the same namespace.
        entries = [
            Namespace(CATEGORY_NAMESPACE, "", tuple(stored["category_prefixes"])),
            Namespace(SPECIAL_NAMESPACE, "", tuple(stored["prefixes"])),
        ]
    else:
        entries = [Namespace(number, name, tuple(aliases), holds) for number, name, aliases, holds in stored["entries"]]
    return Namespaces(tuple(entries), stored["capitalised"], language_of(info.wiki))


def finish_snapshot(folder: Path, info: SnapshotInfo) -> None:
    """Describe a snapshot whose tables are written, and record the checksums of all its files."""
    write_json(folder / _INFO_FILE, {_FORMAT_KEY: FORMAT_VERSION, **asdict(info)})
    record_checksums(folder)


def record_checksums(folder: Path) -> None:
    """Record the checksums of a snapshot's files as they are now."""
    files = [*sorted(folder.glob("*.arrow")), folder / _INFO_FILE]
    write_json(folder / _CHECKSUMS_FILE, {path.name: checksum(path) for path in files})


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
        """Make a stored snapshot the one that answers read."""
        with suppress(DamagedFileError):
            if self.current_key() == snapshot.key:
                return
        write_json(self._pointer, {"folder": snapshot.key})
