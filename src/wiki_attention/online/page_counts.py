"""The views of chosen pages from the web APIs: one request for each of a page's titles."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import cached_property, lru_cache, partial

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import days_between
from wiki_attention.base.reporter import Reporter
from wiki_attention.counts.page_counts import PageCounts, Reduce, TitleDays
from wiki_attention.counts.wiki import complete_views, wiki_split
from wiki_attention.formats.titles import UNKNOWN_TITLE
from wiki_attention.online.facts import OnlineFacts
from wiki_attention.online.loaded_days import LoadedDays
from wiki_attention.online.moves import PageHistory
from wiki_attention.online.replies import Replies, Series, day_at, position
from wiki_attention.sources import api_pace
from wiki_attention.sources.api_wiki import Page
from wiki_attention.statistics.bots import Suspects, TitleViews, judge
from wiki_attention.statistics.shapes import DAYS_AFTER, DAYS_BEFORE, LONGEST_STEP, find_spells

# Up to this many pages, the extra requests that make sure of each take only seconds.
_FEW_PAGES = 10
# From this many titles a page, leaving out the redirects is worth suggesting.
_MANY_TITLES = 3
# A title with less of a page's views than this is not asked for by device.
_LEAST_SPLIT_SHARE = 0.01
# Downloading and reading English Wikipedia's dumps from Wikimedia's server; other wikis take less by their views.
_DUMP_SECONDS_A_DAY, _SNAPSHOT_SECONDS, _ENGLISH_DAILY_VIEWS, _LEAST_DUMP_SECONDS = 4, 1200, 250e6, 300


class OnlineCounts(PageCounts):
    """Distinct pages, each with its redirects and former titles, or without `redirects` under its own title alone."""

    def __init__(
        self, replies: Replies, loaded: LoadedDays, reporter: Reporter, pages: Sequence[Page], *, redirects: bool
    ) -> None:
        self._replies, self._loaded, self._reporter, self._pages = replies, loaded, reporter, pages
        self._has_redirects = redirects
        self.titles = pa.array([page.title for page in pages], pa.string())
        self.page_ids = np.array([page.pageid for page in pages], np.int64)
        self._read, self._split = lru_cache(1)(self._read_span), lru_cache(1)(self._read_split)

    def take(self, numbers: Array) -> "OnlineCounts":
        pages = [self._pages[each] for each in numbers]
        return OnlineCounts(self._replies, self._loaded, self._reporter, pages, redirects=self._has_redirects)

    def facts(self) -> OnlineFacts:
        return OnlineFacts(self._replies, self._loaded, self._reporter, self._pages)

    def read(self, days: Sequence[date], reduce: Reduce) -> Iterator[tuple[list[date], Array]]:
        views = self._read(days[0], days[-1])[0][[(day - days[0]).days for day in days]]
        yield list(days), reduce(list(days), views)

    def creation_days(self, days: Sequence[date]) -> Array:
        return self._read(days[0], days[-1])[1] if days else np.full(len(self), date.min, "datetime64[D]")

    def devices(self, days: Sequence[date]) -> Array:
        return self._split(tuple(days)).by_page(len(self))

    def devices_by_period(self, days: Sequence[date], firsts: Array) -> Array:
        split, sums = self._split(tuple(days)), np.zeros((len(self), 2, len(firsts)), np.int64)
        np.add.at(
            sums, split.pages, np.add.reduceat(np.array([split.views, split.desktop]), firsts, 1).transpose(2, 0, 1)
        )
        return sums.swapaxes(0, 1)

    def by_title(self, days: Sequence[date], share: float = 1) -> TitleDays:
        places = [position(day) for day in days]
        found = [
            (row, title, own[places])
            for row, (history, _) in enumerate(self._histories(days))
            for title, own in history.by_title.items()
        ]
        pages, views = np.array([row for row, *_ in found], np.int64), np.array([own for *_, own in found], np.int64)
        return TitleDays(pages, [title for _, title, _ in found], np.zeros_like(pages), views.reshape(-1, len(days)))

    def suspects(self, days: Sequence[date]) -> Suspects:
        self._loaded.expect(days[-1] + timedelta(DAYS_AFTER))
        split, loaded = self._split(tuple(days)), self._loaded
        around = days_between(days[0] - timedelta(LONGEST_STEP + DAYS_BEFORE), days[-1] + timedelta(DAYS_AFTER))
        views, wiki = complete_views(loaded, self, around)
        rows = np.arange(DAYS_BEFORE, len(around) - DAYS_AFTER)
        spells = find_spells(views, wiki, rows)
        in_spells = spells.suspect_views(views[:, spells.pages], rows)[0][[(day - days[-1]).days - 1 for day in days]]
        return judge(np.array(days, "datetime64[D]"), split, wiki_split(loaded, days), spells, in_spells)

    def _read_split(self, days: tuple[date, ...]) -> TitleViews:
        """Split the pages' titles by device. Minor redirects are left unsplit, which halves the requests."""
        places, access, splits = [position(day) for day in days], self._loaded.access, []
        has_both_devices = not access or ("desktop" in access and len(access) > 1)
        for row, (history, _) in enumerate(self._histories(days) if has_both_devices else ()):
            least = _LEAST_SPLIT_SHARE * history.views[places].sum()
            by_title = ((title, own[places]) for title, own in history.by_title.items())
            splits += [(row, title, own, history.held(title)[places]) for title, own in by_title if own.sum() > least]
        titles = [title for _, title, _, _ in splits]
        self._fill([self._series(title, "desktop") for title in titles], days)
        views, desktop = np.zeros((2, len(days), len(splits)), np.int64)
        for column, (_, title, own, held) in enumerate(splits):
            views[:, column], desktop[:, column] = own, self._title_views(days[-1], title, "desktop")[places] * held
        return TitleViews(
            np.array([row for row, *_ in splits], np.int64), pa.array(titles, pa.string()), views, desktop
        )

    def _read_span(self, first: date, last: date) -> tuple[Array, Array]:
        """Give the views by day and page on every day from `first` to `last`, and the days of creation."""
        views, created = np.zeros(((last - first).days + 1, len(self)), np.int64), []
        for column, (history, day) in enumerate(self._histories([first, last])):
            views[:, column] = history.views[position(first) : position(last) + 1]
            created.append(day or date.min)
        return views, np.array(created, "datetime64[D]")

    def _histories(self, days: Sequence[date]) -> Iterator[tuple[PageHistory, date | None]]:
        """Yield each page's history, with its day of creation if that may be after the first of `days`."""
        self._fill([[each for title in titles for each in self._series(title)] for titles in self._titles], days)
        replies, since = self._replies, days[0]
        query, namespaces = partial(replies.query, self._loaded.days[-1]), replies.namespaces.article_numbers
        with self._reporter.task(f"Tracing renames on {replies.project}", len(self)) as advance:
            for page, titles in zip(self._pages, self._titles, strict=True):
                views = {title: self._title_views(days[-1], title) for title in titles}
                length = min(map(len, views.values()))
                views_of = partial(self._title_views, day_at(length - 1))
                history = PageHistory(page, views, self._loaded.is_loaded[:length], query, views_of, namespaces)
                if self._has_redirects:
                    yield history, history.trace(since, thorough=len(self) <= _FEW_PAGES)
                else:
                    yield history, history.title_start(since)
                advance(1)

    @cached_property
    def _titles(self) -> list[list[str]]:
        """Each page's title and redirects. One of Hyphen-minus's stands for all views without a title."""
        return [
            list(dict.fromkeys([page.title, *(link.title for link in page.redirects if link.title != UNKNOWN_TITLE)]))
            for page in self._pages
        ]

    @cached_property
    def _page_ids(self) -> dict[str, int]:
        of_redirects = {link.title: link.pageid for page in self._pages for link in page.redirects}
        return of_redirects | {page.title: page.pageid for page in self._pages}

    def _series(self, title: str, access: str | None = None) -> list[Series]:
        return self._loaded.series(title, access, self._page_ids.get(title, 0))

    def _title_views(self, needed: date, title: str, access: str | None = None) -> Array:
        parts = [self._replies.views(each, needed, self._loaded.is_loaded) for each in self._series(title, access)]
        length = min(map(len, parts))
        return np.sum([part[:length] for part in parts], axis=0)

    def _fill(self, groups: list[list[Series]], days: Sequence[date]) -> None:
        """Fetch, side by side, the groups of series in which the cache lacks any of the days.

        A move shows only in views that reach past it. So a whole group is brought up to the newest day that there is.
        """
        own = {page.title for page in self._pages}
        recheck = {each for group in groups for each in group if each.title in own or len(self) <= _FEW_PAGES}

        def is_lacking(group: list[Series]) -> bool:
            is_loaded = self._loaded.is_loaded[: position(days[-1]) + 1]
            return any(self._replies.lacks(each, is_loaded, recheck=each in recheck) for each in group)

        if any(map(is_lacking, groups)):
            self._loaded.refresh()
            self._replies.visit.renew(self._loaded.days[-1])
            wanted = [each for group in filter(is_lacking, groups) for each in group]
            announce = partial(self._announce, days[-1] - days[0])
            self._replies.fill(wanted, self._loaded.is_loaded, recheck=recheck, announce=announce)

    def _announce(self, span: timedelta, requests: int) -> None:
        """Say how long a long job will take, and whether the dumps would be quicker."""
        if not api_pace.announce(self._reporter, f"The views of the pages of {self._replies.project}", requests):
            return
        if sum(map(len, self._titles)) >= _MANY_TITLES * len(self):
            self._reporter.note("Most are for redirects. --no-redirects saves those, and leaves their views out.")
        size = self._loaded.total(self._loaded.days[-1]) / _ENGLISH_DAILY_VIEWS
        dumps = _LEAST_DUMP_SECONDS + size * (_SNAPSHOT_SECONDS + _DUMP_SECONDS_A_DAY * span.days)
        if dumps < api_pace.seconds_for(requests):
            self._reporter.note(
                f"The dumps would be quicker, at roughly {api_pace.describe_seconds(dumps)}, and then answer for "
                "every page: see `wiki-attention init` and `wiki-attention plan`."
            )
