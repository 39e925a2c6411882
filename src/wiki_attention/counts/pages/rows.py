"""Finding the stored rows of chosen pages. A page's *slot* is its position among those chosen."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, expand_ranges, numbers, positions_among
from wiki_attention.formats.hourly_codes import namespaces_of
from wiki_attention.formats.namespaces import Namespaces
from wiki_attention.store.view_file import RowGroups, ViewFile
from wiki_attention.workspace import Workspace

# From an open file and the number of a row group: rows of that group, and their slots.
Locate = Callable[[RowGroups, int], tuple[Array, Array]]


class PageRows(Protocol):
    def __len__(self) -> int: ...

    def search(self, file: ViewFile) -> tuple[list[int], Locate]:
        """Give the row groups that may hold any of the pages, and how to look in one."""


class RowsById:
    """Distinct pages that are not redirects, with all that the snapshot folds into them.

    A main page that the snapshot lacks has the id 0.
    """

    def __init__(self, workspace: Workspace, page_ids: Sequence[int] | Array) -> None:
        self._resolver = workspace.resolver
        self._page_ids = pages = np.asarray(page_ids, np.uint32)
        redirects, targets = self._resolver.redirects_to(pages)
        ids, slots = np.append(pages, redirects), np.append(np.arange(len(pages)), targets)
        order = np.argsort(ids)
        self._ids, self._slots = ids[order], slots[order]

    def __len__(self) -> int:
        return len(self._page_ids)

    def search(self, file: ViewFile) -> tuple[list[int], Locate]:
        ranges = np.array(file.info.row_groups, np.int64).reshape(-1, 3)
        lows, highs = (np.searchsorted(self._ids, edge) for edge in (ranges[:, 0].clip(min=1), ranges[:, 1] + 1))
        titled, titled_slots = self._matched_by_title(file)
        edges = np.searchsorted(titled, file.row_group_bounds)

        def locate(groups: RowGroups, group: int) -> tuple[Array, Array]:
            inside = slice(edges[group], edges[group + 1])
            rows, slots = titled[inside] - file.row_group_bounds[group], titled_slots[inside]
            if lows[group] == highs[group]:
                return rows, slots
            stored = groups.page_ids(group)
            found = positions_among(stored, self._ids[lows[group] : highs[group]])
            own_slots = self._slots[np.searchsorted(self._ids, stored[found])]
            return np.append(rows, found), np.append(slots, own_slots)

        return np.flatnonzero((lows < highs) | (np.diff(edges) > 0)).tolist(), locate

    def _matched_by_title(self, file: ViewFile) -> tuple[Array, Array]:
        """Give the rows that go by title, numbered through the file and in order, with their slots."""
        matches = self._resolver.title_matches(file)
        ids = numbers(matches["page_id"])
        found, owners = expand_ranges(np.searchsorted(ids, self._ids), np.searchsorted(ids, self._ids, "right"))
        rows = numbers(matches["row"])[found].astype(np.int64)
        order = np.argsort(rows)
        return rows[order], self._slots[owners[order]]


class RowsByTitle:
    """Distinct canonical titles, for a store without a snapshot."""

    def __init__(self, workspace: Workspace, titles: pa.Array) -> None:
        self._titles, self._namespaces = titles, assumed_namespaces(workspace)

    def __len__(self) -> int:
        return len(self._titles)

    def search(self, file: ViewFile) -> tuple[list[int], Locate]:
        def locate(groups: RowGroups, group: int) -> tuple[Array, Array]:
            stored = self._namespaces.capitalise(groups.read(group, ["title"]).column(0))
            slots = pc.index_in(stored, self._titles)
            return numbers(pc.indices_nonzero(slots.is_valid())).astype(np.int64), numbers(slots.drop_null())

        return list(range(len(file.info.row_groups))), locate


def assumed_namespaces(workspace: Workspace) -> Namespaces:
    """Stand in for a snapshot's namespaces with English prefixes, and the project's known letter case."""
    return namespaces_of(workspace.config.project)
