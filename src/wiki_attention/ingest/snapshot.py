"""The snapshot stage: one dated run of SQL dumps into the store."""

import itertools
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path

from wiki_attention.base.atomic import atomic_path, discard_folder
from wiki_attention.base.errors import DamagedFileError, Failures, WikiAttentionError
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.config import Config
from wiki_attention.ingest.downloads import clear_downloads
from wiki_attention.ingest.snapshot_runs import choose_run, mixed_runs
from wiki_attention.sources.checksums import file_chunks, verify
from wiki_attention.sources.copies import local_copies
from wiki_attention.sources.errors import NetworkError
from wiki_attention.sources.source import Source, SourceFile, describe, file_name
from wiki_attention.sources.sql_runs import LINKS, SITEINFO, SqlRun, UnfinishedRunError
from wiki_attention.sources.waiting import result_of
from wiki_attention.store.snapshot import Snapshot, SnapshotStore
from wiki_attention.store.version import FORMAT_VERSION
from wiki_attention.workspace import Workspace

# Raise this when snapshots gain a table, so that `--refresh` builds one again from the same dumps.
_EDITION = 1


def wanted_snapshot(workspace: Workspace, source: Source, *, refresh: bool = False) -> Snapshot | SqlRun:
    """Return the stored snapshot if it is current and whole, or else the run to read.

    Until `refresh`, `latest` stays pinned, and a server is not asked about a date that is stored. Nor does a
    stored snapshot gain links or talk pages, because that takes a large download and every month is folded again.
    """
    config, store = workspace.config, workspace.snapshots
    in_use = _key_in_use(store)
    date = config.snapshot.dump_date
    if date == "latest" and in_use and not refresh:
        date = in_use.partition("-")[0]
    damage = Failures()
    whole = list(_whole_snapshots(store.folders("" if date == "latest" else date), damage))
    stored = [each for each in whole if each.info.date == date and each.info.configured_main_page == config.main_page]
    best = max(stored, key=lambda each: (not each.is_outdated, each.key == in_use), default=None)
    if best and not best.is_outdated and source.is_remote and not refresh:
        return best
    try:
        run = choose_run(source, config.wiki, date, config.paths.wikidumps, whole, refresh=refresh)
    except (UnfinishedRunError, NetworkError) as reason:
        # Wikimedia deletes old runs, and users delete dumps that have been read.
        if best and (isinstance(reason, UnfinishedRunError) or not refresh):
            return best
        if in_use and date != config.snapshot.dump_date:
            advice = (
                f"The snapshot of {date} cannot be built again. `wiki-attention snapshot --refresh` takes the newest."
            )
            raise WikiAttentionError("\n".join(map(str, [*damage.errors, reason, advice]))) from None
        raise
    for passed in run.passed_over:
        workspace.reporter.note(f"A newer dump run cannot be used yet: {passed}")
    if not config.snapshot.links or (best and not best.has_links and not refresh):
        run = run.without_links()
    if best and not refresh:
        if len(run.files) < len(best.info.inputs):
            return best  # Some of its dumps have been deleted since, and the rest would make a poorer one.
        if not best.is_outdated and all(best.is_made_from(describe(file)) for file in run.files.values()):
            return best
    folder = _folder(workspace, run)
    return next((each for each in whole if each.folder == folder), run)


def _key_in_use(store: SnapshotStore) -> str | None:
    """Return the key of the snapshot in use. If the file that names it is damaged, the newest one takes its place."""
    try:
        return store.current_key()
    except DamagedFileError:
        return max((folder.name for folder in store.folders()), default=None)


def _whole_snapshots(folders: list[Path], damage: Failures) -> Iterator[Snapshot]:
    for folder in folders:
        with damage.collect(DamagedFileError):
            snapshot = Snapshot(folder)
            snapshot.verify(thorough=False)
            yield snapshot


def unread_run(wanted: Snapshot | SqlRun | None) -> SqlRun | None:
    """Return what `wanted_snapshot` chose if it is yet to be read."""
    return wanted if isinstance(wanted, SqlRun) else None


def store_snapshot(
    workspace: Workspace, source: Source, wanted: Snapshot | SqlRun, fetched: Callable[[], None] = lambda: None
) -> None:
    """Build the wanted snapshot if need be, and put it in use. `fetched` is called once its dumps are on disk."""
    stored = wanted if isinstance(wanted, Snapshot) else _build(workspace, source, wanted, fetched)
    workspace.snapshots.use(stored)
    # Those of other dates stay: the server deletes old dumps, so a snapshot may be all that is left of one.
    for folder in workspace.snapshots.folders(stored.info.date):
        if folder != stored.folder:
            discard_folder(folder)
    clear_downloads(workspace.config, f"{workspace.config.wiki}-*")
    info, counts = stored.info, stored.info.counts
    workspace.reporter.note(
        f"Snapshot of {info.wiki} {info.date}{' is current' if stored is wanted else ''}: "
        f"{counts['articles']:,} articles, {counts['categories']:,} categories, {counts['redirects']:,} redirects"
        + (f", {counts['article_links']:,} links" if stored.has_links else "")
    )
    for lacking in stored.shortcomings:
        workspace.reporter.warn(f"the snapshot lacks {lacking}")
    if stored.is_outdated:
        workspace.reporter.warn("its dumps cannot be had; `wiki-attention snapshot --refresh` takes the newest ones")


def copy_folder(config: Config, file: SourceFile) -> Path:
    """Return the folder for a dump's local copy. One that the user already has is used where it lies, and stays."""
    is_kept = config.keep_raw or (config.paths.wikidumps / file_name(file.path)).exists()
    return config.paths.wikidumps if is_kept else config.downloads


def _folder(workspace: Workspace, run: SqlRun) -> Path:
    files = [describe(file) for file in run.files.values()]
    inputs = fingerprint(FORMAT_VERSION, _EDITION, files, workspace.config.main_page)
    return workspace.snapshots.folder / f"{run.date}-{inputs}"


def _build(workspace: Workspace, source: Source, run: SqlRun, fetched: Callable[[], None]) -> Snapshot:
    from wiki_attention.ingest.snapshot_build import build_snapshot
    from wiki_attention.ingest.snapshot_build.dumps import Dumps

    if source.is_remote and LINKS in run.files:
        workspace.reporter.note(
            f"Page links, which stories use, are {run.files[LINKS].size / run.size:.0%} of the SQL dumps. "
            "The setting `snapshot.links: false` leaves them out."
        )
    config, paths, folder = workspace.config, _copies(workspace, run), _folder(workspace, run)
    fetched()
    try:
        with workspace.reporter.task("Reading SQL dumps", run.size) as advance, atomic_path(folder) as draft:
            with nullcontext() if source.is_remote else _verifying(run, paths):
                dumps = Dumps(paths, workspace.resources.workers, advance)
                build_snapshot(
                    draft,
                    dumps,
                    paths.get(SITEINFO),
                    wiki=run.wiki,
                    date=run.date,
                    inputs=run.inputs,
                    main_page=config.main_page,
                )
            if warning := mixed_runs([dumps.tables[table] for table in run.loose]):
                workspace.reporter.warn(warning)
            if folder.is_dir():
                workspace.reporter.warn(f"{folder} was damaged, and has been built again")
                discard_folder(folder)
    except DamagedFileError as error:
        # A download without a checksum shows its damage only now. Delete it, so that the next run fetches it again.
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
    """Check files that were not downloaded against one checksum each, while the block reads them."""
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
