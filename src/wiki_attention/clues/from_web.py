"""The clues that Wikimedia's servers give. A source that fails costs only its own clue."""

from wiki_attention.clues import editorial
from wiki_attention.clues.clue import Clue
from wiki_attention.clues.spike import Spike
from wiki_attention.online.wiki import OnlineWiki
from wiki_attention.sources.errors import NetworkError


def web_clues(spike: Spike, wiki: OnlineWiki) -> list[Clue]:
    """Give every clue that needs the web, in any state."""
    clues: list[Clue] = []
    for source in (editorial.edits, editorial.current_events, editorial.main_page):
        try:
            clues += source(spike, wiki.finder)
        except NetworkError as error:
            clues.append(Clue(source.__name__, str(error), "unknown"))
    return clues
