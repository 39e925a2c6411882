"""Compact records of views, which stand between a dump sorted by title and a store sorted by page id.

A record is a run of 16-bit words: a header, the cleaned title, and cells as in `view_rows`.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, offsets_of, read_only, run_starts, text_buffers
from wiki_attention.base.jit import helper, kernel
from wiki_attention.formats.scanning import AHEAD, copy_span, is_clean, join_spans, prefetch, spans_equal
from wiki_attention.formats.titles import UNKNOWN_TITLE, clean_title, title_key
from wiki_attention.formats.view_rows import MAX_COUNT, NO_ID, ViewRows, put_cell, read_cell

# A page's title has 255 bytes at most. A longer one names no page, so its start is enough to keep.
MAX_TITLE_BYTES = 2000

# Ids fall in buckets by their high bits. The buckets of the records that go by their title follow them.
FIRST_TITLE_BUCKET = 2**15
BUCKETS = 2**16 - 1
_HASH_BUCKETS = np.uint64(2**12)
_DAYS, _LENDER, _NEEDED, _OWN = 32, 0, 1, 2
_ID_SHIFT, _HASH_SHIFT = 17, np.uint64(40)

_ID, _VIEWS, _CELL_COUNT, _TITLE_BYTES, _HEADER = 0, 2, 4, 6, 7
_UNKNOWN, _COLON = f"{UNKNOWN_TITLE}:".encode()


class PackedRecords(NamedTuple):
    """Records in order of bucket. Bucket `buckets[n]` has `counts[n]` of them, from byte `offsets[n]`."""

    content: Array
    buckets: Array
    counts: Array
    offsets: Array


class _Records(NamedTuple):
    """Records as a kernel writes them, one after another."""

    words: Array
    raw: Array  # The same memory, as bytes.
    ends: Array  # In bytes, after a leading 0.
    buckets: Array
    scatter: bool  # Whether those that go by title are spread over buckets by its hash.

    @classmethod
    def empty(cls, most: int, title_and_cell_words: int, scatter: bool) -> "_Records":
        words = np.empty((_HEADER + 1) * most + title_and_cell_words, np.uint16)
        return cls(words, words.view(np.uint8), np.zeros(most + 1, np.int64), np.empty(most, np.uint16), scatter)

    def packed(self, count: int) -> PackedRecords:
        order = np.argsort(self.buckets[:count], kind="stable")
        content, offsets = join_spans(self.raw, self.ends[order], self.ends[order + 1])
        in_order = self.buckets[order]
        firsts = np.append(run_starts(in_order), count)
        return PackedRecords(content, in_order[firsts[:-1]], np.diff(firsts), offsets[firsts])


class RecordIndex(NamedTuple):
    page_ids: Array
    views: Array
    title_starts: Array  # In bytes, as are the ends.
    title_ends: Array
    cell_starts: Array  # In words, as are the ends.
    cell_ends: Array


@helper
def _put(words: Array, at: int, value: int) -> None:
    words[at], words[at + 1] = value & 0xFFFF, value >> 16


@helper
def _get(words: Array, at: int) -> int:
    return words[at] + words[at + 1] * 0x10000


@helper
def _clean(text: Array, start: int, end: int, out: Array) -> int:
    """Write a cleaned title to `out`, and give its length. Nine titles in ten are clean already, and only copied."""
    end = min(end, start + MAX_TITLE_BYTES)
    length = (
        copy_span(text, start, end, out, 0) if is_clean(text, start, end) else clean_title(text, start, end, out, 0)
    )
    if length == 0:
        out[0] = _UNKNOWN
    return max(length, 1)


@helper
def _sort_by_id(order: Array, first: int, last: int, page_ids: Array) -> None:
    """Order a title's rows by id. It is a Shell sort: most have three rows, but a few have a great many."""
    gap = last - first
    while gap > 1:
        gap = max(1, gap * 5 // 11)
        for at in range(first + gap, last):
            row = order[at]
            while at - gap >= first and page_ids[order[at - gap]] > page_ids[row]:
                order[at] = order[at - gap]
                at -= gap
            order[at] = row


@helper
def _add_by_day(cells: Array, start: int, end: int, by_day: Array) -> None:
    while start < end:
        day, _, count, start = read_cell(cells, start)
        by_day[np.uint64(day)] += count


@helper
def _choose_lenders(rows: ViewRows, order: Array, first: int, with_id: int, last: int, days: Array) -> None:
    """Find for each day the id that a title's id-less views take, and put it in `days[_LENDER]`.

    It is the id with most views under the title on that day, provided that it has at least as many as they are.
    `order[first:with_id]` are the rows without an id, and `order[with_id:last]` the others, by id.
    """
    lenders, needed, own = days[_LENDER], days[_NEEDED], days[_OWN]
    for day in range(_DAYS):
        lenders[day] = needed[day] = own[day] = 0
    for at in range(first, last):
        row = order[at]
        _add_by_day(rows.cells, rows.cell_offsets[row], rows.cell_offsets[row + 1], needed if at < with_id else own)
        if at >= with_id and (at + 1 == last or rows.page_ids[order[at + 1]] != rows.page_ids[row]):
            page_id = rows.page_ids[row]
            for day in range(_DAYS):
                wins = own[day] >= needed[day]
                lenders[day] = page_id if wins else lenders[day]
                needed[day] = own[day] + 1 if wins else needed[day]  # Of equal ids, the lowest lends.
                own[day] = 0


@helper
def _copy_lent(rows: ViewRows, row: int, lenders: Array, page_id: int, words: Array, cell: int) -> tuple[int, int]:
    """Copy an id-less row's cells of the days that go to `page_id`. Give the next free word, and their views."""
    at, views = rows.cell_offsets[row], 0
    while at < rows.cell_offsets[row + 1]:
        day, is_desktop, count, at = read_cell(rows.cells, at)
        if lenders[np.uint64(day)] == page_id:
            cell, views = put_cell(words, cell, day, is_desktop != 0, count), views + count
    return cell, views


@helper
def _first_cell(at: int, title_bytes: int) -> int:
    return at + _HEADER + (title_bytes + 1) // 2


@helper
def _finish_record(out: _Records, count: int, end: int, page_id: int, views: int, title: Array, length: int) -> int:
    """Complete the record after the first `count`, whose cells end at word `end`. Give the new count.

    A record without cells is dropped.
    """
    at = out.ends[count] // 2
    if end == _first_cell(at, length):
        return count
    _put(out.words, at + _ID, page_id)
    _put(out.words, at + _VIEWS, min(views, MAX_COUNT))
    _put(out.words, at + _CELL_COUNT, end - _first_cell(at, length))
    out.words[at + _TITLE_BYTES] = length
    by_title = page_id == NO_ID
    for step in range(length):
        out.raw[np.uint64(2 * (at + _HEADER) + step)] = byte = title[np.uint64(step)]
        by_title |= byte == _COLON
    if not by_title:
        out.buckets[count] = page_id >> _ID_SHIFT
    elif out.scatter:
        out.buckets[count] = FIRST_TITLE_BUCKET + (title_key(title, 0, length, 0) >> _HASH_SHIFT) % _HASH_BUCKETS
    else:
        out.buckets[count] = FIRST_TITLE_BUCKET
    out.ends[count + 1] = 2 * end
    return count + 1


@kernel
def _pack(rows: ViewRows, order: Array, title: Array, days: Array, out: _Records) -> int:
    """Write one record for each title and id, and give their number."""
    text, starts, title_ends, page_ids, views, cell_offsets, cells = rows
    first, count = 0, 0
    while first < len(starts):
        start, end, last = starts[first], title_ends[first], first + 1
        while last < len(starts) and spans_equal(text, start, end, starts[last], title_ends[last]):
            last += 1
        if end == start or (end == start + 1 and text[start] == _UNKNOWN):
            for row in range(first, last):
                page_ids[row] = NO_ID
        _sort_by_id(order, first, last, page_ids)
        with_id = first
        while with_id < last and page_ids[order[with_id]] == NO_ID:
            with_id += 1
        lends = first < with_id < last
        if lends:
            _choose_lenders(rows, order, first, with_id, last, days)
        length, at = _clean(text, start, end, title), first
        while at < last:
            page_id, total, cell = page_ids[order[at]], 0, _first_cell(out.ends[count] // 2, length)
            while at < last and page_ids[order[at]] == page_id:
                row, at = order[at], at + 1
                if views[row] and not (lends and page_id == NO_ID):
                    cell = copy_span(cells, cell_offsets[row], cell_offsets[row + 1], out.words, cell)
                    total += views[row]
            for borrower in range(first, with_id if lends else first):
                if views[order[borrower]]:
                    cell, lent = _copy_lent(rows, order[borrower], days[_LENDER], page_id, out.words, cell)
                    total += lent
            count = _finish_record(out, count, cell, page_id, total, title, length)
        first = last
    return count


def pack_records(rows: ViewRows, *, in_order: bool = False) -> PackedRecords:
    """Turn scanned rows into records, lending ids as the rules of counting say. This changes `rows.page_ids`.

    The rows of one title must be adjacent. One whose `views` are 0 is not kept, but its cells can still lend its id.
    With `in_order` the batches are those of one sorted file, whose order is kept because it compresses well.
    """
    size = len(rows.page_ids)
    out = _Records.empty(size, int((rows.title_ends - rows.title_starts).sum()) + len(rows.cells), not in_order)
    title, days = np.empty(3 * MAX_TITLE_BYTES, np.uint8), np.empty((3, _DAYS), np.int64)
    return out.packed(_pack(rows, np.arange(size), title, days, out))


@kernel
def _pack_stored(
    page_ids: Array, text: Array, offsets: Array, columns: Array, counts: Array, desktop: Array, out: _Records
) -> int:
    count = 0
    for row in range(len(page_ids)):
        length, total = offsets[row + 1] - offsets[row], 0
        cell = _first_cell(out.ends[count] // 2, length)
        for day in range(len(columns)):
            views, on_desktop = counts[row, day] + 0, desktop[row, day] + 0  # Adding makes them 64-bit.
            if on_desktop:
                cell = put_cell(out.words, cell, columns[day], True, on_desktop)
            if views > on_desktop:
                cell = put_cell(out.words, cell, columns[day], False, views - on_desktop)
            total += views
        count = _finish_record(out, count, cell, page_ids[row] + 0, total, text[offsets[row] :], length)
    return count


def pack_stored_rows(
    page_ids: Array, titles: pa.ChunkedArray, columns: Array, counts: Array, desktop: Array
) -> PackedRecords:
    """Turn stored rows back into records. `counts` and `desktop` are by row and day, and `columns` numbers the days."""
    text, offsets = text_buffers(titles)
    out = _Records.empty(len(page_ids), len(text) + 6 * int(np.count_nonzero(counts)), True)
    page_ids, text, offsets, counts, desktop = map(read_only, (page_ids, text, offsets, counts, desktop))
    return out.packed(_pack_stored(page_ids, text, offsets, columns, counts, desktop, out))


@kernel
def _index(words: Array, table: Array) -> None:
    at = 0
    for record in range(table.shape[1]):
        length = words[at + _TITLE_BYTES] + 0
        first_cell = _first_cell(at, length)
        table[0, record], table[1, record] = _get(words, at + _ID), _get(words, at + _VIEWS)
        table[2, record], table[3, record] = 2 * (at + _HEADER), 2 * (at + _HEADER) + length
        at = first_cell + _get(words, at + _CELL_COUNT)
        table[4, record], table[5, record] = first_cell, at


def index_records(content: Array, count: int) -> RecordIndex:
    table = np.empty((len(RecordIndex._fields), count), np.int64)
    _index(content.view(np.uint16), table)
    return RecordIndex(*table)


@kernel
def _find_peaks(words: Array, starts: Array, ends: Array, peaks: Array) -> None:
    for record in range(len(peaks)):
        at, peak = starts[record], 0
        while at < ends[record]:
            _, _, count, at = read_cell(words, at)
            peak = max(peak, count)
        peaks[record] = peak


def record_peaks(content: Array, index: RecordIndex) -> Array:
    """Give each record's largest count."""
    peaks = np.empty(len(index.views), np.int64)
    _find_peaks(content.view(np.uint16), index.cell_starts, index.cell_ends, peaks)
    return peaks


class PageCounts(NamedTuple):
    """What `sum_records` makes: for each page, in the order asked for."""

    counts: Array  # By day, then page.
    desktop: Array
    busy_desktop: Array  # By busy page, then day.
    peaks: Array  # The views of each page's highest day.


@kernel
def _sum(
    words: Array, index: RecordIndex, order: Array, firsts: Array, lasts: Array, busy: int, out: PageCounts
) -> bool:
    busy_pages = 0
    for page in range(len(firsts)):
        desktop, peak = 0, 0
        # The records lie scattered, and each step to one would wait for memory.
        last = len(firsts) - 1
        prefetch(order, firsts[min(page + 3 * AHEAD, last)])
        soon = order[firsts[min(page + 2 * AHEAD, last)]]
        prefetch(index.cell_starts, soon)
        prefetch(index.cell_ends, soon)
        next_cells = index.cell_starts[order[firsts[min(page + AHEAD, last)]]]
        prefetch(words, next_cells)
        prefetch(words, next_cells + 32)
        for member in range(firsts[page], lasts[page]):
            record = order[member]
            at = index.cell_starts[record]
            while at < index.cell_ends[record]:
                day, is_desktop, count, at = read_cell(words, at)
                total = out.counts[np.uint64(day), np.uint64(page)] + count
                out.counts[np.uint64(day), np.uint64(page)] = total
                desktop, peak = desktop + is_desktop * count, max(peak, total)
        if peak > MAX_COUNT:
            return False
        out.peaks[page], out.desktop[page] = peak, desktop
        if peak >= busy:
            for member in range(firsts[page], lasts[page]):
                at = index.cell_starts[order[member]]
                while at < index.cell_ends[order[member]]:
                    day, is_desktop, count, at = read_cell(words, at)
                    out.busy_desktop[busy_pages, day] += is_desktop * count
            busy_pages += 1
    return True


def sum_records(
    content: Array, index: RecordIndex, order: Array, firsts: Array, lasts: Array, days: int, busy_views: int
) -> PageCounts:
    """Sum the records `order[firsts[n]:lasts[n]]` into page `n`. A page is busy if a day has `busy_views`."""
    pages = len(firsts)
    running = offsets_of(index.views[order])
    could_be_busy = np.count_nonzero(running[lasts] - running[firsts] >= busy_views)
    out = PageCounts(
        np.zeros((days, pages), np.uint32),
        np.empty(pages, np.int64),
        np.zeros((could_be_busy, days), np.uint32),
        np.empty(pages, np.int64),
    )
    if not _sum(content.view(np.uint16), index, order, firsts, lasts, busy_views, out):
        raise OverflowError(f"a page has more than the limit of {MAX_COUNT:,} views in one day")
    return out._replace(busy_desktop=out.busy_desktop[: np.count_nonzero(out.peaks >= busy_views)])
