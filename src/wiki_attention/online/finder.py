"""From the titles and categories that a user gives to the pages that they mean, by asking the wiki."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.counts.categories import holds_talk_pages, reach
from wiki_attention.counts.pages import CategoryArticles
from wiki_attention.counts.selection import FAULTS, NO_PAGE, Selection
from wiki_attention.formats.namespaces import CATEGORY_NAMESPACE
from wiki_attention.formats.pasted import Pasted, parse_categories, parse_page
from wiki_attention.online.loaded_days import LoadedDays
from wiki_attention.online.page_counts import OnlineCounts
from wiki_attention.online.replies import Replies
from wiki_attention.sources import api_pace
from wiki_attention.sources.api_wiki import Link, Page, Query, batches

# A bar would split the title in two, and the others cannot be sent. No page has any of them.
_SENDABLE = re.compile(r"[^|\x00-\x1f\x7f\ud800-\udfff]{1,300}")
_WIKIPROJECT = re.compile(r"^((Wikipedia|WP):)?WikiProject_", re.I)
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
    """A `PageFinder` and `CategoryGraph`. Its pages come with their `redirects`, and if `linked` other languages."""

    def __init__(
        self, replies: Replies, loaded: LoadedDays, reporter: Reporter, *, linked: bool, redirects: bool = True
    ) -> None:
        self.replies, self.loaded, self.reporter, self._is_linked = replies, loaded, reporter, linked
        self._has_redirects = redirects
        self.faults = FAULTS | {
            "unknown": f"no page of {replies.project}",
            "other_wiki": "on another wiki (see --project)",
        }
        self.pages: dict[str, Page] = {}  # Those looked up so far, by title.
        self._listed: dict[str, list[Link]] = {}  # The members of the categories so far.

    def query(self, *, whole: bool = True, **parameters: str) -> Query:
        """Ask the wiki's Action API. Unless the `whole` reply is wanted, only its first part is fetched."""
        return self.replies.query(self.loaded.days[-1], whole=whole, **parameters)

    def look_up(self, texts: Sequence[str]) -> Selection:
        pasted = [parse_page(text, self.replies.project, lambda: self.replies.namespaces) for text in texts]
        by_id = self.titles_of(page.page_id for page in pasted if not page.other_wiki)
        by_item = self._titles_of_items(page.item for page in pasted)

        def title_of(page: Pasted) -> str | None:
            if page.item:
                return by_item.get(f"Q{page.item}")
            return None if page.other_wiki else by_id.get(page.page_id) if page.page_id else page.title

        titles = list(map(title_of, pasted))
        found = self.find(filter(None, titles))
        faults = ("other_wiki" if page.other_wiki else "no_article" if page.item else "unknown" for page in pasted)
        rows = zip(titles, pasted, faults, strict=True)
        return self.selection(
            [found[title] if title else Found(page.title, fault=fault) for title, page, fault in rows]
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

    def _titles_of_items(self, items: Iterable[int]) -> dict[str, str]:
        """Give the titles of those Wikidata ids that have a page on this wiki."""
        ids, titles = [f"Q{item}" for item in dict.fromkeys(items) if item], dict[str, str]()
        for batch in self._with_progress("Looking up items on Wikidata", ids):
            titles |= self.replies.titles_of_items(self.loaded.days[-1], batch)
        return titles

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
            OnlineCounts(self.replies, self.loaded, self.reporter, list(pages.values()), redirects=self._has_redirects),
        )

    def suggestions(self, selection: Selection) -> dict[str, str]:
        """Suggest nothing, as that would take a search for each unknown title."""
        return {}

    def find(self, titles: Iterable[str], *, bare: bool = False) -> dict[str, Found]:
        """Say what each cleaned title is. `bare` pages come without their lists of redirects and languages."""
        asked = {title: unicodedata.normalize("NFC", title) for title in titles}
        wanted = dict(_PROPERTIES)
        if self._has_redirects and not bare:
            wanted |= {"prop": f"{wanted['prop']}|redirects", **_REDIRECTS}
        if self._is_linked and not bare:
            wanted |= {"prop": f"{wanted['prop']}|langlinks", **_LANGUAGE_LINKS}
        sent = list(dict.fromkeys(filter(_SENDABLE.fullmatch, asked.values())))
        replies = self._in_batches("titles", sent, redirects="1", converttitles="1", **wanted)
        found = {title: self._follow(title, reply) for batch, reply in replies for title in batch}
        return {title: found.get(spelled, Found(spelled, fault="unknown")) for title, spelled in asked.items()}

    def is_article(self, page: Page) -> bool:
        """Tell an article from a disambiguation page, the main page or a page of another namespace."""
        is_listed = self._holds_articles(page.ns) and "disambiguation" not in page.pageprops
        return is_listed and page.title != self.replies.site.main_page

    def category_articles(
        self, names: Sequence[str], depth: int, excluded: Sequence[str]
    ) -> Iterator[CategoryArticles]:
        """List each category's articles. The `excluded` ones are not entered, and their own articles are dropped.

        A category of talk pages, such as a WikiProject's, stands for their articles.
        """
        barred = self._categories(excluded)
        left_out = {title for each in barred for title in self._subjects([each], holds_talk_pages(self, each))}
        for category in self._categories(names):
            reached, further, of_talk = reach(self, category, depth, barred)
            titles = self._articles(self._subjects(reached, of_talk) - left_out)
            yield CategoryArticles(category.partition(":")[2], titles, further, of_talk)

    def wikiproject_articles(self, name: str) -> list[str]:
        """List the articles that a WikiProject has tagged. Its name may be that of its page."""
        project = self.replies.project
        bare = _WIKIPROJECT.sub("", parse_page(name, project).title).replace("_", " ")
        is_sendable = _SENDABLE.fullmatch(bare)
        reply = self.query(list="projectpages", wppprojects=bare, wpplimit="max") if is_sendable else Query()
        if titles := self._articles({link.title for links in reply.projects.values() for link in links}):
            return titles
        raise UsageError(
            f"{project} lists no articles of a WikiProject {bare!r}. Check its spelling. Only a few Wikipedias keep "
            "such lists; on the others, name the project's category of talk pages with --category."
        )

    def subcategories(self, categories: Sequence[str]) -> list[str]:
        return [link.title for link in self._members(categories) if link.ns == CATEGORY_NAMESPACE]

    def visible(self, categories: list[str]) -> list[str]:
        replies = self._in_batches("titles", categories, **_PROPERTIES)
        return [page.title for _, reply in replies for page in reply.pages if "hiddencat" not in page.pageprops]

    def count_members(self, categories: Sequence[str], of_talk_pages: bool) -> int:
        return len(self._subjects(categories, of_talk_pages))

    def _subjects(self, categories: Sequence[str], of_talk_pages: bool) -> set[str]:
        """Give the titles that may be articles: the categories' members, or those that their talk pages are about."""
        links = [link for link in self._members(categories) if self._holds_articles(link.ns - of_talk_pages)]
        if not of_talk_pages:
            return {link.title for link in links}
        return {self.replies.namespaces.with_prefix(link.ns - 1, link.title.partition(":")[2]) for link in links}

    def _articles(self, titles: set[str]) -> list[str]:
        """Keep the titles that are articles, and no redirects."""
        found = (each.page for each in self.find(sorted(titles), bare=True).values() if each.page)
        return sorted({page.title for page in found if self.is_article(page)} & titles)

    def _categories(self, names: Sequence[str]) -> list[str]:
        """Give the full titles of pasted categories, after redirects. A category may have members but no page."""
        titles = [
            f"Category:{title}" for title in parse_categories(names, self.replies.project, self.replies.namespaces)
        ]
        categories = []
        for title in titles:
            pages = self.query(titles=title, redirects="1").pages if _SENDABLE.fullmatch(title) else []
            page = next((page for page in pages if page.ns == CATEGORY_NAMESPACE), None)
            if not page or (page.missing and not self._members([page.title])):
                raise UsageError(f"{self.replies.project} has no category {title.partition(':')[2]}")
            categories.append(page.title)
        return categories

    def _members(self, categories: Sequence[str]) -> list[Link]:
        new = [each for each in categories if each not in self._listed]
        api_pace.announce(self.reporter, "Unless cached, the categories' lists", len(new))
        with self.reporter.task(f"Listing categories of {self.replies.project}", len(new)) as advance:
            for category in new:
                reply = self.query(list="categorymembers", cmtitle=category, cmtype="page|subcat", cmlimit="max")
                self._listed[category] = reply.categorymembers
                advance(1)
        return [link for category in categories for link in self._listed[category]]

    def _follow(self, asked: str, reply: Query) -> Found:
        """Follow a title through a reply: to the wiki's spelling, to its script, and along redirects."""
        title = next((step.to for step in reply.normalized if step.source == asked), asked)
        if any(link.title in (asked, title) for link in reply.interwiki):
            return Found(title, fault="other_wiki")
        converted = {step.source: step.to for step in reply.converted}
        target, steps, passed = converted.get(title, title), {step.source: step for step in reply.redirects}, set()
        while step := steps.get(target):
            if target in passed or step.tointerwiki:
                return Found(title, fault="broken_redirect")
            passed.add(target)
            target = converted.get(step.to, step.to)
        page = next((page for page in reply.pages if page.title == target), Page())
        if page.pageid and (self._holds_articles(page.ns) or page.title == self.replies.site.main_page):
            return Found(title, page)
        if (passed or page.ns) and self.replies.namespaces.prefixed(pa.array([title]))[0]:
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
        for batch in self._with_progress(f"Looking up pages of {self.replies.project}", names):
            yield batch, self.query(whole=True, **{kind: "|".join(batch)}, **parameters)

    def _with_progress(self, task: str, names: list[str]) -> Iterator[list[str]]:
        """Yield names in batches of one request each. The time of a long list is announced first."""
        parts = batches(names)
        api_pace.announce(self.reporter, f"Unless cached, {len(names):,} names to look up", len(parts))
        with self.reporter.task(task, len(names)) as advance:
            for batch in parts:
                yield batch
                advance(len(batch))

    def _holds_articles(self, namespace: int) -> bool:
        return namespace in self.replies.namespaces.article_numbers
