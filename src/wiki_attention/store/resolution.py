"""Which page each stored row stands for, under one snapshot.

A row goes by its id if the snapshot has that id, and else by its title. A title with a namespace prefix never takes
an article's id: it reaches an article only as a redirect to it.
"""

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import Month
from wiki_attention.store.new_articles import CurrentSnapshot
from wiki_attention.store.snapshot import ABSENT, NOT_ARTICLE
from wiki_attention.store.view_file import Rows


def resolve_rows(snapshot: CurrentSnapshot, rows: Rows) -> tuple[Array, Array]:
    """Give each row the id of its page, or 0, and its outcome."""
    page_ids = rows.page_ids.copy()
    outcomes = snapshot.outcomes[page_ids]
    by_title = outcomes == ABSENT
    if not rows.by_id:  # Only these row groups hold titles with a colon.
        with_id = np.flatnonzero(~by_title & (outcomes != NOT_ARTICLE))
        by_title[with_id] = snapshot.namespaces.prefixed(rows.titles.take(with_id))
    if len(found := np.flatnonzero(by_title)):
        page_ids[found], outcomes[found] = snapshot.resolve(rows.titles.take(found), Month.of(rows.days[0]))
    return page_ids, outcomes
