"""The chunks of the wiki's month, in the order of their titles."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from bench.corpus.kernel import packed
from bench.corpus.view_rows import Month, Rows, sample_rows
from bench.corpus.wiki import (
    ARTICLE,
    KINDS,
    MAIN_PAGE,
    NAMED,
    Wiki,
    id_of,
    ordinal_count,
    ordinals_around,
    split,
)  # fmt: skip
from wiki_attention.demo.writers.pageviews import ACCESS_METHODS
from wiki_attention.demo.writers.server import NAMESPACES

_CHUNK = 400_000
# Views in a month at full size.
_FIXED_TITLES = {"-": 30e6, "Main_Page": 150e6, "Special:Search": 45e6, "Special:Random": 2e6}
_ACCESS_SHARES = dict(zip(ACCESS_METHODS, (0.4, 0.57, 0.03), strict=True))
_IDS_WITHOUT_TITLE = 300_000


def plan_month(wiki: Wiki, month: Month, scale: float) -> Iterator[Callable[[], Rows]]:
    prefixes = {
        f"{NAMESPACES[kind.namespace].replace(' ', '_')}:": number
        for number, kind in enumerate(KINDS)
        if kind.namespace and kind.views
    }
    for part in ordinals_around(wiki, ARTICLE, [*prefixes, *_FIXED_TITLES]):
        if isinstance(part, range):
            yield from (partial(sample_rows, wiki, month, ARTICLE, "", ordinals) for ordinals in split(part, _CHUNK))
        elif part in prefixes:
            for ordinals in split(range(ordinal_count(wiki, prefixes[part])), _CHUNK):
                yield partial(sample_rows, wiki, month, prefixes[part], part, ordinals)
        else:
            yield partial(_fixed_rows, wiki, month, part, scale)


def _fixed_rows(wiki: Wiki, month: Month, title: str, scale: float) -> Rows:
    rng = np.random.default_rng([month.key, len(title)])
    page_id = id_of(wiki, NAMED, MAIN_PAGE) if title == "Main_Page" and not month.idless else "null"
    shares = {"desktop": 1} if month.idless else _ACCESS_SHARES
    means = {f"{title} {page_id} {access}": _FIXED_TITLES[title] * scale * share for access, share in shares.items()}
    if title == "-" and not month.idless:
        ids = rng.integers(1, wiki.ids, int(_IDS_WITHOUT_TITLE * scale))
        means |= {f"- {page_id} desktop": 2 for page_id in ids.tolist()}
    keys = np.array(sorted(means))
    counts = rng.poisson(np.outer([means[key] for key in keys], month.day_shares)).astype(np.int32)
    viewed = counts.any(axis=1)
    return Rows(packed(keys[viewed].tolist()), counts[viewed])
