"""Moving columns between Arrow and NumPy without copies."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Array = NDArray[Any]


def single_array(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(column, pa.ChunkedArray):
        return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return column


def numbers(column: pa.Array | pa.ChunkedArray) -> Array:
    """Give a read-only view of a numeric column without nulls."""
    return single_array(column).to_numpy()


def text_buffers(column: pa.Array | pa.ChunkedArray) -> tuple[Array, Array]:
    """Give a string column's bytes, and the offsets at which its values start, with one more for the end."""
    strings = single_array(column)
    _, offsets, text = strings.buffers()
    starts = np.frombuffer(offsets, np.int32)[strings.offset : strings.offset + len(strings) + 1]
    return np.frombuffer(text or b"", np.uint8), starts


def text_column(text: Array, offsets: Array) -> pa.Array:
    """Make a string column of what `text_buffers` gives. The bytes are not checked to be UTF-8."""
    return pa.StringArray.from_buffers(
        len(offsets) - 1, pa.py_buffer(offsets.astype(np.int32, copy=False)), pa.py_buffer(text)
    )


def offsets_of(lengths: Array) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def expand_ranges(starts: Array, ends: Array) -> tuple[Array, Array]:
    """List every position in the given ranges, and for each the number of the range that it came from."""
    lengths = ends - starts
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return np.arange(len(owners)) + (starts - offsets_of(lengths)[:-1])[owners], owners


def run_starts(values: Array) -> Array:
    """Find where each run of equal values begins."""
    changes = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return np.flatnonzero(changes)


def positions_among(values: Array, wanted: Array) -> Array:
    """Find the wanted numbers. Left to itself, NumPy would sort where a table of bytes is far quicker."""
    return np.flatnonzero(np.isin(values, wanted, kind="table" if wanted.max(initial=0) < 2**28 else None))


def read_only(array: Array) -> Array:
    """Give a read-only view. Numba compiles a kernel anew for each mix of writable and read-only arguments."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


class Growing:
    """An array that is appended to in place. Joining a list of pieces would need twice the memory."""

    def __init__(self, dtype: Any) -> None:
        self._room = np.empty(0, dtype)
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def append(self, values: Array) -> None:
        start, self._size = self._size, self._size + len(values)
        if self._size > len(self._room):
            self._room.resize(self._size + self._size // 16, refcheck=False)
        self._room[start : self._size] = values

    def finish(self) -> Array:
        """Hand the array over; this object is then empty."""
        values, self._room = self._room[: self._size], np.empty(0, self._room.dtype)
        self._size = 0
        return values
