"""Sorting rows by title, for a file that is not sorted. DuckDB does it, and spills to disk if it must."""

import tempfile
from collections.abc import Iterable, Iterator
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import numbers, text_buffers
from wiki_attention.base.atomic import UNFINISHED
from wiki_attention.base.resources import Resources
from wiki_attention.formats.scanning import padded, span_column
from wiki_attention.formats.titles import UNKNOWN_TITLE
from wiki_attention.formats.view_rows import ViewRows

_SCHEMA = pa.schema({"title": pa.binary(), "id": pa.int64(), "views": pa.int64(), "cells": pa.binary()})
_BATCH_ROWS = 2**17


def as_batch(rows: ViewRows) -> pa.RecordBatch:
    titles = span_column(rows.text, rows.title_starts, rows.title_ends)
    cells = span_column(rows.cells.view(np.uint8), 2 * rows.cell_offsets[:-1], 2 * rows.cell_offsets[1:])
    columns = [titles.view(pa.binary()), rows.page_ids, rows.views, cells.view(pa.binary())]
    return pa.record_batch(columns, _SCHEMA)


def sorted_by_title(batches: Iterable[pa.RecordBatch], resources: Resources) -> Iterator[ViewRows]:
    """Sort rows into batches that keep the rows of each title together, `-` aside."""
    with tempfile.TemporaryDirectory(prefix=".", suffix=UNFINISHED, dir=resources.tempdir) as folder:
        limits: dict[str, Any] = {"memory_limit": f"{resources.memory // 2}B", "threads": resources.workers}
        with duckdb.connect(config={"temp_directory": folder, **limits}) as database:
            database.execute("CREATE TEMP TABLE rows (title BLOB, id BIGINT, views BIGINT, cells BLOB)")
            for batch in batches:
                database.from_arrow(batch).insert_into("rows")
            rest = _SCHEMA.empty_table()
            for batch in database.sql("FROM rows ORDER BY ALL").to_arrow_reader(_BATCH_ROWS):
                table = pa.concat_tables([rest, pa.Table.from_batches([batch]).cast(_SCHEMA)])
                last = table["title"][-1]
                cut = len(table) if last.as_py() == UNKNOWN_TITLE.encode() else pc.index(table["title"], last).as_py()
                if cut:
                    yield _as_rows(table[:cut])
                rest = table[cut:]
            if len(rest):
                yield _as_rows(rest)


def _as_rows(table: pa.Table) -> ViewRows:
    text, offsets = text_buffers(table["title"])
    cells, cell_offsets = text_buffers(table["cells"])
    bounds = offsets.astype(np.int64)
    return ViewRows(
        padded(text.data),
        bounds[:-1],
        bounds[1:],
        numbers(table["id"]).copy(),
        numbers(table["views"]).copy(),
        cell_offsets.astype(np.int64) // 2,
        cells[: cell_offsets[-1]].copy().view(np.uint16),
    )
