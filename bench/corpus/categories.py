"""The category graph.

Generated categories are nodes: hidden ones, then those of WikiProjects, then topical ones in levels
below the seeds. A subject is a position from 0 to 1 along every level, and most links stay near theirs.
No link leads up by more than one level, so a category's level is its distance from the nearest seed.
"""

from typing import NamedTuple

import numpy as np

from bench.corpus.kernel import Ints, below, draw, kernel, poisson, shuffle, uniform, unshuffle
from bench.corpus.wiki import (
    ARTICLE,
    BIRTH_YEARS,
    CATEGORY,
    FIRST_BIRTH_YEAR,
    FIRST_SEED,
    HIDDEN_CATEGORIES,
    KINDS,
    LIVING_PEOPLE,
    MAIN_PAGE,
    NAMED,
    SEEDS,
    TALK,
    Wiki,
    key_of,
    page_count,
)  # fmt: skip

MAX_LINKS = 256
_LEVELS = 13
_SEED_COUNT = len(SEEDS)
_TABLE = 4096
_HIDDEN_SHARE, _PROJECT_SHARE = 0.014, 0.16
_TRACKING = np.array([kind.tracking for kind in KINDS], dtype=np.float64)


class Graph(NamedTuple):
    hidden: int
    level_starts: Ints
    """The first node of level 1, 2 and so on. Nodes below these and above `hidden` are WikiProjects'."""
    level_of_draw: Ints
    seed_at: Ints


def make_graph(wiki: Wiki) -> Graph:
    nodes = page_count(wiki, CATEGORY)
    hidden = 1 + int(nodes * _HIDDEN_SHARE)
    first_topical = hidden + int(nodes * _PROJECT_SHARE)
    levels = np.arange(1, _LEVELS + 1)
    shares = np.exp(-0.5 * (np.log(levels / wiki.shape.depth) / 0.38) ** 2) + 0.002
    shares /= shares.sum()
    sizes = 1 + (shares * (nodes - first_topical - _LEVELS)).astype(np.int64)
    sizes[sizes.argmax()] += nodes - first_topical - sizes.sum()
    rng = np.random.default_rng(wiki.key)
    seed_shares = rng.lognormal(0, 1.2, len(SEEDS))
    return Graph(
        hidden=hidden,
        level_starts=first_topical + np.cumsum([0, *sizes]),
        level_of_draw=rng.choice([0, *levels], _TABLE, p=[0.01, *shares * 0.99]),
        seed_at=np.sort(rng.choice(len(SEEDS), _TABLE, p=seed_shares / seed_shares.sum())),
    )


@kernel
def is_hidden(wiki: Wiki, graph: Graph, index: int) -> bool:
    return _node_of(wiki, index) < graph.hidden


@kernel
def link_target_id(wiki: Wiki, place: int) -> int:
    """The id in linktarget of a place among all pages. The main namespace's ordinals come after them."""
    return 1 + shuffle(wiki.key >> 3, place, wiki.starts[-1] + wiki.main_ordinals)


@kernel
def fill_categories(targets: Ints, wiki: Wiki, graph: Graph, kind: int, index: int) -> int:
    """Fill `targets` with the sorted link target ids of a page's categories, and return their number."""
    key = draw(key_of(wiki, kind, index), 10)
    count = 0
    if kind == ARTICLE:
        count = _add_topics(targets, wiki, graph, key)
        # No seed is left empty, though the wiki be small and some of these be disambiguation pages.
        if index < 5 * _SEED_COUNT:
            count = add_target(targets, count, _named(wiki, FIRST_SEED + index % _SEED_COUNT))
    elif kind == CATEGORY:
        count = _add_parents(targets, wiki, graph, key, _node_of(wiki, index))
    elif kind == NAMED and index != MAIN_PAGE:
        count = add_target(targets, 0, _topical(wiki, graph, below(key, 0, 4), uniform(key, 1)))
    key = draw(key, 1000)
    for link in range(poisson(key, 0, _TRACKING[kind] * 2 * uniform(key, 1))):
        nodes = graph.level_starts[0] if kind >= TALK else graph.hidden
        # A few tracking categories hold most pages.
        node = int(nodes ** (uniform(key, link + 2) ** 2.7)) - 1
        count = add_target(targets, count, _node_target(wiki, node if kind < TALK else nodes - 1 - node))
    return count


