"""One breadth-first walk down the category graph, from all seeds together."""

from dataclasses import dataclass

import numpy as np

from wiki_attention.base.arrays import Array, expand_ranges, offsets_of, run_starts
from wiki_attention.store.snapshot import Links

# An article's weights are integers that add up to this, so sums are exact whatever their order.
# Every number up to 16 divides it, and so do most products of a few: common splits lose nothing.
WHOLE = 720_720 * 1_200
UNREACHED = -1

_BATCH_PAIRS = 2**18


@dataclass(frozen=True)
class Reach:
    """For each category, its distance from the nearest seeds, those seeds, and their shares of WHOLE."""

    depths: Array
    seeds: Links
    shares: Array  # Beside `seeds.targets`.


def walk(
    subcategories: Links,
    starts: Array,
    seeds: Array,
    seed_themes: Array,
    is_open: Array,
    max_depth: int | None,
) -> Reach:
    """Find each category's nearest seeds. Seed `seeds[n]` is the category `starts[n]`.

    Seeds are numbered theme by theme. The walk steps only into open categories, and never into one that it has
    been in: that ends cycles, and lets a specific seed keep its branch from a general one.
    """
    depths = np.full(len(is_open), UNREACHED, np.int32)
    unvisited = is_open.copy()
    levels: list[Array] = []
    frontier = np.sort(starts.astype(np.int64) << 32 | seeds)  # Pairs of a category and a seed.
    while len(frontier):
        depths[frontier >> 32], unvisited[frontier >> 32] = len(levels), False
        levels.append(frontier)
        if max_depth is not None and len(levels) > max_depth:
            break
        batches = np.split(frontier, range(_BATCH_PAIRS, len(frontier), _BATCH_PAIRS))
        frontier = _distinct(np.concatenate([_step(batch, subcategories, unvisited) for batch in batches]))

    pairs = np.sort(np.concatenate([np.empty(0, np.int64), *levels]))
    categories, nearest = pairs >> 32, pairs.astype(np.int32)
    offsets = offsets_of(np.bincount(categories, minlength=len(is_open)))
    return Reach(depths, Links(offsets, nearest), _split_ties(categories, seed_themes[nearest]))


def steps_back(subcategories: Links, depths: Array) -> Links:
    """Give each category the parents from which the walk stepped into it."""
    walked = np.flatnonzero(depths != UNREACHED)
    positions, owners = expand_ranges(subcategories.offsets[walked], subcategories.offsets[walked + 1])
    children, parents = subcategories.targets[positions], walked[owners]
    taken = depths[children] == depths[parents] + 1
    pairs = np.sort(children[taken].astype(np.int64) << 32 | parents[taken])
    return Links(offsets_of(np.bincount(pairs >> 32, minlength=len(depths))), pairs.astype(np.int32))


def _step(pairs: Array, subcategories: Links, unvisited: Array) -> Array:
    parents = pairs >> 32
    positions, owners = expand_ranges(subcategories.offsets[parents], subcategories.offsets[parents + 1])
    children = subcategories.targets[positions]
    new = unvisited[children]
    return _distinct(children[new].astype(np.int64) << 32 | pairs[owners[new]] & 0xFFFFFFFF)


def _distinct(values: Array) -> Array:
    values.sort()
    return values[run_starts(values)]


def _split_ties(categories: Array, themes: Array) -> Array:
    """Split each category equally between its themes, then between their seeds, so that more seeds win nothing."""
    firsts = run_starts(categories << 32 | themes)
    seeds_in_theme = np.diff(firsts, append=len(categories))
    tied_themes = np.bincount(categories[firsts])[categories[firsts]]
    return np.repeat(WHOLE // (tied_themes * seeds_in_theme), seeds_in_theme).astype(np.int32)
