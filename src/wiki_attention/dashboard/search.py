"""Finding articles by a title, a redirect, a part of a title or a pasted address, typos allowed.

Titles are compared by their *search keys*: their letters and digits, without capitals or accents.
`web/src/title-search.ts` does the same in the browser for a static copy.
"""

import string
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import fuzz, process

from wiki_attention.base.arrays import Array, expand_ranges, numbers, single_array, text_buffers, text_column
from wiki_attention.base.dates import Month
from wiki_attention.dashboard.encoding import Payload
from wiki_attention.fold.reading import window_totals
from wiki_attention.formats.scanning import title_keys
from wiki_attention.store.pasted_pages import find_pages
from wiki_attention.store.views import DayStatus
from wiki_attention.workspace import Workspace

# Letters that Unicode does not split into a plain letter and an accent.
PLAIN_LETTERS = dict(zip("łøđðħıŧəς", "loddhiteσ", strict=True)) | {"ß": "ss", "æ": "ae", "œ": "oe", "þ": "th"}

_MATCHES = 10
_OWN_TITLE = -1
_BATCH_TITLES = 2**20
_SHORTEST_WITH_TYPO, _LONGEST_WITH_TYPO = 3, 64
_MOST_READ_TITLES = 20_000  # So many can be compared letter by letter while the reader types.
_LEAST_SIMILARITY = 80
_DROPPED_BYTES = bytes(byte for byte in range(128) if not chr(byte).isalnum() and byte != ord("\n"))

# An article's number, and the row in `other_titles` of the redirect that matched.
Hit = tuple[int, int]


