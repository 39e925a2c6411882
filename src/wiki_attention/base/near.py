"""Suggestions for a title that was not found."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_BATCH_TITLES = 2**17
_LEAST_SIMILARITY = 75


def near_matches(wanted: Sequence[str], titles: pa.Array | pa.ChunkedArray, count: int = 3) -> list[list[str]]:
    """Find for each wanted title the most similar of `titles`, best first. Letter case is ignored."""
    if not wanted:
        return []
    from rapidfuzz import fuzz, process

    queries = [title.lower() for title in wanted]
    lengths = [len(query) for query in queries]
    found: list[list[tuple[int, str]]] = [[] for _ in wanted]
    for start in range(0, len(titles), _BATCH_TITLES):
        batch = titles[start : start + _BATCH_TITLES]
        sizes = pc.utf8_length(batch)
        batch = batch.filter(pc.and_(pc.greater(sizes, 0.59 * min(lengths)), pc.less(sizes, 1.7 * max(lengths))))
        choices = pc.utf8_lower(batch).to_pylist()
        scores = process.cdist(
            queries, choices, scorer=fuzz.ratio, score_cutoff=_LEAST_SIMILARITY, dtype=np.uint8, workers=-1
        )
        for best, row in zip(found, scores, strict=True):
            similar = np.flatnonzero(row)
            for column in similar[np.argsort(255 - row[similar], kind="stable")[:count]]:
                best.append((-int(row[column]), batch[column].as_py()))
    return [[title for _, title in sorted(best)[:count]] for best in found]
