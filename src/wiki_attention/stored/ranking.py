"""Ranking a snapshot's articles: all but the excluded ones, or those of a theme or a seed."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property, lru_cache

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.errors import UsageError
from wiki_attention.base.memory import memory_for_ranking
from wiki_attention.base.wording import some_of
from wiki_attention.counts.wiki import Leaders, Term
from wiki_attention.fold.reading import by_month, window_totals
from wiki_attention.formats.titles import UNKNOWN_TITLE
from wiki_attention.series.membership import leading_members, main_themes, seeds_named
from wiki_attention.statistics.order import highest
from wiki_attention.store.snapshot import UNRESOLVED
from wiki_attention.stored.folded_counts import FoldedCounts
from wiki_attention.themes.walk import WHOLE
from wiki_attention.themes.weights import Weights
from wiki_attention.workspace import Workspace

_Terms = tuple[tuple[tuple[date, ...], int], ...]


class Ranking:
    """It keeps the last sums and scores, since an answer may rank each theme by the same ones."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._totals = lru_cache(2)(lambda days: window_totals(workspace, days))
        self._scores = lru_cache(2)(self._score)

    def leading(self, terms: Sequence[Term], count: int, theme: str | None, seed: str | None) -> Leaders:
        """Do as `Wiki.leading` says, exactly."""
        workspace, key = self._workspace, tuple((tuple(days), factor) for days, factor in terms)
        theme_weights = self._weights  # First, since making them takes most memory and may be refused.
        known = len(workspace.snapshot.articles)
        memory_for_ranking(known, rows=min(count, known)).require(workspace.resources)
        if seeds := seeds_named(workspace, theme, seed) if theme or seed else None:
            members = leading_members(workspace, seeds, self._scores(key), count)
            articles, weights = members.articles, members.weights / WHOLE
            within = seed or workspace.weights.theme_named(theme or "")
            method = [f"Each article's views were weighted by its share in “{within}”."]
        else:
            articles, weights, method = self._of_all(key, count), None, []
        counts = FoldedCounts.of_articles(workspace, articles)
        themes = main_themes(theme_weights, articles) if theme_weights else None
        totals = [self._totals(days)[articles] for days, _ in key]
        return Leaders(counts.titles, totals, counts, counts.page_ids, themes, weights, method)

    def _score(self, terms: _Terms) -> Array:
        (days, factor), *others = terms
        scores = self._totals(days) * factor if others or factor != 1 else self._totals(days)
        for days, factor in others:
            scores += self._totals(days) * factor
        return scores

    def _of_all(self, terms: _Terms, count: int) -> Array:
        """Rank the whole wiki, and name the pages that would have had a place but are left out."""
        workspace, scores = self._workspace, self._scores(terms)
        titles, excluded = workspace.snapshot.articles["title"], list(workspace.exclusions.articles)
        articles = highest(scores, count + len(excluded), titles)
        is_excluded = np.isin(articles, excluded)
        kept = articles[~is_excluded][:count]
        if is_excluded.any():
            workspace.reporter.note(
                f"Excluded by the theme file: {some_of(titles.take(articles[is_excluded]).to_pylist())}"
            )
        self._report_unresolved(terms, int(scores[kept[-1]]) if len(kept) == count else 0)
        return kept

    def _report_unresolved(self, terms: _Terms, least: int) -> None:
        """Name the busy titles that match no page and score above `least`. Of quiet ones, only the sum is known."""
        scores, unresolved, quiet = Counter[str](), np.array([UNRESOLVED]), 0
        for days, factor in terms:
            for month, own in by_month(self._workspace, days):
                busy = month.busy_titles(own, unresolved)
                sums = busy.views.sum(axis=0, dtype=np.int64) * factor
                for title, score in zip(busy.titles.to_pylist(), sums.tolist(), strict=True):
                    scores[title] += score
                quiet += int(month.blocks(own).read(unresolved).sum()) * factor - int(sums.sum())
        reporter, cause = self._workspace.reporter, "the snapshot has no such page, perhaps because it was deleted"
        if titles := [title for title, score in scores.most_common() if score > least and title != UNKNOWN_TITLE]:
            reporter.warn(f"left out, as {cause}: {some_of(titles)}")
        if quiet > least and len(terms) == 1:
            reporter.note(f"Left out are {quiet:,} views of little-read titles, as {cause}.")

    @cached_property
    def _weights(self) -> Weights | None:
        """The theme weights, or None if the config names no themes and the built-in ones do not fit the wiki."""
        with suppress(*[] if self._workspace.config.themes else [UsageError]):
            return self._workspace.weights
        return None
