"""From scored pairs of bursts to stories, by average linkage."""

from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array

DAYS_AROUND = 28  # A pair's score looks so far to each side of the day on which its later burst begins.

_GREATEST_ODDS = 10  # A surer pair counts as this, so that it cannot outweigh any number of unlikely ones.

METHOD = (
    "Each pair of bursts that overlap was given a probability of being one story, from the pages' daily views in the "
    "weeks around, the words of their titles, descriptions and categories, their links where those were known, the "
    "number of bursts at the time, and the other bursts that resembled both. "
    f"Groups of bursts were joined while the mean odds between them, each at most {_GREATEST_ODDS} and weighted by "
    "excess, were at least even. A story's excess is its articles' views above their baselines from before it."
)


class Pairs(NamedTuple):
    """Pairs of bursts, each with the odds that they are one story."""

    later: Array
    earlier: Array
    odds: Array
    shapes: Array  # How far the two had their excess on the same days, from 0 to 1.

    def take(self, kept: Array) -> "Pairs":
        return Pairs(*(column[kept] for column in self))


NO_PAIRS = Pairs(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0), np.empty(0))


def merge(pairs: Pairs, excess: Array) -> Array:
    """Give each burst the number of one burst of its story. The bursts are numbered as in `excess`.

    Two groups join while the average odds of the pairs between them are even or better, the likeliest first.
    Each burst counts by its excess, so small pages cannot chain two stories together. An unlisted pair counts as 0.
    """
    count, sizes = len(excess), excess.clip(min=1).astype(np.float64)
    parents, later, earlier = np.arange(count), pairs.later, pairs.earlier
    sums: Array = pairs.odds.clip(max=_GREATEST_ODDS) * sizes[later] * sizes[earlier]
    while len(sums):
        # Joining never raises a group's best average, so all groups that are each other's best can join at once,
        # and a group with no likely partner is finished.
        averages = sums / (sizes[later] * sizes[earlier])
        likely = np.flatnonzero(averages >= 1)
        likely = likely[np.argsort(-averages[likely], kind="stable")]
        best, order = np.full(count, len(likely)), np.arange(len(likely))
        for side in (later, earlier):
            np.minimum.at(best, side[likely], order)
        mutual = likely[(best[later[likely]] == order) & (best[earlier[likely]] == order)]
        parents[later[mutual]] = earlier[mutual]
        sizes[earlier[mutual]] += sizes[later[mutual]]

        kept = (best[later] < len(likely)) & (best[earlier] < len(likely)) & (parents[later] != parents[earlier])
        ends = parents[later[kept]], parents[earlier[kept]]
        joined, places = np.unique(np.maximum(*ends) * count + np.minimum(*ends), return_inverse=True)
        (later, earlier), sums = np.divmod(joined, count), np.bincount(places, sums[kept])
    while (parents != parents[parents]).any():
        parents = parents[parents]
    return parents
