"""Which of the pages that burst together belong to one story.

Any two sudden stories rise and decay alike, so a like shape proves little. The evidence is in shared categories
and in *wiggles*: the small ups and downs from day to day, which related pages share before a burst and during it.
Evidence is on the scale of a correlation. Matrices have a row and a column for each page.
"""

from functools import cache

import numpy as np

from wiki_attention.base.arrays import Array, expand_ranges, numbers
from wiki_attention.store.snapshot import Snapshot

NO_PAGE = -1

_SHAPE_DAYS, _LONG_DAYS = 4, 14  # The days that a burst needs to have a shape, and to be a long one.
_LEAST_RISE = 0.25  # Of the excess on the day, for a page to have a shape.
_SMALL_COUNT = 50  # Added before logarithms are taken, to damp a quiet page's noise.
_LARGEST_STEP = 1.5  # A larger log change counts as this, since an obscure page leaps further than a famous one.
_LARGEST_WIGGLE, _LEAST_WIGGLE = 0.25, 0.03
_SHAPE_COST = 2.5  # The evidence lost for each unit by which the cosine of two shapes is below 1.
_LEAST_OUTLINE, _LIKE_SHAPE, _LOCKSTEP = 0.6, 0.85, 0.997  # Cosines.
_CHANCE, _FEW_DAYS = 1.2, 10  # Unrelated wiggles correlate by about _CHANCE / sqrt(days + _FEW_DAYS).
_LEAST_DAMPING = 0.5  # Kin whose wiggles are tiny have less of chance to beat, down to this share.
_DOUBT, _DOUBT_OF_WIGGLES = 4, 50  # Chance is given this many tries for each rival.
_CROWD = 10  # Among this many rivals, lockstep comes about by chance.
_MOST_KINSHIP = 0.4
_TELLING_MEMBERS, _IDLE_MEMBERS = 10, 2000  # The sizes at which a shared category counts in full, and for nothing.
_NEW_ARTICLE_KINSHIP, _LIKE_SIZE = 0.6, 4


def log_changes(views: Array) -> Array:
    """Give the change from each day to the next, as a log ratio."""
    return np.diff(np.log(views + _SMALL_COUNT), axis=0)


