"""Two lookup tables made of flat arrays, so that they can be saved and mapped back without being rebuilt."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, read_only, run_starts
from wiki_attention.formats.titles import few_title_keys

NOT_FOUND = -1

_BLOCK_BITS = 6
_BLOCK_SIZE = 1 << _BLOCK_BITS
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class _CompilerRule:
    """Chooses between the plain and the compiled form of a function.

    Loading the compiler takes as long as handling this many items without it. So the plain form runs until
    the process has asked for that many, in one call or in several.
    """

    items_left = 60_000

    def pays_off(self, items: int) -> bool:
        self.items_left -= items
        return self.items_left < 0 or "numba" in sys.modules


_compiler = _CompilerRule()


def hash_titles(titles: pa.Array) -> Array:
    """Return the 64-bit key of each title."""
    if not _compiler.pays_off(len(titles)):
        return few_title_keys(titles)
    from wiki_attention.formats.scanning import title_keys

    return title_keys(titles)


class IdMap:
    """An int32 for each page id. Ids come in blocks of 64, and blocks without any take no room."""

    def __init__(self, blocks: Array, values: Array) -> None:
        self.blocks = blocks  # Where each block's values are. Block 0 of `values` is all defaults.
        self._values = values
        self._used = len(values)

    @classmethod
    def empty(cls, default: int = NOT_FOUND) -> "IdMap":
        return cls(np.zeros(1, np.int32), np.full(_BLOCK_SIZE, default, np.int32))

    @property
    def values(self) -> Array:
        return self._values[: self._used]

    def _positions(self, ids: Array) -> Array:
        ids = ids.astype(np.int64, copy=False)
        # The last block is always an empty one, and stands for all higher ids.
        blocks = self.blocks.take(ids >> _BLOCK_BITS, mode="clip").astype(np.int64)
        return blocks << _BLOCK_BITS | ids & (_BLOCK_SIZE - 1)

    def largest_id(self) -> int:
        """Return the largest id whose value is not the default, or 0."""
        ids = np.arange(max(0, len(self.blocks) - 2) << _BLOCK_BITS, len(self.blocks) << _BLOCK_BITS)
        return int(ids[self[ids] != self._values[0]].max(initial=0))

    def __getitem__(self, ids: Array) -> Array:
        return self._values.take(self._positions(ids))

    def __setitem__(self, ids: Array, values: Array | int) -> None:
        if len(ids) == 0:
            return
        blocks = ids >> _BLOCK_BITS
        blocks = np.sort(blocks[run_starts(blocks)])
        blocks = blocks[run_starts(blocks)]
        if blocks[-1] + 2 > len(self.blocks):
            self.blocks.resize(int(blocks[-1]) + 2, refcheck=False)
        new = blocks[self.blocks[blocks] == 0]
        first, self._used = self._used, self._used + len(new) * _BLOCK_SIZE
        if self._used > len(self._values):
            self._values.resize(self._used + self._used // 8, refcheck=False)
        self._values[first : self._used] = self._values[0]
        self.blocks[new] = np.arange(first, self._used, _BLOCK_SIZE) >> _BLOCK_BITS
        self._values[self._positions(ids)] = values


@dataclass(frozen=True)
class KeyIndex:
    """Finds 64-bit keys in an array of them, by open addressing. Of equal keys, the first is found."""

    keys: Array
    slots: Array  # The hash table: positions in `keys`.

    @classmethod
    def build(cls, keys: Array) -> "KeyIndex":
        index = cls(keys, np.full(2 * len(keys) + 1, NOT_FOUND, np.int32))
        index._probe(keys, insert=True)
        return index

    def find(self, wanted: Array) -> Array:
        """Return each key's position, or NOT_FOUND."""
        return self._probe(wanted, insert=False)

    def _probe(self, wanted: Array, *, insert: bool) -> Array:
        found = np.empty(len(wanted), np.int32)
        probe = _compiled_probe() if _compiler.pays_off(len(wanted)) else _probe
        with np.errstate(over="ignore"):
            probe(
                read_only(self.keys), read_only(self.slots), read_only(wanted), self.slots if insert else found, insert
            )
        return found


def _probe(keys: Array, slots: Array, wanted: Array, out: Array, insert: bool) -> None:
    """Write each key's position to `out`, or with `insert` put it in its slot: `out` is then `slots` itself."""
    size = np.uint64(len(slots))
    for row in range(len(wanted)):
        key = wanted[row]
        slot = ((key ^ key >> np.uint64(29)) * _GOLDEN >> np.uint64(32)) * size >> np.uint64(32)
        while slots[slot] != NOT_FOUND and keys[slots[slot]] != key:
            slot = slot + np.uint64(1) if slot + np.uint64(1) < size else np.uint64(0)
        if not insert:
            out[row] = slots[slot]
        elif slots[slot] == NOT_FOUND:
            out[slot] = row


@cache
def _compiled_probe() -> Callable[..., None]:
    from wiki_attention.base.jit import kernel

    return kernel(_probe)
