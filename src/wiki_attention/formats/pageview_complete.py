"""Reading one wiki's rows from a monthly or daily pageview_complete file."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.errors import DamagedFileError
from wiki_attention.base.reporter import Advance, ignore_progress
from wiki_attention.base.resources import ordered_map
from wiki_attention.formats import pageview_scanner as scanner
from wiki_attention.formats.bzip2 import Bzip2File
from wiki_attention.formats.bzip2_blocks import Block
from wiki_attention.formats.pageview_seek import PROJECT_CODE
from wiki_attention.formats.scanning import padded, prefix_words
from wiki_attention.formats.titles import UNKNOWN_TITLE
from wiki_attention.formats.view_rows import ACCESS_METHODS, ViewRows

Result = TypeVar("Result")

MAX_TITLE_GROUP_BYTES = 256 * 2**20

_LAST_ROW = re.compile(rb".*(\n" + PROJECT_CODE + rb" [^ \n]*+)[^\n]*+\n", re.S)
_NO_TITLE = f" {UNKNOWN_TITLE}".encode()
_TAIL_BYTES = 2**16
_SHORTEST_ROW = len(b" - desktop 1 A1\n")
_STRAY_FOREIGN_ROWS = 20
_EXAMPLES = 3


class DisorderError(Exception):
    """The rows are not sorted, so neither a seek nor the adjacency of a title's rows can be trusted."""


@dataclass
class ScanReport:
    totals: Array  # Views by access method and day, summed as the rows are read.
    rows: int = 0
    unreadable_lines: int = 0
    miscounted_rows: int = 0
    miscounted_views: int = 0  # The stated totals less the counts that were kept.
    rejoined_rows: int = 0
    examples: list[str] = field(default_factory=list)
    foreign_rows: int = 0
    _foreign_before_first_row: int = 0

    def add(self, tally: Array, examples: list[str]) -> bool:
        """Take in the next chunk's tally, and tell whether the file still looks sorted."""
        counts = tally.tolist()
        if not self.rows:
            self._foreign_before_first_row = self.foreign_rows + counts[scanner.FOREIGN_BEFORE_FIRST_ROW]
        interleaved = self.foreign_rows + counts[scanner.FOREIGN_BEFORE_LAST_ROW] - self._foreign_before_first_row
        self.rows += counts[scanner.ROWS]
        self.unreadable_lines += counts[scanner.UNREADABLE]
        self.miscounted_rows += counts[scanner.MISCOUNTED]
        self.miscounted_views += counts[scanner.MISCOUNTED_VIEWS]
        self.rejoined_rows += counts[scanner.REJOINED]
        self.foreign_rows += counts[scanner.FOREIGN]
        self.examples = (self.examples + examples)[:_EXAMPLES]
        return not counts[scanner.OUT_OF_ORDER] and not (counts[scanner.ROWS] and interleaved > _STRAY_FOREIGN_ROWS)


class PageviewReader:
    def __init__(self, file: Bzip2File, project: str, days: int, access: Iterable[str] = ()) -> None:
        """Prepare to read. `days` is the month's length, or 1 for a daily file. No `access` means all methods."""
        self.file = file
        self.report = ScanReport(np.zeros((len(ACCESS_METHODS), days), np.int64))
        self._prefix = prefix_words([f"{project} "]), len(project) + 1
        self._letters = scanner.HOURS if days == 1 else days
        self._kept = np.isin(ACCESS_METHODS, list(access) or ACCESS_METHODS)

    def scan(
        self,
        span: Block,
        work: Callable[[ViewRows], Result],
        threads: int,
        advance: Advance = ignore_progress,
        *,
        expect_order: bool = True,
    ) -> Generator[Result, None, None]:
        """Apply `work`, on several threads, to each batch of the wiki's rows, and yield in order.

        In a sorted file all the rows of a title, `-` aside, are in one batch. `report` is complete afterwards.
        """
        self.report = ScanReport(np.zeros_like(self.report.totals))

        def scan_chunk(text: Array) -> tuple[Result, Array, Array, list[str]]:
            rows, totals, tally = self._scan(text)
            faults = (scanner.UNREADABLE, scanner.MISCOUNTED)
            return (
                work(rows),
                totals,
                tally,
                [_line_at(text, tally[kind + 1]) for kind in faults if tally[kind]],
            )

        chunks = self._chunks(self.file.decode(span, threads, advance), span.start == self.file.whole.start)
        any_text = False
        for result, totals, tally, examples in ordered_map(scan_chunk, chunks, threads):
            self.report.totals += totals
            if not self.report.add(tally, examples) and expect_order:
                raise DisorderError
            any_text = True
            yield result
        if not self.report.rows and (self.report.unreadable_lines or (any_text and not self.report.foreign_rows)):
            example = f", such as {self.report.examples[0]!r}" if self.report.examples else ""
            raise DamagedFileError(self.file.file.name, f"its lines are not pageview_complete rows{example}")

    def _scan(self, text: Array) -> tuple[ViewRows, Array, Array]:
        table = np.empty((scanner.TABLE_SIZE, len(text) // _SHORTEST_ROW + 1), np.int64)
        cells = np.empty(len(text), np.uint16)
        totals, tally = np.zeros_like(self.report.totals), np.zeros(scanner.TALLY_SIZE, np.int64)
        scanner.scan_rows(text, *self._prefix, self._letters, self._kept, table, cells, totals, tally)
        count = tally[scanner.ROWS]
        starts, ends, page_ids, views = table[: scanner.CELL_OFFSET, :count]
        offsets = table[scanner.CELL_OFFSET, : count + 1]
        return ViewRows(text, starts, ends, page_ids, views, offsets, cells[: offsets[-1]]), totals, tally

    def _chunks(self, batches: Iterator[list[bytes]], from_file_start: bool) -> Iterator[Array]:
        """Yield the text in chunks that end between titles."""
        rest = b""
        for decoded in batches:
            if not from_file_start:  # The tail of an earlier wiki's row could pass for the start of ours.
                decoded[0], from_file_start = decoded[0].partition(b"\n")[2], True
            tail = b"".join(decoded[-2:])
            cut = _last_title_start(tail, max(0, len(tail) - _TAIL_BYTES))
            head = [rest, *decoded[:-2]]
            if not cut:
                tail, head = b"".join([rest, *decoded]), []
                cut = _last_title_start(tail, 0)
            if cut:
                yield padded(*head, memoryview(tail)[:cut])
            rest = tail[cut:]
            if len(rest) > MAX_TITLE_GROUP_BYTES:
                raise DamagedFileError(
                    self.file.file.name,
                    f"one line, or the rows of one title, pass the limit of {MAX_TITLE_GROUP_BYTES >> 20} MB: "
                    f"{rest[:60]!r}",
                )
        if rest:
            yield padded(rest, b"\n")


def _last_title_start(text: bytes, search_from: int) -> int:
    """Find where the rows of the last title begin; 0 if they may begin before the text that was searched."""
    last_row = _LAST_ROW.match(text, max(0, len(text) - _TAIL_BYTES))
    if last_row is None:
        return 0
    if last_row[1].endswith(_NO_TITLE):  # It has a row for each of millions of ids, and they may be parted.
        return last_row.start(1) + 1
    first = text.find(last_row[1], search_from)
    row_before = text.rfind(b"\n", search_from, first)
    return first + 1 if row_before >= 0 and not text.startswith(last_row[1][1:]) else 0


def _line_at(text: Array, position: int) -> str:
    return text[position : position + 120].tobytes().partition(b"\n")[0].decode(errors="replace")
