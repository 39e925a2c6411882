"""Monthly pageview_complete files."""

import bz2
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

ACCESS_METHODS = ("desktop", "mobile-web", "mobile-app")
_DAY_LETTERS = [chr(ord("A") + day) for day in range(31)]


class RowKey(NamedTuple):
    project: str
    title: str
    page_id: int | None
    access: str


def encode_days(counts: NDArray[np.int64]) -> list[str]:
    """Encode each row of a row-by-day matrix as letters and counts, such as `A3C12`. Zeros are left out."""
    viewed = counts > 0
    letters = pa.array(_DAY_LETTERS).take(np.nonzero(viewed)[1])
    pairs = pc.binary_join_element_wise(letters, pa.array(counts[viewed]).cast(pa.string()), "")
    offsets = np.concatenate([[0], viewed.sum(axis=1).cumsum()])
    return pc.binary_join(pa.ListArray.from_arrays(offsets, pairs), "").to_pylist()


def write_month(path: Path, keys: Sequence[RowKey], counts: NDArray[np.int64]) -> None:
    """Write the rows that have views, sorted by whole line and unquoted, as in files from before 2023."""
    lines = sorted(
        f"{key.project} {key.title} {key.page_id or 'null'} {key.access} {total} {days}\n"
        for key, total, days in zip(keys, counts.sum(axis=1).tolist(), encode_days(counts), strict=True)
        if total
    )
    # Level 1 makes blocks of 100 kB, so even a small file has several.
    path.write_bytes(bz2.compress("".join(lines).encode(), compresslevel=1))
