"""The one wiki that a store holds."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from wiki_attention.base.dates import Month, describe_many_days
from wiki_attention.base.memory import memory_for_ranking
from wiki_attention.base.wording import some_of
from wiki_attention.counts.pages import ChosenPages, Pages
from wiki_attention.counts.wiki import Leaders, Term, Wiki
from wiki_attention.series.theme_days import ThemeDays
from wiki_attention.store.view_file import OUTDATED_DAYS_CAVEAT
from wiki_attention.store.views import ViewStore
from wiki_attention.stored.finder import StoredFinder
from wiki_attention.stored.ranking import Ranking
from wiki_attention.workspace import Workspace

if TYPE_CHECKING:
    from wiki_attention.stories.listing import Stories

# As the paths of inputs name them.
DATA_SETS = ("pageview_complete", "pagecounts", "pagecounts-all-sites", "pageviews")


class StoredWiki(Wiki):
    """An answer that needs themes asks for this kind of wiki, and reaches them through `workspace`."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.project, self.reporter = workspace, workspace.config.project, workspace.reporter
        self._ranking = Ranking(workspace)

    @cached_property
    def views(self) -> ViewStore:
        return self.workspace.require_views()

    @cached_property
    def finder(self) -> StoredFinder:
        return StoredFinder(self.workspace)

    def expect(self, until: date) -> None:
        """The store has what it has."""

    def leading(self, terms: Sequence[Term], count: int, theme: str | None = None, seed: str | None = None) -> Leaders:
        if self.workspace.has_snapshot or theme or seed:
            return self._ranking.leading(terms, count, theme, seed)
        from wiki_attention.stored.by_title import leading_titles

        return leading_titles(self.workspace, terms, count)

    def stories(self, days: Sequence[date], threshold: float | None = None) -> "Stories":
        from wiki_attention.stored.stories import stored_stories

        memory_for_ranking(len(self.workspace.snapshot.articles)).require(self.workspace.resources)
        return stored_stories(self.workspace, threshold)

    @cached_property
    def themes(self) -> ThemeDays:
        return ThemeDays(self.workspace)

    def lack(self, days: str, near: date, kind: str = "day") -> str:
        return f"no {kind} is stored in {days}; the store spans {self._span}"

    def report(self, days: Sequence[date]) -> None:
        workspace = self.workspace
        if days[0] < self.views.days[0] or days[-1] > self.views.days[-1]:
            self.reporter.note(f"The store spans {self._span}; `run` with --start and --end reads more.")
        if outdated := {day for file in self.views.files_for(days) for day in file.outdated_days}.intersection(days):
            self.reporter.warn(
                f"{describe_many_days(outdated)}: {OUTDATED_DAYS_CAVEAT} `wiki-attention run` reads them again."
            )
        if not workspace.has_snapshot:
            return
        by_month = {
            month: workspace.snapshot.views_of_new_articles(month) for month in sorted(set(map(Month.of, days)))
        }
        if months := [month for month, views in by_month.items() if views]:
            views, total = sum(by_month.values()), sum(self.views.total(day) for month in months for day in month.days)
            span = str(months[0]) if len(months) == 1 else f"{len(months)} months from {months[0]} to {months[-1]}"
            self.reporter.note(
                f"Articles made since the snapshot of {workspace.snapshot.info.date} had {views:,} of the wiki's "
                f"{total:,} views in {span}. They count under Other until `wiki-attention snapshot --refresh` "
                "themes them."
            )

    def require_memory(self, pages: int, tables: int) -> None:
        self.finder.require_memory(pages, tables)

    def choose(self, pages: Pages) -> ChosenPages:
        self.workspace.require_views()
        chosen = super().choose(pages)
        if self.workspace.has_snapshot and (excluded := self.workspace.exclusions.redirects):
            page_ids = self.workspace.snapshot.articles["page_id"].take(list(excluded.values())).to_pylist()
            if own := [
                title for title, page_id in zip(excluded, page_ids, strict=True) if page_id in chosen.selection.page_ids
            ]:
                self.reporter.note(f"Without the views of redirects that the theme file excludes: {some_of(own)}")
        return chosen

    def theme_named(self, text: str) -> str:
        return self.workspace.weights.theme_named(text)

    def hours(self, day: date) -> int:
        files = self.views.files_for([day])
        return min((file.info.hours[file.days.index(day)] for file in files if file.info.hours), default=24)

    def traits(self, days: Sequence[date]) -> set[str]:
        paths = " ".join(each["path"] for file in self.views.files_for(days) for each in file.info.inputs)
        return super().traits(days) | {name for name in DATA_SETS if name in paths}

    @property
    def _span(self) -> str:
        return f"{self.views.days[0]} to {self.views.days[-1]}"
