"""Which page each stored row stands for, under one snapshot.

A row goes by its id if the snapshot has that id, and else by its title. A title with a namespace prefix never takes
an article's id: it reaches an article only as a redirect to it.
"""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import Month
from wiki_attention.store.new_articles import CurrentSnapshot
from wiki_attention.store.snapshot import ABSENT, NOT_ARTICLE
from wiki_attention.store.view_file import RowGroups, ViewFile


def resolve_rows(
    snapshot: CurrentSnapshot, file: ViewFile, groups: RowGroups, group: int, titles: Callable[[], pa.Array]
) -> tuple[Array, Array]:
    """Give each row of a row group the id of its page, or 0, and its outcome. `titles` reads the group's titles."""
    _, highest, rows = file.info.row_groups[group]
    page_ids = groups.page_ids(group).copy() if file.has_ids else np.zeros(rows, np.uint32)
    outcomes = snapshot.outcomes[page_ids] if file.has_ids else np.full(rows, ABSENT, np.int32)
    by_title = outcomes == ABSENT
    if not highest:  # Only these row groups hold titles with a colon.
        with_id = np.flatnonzero(~by_title & (outcomes != NOT_ARTICLE))
        by_title[with_id] = snapshot.namespaces.prefixed(titles().take(with_id))
    if len(found := np.flatnonzero(by_title)):
        page_ids[found], outcomes[found] = snapshot.resolve(titles().take(found), Month.of(file.days[0]))
    return page_ids, outcomes
