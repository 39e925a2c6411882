"""Requests to the pageviews API, and what its replies mean.

Counts are always asked for by day, because the API's monthly sums can be partial without saying so.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from typing import Annotated, TypeVar
from urllib.parse import quote

import httpx
import numpy as np
from pydantic import AliasChoices, Field, StringConstraints, TypeAdapter

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import Month
from wiki_attention.sources.api_client import Request
from wiki_attention.sources.errors import NetworkError, TransientError

FIRST_DAY, FIRST_COUNTRY_DAY = date(2015, 7, 1), date(2021, 1, 1)
TOP_LENGTH = 1000
ALL_ACCESS, ALL_AGENTS = "all-access", "all-agents"

_SHORTEST_SPLIT = timedelta(100)
_NO_ROWS = "The date(s) you used are valid"
_Views = Annotated[int, Field(ge=0, lt=2**48)]
_Body = TypeVar("_Body")


@dataclass
class _Day:
    timestamp: Annotated[str, StringConstraints(pattern=r"^[0-9]{8}00$")]
    views: _Views


@dataclass
class _Days:
    items: list[_Day]


@dataclass
class _Listed:
    article: str
    views: Annotated[_Views, Field(validation_alias=AliasChoices("views", "views_ceil"))]
    project: str = ""  # Only a country's list tells it.


@dataclass
class _List:
    articles: list[_Listed]


@dataclass
class _Lists:
    items: list[_List]


@dataclass
class _Problem:
    detail: str


_DAYS, _LISTS, _PROBLEM = TypeAdapter(_Days), TypeAdapter(_Lists), TypeAdapter(_Problem)


def daily_views(
    root: str, project: str, title: str | None, access: str, agent: str, first: date, last: date
) -> Request[Array | None]:
    """Ask for one title's views, or with None the wiki's, on each day. The result is None if the API has no rows."""
    route = f"aggregate/{project}/{access}/{agent}"
    if title is not None:
        route = f"per-article/{project}/{access}/{agent}/{quote(title, safe='')}"
    return _days_request(f"{root}/{route}", first, last)


def _days_request(route: str, first: date, last: date) -> Request[Array | None]:
    in_parts = partial(_in_halves, route, first, last) if last - first > _SHORTEST_SPLIT else None
    url = f"{route}/daily/{first:%Y%m%d}00/{last:%Y%m%d}00"
    return Request(url, partial(_read_days, first, last), in_parts=in_parts)


def _in_halves(
    route: str, first: date, last: date, fetch: Callable[[Request[Array | None]], Array | None]
) -> Array | None:
    """Fetch each half of a range. "No rows" can be a passing fault, so it is asked again, from a day sooner."""
    middle, halves = first + timedelta((last - first).days // 2), []
    for start, end in ((first, middle), (middle + timedelta(1), last)):
        length, views = (end - start).days + 1, fetch(_days_request(route, start, end))
        views = fetch(_days_request(route, start - timedelta(1), end)) if views is None else views
        halves.append(np.zeros(length, np.int64) if views is None else views[-length:])
    return np.concatenate(halves)


def top_list(
    root: str, project: str, access: str, period: Month | date, country: str = ""
) -> Request[dict[str, int] | None]:
    """Ask for the views of a day's or a month's most-viewed titles. The result is None if there is no such list.

    The list of a `country` is of all wikis, and has each title after its project and a space.
    """
    when = f"{period.first:%Y/%m}/all-days" if isinstance(period, Month) else f"{period:%Y/%m/%d}"
    route = f"top-per-country/{country}" if country else f"top/{project}"
    return Request(f"{root}/{route}/{access}/{when}", _read_list)


def _read_days(first: date, last: date, response: httpx.Response) -> Array | None:
    body = _body(response, _DAYS)
    if not body or not body.items:
        return None
    stamps = (item.timestamp for item in body.items)
    try:
        days = np.array([f"{stamp[:4]}-{stamp[4:6]}-{stamp[6:8]}" for stamp in stamps], "datetime64[D]")
    except ValueError as error:
        raise TransientError(f"the server sent a wrong date ({error})") from None
    offsets, views = (days - np.datetime64(first)).astype(np.int64), np.zeros((last - first).days + 1, np.int64)
    inside = (offsets >= 0) & (offsets < len(views))
    views[offsets[inside]] = np.array([item.views for item in body.items])[inside]
    return views


def _read_list(response: httpx.Response) -> dict[str, int] | None:
    body = _body(response, _LISTS)
    if not body or not body.items:
        return None
    return {
        f"{each.project} {each.article}" if each.project else each.article: each.views
        for each in body.items[0].articles
    }


def _body(response: httpx.Response, shape: TypeAdapter[_Body]) -> _Body | None:
    """Parse a reply. Of the 404s, only the one that says so means that there are no rows."""
    if response.status_code != 404:
        return shape.validate_json(response.text)  # A garbled title must not spoil a whole list.
    detail = _PROBLEM.validate_json(response.content).detail
    if not detail.startswith(_NO_ROWS):
        raise NetworkError(f"{response.url}: the server answered 404, {detail[:300]!r}. Check `api` in the config.")
    return None
