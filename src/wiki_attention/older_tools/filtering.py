"""`pagecounts filter`: each hour's views of some pages."""

import functools
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa

from wiki_attention.base.arguments import PathLike
from wiki_attention.base.arrays import text_buffers
from wiki_attention.base.dates import DateLike, parse_range
from wiki_attention.base.errors import Failures, UsageError, WikiAttentionError
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.base.reporter import Reporter
from wiki_attention.base.resources import Resources
from wiki_attention.formats.count_lines import write_lines
from wiki_attention.formats.hourly import HourReader, HourReport
from wiki_attention.formats.hourly_codes import namespaces_of
from wiki_attention.formats.namespaces import Namespaces
from wiki_attention.formats.scanning import title_keys
from wiki_attention.formats.title_spans import normal_keys
from wiki_attention.formats.title_stems import StemFilter, title_stems
from wiki_attention.ingest.hourly_choice import MISSING
from wiki_attention.older_tools.filtered_folder import FilteredFolder, FilterRecord
from wiki_attention.older_tools.hours import Coverage, Fetch, codes_of
from wiki_attention.older_tools.job import LOGGER, WHOLE_MACHINE, check_output
from wiki_attention.older_tools.names import Names, PageFinder, number_pages, read_names
from wiki_attention.older_tools.redirect_map import RedirectMap
from wiki_attention.sources.hourly_files import RAW, Hour, by_hour, in_folder, published, span_of_days
from wiki_attention.store.lookups import NOT_FOUND, KeyIndex


def filter_files(
    names: PathLike,
    files: PathLike,
    out: PathLike,
    project: str = "en",
    *,
    start: DateLike | None = None,
    end: DateLike | None = None,
    desktop: bool = False,
    redirects: PathLike | None = None,
    dataset: str = RAW,
    totals: PathLike | None = None,
    reporter: Reporter = LOGGER,
    resources: Resources = WHOLE_MACHINE,
) -> None:
    """Write to the folder `out`, for each hourly file, one of lines `name views`. With `totals`, write those too.

    `files` is a folder, or the URL of a server whose files of `dataset` are fetched, read and removed in turn.
    """
    first, last = parse_range(start, end, latest=lambda: _latest_day(str(files)))
    check_output(totals, names, redirects)
    namespaces, failures = namespaces_of(project), Failures()
    listed = read_names(Path(names), project, reporter)
    folded = RedirectMap(redirects, reporter, namespaces) if redirects else None
    page_filter = _PageFilter(listed, folded, codes_of(project, desktop), namespaces)
    if shared := len(listed.titles) - page_filter.page_count:
        reporter.warn(f"names that stand for the same page as an earlier one, and get the same views: {shared:,}")

    with _opened(str(files), Path(out), dataset, first, last, failures, reporter) as (hours, fetch):
        asked = span_of_days(first or hours[0].day, last or hours[-1].day)
        span = (asked[0] if first else hours[0].end), (asked[-1] if last else hours[-1].end)
        record = FilterRecord(project, listed.plain, listed.quoted, page_filter.labels, page_filter.rule)
        record.span, record.with_redirects = list(map(str, span)), bool(redirects)
        folder, coverage = FilteredFolder(Path(out), record, hours), Coverage(hours, reporter, *span)
        unread = folder.unfinished(hours)
        if done := len(hours) - len(unread):
            reporter.note(f"Hours filtered already: {done:,}")
        try:
            with failures.collect():
                for hour, file, lines in coverage.read(unread, page_filter.read, resources.workers, fetch):
                    folder.write(hour, file, lines)
        finally:
            folder.save()
    if totals:  # They name the missing hours themselves.
        coverage.findings = [finding for finding in coverage.findings if finding.problem != MISSING]
    coverage.report(page_filter.codes, failures)
    if totals:
        from wiki_attention.older_tools.totals import write_totals

        with failures.collect():
            write_totals(out, totals, reporter=reporter, resources=resources)
    failures.raise_any()


def _latest_day(files: str) -> date:
    if "://" in files:
        raise UsageError("`latest` needs a folder of files; with a server, give a date or `yesterday`")
    return by_hour(in_folder(Path(files)))[-1].day


class _PageFilter:
    """Picks the views of the listed pages out of an hourly file."""

    def __init__(
        self, names: Names, redirects: RedirectMap | None, codes: tuple[str, ...], namespaces: Namespaces
    ) -> None:
        self.codes, self._namespaces = codes, namespaces
        titles = pa.array(names.titles, pa.string())
        pages, page_of_name = number_pages(redirects.fold(titles) if redirects else titles)
        keys, stems, numbers = title_keys(pages), title_stems(pages), np.arange(len(pages))
        if redirects:
            targets = KeyIndex.build(keys).find(redirects.target_keys)
            keys = np.append(keys, redirects.source_keys[targets != NOT_FOUND])
            stems = np.append(stems, redirects.source_stems[targets != NOT_FOUND], axis=0)
            numbers = np.append(numbers, targets[targets != NOT_FOUND])
        labels = pa.array(names.quoted, pa.string()).take(np.unique(page_of_name, return_index=True)[1])
        self._stems = StemFilter(stems)
        self._finder, self._label_text = PageFinder(keys, numbers), text_buffers(labels)
        self.page_count, self.labels = len(pages), labels.take(page_of_name).to_pylist()
        self.rule = fingerprint(codes, self.labels, hashlib.sha256(keys.tobytes() + numbers.tobytes()).hexdigest())

    def read(self, path: Path, name: str) -> tuple[bytes, HourReport]:
        reader, totals = HourReader(path, name, self.codes), np.zeros(self.page_count, np.int64)
        for text, starts, ends, views, _ in reader:
            rows = self._stems.candidates(text, starts, ends)
            self._finder.add(normal_keys(text, starts[rows], ends[rows], self._namespaces), views[rows], totals)
        (text, offsets), seen = self._label_text, np.flatnonzero(totals)
        return write_lines(text, offsets[seen], offsets[seen + 1], totals[seen]), reader.report


@contextmanager
def _opened(
    files: str, out: Path, dataset: str, first: date | None, last: date | None, failures: Failures, reporter: Reporter
) -> Iterator[tuple[list[Hour], Fetch]]:
    """Yield the hours to read, and what brings their files to disk."""
    if "://" not in files:
        yield by_hour(in_folder(Path(files), first, last)), iter
        return
    if not (first and last):
        raise UsageError("say which days to fetch, with --start and --end")
    from wiki_attention.older_tools.downloads import describe_size, open_servers
    from wiki_attention.sources.hourly_transfer import Transfer

    scratch = out / ".fetched"
    with open_servers([files], out, reporter) as (source,):
        if not (listed := published(source, dataset, first, last)):
            raise WikiAttentionError(f"{source.name} lists no file under other/{dataset}/ for {first} to {last}")
        reporter.note(f"The server has {describe_size(listed)} for those days")
        yield by_hour(listed), functools.partial(Transfer(source, scratch, failures).hours, keep=False)
    with suppress(OSError):
        scratch.rmdir()
