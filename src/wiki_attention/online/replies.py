"""One wiki's replies, from the cache where it has them and else from the web APIs.

A title's views are asked for from the API's first day on, whatever the question. The rate limit counts requests and
not days, so a later question about other days then costs nothing.
"""

from collections.abc import Callable, Collection, Sequence
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.dates import Month
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.base.reporter import Reporter
from wiki_attention.sources.api_client import ApiClient, Request
from wiki_attention.sources.api_pageviews import FIRST_DAY, daily_views, top_list
from wiki_attention.sources.api_wiki import Query, ask_wiki
from wiki_attention.store.derived import Cache, Entry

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
    def __init__(self, client: ApiClient, cache: Cache, reporter: Reporter, project: str) -> None:
        self.project = project
        self._client, self._cache, self._reporter = client, cache, reporter

    def query(self, as_of: date, *, whole: bool = True, **parameters: str) -> Query:
        """Ask the Action API. Pages get renamed, so a reply serves only until days after `as_of` are counted."""
        entry = self._cache.entry("api", fingerprint(self._client.api.wiki, self.project, parameters, whole), as_of)
        if entry.find():
            return Query.model_validate_json(entry.table()["reply"][0].as_py())
        reply = ask_wiki(self._client, self.project, parameters, whole=whole)
        entry.save(pa.table({"reply": [reply.model_dump_json(by_alias=True, exclude_defaults=True)]}))
        return reply

    def site(self, as_of: date) -> Query:
        """Ask for the wiki's main page and namespaces."""
        return self.query(as_of, meta="siteinfo", siprop="general|namespaces|namespacealiases")

    def top_lists(self, wanted: Sequence[tuple[str, Month | date]]) -> list[dict[str, int] | None]:
        """Give the top list of each access method and period, or None where the API has none yet."""
        entries = [self._entry("top", access, str(period)) for access, period in wanted]
        lacking = [row for row, entry in enumerate(entries) if not entry.find()]
        requests = [top_list(self._client.api.pageviews, self.project, *wanted[row]) for row in lacking]
        with self._reporter.task(f"Asking for the top lists of {self.project}", len(requests)) as advance:
            for number, listed in self._client.fetch_all(requests):
                if listed:
                    entries[lacking[number]].save(pa.table({"title": list(listed), "views": list(listed.values())}))
                advance(1)
        columns = (entry.table().to_pydict().values() if entry.find() else None for entry in entries)
        return [dict(zip(*each, strict=True)) if each else None for each in columns]

    def cached(self, series: Series) -> Array:
        """Give a series as far as the cache has it."""
        entry = self._entry(*series)
        return numbers(entry.table()["views"]).astype(np.int64) if entry.find() else np.zeros(0, np.int64)

    def save(self, series: Series, views: Array) -> None:
        narrow = views.astype(np.min_scalar_type(views.max(initial=0)))
        self._entry(*series).save(pa.table({"views": narrow}), replace=True)

    def ask(self, series: Series, first: date, last: date) -> Array | None:
        """Ask for some days of a series, past the cache. Gives None if the API has no rows."""
        return self._client.fetch(self._request(series, first, last))

    def views(self, series: Series, needed: date, last: date) -> Array:
        """Give a series up to the day `needed` at least. `last` is the last day that the API has loaded."""
        if len(views := self.cached(series)) > position(needed):
            return views
        self.fill([series], needed, last, recheck={series})
        return self.cached(series)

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

        def append(series: Series, views: Array) -> None:
            self.save(series, np.concatenate([self.cached(series)[: starts[series]], views]))

        def ask_all(chosen: list[Series], *, again: bool) -> list[Series]:
            """Cache those that have rows, and give the others."""
            # A second request starts a day sooner, so that no cache on the way can repeat the first reply.
            requests = [self._request(series, day_at(starts[series] - again), last) for series in chosen]
            empty = []
            with self._reporter.task(f"Asking for the views of {self.project}", len(requests)) as advance:
                for number, views in self._client.fetch_all(requests):
                    if views is None:
                        empty.append(number)
                    else:
                        append(chosen[number], views[int(again) :])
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
            append(series, np.zeros(position(last) + 1 - starts[series], np.int64))

    def _request(self, series: Series, first: date, last: date) -> Request[Array | None]:
        return daily_views(self._client.api.pageviews, self.project, *series, first, last)

    def _entry(self, *key: str | None) -> Entry:
        return self._cache.entry("api", fingerprint(self._client.api.pageviews, self.project, key))
