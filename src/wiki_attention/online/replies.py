"""One wiki's replies, from the cache where it has them and else from the web APIs.

A title's views are asked for from the API's first day on, whatever the question. The rate limit counts requests and
not days, so a later question about other days then costs nothing.
"""

import json
from collections.abc import Callable, Collection, Sequence
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import Month
from wiki_attention.base.errors import StoreChangedError
from wiki_attention.base.reporter import Reporter
from wiki_attention.sources.api_client import ApiClient, Request
from wiki_attention.sources.api_pageviews import FIRST_DAY, daily_views, top_list
from wiki_attention.sources.api_wiki import Query, ask_wiki
from wiki_attention.store.replies import ReplyStore

_LEAST_RECHECKS, _RECHECKED_SHARE = 2, 0.02


class Series(NamedTuple):
    """What one request counts. Its views are an array by day, which starts on the API's first."""

    title: str | None  # None for the whole wiki.
    access: str
    agent: str


def position(day: date) -> int:
    """Give a day's place in a series."""
    return (day - FIRST_DAY).days


def day_at(place: int) -> date:
    return FIRST_DAY + timedelta(int(place))


class Replies:
    """Asks the web APIs about one wiki, and keeps what they reply."""

    def __init__(self, client: ApiClient, store: ReplyStore, reporter: Reporter, project: str) -> None:
        self.project = project
        self._client, self._store, self._reporter = client, store, reporter

    def query(self, as_of: date, *, whole: bool = True, **parameters: str) -> Query:
        """Ask the Action API. Pages get renamed, so a reply serves only until days after `as_of` are counted."""
        key = self._client.api.wiki, self.project, parameters, whole, as_of
        if content := self._store.get(key):
            return Query.model_validate_json(content)
        reply = ask_wiki(self._client, self.project, parameters, whole=whole)
        self._store.put(key, reply.model_dump_json(by_alias=True, exclude_defaults=True).encode())
        return reply

    def site(self, as_of: date) -> Query:
        """Ask for the wiki's main page and namespaces."""
        return self.query(as_of, meta="siteinfo", siprop="general|namespaces|namespacealiases")

    def top_lists(self, wanted: Sequence[tuple[str, Month | date]]) -> list[dict[str, int] | None]:
        """Give the top list of each access method and period, or None where the API has none yet."""
        keys = [self._key("top", access, str(period)) for access, period in wanted]
        lists = [json.loads(content) if content else None for content in map(self._store.get, keys)]
        lacking = [row for row, listed in enumerate(lists) if listed is None]
        requests = [top_list(self._client.api.pageviews, self.project, *wanted[row]) for row in lacking]
        with self._reporter.task(f"Asking for the top lists of {self.project}", len(requests)) as advance:
            for number, listed in self._client.fetch_all(requests):
                if listed:
                    lists[lacking[number]] = listed
                    self._store.put(keys[lacking[number]], json.dumps(listed).encode())
                advance(1)
        return lists

    def cached(self, series: Series) -> Array:
        """Give a series as far as the cache has it."""
        return _unpack(self._store.get(self._key("views", *series)))

    def save(self, series: Series, views: Array) -> None:
        """Cache a series from its first day on. Later days that are cached already are kept."""
        self._extend(series, 0, views)

    def ask(self, series: Series, first: date, last: date) -> Array | None:
        """Ask for some days of a series, past the cache. Gives None if the API has no rows."""
        return self._client.fetch(self._request(series, first, last))

    def views(self, series: Series, needed: date, last: date) -> Array:
        """Give a series up to the day `needed` at least. `last` is the last day that the API has loaded."""
        if len(views := self.cached(series)) > position(needed):
            return views
        self.fill([series], needed, last, recheck={series})
        return self._reaching(series, self.cached(series), position(min(needed, last)) + 1)

    def fill(
        self,
        wanted: Sequence[Series],
        needed: date,
        last: date,
        *,
        recheck: Collection[Series],
        announce: Callable[[int], None] = lambda requests: None,
    ) -> None:
        """Cache each series up to `last`, unless it reaches the day `needed` already.

        "No rows" has been reported as a passing fault. So it is asked again for those in `recheck` and for a sample
        of the others, and for all if any of these then has views.
        """
        starts = {series: len(self.cached(series)) for series in wanted}
        lacking = [series for series, start in starts.items() if start <= position(needed)]
        if not lacking:
            return
        announce(len(lacking))

        def ask_all(chosen: list[Series], *, again: bool) -> list[Series]:
            """Cache the series that have rows, and give the others."""
            # A second request starts a day sooner, so that no cache on the way can repeat the first reply.
            requests = [self._request(series, day_at(starts[series] - again), last) for series in chosen]
            empty = []
            with self._reporter.task(f"Asking for the views of {self.project}", len(requests)) as advance:
                for number, views in self._client.fetch_all(requests):
                    if views is None:
                        empty.append(number)
                    else:
                        self._extend(chosen[number], starts[chosen[number]], views[int(again) :])
                    advance(1)
            return [chosen[number] for number in sorted(empty)]

        empty = ask_all(lacking, again=False)
        doubted, others = [each for each in empty if each in recheck], [each for each in empty if each not in recheck]
        sample = max(_LEAST_RECHECKS, int(_RECHECKED_SHARE * len(lacking)))
        doubted, others = doubted + others[:sample], others[sample:]
        confirmed = ask_all(doubted, again=True)
        if any(self.cached(series)[starts[series] :].any() for series in doubted):
            others = ask_all(others, again=True)
        for series in (*confirmed, *others):
            self._extend(series, starts[series], np.zeros(position(last) + 1 - starts[series], np.int64))

    def _request(self, series: Series, first: date, last: date) -> Request[Array | None]:
        return daily_views(self._client.api.pageviews, self.project, *series, first, last)

    def _extend(self, series: Series, start: int, views: Array) -> None:
        """Cache the days from the position `start` on, in one transaction, whatever other commands do meanwhile."""

        def extended(content: bytes | None) -> bytes:
            known = self._reaching(series, _unpack(content), start)
            return _pack(np.concatenate([known[:start], views, known[start + len(views) :]]))

        self._store.update(self._key("views", *series), extended)

    def _reaching(self, series: Series, views: Array, length: int) -> Array:
        """Give back cached views, unless they have lost days: another command may remove what expired or is damaged."""
        if len(views) < length:
            raise StoreChangedError(f"the cached views of {series.title or self.project}")
        return views

    def _key(self, *parts: str | None) -> tuple[str | None, ...]:
        return self._client.api.pageviews, self.project, *parts


def _pack(views: Array) -> bytes:
    """Encode views as one byte that gives their width, and then little-endian integers of that width."""
    width = np.min_scalar_type(views.max(initial=0)).itemsize
    return bytes([width]) + views.astype(f"<u{width}").tobytes()


def _unpack(content: bytes | None) -> Array:
    return np.frombuffer(content[1:], f"<u{content[0]}").astype(np.int64) if content else np.zeros(0, np.int64)
