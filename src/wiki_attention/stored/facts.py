"""What the snapshot knows of some pages besides their counts."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, expand_ranges, offsets_of
from wiki_attention.store.snapshot import Snapshot

if TYPE_CHECKING:
    from scipy import sparse


class SnapshotFacts:
    """The `PageFacts` of distinct articles."""

    def __init__(self, snapshot: Snapshot, articles: Array) -> None:
        self._snapshot, self._articles = snapshot, articles

    def titles(self) -> list[str]:
        return list(self._snapshot.articles["title"].take(self._articles).to_pylist())

    def descriptions(self) -> list[str | None]:
        return [text or None for text in self._snapshot.descriptions.take(self._articles).to_pylist()]

    def english_titles(self) -> list[str | None]:
        return [text or None for text in self._snapshot.english_titles.articles.take(self._articles).to_pylist()]

    def categories(self) -> list[list[str]]:
        links, articles = self._snapshot.article_categories, self._articles
        entries, owners = expand_ranges(links.offsets[articles], links.offsets[articles + 1])
        found = self._snapshot.categories.select(["title", "hidden"]).take(links.targets[entries])
        is_shown = ~found["hidden"].to_numpy().astype(np.bool_)
        offsets = offsets_of(np.bincount(owners[is_shown], minlength=len(articles)))
        return list(
            pa.LargeListArray.from_arrays(offsets, found["title"].filter(is_shown).combine_chunks()).to_pylist()
        )

    def links(self) -> "sparse.csr_array | None":
        return self._snapshot.links_among(self._articles)

    def have_links(self) -> Array:
        if not self._snapshot.has_links:
            return np.zeros(len(self._articles), np.bool_)
        return np.diff(self._snapshot.links.read(self._articles)[1]) > 0
