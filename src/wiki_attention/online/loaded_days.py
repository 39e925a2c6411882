"""The days that the pageviews API has loaded for one wiki.

A title's reply cannot tell a quiet day from one that is not loaded. The whole wiki's views can.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import get_args

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import days_between, today
from wiki_attention.base.errors import UsageError
from wiki_attention.config import Agent, Pageviews
from wiki_attention.online.replies import Replies, Series, day_at, position
from wiki_attention.sources.api_pageviews import ALL_ACCESS, ALL_AGENTS, FIRST_DAY
from wiki_attention.store.views import FIRST_DAYS, DayStatus

# After this long, a day that the wiki's total has is taken to be loaded for every title too.
_SETTLING = timedelta(3)


class NoCountsError(UsageError):
    """The pageviews API has nothing of a wiki."""


class LoadedDays:
    """A `Coverage`. It fetches newer days only if the cache ends before `until`."""

    def __init__(self, replies: Replies, filters: Pageviews, until: date) -> None:
        self._replies, self._until = replies, until
        self.agents: Sequence[str] = filters.agent
        self.access: Sequence[str] = filters.access
        self._agents = (ALL_AGENTS,) if len(self.agents) == len(get_args(Agent)) else self.agents
        totals = self._load(self.series(None), min(until, today() - timedelta(1)))
        self._totals = np.sum(list(totals.values()), axis=0)
        self.is_loaded = self._totals > 0  # By day, from the API's first.
        for agent in set(self._agents) - {ALL_AGENTS}:
            of_agent = np.sum([views for series, views in totals.items() if series.agent == agent], axis=0)
            self.is_loaded &= (of_agent > 0) | (np.arange(len(of_agent)) < position(FIRST_DAYS[agent]))
        loaded = np.flatnonzero(self.is_loaded)
        if not len(loaded):
            raise NoCountsError(f"the pageviews API has no counts of {replies.project}. Check that wiki's code.")
        self.days = days_between(day_at(loaded[0]), day_at(loaded[-1]))

    def knows_of(self, until: date) -> bool:
        """Tell whether opening it anew for the days up to `until` would bring nothing more."""
        return until <= max(self._until, self.days[-1]) or self._until > max(self.days[-1], today() - _SETTLING)

    def series(self, title: str | None, access: str | None = None) -> list[Series]:
        """Give the series that add up to a title's views, under the config's filters or for one `access` method."""
        methods = (access,) if access else self.access or (ALL_ACCESS,)
        return [Series(title, method, agent) for method in methods for agent in self._agents]

    def status(self, day: date) -> DayStatus:
        is_loaded = self.days[0] <= day <= self.days[-1] and self.is_loaded[position(day)]
        return DayStatus.COMPLETE if is_loaded else DayStatus.MISSING

    def with_status(self, status: DayStatus, days: Iterable[date]) -> list[date]:
        return [day for day in days if self.status(day) == status]

    def total(self, day: date) -> int:
        return int(self._totals[position(day)]) if self.status(day) == DayStatus.COMPLETE else 0

    def method_totals(self, days: Sequence[date], method: str) -> list[int]:
        loaded = self.with_status(DayStatus.COMPLETE, days) if not self.access or method in self.access else []
        parts = [self._replies.views(each, loaded[-1], self.days[-1]) for each in self.series(None, method) if loaded]
        totals = {day: sum(int(views[position(day)]) for views in parts) for day in loaded}
        return [totals.get(day, 0) for day in days]

    def _load(self, wanted: list[Series], until: date) -> dict[Series, Array]:
        """Give the wiki's totals up to the newest day that is loaded."""
        totals = {series: self._replies.cached(series) for series in wanted}
        known = min(map(len, totals.values()))
        totals = {series: views[:known] for series, views in totals.items()}
        settled = today() - _SETTLING
        if known > max(0, position(until)):
            return totals
        first, last = day_at(known), settled if until <= settled else today()
        newest: Counter[str] = Counter()
        for series in wanted:
            views = self._replies.ask(series, first, last)
            if views is None and not known:  # It may be a passing fault.
                views = self._replies.ask(series, FIRST_DAY, last)
            views = np.zeros((last - first).days + 1, np.int64) if views is None else views
            totals[series] = np.concatenate([totals[series], views])
            newest[series.agent] = max(newest[series.agent], len(np.trim_zeros(totals[series], "b")))
        # An agent that has no counts yet, as `automated` before 2020, does not hold the others back.
        length = max(known, min(filter(None, newest.values()), default=0))
        if length > max(known, position(settled) + 1):
            length = max(known, min(length, position(self._newest_of_titles(settled)) + 1))
        for series in wanted if length > known else ():
            self._replies.save(series, totals[series][:length])
        return {series: views[:length] for series, views in totals.items()}

    def _newest_of_titles(self, settled: date) -> date:
        """Find the newest day that single titles have, by the main page. They may be loaded after the totals."""
        series = Series(self._replies.site(today()).main_page, ALL_ACCESS, self._agents[0])
        views = self._replies.ask(series, settled, today())
        return today() if views is None or not views.any() else settled + timedelta(int(np.flatnonzero(views)[-1]))
