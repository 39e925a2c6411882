"""The descriptions, categories, English titles and links of some pages, by asking the wiki."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.reporter import Reporter
from wiki_attention.base.wikis import language_of
from wiki_attention.online.loaded_days import LoadedDays
from wiki_attention.online.replies import Replies
from wiki_attention.sources import api_pace
from wiki_attention.sources.api_wiki import Page, batches

if TYPE_CHECKING:
    from scipy import sparse

_DESCRIBED = {"prop": "description|categories|langlinks", "clshow": "!hidden", "cllimit": "max"}
_IN_ENGLISH = {"lllang": "en", "lllimit": "max"}


class OnlineFacts:
    """A `PageFacts`. All but the links come together, at about one request for 50 pages."""

    def __init__(self, replies: Replies, loaded: LoadedDays, reporter: Reporter, pages: Sequence[Page]) -> None:
        self._replies, self._loaded, self._reporter, self._pages = replies, loaded, reporter, pages
        self._rows = {page.title: row for row, page in enumerate(pages)}

    def titles(self) -> list[str]:
        return list(self._rows)

    def descriptions(self) -> list[str | None]:
        return [page.description or None for page in self._described]

    def categories(self) -> list[list[str]]:
        return [[link.title.partition(":")[2] for link in page.categories] for page in self._described]

    def english_titles(self) -> list[str | None]:
        if language_of(self._replies.project) == "en":
            return [page.title for page in self._pages]
        # A link to a section leads to an article on something larger.
        return [
            next((link.title for link in page.langlinks if link.lang == "en" and "#" not in link.title), None)
            for page in self._described
        ]

    def links(self) -> "sparse.csr_array":
        from scipy import sparse

        columns = {link.title: row for row, page in enumerate(self._pages) for link in page.redirects} | self._rows
        marks = np.zeros((len(self._pages),) * 2, np.bool_)
        for page in self._ask("links", *self._link_queries(list(columns))):
            marks[self._rows[page.title], [columns[link.title] for link in page.links if link.title in columns]] = True
        np.fill_diagonal(marks, False)
        return sparse.csr_array(marks)

    def have_links(self) -> Array:
        return np.ones(len(self._pages), np.bool_)

    def _link_queries(self, targets: list[str]) -> tuple[list[dict[str, str]], int]:
        """Plan the queries for the links, and estimate their requests.

        A query can ask which of 50 titles 50 pages link to. Listing all links takes about a request for each
        much-read page, and is chosen where that is fewer.
        """
        queries, requests, filters = [], 0, [{"pltitles": "|".join(batch)} for batch in batches(targets)]
        for sources in batches(list(self._rows)) if len(self._rows) > 1 else ():
            common = {"titles": "|".join(sources), "prop": "links", "pllimit": "max"}
            queries += [common | each for each in filters] if len(filters) <= len(sources) else [common]
            requests += min(len(filters), len(sources))
        return queries, requests

    @cached_property
    def _described(self) -> list[Page]:
        queries = [{"titles": "|".join(batch), **_DESCRIBED, **_IN_ENGLISH} for batch in batches(list(self._rows))]
        found = {page.title: page for page in self._ask("descriptions", queries, len(queries))}
        return [found.get(page.title, page) for page in self._pages]

    def _ask(self, what: str, queries: list[dict[str, str]], requests: int) -> Iterator[Page]:
        """Yield what the replies say of our pages."""
        api_pace.announce(self._reporter, f"Unless cached, the pages' {what}", requests)
        with self._reporter.task(f"Asking for {what} on {self._replies.project}", len(queries)) as advance:
            for query in queries:
                reply = self._replies.query(self._loaded.days[-1], whole=True, **query)
                yield from (page for page in reply.pages if page.title in self._rows)
                advance(1)
