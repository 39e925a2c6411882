"""Which articles a theme or a seed holds, and how much of each."""

from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array, expand_ranges, run_starts
from wiki_attention.themes.theme_file import OTHER
from wiki_attention.themes.weights import Weights


class Members(NamedTuple):
    """An entry for each pair of an article and a seed, in order of article. Weights are out of WHOLE."""

    articles: Array
    seeds: Array
    weights: Array

    @classmethod
    def of(cls, weights: Weights, seeds: slice) -> "Members":
        links = weights.article_seeds
        entries = np.flatnonzero((links.targets >= seeds.start) & (links.targets < seeds.stop))
        articles = np.searchsorted(links.offsets, entries.astype(links.offsets.dtype), "right") - 1
        return cls(articles, links.targets[entries], weights.article_weights[entries])

    def merged(self) -> "Members":
        """An entry for each article, with its whole weight, under its heaviest seed."""
        firsts = run_starts(self.articles)
        keyed = self.weights.astype(np.int64) << 16 | (0xFFFF - self.seeds)
        heaviest = 0xFFFF - (np.maximum.reduceat(keyed, firsts) & 0xFFFF)
        return Members(self.articles[firsts], heaviest, np.add.reduceat(self.weights, firsts, dtype=np.int64))


def main_themes(weights: Weights, articles: Array) -> list[str]:
    """The theme with most of each article's weight; of equals, the first in the theme file."""
    links, names = weights.article_seeds, [*weights.themes, OTHER, weights.seed_titles[weights.excluded]]
    entries, owners = expand_ranges(links.offsets[articles], links.offsets[articles + 1])
    shares = np.zeros((len(articles), len(names)), np.int64)
    np.add.at(shares, (owners, weights.seed_themes[links.targets[entries]]), weights.article_weights[entries])
    return [names[theme] for theme in shares.argmax(axis=1)]
