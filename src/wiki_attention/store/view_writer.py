"""Grouping a dump's rows by page, in bounded memory and without a global sort.

Records go to a temporary file, already in buckets. A few buckets at a time are then read back, summed,
and written as one row group.
"""

import tempfile
import threading
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wiki_attention.base.arrays import Array, numbers, offsets_of, run_starts
from wiki_attention.base.atomic import UNFINISHED, atomic_path
from wiki_attention.base.reporter import Advance, ignore_progress
from wiki_attention.base.resources import Resources, ordered_map
from wiki_attention.formats.scanning import span_column
from wiki_attention.store.view_file import BUSY_VIEWS, METADATA_KEY, ViewFileInfo, day_column, view_schema
from wiki_attention.store.view_records import (
    BUCKETS,
    FIRST_TITLE_BUCKET,
    PackedRecords,
    RecordIndex,
    index_records,
    sum_records,
)

_ROW_GROUP_RECORDS = 100_000


class ViewWriter:
    """`add` the records of every batch of rows, in a fixed order, then `write`."""

    def __init__(self, days: list[date], resources: Resources, *, records_per_page: int = 1) -> None:
        """Raise `records_per_page` when many files that repeat each other's titles are added."""
        self._days, self._resources = days, resources
        self._schema = view_schema(days)
        self._group_records = _ROW_GROUP_RECORDS * records_per_page
        if resources.tempdir:
            resources.tempdir.mkdir(parents=True, exist_ok=True)
        # The system removes this file even if the process is killed.
        self._spill = tempfile.TemporaryFile(prefix=".", suffix=UNFINISHED, dir=resources.tempdir, buffering=0)  # noqa: SIM115
        self._spill_lock = threading.Lock()
        self._batches: list[tuple[Array, Array]] = []
        self._bucket_sizes = np.zeros(BUCKETS, np.int64)

    def __enter__(self) -> "ViewWriter":
        return self

    def __exit__(self, *exception: object) -> None:
        self._spill.close()

    def add(self, records: PackedRecords) -> None:
        self._batches.append((records.buckets, records.offsets + self._spill.tell()))
        self._bucket_sizes[records.buckets] += records.counts
        unwritten = records.content.data
        while unwritten:
            unwritten = unwritten[self._spill.write(unwritten) :]

    def write(self, path: Path, info: ViewFileInfo, advance: Advance = ignore_progress) -> None:
        """`advance` is told fractions that add up to 1."""
        groups = list(self._bucket_ranges())
        edges = np.array(groups, np.uint16).reshape(-1, 2)
        spans = np.array([offsets[np.searchsorted(buckets, edges)] for buckets, offsets in self._batches])
        counts = [day_column(day) for day in self._days]
        row_groups = []
        with (
            atomic_path(path) as draft,
            pq.ParquetWriter(
                draft,
                self._schema,
                compression="zstd",
                # Titles are half the file and gain an eighth from level 3. Counts gain nothing.
                compression_level={"title": 3},
                use_dictionary=False,
                column_encoding={
                    "page_id": "DELTA_BINARY_PACKED",
                    "title": "DELTA_LENGTH_BYTE_ARRAY",
                    **dict.fromkeys([*counts, "desktop", "desktop_by_day.list.element"], "BYTE_STREAM_SPLIT"),
                },
                write_statistics=["page_id"],
                write_page_checksum=True,
                write_batch_size=2**16,
                max_rows_per_page=2**20,
                store_schema=False,
            ) as writer,
        ):
            tasks = ((*group, spans[:, number]) for number, group in enumerate(groups))
            for table in ordered_map(lambda task: self._row_group(*task), tasks, self._resources.workers):
                writer.write_table(table, row_group_size=len(table))
                ids = pc.min_max(table["page_id"]).as_py()
                row_groups.append([ids["min"] or 0, ids["max"] or 0, len(table)])
                advance(1 / len(groups))
            writer.add_key_value_metadata({METADATA_KEY: replace(info, row_groups=row_groups).to_json()})

    def _bucket_ranges(self) -> Iterator[tuple[int, int]]:
        """Runs of buckets that each make a row group. They depend on the data alone."""
        for first, end in ((0, FIRST_TITLE_BUCKET), (FIRST_TITLE_BUCKET, BUCKETS)):
            size = 0
            for bucket in (first + np.flatnonzero(self._bucket_sizes[first:end])).tolist():
                size += self._bucket_sizes[bucket]
                if size >= self._group_records:
                    yield first, bucket + 1
                    first, size = bucket + 1, 0
            if size:
                yield first, end

    def _read(self, spans: Array) -> Array:
        spans = spans[spans[:, 1] > spans[:, 0]]
        offsets = offsets_of(spans[:, 1] - spans[:, 0]).tolist()
        content = np.empty(offsets[-1], np.uint8)
        with self._spill_lock:
            for number, start in enumerate(spans[:, 0].tolist()):
                self._spill.seek(start)
                self._spill.readinto(content.data[offsets[number] : offsets[number + 1]])
        return content

    def _row_group(self, first_bucket: int, end_bucket: int, spans: Array) -> pa.Table:
        content = self._read(spans)
        index = index_records(content, int(self._bucket_sizes[first_bucket:end_bucket].sum()))
        has_ids = first_bucket < FIRST_TITLE_BUCKET
        order, firsts = _group_by_id(index) if has_ids else _group_by_title(content, index)
        lasts = np.append(firsts[1:], len(order))
        # Pages with like numbers of views, side by side, compress a sixth better.
        magnitude = np.frexp(np.add.reduceat(index.views[order], firsts))[1].astype(np.uint8)
        pages = np.argsort(magnitude, kind="stable")
        summed = sum_records(content, index, order, firsts[pages], lasts[pages], len(self._days), BUSY_VIEWS)

        best = summed.best_record
        busy_desktop = pa.ListArray.from_arrays(
            pa.array(offsets_of(summed.is_busy) * len(self._days), pa.int32()),
            pa.array(summed.busy_desktop.ravel()),
            mask=pa.array(~summed.is_busy),
        )
        columns = [
            index.page_ids[best].astype(np.uint32) if has_ids else pa.nulls(len(best), pa.uint32()),
            span_column(content, index.title_starts[best], index.title_ends[best]),
            *summed.counts,
            summed.desktop,
            busy_desktop,
        ]
        return pa.Table.from_arrays(columns, schema=self._schema)


def _group_by_id(index: RecordIndex) -> tuple[Array, Array]:
    """The records in order of id, and where each id's begin."""
    # Sorting values is several times faster than sorting indices, so each id carries its index.
    keyed = np.sort(index.page_ids << 31 | np.arange(len(index.page_ids)))
    return keyed & (2**31 - 1), run_starts(keyed >> 31)


def _group_by_title(content: Array, index: RecordIndex) -> tuple[Array, Array]:
    titles = span_column(content, index.title_starts, index.title_ends)
    order = pc.sort_indices(titles)
    in_order = titles.take(order)
    changes = pc.not_equal(in_order[1:], in_order[:-1]).to_numpy(zero_copy_only=False)
    return numbers(order).astype(np.int64), np.flatnonzero(np.append(True, changes))
