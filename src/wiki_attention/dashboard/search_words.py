"""Titles as search compares them: their letters and digits, without capitals or accents.

`web/src/search/words.ts` does the same to what a reader types.
"""

import string
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, single_array, text_buffers, text_column

# Letters that Unicode does not split into a plain letter and an accent.
PLAIN_LETTERS = dict(zip("łøđðħıŧəς", "loddhiteσ", strict=True)) | {"ß": "ss", "æ": "ae", "œ": "oe", "þ": "th"}

BATCH_TITLES = 2**20
_BREAKS = bytes(byte for byte in range(128) if not chr(byte).isalnum() and byte != ord("\n"))
_TO_SPACES = bytes.maketrans(_BREAKS, b" " * len(_BREAKS))


def search_words(titles: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Give each title's words as a line, with a space on both sides of each word."""
    return pa.concat_arrays(list(map(_search_words, _batches(titles))))


def key_hashes(words: pa.Array) -> Array:
    """Hash lines of words without their spaces, so that "Spider-Man" and "spiderman" are the same."""
    from wiki_attention.formats.scanning import title_keys  # It loads the compiler, which `run` may not need.

    return np.concatenate([title_keys(_lines(_bytes_of(own).translate(None, b" "))) for own in _batches(words)])


def one_typo_away(key: str) -> list[str]:
    """List the keys that differ by one letter added, dropped or changed, or by two swapped."""
    letters, keys = {*string.ascii_lowercase, *string.digits, *key}, set()
    for at in range(len(key) + 1):
        head, tail = key[:at], key[at:]
        keys |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        keys |= {head + letter + rest for letter in letters for rest in (tail, tail[1:])}
    return list(keys)


def typo_pattern(word: str) -> str:
    """Make a regular expression for the whole words that are at most one typo from a word."""
    splits = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    forms = [
        form
        for head, tail in splits
        for form in (f"{head}[^ ]?{tail[1:]}", f"{head}[^ ]{tail}", head + tail[1:2] + tail[:1] + tail[2:])
    ]
    return f" (?:{'|'.join(forms)}) "


def _search_words(titles: pa.Array) -> pa.Array:
    # Most titles are ASCII, where a table of bytes does the work many times sooner than a pattern.
    needs_unicode = pc.invert(pc.ascii_is_printable(titles))
    plain = pc.utf8_lower(pc.utf8_normalize(titles.filter(needs_unicode), "NFKD"))
    plain = pc.replace_substring_regex(plain, "[\u0300-\u036f'’]", "")
    plain = pc.replace_substring_regex(plain, r"[^\pL\pM\pN]", " ")
    for letter, spelling in PLAIN_LETTERS.items():
        plain = pc.replace_substring(plain, letter, spelling)
    lines = pc.binary_join_element_wise("", pc.replace_with_mask(titles, needs_unicode, plain), "\n", " ")
    return _lines(_bytes_of(lines).translate(_TO_SPACES, b"'").lower())


def _batches(titles: pa.Array | pa.ChunkedArray) -> Iterator[pa.Array]:
    return (single_array(titles[at : at + BATCH_TITLES]) for at in range(0, max(1, len(titles)), BATCH_TITLES))


def _bytes_of(lines: pa.Array) -> bytes:
    text, offsets = text_buffers(lines)
    return text[offsets[0] : offsets[-1]].tobytes()


def _lines(text: bytes) -> pa.Array:
    kept = np.frombuffer(text, np.uint8)
    return text_column(kept, np.append(0, np.flatnonzero(kept == ord("\n")) + 1))
