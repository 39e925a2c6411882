"""Compact records of views, which stand between a dump sorted by title and a store sorted by page id.

A record is a run of 16-bit words: a header, the cleaned title, and cells as in `view_rows`.
"""

from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array, offsets_of, run_starts
from wiki_attention.base.jit import helper, kernel
from wiki_attention.formats.scanning import byte_at, copy_span, join_spans, spans_equal
from wiki_attention.formats.titles import UNKNOWN_TITLE, clean_title, title_key
from wiki_attention.formats.view_rows import MAX_COUNT, NO_ID, ViewRows, read_cell

# A page's title has 255 bytes at most. A longer one names no page, so its start is enough to keep.
MAX_TITLE_BYTES = 2000

# Ids fall in buckets by their high bits. Titles without an id follow them, by their hash.
FIRST_TITLE_BUCKET = 2**15
BUCKETS = FIRST_TITLE_BUCKET + 2**12
_ID_SHIFT, _HASH_SHIFT = 17, np.uint64(40)

_ID, _VIEWS, _CELL_COUNT, _TITLE_BYTES, _HEADER = 0, 2, 4, 6, 7
_UNKNOWN, _UNDERSCORE = ord(UNKNOWN_TITLE), ord("_")
_NEEDS_CLEANING = np.array([byte >= 128 or byte in b"%# " for byte in range(256)])


class PackedRecords(NamedTuple):
    """Records in order of bucket. Bucket `buckets[n]` has `counts[n]` of them, from byte `offsets[n]`."""

    content: Array
    buckets: Array
    counts: Array
    offsets: Array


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
    """`clean_title`, after a quick look: nine titles in ten are clean already."""
    end = min(end, start + MAX_TITLE_BYTES)
    previous, dirty = _UNDERSCORE, byte_at(text, start) == 58
    for at in range(end - start):
        byte = byte_at(text, start + at)
        dirty |= _NEEDS_CLEANING[byte] | ((byte == _UNDERSCORE) & (previous == _UNDERSCORE))
        out[np.uint64(at)] = previous = byte
    length = clean_title(text, start, end, out, 0) if dirty or previous == _UNDERSCORE else end - start
    if length == 0:
        out[0] = _UNKNOWN
    return max(length, 1)


@helper
def _sort_by_id(order: Array, first: int, last: int, page_ids: Array) -> None:
    """A Shell sort: most titles have three rows, but a few have a great many."""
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
def _lend_ids(order: Array, first: int, last: int, page_ids: Array, views: Array) -> None:
    """Give a title's rows without an id the id with most views under that title, and order them by id."""
    _sort_by_id(order, first, last, page_ids)
    if page_ids[order[first]] != NO_ID or page_ids[order[last - 1]] == NO_ID:
        return
    best_id, best_views, running = NO_ID, -1, 0
    for at in range(first, last):
        page_id = page_ids[order[at]]
        running = views[order[at]] + (running if at > first and page_id == page_ids[order[at - 1]] else 0)
        if page_id != NO_ID and running > best_views:
            best_id, best_views = page_id, running
    for row in range(first, last):
        if page_ids[row] == NO_ID:
            page_ids[row] = best_id
    _sort_by_id(order, first, last, page_ids)


@kernel
def _pack(rows: ViewRows, order: Array, title: Array, words: Array, raw: Array, ends: Array, buckets: Array) -> int:
    """Write one record for each title and id. `raw` is `words` seen as bytes."""
    text, starts, title_ends, page_ids, views, cell_offsets, cells = rows
    first, count, at = 0, 0, 0
    while first < len(starts):
        start, end, last = starts[first], title_ends[first], first + 1
        while last < len(starts) and spans_equal(text, start, end, starts[last], title_ends[last]):
            last += 1
        if end == start or (end == start + 1 and text[start] == _UNKNOWN):
            for row in range(first, last):
                page_ids[row] = NO_ID
        _lend_ids(order, first, last, page_ids, views)
        length = _clean(text, start, end, title)

        while first < last:
            page_id, total = page_ids[order[first]], 0
            cell = first_cell = at + _HEADER + (length + 1) // 2
            while first < last and page_ids[order[first]] == page_id:
                row = order[first]
                cell = copy_span(cells, cell_offsets[row], cell_offsets[row + 1], words, cell)
                total, first = total + views[row], first + 1
            if cell == first_cell:
                continue
            _put(words, at + _ID, page_id)
            _put(words, at + _VIEWS, min(total, MAX_COUNT))
            _put(words, at + _CELL_COUNT, cell - first_cell)
            words[at + _TITLE_BYTES] = length
            copy_span(title, 0, length, raw, 2 * (at + _HEADER))
            if page_id == NO_ID:
                scattered = np.int64(title_key(title, 0, length, 0) >> _HASH_SHIFT)
                buckets[count] = FIRST_TITLE_BUCKET + scattered % (BUCKETS - FIRST_TITLE_BUCKET)
            else:
                buckets[count] = page_id >> _ID_SHIFT
            at = cell
            count += 1
            ends[count] = 2 * at
    return count


