"""Rankings for a store without a snapshot, where a normalised title is all that tells pages apart."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wiki_attention.base.arrays import numbers
from wiki_attention.base.errors import Failures
from wiki_attention.base.resources import ordered_map
from wiki_attention.counts.database import database
from wiki_attention.counts.pages.rows import assumed_namespaces
from wiki_attention.formats.titles import UNKNOWN_TITLE, clean_titles
from wiki_attention.store.view_file import ViewFile, day_column
from wiki_attention.workspace import Workspace


def leading_titles(workspace: Workspace, windows: Mapping[str, Sequence[date]], score: str, count: int) -> pa.Table:
    """Give `title` and each named window's views, for the titles with the highest `score` above zero.

    The score is SQL over the windows' names. The main page, `-` and prefixed titles take no part.
    """
    schema = pa.schema({"title": pa.string(), **dict.fromkeys(windows, pa.int64())})
    sums, failures = ", ".join(f"sum({name})::BIGINT AS {name}" for name in windows), Failures()

    def batches() -> Iterator[pa.RecordBatch]:
        with failures.collect():  # DuckDB would wrap the error in one of its own.
            yield from _batches(workspace, list(windows.values()), schema)

    with database(workspace) as connection:
        connection.register("stored", pa.RecordBatchReader.from_batches(schema, batches()))
        table = connection.sql(
            f"FROM (SELECT title, {sums} FROM stored GROUP BY title) WHERE {score} > 0 "
            f"ORDER BY {score} DESC, title LIMIT {min(count, 2**62):d}"
        ).to_arrow_table()
    failures.raise_any()
    return table


def _batches(workspace: Workspace, windows: list[Sequence[date]], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    namespaces = assumed_namespaces(workspace)
    unranked = clean_titles([UNKNOWN_TITLE, "", workspace.config.main_page or "Main_Page"])
    unranked = namespaces.capitalise(unranked)

    def read(task: tuple[ViewFile, int, pq.FileMetaData]) -> pa.RecordBatch:
        file, group, footer = task
        with file.open(footer) as groups:
            titles = namespaces.capitalise(groups.read(group, ["title"]).column(0))
            sums = np.zeros((len(windows), len(titles)), np.int64)
            for total, days in zip(sums, windows, strict=True):
                for column in groups.read(group, [day_column(day) for day in days if day in file.daily_totals]).columns:
                    total += numbers(column)
        dropped = namespaces.prefixed(titles) | pc.is_in(titles, unranked).to_numpy(zero_copy_only=False)
        return pa.record_batch([titles, *sums], schema).filter(sums.any(axis=0) & ~dropped)

    def tasks() -> Iterator[tuple[ViewFile, int, pq.FileMetaData]]:
        for file in workspace.views.files_for(itertools.chain(*windows)):
            with file.open() as groups:
                yield from ((file, group, groups.footer) for group in range(len(file.info.row_groups)))

    return ordered_map(read, tasks(), workspace.resources.workers)
