"""What two bursts have in common: their curves, their words and their links.

A pair is measured once, on the day when its later burst begins, from the days around that one.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from wiki_attention.base.arrays import Array, offsets_of
from wiki_attention.stories.bursts import SMALL_COUNT, Bursts, log_changes
from wiki_attention.stories.facts import PageFacts
from wiki_attention.stories.merge import DAYS_AROUND

_DAYS_TO_BE_FOUND = 3  # A new article may be written so many days before its burst.
# Added to the pages that are compared, and taken to have no words or wiggles. What all of a few share is still rare.
_OTHER_PAGES = 10
_LARGEST_BEND = _LARGEST_WIGGLE = 0.25
_WIGGLE_DAYS = np.arange(-63, DAYS_AROUND)  # Counted from the day on which the later burst begins.
_LEAP_DAYS, _TREND_DAYS = 3, 2
_STEP_PADDING, _BEND_PADDING = 3, 10  # Added to sums of squares, since curves that hardly move say little.


class Evidence(NamedTuple):
    """Pairs of bursts, with each kind of evidence on them."""

    later: Array
    earlier: Array
    terms: dict[str, Array]


def daily_evidence(bursts: Bursts, views: Array, days: range, facts: PageFacts) -> Iterator[Evidence]:
    """Compare the bursts that begin on each of the days with all that run then.

    The bursts have been followed to the end of the views. `facts` is of the views' pages.
    """
    texts = zip(facts.titles(), facts.descriptions(), facts.categories(), strict=True)
    words = word_table(" ".join([title, description or "", *categories]) for title, description, categories in texts)
    links, have_links = facts.links(), facts.have_links()
    excess, changes = bursts.excess(views).clip(min=0), log_changes(views)
    steps = np.nan_to_num(changes).clip(-1, 1)
    bends = np.nan_to_num(np.diff(changes, axis=0, prepend=np.nan) / _LARGEST_BEND).clip(-1, 1)
    for day in np.intersect1d(bursts.starts, days).tolist():
        running = np.flatnonzero((bursts.starts <= day) & (bursts.stops > day))
        pages, begins = bursts.pages[running], bursts.starts[running] == day
        window = slice(day - DAYS_AROUND, day + DAYS_AROUND)
        shape = _cosines(excess[window, running].T, begins)
        # An article made for the occasion has no past to compare, and perhaps no categories yet. Where many had no
        # readers before, most are only obscure.
        is_unread = np.fmax.reduce(views[window.start : day - _DAYS_TO_BE_FOUND, pages]) < SMALL_COUNT
        crowd = np.log(len(running) + _OTHER_PAGES)
        wiggles = _cosines(_wiggles(views, changes, day, pages).T, begins, _STEP_PADDING).clip(min=0)
        lengths = (bursts.stops - bursts.starts)[running].clip(max=DAYS_AROUND)
        terms = {
            "shape": shape,
            "words": shape * shared_words(words[pages], begins),
            "new_article": shape * (is_unread[begins, None] != is_unread) * (crowd - np.log1p(is_unread.sum())),
            # To agree for longer counts for more. Any two pages may agree a little.
            "wiggles": shape * wiggles**2 * np.sqrt(np.minimum(lengths[begins, None], lengths)),
            "steps": _cosines(steps[window, pages].T, begins, _STEP_PADDING),
            "bends": _cosines(bends[window, pages].T, begins, _BEND_PADDING),
            "crowd": np.full(shape.shape, crowd),
        }
        if links is not None:
            terms["links"] = shape * shared_neighbours(links[pages][:, pages], begins)
            terms["links_known"] = have_links[pages[begins], None] & have_links[pages]
        is_pair = running < running[begins, None]
        rows, columns = np.nonzero(is_pair)
        yield Evidence(running[begins][rows], running[columns], {name: each[is_pair] for name, each in terms.items()})


def _wiggles(views: Array, changes: Array, day: int, pages: Array) -> Array:
    """Give the daily changes around a day that neither its leap, the decay after it nor a weekly rhythm explains.

    Any two sudden stories rise and decay alike, but only related pages also share these. What all the pages share, as
    on a holiday, is taken out too.
    """
    days = _WIGGLE_DAYS[day + _WIGGLE_DAYS < len(views)]
    rows, is_after, apart = day + days[:, None], days >= 0, np.abs(days - days[:, None])
    is_known = (views[rows, pages] > 0) & (views[rows - 1, pages] > 0) & (~is_after | (days >= _LEAP_DAYS))[:, None]
    wiggles = np.where(is_known, changes[rows, pages] / _LARGEST_WIGGLE, 0).clip(-1, 1)
    nearby = (apart <= _TREND_DAYS) & is_after & is_after[:, None]
    same_weekday = (apart % 7 == 0) & (is_after == is_after[:, None])
    for alike in (nearby * 1.0, same_weekday * 1.0):
        wiggles = (wiggles - alike @ wiggles / (alike @ is_known).clip(min=1)) * is_known
    common = wiggles.sum(axis=1, keepdims=True) / (is_known.sum(axis=1, keepdims=True) + _OTHER_PAGES)
    return (wiggles - common) * is_known


def word_table(texts: Iterable[str]) -> sparse.csr_array:
    """Mark the words in each text."""
    numbers, rows = dict[str, int](), []
    for text in texts:
        words = re.findall(r"[^\W_]+", text.casefold())
        rows.append([numbers.setdefault(word, len(numbers)) for word in dict.fromkeys(words)])
    columns, offsets = (
        np.array([word for row in rows for word in row], np.int64),
        offsets_of(np.array([*map(len, rows)])),
    )
    return sparse.csr_array((np.ones(len(columns)), columns, offsets), shape=(len(rows), len(numbers)))


def shared_words(words: sparse.csr_array, chosen: Array) -> Array:
    """Compare the chosen pages with all by their words. A word counts for less the more of these pages have it."""
    _, columns, counts = np.unique(words.indices, return_inverse=True, return_counts=True)
    rarity = np.log((words.shape[0] + _OTHER_PAGES) / counts)[columns]
    return np.sqrt(_cosines(sparse.csr_array((rarity, columns, words.indptr), (words.shape[0], len(counts))), chosen))


def shared_neighbours(links: sparse.csr_array, chosen: Array) -> Array:
    """Compare the chosen pages with all by which of these pages they are linked with.

    A link in both directions counts twice, and so does each page as its own neighbour.
    """
    return _cosines(links + links.T + 2 * sparse.eye_array(links.shape[0], format="csr"), chosen)


def _cosines(rows: Array | sparse.csr_array, chosen: Array, padding: float = 1e-9) -> Array:
    """Give the cosine between each of the chosen rows and every row."""
    products, lengths = rows[chosen] @ rows.T, np.sqrt((rows * rows).sum(axis=1) + padding)
    return (products if isinstance(products, np.ndarray) else products.toarray()) / lengths[chosen, None] / lengths
