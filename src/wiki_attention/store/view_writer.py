"""Grouping a dump's rows by page, in bounded memory and without a global sort.

Records go to a temporary file, already in buckets. A few buckets at a time are then read back, summed,
and written as one row group.
"""

import itertools
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wiki_attention.base.arrays import Array, numbers, offsets_of, run_starts
from wiki_attention.base.atomic import UNFINISHED, atomic_path
from wiki_attention.base.reporter import Advance, ignore_progress
from wiki_attention.base.resources import Resources, ordered_map
from wiki_attention.formats.scanning import span_column
from wiki_attention.formats.view_rows import NO_ID
from wiki_attention.store.view_file import (
    BUSY_VIEWS,
    METADATA_KEY,
    Rows,
    ViewFile,
    ViewFileInfo,
    day_column,
    seal,
    view_schema,
)
from wiki_attention.store.view_records import (
    BUCKETS,
    FIRST_TITLE_BUCKET,
    PackedRecords,
    RecordIndex,
    index_records,
    record_peaks,
    sum_records,
)

_ROW_GROUP_RECORDS = 100_000
# In a file without ids, rows whose counts need as many bits share a row group, and so do those with few views.
_PEAK_CLASSES, _FEW_VIEWS = (4, 16, 256), 6
_FEW_ROWS = 10_000

Watch = Callable[[Rows], None]


def ignore_rows(rows: Rows) -> None:
    """Drop the row groups that nobody watches."""


def parquet_options(days: list[date], *, has_ids: bool) -> dict[str, Any]:
    """Choose the encodings: quick ones, but for a file without ids, whose long tail makes size matter more."""
    counts, quick = list(map(day_column, days)), has_ids
    return {
        "compression": "zstd",
        "compression_level": {"title": 2} if quick else {"title": 8, **dict.fromkeys(counts, 3)},
        "use_dictionary": False if quick else counts,
        "column_encoding": {
            "page_id": "DELTA_BINARY_PACKED",
            "title": "DELTA_LENGTH_BYTE_ARRAY" if quick else "DELTA_BYTE_ARRAY",
            **dict.fromkeys([*counts * quick, "desktop", "desktop_by_day.list.element"], "BYTE_STREAM_SPLIT"),
        },
        "write_statistics": ["page_id"],
        "write_page_checksum": True,
        "write_batch_size": 2**16,
        "max_rows_per_page": 2**20,
        "data_page_size": 2**20 if quick else 2**24,
        "store_schema": False,
    }


