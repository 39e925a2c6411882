"""The ingest stage: carrying out a plan, which takes view files from the source into the store."""

from typing import TYPE_CHECKING

from wiki_attention.base.dates import describe_days
from wiki_attention.base.errors import Failures, WikiAttentionError
from wiki_attention.base.wording import counted
from wiki_attention.ingest.downloads import clear_downloads
from wiki_attention.ingest.months import tidy_store
from wiki_attention.ingest.plan import IngestPlan, plan_gaps
from wiki_attention.sources.errors import FileFailures
from wiki_attention.sources.source import Source
from wiki_attention.sources.view_files import FIRST_DAY, ViewDump
from wiki_attention.store.views import days_with_views
from wiki_attention.workspace import Workspace

if TYPE_CHECKING:
    from wiki_attention.ingest.cluster import Cluster
    from wiki_attention.ingest.overlap import Follow


def ingest_views(
    workspace: Workspace, source: Source, plan: IngestPlan, cluster: "Cluster | None", follow: "Follow | None" = None
) -> None:
    """Read the plan's files, then daily files for any gaps in them. Errors wait until all else is done."""
    reading, failures = FileFailures(), Failures()
    read = _read_dumps(workspace, source, plan, reading, cluster, follow)
    if not reading.is_hopeless:
        gaps = plan_gaps(workspace, source, plan, read)
        read += _read_dumps(workspace, source, gaps, reading, cluster, None)
        for agent, days in gaps.absent.items():
            plan.absent[agent] |= days
    failures.errors += dict.fromkeys(plan.failures.errors + reading.errors)

    if (plan.hourly.hours or plan.hourly.findings) and not reading.is_hopeless:
        from wiki_attention.ingest.hourly import ingest_published_hours

        with failures.collect():
            ingest_published_hours(workspace, source, plan.hourly)
    tidy_store(workspace, plan.damaged, failures)
    with failures.collect():
        _record_coverage(workspace, source, plan)
    if plan.dumps:
        workspace.reporter.note(f"Views: {counted(len(read), 'file')} read")
    elif not (failures.errors or plan.hourly.hours):
        workspace.reporter.note("Views are current")
    failures.raise_any()
    clear_downloads(workspace.config, "pageviews-*")


def _read_dumps(
    workspace: Workspace,
    source: Source,
    plan: IngestPlan,
    failures: FileFailures,
    cluster: "Cluster | None",
    follow: "Follow | None",
) -> list[ViewDump]:
    if not plan.dumps:
        return []
    from wiki_attention.ingest.dumps import ingest_dumps

    return ingest_dumps(workspace, source, plan, failures, cluster, follow)


def _record_coverage(workspace: Workspace, source: Source, plan: IngestPlan) -> None:
    """Remember the range that was sought and the days that the source lacks, and name those."""
    store = workspace.views
    stored = store.named_days()
    known = stored + plan.days
    if any(plan.first <= day <= plan.last for day in known):
        store.remember_sought(plan.first, min(plan.last, max(known)) if plan.is_open_ended else plan.last)
        absent = plan.absent_until(max(known))
        for agent in store.agents:
            held = {day for file in store.scan(agent).files for day in days_with_views(file)}
            elsewhere = {day for day in store.absent_days(agent) - held if not plan.first <= day <= plan.last}
            store.remember_absent(agent, elsewhere.union(absent.get(agent, [])))
            if absent.get(agent):
                workspace.reporter.warn(f"the source has no {agent} views for {describe_days(absent[agent])}")
    elif not plan.failures.errors:
        folder = "pageview_complete" if plan.last >= FIRST_DAY else "pagecounts-raw"
        agents = " or ".join(store.agents)
        message = f"{source.name} has no {agents} file under other/{folder}/ for {plan.first} to {plan.last}"
        if not stored:
            raise WikiAttentionError(message)
        workspace.reporter.warn(message)
