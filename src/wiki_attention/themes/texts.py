"""The texts that the model reads of each article."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, expand_ranges, numbers, offsets_of, read_only, single_array
from wiki_attention.store.snapshot import Snapshot


class Texts:
    """What the model reads of a snapshot. Outside English, a page's English name follows its own.

    An article is a *namesake* if its one readable category has its own title. That category only repeats the title,
    so the names of its parents are read in its place, as a part of the description.
    """

    def __init__(self, snapshot: Snapshot, is_used: Array) -> None:
        self._snapshot, self.is_used, self.links = snapshot, read_only(is_used), snapshot.article_categories
        self.is_namesake = np.zeros(len(snapshot.articles), np.bool_)
        own = numbers(pc.index_in(snapshot.articles["title"], snapshot.categories["title"]).fill_null(-1))
        named = np.flatnonzero(own >= 0)
        categories, owners = self.read_categories(named)
        is_alone = (np.bincount(owners)[owners] == 1) & (categories == own[named[owners]])
        self._namesakes = named[owners[is_alone]]
        self._parents = self._parents_of(categories[is_alone])
        self.is_namesake[self._namesakes] = True

    def read_categories(self, articles: Array) -> tuple[Array, Array]:
        """List the categories that are read of some articles, and beside each the position of its article."""
        offsets = self.links.offsets
        positions, owners = expand_ranges(offsets[articles], offsets[articles + 1])
        is_read = self.is_used[self.links.targets[positions]] & ~self.is_namesake[articles][owners]
        return self.links.targets[positions[is_read]], owners[is_read]

    def titles(self, articles: Array) -> pa.Array:
        return self._names(self._snapshot.articles["title"], self._snapshot.english_titles.articles, articles)

    def categories(self, categories: Array) -> pa.Array:
        return self._names(self._snapshot.categories["title"], self._snapshot.english_titles.categories, categories)

    def descriptions(self, articles: Array) -> pa.Array:
        own, is_namesake = _take(self._snapshot.descriptions, articles), self.is_namesake[articles]
        parents = self._parents.take(np.searchsorted(self._namesakes, articles[is_namesake]))
        joined = pc.binary_join_element_wise(own.filter(is_namesake), parents, " ")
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
