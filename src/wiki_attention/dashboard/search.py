"""Finding the titles and redirects that a typed text may mean.

This only gathers candidates. The browser ranks them in `web/src/search/ranking.ts`, as it ranks the titles of a
static copy.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, expand_ranges, numbers, offsets_of, single_array, text_buffers
from wiki_attention.base.dates import Month
from wiki_attention.dashboard.encoding import Payload
from wiki_attention.dashboard.search_index import STEM_BYTES, NameTables, stored_tables, tables_of
from wiki_attention.dashboard.search_words import key_hashes, one_typo_away, typo_pattern
from wiki_attention.fold.reading import window_totals
from wiki_attention.store.pasted_pages import find_pages
from wiki_attention.store.views import DayStatus
from wiki_attention.workspace import Workspace

_LEADING_NAMES = 200_000  # So many can be compared word by word while the reader types.
_ARTICLES_OF_A_KIND = 100  # For each way of matching.
_FEW = 10
_MOST_PLACES_TRIED = 5000
_MOST_SPELLINGS, _MOST_WORDS = 2, 20
_SHORTEST_WITH_TYPO, _LONGEST_WITH_TYPO = 3, 120


class TitleSearch:
    """Searches all articles, which are weighed by their views in the last stored month."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._snapshot = workspace, workspace.snapshot
        stored, views, first_new = self._snapshot.stored, _recent_views(workspace), self._snapshot.first_new_article
        self._views = views
        # Articles made since the snapshot have an index of their own, so that a new day leaves the large one valid.
        others, new = stored.other_titles, self._snapshot.articles[first_new:]
        self._indexes = {0: _Index(stored.articles, others, stored_tables(workspace), views[:first_new])}
        if len(new):
            self._indexes[first_new] = _Index(new, others, tables_of(new), views[first_new:])

    @property
    def most_read(self) -> Array:
        return _most_read(self._views)

    def candidates(self, text: str, spellings: Sequence[str]) -> Payload:
        """List the article that a text names, and those that match its words in one of their spellings."""
        outcomes = find_pages(self._snapshot, self._workspace.config.project, [text]).outcomes
        # What is left of a word means nothing in a regular expression.
        typed = [re.findall(r"[0-9a-z\x80-\U0010ffff]+", each)[:_MOST_WORDS] for each in spellings[:_MOST_SPELLINGS]]
        listed = []
        for index, named in self._split(outcomes):
            found = [names for words in typed if words for names in index.matching(words)]
            listed += index.describe(np.concatenate([index.names_of(named), *found]))
        page_id = self._snapshot.articles["page_id"][outcomes[0]].as_py() if outcomes[0] >= 0 else None
        return {"articles": listed, "named": page_id}

    def listing(self, articles: Sequence[int]) -> Payload:
        """List those articles with all their redirects, for a static copy to search."""
        parts = self._split(np.array(articles, np.int64))
        return {"articles": [each for index, own in parts for each in index.describe(index.names_of(own))]}

    def _split(self, articles: Array) -> Iterator[tuple["_Index", Array]]:
        """Yield each index with its own numbers for those of the articles that it holds."""
        for first, index in self._indexes.items():
            yield index, articles[(articles >= first) & (articles < first + len(index))] - first


