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

_BATCH_ARTICLES = 2**16
# Themes whose votes differ by less than a millionth are tied; shares are rounded down.
_TIE = 10**6
_DECIDED = int(Rank.DECIDED)


class _Tally(NamedTuple):
    by_seed: Array
    by_theme: Array
    voted: Array


@helper
def _cast(votes: CategoryVotes, category: int, strength: int, tally: _Tally, voted: int) -> int:
    for entry in range(votes.offsets[category], votes.offsets[category + 1]):
        seed = votes.seeds[entry]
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
def _keep_winners(tally: _Tally, voted: int, seed_themes: Array) -> float:
    """Drop the seeds of all but the leading themes. Gives what the rest must be divided by."""
    most, kept = 0, 0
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
    defaults: Array,
    votes: CategoryVotes,
    seed_themes: Array,
    winner_takes_all: bool,
    tally: _Tally,
    lengths: Array,
    seeds: Array,
    weights: Array,
) -> int:
    out = 0
    for article in range(len(lengths)):
        rank, nearest = votes.ranks[defaults[article]], votes.depths[defaults[article]]
        for link in range(offsets[article], offsets[article + 1]):
            own_rank, depth = votes.ranks[categories[link]], votes.depths[categories[link]]
            if own_rank > rank or (own_rank == rank and depth < nearest):
                rank, nearest = own_rank, depth
        voted, strengths = 0, 0
        for link in range(offsets[article] - 1, offsets[article + 1]):
            category = categories[link] if link >= offsets[article] else defaults[article]
            if votes.ranks[category] == rank:
                strength = votes.strengths[votes.depths[category] - nearest]
                voted, strengths = _cast(votes, category, strength, tally, voted), strengths + strength
        has_winners = winner_takes_all and rank != _DECIDED
        divisor = _keep_winners(tally, voted, seed_themes) if has_winners else 0.0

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
    links: Links, defaults: Array, votes: CategoryVotes, seed_themes: Array, winner_takes_all: bool, threads: int
) -> Iterator[tuple[Array, Array, Array]]:
    """For each run of articles: how many seeds each has, those seeds, and their weights.

    `defaults` gives each article one more category, of a rank above 0, so that every article has a vote.
    """
    entries = (np.diff(votes.offsets) * (votes.ranks > 0)).astype(np.uint16)
    categories, offsets = read_only(links.targets), read_only(links.offsets)

    def count_batch(start: int) -> tuple[Array, Array, Array]:
        own, bounds = defaults[start : start + _BATCH_ARTICLES], offsets[start : start + _BATCH_ARTICLES + 1]
        room = int(entries[categories[bounds[0] : bounds[-1]]].sum() + entries[own].sum())
        lengths, seeds, weights = np.empty(len(own), np.int32), np.empty(room, np.uint16), np.empty(room, np.int32)
        tally = _Tally(*np.zeros((3, len(seed_themes)), np.int64))
        size = _count(bounds, categories, own, votes, seed_themes, winner_takes_all, tally, lengths, seeds, weights)
        return lengths, seeds[:size], weights[:size]

    return ordered_map(count_batch, range(0, len(defaults), _BATCH_ARTICLES), threads)


def join_votes(batches: Iterable[tuple[Array, Array, Array]], advance: Advance) -> tuple[Links, Array]:
    """Each article's seeds, and their weights."""
    columns = Growing(np.int32), Growing(np.uint16), Growing(np.int32)
    for pieces in batches:
        for column, piece in zip(columns, pieces, strict=True):
            column.append(piece)
        advance(len(pieces[0]))
    lengths, seeds, weights = (column.finish() for column in columns)
    return Links(offsets_of(lengths), seeds), weights
