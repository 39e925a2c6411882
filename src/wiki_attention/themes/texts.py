"""The texts that the model reads of each article."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, expand_ranges, numbers, offsets_of, read_only, single_array
from wiki_attention.store.snapshot import Snapshot


class Texts:
    """What the model reads of a snapshot. Outside English, a page's English name follows its own.

    An article is a *namesake* if its one readable category has its own title. That category only repeats the title,
    so the names of its parents are read in its place, as a part of the description. Without parents the
    name itself stands there, and the article is *bare* if it has no description either.

    Outside English, hidden categories are *hints*: they count for a little, and are no evidence by themselves.

    A *muted* category reads as an empty text, so it adds nothing to any theme.
    """

    def __init__(self, snapshot: Snapshot, is_used: Array, is_muted: Array | None = None) -> None:
        self._is_muted = np.zeros_like(is_used) if is_muted is None else is_muted
        self._snapshot, self.is_used, self.links = snapshot, read_only(is_used), snapshot.article_categories
        # In English, where descriptions say more, hidden categories add nothing.
        self.is_hint = read_only(snapshot.categories["hidden"].to_numpy() & (snapshot.namespaces.language != "en"))
        self.is_namesake = np.zeros(len(snapshot.articles), np.bool_)
        own = numbers(pc.index_in(snapshot.articles["title"], snapshot.categories["title"]).fill_null(-1))
        named = np.flatnonzero(own >= 0)
        categories, owners = self.read_categories(named)
        is_alone = (np.bincount(owners)[owners] == 1) & (categories == own[named[owners]])
        self._namesakes = named[owners[is_alone]]
        parents = self._parents_of(categories[is_alone])
        is_orphan = pc.equal(parents, "")
        self._stand_ins = pc.if_else(is_orphan, self.titles(self._namesakes), parents)
        self.is_namesake[self._namesakes] = True
        is_undescribed = pc.equal(_take(snapshot.descriptions, self._namesakes), "")
        self.bare = self._namesakes[np.flatnonzero(pc.and_(is_orphan, is_undescribed))]

    def read_categories(self, articles: Array) -> tuple[Array, Array]:
        """List the categories that are read of some articles, and beside each the position of its article."""
        categories, owners = self.categories_of(articles, self.is_used)
        is_read = ~self.is_namesake[articles][owners]
        return categories[is_read], owners[is_read]

    def categories_of(self, articles: Array, is_wanted: Array) -> tuple[Array, Array]:
        positions, owners = expand_ranges(self.links.offsets[articles], self.links.offsets[articles + 1])
        is_kept = is_wanted[self.links.targets[positions]]
        return self.links.targets[positions[is_kept]], owners[is_kept]

    def titles(self, articles: Array) -> pa.Array:
        return self._names(self._snapshot.articles["title"], self._snapshot.english_titles.articles, articles)

    def categories(self, categories: Array) -> pa.Array:
        names = self._names(self._snapshot.categories["title"], self._snapshot.english_titles.categories, categories)
        return pc.if_else(self._is_muted[categories], "", names)

    def descriptions(self, articles: Array) -> pa.Array:
        own, is_namesake = _take(self._snapshot.descriptions, articles), self.is_namesake[articles]
        stand_ins = self._stand_ins.take(np.searchsorted(self._namesakes, articles[is_namesake]))
        joined = pc.binary_join_element_wise(own.filter(is_namesake), stand_ins, " ")
        return pc.replace_with_mask(own, is_namesake, joined)

    def _parents_of(self, categories: Array) -> pa.Array:
        """Join the names of each category's readable parents."""
        below = self._snapshot.subcategories
        positions = np.full(len(self.is_used), -1)
        positions[categories] = np.arange(len(categories))
        links = np.flatnonzero((positions >= 0)[below.targets])
        parents = np.searchsorted(below.offsets, links, "right") - 1
        children, parents = positions[below.targets[links]][self.is_used[parents]], parents[self.is_used[parents]]
        names = self.categories(parents).take(np.argsort(children, kind="stable"))
        bounds = offsets_of(np.bincount(children, minlength=len(categories)))
        return pc.binary_join(pa.LargeListArray.from_arrays(bounds, names), " ")

    def _names(self, own: pa.ChunkedArray, english: pa.ChunkedArray, rows: Array) -> pa.Array:
        if self._snapshot.namespaces.language == "en":
            return _take(own, rows)
        return pc.binary_join_element_wise(_take(own, rows), _take(english, rows), " ")


def _take(texts: pa.ChunkedArray, rows: Array) -> pa.Array:
    """Take rows that are in order. Arrow would first join all of the column's chunks."""
    bounds = offsets_of(np.array([len(chunk) for chunk in texts.chunks]))
    parts = zip(texts.chunks, np.split(rows, np.searchsorted(rows, bounds[1:-1])), bounds, strict=False)
    return single_array(pa.chunked_array([chunk.take(own - first) for chunk, own, first in parts], pa.string()))
