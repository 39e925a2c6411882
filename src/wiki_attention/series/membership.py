"""Which articles a theme or a seed holds, and how much of each."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, expand_ranges, numbers, run_starts
from wiki_attention.base.errors import UsageError
from wiki_attention.base.near import near_matches
from wiki_attention.base.resources import ordered_map
from wiki_attention.formats.pasted import parse_categories
from wiki_attention.statistics.order import highest
from wiki_attention.themes.theme_file import OTHER
from wiki_attention.themes.walk import WHOLE
from wiki_attention.themes.weights import EXCLUDED, Weights
from wiki_attention.workspace import THEME_FILES_KEPT, Workspace

OTHER_PAGES = "(other pages)"

_SAMPLE_STEP, _CHUNK = 64, 2**16


class Members(NamedTuple):
    """An entry for each pair of an article and a seed, in order of article. Weights are out of WHOLE."""

    articles: Array
    seeds: Array
    weights: Array

    @classmethod
    def among(cls, weights: Weights, articles: Array) -> "Members":
        """Give every entry of those articles."""
        links = weights.article_seeds
        entries, owners = expand_ranges(links.offsets[articles], links.offsets[articles + 1])
        return cls(articles[owners], links.targets[entries], weights.article_weights[entries])

    def take(self, entries: Array) -> "Members":
        return Members(self.articles[entries], self.seeds[entries], self.weights[entries])

    def within(self, seeds: slice) -> "Members":
        return self.take((self.seeds >= seeds.start) & (self.seeds < seeds.stop))

    def merged(self) -> "Members":
        """Give one entry for each article, with its whole weight, under its heaviest seed."""
        firsts = run_starts(self.articles)
        keyed = self.weights.astype(np.int64) << 16 | (0xFFFF - self.seeds)
        heaviest = 0xFFFF - (np.maximum.reduceat(keyed, firsts) & 0xFFFF)
        return Members(self.articles[firsts], heaviest, np.add.reduceat(self.weights, firsts, dtype=np.int64))


def members_by_seed(workspace: Workspace, theme: str) -> list[tuple[Array, Array]]:
    """Give the articles of each of a theme's seeds, in order, with their weights. They are cached."""
    weights = workspace.weights
    number, seeds = weights.themes_and_other.index(theme), weights.seeds_of(theme)
    # Only Other holds the articles that were made since the snapshot.
    new = [len(workspace.snapshot.articles), sorted(workspace.exclusions.articles)] if theme == OTHER else []
    entry = workspace.cache.entry("members", str(number), weights.key, new, keep=THEME_FILES_KEPT)
    table = entry.table(lambda: _by_seed(weights, seeds, workspace.resources.workers))
    return [(numbers(articles.values), numbers(own.values)) for articles, own in zip(*table.columns, strict=True)]


def _by_seed(weights: Weights, seeds: slice, threads: int) -> pa.Table:
    """Make a row for each seed, with the lists of its `articles` and their `weights`."""
    links, amounts = weights.article_seeds, weights.article_weights

    def search(first: int) -> Members:
        offsets = links.offsets[first : first + _CHUNK + 1]
        own = links.targets[offsets[0] : offsets[-1]]
        entries = offsets[0] + np.flatnonzero((own >= seeds.start) & (own < seeds.stop))
        articles = first - 1 + offsets.searchsorted(entries, "right")
        return Members(articles.astype(np.int32), links.targets[entries], amounts[entries])

    parts = ordered_map(search, range(0, len(links.offsets), _CHUNK), threads)
    found = Members(*map(np.concatenate, zip(*parts, strict=True)))
    found = found.take(np.argsort(found.seeds, kind="stable"))
    offsets = found.seeds.searchsorted(np.arange(seeds.start, seeds.stop + 1, dtype=found.seeds.dtype))
    return pa.table(
        {name: pa.LargeListArray.from_arrays(offsets, getattr(found, name)) for name in ("articles", "weights")}
    )


def leading_members(
    workspace: Workspace, seeds: slice, scores: Array, count: int, articles: Array | None
) -> tuple[Members, Array]:
    """Find the articles of those seeds with the highest weighted scores above zero: their merged entries and scores.

    Scores are by article number, or beside `articles`. A weight is at most 1, so only articles with high scores are
    looked at, and more until no other could win.
    """
    titles, thresholds = workspace.snapshot.articles["title"], np.sort(scores[::_SAMPLE_STEP])[::-1]
    place = count
    while True:
        threshold = max(0, thresholds[place]) if place < len(thresholds) else 0
        rows = np.flatnonzero(scores > threshold)
        high = rows if articles is None else articles[rows]
        members = Members.among(workspace.weights, high).within(seeds).merged()
        weighted = scores[rows[high.searchsorted(members.articles)]] * (members.weights / WHOLE)
        best = highest(weighted, count, titles, members.articles)
        if threshold == 0 or (len(best) == count and weighted[best[-1]] > threshold):
            return members.take(best), weighted[best]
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
