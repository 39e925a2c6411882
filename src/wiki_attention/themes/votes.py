"""The compiled count of the votes that an article's categories cast for seeds."""

from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array, Growing, offsets_of, read_only
from wiki_attention.base.jit import helper, kernel
from wiki_attention.base.reporter import Advance
from wiki_attention.base.resources import ordered_map
from wiki_attention.store.snapshot import Links
from wiki_attention.themes.ballots import Ballots
from wiki_attention.themes.walk import WHOLE

_BATCH_ARTICLES = 2**16
# Themes whose votes differ by less than a millionth are tied; shares are rounded down.
_TIE = 10**6


class _Tally(NamedTuple):
    by_seed: Array
    by_theme: Array
    voted: Array


@helper
def _cast(ballots: Ballots, category: int, tally: _Tally, voted: int) -> int:
    for entry in range(ballots.offsets[category], ballots.offsets[category + 1]):
        seed = ballots.seeds[entry]
        if tally.by_seed[seed] == 0:
            at = voted
            while at and tally.voted[at - 1] > seed:
                tally.voted[at] = tally.voted[at - 1]
                at -= 1
            tally.voted[at] = seed
            voted += 1
        tally.by_seed[seed] += ballots.shares[entry] * ballots.strengths[category]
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
    ballots: Ballots,
    seed_themes: Array,
    winner_takes_all: bool,
    tally: _Tally,
    lengths: Array,
    seeds: Array,
    weights: Array,
) -> int:
    out = 0
    for article in range(len(lengths)):
        rank = ballots.ranks[defaults[article]]
        for link in range(offsets[article], offsets[article + 1]):
            rank = max(rank, ballots.ranks[categories[link]])
        voted, strength = 0, 0
        for link in range(offsets[article] - 1, offsets[article + 1]):
            category = categories[link] if link >= offsets[article] else defaults[article]
            if ballots.ranks[category] == rank:
                voted = _cast(ballots, category, tally, voted)
                strength += ballots.strengths[category]
        divisor = _keep_winners(tally, voted, seed_themes) if winner_takes_all else 0.0

        first, left = out, WHOLE
        for at in range(voted):
            seed = tally.voted[at]
            weight = int(tally.by_seed[seed] / divisor) if winner_takes_all else tally.by_seed[seed] // strength
            tally.by_seed[seed] = 0
            if weight:
                seeds[out], weights[out] = seed, weight
                out, left = out + 1, left - weight
        weights[first] += left  # What rounding down lost: a few parts in a billion.
        lengths[article] = out - first
    return out


def count_votes(
    links: Links,
    defaults: Array,
    ballots: Ballots,
    seed_themes: Array,
    *,
    winner_takes_all: bool,
    threads: int,
    advance: Advance,
) -> tuple[Links, Array]:
    """Each article's seeds and their weights. `defaults` gives each article one more category, of a rank
    above 0, so that every article has a vote."""
    entries = np.diff(ballots.offsets) * (ballots.ranks > 0)
    categories, offsets = read_only(links.targets), read_only(links.offsets)

    def count_batch(start: int) -> tuple[Array, Array, Array]:
        own_defaults, bounds = (
            defaults[start : start + _BATCH_ARTICLES],
            offsets[start : start + _BATCH_ARTICLES + 1],
        )
        room = int(entries[categories[bounds[0] : bounds[-1]]].sum() + entries[own_defaults].sum())
        lengths, seeds, weights = (
            np.empty(len(own_defaults), np.int32),
            np.empty(room, np.uint16),
            np.empty(room, np.int32),
        )
        tally = _Tally(*np.zeros((3, len(seed_themes)), np.int64))
        size = _count(
            bounds,
            categories,
            own_defaults,
            ballots,
            seed_themes,
            winner_takes_all,
            tally,
            lengths,
            seeds,
            weights,
        )
        return lengths, seeds[:size], weights[:size]

    columns = Growing(np.int32), Growing(np.uint16), Growing(np.int32)
    for pieces in ordered_map(count_batch, range(0, len(defaults), _BATCH_ARTICLES), threads):
        for column, piece in zip(columns, pieces, strict=True):
            column.append(piece)
        advance(len(pieces[0]))
    lengths, seeds, weights = (column.finish() for column in columns)
    return Links(offsets_of(lengths), seeds), weights
