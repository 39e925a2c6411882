"""MediaWiki's SQL dumps, gzipped or plain, read by column name because the layouts change over the years."""

import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.base.errors import DamagedFileError
from wiki_attention.base.reporter import Advance, ignore_progress
from wiki_attention.base.resources import ordered_map, read_ahead
from wiki_attention.formats.scanning import PADDING, line_chunks, span_column, span_keys
from wiki_attention.formats.sql_scanner import FAULTS, NUMBER, SKIP, TEXT, scan_inserts
from wiki_attention.formats.text_files import open_text

Result = TypeVar("Result")
Selection = Array | slice

_CHUNK_BYTES = 4 * 2**20
_MAX_HEADER_BYTES = 2**16
_CREATE_TABLE = re.compile(rb"^CREATE TABLE (?:IF NOT EXISTS )?`?(\w+)`? ?\((.*?)\)[^()\n]*;", re.M | re.S)
_COLUMN = re.compile(rb"(?:^|,)\s*`?([a-z][a-z0-9_]*)`? [a-zA-Z]", re.M)
_COMPLETED = re.compile(rb"^-- Dump completed on (\d{4}-\d\d-\d\d)", re.M)
_TAIL_BYTES = 256
_ALL = slice(None)


@dataclass(frozen=True)
class SqlRows:
    """Some consecutive rows. Text stays in the dump's own bytes until a method asks for it."""

    path: Path
    text: Array
    columns: dict[str, Array]  # Numbers, or for text the starts and ends of its bytes.

    def __len__(self) -> int:
        return int(next(iter(self.columns.values())).shape[-1])

    def numbers(self, column: str) -> Array:
        """Return a column of numbers, in which NULL is `sql_scanner.NULL`."""
        return self.columns[column]

    def ids(self, column: str, rows: Selection = _ALL) -> Array:
        """Return a column of ids, which have 32 bits."""
        ids = self.columns[column][rows]
        if len(ids) and not 0 <= ids.min() <= ids.max() < 2**32:
            raise DamagedFileError(self.path, f"{column} holds a value that is not an id")
        return ids

    def is_empty(self, column: str) -> Array:
        """Tell which values are empty strings or NULL."""
        starts, ends = self.columns[column]
        return starts == ends

    def keys(self, column: str, rows: Selection = _ALL, namespaces: Array | None = None) -> Array:
        """Return the 64-bit hash of each text, together with its namespace if those are given."""
        starts, ends = self.columns[column]
        return span_keys(self.text, starts[rows], ends[rows], namespaces)

    def strings(self, column: str, rows: Selection = _ALL) -> pa.Array:
        """Return a column of text."""
        starts, ends = self.columns[column]
        strings = span_column(self.text, starts[rows], ends[rows])
        try:
            strings.validate(full=True)
        except pa.ArrowInvalid:  # Old dumps have a few titles that were cut in the middle of a letter.
            return pa.array([raw.decode(errors="replace") for raw in strings.view(pa.binary()).to_pylist()])
        return strings


class SqlDump:
    """One table's dump file."""

    def __init__(self, path: Path, table: str | None = None) -> None:
        """Read the header. `table` is the one that the file must hold."""
        self.path = path
        self.rows_read = 0
        with open_text(path, path) as stream:
            header = stream.read(_MAX_HEADER_BYTES)
        definition = _CREATE_TABLE.search(header)
        if definition is None or re.search(rb"^INSERT ", header[: definition.start()], re.M):
            raise DamagedFileError(path, "it has no CREATE TABLE, without which its columns cannot be known")
        self.table = definition[1].decode()
        if table not in (None, self.table):
            raise DamagedFileError(path, f"it holds the table `{self.table}`, not `{table}`")
        self.columns = [name.decode() for name in _COLUMN.findall(re.sub(rb"\(.*?\)", b"", definition[2]))]
        self._data_start = definition.end()
        self._tail: bytes | None = None

    def completed_on(self) -> date | None:
        """Return the date on the file's last line. Unless it was scanned, that takes a pass over the file."""
        if self._tail is None:
            for _ in self._chunks(ignore_progress):
                pass
        with suppress(ValueError):
            if found := _COMPLETED.search(self._tail or b""):
                return date.fromisoformat(found[1].decode())
        return None

    def scan(
        self,
        work: Callable[[SqlRows], Result],
        *,
        numbers: tuple[str, ...] = (),
        texts: tuple[str, ...] = (),
        threads: int = 1,
        advance: Advance = ignore_progress,
    ) -> Iterator[Result]:
        """Apply `work`, on several threads, to the named columns of each batch of rows, and yield in order.

        `advance` is told the bytes of the file as they are read.
        """
        if absent := [name for name in (*numbers, *texts) if name not in self.columns]:
            raise DamagedFileError(self.path, f"its CREATE TABLE has no column {absent[0]}")
        kinds = np.array([NUMBER if n in numbers else TEXT if n in texts else SKIP for n in self.columns])
        first_rows = np.cumsum(kinds) - kinds  # A kind's value is also the number of rows that it takes in `values`.

        def scan_chunk(chunk: tuple[int, Array]) -> tuple[Result, int, int]:
            offset, text = chunk
            values = np.empty((kinds.sum(), len(text) // (len(kinds) + 1) + 1), np.int64)
            count, fault, position, is_open = scan_inserts(text, kinds, values)
            if fault:
                near = text[position : position + 40].tobytes().split(b"\n")[0].decode(errors="replace")
                raise DamagedFileError(self.path, f"{FAULTS[fault]} at offset {offset + position}, near {near!r}")
            columns = {
                name: values[row, :count] if kind == NUMBER else values[row : row + 2, :count]
                for name, kind, row in zip(self.columns, kinds, first_rows, strict=True)
                if kind != SKIP
            }
            return work(SqlRows(self.path, text, columns)), count, is_open

        self.rows_read, unfinished = 0, False
        # Inflating cannot be split and sets the pace, so it gets a core to itself.
        scanners = max(1, threads - 1)
        with closing(self._chunks(advance)) as inflated, closing(read_ahead(inflated, 4)) as chunks:
            for result, count, is_open in ordered_map(scan_chunk, chunks, scanners, in_flight=scanners + 1):
                self.rows_read += count
                unfinished = unfinished if is_open < 0 else bool(is_open)
                yield result
        if unfinished:
            raise DamagedFileError(self.path, f"it is cut: it ends inside an INSERT, after {self.rows_read:,} rows")

    def _chunks(self, advance: Advance) -> Generator[tuple[int, Array], None, None]:
        with open_text(self.path, self.path) as stream:
            position = getattr(stream, "fileobj", stream).tell  # In the file, not in its unpacked text.
            offset, reported = len(stream.read(self._data_start)), 0
            tail = b""
            for text in line_chunks(stream, self.path, _CHUNK_BYTES):
                tail = (tail + text[-_TAIL_BYTES - PADDING : -PADDING].tobytes())[-_TAIL_BYTES:]
                yield offset, text
                offset += len(text) - PADDING
                advance(position() - reported)
                reported = position()
        self._tail = tail
