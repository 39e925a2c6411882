"""DuckDB, held to the config's threads and memory."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import duckdb
import pyarrow as pa

from wiki_attention.base.errors import WikiAttentionError
from wiki_attention.base.memory import Need
from wiki_attention.base.resources import Resources
from wiki_attention.sources.waiting import result_of
from wiki_attention.workspace import Workspace

_LEAST_BYTES = 150 * 10**6  # For DuckDB and its result.
_BATCH_ROWS = 2**17


def memory_for_result(resources: Resources, outside: int) -> int:
    """Give a result's share of the memory that the rest of the process, `outside`, leaves. DuckDB has twice that."""
    Need(outside + _LEAST_BYTES, "this query").require(resources)
    return (resources.memory - outside) // 3


@contextmanager
def database(workspace: Workspace, room: int) -> Iterator[duckdb.DuckDBPyConnection]:
    """Open a database in memory, for a result with so much `room`. What outgrows it goes to a temporary folder.

    No extension is ever downloaded.
    """
    resources, chosen = workspace.resources, workspace.config.tempdir
    if chosen:
        chosen.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=chosen) if chosen else workspace.cache.draft() as spill:
        settings = {
            "threads": resources.workers,
            "memory_limit": f"{2 * room}B",
            "temp_directory": spill,
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
        }
        with duckdb.connect(config={name: str(value) for name, value in settings.items()}) as connection:
            connection.execute("SET enable_progress_bar = false")
            yield connection


def collect(connection: duckdb.DuckDBPyConnection, query: duckdb.DuckDBPyRelation, room: int) -> pa.Table:
    """Run a query, and stop it as soon as its result outgrows its `room`, or on Ctrl-C."""
    # Python would not see the signal while Arrow waits for rows, so another thread does the waiting.
    with ThreadPoolExecutor(1) as pool:
        try:
            return result_of(pool.submit(_read, query, room))
        except KeyboardInterrupt:
            connection.interrupt()
            raise


def _read(query: duckdb.DuckDBPyRelation, room: int) -> pa.Table:
    batches, size, reader = [], 0, query.to_arrow_reader(_BATCH_ROWS)
    try:
        for batch in reader:
            batches.append(batch)
            if (size := size + batch.nbytes) > room:
                raise WikiAttentionError(
                    f"not enough memory: the result's first {sum(map(len, batches)):,} rows take more than the "
                    f"{room / 1e6:,.0f} MB that --memory leaves for it. Ask for fewer rows, or pass more --memory."
                )
    except OSError as error:  # Arrow's name for an error of the query after its first rows.
        raise duckdb.Error(str(error)) from None
    return pa.Table.from_batches(batches, reader.schema)
