"""The one pass over a month's stored rows, which folds them into articles."""

import itertools
from collections.abc import Callable, Iterator
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers, read_only, single_array
from wiki_attention.base.dates import Month
from wiki_attention.base.jit import kernel
from wiki_attention.base.resources import ordered_map
from wiki_attention.counts.articles.blocks import pack_day, pack_month
from wiki_attention.counts.bots import has_both_devices, judged, one_sided_views
from wiki_attention.formats.view_rows import MAX_COUNT
from wiki_attention.store.snapshot import MAIN_PAGE, NOT_ARTICLE, UNRESOLVED
from wiki_attention.store.view_file import RowGroups, ViewFile, busy_desktop, day_column
from wiki_attention.workspace import Workspace

# Sums are indexed by outcome, so the negative ones reach places after the articles'.
_BUCKETS = {"main_page": MAIN_PAGE, "not_article": NOT_ARTICLE, "unresolved": UNRESOLVED}
_RUN_CELLS = 2**24  # The days that are summed at once have about so many counts, unless one day has more.


class FoldedMonth(NamedTuple):
    totals: pa.Table  # `views` and `desktop`, by article.
    daily: pa.Table  # As `blocks` lays it out.
    one_sided: pa.Table  # `article`, `date`, and the views that the bot rule finds `all_desktop` or `all_mobile`.
    buckets: pa.Table  # The views that reach no article, by day.


@kernel
def _add_rows(counts: Array, rows: Array, targets: Array, sums: Array) -> None:
    """Add some rows' counts to their targets. All other rows, which are most, are not articles."""
    rest = np.int64(0)
    for row in range(len(counts)):
        rest += np.int64(counts[np.uint64(row)])
    for at in range(len(rows)):
        count = np.int64(counts[rows[np.uint64(at)]])
        sums[targets[np.uint64(at)]] += count
        rest -= count
    sums[NOT_ARTICLE] += rest


class _Group(NamedTuple):
    """Where a row group's rows go, and what the bot rule needs of its busy articles."""

    rows: Array
    targets: Array
    busy_rows: Array
    busy_articles: Array
    busy_desktop: Array  # Then by the file's days.


_Run = tuple[list[date], dict[ViewFile, list[_Group]]]


def fold_month(workspace: Workspace, month: Month, days: list[date]) -> FoldedMonth:
    """Fold the rows of a month, whose `days` are those with views."""
    count, workers = len(workspace.snapshot.articles), workspace.resources.workers
    views, desktop = np.zeros((2, count + len(_BUCKETS)), np.int64)
    daily, one_sided, buckets = [], [], []
    with workspace.resolver.resolving(month) as outcomes:
        runs = _runs(workspace, days, lambda file: _plan(file, outcomes(file), desktop, workers))
        for sums, packed, suspect in ordered_map(lambda run: _sum(workspace, *run), runs, workers):
            for day in sums:
                views += day
            daily += packed
            one_sided.append(suspect)
            buckets.append(sums[:, list(_BUCKETS.values())].astype(np.int64))
    narrow = np.int32 if views[:count].max(initial=0) < 2**31 else np.int64
    return FoldedMonth(
        pa.table({"views": views[:count].astype(narrow), "desktop": desktop[:count].astype(narrow)}),
        pack_month(daily),
        pa.concat_tables(one_sided),
        pa.table(dict(zip(_BUCKETS, np.concatenate(buckets).T, strict=True))),
    )


def _runs(workspace: Workspace, days: list[date], plan: Callable[[ViewFile], list[_Group]]) -> Iterator[_Run]:
    """Yield a few days at a time with their files. A file is planned once, and let go when its days are past."""
    width, plans = max(1, _RUN_CELLS // (len(workspace.snapshot.articles) + 1)), dict[ViewFile, list[_Group]]()
    for files, group in itertools.groupby(days, lambda day: workspace.views.files_for([day])):
        alike = list(group)
        plans = {file: groups for file, groups in plans.items() if file.days[-1] >= alike[0]}
        plans |= {file: plan(file) for file in files if file not in plans}
        for start in range(0, len(alike), width):
            yield alike[start : start + width], {file: plans[file] for file in files}


def _plan(file: ViewFile, outcomes: Array, desktop: Array, threads: int) -> list[_Group]:
    """Read what all of a file's days have in common, and add its desktop views to `desktop`."""

    def read(groups: RowGroups, group: int) -> tuple[Array, _Group]:
        own = outcomes[slice(*file.row_group_bounds[group : group + 2])]
        table, rows = groups.read(group, ["desktop", "desktop_by_day"]), np.flatnonzero(own != NOT_ARTICLE)
        busy, by_day = busy_desktop(file, file.days, single_array(table["desktop_by_day"]))
        kept = own[busy] >= 0
        places = rows.astype(np.uint32), (own[rows] % len(desktop)).astype(np.uint32)
        return numbers(table["desktop"]), _Group(*places, busy[kept], own[busy[kept]], by_day[kept])

    planned = []
    for counts, group in file.map_row_groups(read, threads):
        _add_rows(read_only(counts), group.rows, group.targets, desktop)
        planned.append(group)
    return planned


def _sum(
    workspace: Workspace, days: list[date], plans: dict[ViewFile, list[_Group]]
) -> tuple[Array, list[pa.Table], pa.Table]:
    """Give the sums by day and outcome, the articles' packed days, and their one-sided ones."""
    count, fits = len(workspace.snapshot.articles), max(map(workspace.views.total, days)) <= MAX_COUNT
    sums = np.zeros((len(days), count + len(_BUCKETS)), np.uint32 if fits else np.int64)
    busy = [np.empty((3, 0), np.int64)]  # For each row and day that is judged: a key of both, views and desktop.
    for file, planned in plans.items():
        places = [(day - file.days[0]).days for day in days]
        with file.open() as groups:
            for number, group in enumerate(planned):
                columns = list(map(numbers, groups.read(number, list(map(day_column, days))).columns))
                for counts, own in zip(columns, sums, strict=True):
                    _add_rows(counts, group.rows, group.targets, own)
                if len(group.busy_rows):
                    of_busy = np.column_stack([counts[group.busy_rows] for counts in columns])
                    views, desktop = judged(of_busy, group.busy_desktop[:, places])
                    row, day = at = np.nonzero(views)
                    busy.append(
                        np.array([group.busy_articles[row] * np.int64(len(days)) + day, views[at], desktop[at]])
                    )
    return sums, [pack_day(own[:count]) for own in sums], _one_sided(workspace, days, *np.hstack(busy))


def _one_sided(workspace: Workspace, days: list[date], keys: Array, views: Array, desktop: Array) -> pa.Table:
    keys, owners = np.unique(keys, return_inverse=True)
    articles, columns = np.divmod(keys, len(days))
    sums = (np.bincount(owners, amounts, len(keys)) for amounts in (views, desktop))
    all_desktop, all_mobile = one_sided_views(next(sums), next(sums), has_both_devices(workspace.views, days)[columns])
    dates = np.array(days, "datetime64[D]")[columns]
    table = pa.table({"article": articles, "date": dates, "all_desktop": all_desktop, "all_mobile": all_mobile})
    return table.filter(all_desktop + all_mobile > 0)
