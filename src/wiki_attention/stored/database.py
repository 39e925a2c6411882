"""DuckDB, held to the config's threads and memory."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from wiki_attention.workspace import Workspace


@contextmanager
def database(workspace: Workspace) -> Iterator[duckdb.DuckDBPyConnection]:
    """Open a database in memory. What outgrows that goes to a temporary folder. No extension is ever downloaded."""
    resources, chosen = workspace.resources, workspace.config.tempdir
    if chosen:
        chosen.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=chosen) if chosen else workspace.cache.draft() as spill:
        settings = {
            "threads": resources.threads,
            "memory_limit": f"{resources.memory * 3 // 4}B",
            "temp_directory": spill,
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
        }
        with duckdb.connect(config={name: str(value) for name, value in settings.items()}) as connection:
            connection.execute("SET enable_progress_bar = false")
            yield connection
