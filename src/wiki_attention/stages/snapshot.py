"""The snapshot stage: one dated run of SQL dumps into the store."""

from wiki_attention.base.atomic import atomic_path, discard_folder
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.sources.source import Source, describe
from wiki_attention.sources.sql_runs import SqlRun, UnfinishedRunError, find_run
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.workspace import Workspace


def wanted_snapshot(workspace: Workspace, source: Source, *, refresh: bool = False) -> Snapshot | SqlRun:
    """A stored snapshot that is current, or else the run to read. `latest` stays pinned until `refresh`."""
    config, in_use = workspace.config, workspace.shelf.current()
    date = config.snapshot.dump_date
    if date == "latest" and in_use and not refresh:
        date = in_use.info.date
    stored = [each for each in workspace.shelf.of_date(date) if each.info.configured_main_page == config.main_page]
    try:
        run = find_run(source, config.wiki, date)
    except UnfinishedRunError:
        if not stored:
            raise
        return stored[0]  # Wikimedia deletes old runs, and users delete dumps that have been read.
    folder = workspace.shelf.folder / _folder_name(workspace, run)
    return Snapshot(folder) if folder.is_dir() else run


def snapshot(workspace: Workspace, source: Source, *, refresh: bool = False) -> None:
    wanted = wanted_snapshot(workspace, source, refresh=refresh)
    stored = wanted if isinstance(wanted, Snapshot) else _build(workspace, wanted)
    workspace.shelf.use(stored)
    _discard_others(workspace, stored)
    counts = stored.info.counts
    workspace.reporter.note(
        f"Snapshot of {stored.info.wiki} {stored.info.date}{' is current' if stored is wanted else ''}: "
        f"{counts['articles']:,} articles, {counts['categories']:,} categories, {counts['redirects']:,} redirects"
    )


def _folder_name(workspace: Workspace, run: SqlRun) -> str:
    return f"{run.date}-{fingerprint([describe(file) for file in run.files.values()], workspace.config.main_page)}"


def _build(workspace: Workspace, run: SqlRun) -> Snapshot:
    from wiki_attention.store.snapshot_build import build_snapshot

    config, reporter = workspace.config, workspace.reporter
    folder = workspace.shelf.folder / _folder_name(workspace, run)
    size = sum(file.size for file in run.files.values())
    paths = {table: file.local_copy(config.paths.wikidumps, {}, lambda _: None) for table, file in run.files.items()}
    with reporter.task("Reading SQL dumps", size) as advance, atomic_path(folder) as draft:
        build_snapshot(
            draft,
            paths,
            wiki=run.wiki,
            date=run.date,
            inputs=[describe(file) for file in run.files.values()],
            main_page=config.main_page,
            threads=workspace.resources.workers,
            advance=advance,
        )
    return Snapshot(folder)


def _discard_others(workspace: Workspace, current: Snapshot) -> None:
    """What was derived from other snapshots goes. They stay themselves, unless this one replaces their
    date: the server deletes old dumps, so a snapshot may be all that is left of one."""
    replaced = workspace.shelf.folder.glob(f"{current.info.date}-*")
    for folder in [*replaced, *workspace.resolver.folder.parent.glob("*")]:
        if folder.name != current.key:
            discard_folder(folder)
