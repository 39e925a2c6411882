"""The compiled scanner for pageview_complete rows: `project title [id|null] access total counts`."""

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
    word_at,
)
from wiki_attention.formats.view_rows import MAX_COUNT, NO_ID, put_cell, read_cell

# Places in the tally that a scan fills.
(
    ROWS,
    UNREADABLE,
    FIRST_UNREADABLE,
    MISCOUNTED,
    FIRST_MISCOUNTED,
    MISCOUNTED_VIEWS,
    REJOINED,
    OUT_OF_ORDER,
    FOREIGN,
    FOREIGN_BEFORE_FIRST_ROW,
    FOREIGN_BEFORE_LAST_ROW,
    TALLY_SIZE,
) = range(12)
# Rows of the table that a scan fills.
TITLE_START, TITLE_END, PAGE_ID, VIEWS, CELL_OFFSET, TABLE_SIZE = range(6)

HOURS = 24
_DESKTOP, _MOBILE_WEB, _MOBILE_APP = range(3)
_QUOTE, _RETURN, _DOT, _HYPHEN, _FIRST_LETTER = b'"\r.-A'
_MAX_BROKEN_TITLE_BYTES = 8192
_MAX_TOTAL = 31 * MAX_COUNT


def _word(text: bytes) -> np.uint64:
    return np.uint64(int.from_bytes(text, "little"))


_DESKTOP_WORD, _MOBILE_WORD, _WEB_WORD, _APP_WORD = map(_word, (b"desktop ", b"mobile-", b"web ", b"app "))
_NULL_WORD, _WIK_WORD, _WIKI_WORD, _MEDIAWIKI_WORD = map(_word, (b"null ", b".wik", b"wiki", b"mediawik"))
_FOUR_BYTES, _FIVE_BYTES, _SEVEN_BYTES = (_word(b"\xff" * count) for count in (4, 5, 7))


@helper
def _starts_row(text: Array, at: int) -> bool:
    """Tell whether a line starts with any wiki's code and a space."""
    known = word_at(text, at) & _FOUR_BYTES == _WIKI_WORD or word_at(text, at) == _MEDIAWIKI_WORD
    while True:
        byte = byte_at(text, at)
        if byte == _DOT:
            known = word_at(text, at) & _FOUR_BYTES == _WIK_WORD
        elif not (97 <= byte <= 122 or 48 <= byte <= 57 or byte == _HYPHEN):
            return bool(known) and byte == SPACE
        at += 1


@helper
def _title_end(text: Array, start: int) -> tuple[int, bool]:
    """Find the space after a title, or -1. Also tells whether the title ran over several lines, as old ones can."""
    at, rejoined = find_stop(text, start, SPACE, SPACE), False
    while byte_at(text, at) == LINE_FEED:
        if at + 1 >= len(text) - PADDING or at - start > _MAX_BROKEN_TITLE_BYTES or _starts_row(text, at + 1):
            return -1, False
        at, rejoined = find_stop(text, at + 1, SPACE, SPACE), True
    if byte_at(text, start) == _QUOTE and byte_at(text, at - 1) != _QUOTE:
        # Quotes that hold a space make one field.
        end = line_end(text, at)
        while end > at and not (byte_at(text, end - 1) == _QUOTE and byte_at(text, end) == SPACE):
            end -= 1
        at = end
    return at, rejoined


@helper
def _read_fields(text: Array, at: int) -> tuple[int, int, int, int]:
    """Read the id, access method and total (-1 if unreadable) after a title, and find where the counts start."""
    page_id = NO_ID
    if word_at(text, at) & _FIVE_BYTES == _NULL_WORD:
        at += 5
    elif byte_at(text, at) <= 57:
        page_id, at = read_number(text, at)
        if not 0 <= page_id <= MAX_COUNT or byte_at(text, at) != SPACE:
            return 0, 0, -1, at
        at += 1
    word, suffix = word_at(text, at), word_at(text, at + 7) & _FOUR_BYTES
    if word == _DESKTOP_WORD:
        access, at = _DESKTOP, at + 8
    elif word & _SEVEN_BYTES == _MOBILE_WORD and (suffix == _WEB_WORD or suffix == _APP_WORD):
        access, at = (_MOBILE_WEB if suffix == _WEB_WORD else _MOBILE_APP), at + 11
    else:
        return 0, 0, -1, at
    total, at = read_number(text, at)
    return page_id, access, (total if total <= _MAX_TOTAL and byte_at(text, at) == SPACE else -1), at + 1


