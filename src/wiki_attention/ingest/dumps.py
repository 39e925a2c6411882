"""Storing a list of view files, on this machine or on a cluster. One that fails does not stop the others."""

import threading
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from wiki_attention.base.errors import DamagedFileError, WikiAttentionError
from wiki_attention.base.reporter import Advance
from wiki_attention.config import Config
from wiki_attention.ingest.cluster import Cluster, WorkerError
from wiki_attention.ingest.months import MonthKeeper
from wiki_attention.ingest.overlap import Follow, Overlap
from wiki_attention.ingest.plan import IngestPlan
from wiki_attention.ingest.prefetch import Prefetcher
from wiki_attention.ingest.view_file import ReadDump
from wiki_attention.sources.errors import FileFailures, NetworkError
from wiki_attention.sources.source import Source
from wiki_attention.sources.view_files import ViewDump
from wiki_attention.store.view_file import ViewFile
from wiki_attention.store.view_writer import Watch, ignore_rows
from wiki_attention.workspace import Workspace

Write = Callable[[Watch], None]
# A dump's number, and why it could not be read, or else what writes its draft. A cluster has written that already.
Outcome = tuple[int, WikiAttentionError | Write | None]


class ThisMachine:
    """Does in this process what a `Cluster` does on its workers."""

    def __init__(self, config: Config) -> None:
        self._config = config

    def map(self, work: Callable[[int], Outcome], count: int) -> Generator[Outcome, None, None]:
        """Call `work` with each number below `count`, one at a time."""
        yield from map(work, range(count))

    def store(self, dump: ViewDump, span: tuple[int, int], target: Path, advance: Advance) -> Write:
        """Read a dump, and give what writes it to `target`.

        `span` is the range of bytes being downloaded, and `advance` is told fractions.
        """
        config = self._config
        return partial(ReadDump(dump, config.project, config.pageviews.access, config.resources, advance).write, target)


def ingest_dumps(
    workspace: Workspace,
    source: Source,
    plan: IngestPlan,
    failures: FileFailures,
    cluster: Cluster | None,
    follow: Follow | None,
) -> list[ViewDump]:
    """Read the plan's dumps into the store, and give those that were read."""
    config, reporter, dumps, done = workspace.config, workspace.reporter, plan.dumps, []
    with ExitStack() as stack:
        machines, lock = cluster or ThisMachine(config), threading.Lock()
        keeper = stack.enter_context(MonthKeeper(workspace, dumps, plan.damaged, failures))
        advance = stack.enter_context(reporter.task("Reading views", sum(dump.file.size for dump in dumps)))
        prefetcher = stack.enter_context(closing(Prefetcher(source, dumps, config.project, keep=config.keep_raw)))
        overlap = stack.enter_context(Overlap(workspace, [] if cluster else dumps, follow))
        shares = [_Share(overlap.stoppable(advance), dump.file.size) for dump in dumps]

        def read(number: int) -> Outcome:
            store = partial(machines.store, target=keeper.draft(dumps[number]), advance=shares[number].advance)
            try:
                return number, prefetcher.feed(number, store)
            except (DamagedFileError, NetworkError, WorkerError) as error:
                return number, error

        def give_up(number: int, error: WikiAttentionError) -> None:
            dump = dumps[number]
            with lock:
                keeper.take(dump, was_read=False)
                failures.record(error, is_excused=dump in plan.recounts)
            if dump in plan.recounts:
                reporter.warn(f"{dump.period} stays as an earlier release stored it: {error}")
            shares[number].advance(1)

        def keep(number: int, write: Write | None) -> None:
            dump, follower = dumps[number], overlap.follower(dumps[number])
            try:
                if write:
                    write(follower.add if follower else ignore_rows)
            except DamagedFileError as error:
                return give_up(number, error)
            draft = ViewFile(keeper.draft(dump))
            for message in _describe_faults(draft):
                reporter.warn(f"{dump.file.name}: {message}")
            with lock:
                keeper.take(dump, was_read=True)
            prefetcher.release(number)
            done.append(dump)
            if follower:
                follower.stored(draft)
            shares[number].advance(1)

        untried = list(dumps)
        for number, outcome in stack.enter_context(closing(machines.map(read, len(dumps)))):
            untried.remove(dumps[number])
            if isinstance(outcome, WikiAttentionError):
                give_up(number, outcome)
            else:
                failures.record(None)
                overlap.do(dumps[number], partial(keep, number, outcome))
            if failures.is_hopeless and untried:
                if any(each not in plan.recounts for each in untried):
                    message = f"{source.name} keeps failing, so {len(untried):,} more were left for later."
                    failures.record(NetworkError(message))
                break
    return [dump for dump in dumps if dump in done]


class _Share:
    """One file's part of the progress, which it cannot pass by starting over."""

    def __init__(self, advance: Advance, size: int) -> None:
        self._advance, self._size, self._left = advance, size, 1.0

    def advance(self, fraction: float) -> None:
        fraction = min(fraction, self._left)
        self._left -= fraction
        self._advance(fraction * self._size)


def _describe_faults(file: ViewFile) -> list[str]:
    faults, messages = file.info.faults, []
    if not file.info.lines:
        messages.append(f"it has no rows of {file.info.project}")
    if count := faults.get("unreadable_lines"):
        messages.append(f"{count:,} of its lines could not be read, and are left out")
    if count := faults.get("miscounted_rows"):
        messages.append(
            f"in {count:,} of its rows the counts do not add up to the total. The counts are kept; "
            f"the totals claim {faults.get('miscounted_views', 0):+,} views"
        )
    return messages + [f"for example {line!r}" for line in faults.get("examples", [])]
