"""The stages that fill the store and export it, each under the store's lock."""

import errno
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from wiki_attention.base.arguments import PathLike
from wiki_attention.base.dates import DateLike, Month, is_latest, months_between, parse_range
from wiki_attention.base.errors import DamagedFileError, Failures, UsageError, WikiAttentionError
from wiki_attention.base.heap import release_memory
from wiki_attention.base.memory import memory_for_themes
from wiki_attention.base.retry import retry_if_store_changes
from wiki_attention.dashboard.search_index import prepare_search
from wiki_attention.fold.creation import prepare_creation_days
from wiki_attention.fold.months import folded_months
from wiki_attention.fold.suspects import judged_months
from wiki_attention.ingest import costs
from wiki_attention.ingest.check import check_all
from wiki_attention.ingest.plan import Dates, IngestPlan, plan_ingest
from wiki_attention.ingest.snapshot import store_snapshot, unread_run, wanted_snapshot
from wiki_attention.ingest.views import ingest_views
from wiki_attention.publish.export import ExportOptions, write_exports
from wiki_attention.series.membership import members_by_seed
from wiki_attention.series.sums import SeriesStore
from wiki_attention.series.theme_report import report_themes
from wiki_attention.sources import open_sources
from wiki_attention.sources.etiquette import Manners
from wiki_attention.sources.source import Source
from wiki_attention.store.synthetic import claim_store
from wiki_attention.stored.stories import prepare_stories
from wiki_attention.workspace import Workspace

if TYPE_CHECKING:
    from wiki_attention.ingest.cluster import Cluster
    from wiki_attention.ingest.overlap import Follower

_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)


def plan(workspace: Workspace, start: DateLike | None, end: DateLike | None) -> dict[str, Any]:
    """Say what `run` would fetch, the disk and memory it needs, and about how long it takes. It changes nothing."""
    dates, failures, wanted = Dates.of(workspace.config, start, end), Failures(), None
    with _sources(workspace, scratch=True) as (sql_source, view_source):
        plan = plan_ingest(workspace, view_source, dates)
        with failures.collect():
            wanted = wanted_snapshot(workspace, sql_source)
        work = costs.Work(workspace, sql_source, view_source, unread_run(wanted), plan, wanted)
        facts = costs.plan_facts(work, plan)
    return facts | _problems(failures.errors + plan.failures.errors)


def run(
    workspace: Workspace, start: DateLike | None, end: DateLike | None, scheduler: str | None, **options: Any
) -> Path:
    """Do `snapshot`, `ingest`, `themes` and `export`, and return the folder of the exports."""
    # The options and the theme file are checked first, so that a mistake shows before any download.
    export_options, _ = ExportOptions(**options), workspace.theme_file
    dates, failures = Dates.of(workspace.config, start, end), Failures()
    with _locked(workspace) as workspace:
        claim_store(workspace.config)
        if _fill_store(workspace, dates, scheduler, failures):
            with failures.collect():
                release_memory()
                retry_if_store_changes(lambda: report_themes(workspace.reopened()))
                retry_if_store_changes(lambda: prepare_and_export(workspace.reopened(), export_options))
    failures.errors = list(dict.fromkeys(failures.errors))  # A server that is down fails both stages alike.
    failures.raise_any()
    return workspace.config.paths.processed


def snapshot(workspace: Workspace, *, refresh: bool) -> None:
    """Read the SQL dumps."""
    with _locked(workspace) as workspace, _sources(workspace) as (source, view_source):
        claim_store(workspace.config)
        wanted = wanted_snapshot(workspace, source, refresh=refresh)
        costs.require_room(costs.Work(workspace, source, view_source, unread_run(wanted)))
        store_snapshot(workspace, source, wanted)


def ingest(
    workspace: Workspace,
    start: DateLike | None,
    end: DateLike | None,
    *,
    files: PathLike | None,
    refresh: bool,
    scheduler: str | None,
) -> None:
    """Read the view files of those days, by default the config's, that are not yet stored."""
    if files is not None:
        from wiki_attention.ingest.hourly import ingest_own_files

        if refresh or scheduler:
            raise UsageError("--files goes with neither --refresh nor --scheduler")
        edges = parse_range(start, None if is_latest(end) else end)
        with _locked(workspace) as workspace:
            claim_store(workspace.config, [Path(files)])
            ingest_own_files(workspace, Path(files), *edges)
        return
    dates = Dates.of(workspace.config, start, end)
    with (
        _locked(workspace) as workspace,
        _sources(workspace) as (sql_source, source),
        _cluster(workspace, scheduler) as cluster,
    ):
        claim_store(workspace.config)
        plan = plan_ingest(workspace, source, dates, refresh=refresh)
        costs.require_room(costs.Work(workspace, sql_source, source, plan=plan))
        ingest_views(workspace, source, plan, cluster)


def themes(workspace: Workspace) -> None:
    """Work out every article's themes."""
    with _locked(workspace) as workspace:
        _require_memory_for_themes(workspace)
        retry_if_store_changes(lambda: report_themes(workspace.reopened()))


