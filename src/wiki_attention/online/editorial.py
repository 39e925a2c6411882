"""What a wiki's editors did and wrote on a day: a page's edits, and the pages that record each day."""

from datetime import date

from wiki_attention.online.finder import OnlineFinder
from wiki_attention.sources.api_wiki import Page, Revision

EARLIER_EDITS = 50

_EDITS = {"prop": "revisions", "rvprop": "ids|timestamp|user|comment|size"}
_TEXT = {"rvprop": "timestamp|content", "rvslots": "main"}


def edits_on(finder: OnlineFinder, title: str, day: date) -> list[Revision]:
    """Give a page's edits of one UTC day, the oldest first."""
    bounds = {"rvdir": "newer", "rvstart": f"{day}T00:00:00Z", "rvend": f"{day}T23:59:59Z", "rvlimit": "max"}
    reply = finder.query(whole=True, titles=title, **_EDITS, **bounds)
    return [edit for page in reply.pages for edit in page.revisions]


def edits_before(finder: OnlineFinder, title: str, day: date) -> list[Revision]:
    """Give a page's last EARLIER_EDITS before a day, the newest first."""
    eve = date.fromordinal(day.toordinal() - 1)
    bounds = {"rvdir": "older", "rvstart": f"{eve}T23:59:59Z", "rvlimit": str(EARLIER_EDITS)}
    reply = finder.query(whole=False, titles=title, **_EDITS, **bounds)
    return [edit for page in reply.pages for edit in page.revisions]


def written_pages(finder: OnlineFinder, titles: list[str], *, links: bool = False) -> dict[str, Page]:
    """Give those of some pages that exist, each with its present wikitext and, if asked for, its `links`."""
    wanted = {"prop": "revisions|links", "pllimit": "max", "plnamespace": "0"} if links else {"prop": "revisions"}
    reply = finder.query(whole=True, titles="|".join(titles), **_TEXT, **wanted)
    return {page.title: page for page in reply.pages if page.revisions}
