"""Two lookup tables made of flat arrays, so that they can be saved and mapped back without being rebuilt."""

from dataclasses import dataclass

import numpy as np

from wiki_attention.base.arrays import Array, run_starts

NOT_FOUND = -1

_BLOCK_BITS = 6
_BLOCK_SIZE = 1 << _BLOCK_BITS
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_BATCH = 2**20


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

    def __getitem__(self, ids: Array) -> Array:
        return self._values.take(self._positions(ids))

    def __setitem__(self, ids: Array, values: Array | int) -> None:
        if len(ids) == 0:
            return
        blocks = ids >> _BLOCK_BITS
        blocks = np.unique(blocks[run_starts(blocks)])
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
    """Finds 64-bit keys in an array of them, by open addressing. Equal keys give the same position."""

    keys: Array
    slots: Array

    @classmethod
    def build(cls, keys: Array) -> "KeyIndex":
        index = cls(keys, np.full(2 * len(keys) + 1, NOT_FOUND, np.int32))
        for start in range(0, len(keys), _BATCH):
            wanted = keys[start : start + _BATCH]
            positions = np.arange(start, start + len(wanted), dtype=np.int32)
            slots = index._home(wanted)
            while len(slots):
                free = index.slots[slots] == NOT_FOUND
                index.slots[slots[free]] = positions[free]
                left = np.flatnonzero(keys[index.slots[slots]] != wanted)
                wanted, positions, slots = wanted[left], positions[left], index._next(slots[left])
        return index

    def find(self, wanted: Array) -> Array:
        """Each key's position, or NOT_FOUND."""
        found = np.full(len(wanted), NOT_FOUND, np.int32)
        rows, slots = np.arange(len(wanted) if len(self.keys) else 0), self._home(wanted)
        while len(rows):
            positions = self.slots[slots]
            occupied, equal = positions != NOT_FOUND, self.keys[positions] == wanted
            hits, left = np.flatnonzero(occupied & equal), np.flatnonzero(occupied & ~equal)
            found[rows[hits]] = positions[hits]
            rows, wanted, slots = rows[left], wanted[left], self._next(slots[left])
        return found

    def _home(self, keys: Array) -> Array:
        mixed = (keys ^ keys >> np.uint64(29)) * _GOLDEN >> np.uint64(32)
        return (mixed * np.uint64(len(self.slots)) >> np.uint64(32)).view(np.int64)

    def _next(self, slots: Array) -> Array:
        slots += 1
        slots[slots == len(self.slots)] = 0
        return slots
