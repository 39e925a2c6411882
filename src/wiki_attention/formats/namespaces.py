"""A wiki's namespace prefixes, and whether its titles start with a capital."""

import gzip
import json
import zlib
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array
from wiki_attention.base.errors import DamagedFileError

ARTICLE_NAMESPACE, CATEGORY_NAMESPACE = 0, 14

_MAX_SITEINFO_BYTES = 16 * 2**20
_ENGLISH_SUBJECTS = (
    "user", "wikipedia", "project", "file", "image", "mediawiki", "template", "help", "category", "portal",
    "book", "draft", "mos", "timedtext", "module", "event", "gadget", "gadget_definition", "education_program",
)  # fmt: skip
_ENGLISH = (
    *("media", "special", "talk", "wp", "wt", "tm"),
    *_ENGLISH_SUBJECTS,
    *(f"{subject}_talk" for subject in _ENGLISH_SUBJECTS),
)


@dataclass(frozen=True)
class Namespaces:
    """The defaults are English Wikipedia's. Prefixes are in lower case, with underscores."""

    prefixes: tuple[str, ...] = _ENGLISH
    category_prefixes: tuple[str, ...] = ("category",)
    capitalised: bool = True

    def prefixed(self, titles: pa.Array) -> Array:
        """Which titles start with a namespace. A colon alone, as in `Alien:_Romulus`, makes none."""
        with_colon = pc.match_substring(titles, ":")
        heads = pc.list_element(pc.split_pattern(titles.filter(with_colon), ":", max_splits=1), 0)
        known = pc.is_in(pc.utf8_lower(pc.utf8_rtrim(heads, "_")), pa.array(self.prefixes, pa.string()))
        return pc.replace_with_mask(with_colon, with_colon, known).to_numpy(zero_copy_only=False)


def read_siteinfo(path: Path) -> tuple[Namespaces, dict[int, str]]:
    """Read `siteinfo-namespaces.json.gz`. Also gives each namespace's name in the wiki's language."""
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            query = json.loads(file.read(_MAX_SITEINFO_BYTES))["query"]
        entries = [*query["namespaces"].values(), *query.get("namespacealiases", [])]
        names = [
            (int(entry["id"]), entry[key].replace(" ", "_").encode().decode())  # A lone surrogate fails here.
            for entry in entries
            for key in ("*", "name", "canonical", "alias")
            if entry.get(key) and int(entry["id"]) != ARTICLE_NAMESPACE
        ]
        case = query["namespaces"].get("0", {}).get("case")
    except (
        OSError,
        EOFError,
        zlib.error,
        ValueError,
        OverflowError,
        KeyError,
        TypeError,
        AttributeError,
        RecursionError,
    ) as error:
        raise DamagedFileError(path, f"not a list of namespaces ({error!r})") from None
    categories = {"category"} | {name.lower() for number, name in names if number == CATEGORY_NAMESPACE}
    prefixes = tuple(sorted({name.lower() for _, name in names}))
    return Namespaces(prefixes, tuple(sorted(categories)), case != "case-sensitive"), dict(reversed(names))
