"""Which titles each page links to: navigation boxes, hubs, and others that may be redirects or red links."""

import numpy as np

from bench.corpus.categories import add_target, link_target_id
from bench.corpus.kernel import Ints, below, draw, kernel, poisson, shuffle, uniform, unshuffle
from bench.corpus.wiki import (
    ARTICLE,
    REDIRECT,
    Wiki,
    is_redirect,
    key_of,
    ordinal_of,
    page_count,
    redirect_target,
)  # fmt: skip

MAX_PAGE_LINKS = 1024

_LARGEST_BOX, _BOXED_SHARE = 512, 0.5
_MEAN_OF_AN_ARTICLE, _MEAN_OF_ANOTHER_PAGE = 72, 12
_HUB_SHARE = 0.6


@kernel
def fill_links(targets: Ints, wiki: Wiki, kind: int, index: int) -> int:
    """Put a page's targets, as sorted ids of linktarget, into `targets`, and return their number."""
    if is_redirect(wiki, kind, index):
        return add_target(targets, 0, _target(wiki, *redirect_target(wiki, kind, index)))
    key, articles = draw(key_of(wiki, kind, index), 14), page_count(wiki, ARTICLE)
    count = _add_box(targets, wiki, index) if kind == ARTICLE else 0
    mean = -np.log(1 - uniform(key, 0)) * (_MEAN_OF_AN_ARTICLE if kind == ARTICLE else _MEAN_OF_ANOTHER_PAGE)
    for link in range(min(poisson(key, 1, mean), MAX_PAGE_LINKS - _LARGEST_BOX)):
        link_key = draw(key, 2 + link)
        if uniform(link_key, 0) < _HUB_SHARE:  # These follow Zipf's law.
            target = _target(wiki, ARTICLE, shuffle(wiki.key, int(articles ** uniform(link_key, 1)) - 1, articles))
        elif uniform(link_key, 2) < 0.5:
            target = _target(wiki, REDIRECT, below(link_key, 1, page_count(wiki, REDIRECT)))
        else:  # Any title, which is mostly a red link or in another namespace.
            target = link_target_id(wiki, wiki.starts[REDIRECT + 1] + below(link_key, 1, _titles(wiki)))
        count = add_target(targets, count, target)
    return count


@kernel
def _add_box(targets: Ints, wiki: Wiki, index: int) -> int:
    """Link an article to all that share its navigation box. Boxes are runs of a random order of the articles."""
    key, articles = wiki.key >> 5, page_count(wiki, ARTICLE)
    place = unshuffle(key, index, articles)
    if uniform(key, place // _LARGEST_BOX) >= _BOXED_SHARE:
        return 0
    size = _LARGEST_BOX >> below(key + 1, place // _LARGEST_BOX, 7)
    first, count = place // size * size, 0
    for member in range(first, min(first + size, articles)):
        count = add_target(targets, count, _target(wiki, ARTICLE, shuffle(key, member, articles)))
    return count


@kernel
def _titles(wiki: Wiki) -> int:
    return wiki.starts[-1] - wiki.starts[REDIRECT + 1] + wiki.main_ordinals


@kernel
def _target(wiki: Wiki, kind: int, index: int) -> int:
    return link_target_id(wiki, wiki.starts[-1 if kind <= REDIRECT else kind] + ordinal_of(wiki, kind, index))
