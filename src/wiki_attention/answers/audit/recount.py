"""What the themes' totals would be under other rules. The votes are counted again; no view is read again."""

from dataclasses import replace
from typing import Any

import numpy as np

from wiki_attention.base.arrays import Array, offsets_of, run_starts
from wiki_attention.store.snapshot import Links
from wiki_attention.themes.categories import Kind, walk_from
from wiki_attention.themes.category_votes import CategoryVotes, Rank, votes_of_categories
from wiki_attention.themes.tally import vote_batches
from wiki_attention.themes.theme_file import ThemeRules
from wiki_attention.themes.walk import UNREACHED, WHOLE
from wiki_attention.themes.weights import NO_THEME
from wiki_attention.workspace import Workspace

NEVER = np.iinfo(np.int16).max


class Recount:
    """Counts the walk's votes again, and sums the views of the articles by theme."""

    def __init__(self, workspace: Workspace) -> None:
        self._weights, self._rules = workspace.weights, workspace.theme_file.rules
        self._threads = workspace.resources.workers
        weights = self._weights
        # A walk with a limit is the start of the one without.
        self._reach = walk_from(workspace.snapshot, weights.themes, weights.seeds, weights.kinds, None)
        can_vote = (self._reach.depths != UNREACHED) | (weights.kinds == Kind.BIOGRAPHY)
        self._links = _only(workspace.snapshot.article_categories, can_vote, len(weights.basis))
        self._votes = self._by_theme(self._rules)
        self.deepest = int(self._reach.depths.max(initial=0))

    def nearest_depths(self) -> Array:
        """Give each article the least depth of its categories whatever the limit, or NEVER."""
        depths = np.where(self._reach.depths == UNREACHED, NEVER, self._reach.depths).astype(np.int16)
        offsets = self._links.offsets
        nearest = np.minimum.reduceat(np.append(depths[self._links.targets], np.int16(NEVER)), offsets[:-1])
        return np.where(offsets[1:] > offsets[:-1], nearest, NEVER)

    def theme_views(self, views: Array, **changes: Any) -> Array:
        """Sum the articles' `views` by theme, with Other last, once `changes` are made to the theme file's rules."""
        rules = replace(self._rules, **changes)
        votes = self._by_theme(rules) if changes.keys() & {"biographies", "depth_decay"} else self._votes
        themes = len(self._weights.themes) + 1
        return self._count(views, self._limited(votes, rules.depth), themes, rules.winner_takes_all)

    def tied_views(self, views: Array) -> float:
        """Sum the views that go through a category which is as near to one theme as to another."""
        is_tied = np.diff(self._votes.offsets) > 1
        votes = self._votes._replace(
            offsets=np.arange(len(is_tied) + 1),
            seeds=is_tied.astype(np.uint16),
            shares=np.full(len(is_tied), WHOLE, np.int32),
        )
        return float(self._count(views, self._limited(votes, self._rules.depth), 2, False)[1])

    def _by_theme(self, rules: ThemeRules) -> CategoryVotes:
        """Give votes that name themes in place of seeds, which are quicker to count."""
        weights = self._weights
        votes = votes_of_categories(self._reach, weights.kinds, rules, weights.seeds)
        categories = np.repeat(np.arange(len(votes.ranks)), np.diff(votes.offsets))
        themes = weights.seed_themes[votes.seeds]
        firsts = run_starts(categories << 32 | themes)
        return votes._replace(
            offsets=offsets_of(np.bincount(categories[firsts], minlength=len(votes.ranks))),
            seeds=themes[firsts].astype(np.uint16),
            shares=np.add.reduceat(votes.shares, firsts, dtype=np.int32),
        )

    def _limited(self, votes: CategoryVotes, depth: int | None) -> CategoryVotes:
        ranks = votes.ranks.copy()
        if depth is not None:
            ranks[np.flatnonzero(self._reach.depths > depth)] = Rank.SILENT
        return votes._replace(ranks=ranks)

    def _count(self, views: Array, votes: CategoryVotes, choices: int, winner_takes_all: bool) -> Array:
        virtual, any_theme = (
            np.full(len(views), len(votes.ranks) - 1, np.int32),
            np.full(len(views), NO_THEME, np.int16),
        )
        totals, done = np.zeros(choices), 0
        for lengths, chosen, weights in vote_batches(
            self._links, virtual, any_theme, votes, np.arange(choices), winner_takes_all, self._threads
        ):
            own, done = views[done : done + len(lengths)], done + len(lengths)
            totals += np.bincount(chosen, np.repeat(own, lengths) * weights, choices)
        return totals / WHOLE


def _only(links: Links, is_kept: Array, count: int) -> Links:
    """Keep the links to some categories, for `count` articles. Those made since the snapshot have none."""
    kept = np.flatnonzero(is_kept[links.targets])
    return Links(
        np.pad(np.searchsorted(kept, links.offsets), (0, count + 1 - len(links.offsets)), "edge"), links.targets[kept]
    )
