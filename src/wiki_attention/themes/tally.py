"""The compiled count of the votes that an article's categories cast for seeds."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array, Growing, offsets_of, read_only
from wiki_attention.base.jit import helper, kernel
from wiki_attention.base.reporter import Advance
from wiki_attention.base.resources import ordered_map
from wiki_attention.store.snapshot import Links
from wiki_attention.themes.category_votes import CategoryVotes, Rank
from wiki_attention.themes.walk import WHOLE
from wiki_attention.themes.weights import NO_THEME

_BATCH_ARTICLES = 2**16
# Themes whose votes differ by less than a millionth are tied; shares are rounded down.
_TIE = 10**6
_DECIDED = int(Rank.DECIDED)


class _Tally(NamedTuple):
    """Room for one article's votes. It is all zeros between articles."""

    by_seed: Array
    by_theme: Array
    voted: Array  # The seeds that have votes, in order.
    seed_themes: Array


@helper
def _may_vote(votes: CategoryVotes, category: int, theme: int, tally: _Tally) -> bool:
    """Tell whether a category votes for a seed of the chosen theme. With none chosen, every category may vote."""
    if theme == NO_THEME:
        return True
    for entry in range(votes.offsets[category], votes.offsets[category + 1]):
        if tally.seed_themes[votes.seeds[entry]] == theme:
            return True
    return False


@helper
def _cast(votes: CategoryVotes, category: int, theme: int, strength: int, tally: _Tally, voted: int) -> int:
    """Add a category's votes to the tally, and return how many seeds now have any."""
    for entry in range(votes.offsets[category], votes.offsets[category + 1]):
        seed = votes.seeds[entry]
        if theme != NO_THEME and tally.seed_themes[seed] != theme:
            continue
        if tally.by_seed[seed] == 0:
            at = voted
            while at and tally.voted[at - 1] > seed:
                tally.voted[at] = tally.voted[at - 1]
                at -= 1
            tally.voted[at] = seed
            voted += 1
        tally.by_seed[seed] += votes.shares[entry] * strength
    return voted


@helper
def _keep_winners(tally: _Tally, voted: int) -> float:
    """Drop the seeds of all but the leading themes, and return what the rest must be divided by."""
    seed_themes, most, kept = tally.seed_themes, 0, 0
    for at in range(voted):
        theme = seed_themes[tally.voted[at]]
        tally.by_theme[theme] += tally.by_seed[tally.voted[at]]
        most = max(most, tally.by_theme[theme])
    for at in range(voted):
        if tally.by_theme[seed_themes[tally.voted[at]]] < most - most // _TIE:
            tally.by_seed[tally.voted[at]] = 0
        kept += tally.by_seed[tally.voted[at]]
    for at in range(voted):
        tally.by_theme[seed_themes[tally.voted[at]]] = 0
    return kept / WHOLE


@kernel
def _count(
    offsets: Array,
    categories: Array,
    virtual: Array,
    chosen: Array,
    votes: CategoryVotes,
    winner_takes_all: bool,
    tally: _Tally,
    lengths: Array,
    seeds: Array,
    weights: Array,
) -> int:
    out = 0
    for article in range(len(lengths)):
        theme = chosen[article]
        rank, nearest = votes.ranks[virtual[article]], votes.depths[virtual[article]]
        for link in range(offsets[article], offsets[article + 1]):
            own_rank, depth = votes.ranks[categories[link]], votes.depths[categories[link]]
            is_ahead = own_rank > rank or (own_rank == rank and depth < nearest)
            if is_ahead and _may_vote(votes, categories[link], theme, tally):
                rank, nearest = own_rank, depth
        voted, strengths = 0, 0
        for link in range(offsets[article] - 1, offsets[article + 1]):
            category = categories[link] if link >= offsets[article] else virtual[article]
            if votes.ranks[category] == rank and _may_vote(votes, category, theme, tally):
                strength = votes.strengths[votes.depths[category] - nearest]
                voted, strengths = _cast(votes, category, theme, strength, tally, voted), strengths + strength
        has_winners = theme != NO_THEME or (winner_takes_all and rank != _DECIDED)
        divisor = _keep_winners(tally, voted) if has_winners else 0.0

        first, left = out, WHOLE
        for at in range(voted):
            seed = tally.voted[at]
            weight = int(tally.by_seed[seed] / divisor) if has_winners else tally.by_seed[seed] // strengths
            tally.by_seed[seed] = 0
            if weight:
                seeds[out], weights[out] = seed, weight
                out, left = out + 1, left - weight
        weights[first] += left  # What rounding down lost: a few parts in a billion.
        lengths[article] = out - first
    return out


def vote_batches(
    links: Links,
    virtual: Array,
    chosen: Array,
    votes: CategoryVotes,
    seed_themes: Array,
    winner_takes_all: bool,
    threads: int,
) -> Iterator[tuple[Array, Array, Array]]:
    """Yield for each batch of articles how many seeds each has, those seeds, and their weights.

    `virtual` gives each article one more category, of a rank above 0, so that every article has a vote. `chosen`
    gives it the one theme whose seeds may get votes, or NO_THEME.
    """
    entries = (np.diff(votes.offsets) * (votes.ranks > 0)).astype(np.uint16)
    categories, offsets = read_only(links.targets), read_only(links.offsets)

    def count_batch(start: int) -> tuple[Array, Array, Array]:
        own, bounds = virtual[start : start + _BATCH_ARTICLES], offsets[start : start + _BATCH_ARTICLES + 1]
        room = int(entries[categories[bounds[0] : bounds[-1]]].sum() + entries[own].sum())
        lengths, seeds, weights = np.empty(len(own), np.int32), np.empty(room, np.uint16), np.empty(room, np.int32)
        by_seed, by_theme, voted = np.zeros((3, len(seed_themes)), np.int64)
        tally = _Tally(by_seed, by_theme, voted, seed_themes)
        size = _count(bounds, categories, own, chosen[start:], votes, winner_takes_all, tally, lengths, seeds, weights)
        return lengths, seeds[:size], weights[:size]

    return ordered_map(count_batch, range(0, len(virtual), _BATCH_ARTICLES), threads)


def join_votes(batches: Iterable[tuple[Array, Array, Array]], advance: Advance) -> tuple[Links, Array]:
    """Join the batches into each article's seeds, and their weights."""
    columns = Growing(np.int32), Growing(np.uint16), Growing(np.int32)
    for batch in batches:
        for column, values in zip(columns, batch, strict=True):
            column.append(values)
        advance(len(batch[0]))
    lengths, seeds, weights = (column.finish() for column in columns)
    return Links(offsets_of(lengths), seeds), weights
