"""A period's most read articles, with their places on the lists of the periods before."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from wiki_attention.base.dates import Month, days_between, months_between
from wiki_attention.base.reporter import Transcript
from wiki_attention.counts.days import require_days
from wiki_attention.counts.page_counts import PageCounts
from wiki_attention.counts.wiki import Wiki
from wiki_attention.store.views import DayStatus

LENGTH = 25
# How many earlier lists are made. Each is a ranking of the whole wiki, and some pages never leave the list.
_REACH = {"day": 6, "week": 4, "month": 5}


class Entry(NamedTuple):
    title: str
    views: int
    flag: str | None  # Why it looks like bot traffic.


class TopList(NamedTuple):
    days: list[date]  # All of the period's.
    counted: list[date]  # Those that have counts.
    entries: list[Entry]
    bots: list[Entry]  # Those that would have had a place.
    counts: PageCounts | None  # Of the entries.

    def rank(self, title: str) -> int | None:
        return next((rank for rank, entry in enumerate(self.entries, 1) if entry.title == title), None)


@dataclass(frozen=True)
class MostRead:
    unit: str  # A day, week, month, year or other period.
    now: TopList
    earlier: list[TopList]  # The latest first.
    lacks_counts: bool  # Whether the earlier lists end because the counts do.

    def run(self, title: str) -> tuple[int, bool]:
        """Count the lists in a row that a page has been on, and tell whether it may have been on more."""
        before = len(list(takewhile(lambda each: each.rank(title), self.earlier)))
        return before + 1, before == len(self.earlier)


class MutableTranscript(Transcript):
    """A transcript that can drop messages for a while. It always shows progress."""

    _is_muted = False

    @contextmanager
    def muted(self) -> Iterator[None]:
        self._is_muted = True
        try:
            yield
        finally:
            self._is_muted = False

    def note(self, message: str) -> None:
        if not self._is_muted:
            super().note(message)

    def warn(self, message: str) -> None:
        if not self._is_muted:
            super().warn(message)


def most_read(wiki: Wiki, days: list[date], transcript: MutableTranscript, *, online: bool) -> MostRead:
    """List the most read of some days and of the periods before. Online a list takes many requests, so one is made."""
    now, earlier, unit = _top_list(wiki, days), list[TopList](), _unit(days)
    # What a store says of a ranking's omissions has no dates, so it would seem to be about this period's.
    with nullcontext() if online else transcript.muted():
        for _ in range(1 if online else _REACH.get(unit, 1)):
            days = _period_before(days)
            if days[0] < wiki.views.days[0] or 2 * len(wiki.views.with_status(DayStatus.MISSING, days)) >= len(days):
                return MostRead(unit, now, earlier, lacks_counts=True)
            earlier.append(_top_list(wiki, days))
    return MostRead(unit, now, earlier, lacks_counts=False)


def _top_list(wiki: Wiki, days: list[date]) -> TopList:
    """Rank as `top` does, and go down that ranking until the list is full without the likely bots."""
    counted, asked = require_days(wiki, days, partial=True), LENGTH
    while True:
        pages = wiki.leading([(counted, 1)], asked)
        (views,), counts = pages.totals, pages.counts
        flags = [None] * len(views) if counts is None else counts.flags(counted, views).to_pylist()
        kept = [row for row, flag in enumerate(flags) if not flag]
        if len(kept) >= LENGTH or len(flags) < asked:
            break
        asked += LENGTH - len(kept)
    kept, entries = kept[:LENGTH], list(map(Entry, pages.titles.to_pylist(), views.tolist(), flags))
    own = None if counts is None else counts.take(np.array(kept, np.int64))
    return TopList(days, counted, [entries[row] for row in kept], [each for each in entries if each.flag], own)


def _whole_months(days: list[date]) -> int:
    """Count the months that the days make up, or give 0 if they cut one."""
    return len(months_between(days[0], days[-1])) if days[0].day == 1 and days[-1] == Month.of(days[-1]).last else 0


def _unit(days: list[date]) -> str:
    return {1: "month", 12: "year"}.get(_whole_months(days)) or {1: "day", 7: "week"}.get(len(days), "period")


def _period_before(days: list[date]) -> list[date]:
    """Give as many whole months, or else as many days, just before."""
    first = days[0] if (months := _whole_months(days)) else days[0] - timedelta(len(days))
    for _ in range(months):
        first = Month.of(first - timedelta(1)).first
    return days_between(first, days[0] - timedelta(1))
