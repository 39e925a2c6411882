"""A month's clickstream as it is kept: a key for each row's page, with its referrer and clicks.

The file is not compressed, so a question maps it and reads only the keys.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.store.arrow_files import arrow_writer

_SCHEMA = pa.schema({"key": pa.uint64(), "referrer": pa.binary(), "clicks": pa.uint32()})


def write_index(source: Path, name: str, target: Path) -> None:
    """Read a clickstream file once, and write its rows in their order."""
    from wiki_attention.formats.clickstream import read_clicks
    from wiki_attention.formats.scanning import span_column

    with arrow_writer(target, _SCHEMA) as writer:
        for text, starts, ends, keys, clicks in read_clicks(source, name):
            writer.write_batch(
                pa.record_batch([keys, span_column(text, starts, ends).view(pa.binary()), clicks], _SCHEMA)
            )


def read_index(path: Path, keys: Array) -> pa.Table:
    """Give the `key`, `referrer` and `clicks` of the rows of some titles, by their `title_key`."""
    # A table of the keys' last 16 bits rules out nearly every row in one pass, however many keys there are.
    may_match, found = np.zeros(2**16, np.bool_), []
    may_match[keys.astype(np.uint16)] = True
    for batch in _batches(path):
        own = numbers(batch["key"])
        rows = np.flatnonzero(may_match.take(own.astype(np.uint16)))
        found.append(batch.take(rows[np.isin(own[rows], keys)]))
    return pa.Table.from_batches(found, _SCHEMA)


def _batches(path: Path) -> Iterator[pa.RecordBatch]:
    """Map the file anew for each batch. One mapping would end with the whole file in resident memory."""
    with pa.OSFile(str(path)) as file:
        count = pa.ipc.open_file(file).num_record_batches
    for number in range(count):
        with pa.memory_map(str(path)) as file:
            yield pa.ipc.open_file(file).get_batch(number)
