"""`edits`: SNAP's edit history to a table."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from wiki_attention.base.arguments import PathLike
from wiki_attention.base.arrays import Array
from wiki_attention.base.errors import DamagedFileError
from wiki_attention.base.reporter import Advance, Reporter
from wiki_attention.base.resources import Resources, ordered_map, read_ahead
from wiki_attention.formats.scanning import Readable, line_chunks
from wiki_attention.formats.snap_edits import RECORD_START, SCHEMA, Converted, as_table, convert
from wiki_attention.formats.text_files import open_text
from wiki_attention.older_tools.job import (
    LOGGER,
    STANDARD_STREAM,
    WHOLE_MACHINE,
    check_output,
    compressor,
    output_stream,
    require_file,
)

_PIECE_BYTES = 2**20
_ROW_GROUP_BYTES = 128 * 2**20
_NAMED_FAULTS = 1000


def convert_edits(
    file: PathLike = STANDARD_STREAM,
    out: PathLike = STANDARD_STREAM,
    *,
    reporter: Reporter = LOGGER,
    resources: Resources = WHOLE_MACHINE,
) -> int:
    """Write a row for each record, and return their number. `-` is standard input or output.

    `file` may end in `.bz2` or `.gz`, and `out` also in `.parquet`.
    """
    path = None if str(file) == STANDARD_STREAM else require_file(file)
    check_output(out, file)
    is_parquet, tally = Path(out).suffix.lower() == ".parquet", _Tally(path or "standard input", reporter)
    finish = as_table if is_parquet else compressor(out)

    def work(text: Array) -> tuple[Converted, object]:
        converted = convert(text)
        return converted, finish(converted.text)

    with output_stream(out) as stream, ExitStack() as stack:
        source: Readable
        if path and path.suffix.lower() == ".bz2":
            advance = stack.enter_context(reporter.task("Converting edits", path.stat().st_size))
            source = _Bzip2Text(path, resources.workers, advance)
        else:
            source = stack.enter_context(open_text(path, path))
        chunks = line_chunks(source, tally.name, _PIECE_BYTES, RECORD_START)
        if path:  # A thread that waits for standard input would outlast Ctrl-C.
            chunks = stack.enter_context(closing(read_ahead(chunks)))
        results = tally.counted(ordered_map(work, chunks, resources.workers))
        if is_parquet:
            _write_parquet(results, stream)
        else:
            stream.writelines(results)
        if tally.broken and not tally.records:
            raise DamagedFileError(tally.name, "it has no SNAP record. If it is compressed, its name must say so.")
    if tally.broken:
        raise DamagedFileError(tally.name, f"broken records left out: {tally.broken:,}; written: {tally.records:,}")
    return tally.records


class _Tally:
    def __init__(self, name: object, reporter: Reporter) -> None:
        self.name, self._reporter = name, reporter
        self.records = self.broken = self._lines = 0

    def counted(self, results: Iterator[tuple[Converted, object]]) -> Iterator[pa.Table | bytes]:
        for converted, finished in results:
            for line, cause in converted.faults[: max(0, _NAMED_FAULTS - self.broken)]:
                self._reporter.warn(f"{self.name}, line {self._lines + line + 1}: {cause}")
            self.records += converted.records
            self.broken += len(converted.faults)
            self._lines += converted.lines
            yield finished


class _Bzip2Text:
    def __init__(self, path: Path, threads: int, advance: Advance) -> None:
        from wiki_attention.formats.bzip2 import Bzip2File
        from wiki_attention.sources.folder import FolderFile

        file = Bzip2File(FolderFile(str(path), path.name, path.stat().st_size, 0))
        self._pieces = (piece for pieces in file.decode(file.whole, threads, advance) for piece in pieces)
        self._left = memoryview(b"")

    def readinto(self, buffer: memoryview) -> int:
        self._left = self._left or memoryview(next(self._pieces, b""))
        count = min(len(buffer), len(self._left))
        buffer[:count], self._left = self._left[:count], self._left[count:]
        return count


def _write_parquet(tables: Iterator[pa.Table], stream: BinaryIO) -> None:
    from wiki_attention.formats.tables import table_writer

    with table_writer(stream, SCHEMA, "parquet") as write:
        waiting, size = [], 0
        for table in tables:
            waiting.append(table)
            if (size := size + table.nbytes) >= _ROW_GROUP_BYTES:
                write(pa.concat_tables(waiting))
                waiting, size = [], 0
        if waiting:
            write(pa.concat_tables(waiting))
