"""The compiled scanner for SNAP's edit history, whose records are 13 tagged lines and an empty one."""

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.jit import helper, kernel
from wiki_attention.formats.scanning import (
    LINE_FEED,
    PADDING,
    SPACE,
    byte_at,
    copy_span,
    find_stop,
    line_end,
    prefix_words,
    read_number,
    starts_with,
)

TAGS = (
    "REVISION", "CATEGORY", "IMAGE", "MAIN", "TALK", "USER", "USER_TALK", "OTHER", "EXTERNAL", "TEMPLATE", "COMMENT",
    "MINOR", "TEXTDATA",
)  # fmt: skip
_REVISION, _MINOR, _TEXTDATA = map(TAGS.index, ("REVISION", "MINOR", "TEXTDATA"))

# A fault below len(TAGS) says that the line with that tag is not in its place.
_BAD_REVISION, _BAD_MINOR, _BAD_TEXTDATA, _STRAY_TEXT = range(len(TAGS), len(TAGS) + 4)
FAULTS = (
    *(f"a {tag} line should be here" for tag in TAGS),
    "REVISION should be followed by article id, revision id, title, time, user name and user id",
    "MINOR should be 0 or 1",
    "TEXTDATA should be a number",
    "the record should have ended",
)
_NO_FAULT = -1

_TAB, _RETURN, _ZERO, _ONE = b"\t\r01"
_TAG_LENGTHS = np.array([len(tag) for tag in TAGS])
_TAG_WORDS = prefix_words(TAGS)
# For each number of `2006-08-28T14:11:16Z`: its digits, its least and greatest value, and the byte after it.
_TIME_PARTS = np.array([(4, 1, 9999), (2, 1, 12), (2, 1, 31), (2, 0, 23), (2, 0, 59), (2, 0, 59)])
_TIME_MARKS = np.frombuffer(b"--T::Z", np.uint8).copy()
_MONTH_DAYS = np.array([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])


@helper
def _has_tag(text: Array, at: int, tag: int) -> bool:
    return starts_with(text, at, _TAG_WORDS, tag) and byte_at(text, at + _TAG_LENGTHS[tag]) <= SPACE


@helper
def _time_end(text: Array, at: int) -> int:
    """Find where a timestamp ends, or give -1 if it is none."""
    year, month = 0, 0
    for part in range(len(_TIME_MARKS)):
        value, end = read_number(text, at)
        greatest = _TIME_PARTS[part, 2]
        if part == 2:
            greatest = _MONTH_DAYS[month] + (month == 2 and year % 4 == 0 and (year % 100 != 0 or year % 400 == 0))
        is_in_range = _TIME_PARTS[part, 1] <= value <= greatest
        if not is_in_range or end - at != _TIME_PARTS[part, 0] or byte_at(text, end) != _TIME_MARKS[part]:
            return -1
        year, month, at = (value if part == 0 else year), (value if part == 1 else month), end + 1
    return at


@helper
def _split_revision(text: Array, start: int, end: int, out: Array, at: int) -> bool:
    """Tell whether these are six fields. In their copy at `out[at:]`, the spaces between them become tabs."""
    first = start
    for field in range(5):
        stop = find_stop(text, start, SPACE, _TAB)
        value, number_end = read_number(text, start)
        if stop >= end or (field < 2 and (value < 0 or number_end != stop)):
            return False
        if field == 3 and _time_end(text, start) != stop:
            return False
        out[at + stop - first], start = _TAB, stop + 1
    return find_stop(text, start, SPACE, _TAB) >= end


@helper
def _copy_line(text: Array, start: int, out: Array, at: int) -> tuple[int, int]:
    """Copy the rest of a line, with spaces for tabs. Gives its end, less a carriage return, and the next line."""
    stop = start - 1
    while True:
        piece, stop = stop + 1, find_stop(text, stop + 1, _TAB, _RETURN)
        at = copy_span(text, piece, stop, out, at)
        if byte_at(text, stop) == LINE_FEED:
            return stop, stop + 1
        if byte_at(text, stop) == _RETURN and byte_at(text, stop + 1) == LINE_FEED:
            return stop, stop + 2
        out[at], at = SPACE, at + 1


@helper
def _check(text: Array, tag: int, start: int, end: int, out: Array, at: int) -> int:
    if tag == _REVISION and not _split_revision(text, start, end, out, at):
        return _BAD_REVISION
    if tag == _MINOR and not (end == start + 1 and _ZERO <= byte_at(text, start) <= _ONE):
        return _BAD_MINOR
    if tag == _TEXTDATA:
        value, stop = read_number(text, start)
        return _BAD_TEXTDATA if value < 0 or stop != end else _NO_FAULT
    return _NO_FAULT


@kernel
def scan_records(text: Array, out: Array, faults: Array) -> tuple[int, int, int, int]:
    """Write a line of 18 fields for each whole record, and into `faults` the line, from 0, and fault of each other.

    Gives the number of bytes written, records written, lines read and faults.
    """
    at, written, records, line, fault_count = 0, 0, 0, 0, 0
    is_skipping, has_just_ended = False, False
    while at < len(text) - PADDING:
        fault = _NO_FAULT
        if _has_tag(text, at, _REVISION):
            cursor, is_skipping = written, False
            for tag in range(len(_TAG_LENGTHS)):
                if not _has_tag(text, at, tag):
                    fault = tag
                    break
                start = at + _TAG_LENGTHS[tag]
                start += byte_at(text, start) == SPACE
                end, after = _copy_line(text, start, out, cursor)
                fault = _check(text, tag, start, end, out, cursor)
                at, line, cursor = after, line + 1, cursor + end - start + 1
                out[np.uint64(cursor - 1)] = LINE_FEED if tag == _TEXTDATA else _TAB
                if fault != _NO_FAULT:
                    break
            if fault == _NO_FAULT:
                written, records = cursor, records + 1
            has_just_ended = fault == _NO_FAULT
        else:
            end = line_end(text, at)
            if not is_skipping and end - at > (byte_at(text, at) == _RETURN):
                fault = _STRAY_TEXT if has_just_ended else _REVISION
            at, line, has_just_ended = end + 1, line + 1, False
        if fault != _NO_FAULT:
            # A line that is out of place has not been read yet; any other has.
            faults[fault_count, 0], faults[fault_count, 1] = line - (not _REVISION < fault <= _TEXTDATA), fault
            fault_count, is_skipping = fault_count + 1, True
    return written, records, line, fault_count
