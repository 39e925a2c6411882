"""Order statistics: the highest of many scores, and medians."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, numbers

_SAMPLE_STEP = 64


def highest(scores: Array, count: int, titles: pa.ChunkedArray, articles: Array | None = None) -> Array:
    """Give the positions of the `count` highest scores above zero, in order. Ties go by title.

    Scores are by article number, or beside `articles`.
    """
    # No score below the `count`-th highest of a sample can be among them, which spares a pass or two over millions.
    sample = np.sort(scores[::_SAMPLE_STEP][scores[::_SAMPLE_STEP] > 0])
    chosen = np.flatnonzero(scores >= sample[-count] if 0 < count <= len(sample) else scores > 0)
    if len(chosen) > count:
        positive = scores[chosen]
        chosen = chosen[positive >= np.partition(positive, -count)[-count]]
    table = pa.table({"score": scores[chosen], "title": titles.take(chosen if articles is None else articles[chosen])})
    return chosen[numbers(pc.sort_indices(table, [("score", "descending"), ("title", "ascending")]))[:count]]


def known_median(values: Array, axis: int) -> Array:
    """Take the median of the values that are not NaN. Of two middle ones it is the lower, which holds no spike."""
    middles = (np.isfinite(values).sum(axis=axis, keepdims=True) - 1) // 2
    return np.take_along_axis(np.sort(values, axis=axis), middles, axis=axis).squeeze(axis)
