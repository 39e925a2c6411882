"""Which hourly files to read: a source's pagecounts-raw from before pageview_complete, or a user's own files."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from wiki_attention.base.dates import describe_days, today
from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.ingest.hourly_choice import DAMAGED, Finding, missing_hours
from wiki_attention.sources import hourly_files
from wiki_attention.sources.hourly_files import DATASETS, HOURS_IN_A_DAY, RAW, Hour, HourlyFile, by_hour, span_of_days
from wiki_attention.sources.source import Source
from wiki_attention.store.view_file import ViewFile
from wiki_attention.store.views import days_with_views
from wiki_attention.workspace import Workspace

AGENT = "user"


@dataclass
class HourlyPlan:
    hours: list[Hour] = field(default_factory=list)
    stored: dict[date, ViewFile] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)  # Hours without a file, and files found damaged before.
    kept: list[date] = field(default_factory=list)  # Days that are stored from fuller files.

    @property
    def files(self) -> list[HourlyFile]:
        return [file for hour in self.hours for file in hour.files]


def stored_hours(file: ViewFile | None) -> int:
    """Count the hours in a stored day."""
    return 0 if file is None else file.info.hours[0] if file.info.hours else HOURS_IN_A_DAY


def describe_hours(hours: list[Hour]) -> list[dict[str, str | int]]:
    """Give what a stored day records of its inputs."""
    return [file.description for hour in hours for file in hour.files]


def plan_published_hours(source: Source, days: list[date], stored: dict[date, ViewFile]) -> HourlyPlan:
    """Plan those of the days that are not stored in full, from the source's pagecounts-raw."""
    unfinished = {day for day in days if stored_hours(stored.get(day)) < HOURS_IN_A_DAY}
    if not unfinished:
        return HourlyPlan()
    span = min(unfinished), max(unfinished)
    hours = by_hour(hourly_files.published(source, RAW, *span))
    plan = _plan_unread([hour for hour in hours if hour.day in unfinished], stored)
    plan.findings += missing_hours(hours, *span_of_days(*span))
    return plan


def plan_own_hours(
    workspace: Workspace, folder: Path, first: date | None, last: date | None
) -> tuple[HourlyPlan, date, date]:
    """Plan the hourly files at any depth of a folder. Also gives the first and last day that are sought."""
    store = workspace.views
    if AGENT not in store.agents:
        raise UsageError(f"hourly files are stored under the agent `{AGENT}`, which the config does not ask for")
    if ("mobile-web" in store.access) != ("mobile-app" in store.access):
        raise UsageError("hourly files do not tell mobile-web from mobile-app; ask for both or for neither")
    hours = by_hour(_of_one_dataset_a_day(hourly_files.in_folder(folder, first, last), workspace.reporter))
    first, last = first or hours[0].day, min(last, today()) if last else hours[-1].day
    files = store.scan(AGENT).files
    stored = {day: file for file in files for day in (file.days if file.info.hours else days_with_views(file))}
    plan = _plan_unread(hours, stored)
    plan.findings += missing_hours(hours, *span_of_days(first, last))
    return plan, first, last


def _plan_unread(hours: list[Hour], stored: dict[date, ViewFile]) -> HourlyPlan:
    """Leave out the days that are stored already. A stored day gives way only to other hourly files, never to fewer."""
    plan = HourlyPlan(stored=stored)
    for day, group in itertools.groupby(hours, lambda hour: hour.day):
        of_day, before = list(group), stored.get(day)
        if before and before.info.inputs == describe_hours(of_day):
            causes = before.info.faults.get("damaged_files", {})
            damaged = (file for hour in of_day for file in hour.files if file.path in causes)
            plan.findings += (Finding(DAMAGED, file.hour, file.name, 1, causes[file.path]) for file in damaged)
        elif before and (before.info.hours is None or len(of_day) < stored_hours(before)):
            plan.kept.append(day)
        else:
            plan.hours += of_day
    return plan


def _of_one_dataset_a_day(files: list[HourlyFile], reporter: Reporter) -> Iterator[HourlyFile]:
    """Keep each day's files of the set with most hours, or else of the newest set, since the sets count differently."""
    passed_over = defaultdict(list)
    for day, hours in itertools.groupby(by_hour(files), lambda hour: hour.day):
        of_day = [file for hour in hours for file in hour.files]
        counts = Counter(dataset for dataset, _ in {(file.dataset, file.hour) for file in of_day})
        best = max(reversed(DATASETS), key=counts.__getitem__)
        for other in sorted(counts.keys() - {best}):
            passed_over[other, best].append(day)
        yield from (file for file in of_day if file.dataset == best)
    for (other, best), days in passed_over.items():
        reporter.warn(f"{describe_days(days)}: the {other} files are left out, and those of {best} count")
