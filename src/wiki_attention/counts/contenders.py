"""Ranking over days without reading every row of them.

Each cached month lists the articles that were much read on each day. Any other article had few views that day, which
bounds every score from both sides. Only the articles that could still rank are then read, so the ranking is exact.
"""

from collections.abc import Sequence
from datetime import date

import numpy as np

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.dates import Month
from wiki_attention.counts.article_totals import MonthTotals, window_totals
from wiki_attention.counts.candidates import Candidates
from wiki_attention.counts.pages.reading import page_views
from wiki_attention.counts.pages.rows import RowsById
from wiki_attention.workspace import Workspace

_MOST_CONTENDERS = 2000  # More lie in every row group, so reading all is no slower.


def contender_totals(
    workspace: Workspace, candidates: Candidates, windows: Sequence[list[date]], factors: Sequence[int], count: int
) -> Array:
    """Give `window_totals`, perhaps with zeros for the articles that cannot be among the `count` highest.

    An article's score is the sum of its totals, each times its window's factor. The days are in order.
    """
    months = MonthTotals(workspace)
    splits = [months.split(days) for days in windows]
    loose = [day for _, days in splits for day in days]
    if not loose or months.due(Month.of(day) for days in windows for day in days):
        return window_totals(workspace, windows)

    totals = window_totals(workspace, [[day for month in whole for day in months.days(month)] for whole, _ in splits])
    # A score is at least `low`, and at most `most_doubt + doubt` more. Only listed articles are touched day by day.
    low, doubt = np.zeros((2, totals.shape[1]), np.int64)
    least = most_doubt = 0
    for factor, own, (whole, days) in zip(factors, totals, splits, strict=True):
        if whole:
            low += factor * own
        for limit, articles, views in months.much_read(days):
            low[articles] += factor * views - min(0, factor * limit)
            doubt[articles] -= abs(factor * limit)
            least, most_doubt = least + min(0, factor * limit), most_doubt + abs(factor * limit)
    low += least
    bar = candidates.bar(low, count)
    doubt += low
    contenders = np.flatnonzero(doubt >= max(bar, 1) - most_doubt)
    if len(contenders) > _MOST_CONTENDERS:
        return window_totals(workspace, windows)

    rows = RowsById(workspace, numbers(workspace.snapshot.articles["page_id"])[contenders])
    exact = np.zeros(totals.shape, np.int64)
    for own, whole, (_, days) in zip(exact, totals, splits, strict=True):
        own[contenders] = whole[contenders] + page_views(workspace, rows, days).sum(axis=1)
    return exact
