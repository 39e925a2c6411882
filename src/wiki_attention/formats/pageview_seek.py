"""Finding a wiki or a title in a pageview_complete file, which is sorted by both, without reading the rest."""

import functools
import itertools
import math
import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from wiki_attention.base.resources import ordered_map
from wiki_attention.formats.bzip2 import Bzip2File
from wiki_attention.formats.bzip2_blocks import Block

PROJECT_CODE = rb"(?:[a-z0-9-]+\.wik[a-z]+|wiki[a-z]+|mediawiki)"

_ROW = re.compile(rb"\n(" + PROJECT_CODE + rb") ([^ \n]*) (?:\w+ )?(?:desktop|mobile-web|mobile-app) \d")
# A search stops when another probe would cost as many bytes as it could save.
_CLOSE_ENOUGH_BYTES = 2**19
_SAMPLES, _SAMPLE_BYTES = 24, 2048
_ENOUGH_ROWS = 15
_TAIL_BYTES = 2**14
_MAX_PROBE_BLOCKS = 8
# Old files have titles with line breaks, and the rest of such a title can look like any wiki's row.
_STRAY_ROWS = 2
_ESCAPED = re.compile(rb'\\(["\\])')


class Row(NamedTuple):
    project: bytes
    title: bytes


@dataclass(frozen=True)
class Probe:
    """Some blocks, and rows sampled evenly from them."""

    span: Block
    rows: list[Row]

    @property
    def projects(self) -> list[bytes]:
        return [row.project for row in self.rows]

    @property
    def middle(self) -> Row:
        return sorted(self.rows)[len(self.rows) // 2]

    @property
    def project(self) -> bytes:
        return self.middle.project

    @property
    def is_sorted(self) -> bool:
        return sum(one > following for one, following in itertools.pairwise(self.projects)) <= _STRAY_ROWS

    @property
    def has_sorted_titles(self) -> bool:
        """Whether nearly all rows are in order. The sorts that Wikimedia has used differ on a few odd titles."""
        inversions = sum(one > following for one, following in itertools.pairwise(self.rows))
        return inversions <= _STRAY_ROWS + len(self.rows) // 20


def find_wiki(file: Bzip2File, project: str, threads: int = 1) -> Block:
    """Find the blocks that hold all the wiki's rows: the whole file if it is small or not in order.

    The span starts in a block that is mostly an earlier wiki's and ends in one that is mostly a later
    wiki's, or else at the file's own start or end. That proves both edges.
    """
    if file.file.size <= 2 * _CLOSE_ENOUGH_BYTES:
        return file.whole
    code = project.encode()
    # A survey of the whole file shows disorder that the search, on its one path, would pass by.
    size = file.file.size
    survey = [0, size // 4, size // 2, (size // 2 + size) // 2, size - _CLOSE_ENOUGH_BYTES]
    probes = dict(zip(survey, ordered_map(lambda offset: _probe(file, offset), survey, threads), strict=True))

    def narrow(low: int, high: int, *, ties_go_low: bool | None) -> tuple[int, int]:
        """Bisect for the wiki's first or last row; with None, until any of its rows is hit."""
        while high - low > _CLOSE_ENOUGH_BYTES:
            middle = (low + high) // 2
            if middle not in probes:
                probes[middle] = _probe(file, middle)
            probe = probes[middle]
            if probe and probe.project == code and ties_go_low is None:
                break
            is_low = probe and (probe.project < code or (probe.project == code and ties_go_low))
            low, high = (middle, high) if is_low else (low, middle)
        return low, high

    shared = narrow(0, size, ties_go_low=None)
    list(ordered_map(lambda ties_go_low: narrow(*shared, ties_go_low=ties_go_low), (False, True), threads))

    seen = sorted(filter(None, probes.values()), key=lambda probe: probe.span)
    start = max((probe.span.start for probe in seen if probe.project < code), default=file.whole.start)
    end = min((probe.span.end for probe in seen if probe.project > code), default=file.whole.end)
    in_order = (
        all(probe.is_sorted for probe in seen)
        and all(one.project <= following.project for one, following in itertools.pairwise(seen))
        and all(start <= probe.span.start and probe.span.end <= end for probe in seen if code in probe.projects)
    )
    return Block(start, end) if in_order else file.whole


def find_titles(file: Bzip2File, wanted: Iterable[Row]) -> list[Block] | None:
    """Find for each title the blocks that hold all its rows, as `find_wiki` does. None means a file out of order."""
    probe_at, spans, seen = functools.cache(functools.partial(_probe, file)), [], []
    for row in wanted:
        low, high, (start, end) = 0, file.file.size, file.whole
        while high - low > _CLOSE_ENOUGH_BYTES:
            probe = probe_at(middle := (low + high) // 2)
            low, high = (middle, high) if probe and probe.middle < row else (low, middle)
            if probe:
                seen.append(probe)
                start = probe.span.start if probe.middle < row else start
                end = probe.span.end if probe.middle > row else end
        spans.append(Block(start, end))
    seen.sort(key=lambda probe: probe.span)
    is_sorted = all(one.middle <= following.middle for one, following in itertools.pairwise(seen))
    return spans if is_sorted and all(probe.has_sorted_titles for probe in seen) else None


def bytes_to_find(size: int, titles: int) -> int:
    """Estimate, on the high side, how much of a file `find_titles` and the reading of its spans take."""
    return min(size, titles * _CLOSE_ENOUGH_BYTES * (2 + math.ceil(math.log2(1 + size / _CLOSE_ENOUGH_BYTES))))


def unquoted(title: bytes) -> bytes:
    """Unwrap a title as `scanning.unquote` does. Files are sorted by the titles inside the quotes."""
    is_wrapped = title[:1] == title[-1:] == b'"' and b'\\"' in title[1:-1]
    return _ESCAPED.sub(rb"\1", title[1:-1]) if is_wrapped else title


def last_row(file: Bzip2File) -> Row | None:
    """Give the wiki and title at which a file ends; None if it has no rows."""
    blocks = file.blocks_from(max(0, file.file.size - _CLOSE_ENOUGH_BYTES))
    tail = b"".join([b"\n", *deque((text for _, text in blocks), maxlen=2)])[-_TAIL_BYTES:]
    rows = _ROW.findall(tail)
    return Row(*rows[-1]) if rows else None


def _probe(file: Bzip2File, offset: int) -> Probe | None:
    """Sample the rows that follow an offset, if any. Some encoders write tiny blocks, so it may take several."""
    blocks: list[Block] = []
    rows: list[Row] = []
    for block, text in itertools.islice(file.blocks_from(offset), _MAX_PROBE_BLOCKS):
        blocks.append(block)
        step = max(_SAMPLE_BYTES, len(text) // _SAMPLES)
        for at in range(0, len(text), step):
            rows += (Row(project, unquoted(title)) for project, title in _ROW.findall(text, at, at + _SAMPLE_BYTES))
        if len(rows) >= _ENOUGH_ROWS:
            break
    return Probe(Block(blocks[0].start, blocks[-1].end), rows) if rows else None
