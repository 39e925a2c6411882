"""How well the themes cover what was read, and how much they depend on the rules."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wiki_attention.answers.audit.recount import NEVER, Recount
from wiki_attention.base.arrays import Array, offsets_of, run_starts
from wiki_attention.counts.order import highest
from wiki_attention.themes.theme_file import OTHER
from wiki_attention.themes.walk import WHOLE
from wiki_attention.themes.weights import BIOGRAPHIES, TABLE
from wiki_attention.workspace import Workspace


class Finding(NamedTuple):
    """Articles are counted by their weights, so they need not be whole."""

    theme: str | None = None
    item: str | None = None
    articles: float | None = None
    article_share: float | None = None
    views: float | None = None
    share: float | None = None
    note: str | None = None


class ThemeWeights(NamedTuple):
    """An entry for each pair of an article and a theme. Other, then excluded, follow the themes' numbers."""

    offsets: Array  # By article, into the rest.
    articles: Array
    themes: Array
    weights: Array


_LIMITS = (0, 1, 2, 3, 4, 6, 8, 10, 15)


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


class Audit:
    """Each section is a method. Shares are of the articles that are not excluded, and of their views."""

    def __init__(self, workspace: Workspace, views: Array, pages: int) -> None:
        self._workspace, self._weights, self._rules = workspace, workspace.weights, workspace.theme_file.rules
        self._pages, self._links = pages, self._weights.article_seeds
        self._is_counted = self._links.targets[self._links.offsets[:-1]] != self._weights.excluded
        self.views = np.where(self._is_counted, views, 0).astype(np.float64)
        self._articles, self._total = int(self._is_counted.sum()), float(self.views.sum())
        self.names = [*self._weights.themes, OTHER]

    def coverage(self) -> Iterator[Finding]:
        """What lies within each distance of a seed, and then how articles came by their themes."""
        nearest, limit = self._recount.nearest_depths()[self._is_counted], self._rules.depth
        articles = np.bincount(nearest, minlength=NEVER)[:NEVER].cumsum()
        views = np.bincount(nearest, self.views[self._is_counted], NEVER)[:NEVER].cumsum()
        for depth in range(int(articles.argmax()) + 1 if self._rules.themes else 0):
            note = "beyond the limit" if limit is not None and depth > limit else None
            yield self._finding(None, f"within depth {depth}", articles[depth], views[depth], note)
        kinds = np.array([{TABLE: 1, BIOGRAPHIES: 2}.get(seed.title, 0) for seed in self._weights.seeds] + [3])
        for kind, item in enumerate(("by categories", "by the table", "as biographies", OTHER)):
            if kind in kinds:
                yield self._finding(None, item, *self._by_seed[:, kinds == kind].sum(axis=1))
        yield self._finding(None, "all articles", self._articles, self._total)

    def ties(self) -> Iterator[Finding]:
        tied = self._recount.tied_views()
        yield Finding(None, "through tied categories", views=tied, share=ratio(tied, self._total))
        is_split = np.diff(self.by_theme.offsets) > 1
        yield self._finding(None, "split between themes", is_split.sum(), self.views[is_split].sum())

    def themes(self) -> Iterator[Finding]:
        for name in self.names:
            yield self._finding(name, None, *self._by_seed[:, self._weights.seeds_of(name)].sum(axis=1))

    def dead_seeds(self) -> Iterator[Finding]:
        for dead in self._weights.dead_seeds:
            yield Finding(dead.theme, dead.title, note=dead.cause)
        for seed, articles, views in zip(self._weights.seeds, *self._by_seed, strict=False):
            if seed.title != BIOGRAPHIES and not views:
                note = "has no views in this range" if articles else "gets no article's weight"
                yield Finding(seed.theme, seed.title, articles, note=note)

    def pages(self) -> Iterator[Finding]:
        """`views` is the theme's part of the page's, and `share` is of the theme."""
        pairs = self.by_theme
        views = self.views[pairs.articles] * pairs.weights / WHOLE
        order = np.argsort(pairs.themes, kind="stable")
        bounds = offsets_of(np.bincount(pairs.themes, minlength=len(self.names)))
        for theme, name in enumerate(self.names):
            own = order[bounds[theme] : bounds[theme + 1]]
            total = views[own].sum()
            for row, title in self.most_viewed(pairs.articles[own], views[own]):
                entry = own[row]
                yield Finding(name, title, pairs.weights[entry] / WHOLE, None, views[entry], views[entry] / total)

    def depth(self) -> Iterator[Finding]:
        limit = self._rules.depth
        for depth in sorted({*_LIMITS, limit or 0}):
            if depth < self._recount.deepest:
                yield from self._shares(f"depth {depth}", self._recount.theme_views(depth=depth))
        yield from self._shares("no limit", self._recount.theme_views(depth=None))

    def rules(self) -> Iterator[Finding]:
        """The shares as they are, and with one rule changed."""
        rules, recount = self._rules, self._recount
        yield from (finding._replace(item="as set", articles=None, article_share=None) for finding in self.themes())
        changes: dict[str, object] = {"winner_takes_all": not rules.winner_takes_all}
        if rules.people_theme:
            changes["biographies"] = "always" if rules.biographies == "fallback" else "fallback"
        changes["depth_decay"] = 0.5 if rules.depth_decay == 1 else 1
        for key, value in changes.items():
            yield from self._shares(f"{key}: {str(value).lower()}", recount.theme_views(**{key: value}))

    def most_viewed(self, articles: Array, views: Array) -> list[tuple[int, str]]:
        """The positions and titles of the first few. Ties go by title."""
        titles = self._workspace.snapshot.articles["title"]
        rows = highest(views, self._pages, titles, articles)
        return list(zip(rows.tolist(), titles.take(articles[rows]).to_pylist(), strict=True))

    @cached_property
    def by_theme(self) -> ThemeWeights:
        articles, themes = self._owners, self._weights.seed_themes.astype(np.uint8)[self._links.targets]
        starts = np.ones(len(themes), np.bool_)
        starts[1:] = (themes[1:] != themes[:-1]) | (articles[1:] != articles[:-1])
        firsts = np.flatnonzero(starts)
        weights = np.add.reduceat(self._weights.article_weights, firsts, dtype=np.int32)
        offsets = np.append(run_starts(articles[firsts]), len(firsts))
        return ThemeWeights(offsets, articles[firsts], themes[firsts], weights)

    @cached_property
    def _owners(self) -> Array:
        return np.repeat(np.arange(len(self.views), dtype=np.int32), np.diff(self._links.offsets))

    @cached_property
    def _by_seed(self) -> Array:
        """Articles, then views, by seed with Other's last."""
        return self._sum_by_seed(slice(None))

    def _sum_by_seed(self, entries: Array | slice) -> Array:
        seeds, weights = self._links.targets[entries], self._weights.article_weights[entries]
        amounts = weights, weights * self.views[self._owners[entries]]
        return np.array([np.bincount(seeds, amount, self._weights.excluded + 1)[:-1] for amount in amounts]) / WHOLE

    @cached_property
    def _recount(self) -> Recount:
        return Recount(self._workspace, np.where(self._weights.is_listed, 0, self.views))

    @cached_property
    def _listed_views(self) -> Array:
        by_seed = self._sum_by_seed(np.flatnonzero(self._weights.is_listed[self._owners]))[1]
        return np.bincount(self._weights.seed_themes[:-1], by_seed)

    def _shares(self, item: str, recounted: Array) -> Iterator[Finding]:
        for name, views in zip(self.names, recounted + self._listed_views, strict=True):
            yield Finding(name, item, views=views, share=ratio(views, self._total))

    def _finding(
        self, theme: str | None, item: str | None, articles: float, views: float, note: str | None = None
    ) -> Finding:
        articles = float(articles)
        return Finding(theme, item, articles, ratio(articles, self._articles), views, ratio(views, self._total), note)
