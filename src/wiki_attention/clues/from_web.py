"""The clues that Wikimedia's servers give. A source that fails costs only its own clue."""

from collections.abc import Iterator

from wiki_attention.clues import editorial, origins
from wiki_attention.clues.clue import Clue, or_unknown
from wiki_attention.clues.spike import Spike
from wiki_attention.online.finder import OnlineFinder


def web_clues(spike: Spike, finder: OnlineFinder, *, download: bool) -> Iterator[Clue]:
    """Yield every clue that needs the web, in any state. Without `download`, a large file is not fetched."""
    for written in (editorial.edits, editorial.current_events, editorial.main_page):
        yield from or_unknown(written.__name__, written(spike, finder))
    for divided in (origins.hour, origins.countries, origins.referrers):
        if spike.is_counted:
            yield from or_unknown(divided.__name__, divided(spike, download))
        else:
            yield Clue(divided.__name__, "The page has no count on that day.", "unknown")
