"""The stories that label the charts and fill the list."""

from collections.abc import Sequence
from datetime import date

from wiki_attention.dashboard.encoding import Payload, day_number, number, span
from wiki_attention.stories.story import Story

PAGES_NAMED = 4


def story_list(
    stories: Sequence[Story],
    themes: list[str],
    left_out: Sequence[tuple[str, date, date]],
    *,
    is_cut: bool,
    by_day: bool = False,
) -> Payload:
    """List stories. `by_day` adds their excess on each day up to their last, so that the page can rank any dates."""
    return {
        "stories": [
            {
                "id": story.number,
                "title": story.title,
                **span(story.start, story.end),
                "peak": day_number(story.peak),
                "excess": number(story.excess),
                "themes": [themes.index(theme) for theme in story.themes],
                "pages": [page.title for page in story.pages[:PAGES_NAMED] if page.views],
                **({"daily": list(map(number, story.daily_excess.values()))} if by_day else {}),
            }
            for story in stories
        ],
        "bots": [{"title": title, **span(start, end)} for title, start, end in left_out],
        "isCut": is_cut,
    }
