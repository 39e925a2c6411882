"""The probability that two bursts belong to one story.

A pair is scored once, on the day when its later burst begins, from the days around that one. The log odds are a
weighted sum of the evidence. docs/reference/stories.md says how the weights were fitted.
"""

import re
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from scipy import sparse

from wiki_attention.base.arrays import Array, offsets_of
from wiki_attention.stories.bursts import SMALL_COUNT, Bursts, log_changes
from wiki_attention.stories.facts import PageFacts
from wiki_attention.stories.merge import DAYS_AROUND, NO_PAIRS, Pairs

_PRIOR = -6.9
_WEIGHTS = {
    "shape": 2.4,
    "new_article": 2.9,
    "steps": 6.8,
    "bends": 2.6,
    "wiggles": 0.5,
    "outline": 1.4,
    "words": 5.4,
    "crowd": -0.14,
    "same_page": -1.6,  # A page agrees with itself in all else, whether or not its news is the same.
    "links": 5.0,
    "links_known": -2.0,  # Where the links of both pages are known, to share none counts against them.
}
_LEAST_PROBABILITY = 0.2  # A less likely pair is not kept, and counts as 0.

_DAYS_TO_BE_FOUND = 3  # A new article may be written so many days before its burst.
_OTHER_PAGES = 10  # Taken to lack every word, so that one that all of a few pages have is still rare.
_LEAST_OUTLINE_RATIO = 2  # To the baseline. Under the root, a quiet day's noise would count for much.
_LARGEST_BEND = _LARGEST_WIGGLE = 0.25
_WIGGLE_DAYS = np.arange(-63, DAYS_AROUND)  # Counted from the day on which the later burst begins.
_LEAP_DAYS, _TREND_DAYS = 3, 2
_STEP_PADDING, _BEND_PADDING = 3, 10  # Added to sums of squares, since curves that hardly move say little.


def score_pairs(bursts: Bursts, views: Array, days: range, facts: PageFacts) -> Pairs:
    """Score each burst that begins on one of the days against those running then, and keep the likely pairs.

    The bursts have been followed to the end of the views. `facts` is of the views' pages.
    """
    found = [NO_PAIRS]
    for later, earlier, evidence in _evidence(bursts, views, days, facts):
        found.append(likely_pairs(later, earlier, _PRIOR, evidence))
    return Pairs(*map(np.concatenate, zip(*found, strict=True)))


def likely_pairs(later: Array, earlier: Array, prior: float, evidence: Mapping[str, Array]) -> Pairs:
    """Weigh the evidence on some pairs, and keep the likely ones."""
    chances = 1 / (1 + np.exp(-prior - sum(_WEIGHTS[name] * values for name, values in evidence.items())))
    return Pairs(later, earlier, chances).take(chances >= _LEAST_PROBABILITY)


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


def _evidence(
    bursts: Bursts, views: Array, days: range, facts: PageFacts
) -> Iterator[tuple[Array, Array, dict[str, Array]]]:
    """Yield for each day its pairs' later bursts, their earlier bursts, and each kind of evidence."""
    texts = zip(facts.titles(), facts.descriptions(), facts.categories(), strict=True)
    words = word_table(" ".join([title, description or "", *categories]) for title, description, categories in texts)
    links, have_links = facts.links(), facts.have_links()
    excess, changes = bursts.excess(views).clip(min=0), log_changes(views)
    steps = np.nan_to_num(changes).clip(-1, 1)
    bends = np.nan_to_num(np.diff(changes, axis=0, prepend=np.nan) / _LARGEST_BEND).clip(-1, 1)
    for day in np.intersect1d(bursts.starts, days).tolist():
        # A burst that ended yesterday is a candidate only for the one that cut it short.
        near = np.flatnonzero((bursts.starts <= day) & (bursts.stops >= day))
        pages, begins = bursts.pages[near], bursts.starts[near] == day
        window, same_page = slice(day - DAYS_AROUND, day + DAYS_AROUND), pages[begins, None] == pages
        shapes = excess[window, near].T
        ranks, shape = np.argsort(np.argsort(-shapes.sum(axis=1), kind="stable")) + 1, _cosines(shapes, begins)
        # An article made for the occasion has no past to compare, and perhaps no categories yet.
        is_unread = np.fmax.reduce(views[window.start : day - _DAYS_TO_BE_FOUND, pages]) < SMALL_COUNT
        # A page's baseline may be raised by its last burst, as a finalist's is by the tournament.
        long_before = np.median(views[day + _WIGGLE_DAYS[0] : window.start, pages], axis=0)
        normal = np.fmin(bursts.normal(near, np.arange(len(views))[window, None]), long_before)
        outline = _shared_outline(views[window, pages], normal, begins) * ~same_page
        wiggles = _cosines(_wiggles(views[:, pages], changes[:, pages], day).T, begins, _STEP_PADDING)
        evidence = {
            "shape": shape,
            "new_article": shape * (is_unread[begins, None] != is_unread),
            "steps": _cosines(steps[window, pages].T, begins, _STEP_PADDING),
            "bends": _cosines(bends[window, pages].T, begins, _BEND_PADDING),
            "wiggles": wiggles,
            "outline": outline * np.sqrt(wiggles.clip(min=0)),
            "words": shape * shared_words(words[pages], begins),
            "crowd": np.log(np.minimum(ranks[begins, None], ranks)),
            "same_page": same_page,
        }
        if links is not None:
            evidence["links"] = shared_neighbours(links[pages][:, pages], begins)
            evidence["links_known"] = have_links[pages[begins], None] & have_links[pages]
        is_pair = (near < near[begins, None]) & ((bursts.stops[near] > day) | same_page)
        rows, columns = np.nonzero(is_pair)
        yield near[begins][rows], near[columns], {name: values[is_pair] for name, values in evidence.items()}


def _shared_outline(views: Array, normal: Array, chosen: Array) -> Array:
    """Compare the chosen pages with all by which days they were raised on. To agree for longer counts for more.

    The pages of a long story, such as a tournament, peak on different days but rise and fall in the same weeks.
    """
    roots = np.sqrt(np.where(views >= _LEAST_OUTLINE_RATIO * normal, views - normal, 0)).T
    days = roots.sum(axis=1) ** 2 / (roots**2).sum(axis=1).clip(min=1)
    return _cosines(roots, chosen) ** 2 * np.sqrt(np.minimum(days[chosen, None], days))


def _wiggles(views: Array, changes: Array, day: int) -> Array:
    """Give the daily changes around a day that neither its leap, the decay after it nor a weekly rhythm explains.

    Any two sudden stories rise and decay alike, but only related pages also share these.
    """
    days = _WIGGLE_DAYS[day + _WIGGLE_DAYS < len(views)]
    is_after, apart = days >= 0, np.abs(days - days[:, None])
    is_known = (views[day + days] > 0) & (views[day + days - 1] > 0) & (~is_after | (days >= _LEAP_DAYS))[:, None]
    wiggles = np.where(is_known, changes[day + days] / _LARGEST_WIGGLE, 0).clip(-1, 1)
    nearby = (apart <= _TREND_DAYS) & is_after & is_after[:, None]
    same_weekday = (apart % 7 == 0) & (is_after == is_after[:, None])
    for alike in (nearby * 1.0, same_weekday * 1.0):
        wiggles = (wiggles - alike @ wiggles / (alike @ is_known).clip(min=1)) * is_known
    return wiggles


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
