"""Decoding any part of a bzip2 file, on several threads, from disk or over HTTP."""

import itertools
from collections.abc import Iterator
from contextlib import closing
from typing import Protocol

from wiki_attention.base.errors import DamagedFileError
from wiki_attention.base.reporter import Advance, ignore_progress
from wiki_attention.base.resources import ordered_map
from wiki_attention.formats.bzip2_blocks import (
    END_BITS,
    HEADER_BITS,
    MAX_DECODED_BYTES,
    Block,
    ExpansionError,
    UndecodableError,
    Window,
    decode_blocks,
    find_magics,
)

_BATCH_BLOCKS = 12
_PROBE_BYTES = 2**18
# A block holds 900 kB at most, and compression can only add a little to that.
_MAX_BLOCK_BYTES = 2 * 2**20
_MAX_CHANCE_MAGICS = 3


class ByteRanges(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def size(self) -> int: ...

    def read(self, start: int, end: int) -> bytes: ...

    def stream(self, start: int, end: int) -> Iterator[bytes]: ...


class Bzip2File:
    """A bzip2 file of one stream or many. Opening it checks both ends, so a cut file is refused before any work."""

    def __init__(self, file: ByteRanges) -> None:
        self.file = file
        self.whole = Block(HEADER_BITS, 8 * file.size)
        self._chance_magics: set[int] = set()
        head = Window(0, file.read(0, min(file.size, 16)))
        if not head.content.startswith(b"BZh") or HEADER_BITS not in dict(find_magics(head)):
            raise DamagedFileError(file.name, f"not a bzip2 file: it starts with {head.content!r}")
        tail_offset = max(0, file.size - 16)
        magics = find_magics(Window(tail_offset, file.read(tail_offset, file.size)))
        if not any(ends and _byte_after(position + END_BITS) == file.size for position, ends in magics):
            raise DamagedFileError(file.name, f"it is cut: the stream does not end at its last byte, {file.size:,}")

    def decode(self, span: Block, threads: int, advance: Advance = ignore_progress) -> Iterator[list[bytes]]:
        """Yield the text of a span's blocks, in order, as lists of chunks. `advance` is told compressed bytes."""

        def attempt(batch: tuple[Window, list[Block]]) -> tuple[list[Block], list[bytes] | None]:
            # The library's parallel reader is itself misled by a chance magic number; its serial one is not.
            text = self._try(*batch, parallel=True) if threads > 1 and len(batch[1]) > 1 else None
            return batch[1], text or self._try(*batch)

        start = span.start
        while True:
            stream = self.file.stream(start // 8, min(self.file.size, _byte_after(span.end + 2 * END_BITS + 32)))
            batches = self._batches(stream, Block(start, span.end), _BATCH_BLOCKS)
            # Each decoder has two threads. One more than fits keeps the cores busy while a batch starts or ends.
            with closing(ordered_map(attempt, batches, threads // 2 + 1)) as results:
                for blocks, text in results:
                    if text is None:
                        break
                    yield text
                    advance((blocks[-1].end - start) / 8)
                    start = blocks[-1].end
                else:
                    return
            self._find_chance_magic(blocks)
            start = blocks[0].start

    def blocks_from(self, offset: int) -> Iterator[tuple[Block, bytes]]:
        """Yield each block that starts at or after a byte, with its text, reading little ahead.

        What does not decode is skipped: the first magic number after an arbitrary byte may be one by chance.
        """
        failures = 0
        for window, blocks in self._batches(self._small_reads(offset), Block(8 * offset, self.whole.end), 1):
            if (text := self._try(window, blocks)) is not None:
                yield blocks[0], b"".join(text)
            elif (failures := failures + 1) > 4 * _MAX_CHANCE_MAGICS:
                raise self._damaged(blocks[0].start)

    def _small_reads(self, offset: int) -> Iterator[bytes]:
        """Read a first stretch that often holds a whole block, and then smaller ones."""
        later = range(offset + _PROBE_BYTES, self.file.size, _PROBE_BYTES // 2)
        for start, end in itertools.pairwise(itertools.chain([offset], later, [self.file.size])):
            yield self.file.read(start, end)

    def _batches(self, chunks: Iterator[bytes], span: Block, size: int) -> Iterator[tuple[Window, list[Block]]]:
        """Yield batches of exactly `size` blocks, but for the last, however the bytes arrive."""
        window, start = Window(span.start // 8, b""), span.start
        waiting = []
        for chunk in itertools.chain(chunks, [b""]):
            waiting.append(chunk)
            if chunk and sum(map(len, waiting)) < size * _PROBE_BYTES // 2:
                continue
            window, waiting = Window(window.offset, b"".join([window.content, *waiting])), []
            blocks = [block for block in self._blocks(window) if start <= block.start < span.end]
            ready = len(blocks) - len(blocks) % size if chunk else len(blocks)
            for first in range(0, ready, size):
                yield window, blocks[first : first + size]
            start = blocks[ready - 1].end if ready else start
            covered = max([start, *(block.end for block in blocks)]) // 8
            if window.offset + len(window.content) - covered > _MAX_BLOCK_BYTES:
                raise self._damaged(8 * covered)
            window = Window(start // 8, window.content[start // 8 - window.offset :])

    def _blocks(self, window: Window) -> list[Block]:
        """Find the blocks that lie wholly in a window."""
        magics = [magic for magic in find_magics(window) if magic[0] not in self._chance_magics]
        positions = {position for position, _ in magics}
        edges = []
        for position, ends in magics:
            after = _byte_after(position + END_BITS)
            if not ends or after == self.file.size or 8 * after + HEADER_BITS in positions:
                edges.append((position, ends))
            elif len(header := window.content[after - window.offset :][:10]) == 10 and header[:3] == b"BZh":
                raise self._damaged(8 * after)  # Else the next stream's first block would vanish unseen.
        return [Block(start, end) for (start, ends), (end, _) in itertools.pairwise(edges) if not ends]

    def _try(self, window: Window, blocks: list[Block], *, parallel: bool = False) -> list[bytes] | None:
        try:
            return decode_blocks(window, blocks, parallel=parallel)
        except UndecodableError:
            return None
        except ExpansionError:
            raise DamagedFileError(
                self.file.name,
                f"the blocks at byte {blocks[0].start // 8:,} expand past the limit of {MAX_DECODED_BYTES >> 20} MB",
            ) from None

    def _find_chance_magic(self, batch: list[Block]) -> None:
        """Explain a batch that did not decode: a block that a chance magic number split, or else damage."""
        offset = batch[0].start // 8
        window = Window(offset, self.file.read(offset, min(self.file.size, batch[-1].end // 8 + _MAX_BLOCK_BYTES)))
        broken = next((block for block in batch if self._try(window, [block]) is None), batch[0])
        later = [block.end for block in self._blocks(window) if block.start >= broken.start]
        for count, end in enumerate(later[1 : _MAX_CHANCE_MAGICS + 1], 1):
            if self._try(window, [Block(broken.start, end)]) is not None:
                self._chance_magics.update(later[:count])
                return
        raise self._damaged(broken.start)

    def _damaged(self, bit: int) -> DamagedFileError:
        return DamagedFileError(self.file.name, f"damaged: the bzip2 block at byte {bit // 8:,} does not decode")


def _byte_after(bit: int) -> int:
    return (bit + 7) // 8
