"""DuckDB, held to the config's threads and memory."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from wiki_attention.base.atomic import UNFINISHED
from wiki_attention.base.resources import Resources


@contextmanager
def database(resources: Resources) -> Iterator[duckdb.DuckDBPyConnection]:
    """What outgrows the memory goes to a temporary folder. No extension is ever downloaded."""
    if resources.tempdir:
        resources.tempdir.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", suffix=UNFINISHED, dir=resources.tempdir) as spill:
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
