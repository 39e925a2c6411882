"""The views of chosen pages from the web APIs: one request for each of a page's titles."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import cached_property, partial

import numpy as np

from wiki_attention.base.arrays import Array, run_starts
from wiki_attention.base.reporter import Reporter
from wiki_attention.counts.bots import one_sided_views
from wiki_attention.counts.online.loaded_days import LoadedDays
from wiki_attention.counts.online.moves import PageHistory
from wiki_attention.counts.online.replies import Replies, day_at, position
from wiki_attention.counts.pages.reading import DeviceSplit
from wiki_attention.sources import api_pace
from wiki_attention.sources.api_wiki import Page

# Up to this many pages, the extra requests that make sure of each take only seconds.
_FEW_PAGES = 10
# A title with less of a page's views than this is not asked for by device.
_LEAST_SPLIT_SHARE = 0.01
# Downloading and reading English Wikipedia's dumps from Wikimedia's server; other wikis take less by their views.
_DUMP_SECONDS_A_DAY, _SNAPSHOT_SECONDS, _ENGLISH_DAILY_VIEWS, _LEAST_DUMP_SECONDS = 4, 1200, 250e6, 300


def describe_job(requests: int) -> str:
    return (
        f"{requests:,} requests, which take about {_describe_seconds(api_pace.seconds_for(requests))} at Wikimedia's "
        f"limit of {api_pace.REQUESTS_PER_MINUTE} a minute. It is safe to stop; the same command goes on."
    )


def _describe_seconds(seconds: float) -> str:
    minutes = max(1, round(seconds / 60))
    return f"{minutes} minute{'s' * (minutes > 1)}" if minutes < 120 else f"{seconds / 3600:.1f} hours"


class OnlineCounts:
    """A `PageCounts` of distinct pages, each with its redirects. The days asked of it must be loaded."""

    def __init__(self, replies: Replies, loaded: LoadedDays, reporter: Reporter, pages: Sequence[Page]) -> None:
        self._replies, self._loaded, self._reporter, self._pages = replies, loaded, reporter, pages
        self._last_read: tuple[tuple[date, date], Array, Array] | None = None

    def __len__(self) -> int:
        return len(self._pages)

    def take(self, numbers: Array) -> "OnlineCounts":
        return OnlineCounts(self._replies, self._loaded, self._reporter, [self._pages[each] for each in numbers])

    def views(self, days: Sequence[date], columns: Array | None = None, width: int = 0) -> Array:
        columns = np.arange(len(days)) if columns is None else columns
        views = np.zeros((len(self), width or len(days)), np.int64)
        if days:
            by_day, firsts = self._read(days)[0][:, [(day - days[0]).days for day in days]], run_starts(columns)
            views[:, columns[firsts]] = np.add.reduceat(by_day, firsts, axis=1)
        return views

    def creation_days(self, days: Sequence[date]) -> Array:
        return self._read(days)[1] if days else np.full(len(self), date.min, "datetime64[D]")

    def device_split(self, days: Sequence[date]) -> DeviceSplit:
        """Split the pages' views by device. Their minor redirects are left unsplit, which halves the requests."""
        places = [position(day) for day in days]
        views, known, desktop = np.zeros((3, len(self), len(days)), np.int64)
        splits: list[tuple[int, str, Array]] = []
        for row, (history, _) in enumerate(self._histories(days)):
            views[row] = history.views[places]
            for title, own in history.by_title.items() if not self._loaded.access else ():
                if own[places].sum() > _LEAST_SPLIT_SHARE * views[row].sum():
                    known[row] += own[places]
                    splits.append((row, title, history.held(title)[places]))
        self._fill([title for _, title, _ in splits], days, "desktop")
        for row, title, held in splits:
            desktop[row] += self._title_views(days[-1], title, "desktop")[places] * held
        on_desktop, on_mobile = one_sided_views(known, desktop, np.ones(len(days), np.bool_))
        return DeviceSplit(views, known.sum(1), desktop.sum(1), on_desktop.sum(1), on_mobile.sum(1))

    def _read(self, days: Sequence[date]) -> tuple[Array, Array]:
        """Give the views by page on every day from the first of `days` to the last, and the days of creation."""
        if not self._last_read or self._last_read[0] != (days[0], days[-1]):
            span = slice(position(days[0]), position(days[-1]) + 1)
            views, created = np.zeros((len(self), span.stop - span.start), np.int64), []
            for row, (history, day) in enumerate(self._histories(days)):
                views[row] = history.views[span]
                created.append(day or date.min)
            self._last_read = (days[0], days[-1]), views, np.array(created, "datetime64[D]")
        return self._last_read[1:]

    def _histories(self, days: Sequence[date]) -> Iterator[tuple[PageHistory, date | None]]:
        """Yield each page's history, with its day of creation if that may be after the first of `days`."""
        self._fill([title for titles in self._titles for title in titles], days)
        query = partial(self._replies.query, self._loaded.days[-1])
        with self._reporter.task(f"Tracing renames on {self._replies.project}", len(self)) as advance:
            for page, titles in zip(self._pages, self._titles, strict=True):
                views = {title: self._title_views(days[-1], title) for title in titles}
                length = min(len(self._loaded.is_loaded), *map(len, views.values()))
                history = PageHistory(
                    page, views, self._loaded.is_loaded[:length], query, partial(self._title_views, day_at(length - 1))
                )
                yield history, history.trace(days[0], thorough=len(self) <= _FEW_PAGES)
                advance(1)

    @cached_property
    def _titles(self) -> list[list[str]]:
        return [list(dict.fromkeys([page.title, *(link.title for link in page.redirects)])) for page in self._pages]

    def _title_views(self, needed: date, title: str, access: str | None = None) -> Array:
        last = self._loaded.days[-1]
        parts = [self._replies.views(series, needed, last) for series in self._loaded.series(title, access)]
        length = min(map(len, parts))
        return np.sum([part[:length] for part in parts], axis=0)

    def _fill(self, titles: list[str], days: Sequence[date], access: str | None = None) -> None:
        """Fetch the titles' series side by side."""
        wanted = [series for title in titles for series in self._loaded.series(title, access)]
        own = {page.title for page in self._pages}
        recheck = {series for series in wanted if series.title in own or len(self) <= _FEW_PAGES}
        announce = partial(self._announce, days[-1] - days[0])
        self._replies.fill(wanted, days[-1], self._loaded.days[-1], recheck=recheck, announce=announce)

    def _announce(self, span: timedelta, requests: int) -> None:
        """Say how long a long job will take, and whether the dumps would be quicker."""
        if requests <= api_pace.REQUESTS_PER_MINUTE:
            return
        self._reporter.note(f"With their redirects, the pages of {self._replies.project} need {describe_job(requests)}")
        size = self._loaded.total(self._loaded.days[-1]) / _ENGLISH_DAILY_VIEWS
        dumps = _LEAST_DUMP_SECONDS + size * (_SNAPSHOT_SECONDS + _DUMP_SECONDS_A_DAY * span.days)
        if dumps < api_pace.seconds_for(requests):
            self._reporter.note(
                f"The dumps would be quicker, at roughly {_describe_seconds(dumps)}, and then answer for every page: "
                "see `wiki-attention init` and `wiki-attention plan`."
            )
