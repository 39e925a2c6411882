"""Ranking a snapshot's articles: all but the excluded ones, or those of a theme or a seed."""

import operator
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property, lru_cache, reduce
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.errors import UsageError
from wiki_attention.base.memory import memory_for_ranking
from wiki_attention.base.wording import some_of
from wiki_attention.counts.wiki import Leaders, Term
from wiki_attention.fold.blocks import MOST_IF_NOT_LARGE
from wiki_attention.fold.reading import ArticleDays, by_month, window_totals
from wiki_attention.formats.titles import UNKNOWN_TITLE
from wiki_attention.series.membership import leading_members, main_themes, seeds_named
from wiki_attention.statistics.order import highest
from wiki_attention.store.snapshot import UNRESOLVED
from wiki_attention.stored.folded_counts import FoldedCounts
from wiki_attention.themes.walk import WHOLE
from wiki_attention.themes.weights import Weights
from wiki_attention.workspace import Workspace

_Terms = tuple[tuple[tuple[date, ...], int], ...]

_MOST_BOUNDED_DAYS = 93  # Over longer times, too many articles were much read on some day.


class _Scored(NamedTuple):
    """The scores of all articles, or of some `articles` in order. No other can score above `bound`."""

    articles: Array | None
    totals: list[Array]  # The views on the days of each term.
    scores: Array
    bound: int

    def settles(self, best: Array, count: int) -> bool:
        """Tell whether the `best` scores that were found, in order, are the `count` highest of all articles."""
        return self.articles is None or (len(best) == count and best[-1] > self.bound)


class Ranking:
    """A ranking is first sought among the much read articles, which settles most, and else among all.

    It keeps the last sums and scores, since an answer may rank each theme by the same ones.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._totals, self._scored = lru_cache(2)(self._sum), lru_cache(4)(self._score)

    def leading(self, terms: Sequence[Term], count: int, theme: str | None, seed: str | None) -> Leaders:
        """Do as `Wiki.leading` says, exactly."""
        workspace, key = self._workspace, tuple((tuple(days), factor) for days, factor in terms)
        theme_weights = self._weights  # First, since making them takes most memory and may be refused.
        known = len(workspace.snapshot.articles)
        memory_for_ranking(known, rows=min(count, known)).require(workspace.resources)
        if seeds := seeds_named(workspace, theme, seed) if theme or seed else None:
            for scored in self._tries(key):
                members, best = leading_members(workspace, seeds, scored.scores, count, scored.articles)
                if scored.settles(best, count):
                    break
            articles, weights = members.articles, members.weights / WHOLE
            within = seed or workspace.weights.theme_named(theme or "")
            method = [f"Each article's views were weighted by its share in “{within}”."]
        else:
            (scored, articles), weights, method = self._of_all(key, count), None, []
        counts = FoldedCounts.of_articles(workspace, articles)
        themes = main_themes(theme_weights, articles) if theme_weights else None
        rows = articles if scored.articles is None else scored.articles.searchsorted(articles)
        totals = [views[rows] for views in scored.totals]
        return Leaders(counts.titles, totals, counts, counts.page_ids, themes, weights, method)

    def _tries(self, terms: _Terms) -> Iterator[_Scored]:
        if sum(len(days) for days, _ in terms) <= _MOST_BOUNDED_DAYS:
            yield self._scored(terms, True)
        yield self._scored(terms, False)

    def _sum(self, windows: tuple[tuple[date, ...], ...], is_bounded: bool) -> tuple[Array | None, list[Array]]:
        articles = ArticleDays.of(self._workspace, sorted(set().union(*windows))).large() if is_bounded else None
        return articles, [window_totals(self._workspace, days, articles) for days in windows]

    def _score(self, terms: _Terms, is_bounded: bool) -> _Scored:
        windows, factors = zip(*terms, strict=True)
        articles, totals = self._totals(windows, is_bounded)
        scores = totals[0] if factors == (1,) else reduce(operator.iadd, map(operator.mul, totals, factors))
        bound = MOST_IF_NOT_LARGE * sum(len(days) * factor for days, factor in terms if factor > 0)
        return _Scored(articles, totals, scores, bound)

    def _of_all(self, terms: _Terms, count: int) -> tuple[_Scored, Array]:
        """Rank the whole wiki, and name the pages that would have had a place but are left out."""
        workspace = self._workspace
        titles, excluded = workspace.snapshot.articles["title"], list(workspace.exclusions.articles)
        for scored in self._tries(terms):
            rows = highest(scored.scores, count + len(excluded), titles, scored.articles)
            if scored.settles(best := scored.scores[rows], count + len(excluded)):
                break
        articles = rows if scored.articles is None else scored.articles[rows]
        is_excluded = np.isin(articles, excluded)
        kept = np.flatnonzero(~is_excluded)[:count]
        if is_excluded.any():
            workspace.reporter.note(
                f"Excluded by the theme file: {some_of(titles.take(articles[is_excluded]).to_pylist())}"
            )
        self._report_unresolved(terms, int(best[kept[-1]]) if len(kept) == count else 0)
        return scored, articles[kept]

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
