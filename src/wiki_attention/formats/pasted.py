"""The one parser of what users paste or type for a page: a title, a URL, or a link in wikitext or Markdown."""

import html
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

import pyarrow as pa

from wiki_attention.base.errors import UsageError
from wiki_attention.base.wikis import is_project, language_of, project_of_host
from wiki_attention.formats.namespaces import Namespaces
from wiki_attention.formats.titles import clean_title_text

_INVISIBLE = " \t\r\n\u00a0\u200b\u200e\u200f\u2060\ufeff"
_NOT_A_BARE_TITLE = re.compile(r"[/\[&:]")
# No title may hold a square or angle bracket, so these wrappers, perhaps after a bullet, are no part of one.
_LINK = re.compile(r"(?:[*#-]+ *)?(?:\[\[([^|\]]+)(?:\|.*)?\]\]|\[[^\]]*\]\((.+)\)|<(https?://.+)>)")
_ENTITY = re.compile(r"&#?\w+;")
_URL = re.compile(r"(?:(?:https?:)?//)?((?:[\w-]+\.)+[a-z]+)(?::\d+)?(/[^?#]*)(?:\?([^#]*))?(?:#.*)?", re.I)
_ARTICLE_PATH = re.compile(r"/wiki/(.*)")
_VARIANT_PATH = re.compile(r"/[a-z]{2,3}(?:-[a-z]+)*/(.+)")  # /zh-tw/Title, /sr-el/Title
_SCRIPT_PATHS = ("/", "/wiki", "/w/", "/w/index.php")
_PAGE_ID = re.compile(r"[0-9]{1,10}")
# MediaWiki's own notation for a namespace by its number. No title may hold a brace.
_NUMBERED = re.compile(r"\{\{ns:(-?[0-9]{1,9})\}\}:(.*)")
BY_ID = "Special:Redirect/page/"
_MAX_PAGE_ID = 2**32 - 1
_ITEM = re.compile(r"(?:wd:)?Q([1-9][0-9]{0,8})", re.I)
_ITEM_PATH = re.compile(r"/(?:wiki|entity)/(?:Special:EntityPage/)?(.+)")
_WIKIDATA = project_of_host("www.wikidata.org")


class Pasted(NamedTuple):
    """A page as a user named it."""

    title: str  # Cleaned, but not yet capitalised. `Special:Redirect/page/N` for a URL that has only an id.
    page_id: int = 0  # From a URL. It wins over the title, as it does on the wiki.
    other_wiki: str | None = None  # The project that a URL names, if it is not the one asked about.
    item: int = 0  # The number of a Wikidata id. The title is then `Wikidata:Q42`, which no article can have.


def item_url(text: str) -> str | None:
    """Write a Wikidata id, bare or as a URL, in a form that `parse_page` reads. None means that it is no id."""
    bare = _ITEM.fullmatch(text.strip(_INVISIBLE))
    item = int(bare[1]) if bare else parse_page(text, "").item
    return f"https://www.wikidata.org/wiki/Q{item}" if item else None


def in_namespace(title: str, namespace: str) -> str:
    """Put a namespace's name or number before a title, in a form that `parse_page` reads."""
    return numbered if _NUMBERED.fullmatch(numbered := f"{{{{ns:{namespace}}}}}:{title}") else f"{namespace}:{title}"


def parse_page(text: str, project: str, namespaces: Callable[[], Namespaces] = Namespaces) -> Pasted:
    """Read one pasted page of the wiki `project`. Text that is no URL or link is a title.

    `namespaces` gives the wiki's own, and is called only for a title whose namespace is a number.
    """
    text = text.strip(_INVISIBLE)
    if not _NOT_A_BARE_TITLE.search(text):
        return Pasted(clean_title_text(text))
    if numbered := _NUMBERED.fullmatch(text):
        return Pasted(namespaces().with_prefix(int(numbered[1]), parse_page(numbered[2], project).title))
    if link := _LINK.fullmatch(text):
        text = link[link.lastindex or 0].strip()
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if (url := _URL.fullmatch(text)) and (page := _page_of_url(url, project)):
        return page
    return Pasted(clean_title_text(text).removeprefix(f"{language_of(project)}:"))


def _page_of_url(url: re.Match[str], project: str) -> Pasted | None:
    wiki, path = project_of_host(url[1]), url[2]
    # On Wikidata itself, an item is an ordinary page.
    if wiki == _WIKIDATA and (named := _ITEM_PATH.fullmatch(path)) and (item := _ITEM.fullmatch(named[1])):
        return Pasted(f"Q{item[1]}") if project == wiki else Pasted(f"Wikidata:Q{item[1]}", item=int(item[1]))
    # Values stay percent-encoded, since cleaning a title decodes it once.
    query = dict(pair.partition("=")[::2] for pair in (url[3] or "").replace("+", "_").split("&"))
    in_path = _ARTICLE_PATH.fullmatch(path) or (_VARIANT_PATH.fullmatch(path) if is_project(wiki) else None)
    if not in_path and path not in _SCRIPT_PATHS:
        return None
    title = clean_title_text(query.get("title") or (in_path[1] if in_path else ""))
    number = query.get("curid") or (title.removeprefix(BY_ID) if title.startswith(BY_ID) else "")
    page_id = int(number) if _PAGE_ID.fullmatch(number) and int(number) <= _MAX_PAGE_ID else 0
    if not title and not page_id:
        return None
    return Pasted(title or f"{BY_ID}{page_id}", page_id, None if wiki == project else wiki)


def parse_categories(texts: Iterable[str], project: str, namespaces: Namespaces) -> list[str]:
    """Give the titles of pasted categories as the wiki spells them, without a prefix. They may have one or not."""
    titles = []
    for text in texts:
        page = parse_page(text, project)
        if page.other_wiki:
            raise UsageError(f"{text} is on another wiki, {page.other_wiki}; this is {project}")
        if page.item or page.title.startswith(BY_ID):
            raise UsageError(f"{text} has only {'a Wikidata' if page.item else 'a page'} id; give the category's name")
        prefix, colon, rest = page.title.partition(":")
        is_prefixed = colon and prefix.rstrip("_").lower() in namespaces.category_prefixes
        titles.append(rest.lstrip("_") if is_prefixed else page.title)
    return namespaces.capitalise(pa.array(titles, pa.string())).to_pylist()
