"""Storing view files on the workers of a Dask cluster.

The workers share the data folder with this process, which does all the downloading. So the limit on
connections holds however many workers there are.
"""

import logging
import secrets
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypeVar

from wiki_attention import __version__
from wiki_attention.base.atomic import draft_in, sweep_unfinished
from wiki_attention.base.errors import UsageError, WikiAttentionError
from wiki_attention.base.reporter import Advance, Reporter
from wiki_attention.base.resources import Resources, available_cores
from wiki_attention.config import Config
from wiki_attention.ingest.view_file import ReadDump
from wiki_attention.sources.errors import NotDownloadedError, StoppedError
from wiki_attention.sources.view_files import ViewDump
from wiki_attention.sources.waiting import POLL_SECONDS, in_background

Result = TypeVar("Result")

_SECONDS_BETWEEN_HEAD_COUNTS = 1


class WorkerError(WikiAttentionError):
    """One file could not be stored by any worker."""


class Cluster:
    def __init__(self, address: str, config: Config, reporter: Reporter) -> None:
        self._address, self._config, self._reporter = address, config, reporter
        # Workers must see this file, which proves that the folder is shared. They stop when it is gone.
        self._lease = draft_in(config.paths.intermediate)

    def __enter__(self) -> Self:
        """Connect. A run does this first, so that a wrong address does not wait for the snapshot."""
        self._client = _connect(self._address, self._config.retry.timeout)
        self._lease.touch()
        return self

    def __exit__(self, *exception: object) -> None:
        self._lease.unlink(missing_ok=True)
        with suppress(TimeoutError):
            self._client.close(timeout=0.5)
        sweep_unfinished(self._config.paths.intermediate / "views")  # What killed workers left.

    def map(self, work: Callable[[int], Result], count: int) -> Generator[Result, None, None]:
        """Give each worker one file at a time, which it spreads over its own cores. Workers may come and go."""
        pool = ThreadPoolExecutor(count)
        running: set[Future[Result]] = set()
        started, had_workers = 0, True
        try:
            while running or started < count:
                workers = self._count_workers()
                if had_workers and not workers:
                    self._reporter.warn(f"the scheduler at {self._address} has no workers. Waiting for one.")
                had_workers = bool(workers)
                while started < count and len(running) < max(1, workers):
                    running.add(pool.submit(work, started))
                    started += 1
                done, running = wait(running, _SECONDS_BETWEEN_HEAD_COUNTS, FIRST_COMPLETED)
                yield from (each.result() for each in done)
        finally:
            pool.shutdown(wait=False)

    def store(self, dump: ViewDump, span: tuple[int, int], target: Path, advance: Advance) -> None:
        while True:
            for _ in dump.file.stream(*span):  # Waits for the download.
                pass
            try:
                return self._run(replace(dump, file=dump.file.offline()), target)
            except NotDownloadedError as lacking:  # As when a file turns out to be out of order.
                if lacking.args == span:
                    raise WorkerError(f"{dump.file.name}: a worker cannot see {self._config.downloads}") from None
                span = lacking.args

    def _run(self, dump: ViewDump, target: Path) -> None:
        from distributed import KilledWorker

        config = self._config
        threads = config.threads if "threads" in config.given else None
        arguments = dump, target, config.project, config.pageviews.access, config.resources
        task = self._client.submit(
            _on_worker, __version__, self._lease, threads, *arguments, key=f"ingest-{secrets.token_hex(6)}"
        )
        while not task.done():
            if not self._lease.exists():
                raise StoppedError
            with suppress(Exception):  # Whatever it is, the task's status tells it again.
                task.exception(timeout=POLL_SECONDS)
        try:
            task.result()
        except CancelledError:
            raise self._lost() from None
        except KilledWorker:
            raise WorkerError(f"{dump.file.name}: every worker that read it died. Try a lower --memory.") from None
        except (ImportError, RuntimeError) as error:
            raise WikiAttentionError(f"a worker failed; has it got wiki-attention {__version__}? {error}") from None

    def _count_workers(self) -> int:
        try:
            return len(in_background(self._client.nthreads))
        except (OSError, AttributeError, RuntimeError):
            raise self._lost() from None

    def _lost(self) -> WikiAttentionError:
        return WikiAttentionError(f"lost the scheduler at {self._address}. What was finished is kept.")


def _connect(address: str, timeout: float) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--scheduler needs Dask: pip install 'wiki-attention[cluster]'") from None
    for name in ("distributed", "distributed.client"):  # They print tracebacks of what is reported here anyway.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        return Client(address, timeout=timeout, set_as_default=False)
    except ValueError as error:
        raise UsageError(f"{address!r} is not a scheduler's address, such as tcp://host:8786 ({error})") from None
    except (OSError, RuntimeError) as error:
        raise WikiAttentionError(f"no Dask scheduler answers at {address}: {error}") from None


def _on_worker(
    version: str,
    lease: Path,
    threads: int | None,
    dump: ViewDump,
    target: Path,
    project: str,
    access: tuple[str, ...],
    resources: Resources,
) -> None:
    def require_lease(_: float = 0) -> None:
        if not lease.exists():
            raise WikiAttentionError(f"a worker cannot see {lease.parent}. It must be shared, under the same path.")

    if version != __version__:
        raise WikiAttentionError(f"a worker has wiki-attention {__version__}, but this is {version}")
    require_lease()
    resources = replace(resources, threads=threads or available_cores())
    ReadDump(dump, project, access, resources, require_lease).write(target)
