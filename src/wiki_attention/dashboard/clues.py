"""What the stored counts say of why an article was read on a day."""

from collections.abc import Sequence
from datetime import date

from wiki_attention.base.wikis import site_url
from wiki_attention.clues.from_counts import count_clues
from wiki_attention.clues.spike import Spike
from wiki_attention.dashboard.encoding import Payload
from wiki_attention.formats.pasted import BY_ID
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

    def of(self, page_id: int, day: date) -> Payload:
        """Give the clues of `spike` that hold, and whether the article is in a story on that day."""
        clues = count_clues(Spike(self, f"{site_url(self.project)}/wiki/{BY_ID}{page_id}", [day]))
        return {
            "clues": [clue.finding for clue in clues if clue.state == "holds"],
            "isInStory": self._stories.on_day(page_id, day) is not None,
        }
