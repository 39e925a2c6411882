"""What the stored counts say of why an article was read on a day."""

from collections.abc import Sequence
from datetime import date
from urllib.parse import quote

from wiki_attention.base.wikis import site_url
from wiki_attention.clues.from_counts import count_clues
from wiki_attention.clues.spike import Spike
from wiki_attention.dashboard.encoding import Payload
from wiki_attention.stored.wiki import StoredWiki
from wiki_attention.stories.listing import Stories
from wiki_attention.workspace import Workspace


class Clues(StoredWiki):
    """The stored wiki, with the stories that the dashboard has found already."""

    def __init__(self, workspace: Workspace, stories: Stories) -> None:
        super().__init__(workspace)
        self._stories = stories

    def stories(self, days: Sequence[date], threshold: float | None = None) -> Stories:
        return self._stories

    def of(self, title: str, day: date) -> Payload:
        """Give the clues of `spike` that hold, and whether the article is in a story on that day."""
        spike = Spike(self, f"{site_url(self.project)}/wiki/{quote(title)}", [day])
        clues = count_clues(spike)
        return {
            "clues": [clue.finding for clue in clues if clue.state == "holds"],
            "isInStory": self._stories.with_page(spike.page_id, day, day) is not None,
        }
