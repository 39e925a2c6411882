"""Titles that are computed from their rank in byte order, so that files come out sorted with no sort.

Slot `i` of `n` owns the interval from i/n to (i+1)/n. Its title is the run of words that an arithmetic
decoder reads from a point inside, up to where the words' own interval lies within the ordinal's. No other
ordinal starts with those words, so an ending can follow them without disturbing the order.
"""

from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from bench.corpus.kernel import Bytes, Ints, below, kernel, packed, put_byte, put_item, uniform

MAX_TITLE_BYTES = 255
_RESOLUTION = 1 << 18
_WORDS = 16_000
# This brings the mean length of a title to the real 20 bytes or so.
_EXTRA_WORD = 0.35
_ONSETS = "b c d f g h j k l m n p r s t v w br ch cl cr gr pl sh st th tr m r s t l n".split()  # noqa: SIM905
_VOWELS = [*"aeio" * 14, *"uy" * 4, "ea", "ou", "ia", "ie", "é", "ü"]
_CODAS = [""] * 10 + ["n", "r", "s", "l", "t", "m", "ng", "nd", "rd", "ck"]
_SMALL_WORDS = ["of", "the", "in", "and", "de", "at", "for", "by"]

# Endings, by how often they occur. Some make a title need quoting or escaping.
_ENDINGS = {
    "": 850, "_(film)": 20, "_(album)": 20, "_(footballer)": 12, "_(disambiguation)": 15, ",_Texas": 12,
    "_F.C.": 8, "_O'Brien": 12, "_2019–20": 15, "_Café": 10, "_東京": 3, "_C++": 1, "_100%": 1, "_A&B": 3,
    "_(1),(2)": 1, "_a\\b": 1, '_"Live"': 2, "_stubs": 14,
}  # fmt: skip
_ENDING_OF_DRAW = np.repeat(np.arange(len(_ENDINGS)), list(_ENDINGS.values()))
ENDINGS = packed(list(_ENDINGS))
ENCODED_ENDINGS = packed([quote(ending, safe="") for ending in _ENDINGS])
HAS_QUOTES = np.array(['"' in ending for ending in _ENDINGS])
ENCODED_SORTS_FIRST = np.array([quote(ending, safe="") < ending for ending in _ENDINGS])


class Vocabulary(NamedTuple):
    """Sorted words, each owning a stretch of `range(_RESOLUTION)` as long as it is frequent."""

    words: tuple[Bytes, Ints]
    starts: Ints
    word_at: NDArray[np.uint16]


def make_vocabulary(rng: np.random.Generator, factor: float, *, first: bool) -> Vocabulary:
    """The words that start a title, which MediaWiki capitalises, or those that follow."""
    words = [] if first else list(_SMALL_WORDS)
    for syllables, capital in zip(_syllables(rng, int(_WORDS * factor)), rng.random(1 << 16), strict=False):
        words.append(syllables.capitalize() if first or capital < 0.6 else syllables)
    words[40:1640:20] = map(str, range(1945, 2025))
    weights = {word: 1 / (rank + 4) for rank, word in reversed(list(enumerate(words)))}
    ordered = sorted(weights)
    shares = np.array([weights[word] for word in ordered])
    widths = 1 + (shares / shares.sum() * (_RESOLUTION - len(ordered))).astype(np.int64)
    widths[widths.argmax()] += _RESOLUTION - widths.sum()
    word_at = np.repeat(np.arange(len(ordered), dtype=np.uint16), widths)
    return Vocabulary(packed(ordered), np.cumsum([0, *widths]), word_at)


def _syllables(rng: np.random.Generator, count: int) -> list[str]:
    bounds = np.cumsum([0, *rng.choice([1, 2, 3], count, p=[0.2, 0.65, 0.15])])
    parts = (rng.choice(part, bounds[-1]).tolist() for part in (_ONSETS, _VOWELS, _CODAS))
    syllables = ["".join(sounds) for sounds in zip(*parts, strict=True)]
    return ["".join(syllables[start:stop]) for start, stop in pairwise(bounds)]


@kernel
def put_stem(out: Bytes, at: int, first: Vocabulary, later: Vocabulary, key: int, ordinal: int, ordinals: int) -> int:
    """Write a title without its ending."""
    inside = 0.2 + 0.6 * uniform(key, 2 * ordinal)
    point = (ordinal + inside) / ordinals
    width = float(ordinals)  # of the words' interval, in ordinals
    vocabulary = first
    while True:
        word = vocabulary.word_at[min(int(point * _RESOLUTION), _RESOLUTION - 1)]
        at = put_item(out, at, vocabulary.words, word)
        start, stop = vocabulary.starts[word], vocabulary.starts[word + 1]
        point = (point * _RESOLUTION - start) / (stop - start)
        width *= (stop - start) / _RESOLUTION
        if point * width < inside and (1 - point) * width < 1 - inside:
            break
        at = put_byte(out, at, ord("_"))
        vocabulary = later
    if uniform(key, -2 - 2 * ordinal) < _EXTRA_WORD:
        word = later.word_at[below(key, -3 - 2 * ordinal, _RESOLUTION)]
        at = put_item(out, put_byte(out, at, ord("_")), later.words, word)
    return at


@kernel
def ending_of(key: int, ordinal: int) -> int:
    return _ENDING_OF_DRAW[below(key, 2 * ordinal + 1, len(_ENDING_OF_DRAW))]
