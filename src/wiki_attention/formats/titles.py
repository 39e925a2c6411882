"""One spelling for each title, whatever the request that was logged.

The byte-level functions are plain Python that Numba can also compile (see `scanning`). A command
that handles a few titles calls them directly, and so never pays for loading the compiler.
"""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, single_array

UNKNOWN_TITLE = "-"  # What Wikimedia logs for a request whose title it could not tell.

_PERCENT, _UNDERSCORE, _HASH, _COLON, _LETTER_U = b"%_#:u"
_FNV_BASIS, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)
# MediaWiki leaves these first letters alone although Unicode gives them capitals.
_HAS_CAPITAL = r"^[^\P{Ll}ß\p{Georgian}]"
_DOTTED_I_LANGUAGES = ("tr", "az", "kaa")  # The capital of i is İ.
_NEEDS_CLEANING = re.compile(r"[%#]|__|^[_:]|_$")


def hex_value(text: Any, start: int, digits: int, end: int) -> int:
    """Read a number of `digits` hexadecimal digits, or give -1."""
    if start + digits > end:
        return -1
    value = 0
    for at in range(start, start + digits):
        byte = int(text[at])
        if 48 <= byte <= 57:
            value = value * 16 + byte - 48
        elif 97 <= (byte | 32) <= 102:
            value = value * 16 + (byte | 32) - 87
        else:
            return -1
    return value


def put_utf8(out: Any, at: int, point: int) -> int:
    more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000)
    out[at] = point if more == 0 else ((0xFF80 >> more) & 0xFF) | (point >> (6 * more))
    for index in range(1, more + 1):
        out[at + index] = 0x80 | ((point >> (6 * (more - index))) & 63)
    return at + more + 1


def next_point(text: Any, at: int, end: int) -> tuple[int, int]:
    """Read the code point at `at`, and find where the next starts. It is -1 if the bytes are not UTF-8."""
    lead = int(text[at])
    if lead < 0x80:
        return lead, at + 1
    more = 1 + (lead >= 0xE0) + (lead >= 0xF0)
    if lead < 0xC2 or lead > 0xF4 or at + more >= end:
        return -1, at + 1
    point = lead & (0x3F >> more)
    for index in range(at + 1, at + more + 1):
        if (int(text[index]) & 0xC0) != 0x80:
            return -1, at + 1
        point = (point << 6) | (int(text[index]) & 63)
    overlong = point < (0x80 if more == 1 else 0x800 if more == 2 else 0x10000)
    return (-1 if overlong or 0xD800 <= point <= 0xDFFF or point > 0x10FFFF else point), at + more + 1


def percent_decode(text: Any, start: int, end: int, out: Any, at: int) -> int:
    """Decode `%XX` and JavaScript's `%uXXXX`, once. `+` is a letter of titles, not a space."""
    while start < end:
        byte, step = int(text[start]), 1
        if byte == _PERCENT and start + 2 < end:
            if text[start + 1] == _LETTER_U:
                point, width = hex_value(text, start + 2, 4, end), 6
                low = hex_value(text, start + 8, 4, end)
                paired = low >= 0 and text[start + 6] == _PERCENT and text[start + 7] == _LETTER_U
                if paired and 0xD800 <= point < 0xDC00 <= low < 0xE000:
                    point, width = 0x10000 + ((point - 0xD800) << 10) + low - 0xDC00, 12
                if point >= 0 and not 0xD800 <= point < 0xE000:
                    at, start = put_utf8(out, at, point), start + width
                    continue
            decoded = hex_value(text, start + 1, 2, end)
            if decoded >= 0:
                byte, step = decoded, 3
        out[at] = byte
        at, start = at + 1, start + step
    return at


def is_blank(point: int) -> bool:
    if point < 0x1680:
        return point == 32 or point == _UNDERSCORE or point == 0xA0
    return 0x2000 <= point <= 0x200A or point in (0x1680, 0x180E, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000)


def clean_title(text: Any, start: int, end: int, out: Any, at: int) -> int:
    """Write a title to `out[at:]` as MediaWiki would read it, and return where it ends.

    It is percent-decoded, read as Latin-1 if it is not UTF-8, and cut at `#`. Runs of blanks become one
    underscore, and none is left at either end. `out` needs room for three times the title.
    """
    first = at
    source = at + 2 * (end - start)  # Decode behind the longest possible result.
    end = percent_decode(text, start, end, out, source)
    point, probe = 0, source
    while probe < end and point >= 0:
        point, probe = next_point(out, probe, end)
    is_utf8 = point >= 0
    gap = False
    while source < end:
        point, source = next_point(out, source, end) if is_utf8 else (int(out[source]), source + 1)
        if point == _HASH:
            break
        is_direction_mark = 0x200E <= point <= 0x200F or 0x202A <= point <= 0x202E
        if is_blank(point):
            gap = at > first
        elif not is_direction_mark and not (point == _COLON and at == first):
            if gap:
                out[at] = _UNDERSCORE
            at, gap = put_utf8(out, at + gap, point), False
    return at


def title_key(text: Any, start: int, end: int, namespace: int) -> np.uint64:
    """Hash a title with 64-bit FNV-1a. Joining by this key keeps 64 million titles out of memory."""
    key = (_FNV_BASIS ^ np.uint64(namespace & 0xFFFFFFFF)) * _FNV_PRIME
    for at in range(start, end):
        key = (key ^ np.uint64(text[at])) * _FNV_PRIME
    return key


COMPILED = (hex_value, put_utf8, next_point, percent_decode, is_blank, clean_title, title_key)


def clean_title_text(title: str) -> str:
    """Apply `clean_title` to one title given as text."""
    title = title.strip().replace(" ", "_")
    # Unusual blanks and direction marks are all unprintable.
    if title.isprintable() and not _NEEDS_CLEANING.search(title):
        return title
    text = title.encode(errors="replace")
    out = bytearray(3 * len(text))
    return out[: clean_title(text, 0, len(text), out, 0)].decode()


def clean_titles(titles: Iterable[str]) -> pa.Array:
    return pa.array([clean_title_text(title) for title in titles], pa.string())


def few_title_keys(titles: pa.Array) -> Array:
    """Give `title_key` in the article namespace, without the compiler. Use `scanning.title_keys` for many."""
    with np.errstate(over="ignore"):
        keys = [title_key(text, 0, len(text), 0) for text in titles.cast(pa.binary()).to_pylist()]
    return np.array(keys, np.uint64)


def canonical_titles(cleaned: pa.Array, *, capitalised: bool = True, language: str = "") -> pa.Array:
    """Finish cleaned titles with what needs Unicode tables: NFC and, on most wikis, a capital first letter."""
    titles = single_array(cleaned)
    accented = pc.invert(pc.string_is_ascii(titles))
    titles = pc.replace_with_mask(titles, accented, pc.utf8_normalize(titles.filter(accented), "NFC"))
    if not capitalised:
        return titles
    small = pc.match_substring_regex(titles, _HAS_CAPITAL)
    chosen = titles.filter(small)
    initial, rest = pc.utf8_slice_codeunits(chosen, 0, 1), pc.utf8_replace_slice(chosen, 0, 1, "")
    if language in _DOTTED_I_LANGUAGES:
        initial = pc.replace_substring(initial, "i", "İ")
    return pc.replace_with_mask(titles, small, pc.binary_join_element_wise(pc.utf8_upper(initial), rest, ""))
