"""The snapshot stage: one dated run of SQL dumps into the store."""

import itertools
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path

from wiki_attention.base.atomic import atomic_path, discard_folder
from wiki_attention.base.errors import DamagedFileError, Failures
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.config import Config
from wiki_attention.ingest.downloads import clear_downloads
from wiki_attention.sources.checksums import file_chunks, verify
from wiki_attention.sources.copies import local_copies
from wiki_attention.sources.source import Source, SourceFile, describe, file_name
from wiki_attention.sources.sql_runs import SqlRun, UnfinishedRunError, find_run
from wiki_attention.sources.waiting import result_of
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.workspace import Workspace


def wanted_snapshot(workspace: Workspace, source: Source, *, refresh: bool = False) -> Snapshot | SqlRun:
    """A stored snapshot that is current, or else the run to read.

    Until `refresh`, `latest` stays pinned, and a server is not asked about a date that is stored.
    """
    config, in_use = workspace.config, workspace.shelf.current()
    date = config.snapshot.dump_date
    if date == "latest" and in_use and not refresh:
        date = in_use.info.date
    stored = [each for each in workspace.shelf.of_date(date) if each.info.configured_main_page == config.main_page]
    stored.sort(key=lambda each: in_use is None or each.key != in_use.key)
    if stored and source.is_remote and not refresh:
        return stored[0]
    try:
        run = find_run(source, config.wiki, date)
    except UnfinishedRunError:
        if not stored:
            raise
        return stored[0]  # Wikimedia deletes old runs, and users delete dumps that have been read.
    folder = _folder(workspace, run)
    return Snapshot(folder) if folder.is_dir() else run


def unread_run(wanted: Snapshot | SqlRun | None) -> SqlRun | None:
    return wanted if isinstance(wanted, SqlRun) else None


def store_snapshot(workspace: Workspace, source: Source, wanted: Snapshot | SqlRun) -> None:
    stored = wanted if isinstance(wanted, Snapshot) else _build(workspace, source, wanted)
    workspace.shelf.use(stored)
    _discard_others(workspace, stored)
    clear_downloads(workspace.config, f"{workspace.config.wiki}-*")
    counts = stored.info.counts
    workspace.reporter.note(
        f"Snapshot of {stored.info.wiki} {stored.info.date}{' is current' if stored is wanted else ''}: "
        f"{counts['articles']:,} articles, {counts['categories']:,} categories, {counts['redirects']:,} redirects"
    )


def copy_folder(config: Config, file: SourceFile) -> Path:
    """A dump that the user already has is used where it lies, and is never removed."""
    is_kept = config.keep_raw or (config.paths.wikidumps / file_name(file.path)).exists()
    return config.paths.wikidumps if is_kept else config.downloads


def _folder(workspace: Workspace, run: SqlRun) -> Path:
    inputs = fingerprint([describe(file) for file in run.files.values()], workspace.config.main_page)
    return workspace.shelf.folder / f"{run.date}-{inputs}"


def _build(workspace: Workspace, source: Source, run: SqlRun) -> Snapshot:
    config, paths = workspace.config, _copies(workspace, run)
    folder = _folder(workspace, run)

    from wiki_attention.ingest.snapshot_build import build_snapshot

    try:
        with (
            workspace.reporter.task("Reading SQL dumps", run.size) as advance,
            atomic_path(folder) as draft,
            nullcontext() if source.is_remote else _verifying(run, paths),
        ):
            build_snapshot(
                draft,
                paths,
                wiki=run.wiki,
                date=run.date,
                inputs=run.inputs,
                main_page=config.main_page,
                threads=workspace.resources.workers,
                advance=advance,
            )
    except DamagedFileError as error:
        # Without a checksum, damage on the way shows only now. The next run must not trust that copy.
        for path in paths.values():
            if source.is_remote and path.parent == config.downloads and str(error).startswith(str(path)):
                path.unlink()
        raise
    return Snapshot(folder)


def _copies(workspace: Workspace, run: SqlRun) -> dict[str, Path]:
    wanted = [(file, copy_folder(workspace.config, file), run.checksums[table]) for table, file in run.files.items()]
    failures = Failures()
    with workspace.reporter.task("Fetching SQL dumps", run.size) as advance:
        paths = [path for _, path in local_copies(wanted, failures, advance)]
    failures.raise_any()
    return dict(zip(run.files, paths, strict=True))


@contextmanager
def _verifying(run: SqlRun, paths: dict[str, Path]) -> Iterator[None]:
    """Hold files that were not downloaded against one checksum each, while the block reads them."""
    stop = threading.Event()

    def verify_all() -> None:
        for table, path in paths.items():
            if quickest := dict(itertools.islice(run.checksums[table].items(), 1)):
                verify(path, itertools.takewhile(lambda _: not stop.is_set(), file_chunks(path)), quickest)

    with ThreadPoolExecutor(1) as pool:
        try:
            verified = pool.submit(verify_all)
            yield
            result_of(verified)
        finally:
            stop.set()


def _discard_others(workspace: Workspace, current: Snapshot) -> None:
    """What was derived from other snapshots goes. They stay themselves, unless this one replaces their
    date: the server deletes old dumps, so a snapshot may be all that is left of one."""
    replaced = workspace.shelf.folder.glob(f"{current.info.date}-*")
    for folder in [*replaced, *workspace.resolver.folder.parent.glob("*")]:
        if folder.name != current.key:
            discard_folder(folder)