class ViewWriter:
    """Writes one file of views. `add` the records of every batch of rows, in a fixed order, then `write`."""

    def __init__(self, days: list[date], resources: Resources, *, records_per_page: int = 1) -> None:
        """Raise `records_per_page` when many files that repeat each other's titles are added."""
        self._days, self._resources = days, resources
        self._schema = view_schema(days)
        self._repeats = records_per_page > 1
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
        buckets = records.buckets
        if not self._repeats:  # Each batch's titles get a bucket of their own, so they stay in the file's order.
            own = min(FIRST_TITLE_BUCKET + len(self._batches), BUCKETS - 1)
            buckets = np.where(buckets < FIRST_TITLE_BUCKET, buckets, np.uint16(own))
        self._batches.append((buckets, records.offsets + self._spill.tell()))
        np.add.at(self._bucket_sizes, buckets, records.counts)
        unwritten = records.content.data
        while unwritten:
            unwritten = unwritten[self._spill.write(unwritten) :]

    def write(
        self, path: Path, info: ViewFileInfo, advance: Advance = ignore_progress, watch: Watch = ignore_rows
    ) -> None:
        """Write the file, which appears whole or not at all.

        `advance` is told fractions that add up to 1. `watch` is shown each row group, on any thread.
        """

        def make(task: tuple[int, int, Array]) -> list[pa.Table]:
            tables = self._row_groups(*task)
            for table in tables:
                watch(Rows(self._days, table.select, by_id=task[0] < FIRST_TITLE_BUCKET))
            return tables

        ranges = list(self._bucket_ranges())
        edges = np.array(ranges, np.uint16).reshape(-1, 2)
        spans = np.array([offsets[np.searchsorted(buckets, edges)] for buckets, offsets in self._batches])
        tasks = ((*buckets, spans[:, number]) for number, buckets in enumerate(ranges))
        row_groups, largest_id = [], 0
        with atomic_path(path) as draft:
            with pq.ParquetWriter(draft, self._schema, **parquet_options(self._days, has_ids=self._has_ids)) as writer:
                # Without ids, writing sets the pace, and more threads would only hold more memory.
                threads = self._resources.workers if self._has_ids else 1
                results = ordered_map(make, tasks, threads)
                for (first_bucket, _), tables in zip(ranges, results, strict=True):
                    for table in tables:
                        writer.write_table(table, row_group_size=len(table))
                        lowest, highest = (each or 0 for each in pc.min_max(table["page_id"]).as_py().values())
                        by_id = first_bucket < FIRST_TITLE_BUCKET
                        row_groups.append([lowest * by_id, highest * by_id, len(table)])
                        largest_id = max(largest_id, highest)
                    advance(1 / len(ranges))
                described = replace(info, row_groups=row_groups, largest_id=largest_id)
                writer.add_key_value_metadata({METADATA_KEY: described.to_json()})
            seal(draft)
        ViewFile(path).verify(thorough=False)

    @property
    def _has_ids(self) -> bool:
        return bool(self._bucket_sizes[:FIRST_TITLE_BUCKET].any())

    def _bucket_ranges(self) -> Iterator[tuple[int, int]]:
        """Yield the runs of buckets that are summed together. They depend on the data alone."""
        least = self._group_records * (1 if self._has_ids or self._repeats else 2)
        for first, end in ((0, FIRST_TITLE_BUCKET), (FIRST_TITLE_BUCKET, BUCKETS)):
            size = 0
            for bucket in (first + np.flatnonzero(self._bucket_sizes[first:end])).tolist():
                size += self._bucket_sizes[bucket]
                if size >= least:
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

    def _row_groups(self, first_bucket: int, end_bucket: int, spans: Array) -> list[pa.Table]:
        """Sum some buckets' records into rows, arranged so that like counts lie side by side and compress well."""
        content = self._read(spans)
        index = index_records(content, int(self._bucket_sizes[first_bucket:end_bucket].sum()))
        by_id = first_bucket < FIRST_TITLE_BUCKET
        order, firsts = _order_by_id(index) if by_id and not self._repeats else self._join_equal(content, index)
        lasts = np.append(firsts[1:], len(order))
        views = np.add.reduceat(index.views[order], firsts)
        if self._has_ids:
            classes = np.frexp(views)[1].astype(np.uint8)
        else:
            peaks = np.add.reduceat(record_peaks(content, index)[order], firsts)
            classes = (np.digitize(peaks, _PEAK_CLASSES) + ((views > _FEW_VIEWS) | (peaks >= _PEAK_CLASSES[0]))).astype(
                np.uint8
            )
        pages = np.argsort(classes, kind="stable")
        firsts, lasts = firsts[pages], lasts[pages]
        summed = sum_records(content, index, order, firsts, lasts, len(self._days), BUSY_VIEWS)
        records, is_busy = order[firsts], summed.peaks >= BUSY_VIEWS
        page_ids = index.page_ids[records].astype(np.uint32)
        columns = [
            pa.array(page_ids, mask=None if by_id else page_ids == NO_ID),
            span_column(content, index.title_starts[records], index.title_ends[records]),
            *summed.counts,
            summed.desktop,
            pa.ListArray.from_arrays(
                pa.array(offsets_of(is_busy) * len(self._days), pa.int32()),
                pa.array(summed.busy_desktop.ravel()),
                mask=pa.array(~is_busy),
            ),
        ]
        table = pa.Table.from_arrays(columns, schema=self._schema)
        if self._has_ids or len(table) < _FEW_ROWS:
            return [table]
        return [table[start:end] for start, end in itertools.pairwise([*run_starts(classes[pages]), len(table)])]

    def _join_equal(self, content: Array, index: RecordIndex) -> tuple[Array, Array]:
        """Give the records in an order that puts those of one id and title together, and where each run begins.

        A sorted file is left in its order. There, the few spellings of a title that lie apart stay rows of their own.
        """
        keys = pa.table({"id": index.page_ids, "title": span_column(content, index.title_starts, index.title_ends)})
        order = np.arange(len(keys))
        if self._repeats:
            order = numbers(pc.sort_indices(keys, [("id", "ascending"), ("title", "ascending")])).astype(np.int64)
            keys = keys.take(order)
        changes = pc.or_(*(pc.not_equal(column[1:], column[:-1]) for column in keys.columns))
        return order, np.flatnonzero(np.append(True, changes.to_numpy()))


def _order_by_id(index: RecordIndex) -> tuple[Array, Array]:
    """Give the records in order of id, each a run of its own."""
    # Sorting values is several times faster than sorting indices, so each id carries its index.
    each = np.arange(len(index.page_ids))
    return np.sort(index.page_ids << 31 | each) & (2**31 - 1), each
