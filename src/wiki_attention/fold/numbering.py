"""The number under which the fold keeps each page's views.

An article has its number in the snapshot, and the main page its outcome. The other pages that a title can name, such
as disambiguation pages, have numbers from FIRST_OTHER downwards. The numbers between hold views that reach no page.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, numbers, positions_among
from wiki_attention.store.resolution import resolve_rows
from wiki_attention.store.snapshot import NOT_ARTICLE, Snapshot
from wiki_attention.store.view_file import Rows
from wiki_attention.workspace import Workspace

EXCLUDED_TITLE, FIRST_OTHER = -4, -5


class OtherPages:
    """The pages that are neither articles nor the main page, with the redirects to them."""

    def __init__(self, workspace: Workspace) -> None:
        self._snapshot, self._excluded = workspace.snapshot, workspace.exclusions.redirects
        snapshot = workspace.snapshot.stored
        table = workspace.cache.entry("other_pages", "by_id", snapshot.key).table(lambda: _numbered(snapshot))
        self._page_ids, self._numbers = map(numbers, table.columns)
        self.lowest = int(self._numbers.min(initial=FIRST_OTHER))

    def number(self, page_ids: Array, outcomes: Array) -> Array:
        """Turn outcomes into numbers, in place. A page that is not among these stays NOT_ARTICLE."""
        first, last = self._page_ids.searchsorted([page_ids.min(initial=2**32 - 1), page_ids.max(initial=0)])
        rows = positions_among(page_ids, self._page_ids[first : last + 1])
        rows = rows[outcomes[rows] == NOT_ARTICLE]
        outcomes[rows] = self._numbers[self._page_ids.searchsorted(page_ids[rows])]
        return outcomes

    def number_rows(self, rows: Rows) -> Array:
        """Give the number under which each row counts."""
        snapshot, excluded = self._snapshot, self._excluded
        pages = self.number(*resolve_rows(snapshot, rows))
        # A special page can carry the id of a disambiguation page, as it can that of an article.
        if not rows.by_id and len(found := np.flatnonzero(pages <= FIRST_OTHER)):
            pages[found[snapshot.namespaces.prefixed(rows.titles.take(found))]] = NOT_ARTICLE
        if excluded and len(found := np.flatnonzero(np.isin(pages, list(excluded.values())))):
            is_excluded = pc.is_in(snapshot.namespaces.canonical(rows.titles.take(found)), pa.array(list(excluded)))
            pages[found[np.flatnonzero(is_excluded)]] = EXCLUDED_TITLE
        return pages


def _numbered(snapshot: Snapshot) -> pa.Table:
    titled = numbers(snapshot.other_titles["page_id"])
    pages = np.setdiff1d(snapshot.follow_redirects(titled[snapshot.outcomes[titled] == NOT_ARTICLE]), [0])
    sources, targets = (numbers(snapshot.redirects[name]) for name in ("page_id", "target_id"))
    kept = positions_among(targets, pages)
    places = np.append(np.arange(len(pages)), pages.searchsorted(targets[kept]))
    columns = {"page_id": np.append(pages, sources[kept]).astype(np.uint32), "number": FIRST_OTHER - places}
    return pa.table(columns).sort_by("page_id")
