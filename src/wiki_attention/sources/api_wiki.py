"""Requests to a wiki's Action API, and the parts of its replies that we read (format version 2).

Titles come with underscores for spaces, as everywhere in this package.
"""

from datetime import datetime
from functools import partial
from typing import Annotated, Any

import httpx
from pydantic import AfterValidator, BaseModel, Field, model_validator

from wiki_attention.base.wikis import WIKIDATA, host_name
from wiki_attention.sources.api_client import ApiClient, Request
from wiki_attention.sources.errors import NetworkError, TransientError
from wiki_attention.sources.server import retry_after_seconds

MAX_TITLES = 50  # In one request.

_MAX_LAG = 5  # Seconds. It is also the least that a lagged server wants us to wait.
_UNLESS_LAGGED = {"maxlag": str(_MAX_LAG)}
_PASSING_ERRORS = ("ratelimited", "readonly", "internal_api_error")
_COMMON = {"action": "query", "format": "json", "formatversion": "2"}
# For a parameter, the parts of which a reply has at least one, even if nothing was found.
_EXPECTED = {
    "titles": {"pages", "redirects", "interwiki"},
    "pageids": {"pages", "redirects"},
    "ids": {"entities"},
    "cmtitle": {"categorymembers"},
    "letitle": {"logevents"},
    "siprop": {"general", "namespaces"},
}

Title = Annotated[str, AfterValidator(lambda title: title.replace(" ", "_"))]


class Link(BaseModel):
    title: Title
    ns: int = 0
    pageid: int = 0


class LanguageLink(BaseModel):
    lang: str
    title: Title
    url: str = ""


class Slot(BaseModel):
    content: str = ""


class Revision(BaseModel):
    timestamp: datetime
    comment: str = ""
    parentid: int | None = None  # 0 for a page's first.
    user: str = ""  # Empty if it is hidden.
    size: int = 0  # Of the whole page, in bytes.
    slots: dict[str, Slot] = {}

    @property
    def text(self) -> str:
        return self.slots.get("main", Slot()).content


class Page(BaseModel):
    title: Title = ""
    ns: int = 0
    pageid: int = 0
    missing: bool = False
    pageprops: dict[str, Any] = {}
    redirects: list[Link] = []
    langlinks: list[LanguageLink] = []
    revisions: list[Revision] = []
    description: str = ""
    categories: list[Link] = []
    links: list[Link] = []


class Renaming(BaseModel):
    """One step from a title as it was asked for to its page."""

    source: Title = Field(alias="from")
    to: Title
    tointerwiki: str = ""


class Interwiki(BaseModel):
    title: Title


class MoveTarget(BaseModel):
    target_ns: int = 0
    target_title: Title = ""


class Move(BaseModel):
    timestamp: datetime
    ns: int = 0
    logpage: int = 0  # The page that was moved; 0 or wrong in old entries.
    pageid: int = 0  # The page that has the old title now.
    params: MoveTarget = MoveTarget()


class Entity(BaseModel):
    sitelinks: dict[str, Link] = {}  # By the wiki's database name.


class Query(BaseModel):
    normalized: list[Renaming] = []
    converted: list[Renaming] = []
    redirects: list[Renaming] = []
    interwiki: list[Interwiki] = []
    pages: list[Page] = []
    categorymembers: list[Link] = []
    logevents: list[Move] = []
    projects: dict[str, list[Link]] = {}
    entities: dict[str, Entity] = {}
    general: dict[str, Any] = {}
    namespaces: dict[int, dict[str, Any]] = {}
    namespacealiases: list[dict[str, Any]] = []
    is_cut: bool = False  # Whether a further part was not asked for.

    @property
    def main_page(self) -> str:
        return str(self.general.get("mainpage", "Main Page")).replace(" ", "_")

    def extend(self, more: "Query") -> None:
        """Add the next part of a continued reply. It repeats the pages, each with more of its lists."""
        self.categorymembers += more.categorymembers
        self.logevents += more.logevents
        for name, links in more.projects.items():
            self.projects.setdefault(name, []).extend(links)
        known = {(page.pageid, page.title): page for page in self.pages}
        for page in more.pages:
            if earlier := known.get((page.pageid, page.title)):
                earlier.pageprops |= page.pageprops
                earlier.redirects += page.redirects
                earlier.langlinks += page.langlinks
                earlier.revisions += page.revisions
                earlier.description = earlier.description or page.description
                earlier.categories += page.categories
                earlier.links += page.links
            else:
                self.pages.append(page)


class _Error(BaseModel):
    code: str
    info: str = ""


class _Reply(BaseModel):
    query: Query = Field(default_factory=Query)
    entities: dict[str, Entity] = {}
    error: _Error | None = None
    batchcomplete: bool = False
    further: dict[str, str | int] = Field({}, alias="continue")

    @model_validator(mode="after")
    def _says_something(self) -> "_Reply":
        if not self.model_fields_set & {"query", "entities", "error", "batchcomplete"}:
            raise ValueError("neither a result nor an error")
        return self


def batches(names: list[str]) -> list[list[str]]:
    """Cut titles or ids into as many as one request takes."""
    return [names[first : first + MAX_TITLES] for first in range(0, len(names), MAX_TITLES)]


def ask_wiki(client: ApiClient, project: str, parameters: dict[str, str], *, whole: bool) -> Query:
    """Send a query and, if the `whole` result is wanted, follow its continuations to their end."""
    url = client.api.wiki.replace("{project}", host_name(project))
    # Wikidata's lag includes that of its query service, which can last for hours and is meant to hold back edits.
    parameters = _COMMON | ({} if project == WIKIDATA else _UNLESS_LAGGED) | parameters
    read = partial(_read, url, parameters)
    result, further = client.fetch(Request(url, read, parameters))
    seen = []
    while whole and further:
        if further in seen:
            raise NetworkError(f"{url}: the server keeps sending the same part of its reply")
        seen.append(further)
        more, further = client.fetch(Request(url, read, parameters | further))
        result.extend(more)
    result.is_cut = bool(further)
    return result


def _read(url: str, parameters: dict[str, str], response: httpx.Response) -> tuple[Query, dict[str, str]]:
    """Give a reply's result, and the parameters that ask for its next part. Errors come with the status 200."""
    reply = _Reply.model_validate_json(response.content)
    if reply.error:
        code, info = reply.error.code, reply.error.info[:300]
        if code == "maxlag":
            raise TransientError("the wiki's databases are lagging", max(_MAX_LAG, retry_after_seconds(response)))
        if code == "invalidtitle":  # Of the log, for a link in a comment that names no page of this wiki.
            return Query(), {}
        if code.startswith(_PASSING_ERRORS):
            raise TransientError(f"the wiki answered {code!r}", retry_after_seconds(response))
        raise NetworkError(f"{url}: the wiki answered {code!r}: {info!r}")
    if reply.entities:
        reply.query.entities = reply.entities
    if any(name in parameters and not parts & reply.query.model_fields_set for name, parts in _EXPECTED.items()):
        raise TransientError("the wiki's reply lacks what was asked for")
    return reply.query, {name: str(value) for name, value in reply.further.items()}
