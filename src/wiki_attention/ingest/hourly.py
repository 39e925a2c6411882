"""Hourly files into the store: a source's pagecounts-raw from before pageview_complete, or a user's own files."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path

from wiki_attention.base.dates import days_between, describe_days, today
from wiki_attention.base.errors import DamagedFileError, Failures, UsageError
from wiki_attention.formats.hourly import HourReader, HourReport, as_view_rows
from wiki_attention.formats.hourly_codes import project_codes
from wiki_attention.formats.view_rows import ACCESS_METHODS
from wiki_attention.sources import hourly_files, view_files
from wiki_attention.sources.hourly_choice import DAMAGED, Finding, HourRead, missing_hours, read_hours, report_findings
from wiki_attention.sources.hourly_files import DATASETS, HOURS_IN_A_DAY, RAW, Hour, HourlyFile, by_hour, span_of_days
from wiki_attention.sources.hourly_transfer import Transfer
from wiki_attention.sources.source import Source
from wiki_attention.store.view_file import ViewFile, ViewFileInfo
from wiki_attention.store.view_records import PackedRecords, pack_records
from wiki_attention.store.view_writer import ViewWriter
from wiki_attention.workspace import Workspace

AGENT = "user"

# A title is in about this many of a day's files.
_RECORDS_PER_PAGE = 4
_MEMORY_PER_FILE = 400 * 10**6
_DESKTOP, _MOBILE_WEB, _MOBILE_APP = ACCESS_METHODS


def ingest_early_days(workspace: Workspace, source: Source, first: date, last: date) -> list[date]:
    """Read the source's pagecounts-raw for those of the days that precede pageview_complete. Gives the days stored."""
    config = workspace.config
    last = min(last, view_files.FIRST_DAY - timedelta(1))
    if first > last or AGENT not in workspace.views.agents or _DESKTOP not in (config.pageviews.access or [_DESKTOP]):
        return []
    run = _Run(workspace)
    unfinished = [day for day in days_between(first, last) if run.stored_hours(day) < HOURS_IN_A_DAY]
    if not unfinished:
        return []
    hours = by_hour(hourly_files.published(source, RAW, unfinished[0], unfinished[-1]))
    listed = [hour.end for hour in hours if hour.end]
    run.findings += missing_hours(listed, *span_of_days(unfinished[0], unfinished[-1]))
    hours = run.not_yet_stored([hour for hour in hours if run.stored_hours(hour.day) < HOURS_IN_A_DAY])
    transfer = Transfer(source, config.paths.raw / RAW, run.failures)
    return run.store(transfer.hours(hours, keep=config.keep_raw), hours)


def ingest_own_files(workspace: Workspace, folder: Path, first: date | None, last: date | None) -> list[date]:
    """Read the hourly files at any depth of a folder, which is left as it is. Gives the days stored."""
    store = workspace.views
    if AGENT not in store.agents:
        raise UsageError(f"hourly files are stored under the agent `{AGENT}`, which the config does not ask for")
    if (_MOBILE_WEB in store.access) != (_MOBILE_APP in store.access):
        raise UsageError(f"hourly files do not tell {_MOBILE_WEB} from {_MOBILE_APP}; ask for both or for neither")
    run = _Run(workspace)
    hours = by_hour(run.of_one_dataset_a_day(hourly_files.in_folder(folder, first, last)))
    first, last = first or hours[0].day, min(last, today()) if last else hours[-1].day
    run.findings += missing_hours((hour.end for hour in hours if hour.end), *span_of_days(first, last))
    store.remember_sought(first, last)
    unread = run.not_yet_stored(hours)
    if not unread:
        workspace.reporter.note("Views are current")
    return run.store(unread, unread)


