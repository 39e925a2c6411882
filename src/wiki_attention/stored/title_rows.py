"""The stored rows behind some pages. The fold sums a page's titles, so these come from the view files."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import partial

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.counts.page_counts import TitleDays
from wiki_attention.fold.numbering import OtherPages
from wiki_attention.store.view_file import RowGroups
from wiki_attention.workspace import Workspace

_FEW_ROWS = 50_000  # A file of so few is quickly read whole.
_Key = tuple[int, str, int]  # A page's position, a title and the id that it was logged with.


def title_days(workspace: Workspace, pages: Array, page_ids: Array, days: Sequence[date], enough: Array) -> TitleDays:
    """Find the titles of pages, given by their numbers in the fold, until they have `enough` views by page and day.

    Most rows carry the page's own id. The other row groups are read only if those rows fall short.
    """
    others, order, workers = OtherPages(workspace), np.argsort(pages), workspace.resources.workers
    found: dict[_Key, Array] = defaultdict(lambda: np.zeros(len(days), np.int64))
    lacking, first = enough.copy(), 0

    def read(run: list[date], groups: RowGroups, group: int) -> list[tuple[_Key, Array]]:
        rows = groups.rows(group)
        numbered = others.number_rows(rows)
        if not len(own := np.flatnonzero(np.isin(numbered, pages))):
            return []
        owners = order[pages[order].searchsorted(numbered[own])]
        keys = zip(owners.tolist(), rows.titles.take(own).to_pylist(), rows.page_ids[own].tolist(), strict=True)
        return list(zip(keys, rows.counts(run)[:, own].T, strict=True))

    for files, alike in itertools.groupby(days, lambda day: workspace.views.files_for([day])):
        run = list(alike)
        columns, first = slice(first, first + len(run)), first + len(run)
        for is_likely, file in itertools.product((True, False), files):
            if (lacking[:, columns] > 0).any():
                holds_id = [((low <= page_ids) & (page_ids <= high)).any() for low, high, _ in file.info.row_groups]
                chosen = [
                    group for group, holds in enumerate(holds_id) if (holds or file.rows <= _FEW_ROWS) == is_likely
                ]
                for key, views in itertools.chain(*file.map_row_groups(partial(read, run), workers, chosen)):
                    found[key][columns] += views
                    lacking[key[0], columns] -= views
    keys = sorted(found)
    owners, logged_ids = (np.array([key[at] for key in keys], np.int64) for at in (0, 2))
    views = np.array([found[key] for key in keys], np.int64).reshape(len(keys), len(days))
    return TitleDays(owners, [title for _, title, _ in keys], logged_ids, views)
