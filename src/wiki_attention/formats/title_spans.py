"""Normalising millions of titles where they lie in scanned text. Nine in ten need nothing, and are not even copied."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, read_only, text_column
from wiki_attention.base.jit import helper, kernel
from wiki_attention.formats.namespaces import Namespaces
from wiki_attention.formats.scanning import SPACE, byte_at, is_clean, span_keys, title_keys
from wiki_attention.formats.titles import UNKNOWN_TITLE, clean_title

_SMALL_A, _SMALL_Z = b"az"
_UNKNOWN = ord(UNKNOWN_TITLE)
_FIRST_COMBINING_LEAD = "\u0300".encode()[0]


class Respelled(NamedTuple):
    """The rows whose titles may not be as they were logged, and those titles."""

    rows: Array
    titles: pa.Array


@helper
def _needs_tables(title: Array, start: int, end: int) -> bool:
    """Tell whether a cleaned title may need NFC, as none below U+0300 does, or a capital."""
    needs = title[start] >= _SMALL_A
    for at in range(start, end):
        needs |= not SPACE <= byte_at(title, at) < _FIRST_COMBINING_LEAD
    return bool(needs)


@kernel
def _clean_odd_titles(
    text: Array, starts: Array, ends: Array, rows: Array, out: Array, offsets: Array, needs_tables: Array
) -> int:
    count, at = 0, 0
    for row in range(len(starts)):
        if _SMALL_A <= byte_at(text, starts[row]) <= _SMALL_Z or not is_clean(text, starts[row], ends[row]):
            first, at = at, clean_title(text, starts[row], ends[row], out, at)
            if at == first:
                out[at], at = _UNKNOWN, at + 1
            rows[count], offsets[count + 1], needs_tables[count] = row, at, _needs_tables(out, first, at)
            count += 1
    return count


def respell(text: Array, starts: Array, ends: Array, namespaces: Namespaces) -> Respelled:
    """Normalise titles, none of them empty, in padded text. Control characters, which no page has, become U+FFFD."""
    rows, offsets = np.empty(len(starts), np.int64), np.empty(len(starts) + 1, np.int32)
    out, needs_tables, offsets[0] = np.empty(3 * len(text), np.uint8), np.empty(len(starts), np.bool_), 0
    count = _clean_odd_titles(read_only(text), read_only(starts), read_only(ends), rows, out, offsets, needs_tables)
    out, needs_tables = out[: offsets[count]], needs_tables[:count]
    titles = text_column(out, offsets[: count + 1])
    if not needs_tables.any():
        return Respelled(rows[:count], titles)
    unfinished = titles.filter(needs_tables)
    if out.min() < SPACE:
        unfinished = pc.replace_substring_regex(unfinished, r"[\x00-\x1f]", "\ufffd")
    titles = pa.concat_arrays([titles.filter(~needs_tables), namespaces.capitalise(unfinished)])
    return Respelled(np.append(rows[:count][~needs_tables], rows[:count][needs_tables]), titles)


def normal_keys(text: Array, starts: Array, ends: Array, namespaces: Namespaces) -> Array:
    """Give the `title_key` of each title, once it is normalised."""
    keys = span_keys(text, starts, ends)
    rows, titles = respell(text, starts, ends, namespaces)
    keys[rows] = title_keys(titles)
    return keys
