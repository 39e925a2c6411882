"""The compiled scanner for the INSERT statements of a MySQL or MariaDB dump."""

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.jit import helper, kernel
from wiki_attention.formats.scanning import (
    LINE_FEED,
    PADDING,
    SPACE,
    byte_at,
    find_stop,
    line_end,
    read_number,
    word_at,
)

SKIP, NUMBER, TEXT = range(3)
NULL = np.iinfo(np.int64).min

FAULTS = (
    "",
    "a string is not closed",
    "a row does not have as many values as CREATE TABLE has columns",
    "a whole number was expected",
    "a row was expected",
    "an INSERT without VALUES, or with a list of columns",
)
_UNCLOSED, _WIDTH, _NOT_A_NUMBER, _NOT_A_ROW, _BAD_INSERT = range(1, 6)

_QUOTE, _BACKSLASH, _COMMA, _OPEN, _CLOSE, _SEMICOLON, _MINUS, _SLASH, _ZERO = b"'\\,();-/0"
_INSERT = np.uint64(int.from_bytes(b"INSERT I", "little"))
_VALUES = np.uint64(int.from_bytes(b" VALUES", "little"))
_SEVEN_BYTES, _FOUR_BYTES = np.uint64(2**56 - 1), np.uint64(2**32 - 1)
_NULL_WORD = np.uint64(int.from_bytes(b"NULL", "little"))
# The first four bytes of the other statements that a dump has among its rows.
_STATEMENTS = tuple(int.from_bytes(word, "little") for word in (b"LOCK", b"UNLO", b"SET ", b"set ", b"COMM", b"comm"))
_UNESCAPED = np.frombuffer(bytes.maketrans(b"0bnrtZ", b"\0\b\n\r\t\x1a"), np.uint8)


@helper
def _string_end(text: Array, at: int) -> tuple[int, bool]:
    """Return where the string that starts at `at` stops, and whether it has escapes."""
    escaped = False
    if byte_at(text, at) == _QUOTE:
        return at, escaped
    while True:
        at = find_stop(text, at, _QUOTE, _BACKSLASH)
        if byte_at(text, at) != _BACKSLASH:
            return at, escaped
        at, escaped = at + 2, True


@helper
def _unescape(text: Array, start: int, end: int) -> int:
    out = start
    while start < end:
        if text[start] == _BACKSLASH:
            text[out], start = _UNESCAPED[text[start + 1]], start + 2
        else:
            text[out], start = text[start], start + 1
        out += 1
    return out


@helper
def _scan_row(text: Array, at: int, kinds: Array, values: Array, row: int) -> tuple[int, int]:
    """Read the values after an opening bracket. Return the position reached and a fault, or 0."""
    # Each position depends on the last. Blanks, signs and the shortest values get branches of their own, which the
    # processor can run ahead of, as it cannot of arithmetic.
    field = 0
    for column in range(len(kinds)):
        kind = kinds[column]
        while byte_at(text, at) == SPACE:
            at += 1
        start, quoted = at, byte_at(text, at) == _QUOTE
        if kind == NUMBER:
            number, at = read_number(text, at)
            if number >= 0:
                values[field, row] = number
            elif byte_at(text, start) == _MINUS:
                number, at = read_number(text, start + 1)
                if number < 0:
                    return start, _NOT_A_NUMBER
                values[field, row] = -number
            elif word_at(text, start) & _FOUR_BYTES == _NULL_WORD:
                values[field, row], at = NULL, start + 4
            else:
                return start, _NOT_A_NUMBER
            field += 1
        elif quoted:
            end, escaped = _string_end(text, at + 1)
            if byte_at(text, end) != _QUOTE:
                return start, _UNCLOSED
            at = end + 1
            if kind == TEXT:
                values[field, row] = start + 1
                values[field + 1, row] = _unescape(text, start + 1, end) if escaped else end
                field += 2
        elif kind == SKIP and byte_at(text, at + 1) == _COMMA and byte_at(text, at) >= _ZERO:
            at += 1
        else:
            at = find_stop(text, at, _COMMA, _CLOSE)
            if kind == TEXT:
                is_null = word_at(text, start) & _FOUR_BYTES == _NULL_WORD
                values[field, row], values[field + 1, row] = start, start if is_null else at
                field += 2
        after = byte_at(text, at)
        if after != (_COMMA if column + 1 < len(kinds) else _CLOSE):
            # A lost quote shows only at the next one, which then seems to close the string.
            return start, _UNCLOSED if quoted and after != _COMMA and after != _CLOSE else _WIDTH
        at += 1
    return at, 0


@kernel
def scan_inserts(text: Array, kinds: Array, values: Array) -> tuple[int, int, int, int]:
    """Read whole lines of a dump. A NUMBER column fills one row of `values`; a TEXT column fills two,
    with the start and end of its unescaped bytes in `text`.

    Return the number of rows, a fault and its position, and whether the last statement is still open
    (1), closed (0) or not in this text (-1). Dumps escape line feeds, so any line can be read alone.
    """
    at, rows, is_open = 0, 0, -1
    while at < len(text) - PADDING:
        byte = byte_at(text, at)
        if byte == _OPEN:
            at, fault = _scan_row(text, at + 1, kinds, values, rows)
            if fault:
                return rows, fault, at, is_open
            rows, is_open = rows + 1, 1
        elif (byte <= SPACE and byte != 0) or byte == _COMMA:
            at += 1
        elif byte == _SEMICOLON:
            at, is_open = at + 1, 0
        elif word_at(text, at) == _INSERT:
            start = at
            while word_at(text, at) & _SEVEN_BYTES != _VALUES:
                if byte_at(text, at) == LINE_FEED or byte_at(text, at) == _OPEN:
                    return rows, _BAD_INSERT, start, is_open
                at += 1
            at, is_open = at + 7, 1
        else:
            remark = byte in (_MINUS, _SLASH) or np.int64(word_at(text, at) & _FOUR_BYTES) in _STATEMENTS
            if not remark or is_open == 1:
                return rows, _NOT_A_ROW, at, is_open
            at = line_end(text, at)
    return rows, 0, 0, is_open
