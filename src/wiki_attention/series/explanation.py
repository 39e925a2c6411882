"""What a theme's views on some days are made of: seeds and pages, each against its own baseline.

Every page of the theme is weighed, since the rest of a ranking needs the sum of all their baselines.
"""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import days_between
from wiki_attention.base.memory import memory_for_ranking
from wiki_attention.fold.reading import ArticleDays, window_totals
from wiki_attention.fold.suspects import stored_suspects
from wiki_attention.series.membership import Members, members_by_seed
from wiki_attention.series.sums import SeriesStore
from wiki_attention.statistics.baselines import NO_DAY, REACH, baseline, frozen_reference_days
from wiki_attention.statistics.bots import Suspects
from wiki_attention.statistics.order import highest
from wiki_attention.store.views import DayStatus
from wiki_attention.themes.walk import WHOLE
from wiki_attention.workspace import Workspace


class Part(NamedTuple):
    """Some of a theme's or a story's views. Both numbers are weighted; the baseline is NaN without earlier days."""

    views: float
    baseline: float

    @property
    def excess(self) -> float:
        return self.views - self.baseline

    def without(self, parts: Sequence["Part"]) -> "Part":
        return Part(self.views - sum(p.views for p in parts), self.baseline - sum(p.baseline for p in parts))


class Remainder(NamedTuple):
    """What the listed parts leave of a whole."""

    others: Part  # The parts that are not listed, each with its own baseline.
    gap: Part  # Baselines are medians, so those of all parts add up to something else than that of the whole.

    @classmethod
    def of(cls, whole: Part, listed: Sequence[Part], all_baselines: float) -> "Remainder":
        return cls(Part(whole.views, all_baselines).without(listed), Part(0, whole.baseline - all_baselines))


class SeedPart(NamedTuple):
    number: int
    title: str
    part: Part


class PagePart(NamedTuple):
    page_id: int
    title: str
    seed: str
    views: int  # Unweighted.
    weight: float
    part: Part
    flag: str | None


class Explanation:
    """A theme's seeds and pages on some complete days, against baselines frozen before the first."""

    def __init__(self, workspace: Workspace, theme: str, days: Sequence[date], order: str = "excess") -> None:
        self._workspace, self._theme, self._order = workspace, theme, order
        self._seeds = workspace.weights.seeds_of(theme)
        self.days = list(days)
        self.reference_days, self._references, self._repeats = _references(workspace, self.days)
        units = SeriesStore(workspace).read(self.days + self.reference_days).units[:, self._seeds]
        views = np.column_stack([units, units.sum(axis=1)]) / WHOLE
        self._views = views[: len(self.days)].sum(axis=0)
        self._baselines = self._baseline(views[len(self.days) :])
        self.whole = Part(float(self._views[-1]), float(self._baselines[-1]))

    def seeds(self, count: int) -> tuple[list[SeedPart], Remainder]:
        """Rank the theme's seeds."""
        titles = self._workspace.weights.seed_titles[self._seeds]
        scores = self._score(self._views, self._baselines)[:-1]
        listed = [
            SeedPart(self._seeds.start + at, titles[at], Part(float(self._views[at]), float(self._baselines[at])))
            for at in highest(scores, count, pa.chunked_array([titles])).tolist()
        ]
        return listed, Remainder.of(self.whole, [seed.part for seed in listed], float(self._baselines[:-1].sum()))

    def pages(self, count: int, seed: SeedPart | None = None) -> tuple[list[PagePart], Remainder]:
        """Rank the pages of one seed, or of the whole theme."""
        workspace, (of_all, usual), (articles, weights) = self._workspace, self._articles, self._members(seed)
        views, baselines, shares = of_all.take(articles), usual.take(articles), weights / WHOLE
        table, seed_titles = workspace.snapshot.articles, workspace.weights.seed_titles
        best = highest(self._score(views, baselines) * shares, count, table["title"], articles)
        named = table.take(articles[best])
        seeds = [seed.number] * len(best) if seed else self._heaviest_seeds(articles[best])
        flags = self._suspects.among(articles[best]).flags(views[best], named["title"])
        listed = [
            PagePart(
                page["page_id"],
                page["title"],
                seed_titles[own],
                int(views[at]),
                float(shares[at]),
                Part(float(views[at] * shares[at]), float(baselines[at] * shares[at])),
                flag,
            )
            for at, page, own, flag in zip(best, named.to_pylist(), seeds, flags.to_pylist(), strict=True)
        ]
        whole = seed.part if seed else self.whole
        return listed, Remainder.of(whole, [page.part for page in listed], float((baselines * shares).sum()))

    def _members(self, seed: SeedPart | None) -> tuple[Array, Array]:
        """Give the articles of one seed or of the whole theme, in order, and their weights in it."""
        if seed:
            return self._by_seed[seed.number - self._seeds.start]
        weights = np.zeros(len(self._workspace.snapshot.articles), np.int32)
        for articles, own in self._by_seed:
            np.add.at(weights, articles, own)
        articles = np.flatnonzero(weights > 0)
        return articles, weights[articles]

    def _heaviest_seeds(self, articles: Array) -> list[int]:
        return Members.among(self._workspace.weights, articles).within(self._seeds).merged().seeds.tolist()

    @cached_property
    def _by_seed(self) -> list[tuple[Array, Array]]:
        return members_by_seed(self._workspace, self._theme)

    @cached_property
    def _suspects(self) -> Suspects:
        return stored_suspects(self._workspace, self.days)

    @cached_property
    def _articles(self) -> tuple[Array, Array]:
        """Every article's views and baseline."""
        workspace = self._workspace
        needed = memory_for_ranking(len(workspace.snapshot.articles), len(workspace.weights.article_weights))
        needed.require(workspace.resources)
        baselines = ArticleDays.of(workspace, self.reference_days).reduce(self._baseline)
        return window_totals(workspace, self.days), baselines

    def _baseline(self, on_reference_days: Array) -> Array:
        return np.einsum("i,ij", self._repeats.astype(np.float64), baseline(on_reference_days, self._references))

    def _score(self, views: Array, baselines: Array) -> Array:
        """Score by the chosen order. Without a baseline, volume is all there is to go by."""
        if self._order == "volume" or not self.reference_days:
            return views
        return views - baselines if self._order == "excess" else baselines - views


def _references(workspace: Workspace, days: list[date]) -> tuple[list[date], Array, Array]:
    """Give the reference days, the distinct sets of them as positions, and how many days each serves."""
    around = days_between(days[0] - timedelta(REACH), days[-1])
    complete = np.array([workspace.views.status(day) == DayStatus.COMPLETE for day in around])
    references = frozen_reference_days(complete, np.array([(day - around[0]).days for day in days]))
    sets, repeats = np.unique(references, axis=0, return_counts=True)
    used = np.unique(sets[sets != NO_DAY])
    return [around[day] for day in used], np.where(sets == NO_DAY, NO_DAY, used.searchsorted(sets)), repeats
