"""How far the themes agree with a table of labels, or with the examples that were kept out of the fit."""

from collections.abc import Iterator

import numpy as np

from wiki_attention.answers.audit.sections import Audit, Finding, ratio
from wiki_attention.base.arrays import Array, expand_ranges, offsets_of
from wiki_attention.base.errors import UsageError
from wiki_attention.series.agreement import held_out
from wiki_attention.themes.labels import Labels
from wiki_attention.themes.walk import WHOLE
from wiki_attention.themes.weights import Basis
from wiki_attention.workspace import Workspace

ALL = "(all)"

_AGREES = "leading theme agrees"


class HeldOutAgreement:
    """The sections on agreement for the held-out examples, whose themes come from a fit that never saw them."""

    def __init__(self, workspace: Workspace, audit: Audit) -> None:
        self._audit, self._held = audit, held_out(workspace)
        self._views = audit.views[self._held.articles]

    def agreement(self) -> Iterator[Finding]:
        held, names = self._held, self._audit.names
        measures = {"held out": np.ones(len(held.agrees)), _AGREES: held.agrees}
        yield from _measured(ALL, held.shares, self._views, measures)
        for theme in np.unique(held.labels):
            yield from _measured(names[theme], held.shares * (held.labels == theme), self._views, measures)

    def disagreements(self) -> Iterator[Finding]:
        held, names = self._held, self._audit.names
        wrong = np.flatnonzero(~held.agrees)
        for row, title in self._audit.most_viewed(held.articles[wrong], self._views[wrong]):
            at = wrong[row]
            yield Finding(
                names[held.guesses[at]], title, views=self._views[at], note=f"labelled {names[held.labels[at]]}"
            )


def _measured(name: str, parts: Array, views: Array, measures: dict[str, Array]) -> Iterator[Finding]:
    """Sum each measure over a group, of which each article is some part."""
    for item, measure in measures.items():
        articles, viewed = (parts * measure).sum(), (parts * measure * views).sum()
        yield Finding(name, item, articles, ratio(articles, parts.sum()), viewed, ratio(viewed, (parts * views).sum()))


class Agreement:
    """The sections that compare with a table. An article may have several labels, and any of them is right."""

    def __init__(self, workspace: Workspace, audit: Audit, labels: Labels) -> None:
        themes, self._audit = workspace.weights.themes, audit
        for name, row in labels.new_themes(themes).items():
            raise labels.table.fault(row, f"{name!r} is not one of the themes: {', '.join(themes)}")
        self._labels = labels.match(workspace.snapshot, workspace.config.project, themes)
        if not len(self._labels.articles):
            raise UsageError(f"{labels.table.source}: none of its titles is an article of the snapshot")
        for warning in self._labels.warnings:
            workspace.reporter.warn(warning)
        if taught := np.isin(workspace.weights.basis[self._labels.articles], (Basis.EDITORS, Basis.OWN_EXAMPLE)).sum():
            workspace.reporter.warn(
                f"{taught:,} of the {len(self._labels.articles):,} labelled articles are examples, "
                "so they say nothing of the model"
            )

        pairs, articles = audit.by_theme, self._labels.articles
        entries, self._owners = expand_ranges(pairs.offsets[articles], pairs.offsets[articles + 1])
        self._themes, self._weights = pairs.themes[entries], pairs.weights[entries] / WHOLE
        self._bounds = offsets_of(np.bincount(self._owners))
        self._label_owners = np.repeat(np.arange(len(articles)), np.diff(self._labels.themes.offsets))
        labelled = self._label_owners << 8 | self._labels.themes.targets
        self._is_right = np.isin(self._owners << 8 | self._themes, labelled)
        # Weights that differ only by rounding are equal.
        self._leads = self._weights > np.maximum.reduceat(self._weights, self._bounds[:-1])[self._owners] - 1e-6
        self._views = audit.views[articles]
        self._is_counted = self._themes[self._bounds[:-1]] < len(audit.names)

    def agreement(self) -> Iterator[Finding]:
        """Measure the agreement overall and by label. Shares are of the articles with that label."""
        measures = {
            "labelled": np.ones(len(self._views)),
            _AGREES: self._leading_agrees(),
            "weight on the label": self._sum(self._weights * self._is_right),
            "in Other": self._sum(self._weights * (self._themes == len(self._audit.names) - 1)),
        }
        groups: dict[str, Array] = {ALL: np.ones(len(self._views))}
        for theme in np.unique(self._labels.themes.targets):
            shares = self._labels.shares * (self._labels.themes.targets == theme) / WHOLE
            groups[self._audit.names[theme]] = np.bincount(self._label_owners, shares)
        for name, group in groups.items():
            yield from _measured(name, group * self._is_counted, self._views, measures)

    def disagreements(self) -> Iterator[Finding]:
        """List the most-viewed articles whose leading themes are none of their labels."""
        names, wrong = self._audit.names, np.flatnonzero(self._leading_agrees() == 0)
        for row, title in self._audit.most_viewed(self._labels.articles[wrong], self._views[wrong]):
            own = slice(*self._bounds[wrong[row] : wrong[row] + 2])
            leading = names[self._themes[own][self._leads[own]][0]]
            labels = " and ".join(names[theme] for theme in self._labels.themes[wrong[row]])
            yield Finding(leading, title, views=self._views[wrong[row]], note=f"labelled {labels}")

    def _leading_agrees(self) -> Array:
        """Tell of each article whether its leading theme is a label. Of themes that tie, each counts for its part."""
        return self._sum(self._leads & self._is_right) / self._sum(self._leads)

    def _sum(self, values: Array) -> Array:
        return np.bincount(self._owners, values)
