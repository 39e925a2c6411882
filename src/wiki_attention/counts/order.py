"""Picking the highest of many scores."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, numbers


def highest(scores: Array, count: int, titles: pa.ChunkedArray, articles: Array | None = None) -> Array:
    """The positions of the `count` highest scores above zero, in order. Ties go by title.

    Scores are by article number, or beside `articles`.
    """
    chosen = np.flatnonzero(scores > 0)
    if len(chosen) > count:
        positive = scores[chosen]
        chosen = chosen[positive >= np.partition(positive, -count)[-count]]
    table = pa.table({"score": scores[chosen], "title": titles.take(chosen if articles is None else articles[chosen])})
    return chosen[numbers(pc.sort_indices(table, [("score", "descending"), ("title", "ascending")]))[:count]]
