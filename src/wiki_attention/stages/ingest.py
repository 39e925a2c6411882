"""The ingest stage: view files from the source into the store."""

from datetime import date, timedelta

from wiki_attention.base.dates import Month, describe_days, today
from wiki_attention.base.errors import DamagedFileError, Failures, UsageError, WikiAttentionError
from wiki_attention.base.reporter import Advance
from wiki_attention.sources.source import Source
from wiki_attention.sources.view_files import ViewDump
from wiki_attention.stages.ingest_plan import IngestPlan, plan_ingest
from wiki_attention.store.view_file import ViewFile
from wiki_attention.store.views import ViewStore
from wiki_attention.workspace import Workspace

EARLIEST_DAY = date(2007, 12, 9)


def wanted_range(workspace: Workspace, first: date | None, last: date | None) -> tuple[date, date | None]:
    """The days to ingest. No end means the latest that is published."""
    settings = workspace.config.pageviews
    first, last = first or settings.start_date, last or settings.end_date
    if first is None:
        raise UsageError("say from when to read: set pageviews.start_date in the config, or pass --start")
    if last and first > last:
        raise UsageError(f"the start, {first}, is after the end, {last}")
    return max(first, EARLIEST_DAY), last


def ingest(workspace: Workspace, source: Source, first: date | None, last: date | None) -> None:
    store, reporter = workspace.views, workspace.reporter
    first, last = wanted_range(workspace, first, last)
    until = min(last or date.max, today() - timedelta(1))
    plan = plan_ingest(source, store, first, until)
    failures = Failures()
    if plan.dumps:
        with reporter.task("Reading views", sum(dump.file.size for dump in plan.dumps)) as advance:
            for dump in plan.dumps:
                with failures.collect(DamagedFileError):
                    _ingest(workspace, dump, advance)
    for agent in store.agents:
        _drop_hidden_days(store, agent)

    known = [day for file in store.files for day in file.days] + [day for dump in plan.dumps for day in dump.days]
    if not any(first <= day <= until for day in known):
        _report_nothing_found(workspace, source, first, until)
    else:
        until = until if last else min(until, max(known))
        store.remember_sought(first, until)
        _report_absent(workspace, plan, until)
    done = len(plan.dumps) - len(failures.errors)
    reporter.note(f"Views: {done:,} {'file' if done == 1 else 'files'} read" if plan.dumps else "Views are current")
    failures.raise_any()


def _ingest(workspace: Workspace, dump: ViewDump, advance: Advance) -> None:
    from wiki_attention.stages.ingest_file import ingest_file

    config, target = workspace.config, workspace.views.path(dump.agent, dump.period)
    access = config.pageviews.access
    ingest_file(dump, target, config.project, access, workspace.resources, lambda part: advance(part * dump.file.size))
    for message in describe_faults(ViewFile(target)):
        workspace.reporter.warn(f"{dump.file.name}: {message}")


def describe_faults(file: ViewFile) -> list[str]:
    faults, messages = file.info.faults, []
    if not file.info.lines:
        messages.append(f"it has no rows of {file.info.project}, so its days are missing")
    if count := faults.get("unreadable_lines"):
        messages.append(f"{count:,} of its lines could not be read, and are left out")
    if count := faults.get("miscounted_rows"):
        messages.append(
            f"in {count:,} of its rows the counts do not add up to the total. The counts are kept; "
            f"the totals claim {faults.get('miscounted_views', 0):+,} views"
        )
    return messages + [f"for example {line!r}" for line in faults.get("examples", [])]


def _drop_hidden_days(store: ViewStore, agent: str) -> None:
    """A monthly file replaces that month's daily ones."""
    for path in store.agent_folder(agent).glob("????-??-??.parquet"):
        if store.path(agent, Month.of(date.fromisoformat(path.stem))).is_file():
            path.unlink()


def _report_nothing_found(workspace: Workspace, source: Source, first: date, last: date) -> None:
    message = (
        f"{source.name} has no {' or '.join(workspace.views.agents)} file under "
        f"other/pageview_complete/ for {first} to {last}"
    )
    if not workspace.views.files:
        raise WikiAttentionError(message)
    workspace.reporter.warn(message)


def _report_absent(workspace: Workspace, plan: IngestPlan, until: date) -> None:
    for agent, days in plan.absent.items():
        if absent := [day for day in days if day <= until]:
            workspace.reporter.warn(f"the source has no {agent} views for {describe_days(absent)}")
