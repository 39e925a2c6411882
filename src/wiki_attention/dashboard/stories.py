"""The stories that label the charts and fill the list, and each one with its pages."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from wiki_attention.base.dates import days_between
from wiki_attention.dashboard.encoding import Payload, day_number, number, number_list, span
from wiki_attention.series.explanation import Explanation, PagePart
from wiki_attention.series.theme_days import ThemeDays
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.stories.story import Story, StoryPage

PAGES_NAMED = 4
PAGES_DRAWN = 7
_PAGES_OF_A_SHIFT = 15


def story_list(
    stories: Sequence[Story],
    themes: list[str],
    left_out: Sequence[tuple[str, date, date, str | None]],
    *,
    is_cut: bool,
    by_day: bool = False,
) -> Payload:
    """List stories. `by_day` adds their excess on each day up to their last, so that the page can rank any dates."""
    return {
        "stories": [
            {
                **_summary(story, themes),
                "heights": _heights(story),
                "pages": [page.title for page in story.pages[:PAGES_NAMED] if page.views],
                **({"daily": list(map(number, story.daily_excess.values()))} if by_day else {}),
            }
            for story in stories
        ],
        "bots": [{"title": title, "flag": flag, **span(start, end)} for title, start, end, flag in left_out],
        "isCut": is_cut,
    }


def whole_story(story: Story, themes: list[str], snapshot: Snapshot) -> Payload:
    """Describe a story with all its pages, the curves of the largest, and the links among them."""
    links = snapshot.links_among(np.array([page.article for page in story.pages]))
    pages = [
        _page(page, page.excess, span(page.start, page.end), peak_of(story, page))
        | {
            "description": page.description or None,
            "links": None if links is None else np.sort(links.indices[slice(*links.indptr[at : at + 2])]).tolist(),
        }
        for at, page in enumerate(story.pages)
    ]
    daily, drawn = np.array([*story.daily_excess.values()]), story.pages[:PAGES_DRAWN]
    curves = [story.page_excess[page.article] for page in drawn]
    curves += [daily - np.sum(curves, axis=0)] * (len(drawn) < len(pages))
    return _summary(story, themes) | {
        "views": number(story.views),
        "daily": number_list(daily, 1),
        "curves": [number_list(curve, 1) for curve in curves],
        "pages": pages,
    }


def broad_shift(story: Story, themes: ThemeDays, theme: str) -> Payload:
    """Describe a story that no page leads, with the pages that `explain` ranks for a theme over its days."""
    days = [day for day in days_between(story.start, story.end) if themes.complete[(day - themes.days[0]).days]]
    ranked, _ = Explanation(themes.workspace, theme, days).pages(_PAGES_OF_A_SHIFT)
    pages = [_page(page, page.part.excess, span(story.start, story.end), story.peak) for page in ranked]
    daily = number_list(np.array([*story.daily_excess.values()]), 1)
    whole = {"views": number(story.views), "daily": daily, "curves": [daily], "pages": pages}
    return _summary(story, themes.themes) | whole


def peak_of(story: Story, page: StoryPage) -> date:
    """Give the day of a page's most excess in a story."""
    return [*story.daily_excess][int(story.page_excess[page.article].argmax())]


def _page(page: StoryPage | PagePart, excess: float, days: Payload, peak: date) -> Payload:
    named = {"id": page.page_id, "title": page.title, "description": None, **days}
    return named | {"peak": day_number(peak), "excess": number(excess), "flag": page.flag, "links": None}


def _summary(story: Story, themes: list[str]) -> Payload:
    lead = story.lead
    return {
        "key": {"page": lead and lead.page_id, "day": day_number(peak_of(story, lead) if lead else story.peak)},
        "title": story.title,
        **span(story.start, story.end),
        "peak": day_number(story.peak),
        "excess": number(story.excess),
        "themes": [themes.index(theme) for theme in story.themes],
    }


def _heights(story: Story) -> list[float | None]:
    """Share out the peak day's excess among the story's themes, in the proportions of the whole story."""
    whole = sum(story.themes.values()) or 1
    return [number(story.daily_excess[story.peak] * part / whole) for part in story.themes.values()]
