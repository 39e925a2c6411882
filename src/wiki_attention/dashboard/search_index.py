"""The tables in which search looks titles up. Those of a snapshot are made once, and cached.

A *name* is an article's title or one of its redirects, and an article's own has the article's number.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers, single_array, text_buffers
from wiki_attention.base.heap import release_memory
from wiki_attention.dashboard.search_words import BATCH_TITLES, key_hashes, search_words
from wiki_attention.workspace import Workspace

STEM_BYTES = 4

_QUICKLY_INDEXED = 100_000  # So many titles and redirects take a tenth of a second.


class NameTables(NamedTuple):
    names: pa.Table  # Each name's line of `words`, its `article`, and its row among the other pages if a `redirect`.
    keys: pa.Table  # Each `name` by the `hash` of its letters.
    stems: pa.Table  # For each word of an article's own title, its `stem` and its `place` in the bytes of the lines.


def stored_tables(workspace: Workspace) -> NameTables:
    """Give the tables of the snapshot's own articles, and first make those that are not cached."""
    names = _stored_names(workspace)
    keys = _cached(workspace, "search-keys", lambda: _hash_keys(names))
    own = names[: len(workspace.snapshot.stored.articles)]
    return NameTables(names, keys, _cached(workspace, "search-stems", lambda: _list_stems(own)))


def tables_of(pages: pa.Table) -> NameTables:
    """Make the tables of some articles that have no redirects."""
    names = _list_names(pages, pages[:0], np.empty(0, np.int32))
    return NameTables(names, _hash_keys(names), _list_stems(names))


def prepare_search(workspace: Workspace) -> None:
    """Cache the tables, if the wiki is so large that the first search would have to wait for them."""
    stored = workspace.snapshot.stored
    if len(stored.articles) + len(stored.other_titles) > _QUICKLY_INDEXED:
        _stored_names(workspace.reopened())  # A separate workspace unmaps the snapshot's titles afterwards.
        release_memory()
        stored_tables(workspace)


def _cached(workspace: Workspace, kind: str, make: Callable[[], pa.Table]) -> pa.Table:
    return workspace.cache.entry(kind, workspace.views.selection, "words", workspace.snapshot.stored.key).table(make)


def _stored_names(workspace: Workspace) -> pa.Table:
    stored = workspace.snapshot.stored
    pages, others = stored.articles, stored.other_titles
    return _cached(
        workspace, "search-titles", lambda: _list_names(pages, others, stored.outcomes[numbers(others["page_id"])])
    )


def _list_names(pages: pa.Table, others: pa.Table, targets: Array) -> pa.Table:
    """List the articles' own names, and then by article those of the other pages that lead to one."""
    redirects = np.flatnonzero(targets >= 0).astype(np.int32)
    redirects = _sorted_pairs(targets[redirects], redirects)[1].view(np.int32)
    own = np.arange(len(pages), dtype=np.int32)
    parts = np.array_split(redirects, 1 + len(redirects) // BATCH_TITLES)
    words = [search_words(pages["title"]), *(search_words(others["title"].take(part)) for part in parts)]
    return pa.table(
        {
            "words": pa.concat_arrays(words),
            "article": np.append(own, targets[redirects]).astype(np.int32),
            "redirect": np.append(np.full_like(own, -1), redirects),
        }
    )


def _hash_keys(names: pa.Table) -> pa.Table:
    hashes = key_hashes(single_array(names["words"]))
    order = np.argsort(hashes).astype(np.int32)
    return pa.table({"hash": hashes[order], "name": order})


def _list_stems(names: pa.Table) -> pa.Table:
    """List the first bytes of every word as one number, in order."""
    text, offsets = text_buffers(names["words"])
    text = text[: offsets[-1]]
    places = np.flatnonzero((text[:-1] == ord(" ")) & (text[1:] > ord(" "))).astype(np.uint32) + 1
    stems = np.zeros_like(places)
    for at in range(STEM_BYTES):
        stems = stems << 8 | text.take(places + at, mode="clip")
    return pa.table(list(_sorted_pairs(stems, places)), ["stem", "place"])


def _sorted_pairs(firsts: Array, seconds: Array) -> tuple[Array, Array]:
    """Sort pairs of 32-bit numbers that are not negative. As one number each, that is far quicker than `argsort`."""
    pairs = firsts.astype(np.uint64) << 32 | seconds.astype(np.uint32)
    pairs.sort()
    return (pairs >> 32).astype(np.uint32), pairs.astype(np.uint32)
