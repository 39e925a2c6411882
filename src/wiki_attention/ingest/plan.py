"""Which files to read, and which days the source lacks: the plan that `plan` shows and `run` carries out."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path

from wiki_attention.base.dates import DateLike, Month, days_between, describe_days, is_latest, parse_range, today
from wiki_attention.base.errors import DamagedFileError, UsageError, WikiAttentionError
from wiki_attention.config import Config
from wiki_attention.ingest.hourly_plan import AGENT as HOURLY_AGENT
from wiki_attention.ingest.hourly_plan import HourlyPlan, plan_published_hours, stored_hours
from wiki_attention.ingest.line_limit import is_cut_short
from wiki_attention.sources import hourly_files
from wiki_attention.sources.errors import FileFailures, NetworkError
from wiki_attention.sources.source import Source, describe
from wiki_attention.sources.view_files import (
    FIRST_DAY,
    ViewDump,
    cheapest_dumps,
    find_dump,
    newest_day,
    reissued_dumps,
)
from wiki_attention.store.view_file import ViewFile
from wiki_attention.store.views import FIRST_DAYS, days_of_path, days_with_views
from wiki_attention.workspace import Workspace


@dataclass
class IngestPlan:
    first: date
    last: date
    is_open_ended: bool  # The user asked for the latest day that is published, so later ones are not absent.
    dumps: list[ViewDump] = field(default_factory=list)
    hourly: HourlyPlan = field(default_factory=HourlyPlan)  # For days before pageview_complete.
    absent: dict[str, set[date]] = field(default_factory=lambda: defaultdict(set))  # By agent: in no file.
    damaged: set[Path] = field(default_factory=set)  # Stored files, which count as not stored.
    recounts: list[ViewDump] = field(default_factory=list)  # They only replace outdated days, so they may fail.
    failures: FileFailures = field(default_factory=FileFailures)  # Errors met while asking the source.

    @property
    def days(self) -> list[date]:
        """The days that it reads."""
        return [day for dump in self.dumps for day in dump.days] + [hour.day for hour in self.hourly.hours]

    def absent_until(self, newest: date | None) -> dict[str, list[date]]:
        """Give each agent's absent days, but for those yet to be published. `newest` is the last day stored."""
        last = max([newest or date.min, *self.days]) if self.is_open_ended else self.last
        return {agent: sorted(day for day in days if day <= last) for agent, days in self.absent.items()}


@dataclass(frozen=True)
class Dates:
    """The range that the user asks for. None stands for the latest day that is published."""

    first: date | None
    last: date | None

    @classmethod
    def of(cls, config: Config, start: DateLike | None = None, end: DateLike | None = None) -> "Dates":
        """Read the arguments, and take from the config what they leave out."""
        edges = start or config.pageviews.start_date, end or config.pageviews.end_date
        if edges[0] is None:
            raise UsageError("say from when to read: set pageviews.start_date in the config, or pass --start")
        return cls(*parse_range(*(None if is_latest(edge) else edge for edge in edges)))


def plan_ingest(workspace: Workspace, source: Source, dates: Dates, *, refresh: bool = False) -> IngestPlan:
    """Find the files for the days that are not stored, and for stored days that are outdated or damaged.

    With `refresh`, every stored file is verified in full, and a server is asked about reissues. A folder always is.
    """
    first = dates.first or _newest_day(workspace, source)
    parse_range(first, dates.last)
    last = min(dates.last or date.max, today() - timedelta(1))
    plan = IngestPlan(max(first, hourly_files.FIRST_DAY), last, dates.last is None)
    planner = _Planner(workspace, source, plan, ask_about_reissues=refresh or not source.is_remote)
    for agent in workspace.views.agents:
        planner.add_agent(agent, thorough=refresh)
    return planner.finish()


