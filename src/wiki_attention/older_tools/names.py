"""A user's list of page names, and finding its pages among millions of keys."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.formats.hourly_codes import namespaces_of, project_of_code
from wiki_attention.formats.pasted import BY_ID, parse_page
from wiki_attention.formats.user_table import TITLE_HEADINGS, UserTable, read_user_table
from wiki_attention.store.lookups import NOT_FOUND, KeyIndex

_PLAIN, _QUOTED = ("names_u", "name_u"), ("names_q", "name_q")
_OTHER = (*TITLE_HEADINGS, "names")
_TABLE_BITS_A_KEY = 6


@dataclass(frozen=True)
class Names:
    plain: list[str]
    quoted: list[str]
    titles: list[str]  # The normal title that each stands for.


def read_names(path: Path, project: str, reporter: Reporter) -> Names:
    """Read a list of names. With a plain and a quoted column, the quoted one is matched: no spreadsheet spoils it."""
    try:
        table = read_user_table(path, {"name": (*_PLAIN, *_QUOTED, *_OTHER)}, {"quoted": _QUOTED})
    except UsageError:  # The plain column may have been left empty.
        table = read_user_table(path, {"name": (*_QUOTED, *_PLAIN, *_OTHER)}, {"quoted": _QUOTED})
    names, wiki, namespaces = table.columns["name"], project_of_code(project), namespaces_of(project)
    given = table.columns.get("quoted", [""] * len(names))
    plain = _cleaned(table, names, wiki)
    cleaned = (
        _cleaned(table, [quoted or name for quoted, name in zip(given, names, strict=True)], wiki)
        if any(given)
        else plain
    )
    titles = namespaces.capitalise(cleaned).to_pylist()
    if "" in titles:
        raise table.fault(titles.index(""), f"{names[titles.index('')]!r} is not a title")
    for row, other in enumerate(namespaces.capitalise(plain).to_pylist()):
        if other != titles[row]:
            reporter.warn(str(table.fault(row, f"{names[row]} and {given[row]} differ; {titles[row]} is counted")))
    rows = {
        (name, text if text.split() == [text] and "://" not in text else quote(matched), title): None
        for name, text, matched, title in zip(plain.to_pylist(), given, cleaned.to_pylist(), titles, strict=True)
    }
    return Names(*map(list, zip(*rows, strict=True)))


def _cleaned(table: UserTable, names: list[str], wiki: str) -> pa.Array:
    pages = [parse_page(name, wiki) for name in names]
    for row, page in enumerate(pages):
        if page.other_wiki:
            raise table.fault(row, f"{names[row]} is on another wiki, {page.other_wiki}; this is {wiki}")
        if page.title.startswith(BY_ID):
            raise table.fault(row, f"{names[row]} has only a page id, which hourly files lack; give its title")
    return pa.array([page.title for page in pages], pa.string())


class PageFinder:
    """Adds up the counts of a few pages, among those of millions of title keys."""

    def __init__(self, keys: Array, pages: Array) -> None:
        """Each key stands for the page with the number beside it."""
        self._index, self._pages = KeyIndex.build(keys), pages
        # Nearly every key that is asked for is absent, which one look at a small table tells.
        self._may_hold = np.zeros(2 ** min(26, len(keys).bit_length() + _TABLE_BITS_A_KEY), np.bool_)
        self._may_hold[self._cells(keys)] = True

    def _cells(self, keys: Array) -> Array:
        return keys.view(np.int64) & (len(self._may_hold) - 1)

    def add(self, keys: Array, counts: Array, totals: Array) -> None:
        """Add each count to the total of its key's page, if it has one."""
        rows = np.flatnonzero(self._may_hold[self._cells(keys)])
        positions = self._index.find(keys[rows])
        is_found = positions != NOT_FOUND
        np.add.at(totals, self._pages[positions[is_found]], counts[rows[is_found]])


def number_pages(titles: pa.Array) -> tuple[pa.Array, Array]:
    """Give the distinct titles in order of first appearance, and the number of each given title among them."""
    encoded = titles.dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()
