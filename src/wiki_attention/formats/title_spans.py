"""Normalising millions of titles where they lie in scanned text. Nine in ten need nothing, and are not even copied."""

import functools
import string
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, read_only, text_column
from wiki_attention.base.jit import helper, kernel
from wiki_attention.formats.namespaces import Namespaces
from wiki_attention.formats.scanning import SPACE, byte_at, copy_span, is_clean, span_keys, title_keys
from wiki_attention.formats.titles import UNKNOWN_TITLE, clean_title

_SMALL_A, _SMALL_Z = b"az"
_UNKNOWN = ord(UNKNOWN_TITLE)
_FIRST_COMBINING_LEAD = "\u0300".encode()[0]
_PUNCTUATION = tuple("–".encode()[:2])  # Dashes and curly quotation marks start so, and NFC leaves them alone.


class Respelled(NamedTuple):
    """The rows whose titles may not be as they were logged, and those titles."""

    rows: Array
    titles: pa.Array


@helper
def _needs_tables(title: Array, start: int, end: int) -> bool:
    """Tell whether a cleaned title may need NFC, as none below U+0300 does, or a capital."""
    needs = title[start] >= _SMALL_A
    for at in range(start, end):
        byte = byte_at(title, at)
        is_punctuation = byte == _PUNCTUATION[0] and byte_at(title, at + 1) == _PUNCTUATION[1]
        needs |= not (SPACE <= byte < _FIRST_COMBINING_LEAD or is_punctuation)
    return bool(needs)


@kernel
def _clean_odd_titles(
    text: Array,
    starts: Array,
    ends: Array,
    capitals: Array,
    rows: Array,
    out: Array,
    offsets: Array,
    needs_tables: Array,
) -> int:
    count, at = 0, 0
    for row in range(len(starts)):
        start, end, first = starts[row], ends[row], at
        if not is_clean(text, start, end):
            at = clean_title(text, start, end, out, at)
        elif _SMALL_A <= byte_at(text, start) <= _SMALL_Z:
            at = copy_span(text, start, end, out, at)
        else:
            continue
        if at == first:
            out[at], at = _UNKNOWN, at + 1
        # A first letter that an accent may follow is left for the tables, which compose the two.
        if at == first + 1 or out[first + 1] < _FIRST_COMBINING_LEAD:
            out[first] = capitals[out[first]]
        rows[count], offsets[count + 1], needs_tables[count] = row, at, _needs_tables(out, first, at)
        count += 1
    return count


@functools.cache
def _capitals(namespaces: Namespaces) -> Array:
    """Give for each first byte the one that the wiki would write, where both are ASCII letters."""
    capitals = np.arange(256, dtype=np.uint8)
    written = namespaces.capitalise(pa.array(list(string.ascii_lowercase))).to_pylist()
    for small, capital in zip(string.ascii_lowercase, written, strict=True):
        capitals[ord(small)] = ord(capital if capital.isascii() else small)
    return capitals


def respell(text: Array, starts: Array, ends: Array, namespaces: Namespaces) -> Respelled:
    """Normalise titles, none of them empty, in padded text. Control characters, which no page has, become U+FFFD."""
    rows, offsets = np.empty(len(starts), np.int64), np.empty(len(starts) + 1, np.int32)
    out, needs_tables, offsets[0] = np.empty(3 * len(text), np.uint8), np.empty(len(starts), np.bool_), 0
    count = _clean_odd_titles(
        read_only(text), read_only(starts), read_only(ends), _capitals(namespaces), rows, out, offsets, needs_tables
    )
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
