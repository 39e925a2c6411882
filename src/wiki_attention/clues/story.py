"""The pages that rose with a page: its story, or else the day's news that links to it."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from wiki_attention.base.wording import joined, on_days
from wiki_attention.clues.clue import Clue, named
from wiki_attention.clues.spike import Spike
from wiki_attention.counts.wiki import Wiki
from wiki_attention.store.views import DayStatus
from wiki_attention.stored.wiki import StoredWiki
from wiki_attention.stories.story import StoryPage

if TYPE_CHECKING:
    from wiki_attention.stories.listing import Stories

_NAMED_PAGES = 5
_LINKING_STORIES = 50


def story_clues(spike: Spike, wiki: Wiki) -> Iterator[Clue]:
    """Give the page's story as `events` lists it for that day."""
    if wiki.views.status(spike.day) != DayStatus.COMPLETE:
        yield Clue("story", "Stories need a complete day.", "unknown")
        return
    stories = wiki.stories([spike.day])
    lacks_links = isinstance(wiki, StoredWiki) and not wiki.workspace.snapshot.has_links
    clue = _story(spike, stories, lacks_links)._replace(method=stories.method)
    yield clue
    if clue.state != "holds" and spike.rose[spike.at]:
        yield _links(spike, wiki, stories)


def _story(spike: Spike, stories: "Stories", lacks_links: bool) -> Clue:
    if not (story := stories.with_page(spike.page_id, spike.day, spike.day)):
        return Clue("story", "It is in none of the day's stories, which take only the wiki's larger rises.", "absent")
    others = [page for page in story.pages if page.page_id != spike.page_id and page.excess > 0]
    if not others:
        return Clue("story", "No related page was found to have risen with it.", "absent")
    if lacks_links:
        finding = "Similar pages rose at the same time, perhaps by coincidence, as the store has no page links to check"
        return Clue("story", f"{finding}. Their extra views that day: {_listed(others)}.")
    own = sum(page.excess for page in story.pages if page.page_id == spike.page_id)
    leads = story.lead and story.lead.page_id == spike.page_id
    role = "leads a story" if leads else f"is part of the story {named(story.title or '')}"
    return Clue(
        "story",
        f"It {role} {on_days(story.start, story.end)}. On this day it had {own:,.0f} of the story's "
        f"{story.excess:,.0f} extra views. With it rose {_listed(others)}.",
    )


def _links(spike: Spike, wiki: Wiki, stories: "Stories") -> Clue:
    """Find larger news that began with the page's rise and links to it. Most rises are too small for a story."""
    if not isinstance(wiki, StoredWiki) or not (snapshot := wiki.workspace.snapshot).has_links:
        return Clue("links", "The links from the day's news need a store with `pagelinks`.", "unknown")
    began, excess = spike.days[spike.rise[0]], spike.views[spike.at] - spike.baseline[spike.at]
    news = [
        page
        for story in stories.select(_LINKING_STORIES, spike.day, spike.day).stories
        for page in story.pages
        if page.page_id != spike.page_id and page.excess > excess and abs((page.start - began).days) <= 1
    ]
    article = snapshot.outcomes[np.array([spike.page_id])][0]
    linking = [page for page in news if article in snapshot.links.read(np.array([page.article]))[0]]
    if not linking:
        return Clue("links", "No larger news that began with its rise links to it.", "absent")
    linking.sort(key=lambda page: -page.excess)
    finding = f"These pages rose further at the same time, and link to it: {_listed(linking)}."
    return Clue("links", finding, method=[f"Links between pages were those of the snapshot of {snapshot.info.date}."])


def _listed(pages: Sequence[StoryPage]) -> str:
    """Name the first few pages, each with its excess."""
    more = len(pages) - _NAMED_PAGES
    listed = [f"{named(page.title)} ({page.excess:+,.0f})" for page in pages[:_NAMED_PAGES]]
    return joined(listed + [f"{more:,} more"] * (more > 0))
