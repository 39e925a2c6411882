"""Writing a table as an Excel workbook, in which text is never taken for a formula, a number, a date or a link."""

import io
import math
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import date, datetime
from typing import Any

import pyarrow as pa
import xlsxwriter
from xlsxwriter.exceptions import XlsxFileError

from wiki_attention.base.errors import UsageError, WikiAttentionError

MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 2**20 - 1, 2**14, 2**15 - 1  # Of a sheet, below its header.
_FIRST_YEAR = 1900
_BATCH_ROWS = 2**14
_SAMPLE_ROWS, _WIDEST = 100, 50  # A column is as wide as its first cells.
_INSTEAD = "Nothing was written; end the name in .csv or .parquet"


def workbook_bytes(table: pa.Table, name: str) -> bytes:
    """Give a workbook with the table as its one sheet. `name` is the file's, for errors."""
    for kind, count, most in (("rows", len(table), MOST_ROWS), ("columns", table.num_columns, _MOST_COLUMNS)):
        if count > most:
            raise UsageError(f"{name}: the table has {count:,} {kind}, and an Excel sheet holds {most:,}. {_INSTEAD}.")
    content = io.BytesIO()
    try:
        with closing(xlsxwriter.Workbook(content, {"constant_memory": True, "remove_timezone": True})) as book:
            _fill(book, table, name)
    except XlsxFileError as error:
        raise WikiAttentionError(f"{name}: cannot be written ({error})") from None
    return content.getvalue()


def _fill(book: xlsxwriter.Workbook, table: pa.Table, name: str) -> None:
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
    text, day, moment = (book.add_format({"num_format": each}) for each in ("@", "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"))

    def write_text(row: int, column: int, value: Any) -> None:
        if len(value := str(value)) > _LONGEST_TEXT:
            raise UsageError(
                f"{name}: `{table.column_names[column]}` in row {row:,} is longer than the {_LONGEST_TEXT:,} "
                f"characters that an Excel cell holds. {_INSTEAD}."
            )
        sheet.write_string(row, column, value, text)

    def write_number(row: int, column: int, value: float) -> None:
        if math.isfinite(value):
            sheet.write_number(row, column, value)

    def write_date(row: int, column: int, value: date) -> None:
        if value.year < _FIRST_YEAR:
            write_text(row, column, value)
        else:
            sheet.write_datetime(row, column, value, moment if isinstance(value, datetime) else day)

    def writer(kind: pa.DataType) -> Callable[[int, int, Any], None]:
        if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
            return write_number
        if pa.types.is_date(kind) or pa.types.is_timestamp(kind):
            return write_date
        return sheet.write_boolean if pa.types.is_boolean(kind) else write_text

    for column, (heading, values) in enumerate(zip(table.column_names, table.columns, strict=True)):
        longest = max(len(str(each)) for each in (heading, *values[:_SAMPLE_ROWS].drop_null().to_pylist()))
        sheet.set_column(column, column, min(longest, _WIDEST) + 2)
        sheet.write_string(0, column, heading, bold)
    sheet.freeze_panes(1, 0)
    writers = list(map(writer, table.schema.types))
    for row, values in enumerate(_rows(table), 1):
        for column, value in enumerate(values):
            if value is not None:
                writers[column](row, column, value)


def _rows(table: pa.Table) -> Iterator[tuple[Any, ...]]:
    for batch in table.to_batches(_BATCH_ROWS):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