class _Index:
    """The names of some articles."""

    def __init__(self, pages: pa.Table, others: pa.Table, tables: NameTables, views: Array) -> None:
        self._pages, self._views, names = pages, views, tables.names
        # Taking rows from a table of many batches would read all of them.
        self._others = others.to_batches()
        self._first_others = offsets_of(np.array(list(map(len, self._others)), np.int64))
        self._words, self._articles, self._redirects = single_array(names["words"]), *map(numbers, names.columns[1:])
        self._hashes, self._hashed_names = map(numbers, tables.keys.columns)
        self._stems, self._places = map(numbers, tables.stems.columns)
        self._leading = self._best_first(self.names_of(_most_read(views))[:_LEADING_NAMES])
        self._leading_words = self._words.take(self._leading)
        key_hashes(self._words[:1])  # Loads the kernel before a reader waits for it.

    def __len__(self) -> int:
        return len(self._views)

    def matching(self, words: list[str]) -> Iterator[Array]:
        """Yield, for each way of matching, the names of the most read articles that match."""
        return map(self._first_articles, self._matching(sorted(words, key=len, reverse=True), "".join(words)))

    def _matching(self, words: list[str], key: str) -> Iterator[Array]:
        """Yield the names that match in each way, most read first. The longest word comes first."""
        allows_typo = _SHORTEST_WITH_TYPO <= len(key) <= _LONGEST_WITH_TYPO
        yield self._with_keys([key])
        if allows_typo:
            yield self._with_keys(one_typo_away(key))
        names, lines = self._leading, self._leading_words
        holding = _having(names, lines, words)
        beginning = _having(*holding, [f" {word}" for word in words])
        yield from (holding[0], beginning[0], _having(*beginning, [f" {word} " for word in words])[0])
        if len(beginning[0]) >= _FEW:
            return
        if allows_typo:
            yield _having(names, lines, [f" {word}|{typo_pattern(word)}" for word in words])[0]
        if len(names) < len(self._words):
            yield self._among_all_titles(words)

    def _with_keys(self, keys: list[str]) -> Array:
        wanted = key_hashes(pa.array([f"{key}\n" for key in keys], pa.string()))
        rows, _ = expand_ranges(self._hashes.searchsorted(wanted), self._hashes.searchsorted(wanted, "right"))
        return self._best_first(self._hashed_names[rows])

    def _among_all_titles(self, words: list[str]) -> Array:
        """Find the little-read articles whose own titles have the words."""
        (text, offsets), word = text_buffers(self._words), words[0].encode()
        lowest, highest = (
            np.uint32(int.from_bytes(word[:STEM_BYTES].ljust(STEM_BYTES, end))) for end in (b"\0", b"\xff")
        )
        places = self._places[self._stems.searchsorted(lowest) : self._stems.searchsorted(highest, "right")]
        for at in range(STEM_BYTES, len(word)):
            places = places[text.take(places + at, mode="clip") == word[at]]
        names = np.unique(offsets.searchsorted(np.sort(places)[:_MOST_PLACES_TRIED].astype(np.int32), "right") - 1)
        return self._best_first(_having(names, self._words.take(names), [f" {word}" for word in words])[0])

    def _best_first(self, names: Array) -> Array:
        """Order names by their articles' views, and then shortest first."""
        offsets = text_buffers(self._words)[1]
        return names[np.lexsort((offsets[names + 1] - offsets[names], -self._views[self._articles[names]]))]

    def _first_articles(self, names: Array) -> Array:
        """Keep the names of the first few articles."""
        firsts = np.sort(np.unique(self._articles[names], return_index=True)[1])
        return names[: firsts[_ARTICLES_OF_A_KIND]] if len(firsts) > _ARTICLES_OF_A_KIND else names

    def names_of(self, articles: Array) -> Array:
        """List the names of some articles in their order. The redirects are stored by article."""
        count = len(self._views)
        by_number = np.argsort(articles)  # In order, many are looked up ten times sooner.
        targets, wanted = self._articles[count:], articles[by_number].astype(self._articles.dtype)
        rows, owners = expand_ranges(targets.searchsorted(wanted), targets.searchsorted(wanted, "right"))
        order = np.argsort(np.append(np.arange(len(articles)), by_number[owners]), kind="stable")
        return np.append(articles, rows + count)[order]

    def describe(self, names: Array) -> list[Payload]:
        """List the articles that have those names, each with the redirects among them."""
        articles, redirects = np.unique(self._articles[names]), np.unique(names[names >= len(self._views)])
        own = self._pages.take(articles)
        listed = {
            article: {"id": page["page_id"], "title": page["title"], "views": views, "redirects": []}
            for article, page, views in zip(
                articles.tolist(), own.to_pylist(), self._views[articles].tolist(), strict=True
            )
        }
        rows = self._redirects[redirects]
        batches = self._first_others.searchsorted(rows, "right") - 1
        places = rows - self._first_others[batches]
        for article, batch, at in np.array([self._articles[redirects], batches, places]).T.tolist():
            other = self._others[batch]
            listed[article]["redirects"].append((other["page_id"][at].as_py(), other["title"][at].as_py()))
        return list(listed.values())


def _most_read(views: Array) -> Array:
    count = min(_LEADING_NAMES, len(views))
    leading = np.sort(np.argpartition(-views, count - 1)[:count])
    return leading[np.argsort(-views[leading], kind="stable")]


def _having(names: Array, lines: pa.Array, patterns: list[str]) -> tuple[Array, pa.Array]:
    """Keep the names, and their lines of words, that match every regular expression."""
    for pattern in patterns:
        rows = np.flatnonzero(pc.match_substring_regex(lines, pattern))
        names, lines = names[rows], lines.take(rows)
    return names, lines


def _recent_views(workspace: Workspace) -> Array:
    store = workspace.views
    stored = [day for day in store.days if store.status(day) != DayStatus.MISSING]
    return window_totals(workspace, store.days_of(Month.of(stored[-1])) if stored else [])
