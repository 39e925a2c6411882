"""Text by page id that waits on disk until it is needed, so that it takes no memory meanwhile."""

from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.store.arrow_files import arrow_writer

TITLES = pa.schema({"page_id": pa.uint32(), "title": pa.string()})


def titled(page_ids: Array, titles: pa.Array) -> pa.RecordBatch:
    """Pair page ids with their titles, or with other text."""
    return pa.record_batch([page_ids.astype(np.uint32), titles], TITLES)


def spill_writer(folder: Path, name: str) -> AbstractContextManager[pa.RecordBatchFileWriter]:
    """Open a temporary file for batches from `titled`."""
    return arrow_writer(folder / f"{name}.spill", TITLES)


def read_spill(folder: Path, name: str) -> pa.Table:
    """Read the batches back and remove their file. It is not mapped, because Windows could not remove it then."""
    path = folder / f"{name}.spill"
    with pa.OSFile(str(path)) as file:
        table = pa.ipc.open_file(file).read_all().combine_chunks()
    path.unlink()
    return table
