"""The pages of the synthetic wiki.

A page is a kind and an index within that kind. Its id is a permutation of its place among all pages.
A title's ordinal is its place in the sorted titles of its namespace. Articles, redirects and red links (titles with
no page) share those of the main namespace.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from bench.corpus.kernel import (
    Bytes,
    Ints,
    below,
    draw,
    kernel,
    packed,
    put_item,
    shuffle,
    uniform,
    unshuffle,
)  # fmt: skip
from bench.corpus.shape import Shape
from bench.corpus.titles import ENDINGS, MAX_TITLE_BYTES, Vocabulary, ending_of, make_vocabulary, put_stem
from wiki_attention.demo.script import built_in_seeds


class Kind(NamedTuple):
    namespace: int
    millions: float
    """Pages at full size."""
    views: float
    """The scale of a page's views in a month."""
    tracking: float
    """The mean number of a page's hidden or project categories."""


ARTICLE, REDIRECT, CATEGORY, NAMED, FILE, TALK = range(6)
KINDS = [
    Kind(0, 7, 96, 15),
    Kind(0, 11, 3.4, 2.2),
    Kind(14, 2.5, 1.3, 1),
    Kind(14, 0, 0, 0),  # The main page and the categories that have real names.
    Kind(6, 1, 2, 5),
    Kind(1, 10, 0.7, 18),
    Kind(2, 4.5, 0.3, 1.2),
    Kind(3, 21.5, 0.08, 0.6),
    Kind(4, 1.5, 0.8, 1.5),
    Kind(10, 1, 0.8, 2),
    Kind(15, 2.5, 0.05, 3),
    Kind(11, 1.2, 0.05, 3),
    Kind(118, 0.3, 0.3, 4),
]
DELETED = len(KINDS)
RED_LINK = -1
NAMESPACE = np.array([kind.namespace for kind in KINDS])

SEEDS = [seed.replace(" ", "_") for seeds in built_in_seeds().values() for seed in seeds]
MAIN_PAGE, HIDDEN_CATEGORIES, LIVING_PEOPLE, FIRST_BIRTH_YEAR, BIRTH_YEARS = 0, 1, 2, 3, 120
FIRST_SEED = FIRST_BIRTH_YEAR + BIRTH_YEARS
NAMES = [
    "Main_Page",
    "Hidden_categories",
    "Living_people",
    *(f"{1890 + year}_births" for year in range(BIRTH_YEARS)),
    *SEEDS,
]

# Every 64 ordinals of the main namespace hold 7 articles and 11 redirects; the rest are red links.
# The articles and three of the redirects have talk pages.
_GROUP, _ARTICLES, _REDIRECTS, _TALK_PAGES = 64, 7, 11, 10
_STRIDE = 37
_STRIDE_INVERSE = pow(_STRIDE, -1, _GROUP)
_IDS_PER_PAGE = 1.25


class Wiki(NamedTuple):
    key: int
    shape: Shape
    starts: Ints
    """Where each kind begins among all pages, and where the last ends."""
    ids: int
    main_ordinals: int
    first_words: Vocabulary
    later_words: Vocabulary
    names: tuple[Bytes, Ints]


def make_wiki(scale: float, seed: int, shape: Shape) -> Wiki:
    rng = np.random.default_rng(seed)
    counts = [round(kind.millions * 1e6 * scale) for kind in KINDS]
    groups = counts[ARTICLE] // _ARTICLES
    counts[ARTICLE], counts[REDIRECT], counts[NAMED] = groups * _ARTICLES, groups * _REDIRECTS, len(NAMES)
    counts[TALK] = groups * _TALK_PAGES
    return Wiki(
        key=int(rng.integers(1 << 62)),
        shape=shape,
        starts=np.cumsum([0, *counts]),
        ids=int(sum(counts) * _IDS_PER_PAGE),
        main_ordinals=groups * _GROUP,
        first_words=make_vocabulary(rng, shape.words, first=True),
        later_words=make_vocabulary(rng, shape.words, first=False),
        names=packed(NAMES),
    )


@kernel
def page_count(wiki: Wiki, kind: int) -> int:
    return wiki.starts[kind + 1] - wiki.starts[kind]


@kernel
def id_of(wiki: Wiki, kind: int, index: int) -> int:
    return 1 + shuffle(wiki.key, wiki.starts[kind] + index, wiki.ids)


@kernel
def page_with_id(wiki: Wiki, page_id: int) -> tuple[int, int]:
    place = unshuffle(wiki.key, page_id - 1, wiki.ids)
    kind = 0
    for start in wiki.starts[1:]:
        kind += place >= start
    return kind, place - wiki.starts[kind]


