"""Views per category and day, by fractional allocation.

An article's views are split equally over its categories. At each level of the roll-up, a category's views
are split equally over its parents; one without a parent keeps them. So every level sums to the same total.
"""

from collections.abc import Iterator
from datetime import date

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, expand_ranges, offsets_of, read_only, run_starts
from wiki_attention.base.dates import Month
from wiki_attention.base.jit import kernel
from wiki_attention.base.resources import ordered_map
from wiki_attention.fold.months import folded_months
from wiki_attention.fold.reading import window_totals
from wiki_attention.store.snapshot import Links
from wiki_attention.themes.categories import Kind
from wiki_attention.workspace import Workspace


@kernel
def _spread(views: Array, offsets: Array, targets: Array, is_used: Array, out: Array, left: Array) -> None:
    """Split each item's views over its targets. An item without any gets them in `left`."""
    for item in range(len(offsets) - 1):
        if views[item] == 0:
            continue
        count = 0
        for link in range(offsets[item], offsets[item + 1]):
            count += is_used[targets[link]]
        if count == 0:
            left[item] += views[item]
        for link in range(offsets[item], offsets[item + 1]):
            if is_used[targets[link]]:
                out[targets[link]] += views[item] / count


class CategoryViews:
    """Allocates views to categories, and rolls them up `depth` levels. Hidden and blocked categories take no part."""

    SCHEMA = pa.schema(
        {"date": pa.date32(), "category": pa.string(), "views": pa.float64(), "direct_views": pa.float64()}
    )

    def __init__(self, workspace: Workspace, depth: int) -> None:
        self._workspace, self._depth = workspace, depth
        self._titles = workspace.snapshot.categories["title"]
        self._is_used = workspace.weights.kinds < Kind.BLOCKED
        down = workspace.snapshot.subcategories
        parents, children = np.repeat(np.arange(len(self._titles)), np.diff(down.offsets)), down.targets
        kept = self._is_used[parents] & self._is_used[children] & (parents != children)
        edges = np.sort(children[kept].astype(np.int64) << 32 | parents[kept])
        offsets = offsets_of(np.bincount(edges >> 32, minlength=len(self._titles)))
        self._parents = Links(read_only(offsets), read_only(edges.astype(np.int32)))

    def edges(self) -> pa.Table:
        """List each category's ancestors at the roll-up's depth, with the share of its views that each gets."""
        origins = np.flatnonzero(np.diff(self._parents.offsets))
        reached, shares = origins, np.ones(len(origins))
        for _ in range(self._depth):
            starts, ends = self._parents.offsets[reached], self._parents.offsets[reached + 1]
            stays = starts == ends
            positions, owners = expand_ranges(starts, ends)
            pairs = np.append(origins[owners], origins[stays]) << 32 | np.append(
                self._parents.targets[positions], reached[stays]
            )
            order = np.argsort(pairs, kind="stable")
            firsts = run_starts(pairs[order])
            shares = np.add.reduceat(np.append(shares[owners] / (ends - starts)[owners], shares[stays])[order], firsts)
            origins, reached = np.divmod(pairs[order[firsts]], 2**32)
        return pa.table(
            {"category": self._titles.take(origins), "ancestor": self._titles.take(reached), "weight": shares}
        )

    def daily(self, days: list[date]) -> Iterator[tuple[date, pa.Table]]:
        """Yield each day's views by category. The row without a category holds the articles that have none."""

        def allocate(day: date) -> tuple[Array, Array]:
            return self._allocate(window_totals(workspace, [day]).astype(np.float64))

        workspace = self._workspace
        folded_months(workspace, map(Month.of, days))
        for day, (direct, rolled) in zip(days, ordered_map(allocate, days, workspace.resources.workers), strict=True):
            rows = np.flatnonzero(direct + rolled)
            titles = self._titles.take(pa.array(rows, mask=rows == len(self._titles)))
            dates = np.full(len(rows), day, "datetime64[D]")
            yield day, pa.table([dates, titles, rolled[rows], direct[rows]], schema=self.SCHEMA)

    def _allocate(self, views: Array) -> tuple[Array, Array]:
        links = self._workspace.snapshot.article_categories
        direct, unplaced = np.zeros(len(self._titles) + 1), np.zeros(len(views))
        _spread(views, links.offsets, links.targets, self._is_used, direct, unplaced)
        direct[-1] = unplaced.sum()
        rolled = direct
        for _ in range(self._depth):
            below, rolled = rolled, np.zeros(len(direct))
            _spread(below, self._parents.offsets, self._parents.targets, self._is_used, rolled, rolled)
            rolled[-1] = below[-1]
        return direct, rolled
