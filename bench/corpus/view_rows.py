"""A month's views for a range of titles, as rows of counts by day."""

from calendar import monthrange
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.corpus.kernel import (
    Bytes,
    Ints,
    below,
    constant,
    digit_count,
    draw,
    kernel,
    normal,
    packed,
    poisson,
    put,
    put_byte,
    put_int,
    put_item,
    uniform,
)  # fmt: skip
from bench.corpus.titles import ENCODED_ENDINGS, ENCODED_SORTS_FIRST, ENDINGS, HAS_QUOTES
from bench.corpus.wiki import (
    ARTICLE,
    KINDS,
    RED_LINK,
    REDIRECT,
    Wiki,
    id_of,
    key_of,
    page_count,
    page_in_ordinal,
    put_ordinal_stem,
    redirect_target,
)  # fmt: skip
from wiki_attention.demo.writers.pageviews import ACCESS_METHODS

_DESKTOP, _WEB, _APP = range(3)
_ACCESS = packed(list(ACCESS_METHODS))
_NULL = constant("null")
_VIEWS = np.array([kind.views for kind in KINDS], dtype=np.float64)
# What broken links add to a title. Each sorts before any letter that could continue its last word.
_DEBRIS = ["%0A", "%E2%80%8E", "%u00E9", "&action=edit", ")", ".html", "/index.php", "?oldid=1", "\\"]
_JUNK, _JUNK_KINDS = packed(sorted(_DEBRIS)), len(_DEBRIS)
_FIRST_QUOTED_MONTH = date(2023, 3, 1)
_STAR_DAY, _STAR_VIEWS = 14, 10_000_000
_MAX_ROWS_PER_ORDINAL, _ROOM_PER_KEY = 6 + _JUNK_KINDS, 200


class Month(NamedTuple):
    key: int
    day_shares: NDArray[np.float64]
    day_of_draw: Ints
    idless: bool
    """Of the kind before May 2015: no ids, no mobile, and crawlers included."""
    quoted: bool
    traffic: float


class Rows(NamedTuple):
    keys: tuple[Bytes, Ints]
    """The title, id and access method of each row."""
    counts: NDArray[np.int32]


def make_month(wiki: Wiki, start: date, *, idless: bool) -> Month:
    key = draw(wiki.key, -start.toordinal())
    first_weekday, days = monthrange(start.year, start.month)
    week = np.array([1.04, 1.0, 0.98, 0.96, 0.93, 0.99, 1.1])
    shares = np.resize(np.roll(week, -first_weekday), days) * np.random.default_rng(key).normal(1, 0.01, days)
    shares /= shares.sum()
    day_of_draw = np.searchsorted(shares.cumsum(), np.arange(4096) / 4096)
    return Month(key, shares, day_of_draw, idless, start >= _FIRST_QUOTED_MONTH, wiki.shape.traffic * days / 31)


def sample_rows(wiki: Wiki, month: Month, kind: int, prefix: str, ordinals: range) -> Rows:
    room = len(ordinals) * _MAX_ROWS_PER_ORDINAL + 1
    text, offsets = np.empty(room * _ROOM_PER_KEY, np.uint8), np.zeros(room + 1, np.int64)
    counts = np.zeros((room, len(month.day_shares)), np.int32)
    title = np.empty(1024, np.uint8)
    start = put(title, 0, constant(prefix))
    rows = _fill(Rows((text, offsets), counts), title, start, wiki, month, kind, ordinals.start, ordinals.stop)
    return Rows((text, offsets[: rows + 1]), counts[:rows])


@kernel
def _fill(rows: Rows, title: Bytes, at: int, wiki: Wiki, month: Month, space: int, start: int, stop: int) -> int:
    row = 0
    star = below(month.key, -2, page_count(wiki, ARTICLE))
    for ordinal in range(start, stop):
        kind, index = page_in_ordinal(wiki, space, ordinal)
        key = draw(month.key, key_of(wiki, kind, index))
        mean = _mean_views(wiki, month, kind, index, key)
        if mean == 0:
            continue
        stem, ending = put_ordinal_stem(title, at, wiki, space, ordinal)
        if ENCODED_SORTS_FIRST[ending] and uniform(key, 0) < (0.9 if month.idless else 0.01):
            encoded = title[: put_item(title, stem, ENCODED_ENDINGS, ending)]
            row = _add(rows, row, month, encoded, False, 0, _DESKTOP, draw(key, 1), 0.5 + mean / 20)
        end = put_item(title, stem, ENDINGS, ending)
        quote = month.quoted and HAS_QUOTES[ending]
        first_row = row
        if month.idless or kind == RED_LINK:
            row = _add(rows, row, month, title[:end], quote, 0, _DESKTOP, key, mean)
        else:
            row = _add_page(rows, row, wiki, month, title[:end], quote, kind, index, key, mean)
        if kind == ARTICLE and index == star and row > first_row:
            for day in range(_STAR_DAY, len(month.day_shares)):
                rows.counts[first_row, day] += _STAR_VIEWS >> (day - _STAR_DAY)
        junk = wiki.shape.junk * (0.04 if month.idless else 0.0008)
        for debris in range(_JUNK_KINDS):
            if uniform(key, 20 + debris) < junk:
                broken = title[: put_item(title, end, _JUNK, debris)]
                row = _add(rows, row, month, broken, quote, 0, _DESKTOP, draw(key, 40 + debris), 1.5)
    return row


