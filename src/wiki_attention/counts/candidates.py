"""Which articles a ranking is of: all but the excluded ones, or those of a theme or a seed."""

from contextlib import suppress

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.errors import UsageError
from wiki_attention.counts.membership import Members, leading_members, seeds_named
from wiki_attention.counts.order import highest
from wiki_attention.counts.pages.selection import some_of
from wiki_attention.themes.walk import WHOLE
from wiki_attention.themes.weights import Weights
from wiki_attention.workspace import Workspace


class Candidates:
    def __init__(self, workspace: Workspace, theme: str | None, seed: str | None) -> None:
        self._workspace = workspace
        self._seeds = seeds_named(workspace, theme, seed) if theme or seed else None
        self.by_title = workspace.snapshots.current() is None
        self.weights = None if self.by_title else _weights_if_any(workspace)

    def highest(self, scores: Array, count: int) -> tuple[Array, Array | None]:
        """Rank the articles by score. Within a theme or a seed, scores are weighted, and the weights come too."""
        if self._seeds:
            members = leading_members(self._workspace, self._seeds, scores, count)
            return members.articles, members.weights / WHOLE
        titles = self._workspace.snapshot.articles["title"]
        if not self.weights:
            return highest(scores, count, titles), None
        articles = highest(scores, count + len(self._workspace.theme_file.rules.exclude), titles)
        members = Members.among(self.weights, articles)
        excluded = members.articles[members.seeds == self.weights.excluded]
        if len(excluded):
            self._workspace.reporter.note(f"Excluded by the theme file: {some_of(titles.take(excluded).to_pylist())}")
        return articles[~np.isin(articles, excluded)][:count], None


def _weights_if_any(workspace: Workspace) -> Weights | None:
    """Return the theme weights, or None if the config names no themes and the built-in ones do not fit the wiki."""
    if workspace.config.themes:
        return workspace.weights
    with suppress(UsageError):
        return workspace.weights
    return None
