"""Writing tables as CSV, JSON or Parquet, piece by piece and the same on every system."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import text_buffers
from wiki_attention.base.atomic import atomic_path

Write = Callable[[pa.Table], None]

DECIMALS = 6
_BATCH_ROWS = 2**17


@contextmanager
def table_writer(stream: BinaryIO, schema: pa.Schema, form: str) -> Iterator[Write]:
    """Yield a function that appends rows in the form `csv`, `json` or `parquet`."""
    if form == "parquet":
        import pyarrow.parquet as pq

        with pq.ParquetWriter(stream, schema, compression="zstd") as writer:
            yield writer.write_table
    elif form == "json":
        separators = iter([b"\n"])

        def write_objects(table: pa.Table) -> None:
            for batch in table.to_batches(_BATCH_ROWS):
                for row in batch.to_pylist():
                    stream.write(next(separators, b",\n") + json.dumps(row, ensure_ascii=False, default=str).encode())

        stream.write(b"[")
        yield write_objects
        stream.write(b"\n]\n")
    else:
        _write_csv(stream, pa.Table.from_arrays([pa.array([name]) for name in schema.names], schema.names))
        yield lambda table: _write_csv(stream, table)


@contextmanager
def table_file(path: Path, schema: pa.Schema, form: str) -> Iterator[Write]:
    """Open a `table_writer` on a file that appears once it is whole."""
    with atomic_path(path) as draft, draft.open("wb") as stream, table_writer(stream, schema, form) as write:
        yield write


def write_table(path: Path, table: pa.Table, form: str) -> None:
    with table_file(path, table.schema, form) as write:
        write(table)


def _write_csv(stream: BinaryIO, table: pa.Table) -> None:
    # Arrow's own writer quotes every string and prints 1e+10, so the lines are joined here.
    for batch in table.to_batches(_BATCH_ROWS):
        cells = [csv_cells(column) for column in batch.columns]
        cells[-1] = pc.binary_join_element_wise(cells[-1], "\n", "")
        text, offsets = text_buffers(pc.binary_join_element_wise(*cells, ","))
        stream.write(text[offsets[0] : offsets[-1]].data)


def csv_cells(column: pa.Array) -> pa.Array:
    """Format a column as CSV text. A null is an empty cell."""
    if pa.types.is_dictionary(column.type):
        return csv_cells(column.dictionary).take(column.indices).fill_null("")
    if pa.types.is_floating(column.type):
        return _decimal_text(column).fill_null("")
    cells = column.cast(pa.string()).fill_null("")
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return cells
    awkward = pc.match_substring_regex(cells, r'^[=+\-@\t]|[",\r\n]')
    # No spreadsheet runs a cell that starts with `_`, and MediaWiki trims it from a title.
    safe = pc.replace_substring_regex(cells.filter(awkward), r"^([=+\-@\t\r])", r"_\1")
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(safe, '"', '""'), '"', "")
    return pc.replace_with_mask(cells, awkward, pc.if_else(pc.match_substring_regex(safe, r'[",\r\n]'), quoted, safe))


def _decimal_text(column: pa.Array) -> pa.Array:
    """Format numbers with six decimals at most, no trailing zeros and no exponent."""
    finite = pc.if_else(pc.is_finite(column), column, None).cast(pa.float64())
    text = finite.cast(pa.decimal128(38, DECIMALS), safe=False).cast(pa.string())
    return pc.ascii_rtrim(pc.ascii_rtrim(text, "0"), ".")