@kernel
def _mean_views(wiki: Wiki, month: Month, kind: int, index: int, key: int) -> float:
    if kind == RED_LINK:
        return 1.8 * (uniform(key, 2) < wiki.shape.junk * (0.95 if month.idless else 0.03))
    rank = uniform(key_of(wiki, kind, index), 3)
    # Zipf's law with a flat top and a thin bottom. Old pages, which have low ids, are read more.
    zipf = (1 - rank) / (rank + 3e-5) ** wiki.shape.skew
    age = 0.55 / np.sqrt(id_of(wiki, kind, index) / wiki.ids + 0.02)
    crawlers = 1.5 if month.idless else 0
    return _VIEWS[kind] * zipf * age * month.traffic * (0.85 + 0.3 * uniform(key, 2)) + crawlers


@kernel
def _add_page(
    rows: Rows, row: int, wiki: Wiki, month: Month, title: Bytes, quote: bool, kind: int, index: int,
    key: int, mean: float,
) -> int:  # fmt: skip
    """The rows of one page's title, ordered by id and access method as text."""
    own_id = page_id = id_of(wiki, kind, index)
    if kind == REDIRECT:
        target_kind, target = redirect_target(wiki, kind, index)
        page_id = own_id if target_kind == RED_LINK else id_of(wiki, target_kind, target)
    # A redirect carries its target's id, except when it is itself looked at.
    own_views = 1.0 if page_id != own_id and uniform(key, 4) < 0.08 else 0.0
    own_first = own_id * 10 ** digit_count(page_id) < page_id * 10 ** digit_count(own_id)
    desktop = (0.2 if kind == ARTICLE else 0.45) + 0.35 * uniform(key_of(wiki, kind, index), 4)
    app = mean * 0.025
    row = _add(rows, row, month, title, quote, own_id, _DESKTOP, draw(key, 5), own_views * own_first)
    row = _add(rows, row, month, title, quote, page_id, _DESKTOP, key, mean * desktop)
    row = _add(rows, row, month, title, quote, page_id, _APP, key, app)
    row = _add(rows, row, month, title, quote, page_id, _WEB, key, mean * (1 - desktop) - app)
    row = _add(rows, row, month, title, quote, own_id, _DESKTOP, draw(key, 5), own_views * (1 - own_first))
    return _add(rows, row, month, title, quote, 0, _APP, draw(key, 6), app * 0.025)


@kernel
def _add(
    rows: Rows, row: int, month: Month, title: Bytes, quote: bool, page_id: int, access: int, key: int,
    mean: float,
) -> int:  # fmt: skip
    """Add a row if chance gives it any views, and return the number of rows."""
    if mean == 0 or not _spread(rows.counts[row], month, key, access, mean):
        return row
    out, offsets = rows.keys
    at = _put_quoted(out, offsets[row], title) if quote else put(out, offsets[row], title)
    at = put_byte(out, at, ord(" "))
    at = put_int(out, at, page_id) if page_id else put(out, at, _NULL)
    offsets[row + 1] = put_item(out, put_byte(out, at, ord(" ")), _ACCESS, access)
    return row + 1


@kernel
def _spread(counts: NDArray[np.int32], month: Month, page_key: int, access: int, mean: float) -> int:
    """Draw each day's views and return their sum."""
    key = draw(page_key, 10 + access)
    if mean < 100:
        total = poisson(key, 0, mean)
        day = 0
        for view in range(total):
            # Views come in clumps: a reader returns, or a link goes round.
            if view == 0 or uniform(key, -2 - view) > 0.08:
                day = month.day_of_draw[below(key, 1 + view, len(month.day_of_draw))]
            counts[day] += 1
        return total
    # One page in thirty is in the news, from the same day on every device.
    news_day = below(page_key, 7, 30 * len(counts))
    total, news = 0, 0.0
    for day in range(len(counts)):
        news = 1 / (0.02 + uniform(page_key, 8)) if day == news_day else news * 0.55
        expected = mean * month.day_shares[day] * (1 + news)
        noise = np.sqrt(expected + 0.01 * expected**2) * normal(key, day)
        counts[day] = min(max(0.0, expected + noise + 0.5), 1e9)
        total += counts[day]
    return total


@kernel
def _put_quoted(out: Bytes, at: int, title: Bytes) -> int:
    at = put_byte(out, at, ord('"'))
    for byte in title:
        if byte in (ord('"'), ord("\\")):
            at = put_byte(out, at, ord("\\"))
        at = put_byte(out, at, byte)
    return put_byte(out, at, ord('"'))
