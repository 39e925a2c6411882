"""The compiled scanner for the lines of hourly files: `code title views bytes`."""

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.jit import helper, kernel
from wiki_attention.formats.scanning import (
    LINE_FEED,
    PADDING,
    SPACE,
    byte_at,
    count_fault,
    find_stop,
    first_difference,
    line_end,
    read_number,
    starts_with,
    unquote,
)
from wiki_attention.formats.view_rows import MAX_COUNT

# Places in the tally that a scan fills. Lines are numbered from 0.
# Each fault has two: how many lines have it, and the first of them.
LINES, ROWS, _UNREADABLE, _REPAIRED, _UNSORTED, TALLY_SIZE = 0, 1, 2, 4, 6, 8
FAULTS = {"unreadable": _UNREADABLE, "repaired": _REPAIRED, "unsorted": _UNSORTED}
# Rows of the table that a scan fills.
TITLE_START, TITLE_END, VIEWS, IS_MOBILE, TABLE_SIZE = range(5)

_RETURN = ord("\r")
_BLOCK_BYTES = 128
_SMALL = 0x20  # Setting this bit makes a letter small.


@helper
def _which_code(text: Array, at: int, codes: Array) -> int:
    """Give the number of the code that a line starts with, or -1. With no codes, every line has 0."""
    for code in range(len(codes)):
        if starts_with(text, at, codes, code):
            return code
    return -1 if len(codes) else 0


def shared_start(codes: tuple[str, ...]) -> tuple[int, int]:
    """Give the two bytes that all the codes start with, in small letters, or zeros if there are none."""
    starts = {f"{code} ".encode()[:2] for code in codes}
    first, second = (byte | _SMALL for byte in min(starts)) if len(starts) == 1 else (0, 0)
    return first, second


@helper
def _skip_other_wikis(text: Array, at: int, first: int, second: int) -> tuple[int, int]:
    """Pass over the blocks in which no line starts with these two bytes. Give the new place and the lines passed.

    The inner loop has no branch and counts in bytes, so that it is compiled to vector instructions.
    """
    lines = 0
    while first and at + _BLOCK_BYTES < len(text) - PADDING:
        ends, found = np.uint8(0), False
        for step in range(_BLOCK_BYTES):
            is_end = byte_at(text, at + step) == LINE_FEED
            is_first = np.uint8(byte_at(text, at + step + 1) | _SMALL) == np.uint8(first)
            is_second = np.uint8(byte_at(text, at + step + 2) | _SMALL) == np.uint8(second)
            ends, found = np.uint8(ends + np.uint8(is_end)), found | (is_end & is_first & is_second)
        if found:
            break
        at, lines = at + _BLOCK_BYTES, lines + np.int64(ends)  # type: ignore[assignment]
    return at, lines


@helper
def _read_counts(text: Array, at: int) -> tuple[int, int]:
    """Read the views after a title, and find the line's end. They are -1 unless exactly two numbers follow."""
    views, at = read_number(text, at + 1)
    if byte_at(text, at) != SPACE or views > MAX_COUNT:
        return -1, at
    size, at = read_number(text, at + 1)
    while byte_at(text, at) == _RETURN or byte_at(text, at) == SPACE:
        at += 1
    return (views if size >= 0 and byte_at(text, at) == LINE_FEED else -1), at


@kernel
def scan_lines(text: Array, codes: Array, shared: tuple[int, int], quoted: bool, table: Array, tally: Array) -> None:
    """Read the lines that start with one of `codes`, of which the first is the desktop site's, into `table`."""
    at, row, line, previous, previous_end = 0, 0, -1, 0, 0
    while at < len(text) - PADDING:
        line += 1
        code = _which_code(text, at, codes)
        if code < 0 or byte_at(text, at) == LINE_FEED or byte_at(text, at) == _RETURN:
            at, passed = _skip_other_wikis(text, at, shared[0], shared[1])
            at, line = line_end(text, at) + 1, line + passed
            continue

        end = find_stop(text, at, SPACE, SPACE)
        start, views, stop, spaces = end + 1, -1, end, -1
        # A title with a space in it ends where the last two numbers begin.
        while views < 0 and byte_at(text, end) == SPACE:
            end, spaces = find_stop(text, end + 1, SPACE, SPACE), spaces + 1
            if byte_at(text, end) == SPACE:
                views, stop = _read_counts(text, end)
        if views < 0 or end == start:
            count_fault(tally, _UNREADABLE, line)
            at = line_end(text, at) + 1
            continue

        if spaces:
            count_fault(tally, _REPAIRED, line)
        if quoted:
            start, end = unquote(text, start, end)
        else:
            same = first_difference(text, previous, at, min(previous_end - previous, end - at))
            is_same_code = same >= start - at
            if is_same_code and same < end - at and byte_at(text, at + same) < byte_at(text, previous + same):
                count_fault(tally, _UNSORTED, line)
            previous, previous_end = at, end
        table[TITLE_START, row], table[TITLE_END, row] = start, end
        table[VIEWS, row], table[IS_MOBILE, row] = views, code > 0
        at, row = stop + 1, row + 1
    tally[LINES], tally[ROWS] = line + 1, row
