"""The features of short texts in any script: words, their pairs, beginnings and endings, and the whole text."""

import unicodedata
from functools import cache

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, read_only, text_buffers
from wiki_attention.base.jit import helper, kernel
from wiki_attention.store.snapshot import Links

# Scripts without spaces, and Hangul, whose words are too few characters long to have endings. Each character
# counts as a word, so the pairs are character bigrams. Trigrams are added.
_UNSPACED = (
    (0x0E00, 0x109F),  # Thai, Lao, Tibetan, Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x3040, 0x9FFF),  # Kana, Han
    (0xA980, 0xA9DF),  # Javanese
    (0xAC00, 0xD7AF),  # Hangul
    (0xF900, 0xFAFF),  # Han
    (0x20000, 0x3FFFF),  # Han
)
_CODE_POINTS = 0x40000
_PREFIX_LENGTHS, _SUFFIX_LENGTHS = (4, 6), (3, 5)
_WORD, _PREFIX, _SUFFIX, _PAIR, _WHOLE = range(1, 6)
_MAX_KEYS_PER_BYTE = 2
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def feature_keys(texts: pa.Array | pa.ChunkedArray) -> Links:
    """Return the 64-bit keys of each text's features. Letter case and the values of digits do not matter."""
    text, bounds = map(read_only, text_buffers(texts))
    keys = np.empty(_MAX_KEYS_PER_BYTE * int(bounds[-1] - bounds[0]), np.uint64)
    offsets = np.zeros(len(bounds), np.int64)
    letters = np.empty(np.diff(bounds).max(initial=0) + 1, np.int32)
    _scan(text, bounds, _letter_table(), letters, keys, offsets)
    return Links(offsets, keys[: offsets[-1]])


@cache
def _letter_table() -> Array:
    """Map each code point to its lower case, or to 0 if it parts words. Those of unspaced scripts are negated."""

    def letter(character: str) -> int:
        kind = unicodedata.category(character)
        return ord("0") if kind == "Nd" else ord(character.lower()[0]) if kind[0] in "LM" else 0

    table = np.array([letter(chr(point)) for point in range(_CODE_POINTS)], np.int32)
    for first, last in _UNSPACED:
        block = table[first : last + 1]
        block[block != ord("0")] *= -1
    return read_only(table)


@helper
def _mix(key: np.uint64, value: int | np.uint64) -> np.uint64:
    key = (key ^ np.uint64(value)) * _MULTIPLIER
    return key ^ key >> np.uint64(32)


@helper
def _key(kind: int, letters: Array, start: int, end: int) -> np.uint64:
    key = np.uint64(kind) * _MULTIPLIER
    for at in range(start, end):
        key = _mix(key, abs(letters[at]))
    return key


@helper
def _decode(text: Array, at: int, end: int, table: Array, letters: Array) -> int:
    """Write the letters of UTF-8 text, then a 0, and return their number."""
    count = 0
    while at < end:
        point = int(text[at])
        following = int(point >= 0xC0) + int(point >= 0xE0) + int(point >= 0xF0)
        if following:
            point &= 0x3F >> following
            for byte in range(at + 1, min(end, at + 1 + following)):
                point = point << 6 | text[byte] & 0x3F
        letters[count] = table[point] if point < len(table) else 0
        count, at = count + 1, at + 1 + following
    letters[count] = 0
    return count


@kernel
def _scan(text: Array, bounds: Array, table: Array, letters: Array, keys: Array, offsets: Array) -> None:
    out = 0
    for row in range(len(bounds) - 1):
        count = _decode(text, bounds[row], bounds[row + 1], table, letters)
        start, previous, whole = 0, np.uint64(0), np.uint64(_WHOLE)
        while start < count:
            end = start + 1
            while letters[start] > 0 and letters[end] > 0:
                end += 1
            if letters[start]:
                word = _key(_WORD, letters, start, end)
                keys[out], out = word, out + 1
                if previous:
                    keys[out], out = _mix(_mix(previous, _PAIR), word), out + 1
                if start >= 2 and max(letters[start - 2], letters[start - 1], letters[start]) < 0:
                    keys[out], out = _key(_WORD, letters, start - 2, end), out + 1
                for length in _PREFIX_LENGTHS:
                    if length <= end - start:
                        keys[out], out = _key(_PREFIX, letters, start, start + length), out + 1
                for length in _SUFFIX_LENGTHS:
                    if length <= end - start:
                        keys[out], out = _key(_SUFFIX, letters, end - length, end), out + 1
                previous, whole = word, _mix(whole, word)
            start = end
        if previous:  # This tells the category "1966" from "1966 in sports".
            keys[out], out = whole, out + 1
        offsets[row + 1] = out
