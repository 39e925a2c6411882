"""The days that the pageviews API has loaded for one wiki.

A title's reply cannot tell a quiet day from one that is not loaded. The wiki's totals and its titles are loaded by
separate jobs, so a day counts only once the totals and some title both have it. Until then it is asked about again.
"""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import get_args

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import days_between, today
from wiki_attention.base.errors import UsageError
from wiki_attention.config import Agent, Pageviews
from wiki_attention.online.replies import UNKNOWN, Replies, Series, day_at, padded, position
from wiki_attention.sources.api_pageviews import ALL_ACCESS, ALL_AGENTS
from wiki_attention.store.views import FIRST_DAYS, DayStatus


class NoCountsError(UsageError):
    """The pageviews API has nothing of a wiki."""


class LoadedDays:
    """A `Coverage`. It asks the API at most once, and only if the cache lacks a day that is asked about."""

    def __init__(self, replies: Replies, filters: Pageviews, until: date) -> None:
        self._replies, self._is_current = replies, False
        self.agents: Sequence[str] = filters.agent
        self.access: Sequence[str] = filters.access
        self._agents = (ALL_AGENTS,) if len(self.agents) == len(get_args(Agent)) else self.agents
        self._take({series: replies.cached(series) for series in self.series(None)})
        self.expect(until)
        if not self.days:
            raise NoCountsError(f"the pageviews API has no counts of {replies.project}. Check that wiki's code.")

    def expect(self, until: date) -> None:
        """Make sure that every loaded day up to `until` is among `days`."""
        if not self.days or self.days[-1] < min(until, today() - timedelta(1)):
            self.refresh()

    def refresh(self) -> None:
        """Ask about all the days that are not known to be loaded."""
        if self._is_current:
            return
        self._is_current, length = True, position(today()) + 1
        is_open = ~padded(self._is_known, length, False)
        if not is_open.any():
            return
        first = int(is_open.argmax())
        totals = {
            series: np.where(is_open, self._replies.ask(series, first), padded(views, length))
            for series, views in self._by_series.items()
        }
        has_totals = self._has_totals(totals)
        is_unknown = is_open & (np.cumsum(has_totals) > 0) & ~self._seen_in_titles(is_open & has_totals)
        totals = {series: np.where(is_unknown, UNKNOWN, views) for series, views in totals.items()}
        self._take(totals)
        for series, views in totals.items() if self.days else ():
            self._replies.save(series, views)

    def series(self, title: str | None, access: str | None = None, page_id: int = 0) -> list[Series]:
        """Give the series that add up to a title's views, under the config's filters or for one `access` method."""
        methods = (access,) if access else self.access or (ALL_ACCESS,)
        return [Series(title, method, agent, page_id) for method in methods for agent in self._agents]

    def status(self, day: date) -> DayStatus:
        place = position(day)
        if 0 <= place < len(self._is_known) and not self._is_known[place]:
            self.refresh()  # The gap may have been filled.
        return DayStatus.COMPLETE if 0 <= place < len(self.is_loaded) and self.is_loaded[place] else DayStatus.MISSING

    def with_status(self, status: DayStatus, days: Iterable[date]) -> list[date]:
        return [day for day in days if self.status(day) == status]

    def total(self, day: date) -> int:
        return int(self._totals[position(day)]) if self.status(day) == DayStatus.COMPLETE else 0

    def method_totals(self, days: Sequence[date], method: str) -> list[int]:
        loaded = self.with_status(DayStatus.COMPLETE, days) if not self.access or method in self.access else []
        parts = [self._replies.views(each, loaded[-1], self.is_loaded) for each in self.series(None, method) if loaded]
        totals = {day: sum(int(views[position(day)]) for views in parts) for day in loaded}
        return [totals.get(day, 0) for day in days]

    def _take(self, totals: dict[Series, Array]) -> None:
        """Adopt the wiki's totals. `is_loaded` goes by day, from the API's first to the last that is loaded."""
        length = max(map(len, totals.values()))
        self._by_series = {series: padded(views, length) for series, views in totals.items()}
        parts = np.array(list(self._by_series.values()))
        is_known = (parts != UNKNOWN).all(axis=0)
        self.is_loaded = np.trim_zeros(is_known & self._has_totals(self._by_series), "b")
        self._is_known, self._totals = is_known[: len(self.is_loaded)], parts.sum(axis=0)
        loaded = np.flatnonzero(self.is_loaded)
        self.days = days_between(day_at(loaded[0]), day_at(loaded[-1])) if len(loaded) else []

    def _has_totals(self, totals: dict[Series, Array]) -> Array:
        """Tell which days have views by every agent that was counted then; `automated` was not before 2020."""
        has_all = np.sum(list(totals.values()), axis=0) > 0
        for agent in set(self._agents) - {ALL_AGENTS}:
            of_agent = np.sum([views for series, views in totals.items() if series.agent == agent], axis=0)
            has_all &= (of_agent > 0) | (np.arange(len(of_agent)) < position(FIRST_DAYS[agent]))
        return has_all

    def _seen_in_titles(self, is_wanted: Array) -> Array:
        """Tell on which of the wanted days some title has views.

        The main page nearly always settles it. It may have been renamed, so the first and last day of each run that it
        lacks are tried with the title that was read most on that day.
        """
        lacking, titles, days = is_wanted.copy(), set[str](), set[int]()

        def consult(title: str) -> None:
            if title not in titles:
                titles.add(title)
                lacking[self._replies.ask(Series(title, ALL_ACCESS, ALL_AGENTS), int(lacking.argmax())) > 0] = False

        if lacking.any():
            consult(self._replies.site.main_page)
        while ends := set(np.flatnonzero(lacking & ~(np.roll(lacking, 1) & np.roll(lacking, -1))).tolist()) - days:
            days.add(place := min(ends))
            if listed := self._replies.top_lists([(ALL_ACCESS, day_at(place))])[0]:
                consult(max(listed, key=listed.__getitem__))
        return is_wanted & ~lacking
