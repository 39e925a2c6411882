"""Single articles: their daily views, their spikes, and why they are in their themes."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wiki_attention.base.arrays import Array
from wiki_attention.counts.page_counts import PageCounts
from wiki_attention.dashboard.encoding import Payload, number_list
from wiki_attention.series.theme_days import ThemeDays
from wiki_attention.statistics.baselines import baseline, reference_days
from wiki_attention.statistics.rises import raised_level
from wiki_attention.themes.reasons import Reason, Reasons
from wiki_attention.themes.theme_file import OTHER
from wiki_attention.themes.weights import BIOGRAPHIES, Basis

_SPIKES = 100
_DAYS_APART = 7


class Pages:
    """Articles by number."""

    def __init__(self, themes: ThemeDays) -> None:
        self._themes, self._workspace = themes, themes.workspace
        self._days, self._references = np.array(themes.days, "datetime64[D]"), reference_days(themes.complete)
        self._reasons = Reasons(self._workspace.weights, self._workspace.snapshot, self._workspace.theme_file)

    def payloads(self, articles: Sequence[int], counts: PageCounts) -> Iterator[Payload]:
        """Describe the articles that have those counts. Views are null on incomplete days and before a page's first."""
        all_views = counts.views(self._themes.days)
        for at, created in enumerate(counts.creation_days(self._themes.days)):
            views = np.where(self._themes.complete, all_views[at], np.nan)
            yield {
                "id": int(counts.page_ids[at]),
                "title": counts.titles[at].as_py(),
                "views": number_list(np.where(self._days >= created, views, np.nan)),
                "created": int(created.astype(np.int64)) if created > self._days[0] else None,
                "spikes": self._spikes(views),
                "themes": self._themes_of(articles[at]),
            }

    def _spikes(self, views: Array) -> list[int]:
        """List the days that are far above normal and the highest of the days around them, highest first."""
        normal, known = baseline(views[:, None], self._references)[:, 0], np.nan_to_num(views)
        around = sliding_window_view(np.pad(known, _DAYS_APART), 2 * _DAYS_APART + 1)
        is_raised = views >= raised_level(normal)
        places = np.flatnonzero(is_raised & (around.argmax(axis=1) == _DAYS_APART))
        return list(self._days[places[np.argsort(-known[places], kind="stable")][:_SPIKES]].astype(np.int64).tolist())

    def _themes_of(self, article: int) -> list[Payload]:
        """Join the reasons of each theme's seeds, heaviest theme first."""
        by_theme: dict[str, list[Reason]] = {}
        for reason in self._reasons.of(article):
            by_theme.setdefault(reason.theme, []).append(reason)
        themes: list[Payload] = [
            {
                "name": theme,
                "weight": sum(reason.weight for reason in reasons),
                "why": _sentence(reasons[0], self._workspace.weights.basis[article]),
                "paths": [reason.path for reason in reasons if reason.path],
            }
            for theme, reasons in by_theme.items()
        ]
        return sorted(themes, key=lambda theme: -theme["weight"])


def _sentence(reason: Reason, basis: int) -> str:
    """Say why an article is in a theme, without the terms that `why` has for those who edit the theme file."""
    if basis == Basis.WALK and reason.theme == OTHER:
        return "It is in no category that leads to a theme."
    if not reason.note or (basis == Basis.WALK and reason.seed != BIOGRAPHIES):
        return "Its categories lead to this theme."
    note = reason.note
    if basis == Basis.MODEL:
        note = "chosen " + note.replace(" | ", ", ").replace("_", " ")
    return f"{note[0].upper()}{note[1:].rstrip('.')}."
