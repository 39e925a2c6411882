"""A wiki's namespaces: their prefixes, which of them hold articles, and how titles are spelled."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, numbers, single_array
from wiki_attention.base.errors import DamagedFileError
from wiki_attention.formats.text_files import open_text
from wiki_attention.formats.titles import canonical_titles

SPECIAL_NAMESPACE, ARTICLE_NAMESPACE, FILE_NAMESPACE, CATEGORY_NAMESPACE = -1, 0, 6, 14

_MAX_SITEINFO_BYTES = 16 * 2**20


class Namespace(NamedTuple):
    """One namespace other than the main one. Names have underscores for spaces."""

    number: int
    name: str  # In the wiki's language. Empty if only aliases are known.
    aliases: tuple[str, ...] = ()
    holds_articles: bool = False


_ENGLISH_SUBJECTS = {
    2: "User", 4: "Wikipedia Project", 6: "File Image", 8: "MediaWiki", 10: "Template", 12: "Help", 14: "Category",
    100: "Portal", 108: "Book", 118: "Draft", 126: "MOS", 446: "Education_Program", 710: "TimedText", 828: "Module",
    1728: "Event", 2300: "Gadget", 2302: "Gadget_definition",
}  # fmt: skip
_ENGLISH_SHORTCUTS = {4: ("WP",), 5: ("WT",), 10: ("TM",)}


def _english() -> tuple[Namespace, ...]:
    names = {-2: ["Media"], SPECIAL_NAMESPACE: ["Special"], 1: ["Talk"]}
    for number, subject in _ENGLISH_SUBJECTS.items():
        names |= {number: subject.split(), number + 1: [f"{name}_talk" for name in subject.split()]}
    return tuple(
        Namespace(number, name, (*aliases, *_ENGLISH_SHORTCUTS.get(number, ())))
        for number, (name, *aliases) in names.items()
    )


@dataclass(frozen=True)
class Namespaces:
    """How one wiki spells its titles. The defaults are English Wikipedia's."""

    entries: tuple[Namespace, ...] = _english()
    capitalised: bool = True
    language: str = "en"

    @classmethod
    def from_siteinfo(cls, query: dict[str, Any], language: str) -> "Namespaces":
        """Read the `query` part of MediaWiki's siteinfo, in either of the API's JSON formats."""
        names: dict[int, list[str]] = {}
        for entry in (*query["namespaces"].values(), *query.get("namespacealiases", [])):
            for name in filter(None, map(entry.get, ("*", "name", "canonical", "alias"))):
                # A lone surrogate fails here, and not when the name is stored.
                names.setdefault(int(entry["id"]), []).append(name.replace(" ", "_").encode().decode())
        names.pop(ARTICLE_NAMESPACE, None)
        content = {int(entry["id"]) for entry in query["namespaces"].values() if entry.get("content") in ("", True)}
        content -= {FILE_NAMESPACE, CATEGORY_NAMESPACE}  # Commons counts its hundred million files as content.
        entries = tuple(
            Namespace(number, name, tuple(sorted(set(aliases) - {name})), number in content)
            for number, (name, *aliases) in sorted(names.items())
        )
        return cls(entries, query["namespaces"].get("0", {}).get("case") != "case-sensitive", language)

    @property
    def article_numbers(self) -> list[int]:
        """The numbers of the namespaces that hold articles."""
        return [ARTICLE_NAMESPACE, *(entry.number for entry in self.entries if entry.holds_articles)]

    @cached_property
    def category_prefixes(self) -> frozenset[str]:
        """The names of the category namespace, in lower case."""
        local = (prefix.lower() for prefix, entry in self._prefixes if entry.number == CATEGORY_NAMESPACE)
        return frozenset(("category", *local))

    def prefixed(self, titles: pa.Array) -> Array:
        """Tell which titles start with a namespace that holds no articles.

        A colon alone, as in `Alien:_Romulus`, makes no namespace.
        """
        rows, found = self._find_prefixes(single_array(titles))
        holds_articles = np.array([entry.holds_articles for _, entry in self._prefixes], np.bool_)
        result = np.zeros(len(titles), np.bool_)
        result[rows] = ~holds_articles[found]
        return result

    def capitalise(self, cleaned: pa.Array) -> pa.Array:
        """Finish cleaned titles that have no prefix, such as the names of categories."""
        return canonical_titles(cleaned, capitalised=self.capitalised, language=self.language)

    def canonical(self, cleaned: pa.Array) -> pa.Array:
        """Spell cleaned titles as the wiki does: `anexo:_países` becomes `Anexo:Países`, and `WP:x` `Wikipedia:X`."""
        titles = self.capitalise(cleaned)
        rows, found = self._find_prefixes(titles)
        names = pa.array([entry.name or None for _, entry in self._prefixes], pa.string()).take(found)
        prefixed = titles.take(rows)
        rests = pc.utf8_ltrim(pc.list_element(pc.split_pattern(prefixed, ":", max_splits=1), 1), "_")
        respelled = pc.coalesce(pc.binary_join_element_wise(names, self.capitalise(rests), ":"), prefixed)
        has_prefix = np.zeros(len(titles), np.bool_)
        has_prefix[rows] = True
        return pc.replace_with_mask(titles, pa.array(has_prefix), respelled)

    def full_titles(self, namespaces: Array, titles: pa.Array) -> pa.Array:
        """Put each namespace's name before a title of the SQL dumps. A namespace without a name gives its number."""
        if not namespaces.any():
            return titles
        names = {entry.number: entry.name for entry in self.entries}
        distinct, inverse = np.unique(namespaces, return_inverse=True)
        prefixes = [f"{names.get(number, number)}:" if number else "" for number in distinct.tolist()]
        return pc.binary_join_element_wise(pa.array(prefixes).take(inverse), titles, "")

    def with_prefix(self, number: int, title: str) -> str:
        """Put a namespace's name before a cleaned title, unless the title starts with one of its names already."""
        names = [prefix for prefix, entry in self._prefixes if entry.number == number and entry.name]
        names = names or [entry.name for entry in Namespaces.entries if entry.number == number]
        if number == ARTICLE_NAMESPACE or title.lower().startswith(tuple(f"{name.lower()}:" for name in names)):
            return title
        return f"{names[0] if names else number}:{title}"

    def split(self, title: str) -> tuple[int, str]:
        """Return a canonical title's namespace number, and the title without its prefix."""
        prefix, colon, rest = title.partition(":")
        return next(((entry.number, rest) for entry in self.entries if colon and entry.name == prefix), (0, title))

    @cached_property
    def _prefixes(self) -> list[tuple[str, Namespace]]:
        return [(prefix, entry) for entry in self.entries for prefix in (entry.name, *entry.aliases) if prefix]

    def _find_prefixes(self, titles: pa.Array) -> tuple[Array, Array]:
        """Return the rows that start with a namespace, and for each its place in `_prefixes`."""
        rows = numbers(pc.indices_nonzero(pc.match_substring(titles, ":")))
        heads = pc.list_element(pc.split_pattern(titles.take(rows), ":", max_splits=1), 0)
        known = pa.array([prefix for prefix, _ in self._prefixes], pa.string())
        found = pc.index_in(pc.utf8_lower(pc.utf8_rtrim(heads, "_")), pc.utf8_lower(known))
        return rows[found.is_valid().to_numpy(zero_copy_only=False)], numbers(found.drop_null())


def read_siteinfo(path: Path, language: str = "en") -> Namespaces:
    """Read a dump run's `siteinfo-namespaces.json.gz`."""
    try:
        with open_text(path, path) as file:
            return Namespaces.from_siteinfo(json.loads(file.read(_MAX_SITEINFO_BYTES))["query"], language)
    except (ValueError, OverflowError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise DamagedFileError(path, f"not a list of namespaces ({error!r})") from None
