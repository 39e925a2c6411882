"""What the first draw needs: every theme's daily views, the gaps and the breaks."""

from collections.abc import Iterator

import numpy as np

from wiki_attention.base.wikis import site_url
from wiki_attention.dashboard.encoding import Payload, day_number, span, view_list
from wiki_attention.dashboard.search_words import PLAIN_LETTERS
from wiki_attention.series.theme_days import ThemeDays
from wiki_attention.statistics.breaks import breaks_of
from wiki_attention.stored.wiki import StoredWiki
from wiki_attention.stories.listing import Stories


def overview(themes: ThemeDays, stories: Stories) -> Payload:
    workspace, days = themes.workspace, themes.days
    project = workspace.config.project
    return {
        **span(days[0], days[-1]),
        "project": project,
        "site": site_url(project),
        "synthetic": workspace.is_synthetic,
        "themes": [
            {"name": name, "views": view_list(views)}
            for name, views in zip(themes.themes, themes.residuals.views.T, strict=True)
        ],
        "gaps": list(_gaps(themes)),
        "breaks": [
            {**span(known.start, known.end or known.start), "label": known.label, "note": known.note.replace("`", "")}
            for known in breaks_of(StoredWiki(workspace).traits(days))
            if known.is_crossed_by(days) or (known.end and known.days_within(days))
        ],
        "firstWithNormal": _first_with_normal(themes),
        "plainLetters": PLAIN_LETTERS,
        "opening": _opening(themes, stories),
        "copy": None,
    }


def _gaps(themes: ThemeDays) -> Iterator[Payload]:
    edges = np.flatnonzero(np.diff(themes.complete, prepend=True, append=True))
    return (span(themes.days[first], themes.days[end - 1]) for first, end in edges.reshape(-1, 2))


def _first_with_normal(themes: ThemeDays) -> int | None:
    judged = np.flatnonzero(np.isfinite(themes.residuals.excess[:, 0]))
    return day_number(themes.days[judged[0]]) if len(judged) else None


def _opening(themes: ThemeDays, stories: Stories) -> Payload:
    """Choose the first selection: the largest story's peak, or else the last complete day's largest theme."""
    if largest := stories.select(1).stories:
        return {"theme": themes.themes.index(next(iter(largest[0].themes))), "day": day_number(largest[0].peak)}
    last = np.flatnonzero(themes.complete).max(initial=0)
    return {"theme": int(themes.residuals.views[last].argmax()), "day": day_number(themes.days[last])}
