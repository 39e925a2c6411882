"""The stories that label the charts and fill the list."""

from collections.abc import Sequence

from wiki_attention.counts.stories.finder import Story
from wiki_attention.dashboard.encoding import Payload, day_number, number, span

PAGES_NAMED = 4


def story_list(stories: Sequence[Story], themes: list[str], *, is_cut: bool) -> Payload:
    return {
        "stories": [
            {
                "id": story.number,
                "title": story.title,
                **span(story.start, story.end),
                "peak": day_number(story.peak),
                "excess": number(story.excess),
                "themes": [themes.index(theme) for theme in story.themes],
                "pages": [page.title for page in story.pages[:PAGES_NAMED]],
            }
            for story in stories
        ],
        "isCut": is_cut,
    }
