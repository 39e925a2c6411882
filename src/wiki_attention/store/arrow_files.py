"""Uncompressed Arrow files. They are mapped, not read, so opening a gigabyte of them costs nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from wiki_attention.base.errors import DamagedFileError, StoreChangedError


@contextmanager
def arrow_writer(path: Path, schema: pa.Schema) -> Iterator[pa.RecordBatchFileWriter]:
    with path.open("wb") as file, pa.ipc.new_file(file, schema) as writer:
        yield writer


def save_arrow(path: Path, columns: dict[str, Any] | pa.Table) -> None:
    """Write columns to a file, each as one contiguous array."""
    table = pa.table(columns).combine_chunks()
    with arrow_writer(path, table.schema) as writer:
        writer.write_table(table)


def map_arrow(path: Path) -> pa.Table:
    """Map a file whose checksum was tested. If it has gone since, raise StoreChangedError."""
    try:
        return pa.ipc.open_file(pa.memory_map(str(path))).read_all()
    except FileNotFoundError:
        raise StoreChangedError(path) from None
    except (pa.ArrowException, OSError) as error:
        if number := getattr(error, "errno", None):
            raise OSError(number, os.strerror(number), str(path)) from None
        raise DamagedFileError(path, f"this stored file is damaged ({error})") from None
