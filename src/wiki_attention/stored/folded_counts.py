"""The counts of chosen pages, from the fold."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property, partial

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers, single_array
from wiki_attention.base.resources import ordered_map
from wiki_attention.counts.page_counts import PageCounts, Reduce, TitleDays
from wiki_attention.fold.blocks import BLOCK
from wiki_attention.fold.creation import creation_days
from wiki_attention.fold.numbering import OtherPages
from wiki_attention.fold.reading import ArticleDays, MonthDays, by_month, month_devices
from wiki_attention.fold.suspects import stored_suspects
from wiki_attention.statistics.bots import Suspects
from wiki_attention.store.snapshot import NOT_ARTICLE
from wiki_attention.stored.facts import SnapshotFacts
from wiki_attention.stored.title_rows import title_days
from wiki_attention.workspace import Workspace


class FoldedCounts(PageCounts):
    """Distinct pages that are no redirects. A main page that the snapshot lacks has the id 0."""

    def __init__(self, workspace: Workspace, page_ids: Array, outcomes: Array, titles: pa.Array) -> None:
        self._workspace, self.page_ids, self._outcomes, self.titles = workspace, page_ids, outcomes, titles

    @classmethod
    def of_articles(cls, workspace: Workspace, articles: Array) -> "FoldedCounts":
        pages = workspace.snapshot.articles.take(articles)
        return cls(workspace, numbers(pages["page_id"]), articles, single_array(pages["title"]))

    def take(self, numbers: Array) -> "FoldedCounts":
        return FoldedCounts(self._workspace, self.page_ids[numbers], self._outcomes[numbers], self.titles.take(numbers))

    def read(self, days: Sequence[date], reduce: Reduce) -> Iterator[tuple[list[date], Array]]:
        workspace, pages = self._workspace, self._numbers
        months, workers = by_month(workspace, days), workspace.resources.workers

        def read(month: MonthDays) -> tuple[list[date], Array]:
            reader = ArticleDays([month], len(workspace.snapshot.articles), max(1, workers // len(months)))
            return month[1], reader.reduce(partial(reduce, month[1]), pages)

        return ordered_map(read, months, workers, in_flight=4 * workers if len(self) < BLOCK else 0)

    def creation_days(self, days: Sequence[date]) -> Array:
        return creation_days(self._workspace, self.page_ids, self._numbers, since=days[0] if days else date.max)

    def devices(self, days: Sequence[date]) -> Array:
        workspace, pages = self._workspace, self._numbers
        months, workers = by_month(workspace, days), workspace.resources.workers
        sums = ordered_map(lambda month: month_devices(workspace, *month, pages), months, workers)
        return sum(sums, np.zeros((2, len(self)), np.int64))

    def by_title(self, days: Sequence[date], share: float = 1) -> TitleDays:
        return title_days(self._workspace, self._numbers, self.page_ids, days, share * self.views(days))

    def main_titles(self, day: date) -> tuple[Sequence[str], Array]:
        busy = by_month(self._workspace, [day])[0][0].busy_titles([day], self._numbers)
        return busy.titles.to_pylist(), busy.views[0]

    def suspects(self, days: Sequence[date]) -> Suspects:
        return stored_suspects(self._workspace, days).among(self._outcomes)

    def facts(self) -> SnapshotFacts:
        return SnapshotFacts(self._workspace.snapshot, self._outcomes)

    @cached_property
    def _numbers(self) -> Array:
        """The pages' numbers in the fold."""
        if NOT_ARTICLE not in self._outcomes:
            return self._outcomes
        return OtherPages(self._workspace).number(self.page_ids, self._outcomes.copy())
