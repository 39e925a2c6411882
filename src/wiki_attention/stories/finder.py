"""Stories: the bursts of pages that belong together, and the broad shifts that no page leads."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, expand_ranges, offsets_of, run_starts
from wiki_attention.series.membership import Members
from wiki_attention.series.theme_days import ThemeDays
from wiki_attention.statistics import bots
from wiki_attention.statistics.baselines import RULE, THRESHOLD
from wiki_attention.statistics.rises import LEAST_EXCESS, ONE_VIEW_IN, RAISED
from wiki_attention.stories.burst_store import read_bursts
from wiki_attention.stories.bursts import LONGEST_DAYS
from wiki_attention.stories.joining import Curves, join_bursts
from wiki_attention.stories.partners import NO_PAGE
from wiki_attention.stories.shifts import Shift, find_shifts
from wiki_attention.stories.waves import NEAR_PEAK
from wiki_attention.themes.walk import WHOLE

_LEAST_THEME_SHARE = 0.1
_BUILD_UP, _STAGES = 10, 5  # A story is so many times the size of its build-up, which has so many stages at most.
_CENTRAL_SHARE = 0.1  # The least that a build-up's largest page has of the story.
_CROWD, _LEAD = 5, 1.25  # A page leads if it adds this many times what the fifth does.


class StoryPage(NamedTuple):
    """A page's views and baseline, summed over the days of its bursts in a story."""

    article: int
    page_id: int
    title: str
    views: float
    baseline: float
    flag: str | None  # Why it looks like bot traffic.

    @property
    def excess(self) -> float:
        return self.views - self.baseline


@dataclass(frozen=True)
class Story:
    number: int  # Its rank among all of the store's.
    title: str | None  # Of the leading page, if one leads.
    start: date
    end: date
    peak: date  # The day of most excess, which `ratio` is of.
    views: float
    excess: float
    ratio: float | None  # None over a baseline of zero.
    z: float  # The highest of its largest page or, in a broad shift, of its themes.
    themes: dict[str, float]  # The excess in each that has a tenth of it or more, largest first.
    pages: list[StoryPage]  # Largest excess first. They add up to the story, unless it is a broad shift and has none.
    daily_excess: dict[date, float]
    flag: str | None  # Why it looks like bot traffic.

    @property
    def theme(self) -> str:
        return next(iter(self.themes))

    @property
    def title_share(self) -> float | None:
        return self.pages[0].excess / self.excess if self.title else None


class Listing(NamedTuple):
    stories: list[Story]
    left_out: list[tuple[str, date, date]]  # The page and days of each likely bot's burst that would have been listed.


def stories_method(threshold: float = THRESHOLD) -> list[str]:
    """Describe how stories are found."""
    return [
        f"A burst began when an article reached {RAISED} times its baseline ({RULE}), {LEAST_EXCESS} views above it "
        f"and one in {ONE_VIEW_IN:,} of the wiki's views. It lasted until it faded, or for {LONGEST_DAYS} days.",
        "Bursts were joined into a story if they had a like shape and shared small categories, or if they shared their "
        "ups and downs from day to day. A story's excess is its articles' views above their baselines from before it, "
        f"and its largest article needed a robust z of {threshold:g}.",
        bots.METHOD,
    ]


