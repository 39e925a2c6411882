"""All stories of a wiki, and those of some dates, themes or page."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.statistics import bots
from wiki_attention.statistics.baselines import Residuals
from wiki_attention.stories import build_ups, bursts, merge
from wiki_attention.stories.curves import NO_PAGE
from wiki_attention.stories.joining import Joined
from wiki_attention.stories.story import Story, StoryPage, naming_page, opening_day


class Listing(NamedTuple):
    stories: list[Story]
    left_out: list[tuple[str, date, date, str | None]]  # The page, days and flag of each flagged burst passed over.


class Stories:
    """The stories of a wiki. `themes` has the name of each theme's number."""

    def __init__(
        self,
        joined: Joined,
        themes: Sequence[str] = (),
        *,
        threshold: float | None = None,
        method: Sequence[str] = (),
        notes: Sequence[str] = (),
    ) -> None:
        self.method = [*method, bursts.METHOD, merge.METHOD, build_ups.METHOD, bots.METHOD]
        self.method += [f"A story's largest article needed a robust z of {threshold:g}."] if threshold else []
        self.notes, self._threshold, self._theme_names = notes, threshold, themes
        self._curves, self._index, self._themes, self._suspects, self._pages = joined
        self._has_suspects = np.bincount(self._suspects.pages, minlength=len(self._curves.firsts)) > 0
        self._uncut: dict[int, Story] = {}

    def select(
        self,
        count: int,
        first: date = date.min,
        last: date = date.max,
        themes: Iterable[str] = (),
        *,
        bots: bool = False,
    ) -> Listing:
        """Give the stories with most excess within the dates. If themes are named, they belong to one of them."""
        stretches, excess = self._within(first, last)
        chosen, places = np.unique(self._index.story_of[stretches], return_inverse=True)
        sums = np.bincount(places, excess)
        is_listed = sums > 0
        if themes:
            is_named = np.isin(self._themes.themes, list(map(self._theme_names.index, themes)))
            is_listed &= np.isin(chosen, self._themes.owners[is_named])
        listing = Listing([], [])
        for number in chosen[is_listed][np.argsort(-sums[is_listed], kind="stable")]:
            if len(listing.stories) == count:
                break
            story = self._story(number, first, last)
            if self._threshold and story.z < self._threshold:
                continue
            if self._index.is_bot[number] and not bots:
                listing.left_out.append((story.pages[0].title, story.start, story.end, story.flag))
            else:
                listing.stories.append(story)
        return listing

    def with_page(self, page_id: int, first: date, last: date) -> Story | None:
        """Give the story in which a page had most excess within the dates, with the sums of those."""
        stretches, excess = self._within(first, last)
        articles = numbers(self._pages["article"])[numbers(self._pages["page_id"]) == page_id]
        own = np.isin(self._curves.bursts[stretches] & NO_PAGE, articles)
        stories, places = np.unique(self._index.story_of[stretches[own]], return_inverse=True)
        return self._story(stories[np.bincount(places, excess[own]).argmax()], first, last) if own.any() else None

    def whole(self, number: int | np.integer) -> Story:
        """Give a story with the sums of all its days."""
        return self._story(number, date.min, date.max)

    def _within(self, first: date, last: date) -> tuple[Array, Array]:
        """Give the stretches that overlap the dates, and their excess within those. Excluded pages have none."""
        firsts, lengths, index = self._curves.firsts, self._curves.lengths, self._index
        stretches = self._curves.overlapping(first.toordinal(), last.toordinal())
        stretches = stretches[~index.is_excluded[index.story_of[stretches]]]
        before, after = (
            index.running[index.offsets[stretches] + (day - firsts[stretches]).clip(0, lengths[stretches])]
            for day in (first.toordinal(), last.toordinal() + 1)
        )
        return stretches, after - before

    def _story(self, number: int | np.integer, first: date, last: date) -> Story:
        """Give a story with its sums within the dates. It is kept if they do not cut it, since lists overlap."""
        stretches = self._index.members[self._index.bounds[number] : self._index.bounds[number + 1]]
        firsts, lengths = self._curves.firsts[stretches], self._curves.lengths[stretches]
        if firsts.min() < first.toordinal() or (firsts + lengths).max() > last.toordinal() + 1:
            return self._made(number, stretches, first, last)
        if number not in self._uncut:
            self._uncut[int(number)] = self._made(number, stretches, first, last)
        return self._uncut[int(number)]

    def _made(self, number: int | np.integer, stretches: Array, first: date, last: date) -> Story:
        curves, index = self._curves, self._index
        cells, owners, days = curves.cells(stretches, index.offsets)
        articles, columns = np.unique(curves.bursts[stretches] & NO_PAGE, return_inverse=True)
        origin, shape = days.min(), (np.ptp(days) + 1, len(articles))
        places = np.ravel_multi_index((days - origin, columns[owners]), shape)
        # These are by day and page.
        views, normal, in_burst = (
            np.bincount(places, values, np.prod(shape)).reshape(shape)
            for values in (curves.views[cells], curves.baselines[cells], None)
        )
        dates, excess = [date.fromordinal(origin + day) for day in range(shape[0])], views - normal
        inside, daily = np.array([first <= day <= last for day in dates]), excess.sum(axis=1)
        peak, start, pages, lead = int(daily.argmax()), 0, [], None
        if articles[0] != NO_PAGE:
            named = self._pages.take(numbers(self._pages["article"]).searchsorted(articles))
            flags = self._flags(stretches, columns, views.sum(axis=0), named["title"])
            for column, row in enumerate(named.to_pylist()):
                own_days = np.flatnonzero(in_burst[:, column])
                sums = (float(values[inside, column].sum()) for values in (views, normal))
                span = dates[own_days[0]], dates[own_days[-1]]
                pages.append(StoryPage._make([*row.values(), *span, *sums, flags[column]]))
            # A page that was not read within the dates cannot name the story there.
            read = np.flatnonzero(in_burst[inside].any(axis=0))
            sizes = excess.sum(axis=0)[read], excess.max(axis=0)[read]
            lead = pages[read[naming_page([pages[at].title for at in read], *sizes, dates[peak].year)]]
            is_news = ~index.is_build_up[stretches[owners]]
            start = opening_day(np.bincount(days - origin, (curves.views[cells] - curves.baselines[cells]) * is_news))
            start = start if dates[start] <= last else opening_day(daily[: np.flatnonzero(inside)[-1] + 1])
        largest = columns[owners] == excess.sum(axis=0).argmax()
        own = curves.views[cells[largest]], curves.baselines[cells[largest]], curves.spreads[stretches[owners[largest]]]
        return Story(
            number=int(number),
            lead=lead,
            start=dates[start],
            end=dates[-1],
            peak=dates[peak],
            views=float(views[inside].sum()),
            excess=float(daily[inside].sum()),
            ratio=float(views[peak].sum() / normal[peak].sum()) if normal[peak].any() else None,
            z=float(np.fmax.reduce(Residuals(*own).z)),
            themes=self._themes_of(number),
            pages=sorted(pages, key=lambda page: (-page.excess, page.title)),
            daily_excess=dict(zip(dates, daily.tolist(), strict=True)),
            page_excess={page.article: excess[:, column] for column, page in enumerate(pages)},
        )

    def _themes_of(self, number: int | np.integer) -> dict[str, float]:
        stories, themes, excess = self._themes
        own = range(*stories.searchsorted(number + np.arange(2)))
        return {self._theme_names[themes[at]]: float(excess[at]) for at in own}

    def _flags(self, stretches: Array, columns: Array, views: Array, titles: pa.ChunkedArray) -> list[str | None]:
        """Give the flag of each page of a story. `columns` has the page of each of its stretches."""
        if not self._has_suspects[stretches].any():
            return [None] * len(views)
        own = self._suspects.among(stretches)
        return list(own._replace(pages=columns[own.pages]).flags(views, titles).to_pylist())