@kernel
def key_of(wiki: Wiki, kind: int, index: int) -> int:
    return draw(wiki.key, index * 32 + kind + 1)


@kernel
def namespace_of(kind: int, index: int) -> int:
    return 0 if kind == NAMED and index == MAIN_PAGE else NAMESPACE[kind]


@kernel
def ordinal_count(wiki: Wiki, kind: int) -> int:
    return wiki.main_ordinals if kind <= REDIRECT else page_count(wiki, kind)


@kernel
def ordinal_of(wiki: Wiki, kind: int, index: int) -> int:
    if kind == ARTICLE:
        group, role = index // _ARTICLES, index % _ARTICLES
    elif kind == REDIRECT:
        group, role = index // _REDIRECTS, _ARTICLES + index % _REDIRECTS
    else:
        return index
    return group * _GROUP + (role - below(wiki.key, group, _GROUP)) * _STRIDE_INVERSE % _GROUP


@kernel
def page_in_ordinal(wiki: Wiki, kind: int, ordinal: int) -> tuple[int, int]:
    """Return the page at an ordinal of `kind`'s namespace."""
    if kind > REDIRECT:
        return kind, ordinal
    group = ordinal // _GROUP
    role = (ordinal * _STRIDE + below(wiki.key, group, _GROUP)) % _GROUP
    if role < _ARTICLES:
        return ARTICLE, group * _ARTICLES + role
    if role < _ARTICLES + _REDIRECTS:
        return REDIRECT, group * _REDIRECTS + role - _ARTICLES
    return RED_LINK, ordinal


@kernel
def is_redirect(wiki: Wiki, kind: int, index: int) -> bool:
    return kind == REDIRECT or (TALK <= kind < DELETED and uniform(key_of(wiki, kind, index), 0) < 0.095)


@kernel
def redirect_target(wiki: Wiki, kind: int, index: int) -> tuple[int, int]:
    """Mostly an article, often of a similar title; now and then another redirect or a red link."""
    key = key_of(wiki, kind, index)
    choice = uniform(key, 1)
    if kind != REDIRECT or choice < 0.003:
        return page_in_ordinal(wiki, kind, below(key, 2, ordinal_count(wiki, kind)))
    if choice < 0.4:
        return ARTICLE, index // _REDIRECTS * _ARTICLES + below(key, 2, _ARTICLES)
    articles = page_count(wiki, ARTICLE)
    return ARTICLE, shuffle(wiki.key, int(uniform(key, 2) ** 2 * articles), articles)


@kernel
def _subject_ordinal(wiki: Wiki, talk: int) -> int:
    """Return the ordinal, in the main namespace, of the title that a talk page shares."""
    group, left = talk // _TALK_PAGES, talk % _TALK_PAGES
    ordinal, shift = group * _GROUP - 1, below(wiki.key, group, _GROUP)
    while left >= 0:
        ordinal += 1
        left -= (ordinal * _STRIDE + shift) % _GROUP < _TALK_PAGES
    return ordinal


@kernel
def put_ordinal_stem(out: Bytes, at: int, wiki: Wiki, kind: int, ordinal: int) -> tuple[int, int]:
    """Write the title at an ordinal, up to its ending. Return the new position and that ending."""
    if kind == TALK:
        kind, ordinal = ARTICLE, _subject_ordinal(wiki, ordinal)
    key = wiki.key + max(kind, REDIRECT)
    at = put_stem(out, at, wiki.first_words, wiki.later_words, key, ordinal, ordinal_count(wiki, kind))
    return at, ending_of(key, ordinal)


@kernel
def put_ordinal_title(out: Bytes, at: int, wiki: Wiki, kind: int, ordinal: int) -> int:
    if kind == NAMED:
        return put_item(out, at, wiki.names, ordinal)
    at, ending = put_ordinal_stem(out, at, wiki, kind, ordinal)
    return put_item(out, at, ENDINGS, ending)


def ordinal_title(wiki: Wiki, kind: int, ordinal: int) -> str:
    out = np.empty(MAX_TITLE_BYTES, np.uint8)
    return out[: put_ordinal_title(out, 0, wiki, kind, ordinal)].tobytes().decode()


def ordinals_around(wiki: Wiki, kind: int, titles: Iterable[str]) -> Iterator[range | str]:
    """All ordinals of a namespace, with other titles in their places between them."""
    ordinals = range(ordinal_count(wiki, kind))
    start = 0
    for title in sorted(titles):
        stop = bisect_left(ordinals, title, key=lambda ordinal: ordinal_title(wiki, kind, ordinal))
        yield from (ordinals[start:stop], title)
        start = stop
    yield ordinals[start:]


def split(numbers: range, size: int) -> list[range]:
    return [numbers[start : start + size] for start in range(0, len(numbers), size)]
