"""How well the themes cover what was read, and how much they depend on the rules."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from wiki_attention.answers.audit.recount import NEVER, Recount
from wiki_attention.base.arrays import Array, run_starts
from wiki_attention.statistics.order import highest
from wiki_attention.themes.reasons import Reasons
from wiki_attention.themes.theme_file import OTHER
from wiki_attention.themes.walk import WHOLE
from wiki_attention.themes.weights import BIOGRAPHIES, DOUBTFUL_LEAD, REMAINDER, SCORE_UNIT, Basis
from wiki_attention.workspace import Workspace


class Finding(NamedTuple):
    """A row of an audit. Articles are counted by their weights, so they need not be whole."""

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


_BATCH_ARTICLES = 2**18
_LIMITS = (0, 1, 2, 3, 4, 6, 8, 10, 15)
_NEAR_THE_EDGE = SCORE_UNIT // 3
_BASES = {
    Basis.EDITORS: "by the editors' labels",
    Basis.OWN_EXAMPLE: "as examples",
    Basis.MODEL: "by the model",
    Basis.WALK: "by categories",
    Basis.TABLE: "by the table",
}


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


class Audit:
    """The sections of an audit, each a method. Shares are of the articles that are not excluded, and of their views."""

    def __init__(self, workspace: Workspace, views: Array, pages: int) -> None:
        self._workspace, self._weights, self._rules = workspace, workspace.weights, workspace.theme_file.rules
        self._pages, self._links = pages, self._weights.article_seeds
        self._is_counted = self._links.targets[self._links.offsets[:-1]] != self._weights.excluded
        self.views = np.where(self._is_counted, views, 0).astype(np.float64)
        self._articles, self._total = int(self._is_counted.sum()), float(self.views.sum())
        self.names = self._weights.themes_and_other

    def coverage(self) -> Iterator[Finding]:
        """Tell what lies within each distance of a seed, and then how articles came by their themes."""
        nearest, limit = self._recount.nearest_depths()[self._is_counted], self._rules.depth
        articles = np.bincount(nearest, minlength=NEVER)[:NEVER].cumsum()
        views = np.bincount(nearest, self.views[self._is_counted], NEVER)[:NEVER].cumsum()
        for depth in range(int(articles.argmax()) + 1 if self._rules.themes else 0):
            note = "beyond the limit" if limit is not None and depth > limit else None
            yield self._finding(None, f"within depth {depth}", articles[depth], views[depth], note)
        weights, first_seeds = self._weights, self._links.targets[self._links.offsets[:-1]]
        titles = np.array(weights.seed_titles)
        is_biography = (titles == BIOGRAPHIES)[first_seeds] & (weights.basis == Basis.WALK)
        by_topic = (first_seeds < weights.other) & ~is_biography
        groups = {item: by_topic & (weights.basis == basis) for basis, item in _BASES.items()}
        for item, is_member in (groups | {"as biographies": is_biography}).items():
            if is_member.any():
                yield self._group(item, is_member)
        yield self._group(OTHER, first_seeds == weights.other)
        if weights.method == "examples":
            yield self._group("doubtful", self._is_doubtful, "a part of the above")
            yield self._group(f"in the seed {REMAINDER}", (titles == REMAINDER)[first_seeds], "a part of the above")
        yield self._finding(None, "all articles", self._articles, self._total)

    def ties(self) -> Iterator[Finding]:
        """Count the views that go through a tied category, and the articles that are split between themes."""
        tied = self._recount.tied_views(self._views_of_walk)
        yield Finding(None, "through tied categories", views=tied, share=ratio(tied, self._total))
        yield self._group("split between themes", np.diff(self.by_theme.offsets) > 1)

    def themes(self) -> Iterator[Finding]:
        for name in self.names:
            yield self._finding(name, None, *self._by_seed[:, self._weights.seeds_of(name)].sum(axis=1))

    def dead_seeds(self) -> Iterator[Finding]:
        for dead in self._weights.dead_seeds:
            yield Finding(dead.theme, dead.title, note=dead.cause)
        for seed, articles, views in zip(self._weights.seeds, *self._by_seed, strict=False):
            if seed.title not in (BIOGRAPHIES, REMAINDER) and not views:
                note = "has no views in this range" if articles else "gets no article's weight"
                yield Finding(seed.theme, seed.title, articles, note=note)

    def unknown_titles(self) -> Iterator[Finding]:
        for unknown in self._weights.unknown_titles:
            yield Finding(unknown.theme, unknown.title, note=unknown.cause)

    def doubtful(self) -> Iterator[Finding]:
        """List each theme's most-viewed doubtful articles, all by views. The rows serve as a table or as examples."""
        workspace, pairs = self._workspace, self.by_theme
        reasons = Reasons(self._weights, workspace.snapshot, workspace.theme_file)
        is_leading = pairs.weights == np.maximum.reduceat(pairs.weights, pairs.offsets[:-1])[pairs.articles]
        entries = np.flatnonzero(is_leading & self._is_doubtful[pairs.articles])
        entries = entries[run_starts(pairs.articles[entries])]
        findings = []
        for theme, name in enumerate(self.names):
            articles = pairs.articles[entries[pairs.themes[entries] == theme]]
            for row, title in self.most_viewed(articles, self.views[articles]):
                found = reasons.of(int(articles[row]))
                themes = list(dict.fromkeys(reason.theme for reason in found))
                note = f"split between {', '.join(themes)}" if len(themes) > 1 else found[0].note
                findings.append(Finding(name, title, views=self.views[articles[row]], note=note))
        return iter(sorted(findings, key=lambda finding: -(finding.views or 0)))

    def to_label(self) -> Iterator[Finding]:
        """List the most-viewed articles on each side of the edge of each subject. The rows serve as examples."""
        weights, pairs = self._weights, self.by_theme
        if not weights.subjects:
            return
        margins = weights.margins["margin"]
        near = np.flatnonzero(np.abs(margins) < _NEAR_THE_EDGE)
        near = near[np.isin(weights.basis[near], (Basis.MODEL, Basis.EDITORS))]
        for name in weights.subjects:
            own = near[weights.margins["theme"][near] == self.names.index(name)]
            for side, articles in (("inside", own[margins[own] > 0]), ("outside", own[margins[own] <= 0])):
                for row, title in self.most_viewed(articles, self.views[articles]):
                    theme = self.names[pairs.themes[pairs.offsets[articles[row]]]]
                    yield Finding(theme, title, views=self.views[articles[row]], note=f"just {side} {name}")

    def pages(self) -> Iterator[Finding]:
        """List each theme's most-viewed pages. `views` is the theme's part of a page's, and `share` is of the theme."""
        pairs = self.by_theme
        for theme, name in enumerate(self.names):
            own = np.flatnonzero(pairs.themes == theme)
            views = self.views[pairs.articles[own]] * pairs.weights[own] / WHOLE
            total = views.sum()
            for row, title in self.most_viewed(pairs.articles[own], views):
                yield Finding(name, title, pairs.weights[own[row]] / WHOLE, None, views[row], views[row] / total)

    def depth(self) -> Iterator[Finding]:
        """Give each theme's share at several limits of the walk's depth."""
        limit = self._rules.depth
        for depth in sorted({*_LIMITS, limit or 0}):
            if depth < self._recount.deepest:
                yield from self._shares(f"depth {depth}", depth=depth)
        yield from self._shares("no limit", depth=None)

    def rules(self) -> Iterator[Finding]:
        """Give the shares as they are, and with one rule changed."""
        rules = self._rules
        yield from (finding._replace(item="as set", articles=None, article_share=None) for finding in self.themes())
        if self._weights.method == "examples":
            if rules.themes:
                yield from self._shares("method: walk", is_recounted=self._weights.basis < Basis.TABLE)
            return
        changes: dict[str, Any] = {"winner_takes_all": not rules.winner_takes_all}
        if rules.people_theme:
            changes["biographies"] = "always" if rules.biographies == "fallback" else "fallback"
        changes["depth_decay"] = 0.5 if rules.depth_decay == 1 else 1
        for key, value in changes.items():
            yield from self._shares(f"{key}: {str(value).lower()}", **{key: value})

    def most_viewed(self, articles: Array, views: Array) -> list[tuple[int, str]]:
        """Give the positions and titles of the first few. Ties go by title."""
        titles = self._workspace.snapshot.articles["title"]
        rows = highest(views, self._pages, titles, articles)
        return list(zip(rows.tolist(), titles.take(articles[rows]).to_pylist(), strict=True))

    @cached_property
    def by_theme(self) -> ThemeWeights:
        parts = []
        for articles, seeds, weights in self._entries():
            themes = self._weights.seed_themes.astype(np.uint8)[seeds]
            firsts = run_starts(articles.astype(np.int64) << 8 | themes)
            parts.append((articles[firsts], themes[firsts], np.add.reduceat(weights, firsts, dtype=np.int32)))
        articles, themes, weights = map(np.concatenate, zip(*parts, strict=True))
        return ThemeWeights(np.append(run_starts(articles), len(articles)), articles, themes, weights)

    @cached_property
    def _by_seed(self) -> Array:
        """A row of each seed's articles, and a row of its views. Other's come last."""
        sums = np.zeros((2, self._weights.excluded + 1))
        for articles, seeds, weights in self._entries():
            sums += [np.bincount(seeds, amount, sums.shape[1]) for amount in (weights, weights * self.views[articles])]
        return sums[:, :-1] / WHOLE

    def _entries(self) -> Iterator[tuple[Array, Array, Array]]:
        """Yield the article, seed and weight of each entry, for some articles at a time."""
        for first in range(0, len(self.views) or 1, _BATCH_ARTICLES):
            offsets = self._links.offsets[first : first + _BATCH_ARTICLES + 1]
            articles = np.repeat(np.arange(first, first + len(offsets) - 1, dtype=np.int32), np.diff(offsets))
            own = slice(offsets[0], offsets[-1])
            yield articles, self._links.targets[own], self._weights.article_weights[own]

    @cached_property
    def _recount(self) -> Recount:
        return Recount(self._workspace)

    @cached_property
    def _views_of_walk(self) -> Array:
        """The articles' views, with 0 for those whose themes no rule of the walk can change."""
        return self.views * (self._weights.basis == Basis.WALK)

    @cached_property
    def _is_doubtful(self) -> Array:
        """By article: the model's lead is small, the walk gives no theme over half, or neither has any evidence."""
        weights, pairs = self._weights, self.by_theme
        is_undecided = np.maximum.reduceat(pairs.weights, pairs.offsets[:-1]) <= WHOLE // 2
        is_other = pairs.themes[pairs.offsets[:-1]] == len(weights.themes)
        is_doubtful = (weights.basis == Basis.NO_EVIDENCE) | (weights.basis == Basis.WALK) & (is_undecided | is_other)
        if weights.method == "examples":
            close = np.flatnonzero(weights.predictions["lead"] < DOUBTFUL_LEAD)
            is_doubtful[close[weights.basis[close] == Basis.MODEL]] = True
        return is_doubtful

    def _group(self, item: str, is_member: Array, note: str | None = None) -> Finding:
        return self._finding(None, item, is_member.sum(), self.views[is_member].sum(), note)

    def _shares(self, item: str, is_recounted: Array | None = None, **changes: Any) -> Iterator[Finding]:
        """Give each theme's share once the walk, with `changes` to its rules, has themed some articles anew."""
        pairs, recounted = self.by_theme, self._views_of_walk if is_recounted is None else self.views * is_recounted
        kept = np.flatnonzero((self.views != recounted)[pairs.articles])
        unchanged = self.views[pairs.articles[kept]] * pairs.weights[kept] / WHOLE
        totals = np.bincount(pairs.themes[kept], unchanged, len(self.names))[: len(self.names)]
        for name, views in zip(self.names, totals + self._recount.theme_views(recounted, **changes), strict=True):
            yield Finding(name, item, views=views, share=ratio(views, self._total))

    def _finding(
        self, theme: str | None, item: str | None, articles: float, views: float, note: str | None = None
    ) -> Finding:
        articles = float(articles)
        return Finding(theme, item, articles, ratio(articles, self._articles), views, ratio(views, self._total), note)