def export(workspace: Workspace, start: DateLike | None, end: DateLike | None, **options: Any) -> Path:
    """Write the tables, and return their folder."""

    def write(workspace: Workspace) -> Path:
        for warning in workspace.weights.warnings:
            workspace.reporter.warn(warning)
        edges = parse_range(start, end, latest=lambda: workspace.require_views().days[-1])
        return write_exports(workspace, *edges, ExportOptions(**options))

    with _locked(workspace) as workspace:
        _require_memory_for_themes(workspace)
        return retry_if_store_changes(lambda: write(workspace.reopened()))


def check(workspace: Workspace, *, remote: bool) -> dict[str, Any]:
    """Validate the snapshot, the views, the caches and the source. Gives counts, and the `problems` that remain."""
    failures = Failures()
    with _sources(workspace, scratch=True) as (sql_source, view_source):
        facts = check_all(workspace, sql_source, view_source, failures, remote=remote)
    return facts | _problems(failures.errors)


def _fill_store(workspace: Workspace, dates: Dates, scheduler: str | None, failures: Failures) -> bool:
    """Do `snapshot` and `ingest`, after one check of disk and memory for all. Tells whether there is a snapshot."""
    with _sources(workspace) as (sql_source, view_source), _cluster(workspace, scheduler) as cluster:
        wanted = None
        with failures.collect():
            wanted = wanted_snapshot(workspace, sql_source)
        plan = plan_ingest(workspace, view_source, dates)
        costs.require_room(costs.Work(workspace, sql_source, view_source, unread_run(wanted), plan, wanted))
        if wanted:
            with failures.collect(), _early_downloads(workspace, view_source, plan) as start:
                store_snapshot(workspace, sql_source, wanted, start)
        has_snapshot = not failures.errors
        release_memory()
        with failures.collect():
            ingest_views(workspace, view_source, plan, cluster, _fold_in_passing if has_snapshot else None)
    return has_snapshot


@contextmanager
def _early_downloads(workspace: Workspace, source: Source, plan: IngestPlan) -> Iterator[Callable[[], None]]:
    """Yield what starts the first view files' download, for the time in which a snapshot is built."""
    with ExitStack() as stack:

        def start() -> None:
            from wiki_attention.ingest.prefetch import Prefetcher

            stack.enter_context(closing(Prefetcher(source, plan.dumps, workspace.config.project))).start()

        yield start


def _fold_in_passing(workspace: Workspace, month: Month) -> "Follower":
    from wiki_attention.fold.in_passing import FoldInPassing

    return FoldInPassing(workspace, month)


def prepare_and_export(workspace: Workspace, options: ExportOptions) -> None:
    """Cache what answers start from, so that the first one after a run is quick, and write the exports."""
    if not workspace.views.files:
        return
    months = list(months_between(workspace.views.days[0], workspace.views.days[-1]))
    for step in (
        lambda own: folded_months(own, months),
        prepare_search,
        lambda own: SeriesStore(own, options.top_pages).prepare(months),
        lambda own: [members_by_seed(own, theme) for theme in own.weights.themes_and_other],
        lambda own: (judged_months(own, months), prepare_stories(own)),
        prepare_creation_days,
        lambda own: write_exports(own, None, None, options),
    ):
        # A workspace of its own lets each step unmap what it has read, so that their memory does not add up.
        release_memory()
        step(workspace.reopened())


def _require_memory_for_themes(workspace: Workspace) -> None:
    """Refuse too little for the reports and exports. Fitting a model takes more, and is checked where it is due."""
    if snapshot := workspace.snapshots.current():
        memory_for_themes(snapshot.info.inputs, "walk").require(workspace.resources)


@contextmanager
def _locked(workspace: Workspace) -> Iterator[Workspace]:
    """Lock the store for this process. A store of a newer format is refused before anything is touched."""
    before = workspace
    for opened in (before.snapshots.current, lambda: list(map(before.views.scan, before.views.agents))):
        with suppress(DamagedFileError):  # The stage that needs the file reports it.
            opened()
    workspace = workspace.reopened()
    with workspace.locked():
        try:
            yield workspace
        except OSError as error:
            # Every other file is named by whoever writes it, but a temporary one has no name.
            if error.errno in _NO_ROOM and not error.filename:
                error.filename = str(workspace.resources.tempdir)
            raise


@contextmanager
def _sources(workspace: Workspace, *, scratch: bool = False) -> Iterator[list[Source]]:
    """Open the sources of the SQL dumps and of the views. With `scratch`, the data folder is left alone."""
    config = workspace.config
    with TemporaryDirectory(ignore_cleanup_errors=True) if scratch else nullcontext(config.downloads) as downloads:
        locations = [config.sql_source or config.source, config.source]
        with open_sources(locations, Path(downloads), Manners.of(config), workspace.reporter) as sources:
            yield sources


def _cluster(workspace: Workspace, scheduler: str | None) -> AbstractContextManager["Cluster | None"]:
    if scheduler is None:
        return nullcontext()
    from wiki_attention.ingest.cluster import Cluster

    return Cluster(scheduler, workspace.config, workspace.reporter)


def _problems(errors: list[WikiAttentionError]) -> dict[str, list[str]]:
    return {"problems": list(dict.fromkeys(map(str, errors)))}
