"""Which articles a theme or a seed holds, and how much of each."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, expand_ranges, run_starts
from wiki_attention.base.errors import UsageError
from wiki_attention.base.near import near_matches
from wiki_attention.base.resources import ordered_map
from wiki_attention.formats.pasted import parse_categories
from wiki_attention.statistics.order import highest
from wiki_attention.themes.walk import WHOLE
from wiki_attention.themes.weights import EXCLUDED, Weights
from wiki_attention.workspace import Workspace

OTHER_PAGES = "(other pages)"

_SAMPLE_STEP, _CHUNK = 64, 2**16


class Members(NamedTuple):
    """An entry for each pair of an article and a seed, in order of article. Weights are out of WHOLE."""

    articles: Array
    seeds: Array
    weights: Array

    @classmethod
    def of(cls, weights: Weights, seeds: slice, threads: int) -> "Members":
        """Give every entry of those seeds."""
        links, amounts = weights.article_seeds, weights.article_weights

        def search(first: int) -> tuple[Array, Array, Array]:
            offsets = links.offsets[first : first + _CHUNK + 1]
            own = links.targets[offsets[0] : offsets[-1]]
            entries = offsets[0] + np.flatnonzero((own >= seeds.start) & (own < seeds.stop))
            return first - 1 + offsets.searchsorted(entries, "right"), links.targets[entries], amounts[entries]

        found = ordered_map(search, range(0, len(links.offsets), _CHUNK), threads)
        return cls(*map(np.concatenate, zip(*found, strict=True)))

    @classmethod
    def among(cls, weights: Weights, articles: Array) -> "Members":
        """Give every entry of those articles."""
        links = weights.article_seeds
        entries, owners = expand_ranges(links.offsets[articles], links.offsets[articles + 1])
        return cls(articles[owners], links.targets[entries], weights.article_weights[entries])

    def take(self, entries: Array) -> "Members":
        return Members(self.articles[entries], self.seeds[entries], self.weights[entries])

    def merged(self) -> "Members":
        """Give one entry for each article, with its whole weight, under its heaviest seed."""
        firsts = run_starts(self.articles)
        keyed = self.weights.astype(np.int64) << 16 | (0xFFFF - self.seeds)
        heaviest = 0xFFFF - (np.maximum.reduceat(keyed, firsts) & 0xFFFF)
        return Members(self.articles[firsts], heaviest, np.add.reduceat(self.weights, firsts, dtype=np.int64))


def leading_members(workspace: Workspace, seeds: slice, scores: Array, count: int) -> Members:
    """Find the articles of those seeds with the highest weighted scores above zero, and give their merged entries.

    A weight is at most 1, so only articles with high scores are looked at, and more until no other could win.
    """
    titles, thresholds = workspace.snapshot.articles["title"], np.sort(scores[::_SAMPLE_STEP])[::-1]
    place = count
    while True:
        threshold = max(0, thresholds[place]) if place < len(thresholds) else 0
        members = Members.among(workspace.weights, np.flatnonzero(scores > threshold))
        members = members.take((members.seeds >= seeds.start) & (members.seeds < seeds.stop)).merged()
        weighted = scores[members.articles] * (members.weights / WHOLE)
        best = highest(weighted, count, titles, members.articles)
        if threshold == 0 or (len(best) == count and weighted[best[-1]] > threshold):
            return members.take(best)
        place *= 8


def main_themes(weights: Weights, articles: Array) -> list[str]:
    """Name the theme with most of each article's weight; of equals, the first in the theme file."""
    names, members = [*weights.themes_and_other, EXCLUDED], Members.among(weights, articles)
    shares = np.zeros((len(articles), len(names)), np.int64)
    owners = np.cumsum(np.diff(members.articles, prepend=-1) != 0) - 1
    np.add.at(shares, (owners, weights.seed_themes[members.seeds]), members.weights)
    return [names[theme] for theme in shares.argmax(axis=1)]


def seeds_named(workspace: Workspace, theme: str | None, seed: str | None) -> slice:
    """Give the seed numbers of a theme, or of one seed."""
    weights = workspace.weights
    seeds = weights.seeds_of(weights.theme_named(theme)) if theme else slice(0, weights.other)
    if not seed:
        return seeds
    titles = weights.seed_titles[seeds]
    (wanted,) = parse_categories([seed], workspace.config.project, workspace.snapshot.namespaces)
    for title in (seed, wanted):
        if title in titles:
            return slice(seeds.start + titles.index(title), seeds.start + titles.index(title) + 1)
    near = " or ".join(near_matches([wanted], pa.array(titles))[0])
    raise UsageError(f"{wanted} is not a seed{f' of {theme}' if theme else ''}" + (near and f"; did you mean {near}?"))