class Stories:
    """All stories of a store, largest excess first. One needs a z of `threshold`."""

    def __init__(self, themes: ThemeDays, threshold: float = THRESHOLD) -> None:
        self._themes, table = themes, read_bursts(themes.workspace)
        bursts, self._suspects = join_bursts(themes, table)
        owners, in_themes, shares = _theme_shares(themes, bursts.articles)
        in_bursts = _daily_excess(themes, bursts, owners, in_themes, shares)
        shifts = find_shifts(themes.residuals, in_bursts, threshold, themes.days[0].weekday())
        self._curves = curves = Curves(*map(np.append, bursts, _shift_curves(shifts, len(bursts.roots))))
        self._offsets, self._days = offsets_of(curves.lengths), curves.days
        self._views, self._baselines = (np.add.reduceat(values, self._offsets[:-1]) for values in curves[4:6])
        excess, parts = self._views - self._baselines, [part.theme for shift in shifts for part in shift]

        self._members = np.lexsort((-excess, curves.roots))
        self._bounds = np.append(run_starts(curves.roots[self._members]), len(excess))
        story_of = np.unique(curves.roots, return_inverse=True)[1]
        owners = np.append(owners, len(bursts.roots) + np.arange(len(parts)))
        shares = np.append(shares, np.ones(len(parts)))
        self._by_theme = _ThemeExcess(story_of[owners], np.append(in_themes, parts), excess[owners] * shares)

        firsts, largest = self._bounds[:-1], self._members[self._bounds[:-1]]
        self._starts = np.minimum.reduceat(curves.starts[self._members], firsts)
        self._ends = np.maximum.reduceat((curves.starts + curves.lengths - 1)[self._members], firsts)
        self._z = np.fmax.reduceat(curves.z, self._offsets[:-1])[largest]
        self._is_flagged = self._suspects.are_flagged(self._views)[largest]
        kept = np.flatnonzero(self._z >= threshold)
        self._ranked = kept[np.lexsort((self._starts[kept], -np.bincount(story_of, excess)[kept]))]
        self._leads_to = _led_up_to(curves, excess, largest, story_of)

    def select(
        self,
        count: int,
        first: date | None = None,
        last: date | None = None,
        themes: Iterable[str] = (),
        *,
        bots: bool = False,
    ) -> Listing:
        """Give the largest stories that overlap the dates and, if themes are named, belong to one of them."""
        chosen = self._overlapping(first, last)
        if wanted := [self._themes.themes.index(theme) for theme in themes]:
            chosen = chosen[np.isin(self._ranked[chosen], self._by_theme.stories_in(wanted))]
        return self._listing(chosen, count, bots=bots)

    def during(self, count: int, first: date, last: date) -> Listing:
        """Give the stories with most excess on the days from `first` to `last`."""
        inside = (self._days >= self._position(first)) & (self._days <= self._position(last))
        excess = np.add.reduceat((self._curves.views - self._curves.baselines) * inside, self._offsets[:-1])
        chosen = self._overlapping(first, last)
        sums = np.add.reduceat(excess[self._members], self._bounds[:-1])[self._ranked[chosen]]
        return self._listing(chosen[np.argsort(-sums, kind="stable")][: (sums > 0).sum()], count, bots=False)

    def with_article(self, article: int, first: date | None = None, last: date | None = None) -> Story | None:
        """Give the story that overlaps the dates in which an article had most excess."""
        places = np.flatnonzero(self._curves.articles[self._members] == article)
        excess = (self._views - self._baselines)[self._members[places]]
        chosen = self._overlapping(first, last)
        sums = np.bincount(self._bounds.searchsorted(places, "right") - 1, excess, len(self._bounds))
        own = sums[self._ranked[chosen]]
        return self._story(chosen[own.argmax()]) if own.any() else None

    def _listing(self, ranks: Array, count: int, *, bots: bool) -> Listing:
        is_left_out = self._is_flagged[self._ranked[ranks]] & (not bots)
        listed = np.flatnonzero(~is_left_out)[:count]
        passed = np.flatnonzero(is_left_out[: listed[-1] if len(listed) == count else None])
        largest = self._members[self._bounds[self._ranked[ranks[passed]]]]
        titles = self._themes.workspace.snapshot.articles["title"].take(self._curves.articles[largest]).to_pylist()
        starts, ends = (
            [self._themes.days[day] for day in each[self._ranked[ranks[passed]]]] for each in (self._starts, self._ends)
        )
        return Listing(list(map(self._story, ranks[listed].tolist())), list(zip(titles, starts, ends, strict=True)))

    def _position(self, day: date) -> int:
        return (day - self._themes.days[0]).days

    def _overlapping(self, first: date | None, last: date | None) -> Array:
        """Give the ranks of the stories that overlap the dates, without the build-ups to any of them."""
        days, stories = self._themes.days, self._ranked
        ends_after = self._ends[stories] >= self._position(first or days[0])
        ranks = np.flatnonzero(ends_after & (self._starts[stories] <= self._position(last or days[-1])))
        news = stories[ranks][~self._is_flagged[stories[ranks]]]
        return ranks[~np.isin(self._leads_to[stories[ranks]], news)]

    def _story(self, rank: int) -> Story:
        story, curves, dates = self._ranked[rank], self._curves, self._themes.days
        members, start = self._members[self._bounds[story] : self._bounds[story + 1]], self._starts[story]
        cells = expand_ranges(self._offsets[members], self._offsets[members + 1])[0]
        views, normal = (np.bincount(self._days[cells] - start, values[cells]) for values in curves[4:6])
        excess, pages = views - normal, self._pages(members)
        peak = int(excess.argmax())
        has_lead = len(pages) < _CROWD or pages[0].excess >= _LEAD * pages[_CROWD - 1].excess
        return Story(
            number=int(rank) + 1,
            title=pages[0].title if pages and has_lead else None,
            start=dates[start],
            end=dates[self._ends[story]],
            peak=dates[start + peak],
            views=float(views.sum()),
            excess=float(excess.sum()),
            ratio=float(views[peak] / normal[peak]) if normal[peak] else None,
            z=float(self._z[story]),
            themes={self._themes.themes[theme]: part for theme, part in self._by_theme.of(story)},
            pages=pages,
            daily_excess={dates[start + day]: value for day, value in enumerate(excess.tolist()) if value},
            flag=pages[0].flag if pages else None,
        )

    def _pages(self, members: Array) -> list[StoryPage]:
        members = members[self._curves.articles[members] != NO_PAGE]
        articles, owners = np.unique(self._curves.articles[members], return_inverse=True)
        named = self._themes.workspace.snapshot.articles.select(["page_id", "title"]).take(articles).to_pydict()
        views, baselines = (np.bincount(owners, values[members]).tolist() for values in (self._views, self._baselines))
        suspects = self._suspects.take(np.flatnonzero(np.isin(self._suspects.pages, members)))
        suspects = suspects._replace(pages=articles.searchsorted(self._curves.articles[suspects.pages]))
        flags = suspects.flags(np.array(views), pa.array(named["title"], pa.string()))
        pages = map(StoryPage, articles.tolist(), named["page_id"], named["title"], views, baselines, flags.to_pylist())
        return sorted(pages, key=lambda page: (-page.excess, page.title))