def plan_gaps(workspace: Workspace, source: Source, done: IngestPlan, read: Iterable[ViewDump]) -> IngestPlan:
    """Find daily files for the days that the monthly files just `read` turned out to lack."""
    planner = _Planner(workspace, source, IngestPlan(done.first, done.last, done.is_open_ended))
    for dump in read:
        if dump.is_monthly:
            planner.add_month(dump.agent, dump.month, workspace.views.scan(dump.agent, dump.month).files)
    return planner.finish()


def _newest_day(workspace: Workspace, source: Source) -> date:
    days = [day for agent in workspace.views.agents if (day := newest_day(source, agent))]
    if not days:
        raise WikiAttentionError(f"{source.name} has no view file under other/pageview_complete/ to be the `latest`")
    return min(*days, today() - timedelta(1))


class _Planner:
    def __init__(
        self, workspace: Workspace, source: Source, plan: IngestPlan, *, ask_about_reissues: bool = False
    ) -> None:
        self._workspace, self._store, self._source, self._plan = workspace, workspace.views, source, plan
        self._ask_about_reissues = ask_about_reissues
        self._known_absent = {agent: self._store.absent_days(agent) for agent in self._store.agents}
        self._excused = FileFailures()  # Errors of requests that the store can do without.

    def finish(self) -> IngestPlan:
        if self._excused.errors and not self._plan.failures.errors:
            self._workspace.reporter.warn(
                f"could not ask whether absent or outdated days can be read now: {self._excused.errors[0]}"
            )
        self._plan.dumps.sort(key=lambda dump: (dump.days[0], dump.agent))
        return self._plan

    def add_agent(self, agent: str, *, thorough: bool) -> None:
        plan, (files, errors) = self._plan, self._store.scan(agent)
        damaged = {path: days_of_path(path) for path in errors}
        for file in list(files):
            try:
                file.verify(thorough=thorough, threads=self._workspace.resources.workers)
            except DamagedFileError:
                files.remove(file)
                damaged[file.path] = days_with_views(file) or file.days
        plan.damaged |= damaged.keys()
        lost = {day for days in damaged.values() for day in days}

        by_month = defaultdict(list)
        for file in files:
            by_month[Month.of(file.days[0])].append(file)
        outdated = [day for file in files for day in file.outdated_days]
        for month in sorted(set(map(Month.of, [*self._in_range(agent, plan.first, plan.last), *outdated, *lost]))):
            if month.first >= FIRST_DAY:
                self.add_month(agent, month, by_month[month], lost.intersection(month.days))
        if agent == HOURLY_AGENT and "desktop" in (self._store.access or ["desktop"]):
            self._add_early_days(files, lost)
        self._report_irreplaceable(agent, damaged)

    def add_month(self, agent: str, month: Month, files: list[ViewFile], lost: Iterable[date] = ()) -> None:
        """Plan one month, given its intact `files` and the days that were `lost` with damaged ones."""
        plan, in_range = self._plan, set(self._in_range(agent, month.first, month.last))
        held = {day: file for file in files for day in days_with_views(file)}
        empty = in_range - held.keys()
        unread = {day for day in in_range if stored_hours(held.get(day)) < hourly_files.HOURS_IN_A_DAY}.union(lost)
        outdated = {day for file in files for day in file.outdated_days}
        recheck = [file for file in files if self._ask_about_reissues and in_range.intersection(file.days)]
        # An unreachable server is not an error for days that it lacked the last time.
        tried = empty & self._known_absent[agent].union(*(file.days for file in files))
        failures = plan.failures if empty - tried or lost or recheck else self._excused
        if not (unread or outdated or recheck):
            return
        try:
            dumps = None if failures.is_hopeless else self._find(agent, files, sorted(unread | outdated), recheck)
        except NetworkError as error:
            dumps = None
            failures.record(error)
        if dumps is None:
            plan.absent[agent] |= tried
            return
        failures.record(None)
        covered = {day for dump in dumps for day in dump.days}
        plan.absent[agent] |= empty - covered
        # An outdated file is replaced only if the source has files for all of its days.
        kept = {day for file in files if not covered.issuperset(file.outdated_days) for day in file.outdated_days}
        for dump in dumps:
            if not kept.issuperset(dump.days):
                plan.dumps.append(dump)
                if outdated.intersection(dump.days) and (unread - tried).isdisjoint(dump.days):
                    plan.recounts.append(dump)

    def _in_range(self, agent: str, first: date, last: date) -> list[date]:
        """Give the days of that range that the user asks for. With several agents, each starts on its first day."""
        began = FIRST_DAYS[agent] if len(self._store.agents) > 1 else date.min
        return days_between(max(first, self._plan.first, began), min(last, self._plan.last))

    def _find(self, agent: str, files: list[ViewFile], days: list[date], recheck: list[ViewFile]) -> list[ViewDump]:
        """Ask the source for the files of some days of a month, and for reissues of what `recheck` was made from."""
        source, dumps = self._source, []
        if days:
            current = (file for file in files if not file.is_outdated or file.outdated_days != days_with_views(file))
            already_read = [entry for file in current for entry in file.info.inputs]
            monthly = find_dump(source, agent, Month.of(days[0]))
            unread = monthly if monthly and describe(monthly.file) not in already_read else None
            dumps = cheapest_dumps(source, agent, days, unread, already_read)
            if unread and dumps == [unread] and self._is_cut_short(unread):
                dumps = cheapest_dumps(source, agent, days, None, already_read)
        reissued = [dump for file in recheck for dump in reissued_dumps(source, file.info.inputs)]
        dumps += [dump for dump in reissued if not (dump.is_monthly and self._is_cut_short(dump))]
        # A monthly file makes the month's daily files needless.
        return [dump for dump in dumps if dump.is_monthly][:1] or list({dump.period: dump for dump in dumps}.values())

    def _is_cut_short(self, monthly: ViewDump) -> bool:
        project = self._workspace.config.project
        if is_cut := is_cut_short(self._source, monthly, project):
            self._workspace.reporter.warn(
                f"{monthly.file.name}: it is cut off before the end of {project}, so only daily files are used"
            )
        return is_cut

    def _add_early_days(self, files: list[ViewFile], lost: set[date]) -> None:
        """Plan the days before pageview_complete, which are made from hourly files."""
        plan, stored = self._plan, {file.days[0]: file for file in files if file.days[0] < FIRST_DAY}
        wanted = lost.union(self._in_range(HOURLY_AGENT, plan.first, plan.last))
        days = sorted(day for day in wanted if day < FIRST_DAY)
        empty = set(days) - stored.keys()
        tried = empty & self._known_absent[HOURLY_AGENT]
        try:
            plan.hourly = plan_published_hours(self._source, days, stored)
        except NetworkError as error:
            (plan.failures if empty - tried else self._excused).record(error)
            plan.absent[HOURLY_AGENT] |= tried
        else:
            plan.absent[HOURLY_AGENT] |= empty - lost - {hour.day for hour in plan.hourly.hours}

    def _report_irreplaceable(self, agent: str, damaged: dict[Path, list[date]]) -> None:
        """Name each damaged file that the plan cannot replace whole, and leave it as it is."""
        plan = self._plan
        covered = {day for dump in plan.dumps if dump.agent == agent for day in dump.days}
        covered |= {hour.day for hour in plan.hourly.hours if agent == HOURLY_AGENT}
        for path, days in damaged.items():
            if lacking := set(days) - covered:
                plan.dumps = [dump for dump in plan.dumps if dump.agent != agent or dump.days[0] not in days]
                plan.absent[agent] -= set(days)
                cause = (
                    f"this stored file is damaged, and {self._source.name} gave no file for {describe_days(lacking)} "
                    "to replace it. Restore it from a backup, or move it away to go on without it."
                )
                plan.failures.errors.append(DamagedFileError(path, cause))
