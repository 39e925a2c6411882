"""One pageview_complete file to one stored file. This is the unit of work, on a laptop and on a cluster."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wiki_attention.base.errors import DamagedFileError
from wiki_attention.base.memory import memory_for_dump
from wiki_attention.base.reporter import Advance, ignore_progress
from wiki_attention.base.resources import Resources
from wiki_attention.formats.bzip2 import Bzip2File
from wiki_attention.formats.pageview_complete import DisorderError, PageviewReader, ScanReport
from wiki_attention.formats.pageview_seek import find_wiki
from wiki_attention.formats.view_rows import ACCESS_METHODS
from wiki_attention.sources.source import describe
from wiki_attention.sources.view_files import ViewDump
from wiki_attention.store.view_file import ViewFileInfo
from wiki_attention.store.view_records import PackedRecords, pack_records
from wiki_attention.store.view_writer import ViewWriter

_SHARE_OF_TIME_READING = 0.8

_pack = functools.partial(pack_records, in_order=True)


def ingest_file(
    dump: ViewDump,
    target: Path,
    project: str,
    access: tuple[str, ...],
    resources: Resources,
    advance: Advance = ignore_progress,
) -> None:
    """Read a wiki's rows from a dump, and write them to `target`. `advance` is told fractions that add up to 1."""
    file = Bzip2File(dump.file)
    reader = PageviewReader(file, project, len(dump.days), access)
    span = find_wiki(file, project, resources.workers)
    resources = memory_for_dump((span.end - span.start) / 8, has_ids=dump.has_ids).fit_threads(resources)

    def store(batches: Iterator[PackedRecords]) -> None:
        with ViewWriter(dump.days, resources) as writer:
            for records in batches:
                writer.add(records)
            totals = dict(zip(ACCESS_METHODS, reader.report.totals.tolist(), strict=True))
            inputs, lines, faults = [describe(dump.file)], reader.report.rows, _faults(reader.report)
            info = ViewFileInfo(project, dump.agent, list(access), str(dump.days[0]), inputs, totals, lines, faults)
            try:
                writer.write(target, info, lambda part: advance(part * (1 - _SHARE_OF_TIME_READING)))
            except OverflowError as error:
                raise DamagedFileError(dump.file.name, str(error)) from None

    per_byte = _SHARE_OF_TIME_READING * 8 / (span.end - span.start)
    try:
        store(reader.scan(span, _pack, resources.workers, lambda size: advance(size * per_byte)))
    except DisorderError:
        from wiki_attention.formats.view_sort import as_batch, sorted_by_title

        batches = reader.scan(file.whole, as_batch, resources.workers, expect_order=False)
        store(map(_pack, sorted_by_title(batches, resources)))


def _faults(report: ScanReport) -> dict[str, Any]:
    names = ("unreadable_lines", "miscounted_rows", "miscounted_views", "rejoined_rows", "examples")
    return {name: getattr(report, name) for name in names if getattr(report, name)}
