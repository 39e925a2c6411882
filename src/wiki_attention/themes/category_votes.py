"""Which seeds each category votes for, and whose votes count."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array, offsets_of
from wiki_attention.store.snapshot import Links
from wiki_attention.themes.categories import Kind
from wiki_attention.themes.theme_file import ThemeRules
from wiki_attention.themes.walk import UNREACHED, WHOLE, Reach
from wiki_attention.themes.weights import BIOGRAPHIES, Seed

_FULL_STRENGTH = 2**16


class Rank(IntEnum):
    """Of an article's categories, only those of the highest rank vote."""

    SILENT = 0
    OTHER = 1
    BIOGRAPHY = 2
    FALLBACK = 3
    TOPIC = 4
    ALWAYS_BIOGRAPHY = 5
    DECIDED = 6  # By a table, or by `exclude`.


class CategoryVotes(NamedTuple):
    """The votes of the snapshot's categories, and then of virtual ones, which stand for a rule or a table's row."""

    ranks: Array
    depths: Array
    offsets: Array  # Into the next two.
    seeds: Array
    shares: Array
    strengths: Array  # By how much deeper a category is than the article's nearest.


def votes_of_categories(reach: Reach, kinds: Array, rules: ThemeRules, seeds: list[Seed]) -> CategoryVotes:
    """Give each category its votes. The last is a virtual one that votes for Other."""
    reached = np.where(kinds == Kind.TOPIC, Rank.TOPIC, Rank.FALLBACK)
    ranks = np.where(reach.depths == UNREACHED, Rank.SILENT, reached)
    strengths = np.maximum(1, _FULL_STRENGTH * rules.depth_decay ** np.arange(reach.depths.max(initial=0) + 1))
    lengths, voted, shares = np.diff(reach.seeds.offsets), reach.seeds.targets, reach.shares
    if rules.people_theme:
        markers = np.flatnonzero(kinds == Kind.BIOGRAPHY)
        ranks[markers] = Rank.ALWAYS_BIOGRAPHY if rules.biographies == "always" else Rank.BIOGRAPHY
        lengths[markers] = 1
        people = seeds.index(Seed(rules.people_theme, BIOGRAPHIES))
        voted = np.insert(voted, reach.seeds.offsets[markers], people)
        shares = np.insert(shares, reach.seeds.offsets[markers], WHOLE)
    real = CategoryVotes(
        ranks, reach.depths.clip(min=0), offsets_of(lengths), voted, shares, strengths.round().astype(np.int64)
    )
    return with_virtual(real, Rank.OTHER, *whole_votes([len(seeds)]))


def whole_votes(seeds: Sequence[int] | Array) -> tuple[Links, Array]:
    """Give the seeds and shares of categories that each vote for one of `seeds` alone."""
    return Links(np.arange(len(seeds) + 1), np.array(seeds)), np.full(len(seeds), WHOLE)


def with_virtual(votes: CategoryVotes, rank: Rank, seeds: Links, shares: Array) -> CategoryVotes:
    """Add virtual categories, numbered after the rest."""
    count = len(seeds.offsets) - 1
    return CategoryVotes(
        np.append(votes.ranks, np.full(count, rank, np.int8)).astype(np.int8),
        np.append(votes.depths, np.zeros(count, np.int32)).astype(np.int32),
        np.append(votes.offsets, votes.offsets[-1] + seeds.offsets[1:]),
        np.append(votes.seeds, seeds.targets).astype(np.uint16),
        np.append(votes.shares, shares).astype(np.int32),
        votes.strengths,
    )