class Kinship:
    """The evidence of the visible categories that articles share. Small ones count most."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._links, categories = snapshot.article_categories, snapshot.categories
        self._rarity = ~categories["hidden"].to_numpy().astype(np.bool_) / numbers(categories["members"]).clip(min=1)

    def among(self, articles: Array) -> Array:
        entries, owners = expand_ranges(self._links.offsets[articles], self._links.offsets[articles + 1])
        categories, columns, counts = np.unique(self._links.targets[entries], return_inverse=True, return_counts=True)
        holds = np.zeros((len(articles), len(categories)), np.bool_)
        holds[owners, columns] = True
        holds, rarity = holds[:, counts > 1], self._rarity[categories[counts > 1]]
        members = 1 / ((holds * rarity) @ holds.T).clip(1 / _IDLE_MEMBERS, 1 / _TELLING_MEMBERS)
        return _MOST_KINSHIP * np.log(_IDLE_MEMBERS / members) / np.log(_IDLE_MEMBERS / _TELLING_MEMBERS)


def find_partners(views: Array, excess: Array, lengths: Array, kinship: Array, allowed: Array) -> Array:
    """Give each page the larger page that it most surely moves with, or NO_PAGE.

    `excess` is by day of the bursts, and 0 after each one's length. `views` has earlier days too, and ends with it.
    """
    first, sizes, changes = len(views) - len(excess), excess[:7].sum(axis=0), log_changes(views)
    ranks = np.argsort(by_size(excess))
    rivals = allowed & (ranks < ranks[:, None])

    # A page that only holds its level has no shape.
    level = np.fmax(np.fmin.reduce(views[first - 3 : first]), 0)
    rise = np.fmax(views[first : first + _LONG_DAYS] - level, 0)
    have_shapes = both((lengths >= _SHAPE_DAYS) & (rise.max(axis=0) >= _LEAST_RISE * excess[0]))

    # An article made for the occasion has no past to compare, and perhaps no categories yet.
    has_past = np.fmax.reduce(views[: first - 3]) >= _SMALL_COUNT / 5
    one_is_new = have_shapes & (has_past != has_past[:, None]) & (sizes <= _LIKE_SIZE * sizes[:, None])
    kinship = np.maximum(kinship, _NEW_ARTICLE_KINSHIP * one_is_new)

    steps = np.where(np.isnan(changes), 0, np.minimum(changes, _LARGEST_STEP))[first - 8 : first + _LONG_DAYS]
    shape = (_cosines(rise) + np.where(one_is_new, _cosines(steps[7:]), _cosines(steps))) / 2
    # The pages of a long story, such as a tournament, peak on different days but rise and fall in the same weeks.
    falls, outline = excess[-7:].mean(axis=0) <= excess[:_LONG_DAYS].mean(axis=0) / 2, _cosines(np.sqrt(excess))
    shape = np.where(have_shapes & both(falls & (lengths >= _LONG_DAYS)), np.maximum(shape, outline), shape)

    # Wiggles and kinship together join like shapes. Wiggles alone, if beyond doubt, join unlike ones too.
    correlation, chance = _correlations(*_wiggles(views, changes, first), kinship > 0)
    with_shape = kinship - _SHAPE_COST * (1 - shape) - chance * _best_of(rivals & (shape >= _LIKE_SHAPE), _DOUBT)
    alone = np.where(outline >= _LEAST_OUTLINE, -chance * _best_of(rivals, _DOUBT_OF_WIGGLES), -1)
    evidence = correlation + np.maximum(with_shape, alone)

    # Curves that are all but the same for days need no more proof, unless each page has kin of its own.
    kin = rivals & (evidence > 0) & (kinship > 0)
    lockstep = (np.minimum(outline, _cosines(excess)) >= _LOCKSTEP) & have_shapes & ~both((kin | kin.T).any(axis=1))
    lockstep &= rivals.sum(axis=1, keepdims=True) < _CROWD
    evidence = np.where(rivals, np.where(lockstep, evidence.clip(min=0), evidence), -1)
    return np.where(evidence.max(axis=1) >= 0, evidence.argmax(axis=1), NO_PAGE)


def by_size(excess: Array) -> Array:
    """Order bursts by the excess of their first week, largest first. A partner comes before those that join it."""
    return np.argsort(-excess[:7].sum(axis=0), kind="stable")


def both(holds: Array) -> Array:
    """Tell for each pair of pages whether something holds of both."""
    return holds & holds[:, None]


def _best_of(rivals: Array, doubt: float) -> Array:
    """Estimate how many standard deviations chance alone gives the best of each page's rivals."""
    return np.sqrt(2 * np.log(doubt * rivals.sum(axis=1, keepdims=True).clip(min=1)))


def _wiggles(views: Array, changes: Array, first: int) -> tuple[Array, Array]:
    """Give the changes that neither a burst's rise and decay nor a weekly rhythm accounts for.

    Also give which are known: not those of missing days, of days before a page existed, or of the leap itself.
    """
    known = ((views[:-1] > 0) & (views[1:] > 0)).astype(float)
    known[first - 1 : first + 2] = 0
    wiggles = np.where(known, changes.clip(-_LARGEST_WIGGLE, _LARGEST_WIGGLE), 0)
    for alike in _alike_days(1 - first, len(views) - first):
        wiggles = (wiggles - alike @ wiggles / (alike @ known).clip(min=1)) * known
    return wiggles, known


@cache
def _alike_days(start: int, stop: int) -> Array:
    """Mark the pairs of days, counted from a burst's first, that are close within it; then those of one weekday."""
    days = np.arange(start, stop)
    apart = np.abs(days - days[:, None])
    return np.array([(apart <= 2) & both(days >= 0), (apart % 7 == 0) & (both(days >= 0) | both(days < 0))], float)


def _correlations(wiggles: Array, known: Array, are_kin: Array) -> tuple[Array, Array]:
    """Correlate each pair on the days that both know, and give the standard deviation of chance."""
    days, power = known.T @ known + _FEW_DAYS, (wiggles**2).T @ known
    padded = power + days * _LEAST_WIGGLE**2  # Tiny wiggles say little, for or against.
    scale = np.sqrt(padded * padded.T)
    damping = np.where(are_kin, np.maximum(np.sqrt(power * power.T) / scale, _LEAST_DAMPING), 1)
    return wiggles.T @ wiggles / scale, damping * _CHANCE / np.sqrt(days)


def _cosines(columns: Array) -> Array:
    units = columns / np.sqrt((columns**2).sum(axis=0)).clip(min=1e-9)
    return units.T @ units
