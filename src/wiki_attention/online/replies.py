"""One wiki's replies, from the cache where it has them and else from the web APIs.

A title's views are asked for from the API's first day on, whatever the question. The rate limit counts requests and
not days, so a later question about other days then costs nothing.
"""

import json
from collections.abc import Callable, Collection, Sequence
from datetime import date, timedelta
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import Month, today
from wiki_attention.base.errors import StoreChangedError
from wiki_attention.base.reporter import Reporter
from wiki_attention.base.wikis import WIKIDATA, database_name, language_of
from wiki_attention.base.wording import some_of
from wiki_attention.formats.namespaces import Namespaces
from wiki_attention.online.visit import Visit
from wiki_attention.sources import api_pace
from wiki_attention.sources.api_client import ApiClient, Request
from wiki_attention.sources.api_pageviews import FIRST_DAY, daily_views, top_list
from wiki_attention.sources.api_wiki import Query, ask_wiki
from wiki_attention.sources.errors import NetworkError
from wiki_attention.store.replies import ReplyStore

UNKNOWN = -1  # In a cached series, a day that was not loaded when the series was asked for.

_LEAST_RECHECKS, _RECHECKED_SHARE = 2, 0.02


class Series(NamedTuple):
    """What one request counts. Its views are an array by day, which starts on the API's first."""

    title: str | None  # None for the whole wiki.
    access: str
    agent: str
    page_id: int = 0  # Of the page or redirect that has the title. A title that changes hands is asked for anew.


def position(day: date) -> int:
    """Give a day's place in a series."""
    return (day - FIRST_DAY).days


def day_at(place: int) -> date:
    return FIRST_DAY + timedelta(int(place))


def padded(by_day: Array, length: int, filler: int = UNKNOWN) -> Array:
    """Cut or fill an array by day to a length."""
    return np.pad(by_day[:length], (0, max(0, length - len(by_day))), constant_values=filler)


class _Cached(NamedTuple):
    views: Array
    is_doubtful: bool  # Whether some of its zeros rest on a "no rows" that was not asked for twice.

    def first_lacking(self, is_loaded: Array) -> int:
        """Give the place of the first loaded day that it does not have, or else the place after the last."""
        lacking = np.flatnonzero(is_loaded & (padded(self.views, len(is_loaded)) == UNKNOWN))
        return int(lacking[0]) if len(lacking) else len(is_loaded)


