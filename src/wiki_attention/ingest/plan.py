"""Which view files a range of days still needs."""

import itertools
from dataclasses import dataclass, field
from datetime import date, timedelta

from wiki_attention.base.dates import Month, days_between, today
from wiki_attention.base.errors import UsageError
from wiki_attention.ingest.absent_days import known_absent
from wiki_attention.sources import hourly_files
from wiki_attention.sources.errors import FileFailures, NetworkError
from wiki_attention.sources.source import Source, describe
from wiki_attention.sources.view_files import FIRST_DAY, ViewDump, cheapest_dumps, find_dump
from wiki_attention.store.view_file import ViewFile
from wiki_attention.store.views import FIRST_DAYS
from wiki_attention.workspace import Workspace


@dataclass
class IngestPlan:
    first: date
    last: date
    is_open_ended: bool  # The user asked for the latest day that is published, so later ones are not absent.
    dumps: list[ViewDump] = field(default_factory=list)
    hourly: list[hourly_files.HourlyFile] = field(default_factory=list)  # For days before pageview_complete.
    absent: dict[str, list[date]] = field(default_factory=dict)  # By agent: days in no file of the source.
    failures: FileFailures = field(default_factory=FileFailures)  # Of asking the source.

    def absent_until(self, newest: date | None) -> dict[str, list[date]]:
        """`newest` is the last day that is stored."""
        known = [*filter(None, [newest]), *(dump.days[-1] for dump in self.dumps)]
        last = max(known, default=date.min) if self.is_open_ended else self.last
        return {agent: [day for day in days if day <= last] for agent, days in self.absent.items()}


def wanted_range(workspace: Workspace, first: date | None, last: date | None) -> tuple[date, date | None]:
    """The days to ingest. No end means the latest that is published."""
    settings = workspace.config.pageviews
    first, last = first or settings.start_date, last or settings.end_date
    if first is None:
        raise UsageError("say from when to read: set pageviews.start_date in the config, or pass --start")
    if last and first > last:
        raise UsageError(f"the start, {first}, is after the end, {last}")
    return max(first, hourly_files.FIRST_DAY), last


def plan_ingest(
    workspace: Workspace, source: Source, first: date | None, last: date | None, *, refresh: bool = False
) -> IngestPlan:
    """A server is asked about files that are already stored only with `refresh`. A folder always is."""
    first, last = wanted_range(workspace, first, last)
    plan, store = IngestPlan(first, min(last or date.max, today() - timedelta(1)), last is None), workspace.views
    unasked = FileFailures()
    for agent in store.agents:
        stored = {day: file for file in store.agent_files(agent) for day in file.days}
        absent, absent_before = plan.absent.setdefault(agent, []), known_absent(store, agent)
        start = max(first, FIRST_DAY, FIRST_DAYS[agent] if len(store.agents) > 1 else first)
        for _, group in itertools.groupby(days_between(start, plan.last), Month.of):
            days = list(group)
            unread = [day for day in days if day not in stored or _lacks_hours(stored[day])]
            recheck = [stored[day] for day in days if day in stored] if refresh or not source.is_remote else []
            empty = set(unread) - stored.keys()
            # A server that is out of reach is no failure where it had nothing the last time.
            failures = unasked if empty <= absent_before and not recheck else plan.failures
            dumps = _ask(source, agent, unread, recheck, failures) if unread or recheck else []
            plan.dumps += dumps or []
            absent += empty & absent_before if dumps is None else empty.difference(*(dump.days for dump in dumps))
        if agent == "user" and first < FIRST_DAY:
            _plan_early_days(plan, source, stored)
    if unasked.errors and not plan.failures.errors:
        workspace.reporter.warn(f"could not ask whether absent days have been published since: {unasked.errors[0]}")
    plan.dumps.sort(key=lambda dump: (dump.days[0], dump.agent))
    return plan


def _lacks_hours(file: ViewFile) -> bool:
    return bool(file.info.hours and min(file.info.hours) < 24)


def _plan_early_days(plan: IngestPlan, source: Source, stored: dict[date, ViewFile]) -> None:
    days = [day for day in days_between(plan.first, min(plan.last, FIRST_DAY - timedelta(1))) if day not in stored]
    try:
        files = hourly_files.published(source, hourly_files.RAW, days[0], days[-1]) if days else []
    except NetworkError as error:
        plan.failures.record(error)
    else:
        plan.hourly = [file for file in files if file.hour and hourly_files.day_of(file.hour) not in stored]


def _ask(
    source: Source, agent: str, unread: list[date], recheck: list[ViewFile], failures: FileFailures
) -> list[ViewDump] | None:
    """The files that one month needs; None if the source would not tell."""
    if failures.is_hopeless:
        return None
    try:
        dumps = cheapest_dumps(source, agent, unread) if unread else []
        covered = {day for dump in dumps for day in dump.days}
        kept = (file for file in dict.fromkeys(recheck) if file.days[0] not in covered)
        dumps += [dump for file in kept if (dump := reissued(source, file))]
    except NetworkError as error:
        failures.record(error)
        return None
    failures.record(None)
    return dumps


def reissued(source: Source, file: ViewFile) -> ViewDump | None:
    """The source's file, if it is no longer the one that was read. One that is gone changes nothing."""
    if file.info.hours is not None:
        return None
    dump = find_dump(source, file.info.agent, Month.of(file.days[0]) if len(file.days) > 1 else file.days[0])
    return dump if dump and [describe(dump.file)] != file.info.inputs else None
