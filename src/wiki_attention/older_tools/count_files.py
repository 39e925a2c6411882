"""Getting tidy count lines from files of them, and from the rows of hourly files."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, text_buffers
from wiki_attention.base.errors import DamagedFileError
from wiki_attention.formats.count_lines import SKIPPED, split_lines, tidy_lines, write_lines
from wiki_attention.formats.hourly import HourRows
from wiki_attention.formats.namespaces import Namespaces
from wiki_attention.formats.scanning import Readable, line_chunks, padded, span_column, span_keys
from wiki_attention.formats.title_spans import respell
from wiki_attention.older_tools.job import Text
from wiki_attention.older_tools.redirect_map import RedirectMap, normal_titles

_CHUNK_BYTES = 2**20


class CountReader:
    """Reads a file of lines `title count...`."""

    def __init__(self, stream: Readable, name: object, *, summed: bool) -> None:
        self._stream, self._name, self._summed = stream, name, summed
        self.faults: list[DamagedFileError] = []

    def __iter__(self) -> Iterator[memoryview]:
        """Yield tidy lines. `faults` then tells of any that were left out. If all were, that is raised instead."""
        lines = unreadable = first = written = 0
        for text in line_chunks(self._stream, self._name, _CHUNK_BYTES):
            tidied = tidy_lines(text, summed=self._summed)
            if len(tidied.unreadable):
                first, unreadable = first or lines + int(tidied.unreadable[0]) + 1, unreadable + len(tidied.unreadable)
            lines, written = lines + tidied.lines, written + len(tidied.text)
            yield tidied.text.data
        if unreadable and not written:
            cause = "none of its lines is `title count...`; a whole hourly file is for `filter` or `join -r`"
            raise DamagedFileError(self._name, cause)
        if unreadable:
            cause = f"lines left out, as they are not `title count...`: {unreadable:,}; the first is line {first:,}"
            self.faults.append(DamagedFileError(self._name, cause))


@dataclass(frozen=True)
class Spelling:
    """How titles are written. Both methods give the lines that are still in their file's order, and the others."""

    as_logged: bool
    namespaces: Namespaces
    redirects: RedirectMap | None

    def of_rows(self, rows: HourRows) -> tuple[Text, Text]:
        text, starts, ends, views, _ = rows
        if self.as_logged:
            moved, titles = _not_fit_for_a_line(span_column(text, starts, ends))
        else:
            moved, titles = respell(text, starts, ends, self.namespaces)
        if self.redirects:
            folded, targets = self.redirects.find(span_keys(text, starts, ends))
            is_new = ~np.isin(folded, moved, kind="table")
            moved = np.append(moved, folded[is_new])
            titles = pa.concat_arrays([self.redirects.fold(titles), targets.filter(is_new)])
        moved_text, offsets = text_buffers(titles)
        others = write_lines(moved_text, offsets[:-1], offsets[1:], views[moved])
        views[moved] = SKIPPED
        return write_lines(text, starts, ends, views), others

    def of_lines(self, lines: memoryview) -> tuple[Text, Text]:
        """Fold redirects in earlier results, whose titles are normal already."""
        if not self.redirects or not lines:
            return lines, b""
        text = padded(lines)
        starts, title_ends, ends, _ = split_lines(text)
        titles = normal_titles(span_column(text, starts, title_ends), self.namespaces)
        joined = pc.binary_join_element_wise(self.redirects.fold(titles), span_column(text, title_ends, ends), "")
        content, offsets = text_buffers(joined)
        return b"", content[: offsets[-1]].data


def _not_fit_for_a_line(titles: pa.Array) -> tuple[Array, pa.Array]:
    """Find and mend the titles that hold a blank or are not UTF-8."""
    text, offsets = text_buffers(titles)
    try:
        titles.validate(full=True)
        is_odd = text <= ord(" ")
    except pa.ArrowInvalid:
        is_odd = (text <= ord(" ")) | (text > 127)
    rows = np.unique(np.searchsorted(offsets, np.flatnonzero(is_odd), "right") - 1)
    mended = [_decoded(b"_".join(title.split()) or b"_") for title in titles.view(pa.binary()).take(rows).to_pylist()]
    return rows, pa.array(mended, pa.string())


def _decoded(title: bytes) -> str:
    try:
        return title.decode()
    except UnicodeDecodeError:
        return title.decode("latin-1")