@helper
def _read_counts(
    text: Array, at: int, letters: int, access: int, cells: Array, cell: int, totals: Array
) -> tuple[int, int, int]:
    """Turn letter-and-count pairs into cells. Gives their sum or -1, the line's end and the next free cell."""
    first_cell, start, views = cell, at, 0
    by_day = letters != HOURS
    letter = byte_at(text, at) - _FIRST_LETTER
    while 0 <= letter < letters:
        count, at = read_number(text, at + 1)
        if not 0 <= count <= MAX_COUNT:
            at = start
            break
        views += count
        if by_day and count:
            cell = put_cell(cells, cell, letter, access == _DESKTOP, count)
            totals[np.uint64(access), np.uint64(letter)] += count
        letter = byte_at(text, at) - _FIRST_LETTER
    is_readable = at > start and (by_day or views <= MAX_COUNT)
    while byte_at(text, at) == SPACE or byte_at(text, at) == _RETURN:
        at += 1
    if not is_readable or byte_at(text, at) != LINE_FEED:
        undone = first_cell
        while undone < cell:
            day, _, count, undone = read_cell(cells, undone)
            totals[access, day] -= count
        return -1, at, first_cell
    if not by_day and views:
        cell = put_cell(cells, cell, 0, access == _DESKTOP, views)
        totals[access, 0] += views
    return views, at, cell


@helper
def _is_out_of_order(text: Array, before: int, before_end: int, start: int, end: int) -> bool:
    """Tell whether no sort that Wikimedia has used puts these titles in this order.

    The sorts differ on quoted titles, control characters and the top of Unicode, so those decide nothing.
    """
    same = first_difference(text, before, start, min(before_end - before, end - start))
    if same == before_end - before or byte_at(text, before) == _QUOTE or byte_at(text, start) == _QUOTE:
        return False
    earlier = byte_at(text, before + same)
    later = byte_at(text, start + same) if same < end - start else SPACE
    return SPACE <= later < earlier < 0xEE


@kernel
def scan_rows(
    text: Array,
    prefix: Array,
    prefix_length: int,
    letters: int,
    kept: Array,
    table: Array,
    cells: Array,
    totals: Array,
    tally: Array,
) -> None:
    """Read the rows that start with `prefix` into `table` and `cells`.

    `letters` is the month's length, or HOURS for a daily file. `totals` gets the views per access method
    and day. A row whose access method is not `kept` gets 0 views, but keeps its cells to lend its id.
    """
    at, row, cell, in_wiki = 0, 0, 0, False
    while at < len(text) - PADDING:
        if not starts_with(text, at, prefix, 0):
            if _starts_row(text, at):
                tally[FOREIGN] += 1
                in_wiki = False
            elif in_wiki and byte_at(text, at) != LINE_FEED and byte_at(text, at) != _RETURN:
                count_fault(tally, UNREADABLE, at)
            at = line_end(text, at) + 1
            continue

        in_wiki = True
        start = at + prefix_length
        end, rejoined = _title_end(text, start)
        page_id, access, total, counts_start = _read_fields(text, end + 1) if end >= 0 else (0, 0, -1, 0)
        views, row_end, next_cell = -1, 0, cell
        if total >= 0:
            views, row_end, next_cell = _read_counts(text, counts_start, letters, access, cells, cell, totals)
        if views < 0:
            count_fault(tally, UNREADABLE, at)
            at = line_end(text, at) + 1
            continue
        if views != total:
            count_fault(tally, MISCOUNTED, at)
            tally[MISCOUNTED_VIEWS] += total - views

        start, end = unquote(text, start, end)
        if row == 0:
            tally[FOREIGN_BEFORE_FIRST_ROW] = tally[FOREIGN]
        else:
            tally[OUT_OF_ORDER] += _is_out_of_order(
                text, table[TITLE_START, row - 1], table[TITLE_END, row - 1], start, end
            )
        tally[FOREIGN_BEFORE_LAST_ROW] = tally[FOREIGN]
        tally[REJOINED] += rejoined
        table[TITLE_START, row], table[TITLE_END, row] = start, end
        table[PAGE_ID, row], table[VIEWS, row], table[CELL_OFFSET, row] = page_id, views * kept[access], cell
        at, row, cell = row_end + 1, row + 1, next_cell
    table[CELL_OFFSET, row], tally[ROWS] = cell, row