class Replies:
    """Asks the web APIs about one wiki, and keeps what they reply. Each command makes its own.

    `is_loaded` goes by day, and must have been found out before the views that it is given with are asked for.
    """

    def __init__(self, client: ApiClient, store: ReplyStore, reporter: Reporter, project: str) -> None:
        self.project = project
        self._client, self._store, self._reporter = client, store, reporter
        self.visit = Visit(store, (client.api.wiki, project))

    def query(self, as_of: date, *, whole: bool = True, **parameters: str) -> Query:
        """Ask the Action API. `as_of` is the newest day with counts."""
        return self._visited(as_of, self.project, parameters, whole)

    def titles_of_items(self, as_of: date, items: Sequence[str]) -> dict[str, str]:
        """Ask Wikidata for this wiki's titles of some of its ids."""
        site = database_name(self.project)
        parameters = {"action": "wbgetentities", "props": "sitelinks", "ids": "|".join(items), "sitefilter": site}
        entities = self._visited(as_of, WIKIDATA, parameters, True).entities
        return {item: entity.sitelinks[site].title for item, entity in entities.items() if site in entity.sitelinks}

    @cached_property
    def site(self) -> Query:
        """The wiki's main page and namespaces, which are asked for once a day."""
        key = self._client.api.wiki, self.project, "site", today()
        if not (content := self._store.get(key)):
            parameters = {"meta": "siteinfo", "siprop": "general|namespaces|namespacealiases"}
            self._store.put(key, content := self._ask_wiki(self.project, parameters, True))
        return Query.model_validate_json(content)

    @cached_property
    def namespaces(self) -> Namespaces:
        namespaces = {str(number): entry for number, entry in self.site.namespaces.items()}
        listed = {"namespaces": namespaces, "namespacealiases": self.site.namespacealiases}
        return Namespaces.from_siteinfo(listed, language_of(self.project))

    def top_lists(self, wanted: Sequence[tuple[str, Month | date]], country: str = "") -> list[dict[str, int] | None]:
        """Give the top list of each access method and period, or None where the API has none yet.

        A `country` has lists of days only. They span all wikis, so their keys are a project, a space and a title.
        """
        keys = [self._key(f"top{country}", access, str(period)) for access, period in wanted]
        lists = [json.loads(content) if content else None for content in map(self._store.get, keys)]
        lacking = [row for row, listed in enumerate(lists) if listed is None]
        requests = [top_list(self._client.api.pageviews, self.project, *wanted[row], country) for row in lacking]
        api_pace.announce(self._reporter, f"The top lists of {self.project}", len(requests))
        with self._reporter.task(f"Asking for the top lists of {self.project}", len(requests)) as advance:
            for number, listed in self._client.fetch_all(requests):
                if listed:
                    lists[lacking[number]] = listed
                    self._store.put(keys[lacking[number]], json.dumps(listed).encode())
                advance(1)
        return lists

    def cached(self, series: Series) -> Array:
        """Give a series as far as the cache has it."""
        return self._cached(series).views

    def lacks(self, series: Series, is_loaded: Array, *, recheck: bool) -> bool:
        """Tell whether the cache lacks a loaded day of a series or, with `recheck`, is not sure of one."""
        return self._cached(series, recheck).first_lacking(is_loaded) < len(is_loaded)

    def save(self, series: Series, views: Array, *, is_doubtful: bool = False, is_whole: bool = False) -> None:
        """Add the days that are not UNKNOWN to a cached series, whatever other commands add meanwhile."""

        def merged(content: bytes | None) -> bytes:
            old = _unpack(content)
            length = max(len(old.views), len(views))
            both = np.maximum(padded(old.views, length), padded(views, length))
            return _pack(_Cached(both, is_doubtful or (old.is_doubtful and not is_whole)))

        self._store.update(self._key("views", *series), merged)

    def ask(self, series: Series, start: int) -> Array:
        """Ask, past the cache, for a series up to today. The days before the place `start` may be left 0."""
        for first in (start - 1, start - 2):  # With a day that is loaded, "no rows" is rare enough to ask again.
            if (views := self._client.fetch(self._request(series, day_at(first), today()))) is not None:
                return _placed(views, first)
        return np.zeros(position(today()) + 1, np.int64)

    def views(self, series: Series, needed: date, is_loaded: Array) -> Array:
        """Give a series up to the day `needed` at least, with 0 on the days that are not loaded."""
        if (end := (cached := self._cached(series)).first_lacking(is_loaded)) <= position(needed):
            self.fill([series], is_loaded, recheck={series})
            end = (cached := self._cached(series)).first_lacking(is_loaded)
        if end <= position(needed):  # Another command may remove what expired or is damaged.
            raise StoreChangedError(f"the cached views of {series.title or self.project}")
        return padded(cached.views, end) * is_loaded[:end]

    def fill(
        self,
        wanted: Sequence[Series],
        is_loaded: Array,
        *,
        recheck: Collection[Series],
        announce: Callable[[int], None] = lambda requests: None,
    ) -> None:
        """Cache every loaded day of each series.

        "No rows" has been reported as a passing fault. So a request starts on the last day that is known to have
        views, if there is one. "No rows" is asked again for those, for those in `recheck` and for a sample of the
        others, and for all if any of these then has views.
        """
        starts, last = dict[Series, int](), day_at(len(is_loaded) - 1)
        for series in wanted:
            cached = self._cached(series, series in recheck)
            if (start := cached.first_lacking(is_loaded)) < len(is_loaded):
                viewed = np.flatnonzero(cached.views[:start] > 0)
                starts[series] = int(viewed[-1]) if len(viewed) else 0
        if not starts:
            return
        announce(len(starts))

        def keep(series: Series, views: Array, *, is_doubtful: bool = False) -> None:
            is_known = is_loaded & (np.arange(len(views)) >= starts[series])
            self.save(series, np.where(is_known, views, UNKNOWN), is_doubtful=is_doubtful, is_whole=not starts[series])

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
                        keep(chosen[number], _placed(views, starts[chosen[number]] - again))
                    advance(1)
            return [chosen[number] for number in sorted(empty)]

        empty = ask_all(list(starts), again=False)
        sure = {each for each in empty if each in recheck or starts[each]}
        doubted, others = [each for each in empty if each in sure], [each for each in empty if each not in sure]
        sample = max(_LEAST_RECHECKS, int(_RECHECKED_SHARE * len(starts)))
        doubted, others = doubted + others[:sample], others[sample:]
        confirmed = ask_all(doubted, again=True)
        if lost := [each.title or self.project for each in confirmed if starts[each]]:
            raise NetworkError(f"the API has no views of {some_of(lost)}, though it had some before. Try again later.")
        if len(confirmed) < len(doubted):
            confirmed, others = confirmed + ask_all(others, again=True), []
        for group, is_doubtful in ((confirmed, False), (others, True)):
            for series in group:
                keep(series, np.zeros(len(is_loaded), np.int64), is_doubtful=is_doubtful)

    def _cached(self, series: Series, recheck: bool = False) -> _Cached:
        cached = _unpack(self._store.get(self._key("views", *series)))
        return _unpack(None) if recheck and cached.is_doubtful else cached

    def _visited(self, as_of: date, project: str, parameters: dict[str, str], whole: bool) -> Query:
        fetch = partial(self._ask_wiki, project, parameters, whole)
        return Query.model_validate_json(self.visit.reply(json.dumps([project, parameters, whole]), fetch, as_of))

    def _ask_wiki(self, project: str, parameters: dict[str, str], whole: bool) -> bytes:
        reply = ask_wiki(self._client, project, parameters, whole=whole)
        return reply.model_dump_json(by_alias=True, exclude_defaults=True).encode()

    def _request(self, series: Series, first: date, last: date) -> Request[Array | None]:
        title, access, agent, _ = series
        return daily_views(self._client.api.pageviews, self.project, title, access, agent, first, last)

    def _key(self, *parts: str | int | None) -> tuple[str | int | None, ...]:
        return self._client.api.pageviews, self.project, *parts


def _placed(views: Array, start: int) -> Array:
    """Make views that begin at the place `start` begin on the API's first day."""
    return np.pad(views[max(0, -start) :], (max(0, start), 0))


def _pack(cached: _Cached) -> bytes:
    """Encode a byte for the doubt and one for a width, and then little-endian integers of that width."""
    counts = np.trim_zeros(cached.views - UNKNOWN, "b")
    width = np.min_scalar_type(counts.max(initial=0)).itemsize
    return bytes([cached.is_doubtful, width]) + counts.astype(f"<u{width}").tobytes()


def _unpack(content: bytes | None) -> _Cached:
    if not content:
        return _Cached(np.zeros(0, np.int64), False)
    return _Cached(np.frombuffer(content[2:], f"<u{content[1]}").astype(np.int64) + UNKNOWN, bool(content[0]))