class _Run:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.reporter = workspace, workspace.reporter
        self.findings: list[Finding] = []
        self.failures = Failures()
        self._codes = project_codes(workspace.config.project)
        self._stored = {day: file for file in workspace.views.agent_files(AGENT) for day in file.days}
        self._desktop_only: list[date] = []

    def stored_hours(self, day: date) -> int:
        file = self._stored.get(day)
        return 0 if file is None else file.info.hours[0] if file.info.hours else HOURS_IN_A_DAY

    def of_one_dataset_a_day(self, files: list[HourlyFile]) -> Iterator[HourlyFile]:
        """The sets count differently, so a day is made of the one with most hours, or else of the newest."""
        passed_over = defaultdict(list)
        for day, hours in itertools.groupby(by_hour(files), lambda hour: hour.day):
            of_day = [file for hour in hours for file in hour.files]
            counts = Counter(dataset for dataset, _ in {(file.dataset, file.hour) for file in of_day})
            best = max(reversed(DATASETS), key=counts.__getitem__)
            for other in sorted(counts.keys() - {best}):
                passed_over[other, best].append(day)
            yield from (file for file in of_day if file.dataset == best)
        for (other, best), days in passed_over.items():
            self.reporter.warn(f"{describe_days(days)}: the {other} files are left out, and those of {best} count")

    def not_yet_stored(self, hours: list[Hour]) -> list[Hour]:
        """A stored day gives way only to other hourly files, and not to fewer."""
        unread, kept = [], []
        for day, group in itertools.groupby(hours, lambda hour: hour.day):
            of_day, stored = list(group), self._stored.get(day)
            if stored and stored.info.inputs == _inputs(of_day):
                causes = stored.info.faults.get("damaged_files", {})
                damaged = (file for hour in of_day for file in hour.files if file.path in causes)
                self.findings += (Finding(DAMAGED, file.hour, file.name, 1, causes[file.path]) for file in damaged)
            elif stored and (stored.info.hours is None or len(of_day) < self.stored_hours(day)):
                kept.append(day)
            else:
                unread += of_day
        if kept:
            self.reporter.note(f"{describe_days(kept)}: stored already from fuller files, and kept")
        return unread

    def store(self, hours: Iterable[Hour], planned: list[Hour]) -> list[date]:
        """Write a file for each day, report all that was found, and only then raise what failed."""
        resources, days = self.workspace.resources, []
        threads = max(1, min(resources.workers, resources.memory // _MEMORY_PER_FILE))
        size = sum(file.size for hour in planned for file in hour.files)
        with self.failures.collect(), self.reporter.task("Reading hourly files", size) as advance:
            reads = read_hours(hours, self._read, threads, advance)
            for day, of_day in itertools.groupby(reads, lambda read: read.hour.day):
                with self.failures.collect(DamagedFileError):
                    days += [day] * self._store_day(day, of_day)
        report_findings(self.findings, self.reporter, self.failures)
        if self._desktop_only:
            self.reporter.note(f"{describe_days(self._desktop_only)}: the files count desktop views only")
        if days:
            self.reporter.note(f"Views: {len(days):,} {'day' if len(days) == 1 else 'days'} read from hourly files")
        self.failures.raise_any()
        return days

    def _read(self, path: Path, name: str) -> tuple[list[PackedRecords], HourReport]:
        access, reader = self.workspace.views.access or ACCESS_METHODS, HourReader(path, name, self._codes)
        kept = {"desktop": _DESKTOP in access, "mobile": _MOBILE_WEB in access}
        return [pack_records(as_view_rows(rows, **kept)) for rows in reader], reader.report

    def _store_day(self, day: date, reads: Iterator[HourRead[list[PackedRecords], HourReport]]) -> bool:
        hours, reports, findings = [], [], []
        with ViewWriter([day], self.workspace.resources, records_per_page=_RECORDS_PER_PAGE) as writer:
            for read in reads:
                hours.append(read.hour)
                findings += read.findings
                if read.chosen:
                    _, batches, report = read.chosen
                    reports.append(report)
                    while batches:
                        writer.add(batches.pop(0))
            self.findings += findings
            if not reports or len(reports) < self.stored_hours(day):
                return False
            target = self.workspace.views.path(AGENT, day)
            try:
                writer.write(target, self._describe(day, hours, reports, findings))
            except OverflowError as error:
                raise DamagedFileError(f"the files of {day}", str(error)) from None
        totals = ViewFile(target).info.totals
        if not totals[_DESKTOP][0] + totals[_MOBILE_WEB][0]:
            self.reporter.warn(f"the files of {day} have no views of {self.workspace.config.project}, so it is missing")
        elif not totals[_MOBILE_WEB][0]:
            self._desktop_only.append(day)
        return True

    def _describe(
        self, day: date, hours: list[Hour], reports: list[HourReport], findings: list[Finding]
    ) -> ViewFileInfo:
        mobile = sum(report.mobile_views for report in reports)
        desktop = sum(report.views for report in reports) - mobile
        paths = {file.name: file.path for hour in hours for file in hour.files}
        faults = {
            "unreadable_lines": sum(finding.amount for finding in findings if finding.problem == "unreadable"),
            "damaged_files": {paths[str(each.file)]: each.detail for each in findings if each.problem == DAMAGED},
        }
        return ViewFileInfo(
            self.workspace.config.project,
            AGENT,
            list(self.workspace.views.access),
            str(day),
            _inputs(hours),
            {_DESKTOP: [desktop], _MOBILE_WEB: [mobile], _MOBILE_APP: [0]},
            sum(report.rows for report in reports),
            {name: value for name, value in faults.items() if value},
            [len(reports)],
        )


def _inputs(hours: list[Hour]) -> list[dict[str, str | int]]:
    return [file.description for hour in hours for file in hour.files]
