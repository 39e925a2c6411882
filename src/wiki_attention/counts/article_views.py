"""Every article's views on a few days at a time, with redirects folded in. All whole-wiki passes start here."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from typing import TypeVar

import numpy as np

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.dates import Month
from wiki_attention.base.jit import kernel
from wiki_attention.base.resources import ordered_map
from wiki_attention.formats.view_rows import MAX_COUNT
from wiki_attention.store.snapshot import MAIN_PAGE
from wiki_attention.store.view_file import ViewFile, day_column
from wiki_attention.workspace import Workspace

Result = TypeVar("Result")

BUCKETS = -MAIN_PAGE
_SMALL_WIKI_ARTICLES = 100_000
_HUGE_FILE_ROWS = 30_000_000
_SHARE_OF_MEMORY = 0.25


@kernel
def _add_rows(counts: Array, outcomes: Array, first_column: int, matrix: Array) -> None:
    for row in range(len(outcomes)):
        target = np.uint64(outcomes[row] + (len(matrix) if outcomes[row] < 0 else 0))
        for day in range(len(counts)):
            matrix[target, np.uint64(first_column + day)] += counts[np.uint64(day), np.uint64(row)]


def map_article_views(
    workspace: Workspace, days: Iterable[date], work: Callable[[list[date], Array], Result]
) -> Iterator[Result]:
    """Call `work`, on several threads, with runs of the days and their views, and yield in order.

    The matrix has a column for each day. Index its rows with an outcome: an article's number, or a negative
    code, which reaches one of the BUCKETS rows at its end. A run never crosses the end of a month.
    """
    store, resolver, resources = workspace.views, workspace.resolver, workspace.resources
    rows = len(workspace.snapshot.articles) + BUCKETS
    affordable = max(1, int(resources.memory * _SHARE_OF_MEMORY) // (4 * rows * resources.workers))

    days = sorted(days)
    for file in store.files_for(days):
        if file.rows > _HUGE_FILE_ROWS:  # Matching its titles needs the memory that the matrices will take.
            resolver.title_matches(file)

    def runs() -> Iterator[tuple[list[date], dict[ViewFile, Array]]]:
        for _, in_month in itertools.groupby(days, Month.of):
            month = list(in_month)
            shared = {file: resolver.outcomes(file) for file in store.files_for(month) if len(file.days) > 1}
            parts = 1 if rows < _SMALL_WIKI_ARTICLES else resources.workers
            parts *= -(-len(month) // (parts * affordable))
            width = -(-len(month) // parts)
            for start in range(0, len(month), width):
                yield month[start : start + width], shared

    def fill(task: tuple[list[date], dict[ViewFile, Array]]) -> Result:
        run, shared = task
        fits = max(map(store.total, run)) <= MAX_COUNT
        matrix = np.zeros((rows, len(run)), np.uint32 if fits else np.int64)
        for file in store.files_for(run):
            _add_file(file, shared[file] if file in shared else resolver.outcomes(file), run, matrix)
        return work(run, matrix)

    return ordered_map(fill, runs(), resources.workers)


def _add_file(file: ViewFile, outcomes: Array, days: list[date], matrix: Array) -> None:
    held = [day for day in days if day in file.daily_totals]
    bounds = file.row_group_bounds
    with file.open() as groups:
        for group, (start, end) in enumerate(itertools.pairwise(bounds)):
            table = groups.read(group, [day_column(day) for day in held])
            counts = np.stack([numbers(column) for column in table.columns])
            _add_rows(counts, outcomes[start:end], days.index(held[0]), matrix)
