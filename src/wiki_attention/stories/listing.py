"""All stories of a wiki, and those of some dates, themes or page."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, offsets_of
from wiki_attention.statistics import bots
from wiki_attention.statistics.baselines import THRESHOLD, Residuals
from wiki_attention.stories import build_ups, bursts, merge
from wiki_attention.stories.curves import NO_PAGE, Curves
from wiki_attention.stories.story import Story, StoryPage, naming_page, opening_day
from wiki_attention.stories.themed import StoryThemes, ThemeWeights, with_shifts

_EPOCH = date(1970, 1, 1).toordinal()


class Listing(NamedTuple):
    stories: list[Story]
    left_out: list[tuple[str, date, date, str | None]]  # The page, days and flag of each flagged burst passed over.


class Stories:
    """The stories that some bursts make. `pages` has the `page_id`, `title` and `description` of each page number.

    With `themes`, the stories have themes, and broad shifts are among them. Bursts of `excluded` pages are dropped.
    """

    def __init__(
        self,
        curves: Curves,
        pairs: merge.Pairs,
        pages: pa.Table,
        suspects: bots.Suspects,
        themes: ThemeWeights | None = None,
        *,
        excluded: Collection[int] = (),
        threshold: float | None = None,
        method: Sequence[str] = (),
        notes: Sequence[str] = (),
    ) -> None:
        self.method = [*method, bursts.METHOD, merge.METHOD, build_ups.METHOD, bots.METHOD]
        self.method += [f"A story's largest article needed a robust z of {threshold:g}."] if threshold else []
        # Taking rows from a column in several chunks would copy all of it for each story.
        self.notes, self._pages, self._threshold = notes, pages.combine_chunks(), threshold
        stretches = curves.holding(suspects.pages, suspects.days.astype(np.int64) + _EPOCH)
        self._suspects = suspects._replace(pages=stretches).take(np.flatnonzero(stretches >= 0))

        keys, owners = np.unique(curves.bursts, return_inverse=True)
        views, excess = (np.bincount(owners, curves.sums(cells)) for cells in (curves.views, curves.excess))
        is_bot = self._suspects._replace(pages=owners[self._suspects.pages]).are_flagged(views)
        is_excluded = np.bincount(owners, np.isin(curves.pages, list(excluded))) > 0
        is_free = ~(is_bot | is_excluded)
        pairs = pairs._replace(later=keys.searchsorted(pairs.later), earlier=keys.searchsorted(pairs.earlier))
        merged = merge.merge(pairs.take(is_free[pairs.later] & is_free[pairs.earlier]), excess)
        roots, shares = build_ups.with_build_ups(curves, owners, excess, merged, is_free)[owners], None
        self._is_build_up = roots != merged[owners]
        if themes:
            curves, roots, shares = with_shifts(themes, curves, roots, threshold or THRESHOLD)

        roots, self._story_of = np.unique(roots, return_inverse=True)
        self._is_bot, self._is_excluded = (np.isin(roots, np.flatnonzero(each)) for each in (is_bot, is_excluded))
        self._themes = StoryThemes(themes.names if themes else [], self._story_of, shares)
        self._curves, self._offsets = curves, offsets_of(curves.lengths)
        self._running = np.append(0, curves.excess.cumsum())
        self._members, self._bounds = np.argsort(self._story_of, kind="stable"), offsets_of(np.bincount(self._story_of))
        self._has_suspects = np.bincount(self._suspects.pages, minlength=len(curves.pages)) > 0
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
        sums = np.bincount(self._story_of[stretches], excess, len(self._is_bot))
        chosen = np.flatnonzero((sums > 0) & ~self._is_excluded)
        if themes:
            chosen = chosen[np.isin(chosen, self._themes.stories_in(themes))]
        listing = Listing([], [])
        for number in chosen[np.argsort(-sums[chosen], kind="stable")]:
            if len(listing.stories) == count:
                break
            story = self._story(number, first, last)
            if self._threshold and story.z < self._threshold:
                continue
            if self._is_bot[number] and not bots:
                listing.left_out.append((story.pages[0].title, story.start, story.end, story.flag))
            else:
                listing.stories.append(story)
        return listing

    def with_page(self, page: int, first: date, last: date) -> Story | None:
        """Give the whole of the story in which a page had most excess within the dates."""
        stretches, excess = self._within(first, last)
        own = (self._curves.pages[stretches] == page) & ~self._is_excluded[self._story_of[stretches]]
        return self.whole(np.bincount(self._story_of[stretches[own]], excess[own]).argmax()) if own.any() else None

    def on_day(self, page_id: int, day: date) -> Story | None:
        """Give the story that holds a page on a day, with that day's sums."""
        stretches = self._within(day, day)[0]
        stretches = stretches[
            (self._curves.pages[stretches] != NO_PAGE) & ~self._is_excluded[self._story_of[stretches]]
        ]
        own = stretches[self._pages["page_id"].take(self._curves.pages[stretches]).to_numpy() == page_id]
        return self._story(self._story_of[own[0]], day, day) if len(own) else None

    def whole(self, number: int | np.integer) -> Story:
        """Give a story with the sums of all its days."""
        return self._story(number, date.min, date.max)

    def _within(self, first: date, last: date) -> tuple[Array, Array]:
        """Give the stretches that overlap the dates, and their excess within those."""
        firsts, lengths = self._curves.firsts, self._curves.lengths
        stretches = np.flatnonzero((firsts <= last.toordinal()) & (firsts + lengths > first.toordinal()))
        before, after = (
            self._running[self._offsets[stretches] + (day - firsts[stretches]).clip(0, lengths[stretches])]
            for day in (first.toordinal(), last.toordinal() + 1)
        )
        return stretches, after - before

    def _story(self, number: int | np.integer, first: date, last: date) -> Story:
        """Give a story with its sums within the dates. It is kept if they do not cut it, since lists overlap."""
        stretches = self._members[self._bounds[number] : self._bounds[number + 1]]
        firsts, lengths = self._curves.firsts[stretches], self._curves.lengths[stretches]
        if firsts.min() < first.toordinal() or (firsts + lengths).max() > last.toordinal() + 1:
            return self._made(number, stretches, first, last)
        if number not in self._uncut:
            self._uncut[int(number)] = self._made(number, stretches, first, last)
        return self._uncut[int(number)]

    def _made(self, number: int | np.integer, stretches: Array, first: date, last: date) -> Story:
        curves = self._curves
        cells, owners, days = curves.cells(stretches, self._offsets)
        numbers, columns = np.unique(curves.pages[stretches], return_inverse=True)
        origin, shape = days.min(), (np.ptp(days) + 1, len(numbers))
        places = np.ravel_multi_index((days - origin, columns[owners]), shape)
        # These are by day and page.
        views, normal, in_burst = (
            np.bincount(places, values, np.prod(shape)).reshape(shape)
            for values in (curves.views[cells], curves.baselines[cells], None)
        )
        dates, excess = [date.fromordinal(origin + day) for day in range(shape[0])], views - normal
        inside, daily = np.array([first <= day <= last for day in dates]), excess.sum(axis=1)
        peak, start, pages, lead = int(daily.argmax()), 0, [], None
        if numbers[0] != NO_PAGE:
            named = self._pages.take(numbers)
            flags = self._flags(stretches, columns, views.sum(axis=0), named["title"])
            for column, row in enumerate(named.to_pylist()):
                own_days = np.flatnonzero(in_burst[:, column])
                sums = (float(values[inside, column].sum()) for values in (views, normal))
                span = dates[own_days[0]], dates[own_days[-1]]
                pages.append(StoryPage._make([int(numbers[column]), *row.values(), *span, *sums, flags[column]]))
            # A page that was not read within the dates cannot name the story there.
            read = np.flatnonzero(in_burst[inside].any(axis=0))
            sizes = excess.sum(axis=0)[read], excess.max(axis=0)[read]
            lead = pages[read[naming_page([pages[at].title for at in read], *sizes, dates[peak].year)]]
            is_news = ~self._is_build_up[stretches[owners]]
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
            themes=self._themes.of(number),
            pages=sorted(pages, key=lambda page: (-page.excess, page.title)),
            daily_excess=dict(zip(dates, daily.tolist(), strict=True)),
            page_excess={page.article: excess[:, column] for column, page in enumerate(pages)},
        )

    def _flags(self, stretches: Array, columns: Array, views: Array, titles: pa.ChunkedArray) -> list[str | None]:
        """Give the flag of each page of a story. `columns` has the page of each of its stretches."""
        if not self._has_suspects[stretches].any():
            return [None] * len(views)
        own = self._suspects.among(stretches)
        return list(own._replace(pages=columns[own.pages]).flags(views, titles).to_pylist())
