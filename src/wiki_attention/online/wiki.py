"""One wiki as the web APIs show it."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from wiki_attention.base.dates import today
from wiki_attention.counts.wiki import Leaders, Term, Wiki
from wiki_attention.online.finder import OnlineFinder
from wiki_attention.online.loaded_days import LoadedDays
from wiki_attention.online.replies import Replies
from wiki_attention.online.top_lists import leading_articles
from wiki_attention.sources.api_client import ApiClient
from wiki_attention.statistics.shapes import DAYS_AFTER
from wiki_attention.store.replies import ReplyStore
from wiki_attention.workspace import Workspace

if TYPE_CHECKING:
    from wiki_attention.stories.listing import Stories

_WITH_REDIRECTS = "views of today's redirects and of former titles, by the wiki's log of moves, are folded in"
_OWN_TITLE = "only the views of its present title are counted, and those of redirects and former titles are left out"


class OnlineWiki(Wiki):
    def __init__(
        self,
        client: ApiClient,
        workspace: Workspace,
        project: str,
        *,
        is_one_of_several: bool = False,
        redirects: bool = True,
    ) -> None:
        self.project, self.reporter, self.is_one_of_several = project, workspace.reporter, is_one_of_several
        self.workspace = workspace
        self._replies = Replies(client, ReplyStore(workspace.root), self.reporter, project)
        self._filters, self._is_home = workspace.config.pageviews, project == workspace.config.project
        self.has_redirects, self.redirect_rule = redirects, _WITH_REDIRECTS if redirects else _OWN_TITLE
        self._loaded: LoadedDays | None = None

    @property
    def views(self) -> LoadedDays:
        if self._loaded is None:
            self._loaded = LoadedDays(self._replies, self._filters, today())
        return self._loaded

    @cached_property
    def finder(self) -> OnlineFinder:
        linked = self.is_one_of_several and self._is_home
        return OnlineFinder(self._replies, self.views, self.reporter, linked=linked, redirects=self.has_redirects)

    def expect(self, until: date) -> None:
        if self._loaded is None:
            self._loaded = LoadedDays(self._replies, self._filters, until)
        self._loaded.expect(until)

    def leading(self, terms: Sequence[Term], count: int, theme: str | None = None, seed: str | None = None) -> Leaders:
        if within := theme or seed:
            self.theme_named(within)  # It raises, as the web APIs have neither.
        # The verdict on bots looks at the weeks after a rise.
        self.expect(max(days[-1] for days, _ in terms) + timedelta(DAYS_AFTER))
        return leading_articles(self.finder, terms, count)

    def stories(self, days: Sequence[date], threshold: float | None = None) -> "Stories":
        from wiki_attention.online.stories import MARGIN, online_stories

        self.expect(days[-1] + MARGIN)
        return online_stories(self.finder, days, threshold)

    def lack(self, days: str, near: date, kind: str = "day") -> str:
        return f"no day of {days} has counts. {self._why_not(near)}"

    def report(self, days: Sequence[date]) -> None:
        if not self.has_redirects:
            self.reporter.warn_once(
                "only each article's own title is counted; the days before it had that title are `not_created`"
            )
        for day in (days[0], days[-1]):
            if not self.views.days[0] <= day <= self.views.days[-1]:
                self.reporter.note(self._why_not(day))

    def _why_not(self, day: date) -> str:
        if day < self.views.days[0]:
            return f"The API's counts of {self.project} begin on {self.views.days[0]}; the dumps go back further."
        if day > self.views.days[-1]:
            return f"The API has loaded {self.project} up to {self.views.days[-1]}."
        return f"The API has a gap in {self.project} there."
