"""When, where and by which way a page's readers came: the hour, the countries and the referrers."""

from collections.abc import Iterator

import numpy as np

from wiki_attention.base.wording import joined, long_date
from wiki_attention.breakdowns.breakdown import Breakdown
from wiki_attention.breakdowns.countries import page_countries
from wiki_attention.breakdowns.country_rules import data_set
from wiki_attention.breakdowns.hours import page_hours
from wiki_attention.breakdowns.referrers import page_referrers
from wiki_attention.clues.clue import Clue, named, percent
from wiki_attention.clues.spike import Spike

# An hour is a leap if it has so many times the views of the one before, and is large enough not to be chance.
_LEAP, _LEAST_VIEWS, _LEAST_OF_PEAK = 3, 30, 0.05
_NAMED_PARTS = 5


def hour(spike: Spike, download: bool) -> Iterator[Clue]:
    """Give the hour in which the views leapt, if they did, and the busiest one."""
    found = page_hours(spike.wiki, spike.counts, [spike.day], download=download)
    if not (views := np.array(found.table["views"].to_pylist())).any():
        yield Clue("hour", "The day's file has no views of the page.", "unknown")
        return
    peak = int(views.argmax())
    leaps = np.flatnonzero(views[1:] >= np.maximum(_LEAP * views[:-1], max(_LEAST_VIEWS, _LEAST_OF_PEAK * views[peak])))
    if len(leaps):
        at = int(leaps[(views[leaps + 1] / (views[leaps] + 1)).argmax()]) + 1
        start = f"Views leapt in the hour from {at:02}:00 UTC, to {views[at]:,} from {views[at - 1]:,}."
    else:
        start = f"Views made no leap within the day, whose first hour had {views[0]:,}."
    finding = f"{start} The busiest hour was from {peak:02}:00 UTC, with {views[peak]:,}."
    yield Clue("hour", finding, method=found.caveats, facts={"views": views.tolist(), "inputs": found.inputs})


def countries(spike: Spike, download: bool) -> Iterator[Clue]:
    """Name the countries with most published views."""
    found, rules = page_countries(spike.wiki, spike.counts, [spike.day], download=download), data_set(spike.day)
    limit = f"a country needs at least {rules.threshold:,} views"
    if not len(found.table):
        yield Clue("countries", f"No country is published for the page on that day; {limit}.", "unknown")
        return
    total, listed = _largest(found)
    finding = (
        f"Of the {total:,} views published by country, the largest shares are from {listed}. Counts have noise "
        f"(±{rules.noise} or more), {limit}, and some countries are never published."
    )
    yield Clue("countries", finding, caveats=found.caveats, facts={"inputs": found.inputs})


def referrers(spike: Spike, download: bool) -> Iterator[Clue]:
    """Name the month's largest referrers, and say how much of that month the day was."""
    found = page_referrers(spike.wiki, spike.counts, [spike.day], download=download)
    month = long_date(spike.day).partition(" ")[2]
    if not len(found.table):
        yield Clue("referrers", f"No referrer of the page is published for {month}; one needs 10 clicks.", "unknown")
        return
    total, listed = _largest(found)
    in_month = np.array(spike.days, "datetime64[M]") == np.datetime64(spike.day, "M")
    share = spike.views[spike.at] / max(1, np.nansum(spike.views[in_month]))
    finding = (
        f"Of {total:,} published clicks in the whole of {month}, the largest shares are from {listed}. The day had "
        f"{percent(share)} of that month's counted views, and referrers with under 10 clicks are left out."
    )
    yield Clue("referrers", finding, caveats=found.caveats, facts={"inputs": found.inputs})


def _largest(found: Breakdown) -> tuple[int, str]:
    """Give the sum of the parts, and the largest with their shares of it."""
    rows = found.table.sort_by([("views", "descending")]).to_pylist()
    total = sum(row["views"] for row in rows)
    return total, joined(
        [
            f"{found.names.get(row['part']) or named(row['part'])} ({percent(row['views'] / total)})"
            for row in rows[:_NAMED_PARTS]
        ]
    )
