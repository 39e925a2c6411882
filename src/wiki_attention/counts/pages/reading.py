"""The views of chosen pages, from just the row groups that hold them."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers, run_starts, single_array
from wiki_attention.base.resources import ordered_map
from wiki_attention.counts.bots import has_both_devices, judged, one_sided_views
from wiki_attention.counts.pages.rows import Locate, PageRows
from wiki_attention.store.view_file import ViewFile, busy_desktop, day_column
from wiki_attention.workspace import Workspace

# From a file, the days wanted of it, a row group and some of its rows: numbers for each of those rows.
Pick = Callable[[ViewFile, list[date], pa.Table, Array], Array]

_DESKTOP_COLUMNS = ("desktop", "desktop_by_day")


def page_views(
    workspace: Workspace, pages: PageRows, days: Sequence[date], columns: Array | None = None, width: int = 0
) -> Array:
    """Read views by page and day, with zeros on days that are not stored. `days` are in order.

    `columns` rises with the days and gives each one's column instead, out of `width`; days that share one are summed.
    """
    columns = np.arange(len(days)) if columns is None else columns
    column_of = dict(zip(days, columns.tolist(), strict=True))
    views = np.zeros((len(pages), width or len(days)), np.int64)
    for held, slots, counts in _read(workspace, pages, days, _counts):
        targets = np.array([column_of[day] for day in held])
        firsts = run_starts(targets)
        views[np.ix_(slots, targets[firsts])] += (
            counts if len(firsts) == len(held) else np.add.reduceat(counts, firsts, axis=1)
        )
    return views


class DeviceSplit(NamedTuple):
    """Views by device, for each page. The store splits a row's total, but its single days only if the row is busy."""

    views: Array  # Then by day.
    known: Array  # The views whose device is known.
    desktop: Array  # Of those.
    all_desktop: Array  # The views on days that the bot rule finds nearly all desktop.
    all_mobile: Array


def device_split(workspace: Workspace, pages: PageRows, days: Sequence[date]) -> DeviceSplit:
    """Read the views of some pages on some days, with their devices."""
    column_of = {day: column for column, day in enumerate(days)}
    views, busy_views, on_desktop = by_day = np.zeros((3, len(pages), len(days)), np.int64)
    known, desktop = totals = np.zeros((2, len(pages)), np.int64)
    for held, slots, values in _read(workspace, pages, days, _split, _DESKTOP_COLUMNS):
        cells = np.ix_(slots, np.array([column_of[day] for day in held]))
        for layer, part in zip(by_day, np.hsplit(values[:, 2:], 3), strict=True):
            layer[cells] += part
        totals[:, slots] += values[:, :2].T
    suspect = one_sided_views(busy_views, on_desktop, has_both_devices(workspace.views, days))
    return DeviceSplit(views, known, desktop, suspect[0].sum(axis=1), suspect[1].sum(axis=1))


def _counts(file: ViewFile, days: list[date], table: pa.Table, rows: Array) -> Array:
    return np.stack([numbers(column)[rows] for column in table.columns[: len(days)]], axis=1, dtype=np.int64)


def _split(file: ViewFile, days: list[date], table: pa.Table, rows: Array) -> Array:
    counts = _counts(file, days, table, rows)
    known, desktop = np.zeros((2, *counts.shape), np.int64)
    busy, by_day = busy_desktop(file, days, single_array(table["desktop_by_day"]).take(rows))
    known[busy], desktop[busy] = counts[busy], by_day
    if file.is_covered_by(days):
        totals = counts.sum(axis=1), numbers(table["desktop"])[rows]
    else:
        totals = known.sum(axis=1), desktop.sum(axis=1)
    return np.column_stack([*totals, counts, *judged(known, desktop)])


def _read(
    workspace: Workspace, pages: PageRows, days: Sequence[date], pick: Pick, more: Sequence[str] = ()
) -> Iterator[tuple[list[date], Array, Array]]:
    """Yield some days, distinct slots, and for each the sum of what `pick` makes of its rows."""
    files, wanted, workers = workspace.views.files_for(days), set(days), workspace.resources.workers
    parts = -(-workers // max(1, len(files)))

    def tasks() -> Iterator[tuple[ViewFile, list[int], Locate]]:
        for file in files if len(pages) else ():
            groups, locate = pages.search(file)
            yield from ((file, groups[part::parts], locate) for part in range(min(parts, len(groups))))

    def read(task: tuple[ViewFile, list[int], Locate]) -> tuple[list[date], Array, Array] | None:
        file, chosen, locate = task
        held = [day for day in file.days if day in wanted]
        columns, slots, values = [*map(day_column, held), *more], [], []
        with file.open() as groups:
            for group in chosen:
                rows, of_rows = locate(groups, group)
                if len(rows):
                    slots.append(of_rows)
                    values.append(pick(file, held, groups.read(group, columns), rows))
        return (held, *_sum_by_key(np.concatenate(slots), np.concatenate(values))) if slots else None

    return filter(None, ordered_map(read, tasks(), workers))


def _sum_by_key(keys: Array, values: Array) -> tuple[Array, Array]:
    """Give the distinct keys in order, and the sum of each one's rows."""
    order = np.argsort(keys, kind="stable")
    firsts = run_starts(keys[order])
    return keys[order[firsts]], np.add.reduceat(values[order], firsts, axis=0, dtype=np.int64)
