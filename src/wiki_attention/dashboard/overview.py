"""What the first draw needs: every theme's daily views, the gaps and the breaks."""

from collections.abc import Iterator

import numpy as np

from wiki_attention.base.wikis import site_url
from wiki_attention.counts.breaks import breaks_between
from wiki_attention.counts.stories.finder import Stories
from wiki_attention.counts.theme_days import ThemeDays
from wiki_attention.dashboard.encoding import Payload, day_number, span, view_list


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
            for known in breaks_between(days[0], days[-1], workspace.views.agents)
        ],
        "opening": _opening(themes, stories),
        "copy": None,
    }


def _gaps(themes: ThemeDays) -> Iterator[Payload]:
    edges = np.flatnonzero(np.diff(themes.complete, prepend=True, append=True))
    return (span(themes.days[first], themes.days[end - 1]) for first, end in edges.reshape(-1, 2))


def _opening(themes: ThemeDays, stories: Stories) -> Payload:
    """Choose the first selection: the largest story's peak, or else the last complete day's largest theme."""
    if largest := stories.select(1):
        return {"theme": themes.themes.index(largest[0].theme), "day": day_number(largest[0].peak)}
    last = np.flatnonzero(themes.complete).max(initial=0)
    return {"theme": int(themes.residuals.views[last].argmax()), "day": day_number(themes.days[last])}