@kernel
def _add_topics(targets: Ints, wiki: Wiki, graph: Graph, key: int) -> int:
    count = 0
    if uniform(key, 0) < 0.28:
        count = add_target(targets, count, _named(wiki, FIRST_BIRTH_YEAR + below(key, 1, BIRTH_YEARS)))
        if uniform(key, 0) < 0.15:
            count = add_target(targets, count, _named(wiki, LIVING_PEOPLE))
    subject = uniform(key, 2)
    mean = wiki.shape.categories * (0.4 - 0.6 * np.log(1 - uniform(key, 3)))
    for link in range(min(poisson(key, 4, mean), MAX_LINKS // 2)):
        link_key = draw(key, 5 + link)
        level = graph.level_of_draw[below(link_key, 0, _TABLE)]
        # Rounding positions to grids of all sizes gives categories of all sizes.
        grid = 2.0 ** (7 + below(link_key, 1, 18))
        position = np.floor(_near(wiki, link_key, subject) * grid) / grid
        count = add_target(targets, count, _topical(wiki, graph, level, position))
    return count


@kernel
def _add_parents(targets: Ints, wiki: Wiki, graph: Graph, key: int, node: int) -> int:
    starts = graph.level_starts
    if node < graph.hidden:
        count = add_target(targets, 0, _named(wiki, HIDDEN_CATEGORIES))
        return add_target(targets, count, _topical(wiki, graph, 0, uniform(key, 0))) if node % 8 == 0 else count
    if node < starts[0]:
        return add_target(targets, 0, _node_target(wiki, graph.hidden + below(key, 0, starts[0] - graph.hidden)))
    level = 1
    while node >= starts[level]:
        level += 1
    subject = (node - starts[level - 1] + 0.5) / (starts[level] - starts[level - 1])
    count = add_target(targets, 0, _topical(wiki, graph, level - 1, subject))
    for link in range(poisson(key, 0, 2.0)):
        link_key = draw(key, 1 + link)
        # A parent on the level above can bring other seeds. One on the same or the next can close a cycle.
        step = -1 if uniform(link_key, 0) < wiki.shape.ties else below(link_key, 1, 2)
        parent_level = min(level + step, _LEVELS)
        count = add_target(targets, count, _topical(wiki, graph, parent_level, _near(wiki, link_key, subject)))
    return count


@kernel
def _near(wiki: Wiki, key: int, subject: float) -> float:
    reach = 1 if uniform(key, 2) < wiki.shape.drift else 0.004
    return (subject + reach * (uniform(key, 3) - 0.5) + 1) % 1


@kernel
def _topical(wiki: Wiki, graph: Graph, level: int, position: float) -> int:
    if level == 0:
        return _named(wiki, FIRST_SEED + graph.seed_at[int(position * _TABLE)])
    start, stop = graph.level_starts[level - 1], graph.level_starts[level]
    return _node_target(wiki, start + int(position * (stop - start)))


@kernel
def _named(wiki: Wiki, index: int) -> int:
    return link_target_id(wiki, wiki.starts[NAMED] + index)


@kernel
def _node_target(wiki: Wiki, node: int) -> int:
    return link_target_id(wiki, wiki.starts[CATEGORY] + shuffle(wiki.key, node, page_count(wiki, CATEGORY)))


@kernel
def _node_of(wiki: Wiki, index: int) -> int:
    return unshuffle(wiki.key, index, page_count(wiki, CATEGORY))


@kernel
def add_target(targets: Ints, count: int, target: int) -> int:
    """Insert into a sorted set."""
    place = 0
    while place < count and targets[place] < target:
        place += 1
    if place < count and targets[place] == target:
        return count
    for later in range(count, place, -1):
        targets[later] = targets[later - 1]
    targets[place] = target
    return count + 1
