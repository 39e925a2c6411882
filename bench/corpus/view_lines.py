"""Rows of counts as the lines of a monthly or a daily pageview_complete file."""

import numpy as np
from numpy.typing import NDArray

from bench.corpus.kernel import (
    Bytes,
    below,
    constant,
    draw,
    kernel,
    put,
    put_byte,
    put_int,
    put_item,
    uniform,
)  # fmt: skip
from bench.corpus.view_rows import Rows

_SPACE, _NEWLINE, _FIRST_LETTER = ord(" "), ord("\n"), ord("A")
_ROOM_FOR_COUNTS = 400
_HOUR_SHARES = (1 + 0.3 * np.cos((np.arange(24) - 18) * np.pi / 12)) / 24
_HOUR_OF_DRAW = np.searchsorted(_HOUR_SHARES.cumsum(), np.arange(1024) / 1024)


def lines(project: str, rows: Rows, day: int | None) -> Bytes:
    """The text for one day, counted from 0, or for the month."""
    out = np.empty(rows.keys[1][-1] + len(rows.counts) * _ROOM_FOR_COUNTS, np.uint8)
    code = constant(f"{project} ")
    if day is None:
        return out[: _put_month(out, code, rows)]
    return out[: _put_day(out, code, rows, day, np.empty(24, np.int32))]


@kernel
def _put_month(out: Bytes, project: Bytes, rows: Rows) -> int:
    at = 0
    for row in range(len(rows.counts)):
        at = _put_line(out, at, project, rows, row, rows.counts[row])
    return at


@kernel
def _put_day(out: Bytes, project: Bytes, rows: Rows, day: int, hours: NDArray[np.int32]) -> int:
    at = 0
    for row in range(len(rows.counts)):
        if rows.counts[row, day]:
            _split_into_hours(hours, rows.counts[row, day], draw(row, day))
            at = _put_line(out, at, project, rows, row, hours)
    return at


@kernel
def _split_into_hours(hours: NDArray[np.int32], views: int, key: int) -> None:
    rest = views
    for hour in range(24):
        hours[hour] = views * _HOUR_SHARES[hour] * (0.9 + 0.1 * uniform(key, hour)) if views > 500 else 0
        rest -= hours[hour]
    clump = 1 + rest // 500
    while rest:
        hours[_HOUR_OF_DRAW[below(key, 24 + rest, len(_HOUR_OF_DRAW))]] += min(clump, rest)
        rest -= min(clump, rest)


@kernel
def _put_line(out: Bytes, at: int, project: Bytes, rows: Rows, row: int, counts: NDArray[np.int32]) -> int:
    total = 0
    for count in counts:
        total += count
    at = put_byte(out, put_item(out, put(out, at, project), rows.keys, row), _SPACE)
    at = put_byte(out, put_int(out, at, total), _SPACE)
    for place, count in enumerate(counts):
        if count:
            at = put_int(out, put_byte(out, at, _FIRST_LETTER + place), count)
    return put_byte(out, at, _NEWLINE)
