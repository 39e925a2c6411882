"""Reading one wiki's rows from an hourly file: pagecounts-raw, pagecounts-all-sites or pageviews."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BufferedIOBase
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.errors import DamagedFileError
from wiki_attention.base.jit import kernel
from wiki_attention.formats import hourly_scanner as scanner
from wiki_attention.formats.scanning import line_chunks, prefix_words
from wiki_attention.formats.text_files import open_text
from wiki_attention.formats.view_rows import NO_ID, ViewRows, put_cell

# The largest published hour holds about 0.5 GB of text.
MAX_HOUR_BYTES = 2 * 2**30

_CHUNK_BYTES = 4 * 2**20
_SAMPLE_BYTES = 2**16
_SHORTEST_LINE = len(b" t 1 0\n")  # When every wiki is read, so is a line that lost its code.
_LINE = re.compile(rb"^\S* .* \d+ \d+\s*$", re.M)


class HourRows(NamedTuple):
    """Row `n` has the title `text[title_starts[n]:title_ends[n]]`, as it was logged."""

    text: Array  # uint8, padded
    title_starts: Array  # This and the rest are int64.
    title_ends: Array
    views: Array
    is_mobile: Array


@dataclass
class HourReport:
    rows: int = 0
    views: int = 0
    mobile_views: int = 0
    # Under each kind of fault, how many lines have it and the number of the first.
    faults: dict[str, tuple[int, int]] = field(default_factory=dict)

    def add(self, rows: HourRows, tally: Array, lines_before: int) -> None:
        self.rows += len(rows.views)
        self.views += int(rows.views.sum())
        self.mobile_views += int(rows.views @ rows.is_mobile)
        for fault, place in scanner.FAULTS.items():
            if tally[place]:
                count, first = self.faults.get(fault, (0, lines_before + int(tally[place + 1]) + 1))
                self.faults[fault] = count + int(tally[place]), first


class HourReader:
    """Reads the rows of one hourly file, and counts its views and faults in `report`."""

    def __init__(self, path: Path, name: str, codes: tuple[str, ...]) -> None:
        """`codes` are those of `project_codes`, or none for every wiki. `name` stands for the file in messages."""
        self.path, self.name = path, name
        self.report = HourReport()
        self._codes = prefix_words([f"{code} " for code in codes], any_case=True)
        self._shared = scanner.shared_start(codes)
        self._is_quoted = path.name.lower().startswith("pageviews")

    def __iter__(self) -> Iterator[HourRows]:
        """Yield batches of rows. Damage may show only after the last, so use none of them before then."""
        lines, head = 0, b""
        size = min(_CHUNK_BYTES, _SAMPLE_BYTES + 8 * self.path.stat().st_size)  # Excerpts come by the thousand.
        with open_text(self.path, self.name) as stream:
            watched = _Watched(stream, self.name)
            for text in line_chunks(watched, self.name, size):
                head = head or text[:_SAMPLE_BYTES].tobytes()
                table = np.empty((scanner.TABLE_SIZE, len(text) // _SHORTEST_LINE + 1), np.int64)
                tally = np.zeros(scanner.TALLY_SIZE, np.int64)
                scanner.scan_lines(text, self._codes, self._shared, self._is_quoted, table, tally)
                rows = HourRows(text, *table[:, : tally[scanner.ROWS]])
                self.report.add(rows, tally, lines)
                lines += int(tally[scanner.LINES])
                if len(rows.views):
                    yield rows
        watched.require_whole_last_line()
        if not head.strip():
            raise DamagedFileError(self.name, "it has no lines")
        if not _LINE.search(head):
            line = head[:80].partition(b"\n")[0].decode(errors="replace")
            raise DamagedFileError(self.name, f"its lines are not `code title views bytes`, such as {line!r}")


class _Watched:
    """A stream that checks its size and last line. Some published files were cut before they were compressed."""

    def __init__(self, stream: BufferedIOBase, name: str) -> None:
        self._stream, self._name = stream, name
        self._size, self._tail = 0, b""

    def readinto(self, buffer: memoryview) -> int:
        count = self._stream.readinto(buffer)
        self._size += count
        self._tail = self._tail[-_SAMPLE_BYTES:] + buffer[max(0, count - _SAMPLE_BYTES) : count]
        if self._size > MAX_HOUR_BYTES:
            raise DamagedFileError(self._name, f"its text is larger than the limit of {MAX_HOUR_BYTES >> 30} GB")
        return count

    def require_whole_last_line(self) -> None:
        last = self._tail.rpartition(b"\n")[2]
        if last.strip() and not _LINE.match(last):
            raise DamagedFileError(self._name, f"it is cut: it ends in the middle of a line, at byte {self._size:,}")


@kernel
def _fill_cells(views: Array, is_mobile: Array, cells: Array, offsets: Array) -> None:
    for row in range(len(views)):
        at = offsets[row]
        offsets[row + 1] = put_cell(cells, at, 0, is_mobile[row] == 0, views[row]) if views[row] else at


def as_view_rows(rows: HourRows, *, desktop: bool, mobile: bool) -> ViewRows:
    """Turn an hour's rows into view rows without ids, with the views of the sites that are asked for."""
    views = rows.views * np.where(rows.is_mobile, mobile, desktop)
    cells, offsets = np.empty(3 * len(views), np.uint16), np.zeros(len(views) + 1, np.int64)
    _fill_cells(views, rows.is_mobile, cells, offsets)
    page_ids = np.full(len(views), NO_ID, np.int64)
    return ViewRows(rows.text, rows.title_starts, rows.title_ends, page_ids, views, offsets, cells[: offsets[-1]])
