"""What the first draw needs: every theme week by week, the gaps, the breaks and the events."""

import itertools
from collections import Counter
from collections.abc import Iterator

import numpy as np

from wiki_attention.answers.events import event_articles, find_events
from wiki_attention.counts.breaks import breaks_between
from wiki_attention.counts.periods import Periods
from wiki_attention.counts.theme_days import ThemeDays
from wiki_attention.dashboard.encoding import Payload, day_number, number, number_list, span

_LEAST_DAYS_FOR_WEEKS = 70
_EVENTS_OVERALL, _EVENTS_PER_THEME = 100, 5
_SHARE_DIGITS = 5


def overview(themes: ThemeDays) -> Payload:
    workspace, days = themes.workspace, themes.days
    project, events = workspace.config.project, list(_events(themes))
    return {
        **span(days[0], days[-1]),
        "project": project,
        "site": f"https://{project if '.' in project else f'www.{project}'}.org",
        "synthetic": workspace.config.synthetic,
        **_periods(themes),
        "gaps": list(_gaps(themes)),
        "breaks": [
            {**span(known.start, known.end or known.start), "label": known.label, "note": known.note.replace("`", "")}
            for known in breaks_between(days[0], days[-1], workspace.views.agents)
        ],
        "events": events,
        "opening": {key: events[0][key] for key in ("theme", "day")} if events else _largest_themes_last_day(themes),
        "heldPages": None,
    }


def _periods(themes: ThemeDays) -> Payload:
    """Only complete days count. A share is a ratio of sums, and views are a mean, so a cut week is no dip."""
    step = "week" if len(themes.days) >= _LEAST_DAYS_FOR_WEEKS else "day"
    firsts = Periods(themes.workspace.views, themes.days, step).firsts
    bounds = list(itertools.pairwise([*firsts.tolist(), len(themes.days)]))
    daily = np.nan_to_num(themes.residuals.views, nan=0)
    sums, complete = np.add.reduceat(daily, firsts), np.add.reduceat(themes.complete.astype(np.int64), firsts)
    with np.errstate(invalid="ignore"):
        shares, means = sums / sums.sum(axis=1, keepdims=True), sums / complete[:, None]
    busiest = np.array([daily[first:end].argmax(axis=0) for first, end in bounds])
    return {
        "step": step,
        "periods": [
            {**span(themes.days[first], themes.days[end - 1]), "completeDays": count}
            for (first, end), count in zip(bounds, complete.tolist(), strict=True)
        ],
        "totals": number_list(means.sum(axis=1)),
        "themes": [
            {
                "name": name,
                "share": number_list(shares[:, theme], _SHARE_DIGITS),
                "views": number_list(means[:, theme], 1),
                "busiest": busiest[:, theme].tolist(),
            }
            for theme, name in enumerate(themes.themes)
        ],
    }


def _gaps(themes: ThemeDays) -> Iterator[Payload]:
    edges = np.flatnonzero(np.diff(themes.complete, prepend=True, append=True))
    return (span(themes.days[first], themes.days[end - 1]) for first, end in edges.reshape(-1, 2))


def _events(themes: ThemeDays) -> Iterator[Payload]:
    """The largest of all, and of each theme, so that a small theme has some too."""
    seen: Counter[str] = Counter()
    articles = themes.workspace.snapshot.articles
    for rank, event in enumerate(find_events(themes)):
        seen[event.theme] += 1
        if rank < _EVENTS_OVERALL or seen[event.theme] <= _EVENTS_PER_THEME:
            pages = articles.take(event_articles(themes, event)).to_pylist()
            yield {
                **span(event.start, event.end),
                "theme": themes.themes.index(event.theme),
                "day": day_number(event.peak),
                "excess": number(event.excess),
                "pages": [{"id": page["page_id"], "title": page["title"]} for page in pages],
            }


def _largest_themes_last_day(themes: ThemeDays) -> Payload:
    last = np.flatnonzero(themes.complete).max(initial=0)
    return {"theme": int(themes.residuals.views[last].argmax()), "day": day_number(themes.days[last])}
