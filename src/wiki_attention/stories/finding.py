"""Bursts and their pairs on a run of days: a month of a store, or all that was asked for online."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array, expand_ranges
from wiki_attention.stories.bursts import Bursts, follow_bursts
from wiki_attention.stories.curves import Curves, burst_keys
from wiki_attention.stories.evidence import Evidence, daily_evidence
from wiki_attention.stories.facts import PageFacts
from wiki_attention.stories.merge import DAYS_AROUND

# A day of the year is read on that day because the main page links to it. Its shape is that of a real anniversary.
_CALENDAR_TITLE = re.compile(
    r"(January|February|March|April|May|June|July|August|September|October|November|December)_\d\d?"
)


class Counts(NamedTuple):
    """Views by day and page, with NaN on days that are not complete."""

    pages: Array  # The number of each column's page, in order.
    origin: int  # The ordinal of the first row's day.
    views: Array
    wiki_views: Array


def find_bursts(
    counts: Counts, rows: range, running: Bursts, facts_of: Callable[[Array], PageFacts]
) -> tuple[Curves, Iterator[Evidence], Bursts]:
    """Give the curves on the days in `rows`, the evidence on pairs that form then, and the bursts that run on after.

    `running` is the last of those from the days before. Its pages are numbers, not columns, and its days ordinals.
    """
    pages, origin, views, wiki_views = counts
    bursts = running._replace(pages=pages.searchsorted(running.pages)).later_by(-origin)
    bursts = follow_bursts(bursts, views, wiki_views, rows)
    ahead = follow_bursts(bursts, views, wiki_views, range(rows.stop, min(len(views), rows.stop + DAYS_AROUND)))

    columns, own = np.unique(bursts.pages, return_inverse=True)
    facts = facts_of(pages[columns])
    is_calendar = np.array([_CALENDAR_TITLE.fullmatch(title or "") for title in facts.english_titles()], np.bool_)
    kept = np.flatnonzero(~is_calendar[own])
    bursts, ahead = bursts.take(kept), ahead.take(kept)._replace(pages=own[kept])
    keys = burst_keys(pages[bursts.pages], bursts.starts + origin)
    days = daily_evidence(ahead, views[:, columns], rows, facts)
    evidence = (Evidence(keys[later], keys[earlier], terms) for later, earlier, terms in days)
    running = bursts._replace(pages=pages[bursts.pages]).later_by(origin).take(bursts.is_running)
    return _curves(bursts, keys, counts, rows.start), evidence, running


def _curves(bursts: Bursts, keys: Array, counts: Counts, first: int) -> Curves:
    is_read = bursts.stops > first
    bursts, firsts = bursts.take(is_read), bursts.starts[is_read].clip(min=first)
    days, owners = expand_ranges(firsts, bursts.stops)
    views = counts.views[days, bursts.pages[owners]]
    cells = (np.where(np.isnan(views), 0, values) for values in (views, bursts.normal(owners, days)))
    return Curves(keys[is_read], firsts + counts.origin, bursts.stops - firsts, bursts.spreads, *cells)
