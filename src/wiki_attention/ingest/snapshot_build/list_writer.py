"""Writing `PackedLists` from pairs of a key and an article, which come in any order and do not fit in memory."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, offsets_of
from wiki_attention.base.jit import kernel
from wiki_attention.base.resources import ordered_map
from wiki_attention.formats.scanning import AHEAD, prefetch
from wiki_attention.store.arrow_files import arrow_writer
from wiki_attention.store.packed_lists import SCHEMA, SHARDS, number_width

Shards = list[Array]  # For each shard, its pairs as `row << 32 | article`.

# Each holds a shard in memory, which is about 200 MB of English Wikipedia's links.
_MOST_THREADS = 2


def shard_pairs(keys: Array, articles: Array) -> Shards:
    """Sort pairs into their shards, without those that have a negative number. Thread-safe."""
    ends, pairs = np.zeros(SHARDS + 1, np.int64), np.empty(len(keys), np.int64)
    _shard(keys, articles, ends, pairs)
    return np.split(pairs, ends[:SHARDS])[:SHARDS]


@contextmanager
def list_writer(path: Path, article_count: int, threads: int) -> Iterator[Callable[[Shards], int]]:
    """Yield a function that sets pairs aside on disk and returns their number. The lists are written at the end."""
    spills = [path.with_suffix(f".{shard}.spill") for shard in range(SHARDS)]
    with ExitStack() as stack:
        files = [stack.enter_context(spill.open("wb")) for spill in spills]

        def add(shards: Shards) -> int:
            for file, pairs in zip(files, shards, strict=True):
                file.write(pairs.data)
            return sum(map(len, shards))

        yield add
    width = number_width(article_count)
    with arrow_writer(path, SCHEMA) as writer:
        for batch in ordered_map(lambda spill: _packed_shard(spill, width), spills, min(threads, _MOST_THREADS)):
            writer.write_batch(batch)


def _packed_shard(spill: Path, width: int) -> pa.RecordBatch:
    pairs = np.fromfile(spill, np.int64)
    spill.unlink()
    lengths = np.zeros((pairs.max(initial=-1) >> 32) + 1, np.int64)
    _count_rows(pairs, lengths)
    offsets, packed = offsets_of(lengths * width), np.empty(len(pairs) * width, np.uint8)
    _pack(pairs, width, offsets.copy(), packed)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(packed)]
    return pa.record_batch([pa.Array.from_buffers(pa.large_binary(), len(lengths), buffers)], SCHEMA)


@kernel
def _shard(keys: Array, articles: Array, places: Array, pairs: Array) -> None:
    """A counting sort. `places` starts as zeros, and is left with the end of each shard."""
    for at in range(len(keys)):
        places[keys[at] % SHARDS + 1] += (keys[at] | articles[at]) >= 0
    for shard in range(SHARDS):
        places[shard + 1] += places[shard]
    for at in range(len(keys)):
        if (keys[at] | articles[at]) >= 0:
            shard = keys[at] % SHARDS
            pairs[places[shard]] = np.int64(keys[at] // SHARDS) << 32 | articles[at]
            places[shard] += 1


@kernel
def _count_rows(pairs: Array, lengths: Array) -> None:
    for at in range(len(pairs)):
        lengths[pairs[at] >> 32] += 1


@kernel
def _pack(pairs: Array, width: int, places: Array, packed: Array) -> None:
    for at in range(len(pairs)):
        prefetch(packed, places[pairs[min(at + AHEAD, len(pairs) - 1)] >> 32])
        pair = pairs[at]
        place = places[pair >> 32]
        places[pair >> 32] = place + width
        for byte in range(width):
            packed[np.uint64(place + byte)] = pair >> 8 * byte & 0xFF