class _ThemeExcess:
    """Each story's excess in its themes, without those that have little of it."""

    def __init__(self, stories: Array, themes: Array, excess: Array) -> None:
        pairs, owners = np.unique(stories.astype(np.int64) << 16 | themes.astype(np.int64), return_inverse=True)
        sums = np.bincount(owners, excess)
        order = np.lexsort((-sums, pairs >> 16))
        pairs, sums = pairs[order], sums[order]
        kept = sums >= _LEAST_THEME_SHARE * np.bincount(stories, excess)[pairs >> 16]
        kept[run_starts(pairs >> 16)] = True
        self._stories, self._themes, self._excess = pairs[kept] >> 16, pairs[kept] & 0xFFFF, sums[kept]

    def stories_in(self, themes: list[int]) -> Array:
        return self._stories[np.isin(self._themes, themes)]

    def of(self, story: int) -> Iterable[tuple[int, float]]:
        own = slice(*self._stories.searchsorted([story, story + 1]))
        return zip(self._themes[own].tolist(), self._excess[own].tolist(), strict=True)


def _led_up_to(curves: Curves, excess: Array, largest: Array, story_of: Array) -> Array:
    """Give each story the larger one that it is the build-up to, or -1.

    The page of a build-up's `largest` burst goes straight on into that story. The page was still near its peak, or
    the build-up is far smaller.
    """
    # A page can have several bursts in a row in one story.
    runs = run_starts(curves.articles << 32 | story_of)
    counts, sizes = np.diff(runs, append=len(excess)), np.bincount(story_of, excess)
    is_central = np.add.reduceat(excess, runs).repeat(counts) >= _CENTRAL_SHARE * sizes[story_of]
    last, offsets = (runs + counts - 1).repeat(counts)[largest], offsets_of(curves.lengths)
    sequels = story_of[np.where(is_central[curves.sequels[last]], curves.sequels[last], last)]
    ends_high = curves.views[offsets[1:] - 1] >= NEAR_PEAK * np.maximum.reduceat(curves.views, offsets[:-1])
    least = np.abs(sizes) * np.where(ends_high[last], 1, _BUILD_UP)
    larger, later = np.full(len(sizes), -1), sequels
    for _ in range(_STAGES):
        larger, later = np.where(sizes[later] > least, later, larger), sequels[later]
    return larger


def _theme_shares(themes: ThemeDays, articles: Array) -> tuple[Array, Array, Array]:
    """List the articles' weights: the position among `articles`, the theme and the share of each."""
    weights = themes.workspace.weights
    links, members = weights.article_seeds, Members.among(weights, articles)
    owners = np.repeat(np.arange(len(articles)), links.offsets[articles + 1] - links.offsets[articles])
    return owners, weights.seed_themes[members.seeds], members.weights / WHOLE


def _daily_excess(themes: ThemeDays, bursts: Curves, owners: Array, in_themes: Array, shares: Array) -> Array:
    """Sum the bursts' excess by day and theme."""
    offsets, shape = offsets_of(bursts.lengths), themes.residuals.views.shape
    cells, entries = expand_ranges(offsets[owners], offsets[owners + 1])
    excess = (bursts.views - bursts.baselines)[cells] * shares[entries]
    return np.bincount(bursts.days[cells] * shape[1] + in_themes[entries], excess, shape[0] * shape[1]).reshape(shape)


def _shift_curves(shifts: list[list[Shift]], first_root: int) -> Curves:
    rows, cells = [], [np.empty((3, 0))]
    for root, shift in enumerate(shifts, first_root):
        for _, days, residuals in shift:
            rows.append((root, NO_PAGE, days[0], days[-1] - days[0] + 1))
            cells.append(np.zeros((3, rows[-1][-1])))
            cells[-1][:, days - days[0]] = residuals.views, residuals.baseline, residuals.z
    return Curves(*np.array(rows, np.int64).reshape(-1, 4).T, *np.hstack(cells))
