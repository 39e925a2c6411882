"""Reading hourly files into the store, a day at a time."""

import itertools
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path

from wiki_attention.base.dates import describe_days
from wiki_attention.base.errors import DamagedFileError, Failures
from wiki_attention.base.memory import memory_for_hours
from wiki_attention.base.wording import counted
from wiki_attention.formats.hourly import HourReader, HourReport, as_view_rows
from wiki_attention.formats.hourly_codes import project_codes
from wiki_attention.formats.view_rows import ACCESS_METHODS
from wiki_attention.ingest.hourly_choice import DAMAGED, Finding, HourRead, read_hours, report_findings
from wiki_attention.ingest.hourly_plan import AGENT, HourlyPlan, describe_hours, plan_own_hours, stored_hours
from wiki_attention.sources.hourly_files import RAW, Hour
from wiki_attention.sources.hourly_transfer import Transfer
from wiki_attention.sources.source import Source
from wiki_attention.store.view_file import ViewFileInfo
from wiki_attention.store.view_records import PackedRecords, pack_records
from wiki_attention.store.view_writer import ViewWriter
from wiki_attention.store.views import days_with_views
from wiki_attention.workspace import Workspace

# A title is in about this many of a day's files.
_RECORDS_PER_PAGE = 4
_DESKTOP, _MOBILE_WEB, _MOBILE_APP = ACCESS_METHODS


def ingest_published_hours(workspace: Workspace, source: Source, plan: HourlyPlan) -> None:
    """Fetch and store the hourly files that were planned from a source."""
    config, writer = workspace.config, _DayWriter(workspace, plan)
    transfer = Transfer(source, config.paths.raw / RAW, writer.failures)
    writer.store(transfer.hours(plan.hours, keep=config.keep_raw))


def ingest_own_files(workspace: Workspace, folder: Path, first: date | None, last: date | None) -> None:
    """Store the hourly files at any depth of a folder, which is left as it is."""
    plan, first, last = plan_own_hours(workspace, folder, first, last)
    writer = _DayWriter(workspace, plan)
    workspace.views.remember_sought(first, last)
    if not plan.hours:
        workspace.reporter.note("Views are current")
    writer.store(plan.hours)


class _DayWriter:
    def __init__(self, workspace: Workspace, plan: HourlyPlan) -> None:
        self.workspace, self.reporter, self.plan = workspace, workspace.reporter, plan
        self.findings, self.failures = list(plan.findings), Failures()
        needed = memory_for_hours(max((file.size for file in plan.files), default=0))
        needed.require(workspace.resources)
        self._resources = needed.fit_threads(workspace.resources)
        self._codes = project_codes(workspace.config.project)
        self._desktop_only: list[date] = []

    def store(self, hours: Iterable[Hour]) -> None:
        """Write a file for each day, report all that was found, and only then raise what failed."""
        size, days = sum(file.size for file in self.plan.files), 0
        with self.failures.collect(), self.reporter.task("Reading hourly files", size) as advance:
            reads = read_hours(hours, self._read, self._resources.workers, advance)
            for day, of_day in itertools.groupby(reads, lambda read: read.hour.day):
                with self.failures.collect(DamagedFileError):
                    days += self._store_day(day, of_day)
        report_findings(self.findings, self.reporter, self.failures)
        if self.plan.kept:
            self.reporter.note(f"{describe_days(self.plan.kept)}: stored already from fuller files, and kept")
        if self._desktop_only:
            self.reporter.note(f"{describe_days(self._desktop_only)}: the files count desktop views only")
        if days:
            self.reporter.note(f"Views: {counted(days, 'day')} read from hourly files")
        self.failures.raise_any()

    def _read(self, path: Path, name: str) -> tuple[list[PackedRecords], HourReport]:
        access, reader = self.workspace.views.access or ACCESS_METHODS, HourReader(path, name, self._codes)
        kept = {"desktop": _DESKTOP in access, "mobile": _MOBILE_WEB in access}
        return [pack_records(as_view_rows(rows, **kept)) for rows in reader], reader.report

    def _store_day(self, day: date, reads: Iterator[HourRead[list[PackedRecords]]]) -> bool:
        """Write one day, unless the stored one is fuller. Tells whether it did."""
        hours, reports, findings = [], [], []
        with ViewWriter([day], self._resources, records_per_page=_RECORDS_PER_PAGE) as writer:
            for read in reads:
                hours.append(read.hour)
                findings += read.findings
                if read.chosen:
                    _, batches, report = read.chosen
                    reports.append(report)
                    while batches:
                        writer.add(batches.pop(0))
            self.findings += findings
            info, before = self._describe(day, hours, reports, findings), self.plan.stored.get(day)
            has_views = any(report.views for report in reports)
            if not reports or len(reports) < stored_hours(before):
                return False
            if before and days_with_views(before) and not has_views:
                self.plan.kept.append(day)
                return False
            try:
                writer.write(self.workspace.views.path(AGENT, day), info)
            except OverflowError as error:
                raise DamagedFileError(f"the files of {day}", str(error)) from None
        if not has_views:
            self.reporter.warn(f"the files of {day} have no views of {self.workspace.config.project}, so it is missing")
        elif not any(info.totals[_MOBILE_WEB]):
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
            describe_hours(hours),
            {_DESKTOP: [desktop], _MOBILE_WEB: [mobile], _MOBILE_APP: [0]},
            sum(report.rows for report in reports),
            {name: value for name, value in faults.items() if value},
            [len(reports)],
        )
