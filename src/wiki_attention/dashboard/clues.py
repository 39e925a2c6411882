"""What the stored counts say of why an article was read on a day."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from urllib.parse import quote

from wiki_attention.base.wikis import site_url
from wiki_attention.clues.from_counts import count_clues
from wiki_attention.clues.spike import Spike
from wiki_attention.counts.page_counts import PageCounts
from wiki_attention.counts.pages import ChosenPages, Pages
from wiki_attention.dashboard.encoding import Payload
from wiki_attention.stored.wiki import StoredWiki
from wiki_attention.stories.listing import Stories
from wiki_attention.workspace import Workspace


class _Prepared(StoredWiki):
    """The stored wiki, with the stories and the article's counts that the dashboard has read already."""

    def __init__(self, workspace: Workspace, stories: Stories, counts: PageCounts) -> None:
        super().__init__(workspace)
        self._stories, self._counts = stories, counts

    def stories(self, days: Sequence[date], threshold: float | None = None) -> Stories:
        return self._stories

    def choose(self, pages: Pages) -> ChosenPages:
        chosen = super().choose(pages)
        return chosen._replace(selection=replace(chosen.selection, counts=self._counts))


def clues(workspace: Workspace, stories: Stories, article: PageCounts, day: date) -> Payload:
    """Give the clues of `spike` that hold for one article, and whether it is in a story on that day."""
    address = f"{site_url(workspace.config.project)}/wiki/{quote(article.titles[0].as_py())}"
    spike = Spike(_Prepared(workspace, stories, article), address, [day])
    return {
        "clues": [clue.finding for clue in count_clues(spike) if clue.state == "holds"],
        "isInStory": stories.with_page(spike.page_id, day, day) is not None,
    }