class TitleSearch:
    """A cached index. Articles are ranked by their views in the last stored month."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._snapshot = workspace, workspace.snapshot
        label, inputs = workspace.views.selection, (workspace.snapshot.key, workspace.state)
        ranked = workspace.cache.entry("search-titles", label, *inputs).table(self._rank_titles)
        self.most_read = numbers(ranked["article"])
        self._keys = single_array(ranked["key"])
        # All keys in one string, so that a search for a part stops at the first few that hold it.
        text, self._offsets = text_buffers(self._keys)
        self._text = text[: self._offsets[-1]].tobytes()
        self._leading_keys = self._keys[:_MOST_READ_TITLES].to_pylist()
        hashed = workspace.cache.entry("search-keys", label, *inputs).table(self._hash_keys)
        self._hashes, self._ranks, self._redirects = map(numbers, hashed.columns)
        title_keys(self._keys[:1])  # Loads the kernel before a reader waits for it.

    def search(self, text: str) -> Payload:
        """Find the page that the text names, then titles that differ only in spelling, then those that hold it."""
        named = find_pages(self._snapshot, self._workspace.config.project, [text])
        if named.other_wikis[0]:
            return {"matches": [], "note": f"That address is of another wiki, {named.other_wikis[0]}."}
        title, key = named.titles[0].as_py(), search_keys(named.titles)[0].as_py().strip()
        hits = []
        if key and not named.is_by_id[0]:
            spelled = sorted(self._with_keys([key]), key=lambda hit: self._name(hit).lower() != title.lower())
            hits = [*spelled, *islice(self._holding(key), _MATCHES)]
        if (article := int(named.outcomes[0])) >= 0:
            hits.insert(0, next((hit for hit in hits if hit[0] == article), (article, _OWN_TITLE)))
        elif not hits and not named.is_by_id[0] and _SHORTEST_WITH_TYPO <= len(key) <= _LONGEST_WITH_TYPO:
            hits = [*self._with_keys(_one_typo_away(key)), *self._resembling(key)]
        distinct: dict[int, Hit] = {}
        for hit in hits:
            distinct.setdefault(hit[0], hit)
        return {"matches": [self._match(hit) for hit in islice(distinct.values(), _MATCHES)]}

    def listing(self, articles: Sequence[int]) -> Payload:
        """List those articles with their redirects, most read first, for a static copy to search."""
        ranked = self.most_read[np.isin(self.most_read, articles)]
        others = self._snapshot.other_titles
        targets = self._snapshot.outcomes[numbers(others["page_id"])]
        redirects = np.flatnonzero(np.isin(targets, ranked))
        names: dict[int, list[tuple[int, str, str]]] = {article: [] for article in ranked.tolist()}
        for table, owners in (
            (self._snapshot.articles.take(ranked), ranked),
            (others.take(redirects), targets[redirects]),
        ):
            columns = (table["page_id"], table["title"], pc.utf8_rtrim_whitespace(search_keys(table["title"])))
            for article, *name in zip(owners.tolist(), *(column.to_pylist() for column in columns), strict=True):
                names[article].append(tuple(name))
        return {"articles": list(names.values()), "plainLetters": PLAIN_LETTERS}

    def _with_keys(self, keys: list[str]) -> list[Hit]:
        wanted = title_keys(pa.array([f"{key}\n" for key in keys], pa.string()))
        rows, _ = expand_ranges(self._hashes.searchsorted(wanted), self._hashes.searchsorted(wanted, "right"))
        rows = rows[np.lexsort((self._redirects[rows], self._ranks[rows]))]
        return list(zip(self.most_read[self._ranks[rows]].tolist(), self._redirects[rows].tolist(), strict=True))

    def _holding(self, key: str) -> Iterator[Hit]:
        at = self._text.find(key.encode())
        while at >= 0:
            rank = int(self._offsets.searchsorted(np.int32(at), "right")) - 1
            yield int(self.most_read[rank]), _OWN_TITLE
            at = self._text.find(key.encode(), self._offsets[rank + 1])

    def _resembling(self, key: str) -> list[Hit]:
        """Find much-read titles with a part that is nearly the key."""
        # A title that is much shorter would itself be taken for the part.
        choices = [choice if len(choice) >= len(key) - 1 else None for choice in self._leading_keys]
        found = process.extract(key, choices, scorer=fuzz.partial_ratio, score_cutoff=_LEAST_SIMILARITY, limit=_MATCHES)
        return [(int(self.most_read[rank]), _OWN_TITLE) for _, _, rank in found]

    def _name(self, hit: Hit) -> str:
        article, redirect = hit
        table, row = (self._snapshot.articles, article) if redirect < 0 else (self._snapshot.other_titles, redirect)
        return table["title"][row].as_py()

    def _match(self, hit: Hit) -> Payload:
        article, redirect = hit
        match = {"id": self._snapshot.articles["page_id"][article].as_py(), "title": self._name((article, _OWN_TITLE))}
        return match if redirect == _OWN_TITLE else match | {"redirect": self._name(hit)}

    def _rank_titles(self) -> pa.Table:
        store, titles = self._workspace.views, self._snapshot.articles["title"]
        stored = [day for day in store.days if store.status(day) != DayStatus.MISSING]
        recent = store.days_of(Month.of(stored[-1])) if stored else []
        views = window_totals(self._workspace, recent)
        order = np.argsort(-views, kind="stable").astype(np.int32)
        return pa.table({"article": order, "key": search_keys(titles).take(order)})

    def _hash_keys(self) -> pa.Table:
        others = self._snapshot.other_titles
        targets = self._snapshot.outcomes[numbers(others["page_id"])]
        redirects = np.flatnonzero(targets >= 0).astype(np.int32)
        own = np.arange(len(self.most_read), dtype=np.int32)
        ranks = np.empty_like(own)
        ranks[self.most_read] = own
        hashes = np.append(title_keys(self._keys), title_keys(search_keys(others["title"]))[redirects])
        order = np.argsort(hashes)
        return pa.table(
            {
                "hash": hashes[order],
                "rank": np.append(own, ranks[targets[redirects]])[order],
                "redirect": np.append(np.full_like(own, _OWN_TITLE), redirects)[order],
            }
        )


def search_keys(titles: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Give each title's search key, followed by a line break."""
    starts = range(0, max(1, len(titles)), _BATCH_TITLES)
    return pa.concat_arrays([_search_keys(single_array(titles[start : start + _BATCH_TITLES])) for start in starts])


def _search_keys(titles: pa.Array) -> pa.Array:
    # Most titles are ASCII, where a table of bytes does the work many times sooner than a pattern.
    needs_unicode = pc.invert(pc.ascii_is_printable(titles))
    plain = pc.utf8_lower(pc.utf8_normalize(titles.filter(needs_unicode), "NFKD"))
    plain = pc.replace_substring_regex(plain, "[\u0300-\u036f]|[^\\pL\\pM\\pN]", "")
    for letter, spelling in PLAIN_LETTERS.items():
        plain = pc.replace_substring(plain, letter, spelling)
    lines = pc.binary_join_element_wise(pc.replace_with_mask(titles, needs_unicode, plain), "", "\n")
    text, offsets = text_buffers(lines)
    kept: Array = np.frombuffer(text[: offsets[-1]].tobytes().translate(None, _DROPPED_BYTES).lower(), np.uint8)
    return text_column(kept, np.append(0, np.flatnonzero(kept == ord("\n")) + 1))


def _one_typo_away(key: str) -> list[str]:
    """List the keys that differ by one letter added, dropped or changed, or by two swapped."""
    letters, keys = {*string.ascii_lowercase, *key}, set()
    for at in range(len(key) + 1):
        head, tail = key[:at], key[at:]
        keys |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        keys |= {head + letter + rest for letter in letters for rest in (tail, tail[1:])}
    return list(keys)
