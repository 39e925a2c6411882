"""Episodes in which a theme was read far more than usual, and the pages that name them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa

from wiki_attention.base.arguments import Names, at_least, listed
from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.dates import DateLike
from wiki_attention.base.errors import UsageError
from wiki_attention.base.resources import ordered_map
from wiki_attention.counts.baselines import NO_DAY, THRESHOLD, Residuals, baseline, frozen_reference_days
from wiki_attention.counts.days import range_days, report_caveats, require_days
from wiki_attention.counts.order import highest
from wiki_attention.counts.pages.reading import device_split
from wiki_attention.counts.pages.rows import RowsById
from wiki_attention.counts.series import SeriesStore
from wiki_attention.counts.theme_days import ThemeDays
from wiki_attention.themes.walk import WHOLE
from wiki_attention.workspace import Workspace

_LONGEST_DAYS = 28  # By then the baseline has caught up with a lasting rise.
_LEAST_EXCESS = 100
_BUILD_UP_DAYS = 14
_FADED, _NEW_WAVE = 0.1, 0.25  # Shares of the excess of an episode's largest day.
_NAMES = 3
_LEAST_SHARE_OF_FIRST_NAME = 0.1


def events(
    workspace: Workspace, n: int, start: DateLike | None, end: DateLike | None, *, theme: Names, threshold: float
) -> pa.Table:
    """Answer `Project.events`."""
    at_least(1, n=n)
    if not threshold > 0:
        raise UsageError(f"threshold must be above 0, not {threshold}")
    days, names = range_days(workspace, start, end), set(map(workspace.weights.theme_named, listed(theme)))
    require_days(workspace, days)
    report_caveats(workspace, days)
    theme_days = ThemeDays(workspace)
    events = [
        event
        for event in find_events(theme_days, threshold)
        if event.start <= days[-1] and event.end >= days[0] and (not names or event.theme in names)
    ]
    return events_table(theme_days, events[:n])


@dataclass(frozen=True)
class Event:
    """Its baseline is frozen before its start, so `explain` gives the same sums for its days."""

    theme: str
    start: date
    end: date
    peak: date  # The day of most excess, which `ratio` and `z` are of.
    views: float
    excess: float
    ratio: float | None  # None over a baseline of zero.
    z: float


def find_events(themes: ThemeDays, threshold: float = THRESHOLD) -> list[Event]:
    """All of them, largest excess first. An episode needs a day whose z reaches `threshold`."""
    residuals = themes.residuals
    z, excess = residuals.z, residuals.excess
    events = [
        event
        for column in range(len(themes.themes))
        for event in _episodes(themes, column, z[:, column], excess[:, column], threshold)
    ]
    return sorted(events, key=lambda event: (-event.excess, event.start, event.theme))


def _episodes(themes: ThemeDays, column: int, z: Array, excess: Array, threshold: float) -> Iterator[Event]:
    """The largest days come first, and take their neighbours. What is left of a build-up or a tail is no event."""
    free = np.ones(len(z) + 1, np.bool_)
    unusual = np.flatnonzero((z >= threshold) & (excess >= _LEAST_EXCESS))
    for day in unusual[np.argsort(-excess[unusual], kind="stable")].tolist():
        if not free[day]:
            continue
        if not free[day + 1]:
            free[day] = False
            continue
        before = np.arange(day - 1, max(-1, day - 1 - _BUILD_UP_DAYS), -1)
        building = free[before] & (z[before] >= threshold / 2) & (excess[before] >= _FADED * excess[day])
        first = day - len(_while(before, building))
        days, tail = _follow(themes, column, first, day, free, threshold / 2)
        free[days], free[tail] = False, False
        event = _event(themes, column, days[themes.complete[days]])
        if event.excess >= _LEAST_EXCESS:
            yield event


def _follow(themes: ThemeDays, column: int, first: int, day: int, free: Array, least_z: float) -> tuple[Array, Array]:
    """The days of an episode whose largest is `day`, and those of its faded tail. A missing day ends neither."""
    span = np.arange(first, min(len(themes.days), first + _LONGEST_DAYS))
    frozen = _frozen(themes, column, span)
    excess, missing = np.where(span >= day, frozen.excess[:, 0], np.nan), ~themes.complete[span]
    largest, trough = excess[day - first], np.fmin.accumulate(excess)
    raised, rebounds = frozen.z[:, 0] >= least_z, excess > 2 * trough
    # A steep climb out of a trough is other news, which should get its own name.
    goes_on = raised & (excess >= _FADED * largest) & ~(rebounds & (excess - trough > _NEW_WAVE * largest))
    days = _while(span, (span <= day) | free[span] & (goes_on | missing))
    return days, _while(span[len(days) :], (free[span] & (raised & ~rebounds | missing))[len(days) :])


def _while(days: Array, holds: Array) -> Array:
    return days[np.logical_and.accumulate(holds)]


def _frozen(themes: ThemeDays, column: int, days: Array) -> Residuals:
    views, _, spread = (values[:, column : column + 1] for values in themes.residuals)
    return Residuals(views[days], baseline(views, frozen_reference_days(themes.complete, days)), spread[days])


def _event(themes: ThemeDays, column: int, days: Array) -> Event:
    frozen = _frozen(themes, column, days)
    peak = int(frozen.excess.argmax())
    return Event(
        themes.themes[column],
        themes.days[days[0]],
        themes.days[days[-1]],
        themes.days[days[peak]],
        float(frozen.views.sum()),
        float(frozen.excess.sum()),
        float(frozen.ratio[peak, 0]) if frozen.baseline[peak, 0] else None,
        float(frozen.z[peak, 0]),
    )


def event_articles(themes: ThemeDays, event: Event) -> Array:
    """The numbers of the few articles that added most to an event, largest first."""
    return _causes(themes, event)[0]


def _causes(themes: ThemeDays, event: Event) -> tuple[Array, Array]:
    """Those articles, and the weighted excess views that each had at least.

    This reads no views, only each seed's daily top pages. On a reference day when a page is not among them,
    it is taken to have had as many views as the last that is. So a page's excess is never overstated.
    """
    workspace, first = themes.workspace, (event.start - themes.days[0]).days
    days = first + np.flatnonzero(themes.complete[first : first + (event.end - event.start).days + 1])
    references = frozen_reference_days(themes.complete, days)
    needed = np.union1d(days, references[references != NO_DAY])
    series = SeriesStore(workspace).read([themes.days[day] for day in needed], pages=True)
    seeds, inside = workspace.weights.seeds_of(event.theme), np.searchsorted(needed, days)
    listed, units = series.top_articles[:, seeds], (series.top_views * series.top_weights)[:, seeds]

    keys = listed.astype(np.int64) << 16 | np.arange(listed.shape[1])[:, None]  # An article under a seed.
    pairs = np.unique(keys[inside][listed[inside] >= 0])
    at_most = units[:, pairs & 0xFFFF, -1].astype(np.float64)
    at_least = np.zeros_like(at_most)
    where = np.nonzero(np.isin(keys, pairs))
    cells = where[0], np.searchsorted(pairs, keys[where])
    at_most[cells] = at_least[cells] = units[where]
    normal = baseline(at_most, np.where(references == NO_DAY, NO_DAY, np.searchsorted(needed, references)))

    articles, owners = np.unique(pairs >> 16, return_inverse=True)
    excess = np.bincount(owners, (at_least[inside] - normal).sum(axis=0).clip(min=0))
    best = highest(excess, _NAMES, workspace.snapshot.articles["title"], articles)
    best = best[excess[best] >= _LEAST_SHARE_OF_FIRST_NAME * excess.max(initial=0)]
    return articles[best], excess[best] / WHOLE


def events_table(themes: ThemeDays, events: Sequence[Event]) -> pa.Table:
    """`title` is the page that added most; `flag` says if its views on the peak day look like a bot's."""
    workspace = themes.workspace

    def describe(event: Event) -> dict[str, object]:
        articles, excess = _causes(themes, event)
        pages = workspace.snapshot.articles.take(articles)
        if not len(pages):
            return {}
        title, *others = pages["title"].to_pylist()
        leader = RowsById(workspace, numbers(pages["page_id"])[:1])
        flag = device_split(workspace, leader, [event.peak]).flags[0]
        return {
            "title": title,
            "title_share": excess[0] / event.excess,
            "other_titles": " | ".join(others) or None,
            "flag": flag,
        }

    described = ordered_map(describe, events, workspace.resources.workers)
    rows = [
        {"rank": rank, **vars(event), **names}
        for rank, (event, names) in enumerate(zip(events, described, strict=True), 1)
    ]
    return pa.Table.from_pylist(rows, _SCHEMA)


_SCHEMA = pa.schema(
    {
        "rank": pa.int64(),
        **dict.fromkeys(("theme", "title"), pa.string()),
        **dict.fromkeys(("start", "end", "peak"), pa.date32()),
        **dict.fromkeys(("excess", "views", "ratio", "z", "title_share"), pa.float64()),
        **dict.fromkeys(("other_titles", "flag"), pa.string()),
    }
)
