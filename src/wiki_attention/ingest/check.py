"""Validating the source, the snapshot, the views and the caches by reading them."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import numpy as np

from wiki_attention.base.arrays import numbers
from wiki_attention.base.dates import describe_days
from wiki_attention.base.errors import DamagedFileError, Failures, StoreChangedError, WikiAttentionError
from wiki_attention.ingest.plan import Dates, plan_ingest
from wiki_attention.ingest.snapshot import wanted_snapshot
from wiki_attention.sources.source import Source, describe
from wiki_attention.sources.view_files import ViewDump, reissued_dumps
from wiki_attention.store.replies import ReplyStore
from wiki_attention.store.snapshot import ABSENT, Snapshot
from wiki_attention.themes.labels import read_themes
from wiki_attention.workspace import Workspace

Facts = Iterator[tuple[str, Any]]

_SAMPLE_BYTES = 4 * 2**20


def check_all(
    workspace: Workspace, sql_source: Source, view_source: Source, failures: Failures, *, remote: bool = False
) -> dict[str, Any]:
    """Run every check, and give what was found. Every fault goes to `failures`, and the other checks still run.

    With `remote`, the source is also asked about each file that was read from it.
    """
    parts = [
        _snapshot(workspace),
        _store(workspace, failures),
        _caches(workspace, failures),
        _themes(workspace),
        _sql_source(workspace, sql_source),
        _view_source(workspace, view_source, failures),
    ]
    if remote:
        parts += [_reissued_dumps(workspace, sql_source), _reissued_views(workspace, view_source)]
    facts: dict[str, Any] = {}
    for part in parts:
        with _collected(failures):
            facts.update(part)
    return facts


@contextmanager
def _collected(failures: Failures) -> Iterator[None]:
    """Collect a check's error, also the system's reason why a file cannot be read."""
    with failures.collect():
        try:
            yield
        except OSError as error:
            if not error.filename:
                raise
            raise WikiAttentionError(f"{error.filename}: {error.strerror}") from None


def _snapshot(workspace: Workspace) -> Facts:
    snapshot = workspace.snapshots.current()
    yield "snapshot", snapshot and f"{snapshot.info.wiki} {snapshot.info.date}"
    if snapshot:
        yield from snapshot.info.counts.items()
        yield "main_page", snapshot.info.main_page
        snapshot.verify()
        _validate(snapshot)


def _validate(snapshot: Snapshot) -> None:
    articles, categories = len(snapshot.articles), len(snapshot.categories)
    links = {
        "articles": (snapshot.article_categories, articles),
        "categories": (snapshot.subcategories, categories),
    }
    sample = snapshot.articles.take(np.arange(0, articles, max(1, articles // 1000)))
    holds = {
        "every article is found by its id": np.array_equal(
            snapshot.outcomes[numbers(snapshot.articles["page_id"])], np.arange(articles)
        ),
        "articles are found by their titles": all(
            snapshot.resolve(sample["title"].combine_chunks())[0].astype(bool) | (np.array(sample["title"]) == "-")
        ),
        "every redirect is a page": not np.any(snapshot.outcomes[numbers(snapshot.redirects["page_id"])] == ABSENT),
    } | {
        f"the links of {name} are whole": len(each.offsets) == count + 1
        and each.offsets[-1] == len(each.targets)
        and np.all(each.offsets[1:] >= each.offsets[:-1])
        and 0 <= each.targets.min(initial=0) <= each.targets.max(initial=0) < max(1, categories)
        for name, (each, count) in links.items()
    }
    if broken := [rule for rule, is_true in holds.items() if not is_true]:
        raise DamagedFileError(snapshot.folder, f"it is not true that {broken[0]}. Delete it, and `run` makes it anew.")


def _store(workspace: Workspace, failures: Failures) -> Facts:
    store = workspace.views
    with failures.collect():
        store.sought_range()
    scans = [store.scan(agent) for agent in store.agents]
    files = [file for scan in scans for file in scan.files]
    failures.errors += (error for scan in scans for error in scan.damaged.values())
    yield "stored_view_files", len(files)
    if not files:
        return
    yield "outdated_view_files", sum(file.is_outdated for file in files)
    yield "stored_rows", sum(file.rows for file in files)
    yield "malformed_rows", sum(file.malformed_rows for file in files)
    by_title = [day for file in files if file.rows and not file.has_ids for day in file.days]
    yield (
        "page_ids",
        f"no page ids for {describe_days(by_title)}: matched by title" if by_title else "yes, in every file",
    )
    with workspace.reporter.task("Checking the store", sum(file.rows for file in files)) as advance:
        for file in files:
            with _collected(failures), suppress(StoreChangedError):  # A run has just written a new one.
                file.verify(threads=workspace.resources.workers)
            advance(file.rows)


def _caches(workspace: Workspace, failures: Failures) -> Facts:
    """Read every cache and API reply in full. What is damaged is removed, so that the next answer makes it anew."""
    folders, removed = workspace.cache.entry_folders(), []
    with workspace.reporter.task("Checking the caches", len(folders)) as advance:
        for folder in folders:
            with failures.collect():
                removed += [folder] * workspace.cache.discard_if_damaged(folder)
            advance(1)
    with failures.collect():
        removed += ReplyStore(workspace.root).discard_if_damaged()
    for path in removed:
        workspace.reporter.warn(f"{path} was damaged and has been removed. It is made anew when it is next needed.")
    yield "caches", len(folders)
    yield "damaged_caches_removed", len(removed)


def _themes(workspace: Workspace) -> Facts:
    if workspace.config.themes:
        yield "themes", len(read_themes(workspace.theme_file)[0])


def _sql_source(workspace: Workspace, source: Source) -> Facts:
    wanted = wanted_snapshot(workspace, source)
    yield "sql_dumps_to_read", None if isinstance(wanted, Snapshot) else f"{wanted.wiki} {wanted.date}"


def _view_source(workspace: Workspace, source: Source, failures: Failures) -> Facts:
    if workspace.config.pageviews.start_date is None:
        return
    plan = plan_ingest(workspace, source, Dates.of(workspace.config))
    # Damaged files of the store are named already.
    failures.errors += (error for error in plan.failures.errors if not isinstance(error, DamagedFileError))
    yield "view_files_to_read", len(plan.dumps) + len(plan.hourly.files)
    for dump in plan.dumps[:1] + plan.dumps[1:][-1:]:
        yield f"page_ids_in_{dump.period}", _sample_ids(source, dump, workspace.config.project)


def _sample_ids(source: Source, dump: ViewDump, project: str) -> str:
    """Say whether the wiki's first rows in a file have page ids."""
    from wiki_attention.formats.bzip2 import Bzip2File
    from wiki_attention.formats.bzip2_blocks import Block
    from wiki_attention.formats.pageview_complete import PageviewReader
    from wiki_attention.formats.pageview_seek import find_wiki
    from wiki_attention.ingest.prefetch import peek

    def look(file: Bzip2File) -> str:
        span = find_wiki(file, project)
        head = Block(span.start, min(span.end, span.start + 8 * _SAMPLE_BYTES)) if source.is_remote else span
        reader = PageviewReader(file, project, len(dump.days))
        with closing(reader.scan(head, lambda rows: rows.page_ids, 1, expect_order=False)) as batches:
            page_ids = next((batch for batch in batches if len(batch)), None)
        if page_ids is None:
            return f"the file has no rows of {project}" + ("" if head == span else " where it was sampled")
        share = np.count_nonzero(page_ids) / len(page_ids)
        return f"yes, in {share:.0%} of the first {len(page_ids):,} rows" if share else "no page ids: matched by title"

    return peek(source, dump, look) or "not sampled: the server sends whole files only"


def _reissued_dumps(workspace: Workspace, source: Source) -> Facts:
    snapshot = workspace.snapshots.current()
    names = [
        file.name
        for recorded in (snapshot.info.inputs if snapshot else [])
        if (file := source.find(recorded["path"])) and not describe(file).items() <= recorded.items()
    ]
    yield "reissued_sql_dumps", len(names)
    _report_reissued(names, "snapshot --refresh")


def _reissued_views(workspace: Workspace, source: Source) -> Facts:
    dumps: list[ViewDump] = []
    with workspace.reporter.task("Asking the source", len(workspace.views.files)) as advance:
        for file in workspace.views.files:
            dumps += reissued_dumps(source, file.info.inputs)
            advance(1)
    yield "reissued_view_files", len(dumps)
    if days := [day for dump in dumps for day in dump.days]:
        _report_reissued([dump.file.name for dump in dumps], f"ingest --refresh --start {min(days)} --end {max(days)}")


def _report_reissued(names: list[str], command: str) -> None:
    if names:
        lines = [f"{name}: reissued since it was read" for name in names]
        raise WikiAttentionError("\n".join([*lines, f"`wiki-attention {command}` reads what has changed."]))
