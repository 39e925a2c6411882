"""Which page each stored row stands for, under one snapshot.

A row goes by its id if the snapshot has that id, else by its title. Matching titles is the slow part,
so its result is kept beside the store.
"""

from pathlib import Path

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, Growing, numbers, single_array
from wiki_attention.base.atomic import atomic_path
from wiki_attention.store.arrow_files import map_arrow, save_arrow
from wiki_attention.store.snapshot import ABSENT, UNRESOLVED, Snapshot
from wiki_attention.store.view_file import RowGroups, ViewFile

_SMALL_FILE_ROWS = 1000


class Resolver:
    def __init__(self, root: Path, snapshot: Snapshot, threads: int) -> None:
        self.folder = root / snapshot.key
        self.snapshot, self.threads = snapshot, threads

    def path(self, file: ViewFile) -> Path:
        return self.folder / file.path.parent.name / f"{file.path.stem}.{file.key}.arrow"

    def title_matches(self, file: ViewFile) -> pa.Table:
        """`page_id`, `outcome` and `row` of the rows that go by their title, sorted by `page_id`.

        That is the id of the page with the title, which may be a redirect, or 0 for a title that only its
        prefix places. Rows that stay unresolved are left out. Rows are numbered through the whole file.
        """
        if not self.path(file).is_file():
            self._match_titles(file)
        return map_arrow(self.path(file))

    def outcomes(self, file: ViewFile) -> Array:
        """The outcome of each row."""
        if not self.path(file).is_file():
            return self._match_titles(file)
        outcomes = self._by_id(file)
        outcomes[outcomes == ABSENT] = UNRESOLVED
        matches = self.title_matches(file)
        outcomes[numbers(matches["row"])] = numbers(matches["outcome"])
        return outcomes

    def _by_id(self, file: ViewFile) -> Array:
        outcomes, bounds = np.full(file.rows, ABSENT, np.int32), file.row_group_bounds

        def look_up(groups: RowGroups, group: int) -> None:
            if file.info.row_groups[group][1]:
                page_ids = numbers(groups.read(group, ["page_id"]).column(0))
                outcomes[bounds[group] : bounds[group + 1]] = self.snapshot.outcomes[page_ids]

        list(file.map_row_groups(look_up, self.threads))
        return outcomes

    def _match_titles(self, file: ViewFile) -> Array:
        outcomes, bounds = self._by_id(file), file.row_group_bounds

        def match(groups: RowGroups, group: int) -> Array:
            of_group = outcomes[bounds[group] : bounds[group + 1]]
            rows = np.flatnonzero(of_group == ABSENT)
            if len(rows) == 0:
                return np.empty(0, np.uint64)
            titles = single_array(groups.read(group, ["title"]).column(0)).take(rows)
            page_ids, of_group[rows] = self.snapshot.resolve(titles, bulk=file.rows > _SMALL_FILE_ROWS)
            placed = (of_group[rows] != UNRESOLVED) | (page_ids != 0)
            return page_ids[placed].astype(np.uint64) << 32 | (bounds[group] + rows[placed]).astype(np.uint64)

        # A month without ids has 60 million of these, so each step frees what the last one needed.
        found = Growing(np.uint64)
        for piece in file.map_row_groups(match, self.threads):
            found.append(piece)
        pairs = found.finish()
        pairs.sort()
        rows = pairs.astype(np.uint32)
        page_ids = np.right_shift(pairs, 32, out=pairs).astype(np.uint32)
        del pairs
        with atomic_path(self.path(file)) as draft:
            save_arrow(draft, {"page_id": page_ids, "outcome": outcomes[rows], "row": rows})
        return outcomes
