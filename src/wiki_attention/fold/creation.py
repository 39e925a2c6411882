"""When pages came to be, as far as the stored views tell.

Ids are handed out in order. So a page does not exist yet while its id lies above all ids seen so far and it has had
no view. An id counts as seen if it came with its own page's title. Other ids may be absurd, so of those only a day's
third largest counts. A page of the snapshot exists from that one's date at the latest.
"""

from datetime import date

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.dates import Month, months_between, parse_date
from wiki_attention.fold.reading import ArticleDays
from wiki_attention.store.view_file import ViewFile
from wiki_attention.workspace import Workspace

_DOUBTFUL_IDS = 2
_ALWAYS = np.datetime64(date.min)


def creation_days(workspace: Workspace, page_ids: Array, pages: Array, since: date | None = None) -> Array:
    """Give for each page the day, as a datetime64, before which it is `not_created`.

    `pages` are their numbers in the fold. An id of 0 stands for a page that was always there. Only the days from
    `since` on are told right, which saves reading the views of pages that were made earlier.
    """
    days, largest = _largest_ids_so_far(workspace, int(page_ids.max(initial=0)))
    created = np.full(len(pages), _ALWAYS)
    if not largest.any():
        return created
    # Days without ids, which come first, can have seen no id above the first that is known.
    largest[largest == 0] = largest[largest > 0][0]
    firsts, snapshot = np.searchsorted(largest, page_ids), workspace.snapshot.stored
    dumped = days.searchsorted(np.datetime64(parse_date(snapshot.info.date)))
    np.minimum(firsts, dumped, out=firsts, where=page_ids <= snapshot.largest_id)
    young = np.flatnonzero(firsts > np.searchsorted(days, np.datetime64(since or date.min)))
    for month_start in np.flatnonzero(np.diff(days.astype("datetime64[M]"), prepend=_ALWAYS)).tolist():
        unseen = young[firsts[young] > month_start]
        if not len(unseen):
            break
        stored = workspace.views.days_of(Month.of(days[month_start].item()))
        viewed = ArticleDays.of(workspace, stored).reduce(lambda views: views > 0, pages[unseen])
        places = np.where(viewed, days.searchsorted(np.array(stored, days.dtype))[:, None], len(days))
        firsts[unseen] = np.minimum(firsts[unseen], places.min(axis=0, initial=len(days)))
    created[young] = days[0] + firsts[young]
    return created


def prepare_creation_days(workspace: Workspace) -> None:
    """Cache the largest ids of every stored month."""
    _largest_ids_so_far(workspace, 2**32)


def _largest_ids_so_far(workspace: Workspace, wanted: int) -> tuple[Array, Array]:
    """Give the days of the stored months, and the largest id seen up to each. It stops once that reaches `wanted`."""
    stored, months = workspace.require_views().days, []
    for month in months_between(stored[0], stored[-1]):
        months.append(_largest_ids(workspace, month))
        if months[-1].max() >= max(1, wanted):
            break
    largest = np.maximum.accumulate(np.concatenate(months))
    return np.datetime64(Month.of(stored[0]).first) + np.arange(len(largest)), largest


def _largest_ids(workspace: Workspace, month: Month) -> Array:
    """Give the largest id seen on each day of a month, or 0."""
    files = [file for file in workspace.views.files_for(month.days) if file.has_ids]

    def make() -> pa.Table:
        largest = np.zeros(len(month.days), np.int64)
        for file in files:
            own = largest[file.days[0].day - 1 : file.days[-1].day]
            np.maximum(own, _largest_in_file(workspace, file), out=own)
        return pa.table({"page_id": largest})

    if not files:
        return np.zeros(len(month.days), np.int64)
    label, inputs = f"{workspace.views.selection}.{month}", [file.key for file in files]
    return numbers(workspace.cache.entry("largest_ids", label, workspace.snapshot.key, inputs).table(make).column(0))


def _largest_in_file(workspace: Workspace, file: ViewFile) -> Array:
    """Read the ranges of ids from the top, until each day has an id that counts."""
    snapshot, largest = workspace.snapshot.stored, np.zeros(len(file.days), np.int64)
    doubtful: list[list[int]] = [[] for _ in file.days]
    is_viewed = np.array([bool(total) for total in file.daily_totals.values()])
    with file.open() as groups:
        for group in reversed([group for group, (_, highest, _) in enumerate(file.info.row_groups) if highest]):
            stored = groups.rows(group)
            page_ids, titles, viewed = stored.page_ids, stored.titles, stored.counts(file.days) > 0
            due = np.flatnonzero(is_viewed & (largest == 0)).tolist()
            tops = {day: np.unique(page_ids[viewed[day]])[::-1][: _DOUBTFUL_IDS + 1] for day in due}
            rows = np.flatnonzero(np.isin(page_ids, np.concatenate([page_ids[:0], *tops.values()])))
            owners, outcomes = snapshot.resolve(titles.take(rows))
            with_own_title = (owners == page_ids[rows]) | (
                (outcomes >= 0) & (outcomes == snapshot.outcomes[page_ids[rows]])
            )
            for day, highest in tops.items():
                chosen = viewed[day, rows] & np.isin(page_ids[rows], highest)
                ids, is_own = page_ids[rows[chosen]], with_own_title[chosen]
                doubtful[day] += highest.tolist()
                largest[day] = max([ids[is_own].max(initial=0), *doubtful[day][_DOUBTFUL_IDS:]])
                if f"{file.days[day]:%Y%m%d}" >= snapshot.info.date and ids.max(initial=0) > snapshot.largest_id:
                    largest[day] = max(largest[day], snapshot.largest_id)  # By then a newer id is no absurd one.
            if largest[is_viewed].all():
                break
    return largest
