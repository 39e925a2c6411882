"""Uncompressed Arrow files. They are mapped, not read, so opening a gigabyte of them costs nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from wiki_attention.base.errors import DamagedFileError


@contextmanager
def arrow_writer(path: Path, schema: pa.Schema) -> Iterator[pa.RecordBatchFileWriter]:
    with path.open("wb") as file, pa.ipc.new_file(file, schema) as writer:
        yield writer


def save_arrow(path: Path, columns: dict[str, Any] | pa.Table) -> None:
    """Each column becomes one contiguous array."""
    table = pa.table(columns).combine_chunks()
    with arrow_writer(path, table.schema) as writer:
        writer.write_table(table)


def map_arrow(path: Path) -> pa.Table:
    try:
        return pa.ipc.open_file(pa.memory_map(str(path))).read_all()
    except (pa.ArrowInvalid, OSError) as error:
        raise DamagedFileError(
            path, f"this stored file is damaged ({error}). Delete its folder, and `run` makes it anew."
        ) from None
