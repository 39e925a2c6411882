"""The byte ranges of a download on disk: a folder with one file for each, named after its first byte.

A range is only ever appended to, so whatever a killed process left is good as far as it goes.
"""

from bisect import bisect_right, insort
from collections.abc import Iterator
from dataclasses import dataclass
from io import FileIO
from pathlib import Path

from wiki_attention.base.atomic import remove
from wiki_attention.base.errors import errors_named

_READ_BYTES = 2**20


@dataclass(eq=False)
class ByteRange:
    start: int
    end: int
    filled: int  # The position up to which it is on disk.
    writer: FileIO | None = None

    def close(self) -> None:
        if self.writer:
            self.writer.close()
        self.writer = None


class DownloadedRanges:
    """The byte ranges of one download that are on disk or on their way. Not thread-safe."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._ranges: list[ByteRange] = []
        for start, size in sorted((int(path.name), path.stat().st_size) for path in folder.glob("[0-9]*")):
            if size and (not self._ranges or start >= self._ranges[-1].end):
                self._ranges.append(ByteRange(start, start + size, start + size))
            else:
                (folder / str(start)).unlink()

    def __contains__(self, part: ByteRange) -> bool:
        return part in self._ranges

    def gaps(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Yield the stretches between `start` and `end` that no range covers."""
        for part in list(self._ranges):
            if start < min(end, part.start):
                yield start, min(end, part.start)
            start = max(start, part.end)
        if start < end:
            yield start, end

    def add(self, start: int, end: int) -> ByteRange:
        part = ByteRange(start, end, start)
        insort(self._ranges, part, key=lambda each: each.start)
        return part

    def append(self, part: ByteRange, content: bytes) -> None:
        path, unwritten = self.folder / str(part.start), memoryview(content)[: part.end - part.filled]
        with errors_named(path):
            if part.writer is None:
                self.folder.mkdir(parents=True, exist_ok=True)
                part.writer = FileIO(path, "w" if part.filled == part.start else "a")
            while unwritten:
                written = part.writer.write(unwritten)
                part.filled, unwritten = part.filled + written, unwritten[written:]

    def read(self, start: int, end: int) -> bytes:
        """Read some bytes from `start` on; none if that byte is not on disk."""
        at = bisect_right(self._ranges, start, key=lambda part: part.start) - 1
        if at < 0 or (part := self._ranges[at]).filled <= start:
            return b""
        with (self.folder / str(part.start)).open("rb") as file:
            file.seek(start - part.start)
            return file.read(min(end - start, part.filled - start, _READ_BYTES))

    def clear(self) -> None:
        for part in self._ranges:
            part.close()
        self._ranges = []
        remove(self.folder)
