"""Reading a monthly clickstream file: `referrer title type clicks`, with tabs, in no usable order."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.errors import DamagedFileError
from wiki_attention.base.jit import kernel
from wiki_attention.base.resources import read_ahead
from wiki_attention.formats.scanning import LINE_FEED, PADDING, byte_at, find_stop, line_chunks, read_number, unquote
from wiki_attention.formats.text_files import open_text
from wiki_attention.formats.titles import title_key
from wiki_attention.formats.view_rows import MAX_COUNT

_CHUNK_BYTES = 2**23
_SHORTEST_ROW = len(b"\t\t\t1\n")
_TAB, _RETURN = b"\t\r"


class Clicks(NamedTuple):
    """Some rows. Row `n` has the referrer `text[starts[n]:ends[n]]`."""

    text: Array
    starts: Array
    ends: Array
    keys: Array  # The `title_key` of the page that was reached.
    clicks: Array


def read_clicks(path: Path, name: str) -> Iterator[Clicks]:
    """Yield all rows, some at a time, while another thread inflates the next."""
    lines = 0
    with open_text(path, name) as stream, closing(read_ahead(line_chunks(stream, name, _CHUNK_BYTES))) as chunks:
        for text in chunks:
            columns = [
                np.empty(len(text) // _SHORTEST_ROW, kind) for kind in (np.int32, np.int32, np.uint64, np.uint32)
            ]
            count, end = _scan(text, *columns)
            lines += count
            if end < len(text) - PADDING:
                line = text[end : end + 120].tobytes().partition(b"\n")[0].decode(errors="replace")
                raise DamagedFileError(name, f"line {lines + 1:,} is not a row of the clickstream: {line!r}")
            yield Clicks(text, *(column[:count] for column in columns))
    if not lines:
        raise DamagedFileError(name, "it has no rows")


@kernel
def _scan(text: Array, starts: Array, ends: Array, keys: Array, clicks: Array) -> tuple[int, int]:
    """Read lines up to the first that is no row. Gives how many were read, and where they end."""
    at = row = 0
    while at < len(text) - PADDING:
        first = find_stop(text, at, _TAB, _TAB)
        second = find_stop(text, first + 1, _TAB, _TAB)
        third = find_stop(text, second + 1, _TAB, _TAB)
        count, end = read_number(text, third + 1)
        end += byte_at(text, end) == _RETURN
        has_tabs = byte_at(text, first) == byte_at(text, second) == byte_at(text, third) == _TAB
        if not (has_tabs and 0 <= count <= MAX_COUNT and byte_at(text, end) == LINE_FEED):
            break
        starts[row], ends[row] = unquote(text, at, first)
        title_start, title_end = unquote(text, first + 1, second)
        keys[row] = title_key(text, np.uint64(title_start), np.uint64(title_end), 0)  # type: ignore[arg-type]
        clicks[row], at, row = count, end + 1, row + 1
    return row, at
