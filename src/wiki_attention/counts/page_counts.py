"""The daily views of some distinct pages, whatever their source. A page's number is its place among them."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, run_starts
from wiki_attention.statistics import bots
from wiki_attention.stories.facts import PageFacts

# From a run of days and the views by day and page, of some of the pages: an array with those pages as its last axis.
Reduce = Callable[[list[date], Array], Array]

_LEAST_KNOWN_SHARE = 0.5


class Peaks(NamedTuple):
    """By page. Of two equal days, the first is the peak."""

    views: Array  # On all of the days.
    peak_views: Array
    peak_days: Array


class TitleDays(NamedTuple):
    """The titles under which pages were read. A title comes once for each id that it was logged with."""

    pages: Array
    titles: list[str]  # As they were logged, so the first letter may be small.
    logged_ids: Array  # 0 where there was none, or it is not known.
    views: Array  # By title and day.


def sums_of(groups: Iterable[Sequence[int] | Array]) -> Callable[[Array], Array]:
    """Give the `rows` for `PageCounts.views` that are each the sum of a group of pages."""
    members = [np.array(pages, np.int64) for pages in groups]
    return lambda by_page: np.array([by_page[pages].sum(axis=0, dtype=np.int64) for pages in members])


class PageCounts(ABC):
    """Views have redirects and former titles folded in. `days` are in order, and none of them is missing."""

    titles: pa.Array
    page_ids: Array  # 0 where it is not known.
    bot_method = bots.METHOD

    def __len__(self) -> int:
        return len(self.titles)

    @abstractmethod
    def take(self, numbers: Array) -> "PageCounts":
        """Give the counts of some of the pages."""

    @abstractmethod
    def read(self, days: Sequence[date], reduce: Reduce) -> Iterator[tuple[list[date], Array]]:
        """Yield the days in runs, each with what `reduce` makes of its views. Memory goes by one run."""

    @abstractmethod
    def creation_days(self, days: Sequence[date]) -> Array:
        """Give each page the day before which it is `not_created`. Any day up to the first of `days` means none."""

    @abstractmethod
    def devices(self, days: Sequence[date]) -> Array:
        """Sum each page's views whose device is known, and below them those on desktops."""

    @abstractmethod
    def by_title(self, days: Sequence[date], share: float = 1) -> TitleDays:
        """Give the views under each of the pages' titles, or under enough to hold a `share` of each page's days."""

    def main_titles(self, day: date) -> tuple[Sequence[str], Array]:
        """Give the titles under which the pages were read on a day, and their views. Quiet ones may be lacking."""
        titled = self.by_title([day])
        return titled.titles, titled.views[:, 0]

    def devices_by_period(self, days: Sequence[date], firsts: Array) -> Array:
        """Do as `devices` does for each run of days that starts at one of `firsts`, which are the last axis."""
        edges = itertools.pairwise([*firsts.tolist(), len(days)])
        return np.stack([self.devices(days[first:end]) for first, end in edges], axis=-1)

    @abstractmethod
    def suspects(self, days: Sequence[date]) -> bots.Suspects:
        """Give the days on which the pages' views look like a bot's."""

    @abstractmethod
    def facts(self) -> PageFacts:
        """Give what else is known of the pages, which are articles."""

    def views(
        self,
        days: Sequence[date],
        columns: Array | None = None,
        width: int = 0,
        rows: Callable[[Array], Array] = np.asarray,
    ) -> Array:
        """Give views by page and day.

        `columns` rises with the days and gives each one's column instead, out of `width`. Days of one are summed.
        `rows` makes other rows of the pages' own, such as sums of them, a few columns at a time.
        """
        column_of = dict(zip(days, range(len(days)) if columns is None else columns.tolist(), strict=True))

        def summed(run: list[date], daily: Array) -> Array:
            firsts = run_starts(np.array([column_of[day] for day in run]))
            return daily if len(firsts) == len(run) else np.add.reduceat(daily, firsts, axis=0, dtype=np.int64)

        views = np.zeros((len(rows(np.zeros((len(self), 0)))), width or len(days)), np.int64)
        for run, sums in self.read(days, summed) if len(self) and days else ():
            views[:, list(dict.fromkeys(column_of[day] for day in run))] += rows(sums.T)
        return views

    def peaks(self, days: Sequence[date]) -> Peaks:
        """Give each page's views in all, and its most-viewed day."""

        def summary(_: list[date], daily: Array) -> Array:
            return np.array([daily.sum(axis=0, dtype=np.int64), daily.max(axis=0), daily.argmax(axis=0)])

        views, highest = np.zeros((2, len(self)), np.int64)
        peak_days = np.full(len(self), days[0], "datetime64[D]")
        for run, (sums, peaks, places) in self.read(days, summary) if len(self) else ():
            wins = peaks > highest
            highest[wins], peak_days[wins] = peaks[wins], np.array(run, "datetime64[D]")[places[wins]]
            views += sums
        return Peaks(views, highest, peak_days)

    def desktop_shares(self, days: Sequence[date], totals: Array) -> pa.Array:
        """Give each page's share of desktop views. It is null where the device of most of its `totals` is unknown."""
        known, desktop = self.devices(days)
        return pa.array(desktop / known.clip(min=1), mask=(known < _LEAST_KNOWN_SHARE * totals) | (known == 0))

    def flags(self, days: Sequence[date], totals: Array) -> pa.Array:
        """Say why each page, which had those `totals` on the days, looks like bot traffic, or give null."""
        return self.suspects(days).flags(totals, self.titles)
