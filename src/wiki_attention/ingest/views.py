"""The ingest stage: view files from the source into the store."""

from datetime import date
from typing import TYPE_CHECKING

from wiki_attention.base.atomic import discard_file
from wiki_attention.base.dates import Month, describe_days
from wiki_attention.base.errors import Failures, WikiAttentionError
from wiki_attention.ingest.absent_days import remember_absent
from wiki_attention.ingest.downloads import clear_downloads
from wiki_attention.ingest.plan import IngestPlan
from wiki_attention.sources.errors import FileFailures
from wiki_attention.sources.source import Source
from wiki_attention.sources.view_files import FIRST_DAY
from wiki_attention.store.views import ViewStore
from wiki_attention.workspace import Workspace

if TYPE_CHECKING:
    from wiki_attention.ingest.cluster import Cluster


def ingest_views(workspace: Workspace, source: Source, plan: IngestPlan, cluster: "Cluster | None") -> None:
    reading, done = FileFailures(), 0
    if plan.dumps:
        from wiki_attention.ingest.dumps import ingest_dumps

        done = ingest_dumps(workspace, source, plan.dumps, reading, cluster)
    for agent in workspace.views.agents:
        _drop_hidden_days(workspace.views, agent)

    failures = Failures()
    failures.errors += dict.fromkeys(plan.failures.errors + reading.errors)
    if plan.first < FIRST_DAY and not (plan.failures.errors or reading.is_hopeless):
        from wiki_attention.ingest.hourly import ingest_early_days

        with failures.collect():
            ingest_early_days(workspace, source, plan.first, plan.last)
    with failures.collect():
        _record_coverage(workspace, source, plan)
    if plan.dumps or not (failures.errors or plan.hourly):
        workspace.reporter.note(
            f"Views: {done:,} {'file' if done == 1 else 'files'} read" if plan.dumps else "Views are current"
        )
    failures.raise_any()
    clear_downloads(workspace.config, "pageviews-*")


def _drop_hidden_days(store: ViewStore, agent: str) -> None:
    """A monthly file replaces that month's daily ones."""
    for path in store.agent_folder(agent).glob("????-??-??.parquet"):
        if store.path(agent, Month.of(date.fromisoformat(path.stem))).is_file():
            discard_file(path)


def _record_coverage(workspace: Workspace, source: Source, plan: IngestPlan) -> None:
    store = workspace.views
    stored = [day for agent in store.agents for file in store.agent_files(agent) for day in file.days]
    known = stored + [day for dump in plan.dumps for day in dump.days]
    if any(plan.first <= day <= plan.last for day in known):
        store.remember_sought(plan.first, min(plan.last, max(known)) if plan.is_open_ended else plan.last)
        for agent, days in plan.absent_until(max(known)).items():
            remember_absent(store, agent, days, plan.first, plan.last)
            if days:
                workspace.reporter.warn(f"the source has no {agent} views for {describe_days(days)}")
    elif not (plan.failures.errors or plan.hourly):
        folder = "pageview_complete" if plan.last >= FIRST_DAY else "pagecounts-raw"
        agents = " or ".join(store.agents)
        message = f"{source.name} has no {agents} file under other/{folder}/ for {plan.first} to {plan.last}"
        if not stored:
            raise WikiAttentionError(message)
        workspace.reporter.warn(message)
