"""Reading a set of hourly files for a command, and telling what it did and did not cover."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from wiki_attention.base.errors import Failures
from wiki_attention.base.reporter import Reporter
from wiki_attention.formats.hourly import HourReport
from wiki_attention.formats.hourly_codes import project_codes
from wiki_attention.ingest.hourly_choice import Content, Read, missing_hours, read_hours, report_findings
from wiki_attention.sources.hourly_files import Hour, HourlyFile

Fetch = Callable[[list[Hour]], Iterable[Hour]]


def codes_of(project: str, desktop: bool) -> tuple[str, ...]:
    return project_codes(project)[: 1 if desktop else None]


class Coverage:
    """Reads hourly files, and reports the hours that were missing, double or damaged."""

    def __init__(
        self, hours: list[Hour], reporter: Reporter, first: datetime | None = None, last: datetime | None = None
    ) -> None:
        """`hours` are all that have a file. Those between them that have none are missing."""
        self._reporter = reporter
        self.findings = list(missing_hours(hours, first, last))
        self._reports: list[HourReport] = []

    def read(
        self, hours: list[Hour], read: Read[Content], threads: int, fetch: Fetch = iter
    ) -> Iterator[tuple[Hour, HourlyFile, Content]]:
        """Yield for each hour that has a whole file the one that counts and what `read` made of it."""
        size = sum(file.size for hour in hours for file in hour.files)
        with self._reporter.task("Reading hourly files", size) as advance:
            for result in read_hours(fetch(hours), read, threads, advance):
                self.findings += result.findings
                if result.chosen:
                    file, content, report = result.chosen
                    self._reports.append(report)
                    yield result.hour, file, content

    def report(self, codes: tuple[str, ...], failures: Failures) -> None:
        report_findings(self.findings, self._reporter, failures)
        count = len(self._reports)
        with_mobile = sum(report.mobile_views > 0 for report in self._reports)
        if count and not any(report.rows for report in self._reports):
            self._reporter.warn(f"none of the files has a line of the project {codes[0]}")
        elif count:
            counted = "desktop views only" if not with_mobile else f"mobile views in {with_mobile:,} of them"
            self._reporter.note(f"Hours read: {count:,}, with {counted}")
