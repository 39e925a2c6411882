"""`pagecounts totals`: the sums of filtered files."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arguments import PathLike
from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import days_between, parse_date
from wiki_attention.base.errors import DamagedFileError, Failures, UsageError
from wiki_attention.base.reporter import Reporter, ignore_progress
from wiki_attention.base.resources import Resources
from wiki_attention.base.wording import counted, some_of
from wiki_attention.formats.count_lines import split_lines
from wiki_attention.formats.hourly import HourReport
from wiki_attention.formats.hourly_codes import namespaces_of
from wiki_attention.formats.namespaces import Namespaces
from wiki_attention.formats.scanning import padded, span_column, title_keys
from wiki_attention.formats.tables import table_writer
from wiki_attention.formats.text_files import open_text
from wiki_attention.ingest.hourly_choice import Finding, missing_hours, read_hours, report_findings
from wiki_attention.older_tools.count_files import CountReader
from wiki_attention.older_tools.filtered_folder import FilterRecord, read_record
from wiki_attention.older_tools.job import LOGGER, WHOLE_MACHINE, check_output, output_stream
from wiki_attention.older_tools.names import PageFinder, number_pages
from wiki_attention.older_tools.redirect_map import RedirectMap, normal_titles
from wiki_attention.sources.hourly_files import HOURS_IN_A_DAY, Hour, HourlyFile, by_hour, day_of, in_folder
from wiki_attention.store.views import DAMAGED_AT_SOURCE, DayStatus

PERIOD_LENGTHS = {"year": len("2008"), "month": len("2008-01"), "day": len("2008-01-01")}

_TOTALS = pa.schema({"names_u": pa.string(), "names_q": pa.string(), "views": pa.int64()})
_BY_PERIOD = pa.schema([("period", pa.string()), *_TOTALS, ("hours", pa.int64()), ("status", pa.string())])


def write_totals(
    folder: PathLike,
    out: PathLike,
    *,
    by: str | None = None,
    redirects: PathLike | None = None,
    reporter: Reporter = LOGGER,
    resources: Resources = WHOLE_MACHINE,
) -> None:
    """Write a row for each name, or for each name and `year`, `month` or `day`. `out` may end in .parquet or .json."""
    if by not in (None, *PERIOD_LENGTHS):
        raise UsageError(f"totals go by {', '.join(PERIOD_LENGTHS)}, not by {by!r}")
    check_output(out, redirects)
    record, failures = read_record(Path(folder)), Failures()
    hours = by_hour(_filtered_files(Path(folder), record))
    ends = [hour.end for hour in hours if hour.end]
    first, last = map(datetime.fromisoformat, record.span) if record else (ends[0], ends[-1])
    findings = list(missing_hours(hours, first, last))
    namespaces = namespaces_of(record.project) if record else Namespaces(capitalised=False)
    folded = RedirectMap(redirects, reporter, namespaces) if redirects else None
    panel = _Panel(record, hours, folded, namespaces, resources.workers)

    ending = Path(out).suffix[1:].lower()
    form = ending if ending in ("parquet", "json") else "csv"
    with output_stream(out) as stream, table_writer(stream, _BY_PERIOD if by else _TOTALS, form) as write:
        if by:
            for table in _period_tables(panel, hours, day_of(first), day_of(last), PERIOD_LENGTHS[by], findings):
                write(table)
        else:
            write(pa.table(panel.sum(hours, findings)[0], _TOTALS))
        report_findings(findings, reporter, failures)
        if not panel.hours_read:
            failures.raise_any()
    if unseen := panel.unseen():
        reporter.warn(f"{counted(len(unseen), 'name')} had no views at all, so check the spelling: {some_of(unseen)}")
    reporter.note(f"Hours summed: {panel.hours_read:,}")
    failures.raise_any()


def _filtered_files(folder: Path, record: FilterRecord | None) -> list[HourlyFile]:
    """List the filtered files; with a record, only those beside it. They may differ in size by any factor."""
    files = [file for file in in_folder(folder, filtered=True) if not (record and "/" in file.path)]
    return [replace(file, usual_size=0) for file in files]


class _Panel:
    """The names, and which lines of the files count for each."""

    def __init__(
        self,
        record: FilterRecord | None,
        hours: list[Hour],
        redirects: RedirectMap | None,
        namespaces: Namespaces,
        threads: int,
    ) -> None:
        self._threads, self.hours_read = threads, 0
        labels = pa.array(record.labels, pa.string()) if record else self._labels_in(hours)
        titles = normal_titles(labels, namespaces)
        pages, self._page_of_name = number_pages(redirects.fold(titles) if redirects else titles)
        if redirects and record and not record.with_redirects:
            _require_kept(title_keys(titles), title_keys(pages), redirects)
        self._finder, self._page_count = PageFinder(title_keys(labels), self._page_of_name), len(pages)
        self._names = {"names_u": record.names_u, "names_q": record.names_q} if record else {}
        self._is_seen = np.zeros(len(pages), np.bool_)
        if not record:
            self._page_of_name = pc.sort_indices(pages).to_numpy()
            plain = pages.take(self._page_of_name).to_pylist()
            self._names = {"names_u": plain, "names_q": list(map(quote, plain))}

    def sum(self, hours: list[Hour], findings: list[Finding]) -> tuple[dict[str, object], int]:
        """Give the columns of `_TOTALS`, and how many hours they cover. With none, the views are null."""
        totals, count = np.zeros(self._page_count, np.int64), 0
        for result in read_hours(hours, _read_counts, self._threads, ignore_progress):
            findings += result.findings
            if result.chosen:
                labels, counts = result.chosen[1]
                self._finder.add(title_keys(labels), counts, totals)
                count += 1
        self.hours_read += count
        self._is_seen |= totals > 0
        views = totals[self._page_of_name] if count else pa.nulls(len(self._page_of_name), pa.int64())
        return {**self._names, "views": views}, count

    def unseen(self) -> list[str]:
        """Give the names that had no view in any hour that was summed."""
        return [self._names["names_u"][row] for row in np.flatnonzero(~self._is_seen[self._page_of_name])]

    def _labels_in(self, hours: list[Hour]) -> pa.Array:
        """Gather the names in files that another tool filtered, which come with no list."""
        labels: set[bytes] = set()
        for result in read_hours(hours, _read_counts, self._threads, ignore_progress):
            labels.update(result.chosen[1][0].view(pa.binary()).to_pylist() if result.chosen else ())
        return pa.array(sorted(labels), pa.binary()).view(pa.string())


def _require_kept(kept: Array, pages: Array, redirects: RedirectMap) -> None:
    """Refuse to sum pages with their redirects if `filter` dropped some of those titles. All go by their keys."""
    needed = np.append(pages, redirects.source_keys[np.isin(redirects.target_keys, pages)])
    if dropped := len(np.setdiff1d(needed, kept)):
        raise UsageError(
            f"the files were filtered by a list that lacks {counted(dropped, 'title')} of these pages, so the totals "
            "could be too low. Leave --redirects out here, and give it to `filter` if you did not."
        )


def _read_counts(path: Path, name: str) -> tuple[tuple[pa.Array, Array], HourReport]:
    with open_text(path, name) as stream:
        reader = CountReader(stream, name, summed=True)
        text = padded(*reader)
    if reader.faults:
        raise DamagedFileError(name, reader.faults[0].args[1])
    starts, title_ends, _, totals = split_lines(text)
    return (span_column(text, starts, title_ends), totals.copy()), HourReport(len(totals), int(totals.sum()))


def _period_tables(
    panel: _Panel, hours: list[Hour], first: date, last: date, length: int, findings: list[Finding]
) -> Iterator[pa.Table]:
    """Yield each period's totals. A period is named by the first `length` characters of its days."""
    of_period = {name: list(group) for name, group in itertools.groupby(hours, lambda hour: str(hour.day)[:length])}
    for period in dict.fromkeys(str(day)[:length] for day in days_between(first, last)):
        columns, count = panel.sum(of_period.get(period, []), findings)
        whole = HOURS_IN_A_DAY * len(days_between(parse_date(period), parse_date(period, end=True)))
        is_whole = count == whole and not any(str(day).startswith(period) for day in DAMAGED_AT_SOURCE)
        status = DayStatus.COMPLETE if is_whole else DayStatus.PARTIAL if count else DayStatus.MISSING
        table = pa.table(columns, _TOTALS)
        constants = {"period": period, "hours": count, "status": status.value}
        yield pa.table(columns | {name: pa.repeat(value, len(table)) for name, value in constants.items()}, _BY_PERIOD)
