"""How far the themes agree with a table of labels."""

from collections.abc import Iterator

import numpy as np

from wiki_attention.answers.audit.sections import Audit, Finding, ratio
from wiki_attention.base.arrays import Array, expand_ranges, offsets_of
from wiki_attention.base.errors import UsageError
from wiki_attention.themes.labels import Labels
from wiki_attention.themes.walk import WHOLE
from wiki_attention.workspace import Workspace

ALL = "(all)"


class Agreement:
    """An article may have several labels, and a theme that is any of them is right."""

    def __init__(self, workspace: Workspace, audit: Audit, labels: Labels) -> None:
        themes, self._audit = workspace.weights.themes, audit
        for name, row in labels.new_themes(themes).items():
            raise labels.table.fault(row, f"{name!r} is not one of the themes: {', '.join(themes)}")
        self._labels = labels.match(workspace.snapshot, themes)
        if not len(self._labels.articles):
            raise UsageError(f"{labels.table.path}: none of its titles is an article of the snapshot")
        for warning in self._labels.warnings:
            workspace.reporter.warn(warning)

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
        """Shares are of the articles with that label."""
        measures = {
            "labelled": np.ones(len(self._views)),
            "leading theme agrees": self._leading_agrees(),
            "weight on the label": self._sum(self._weights * self._is_right),
            "in Other": self._sum(self._weights * (self._themes == len(self._audit.names) - 1)),
        }
        groups: dict[str, Array] = {ALL: np.ones(len(self._views))}
        for theme in np.unique(self._labels.themes.targets):
            shares = self._labels.shares * (self._labels.themes.targets == theme) / WHOLE
            groups[self._audit.names[theme]] = np.bincount(self._label_owners, shares)
        for name, group in groups.items():
            part = group * self._is_counted
            for item, measure in measures.items():
                articles, views = (part * measure).sum(), (part * measure * self._views).sum()
                share = ratio(views, (part * self._views).sum())
                yield Finding(name, item, articles, ratio(articles, part.sum()), views, share)

    def disagreements(self) -> Iterator[Finding]:
        """The most-viewed articles whose leading themes are none of their labels."""
        names, wrong = self._audit.names, np.flatnonzero(self._leading_agrees() == 0)
        for row, title in self._audit.most_viewed(self._labels.articles[wrong], self._views[wrong]):
            own = slice(*self._bounds[wrong[row] : wrong[row] + 2])
            leading = names[self._themes[own][self._leads[own]][0]]
            labels = " and ".join(names[theme] for theme in self._labels.themes[wrong[row]])
            yield Finding(leading, title, views=self._views[wrong[row]], note=f"labelled {labels}")

    def _leading_agrees(self) -> Array:
        """Of themes that tie for the lead, each counts for its part."""
        return self._sum(self._leads & self._is_right) / self._sum(self._leads)

    def _sum(self, values: Array) -> Array:
        return np.bincount(self._owners, values)