def pack_records(rows: ViewRows) -> PackedRecords:
    """Rows of one title must be adjacent for those without an id to be lent one. Changes `rows.page_ids`."""
    size = len(rows.page_ids)
    title_bytes = int((rows.title_ends - rows.title_starts).sum())
    words = np.empty((_HEADER + 1) * size + title_bytes + len(rows.cells), np.uint16)
    bounds, buckets = np.zeros(size + 1, np.int64), np.empty(size, np.uint16)
    scratch = np.empty(3 * MAX_TITLE_BYTES, np.uint8)
    count = _pack(rows, np.arange(size), scratch, words, words.view(np.uint8), bounds, buckets)

    order = np.argsort(buckets[:count], kind="stable")
    content, offsets = join_spans(words.view(np.uint8), bounds[order], bounds[order + 1])
    in_order = buckets[order]
    firsts = np.append(run_starts(in_order), count)
    return PackedRecords(content, in_order[firsts[:-1]], np.diff(firsts), offsets[firsts])


@kernel
def _index(words: Array, table: Array) -> None:
    at = 0
    for record in range(table.shape[1]):
        length = words[at + _TITLE_BYTES] + 0
        first_cell = at + _HEADER + (length + 1) // 2
        table[0, record], table[1, record] = _get(words, at + _ID), _get(words, at + _VIEWS)
        table[2, record], table[3, record] = 2 * (at + _HEADER), 2 * (at + _HEADER) + length
        at = first_cell + _get(words, at + _CELL_COUNT)
        table[4, record], table[5, record] = first_cell, at


def index_records(content: Array, count: int) -> RecordIndex:
    table = np.empty((len(RecordIndex._fields), count), np.int64)
    _index(content.view(np.uint16), table)
    return RecordIndex(*table)


class PageCounts(NamedTuple):
    """What `sum_records` makes: for each page, in the order asked for."""

    counts: Array  # By day, then page.
    desktop: Array
    is_busy: Array
    busy_desktop: Array  # By busy page, then day.
    best_record: Array  # The one with most views, whose title stands for the page.


@kernel
def _sum(
    words: Array, index: RecordIndex, order: Array, firsts: Array, lasts: Array, busy: int, out: PageCounts
) -> bool:
    busy_pages = 0
    for page in range(len(firsts)):
        best, desktop, peak = order[firsts[page]], 0, 0
        for member in range(firsts[page], lasts[page]):
            record = order[member]
            best = record if index.views[record] > index.views[best] else best
            at = index.cell_starts[record]
            while at < index.cell_ends[record]:
                day, is_desktop, count, at = read_cell(words, at)
                total = out.counts[np.uint64(day), np.uint64(page)] + count
                out.counts[np.uint64(day), np.uint64(page)] = total
                desktop, peak = desktop + is_desktop * count, max(peak, total)
        if peak > MAX_COUNT:
            return False
        out.best_record[page], out.desktop[page], out.is_busy[page] = best, desktop, peak >= busy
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
    """Page `n` is the sum of the records `order[firsts[n]:lasts[n]]`. It is busy if a day has `busy_views`."""
    pages = len(firsts)
    running = offsets_of(index.views[order])
    could_be_busy = np.count_nonzero(running[lasts] - running[firsts] >= busy_views)
    out = PageCounts(
        np.zeros((days, pages), np.uint32),
        np.empty(pages, np.int64),
        np.empty(pages, np.bool_),
        np.zeros((could_be_busy, days), np.uint32),
        np.empty(pages, np.int64),
    )
    if not _sum(content.view(np.uint16), index, order, firsts, lasts, busy_views, out):
        raise OverflowError(f"a page has more than the limit of {MAX_COUNT:,} views in one day")
    return out._replace(busy_desktop=out.busy_desktop[: np.count_nonzero(out.is_busy)])
