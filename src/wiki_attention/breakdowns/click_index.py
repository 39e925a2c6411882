"""A month's clickstream as it is kept: compressed batches, each of the pages whose keys end in the same bits."""

import itertools
from pathlib import Path

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers, offsets_of

_BUCKETS = 32
_SCHEMA = pa.schema({"key": pa.uint64(), "referrer": pa.binary(), "clicks": pa.uint32()})


def write_index(source: Path, name: str, target: Path) -> None:
    """Read a clickstream file once. Each chunk of it becomes a batch for each bucket."""
    from wiki_attention.formats.clickstream import read_clicks
    from wiki_attention.formats.scanning import span_column

    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with target.open("wb") as file, pa.ipc.new_file(file, _SCHEMA, options=options) as writer:
        for text, starts, ends, keys, clicks in read_clicks(source, name):
            order = np.argsort(buckets := _buckets(keys), kind="stable")
            referrers = span_column(text, starts[order], ends[order]).view(pa.binary())
            batch = pa.record_batch([keys[order], referrers, clicks[order]], _SCHEMA)
            for start, end in itertools.pairwise(offsets_of(np.bincount(buckets, minlength=_BUCKETS))):
                writer.write_batch(batch[start:end])


def read_index(path: Path, keys: Array) -> pa.Table:
    """Give the `key`, `referrer` and `clicks` of the rows of some titles, by their `title_key`."""
    buckets, found = set(_buckets(keys).tolist()), []
    with pa.memory_map(str(path)) as file:
        reader = pa.ipc.open_file(file)
        for number in range(reader.num_record_batches):
            if number % _BUCKETS in buckets:
                batch = reader.get_batch(number)
                found.append(batch.filter(np.isin(numbers(batch["key"]), keys)))
    return pa.Table.from_batches(found, _SCHEMA)


def _buckets(keys: Array) -> Array:
    return keys.astype(np.uint8) % _BUCKETS
