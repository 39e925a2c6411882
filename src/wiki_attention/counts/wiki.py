"""What an answer can ask of a wiki, whether its counts come from the store or from the web APIs."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from datetime import date
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.base.errors import UsageError
from wiki_attention.base.memory import memory_for_answer
from wiki_attention.base.reporter import Reporter
from wiki_attention.counts.page_counts import PageCounts
from wiki_attention.counts.pages import ChosenPages, PageFinder, Pages
from wiki_attention.store.views import DayStatus
from wiki_attention.workspace import Workspace

if TYPE_CHECKING:
    from wiki_attention.stories.listing import Stories

# Some days, and what each view on them adds to a page's score.
Term = tuple[Sequence[date], int]

NO_THEMES_ONLINE = "the web APIs know nothing of themes and seeds; ask a store for those, without --online"


class Coverage(Protocol):
    """The days that a wiki has counts of, and its own totals on them."""

    @property
    def agents(self) -> Sequence[str]: ...

    @property
    def access(self) -> Sequence[str]:
        """The access methods that are counted, or none for all."""

    @property
    def days(self) -> list[date]:
        """Every day from the first to the last."""

    def status(self, day: date) -> DayStatus: ...

    def with_status(self, status: DayStatus, days: Iterable[date]) -> list[date]: ...

    def total(self, day: date) -> int: ...

    def method_totals(self, days: Sequence[date], method: str) -> list[int]: ...


def wiki_split(coverage: Coverage, days: Sequence[date]) -> Array:
    """Give the wiki's views on each day, and below them those on desktops."""
    return np.array([list(map(coverage.total, days)), coverage.method_totals(days, "desktop")], np.int64)


def complete_views(coverage: Coverage, counts: PageCounts, days: Sequence[date]) -> tuple[Array, Array]:
    """Give the views by day and page, and the wiki's, on consecutive days. Those that are not complete are NaN."""
    known = coverage.with_status(DayStatus.COMPLETE, days)
    views, wiki_views = np.full((len(days), len(counts)), np.nan), np.full(len(days), np.nan)
    rows = [(day - days[0]).days for day in known]
    views[rows], wiki_views[rows] = counts.views(known).T, list(map(coverage.total, known))
    return views, wiki_views


class Leaders(NamedTuple):
    """The articles with the highest scores, in order."""

    titles: pa.Array
    totals: list[Array]  # Their views on the days of each term.
    counts: PageCounts | None  # None if no more is known of them than those totals.
    page_ids: Array | None = None  # None in a store without a snapshot.
    themes: list[str] | None = None
    weights: Array | None = None  # Their shares in the theme or seed that they were ranked within.
    method: Sequence[str] = ()


class Wiki(ABC):
    """One wiki's counts. An answer that asks nothing more works on the store and online alike."""

    project: str
    reporter: Reporter
    workspace: Workspace  # Online, only its config and its cache are of use.
    is_one_of_several = False  # Whether the answer is about other language editions too.
    redirect_rule = ""  # Which titles count for an article, in the record's words, unless the store's record says.

    @property
    @abstractmethod
    def views(self) -> Coverage: ...

    @property
    @abstractmethod
    def finder(self) -> PageFinder: ...

    @abstractmethod
    def expect(self, until: date) -> None:
        """Make sure that `views` knows of the days up to `until`. Online, that can take a request."""

    @abstractmethod
    def leading(self, terms: Sequence[Term], count: int, theme: str | None = None, seed: str | None = None) -> Leaders:
        """Find the articles with the highest scores above zero. Within a theme or a seed, scores are weighted."""

    @abstractmethod
    def stories(self, days: Sequence[date], threshold: float | None = None) -> "Stories":
        """Give stories, among them those of some days. With a `threshold`, each has a robust z of at least that."""

    @abstractmethod
    def lack(self, days: str, near: date, kind: str = "day") -> str:
        """Say that there is no `kind` of day in the `days` described, which lie around `near`, and why."""

    @abstractmethod
    def report(self, days: Sequence[date]) -> None:
        """Tell the reader what this source knows of some days, besides their gaps and breaks."""

    def theme_named(self, text: str) -> str:
        """Give the theme that a user means by a text."""
        raise UsageError(NO_THEMES_ONLINE)

    def hours(self, day: date) -> int:
        """Count the hours that the counts of a day cover, if it is not missing."""
        return 24

    def traits(self, days: Sequence[date]) -> set[str]:
        """Give what decides the breaks that some days' counts have."""
        return {self.project, *self.views.agents}

    def require_memory(self, pages: int, tables: int) -> None:
        """Refuse an answer about so many pages if it would not fit in `--memory`. Its `tables` take so many bytes."""
        memory_for_answer(pages, 0, tables).require(self.workspace.resources)

    def choose(self, pages: Pages) -> ChosenPages:
        """Look up named pages."""
        return pages.resolve(self.finder, self.reporter)
