"""One pageview_complete file to one stored file. This is the unit of work, on a laptop and on a cluster."""

import functools
from collections.abc import Iterator
from contextlib import ExitStack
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
from wiki_attention.store.view_writer import ViewWriter, Watch, ignore_rows

_SHARE_OF_TIME_READING = 0.8

_pack = functools.partial(pack_records, in_order=True)


class ReadDump:
    """A wiki's rows, read from a dump and waiting on disk. `advance` is told fractions that add up to 1."""

    def __init__(
        self,
        dump: ViewDump,
        project: str,
        access: tuple[str, ...],
        resources: Resources,
        advance: Advance = ignore_progress,
    ) -> None:
        self._dump, self._advance, file = dump, advance, Bzip2File(dump.file)
        reader = PageviewReader(file, project, len(dump.days), access)
        span = find_wiki(file, project, resources.workers)
        resources = memory_for_dump((span.end - span.start) / 8, has_ids=dump.has_ids).fit_threads(resources)

        def gather(batches: Iterator[PackedRecords]) -> ViewWriter:
            with ExitStack() as on_error:
                writer = on_error.enter_context(ViewWriter(dump.days, resources))
                for records in batches:
                    writer.add(records)
                on_error.pop_all()
            return writer

        per_byte = _SHARE_OF_TIME_READING * 8 / (span.end - span.start)
        try:
            self._writer = gather(reader.scan(span, _pack, resources.workers, lambda size: advance(size * per_byte)))
        except DisorderError:
            from wiki_attention.formats.view_sort import as_batch, sorted_by_title

            batches = reader.scan(file.whole, as_batch, resources.workers, expect_order=False)
            self._writer = gather(map(_pack, sorted_by_title(batches, resources)))
        totals = dict(zip(ACCESS_METHODS, reader.report.totals.tolist(), strict=True))
        inputs, lines, faults = [describe(dump.file)], reader.report.rows, _faults(reader.report)
        self._info = ViewFileInfo(project, dump.agent, list(access), str(dump.days[0]), inputs, totals, lines, faults)

    def write(self, target: Path, watch: Watch = ignore_rows) -> None:
        """Write the stored file, and let go of the rows."""
        with self._writer as writer:
            try:
                writer.write(target, self._info, lambda part: self._advance(part * (1 - _SHARE_OF_TIME_READING)), watch)
            except OverflowError as error:
                raise DamagedFileError(self._dump.file.name, str(error)) from None


def _faults(report: ScanReport) -> dict[str, Any]:
    names = ("unreadable_lines", "miscounted_rows", "miscounted_views", "rejoined_rows", "examples")
    return {name: getattr(report, name) for name in names if getattr(report, name)}
