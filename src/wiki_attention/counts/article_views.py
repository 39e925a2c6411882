"""Every article's views on a few days at a time, with redirects folded in. All whole-wiki passes start here."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from typing import NamedTuple, TypeVar

import numpy as np

from wiki_attention.base.arrays import Array, numbers, single_array
from wiki_attention.base.dates import Month
from wiki_attention.base.jit import kernel
from wiki_attention.base.resources import ordered_map
from wiki_attention.counts.bots import judged
from wiki_attention.formats.view_rows import MAX_COUNT
from wiki_attention.store.snapshot import MAIN_PAGE
from wiki_attention.store.view_file import ViewFile, busy_desktop, day_column
from wiki_attention.workspace import Workspace

Result = TypeVar("Result")

BUCKETS = -MAIN_PAGE
_SMALL_WIKI_ARTICLES = 100_000
_SHARE_OF_MEMORY = 0.25


@kernel
def _add_rows(counts: Array, outcomes: Array, first_column: int, matrix: Array) -> None:
    for row in range(len(outcomes)):
        target = np.uint64(outcomes[row] + (len(matrix) if outcomes[row] < 0 else 0))
        for day in range(len(counts)):
            matrix[target, np.uint64(first_column + day)] += counts[np.uint64(day), np.uint64(row)]


class BusyDays(NamedTuple):
    """An entry for each stored row of an article and each day on which the bot rule judges it."""

    articles: Array
    columns: Array  # The days, as columns of the matrix.
    views: Array
    desktop: Array


def map_article_views(
    workspace: Workspace, days: Iterable[date], work: Callable[[list[date], Array], Result]
) -> Iterator[Result]:
    """Call `work`, on several threads, with runs of the days and their views, and yield in order.

    The matrix has a column for each day. Index its rows with an outcome: an article's number, or a negative
    code, which reaches one of the BUCKETS rows at its end. A run never crosses the end of a month.
    """
    return map_article_days(workspace, days, lambda run, matrix, _: work(run, matrix), devices=False)


def map_article_days(
    workspace: Workspace,
    days: Iterable[date],
    work: Callable[[list[date], Array, BusyDays], Result],
    *,
    devices: bool = True,
) -> Iterator[Result]:
    """Do as `map_article_views` does, and also give `work` what the bot rule needs. Without `devices` that is empty."""
    store, resolver, resources = workspace.views, workspace.resolver, workspace.resources
    rows = len(workspace.snapshot.articles) + BUCKETS
    affordable = max(1, int(resources.memory * _SHARE_OF_MEMORY) // (4 * rows * resources.workers))
    days = sorted(days)
    for file in store.files_for(days):  # Resolving needs the memory and the threads that the matrices will take.
        resolver.outcomes(file)

    def runs() -> Iterator[list[date]]:
        for _, in_month in itertools.groupby(days, Month.of):
            month = list(in_month)
            parts = 1 if rows < _SMALL_WIKI_ARTICLES else resources.workers
            parts *= -(-len(month) // (parts * affordable))
            width = -(-len(month) // parts)
            yield from (month[start : start + width] for start in range(0, len(month), width))

    def fill(run: list[date]) -> Result:
        fits = max(map(store.total, run)) <= MAX_COUNT
        matrix, busy = np.zeros((rows, len(run)), np.uint32 if fits else np.int64), [np.empty((4, 0), np.int64)]
        for file in store.files_for(run):
            busy += _add_file(file, resolver.outcomes(file), run, matrix, devices)
        return work(run, matrix, BusyDays(*np.hstack(busy)))

    return ordered_map(fill, runs(), resources.workers)


def _add_file(file: ViewFile, outcomes: Array, days: list[date], matrix: Array, devices: bool) -> list[Array]:
    """Add a file's rows to the matrix. With `devices`, give the entries of `BusyDays` for each row group."""
    held, busy = [day for day in days if day in file.daily_totals], []
    first_column = days.index(held[0])
    with file.open() as groups:
        for group, (start, end) in enumerate(itertools.pairwise(file.row_group_bounds)):
            table = groups.read(group, [day_column(day) for day in held])
            counts, own = np.stack([numbers(column) for column in table.columns]), outcomes[start:end]
            _add_rows(counts, own, first_column, matrix)
            if devices and own.max() >= 0:
                by_day = single_array(groups.read(group, ["desktop_by_day"]).column(0))
                rows, desktop = busy_desktop(file, held, by_day)
                views, desktop = judged(counts[:, rows].T, desktop)
                at = np.nonzero(views * (own[rows, None] >= 0))
                busy.append(np.array([own[rows[at[0]]], first_column + at[1], views[at], desktop[at]], np.int64))
    return busy
