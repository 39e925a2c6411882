"""Storing a list of view files, on this machine or on a cluster. One that fails does not stop the others."""

from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from pathlib import Path

from wiki_attention.base.errors import DamagedFileError, WikiAttentionError
from wiki_attention.base.reporter import Advance
from wiki_attention.config import Config
from wiki_attention.ingest.cluster import Cluster, WorkerError
from wiki_attention.ingest.months import MonthKeeper
from wiki_attention.ingest.plan import IngestPlan
from wiki_attention.ingest.prefetch import Prefetcher
from wiki_attention.ingest.view_file import ingest_file
from wiki_attention.sources.errors import FileFailures, NetworkError
from wiki_attention.sources.source import Source
from wiki_attention.sources.view_files import ViewDump
from wiki_attention.store.view_file import ViewFile
from wiki_attention.workspace import Workspace

Outcome = tuple[ViewDump, WikiAttentionError | None]


class ThisMachine:
    """Does in this process what a `Cluster` does on its workers."""

    def __init__(self, config: Config) -> None:
        self._config = config

    def map(self, work: Callable[[int], Outcome], count: int) -> Generator[Outcome, None, None]:
        """Call `work` with each number below `count`, one at a time."""
        yield from map(work, range(count))

    def store(self, dump: ViewDump, span: tuple[int, int], target: Path, advance: Advance) -> None:
        """Read a dump into `target`. `span` is the range of bytes being downloaded; `advance` is told fractions."""
        ingest_file(dump, target, self._config.project, self._config.pageviews.access, self._config.resources, advance)


def ingest_dumps(
    workspace: Workspace, source: Source, plan: IngestPlan, failures: FileFailures, cluster: Cluster | None
) -> list[ViewDump]:
    """Read the plan's dumps into the store, and give those that were read."""
    config, reporter, dumps, done = workspace.config, workspace.reporter, plan.dumps, []
    with ExitStack() as stack:
        machines = cluster or ThisMachine(config)
        keeper = stack.enter_context(MonthKeeper(workspace, dumps, plan.damaged, failures))
        advance = stack.enter_context(reporter.task("Reading views", sum(dump.file.size for dump in dumps)))
        prefetcher = stack.enter_context(closing(Prefetcher(source, dumps, config.project, keep=config.keep_raw)))

        def read(number: int) -> Outcome:
            dump = dumps[number]
            draft, share = keeper.draft(dump), _Share(advance, dump.file.size)
            try:
                if source.is_remote:
                    prefetcher.feed(number, lambda found, span: machines.store(found, span, draft, share.advance))
                else:
                    machines.store(dump, (0, 0), draft, share.advance)
            except (DamagedFileError, NetworkError, WorkerError) as error:
                return dump, error
            finally:
                share.advance(1)
            for message in _describe_faults(ViewFile(draft)):
                reporter.warn(f"{dump.file.name}: {message}")
            return dump, None

        untried = list(dumps)
        for dump, error in stack.enter_context(closing(machines.map(read, len(dumps)))):
            untried.remove(dump)
            keeper.take(dump, was_read=error is None)
            failures.record(error, is_excused=dump in plan.recounts)
            if error is None:
                done.append(dump)
            elif dump in plan.recounts:
                reporter.warn(f"{dump.period} stays as an earlier release stored it: {error}")
            if failures.is_hopeless and untried:
                if any(each not in plan.recounts for each in untried):
                    message = f"{source.name} keeps failing, so {len(untried):,} more were left for later."
                    failures.record(NetworkError(message))
                break
    return done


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
