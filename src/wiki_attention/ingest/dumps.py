"""Storing a list of view files, on this machine or on a cluster. One that fails does not stop the others."""

from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Protocol

from wiki_attention.base.errors import DamagedFileError, WikiAttentionError
from wiki_attention.base.reporter import Advance
from wiki_attention.config import Config
from wiki_attention.ingest.cluster import Cluster, WorkerError
from wiki_attention.ingest.prefetch import Prefetcher
from wiki_attention.ingest.view_file import ingest_file
from wiki_attention.sources.errors import FileFailures, NetworkError
from wiki_attention.sources.source import Source
from wiki_attention.sources.view_files import ViewDump
from wiki_attention.store.view_file import ViewFile
from wiki_attention.workspace import Workspace

Outcome = WikiAttentionError | None


class Machines(Protocol):
    def map(self, work: Callable[[int], Outcome], count: int) -> Generator[Outcome, None, None]:
        """Call `work` with each number below `count`, as many at a time as `store` can bear."""

    def store(self, dump: ViewDump, span: tuple[int, int], target: Path, advance: Advance) -> None:
        """`span` is the range of bytes that is being downloaded. `advance` is told fractions."""


class ThisMachine:
    def __init__(self, config: Config) -> None:
        self._config = config

    def map(self, work: Callable[[int], Outcome], count: int) -> Generator[Outcome, None, None]:
        yield from map(work, range(count))

    def store(self, dump: ViewDump, span: tuple[int, int], target: Path, advance: Advance) -> None:
        ingest_file(dump, target, self._config.project, self._config.pageviews.access, self._config.resources, advance)


def ingest_dumps(
    workspace: Workspace, source: Source, dumps: list[ViewDump], failures: FileFailures, cluster: Cluster | None
) -> int:
    """The number of files that were stored."""
    config, reporter = workspace.config, workspace.reporter
    with ExitStack() as stack:
        machines: Machines = cluster or ThisMachine(config)
        advance = stack.enter_context(reporter.task("Reading views", sum(dump.file.size for dump in dumps)))
        prefetcher = stack.enter_context(closing(Prefetcher(source, dumps, config.project, keep=config.keep_raw)))

        def read(number: int) -> Outcome:
            dump = dumps[number]
            target, share = workspace.views.path(dump.agent, dump.period), _Share(advance, dump.file.size)
            try:
                if source.is_remote:
                    prefetcher.feed(number, lambda found, span: machines.store(found, span, target, share.advance))
                else:
                    machines.store(dump, (0, 0), target, share.advance)
            except (DamagedFileError, NetworkError, WorkerError) as error:
                return error
            finally:
                share.advance(1)
            for message in describe_faults(ViewFile(target)):
                reporter.warn(f"{dump.file.name}: {message}")
            return None

        outcomes = []
        for outcome in stack.enter_context(closing(machines.map(read, len(dumps)))):
            outcomes.append(outcome)
            failures.record(outcome)
            if failures.is_hopeless and (untried := len(dumps) - len(outcomes)):
                failures.record(NetworkError(f"{source.name} keeps failing, so {untried:,} more were left for later."))
                break
    return outcomes.count(None)


class _Share:
    """One file's part of the progress, which it cannot pass by starting over."""

    def __init__(self, advance: Advance, size: int) -> None:
        self._advance, self._size, self._left = advance, size, 1.0

    def advance(self, fraction: float) -> None:
        fraction = min(fraction, self._left)
        self._left -= fraction
        self._advance(fraction * self._size)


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
