"""From the titles and categories that a user gives to the pages that they mean, by asking the wiki."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.base.wikis import language_of
from wiki_attention.counts.pages import CategoryArticles
from wiki_attention.counts.selection import FAULTS, NO_PAGE, Selection
from wiki_attention.formats.namespaces import ARTICLE_NAMESPACE, CATEGORY_NAMESPACE, Namespaces
from wiki_attention.formats.pasted import parse_categories, parse_page
from wiki_attention.online.loaded_days import LoadedDays
from wiki_attention.online.page_counts import OnlineCounts
from wiki_attention.online.replies import Replies
from wiki_attention.sources.api_wiki import Link, Page, Query, batches

# A bar would split the title in two, and the others cannot be sent. No page has any of them.
_SENDABLE = re.compile(r"[^|\x00-\x1f\x7f\ud800-\udfff]{1,300}")
_PROPERTIES = {"prop": "pageprops", "ppprop": "disambiguation|hiddencat|wikibase_item"}
_REDIRECTS = {"rdlimit": "max", "rdprop": "pageid|title"}
_LANGUAGE_LINKS = {"lllimit": "max", "llprop": "url"}


class Found(NamedTuple):
    """What one title is. It has either a page or a fault."""

    title: str  # As the wiki spells it.
    page: Page | None = None  # Where its redirects lead.
    fault: str | None = None
    is_missing: bool = False  # Whether an `unknown` title is one that a page could have.


class OnlineFinder:
    """A `PageFinder`. With `linked`, the pages that it looks up come with their links to other languages."""

    def __init__(self, replies: Replies, loaded: LoadedDays, reporter: Reporter, *, linked: bool) -> None:
        self.replies, self.loaded, self.reporter, self._is_linked = replies, loaded, reporter, linked
        self._query = partial(replies.query, loaded.days[-1])
        self.faults = FAULTS | {
            "unknown": f"no page of {replies.project}",
            "other_wiki": "on another wiki (see --project)",
        }
        self.pages: dict[str, Page] = {}  # Those looked up so far, by title.

    def look_up(self, texts: Sequence[str]) -> Selection:
        pasted = [parse_page(text, self.replies.project, lambda: self._namespaces) for text in texts]
        by_id = self.titles_of(page.page_id for page in pasted if not page.other_wiki)
        titles = [
            None if page.other_wiki else by_id.get(page.page_id) if page.page_id else page.title for page in pasted
        ]
        found = self.find(filter(None, titles))
        return self.selection(
            [
                found[title] if title else Found(page.title, fault="other_wiki" if page.other_wiki else "unknown")
                for title, page in zip(titles, pasted, strict=True)
            ]
        )

    def titles_of(self, page_ids: Iterable[int]) -> dict[int, str]:
        """Give the titles of those ids that are pages' today."""
        ids = [str(page_id) for page_id in dict.fromkeys(page_ids) if page_id]
        return {
            page.pageid: page.title
            for _, reply in self._in_batches("pageids", ids)
            for page in reply.pages
            if page.title
        }

    def selection(self, found: Sequence[Found]) -> Selection:
        """Make a selection of titles that `find` gave with their redirects."""
        pages = {each.page.title: each.page for each in found if each.page}
        numbers = {title: number for number, title in enumerate(pages)}
        self._add_indirect_redirects(pages.values())
        self.pages |= pages
        items = (str(each.page.pageprops.get("wikibase_item", ""))[1:] if each.page else "" for each in found)
        return Selection(
            [each.title for each in found],
            [each.fault for each in found],
            [each.page.title if each.page else None for each in found],
            np.array([each.page.pageid if each.page else 0 for each in found], np.int64),
            np.array([int(item) if item.isdecimal() else 0 for item in items], np.int64),
            np.array([numbers[each.page.title] if each.page else NO_PAGE for each in found], np.int64),
            OnlineCounts(self.replies, self.loaded, self.reporter, list(pages.values())),
        )

    def suggestions(self, selection: Selection) -> dict[str, str]:
        """Suggest nothing, as that would take a search for each unknown title."""
        return {}

    def find(self, titles: Iterable[str], *, bare: bool = False) -> dict[str, Found]:
        """Say what each cleaned title is. `bare` pages come without their lists of redirects and languages."""
        asked = {title: unicodedata.normalize("NFC", title) for title in titles}
        wanted = dict(_PROPERTIES)
        if not bare:
            wanted |= {"prop": "pageprops|redirects", **_REDIRECTS}
        if self._is_linked and not bare:
            wanted |= {"prop": "pageprops|redirects|langlinks", **_LANGUAGE_LINKS}
        sent = list(dict.fromkeys(filter(_SENDABLE.fullmatch, asked.values())))
        replies = self._in_batches("titles", sent, redirects="1", converttitles="1", **wanted)
        found = {title: self._follow(title, reply) for batch, reply in replies for title in batch}
        return {title: found.get(spelled, Found(spelled, fault="unknown")) for title, spelled in asked.items()}

    def is_article(self, page: Page) -> bool:
        """Tell an article from a disambiguation page, the main page or a page of another namespace."""
        is_listed = self._holds_articles(page.ns) and "disambiguation" not in page.pageprops
        return is_listed and page.title != self._main_page

    def category_articles(
        self, names: Sequence[str], depth: int, excluded: Sequence[str]
    ) -> Iterator[CategoryArticles]:
        """List each category's articles, level by level. Hidden and `excluded` categories are not entered."""
        barred = self._categories(excluded)
        left_out = {link.title for category in barred for link in self._members(category)}
        for category in self._categories(names):
            seen, frontier, members = {category, *barred}, [category], set[str]()
            for _ in range(depth + 1):
                with self.reporter.task(f"Listing {category}", len(frontier)) as advance:
                    links = []
                    for each in frontier:
                        links += self._members(each)
                        advance(1)
                members |= {link.title for link in links if self._holds_articles(link.ns)}
                children = sorted({link.title for link in links if link.ns == CATEGORY_NAMESPACE} - seen)
                seen.update(children)
                pages = (
                    page for _, reply in self._in_batches("titles", children, **_PROPERTIES) for page in reply.pages
                )
                if not (frontier := [page.title for page in pages if "hiddencat" not in page.pageprops]):
                    break
            found = (each.page for each in self.find(sorted(members - left_out), bare=True).values() if each.page)
            titles = sorted({page.title for page in found if self.is_article(page)} & (members - left_out))
            yield CategoryArticles(category.partition(":")[2], titles, len(frontier))

    def _categories(self, names: Sequence[str]) -> list[str]:
        """Give the full titles of pasted categories, after redirects. A category may have members but no page."""
        titles = [f"Category:{title}" for title in parse_categories(names, self.replies.project, self._namespaces)]
        categories = []
        for title in titles:
            pages = self._query(titles=title, redirects="1").pages if _SENDABLE.fullmatch(title) else []
            page = next((page for page in pages if page.ns == CATEGORY_NAMESPACE), None)
            if not page or (page.missing and not self._members(page.title)):
                raise UsageError(f"{self.replies.project} has no category {title.partition(':')[2]}")
            categories.append(page.title)
        return categories

    def _members(self, category: str) -> list[Link]:
        return self._query(
            list="categorymembers", cmtitle=category, cmtype="page|subcat", cmlimit="max"
        ).categorymembers

    def _follow(self, asked: str, reply: Query) -> Found:
        """Follow a title through a reply: to the wiki's spelling, to its script, and along redirects."""
        title = next((step.to for step in reply.normalized if step.source == asked), asked)
        if any(link.title in (asked, title) for link in reply.interwiki):
            return Found(title, fault="other_wiki")
        target = next((step.to for step in reply.converted if step.source == title), title)
        steps, passed = {step.source: step for step in reply.redirects}, set()
        while step := steps.get(target):
            if target in passed or step.tointerwiki:
                return Found(title, fault="broken_redirect")
            passed.add(target)
            target = step.to
        page = next((page for page in reply.pages if page.title == target), Page())
        if page.pageid and (self._holds_articles(page.ns) or page.title == self._main_page):
            return Found(title, page)
        if (passed or page.ns) and self._namespaces.prefixed(pa.array([title]))[0]:
            return Found(title, fault="not_article")
        if page.pageid:  # A redirect leads out of the article namespace.
            return Found(title, page)
        return Found(title, fault="broken_redirect" if passed else "unknown", is_missing=page.missing and not passed)

    def _add_indirect_redirects(self, pages: Iterable[Page]) -> None:
        """Add the redirects that lead to a page through another. The wiki lists only direct ones."""
        frontier = {link.title: page for page in pages for link in page.redirects}
        seen = set(frontier)
        while frontier:
            targets, frontier = frontier, {}
            for _, reply in self._in_batches("titles", list(targets), prop="redirects", **_REDIRECTS):
                for redirect in (each for each in reply.pages if each.title in targets):
                    links = [link for link in redirect.redirects if link.title not in seen]
                    targets[redirect.title].redirects += links
                    frontier |= {link.title: targets[redirect.title] for link in links}
            seen.update(frontier)

    def _in_batches(self, kind: str, names: list[str], **parameters: str) -> Iterator[tuple[list[str], Query]]:
        """Ask about many pages, named by `titles` or by `pageids`. Yields each batch of names with its reply."""
        with self.reporter.task(f"Looking up pages of {self.replies.project}", len(names)) as advance:
            for batch in batches(names):
                yield batch, self._query(whole=True, **{kind: "|".join(batch)}, **parameters)
                advance(len(batch))

    def _holds_articles(self, namespace: int) -> bool:
        return namespace == ARTICLE_NAMESPACE or namespace in self._namespaces.article_numbers

    @cached_property
    def _site(self) -> Query:
        return self.replies.site(self.loaded.days[-1])

    @cached_property
    def _namespaces(self) -> Namespaces:
        namespaces = {str(number): entry for number, entry in self._site.namespaces.items()}
        listed = {"namespaces": namespaces, "namespacealiases": self._site.namespacealiases}
        return Namespaces.from_siteinfo(listed, language_of(self.replies.project))

    @property
    def _main_page(self) -> str:
        return self._site.main_page
