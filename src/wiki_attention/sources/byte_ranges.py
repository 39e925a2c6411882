"""Parts of a file on disk: a folder with one file for each, named after its first byte.

A piece is only ever appended to, so whatever a killed process left is good as far as it goes.
"""

from bisect import bisect_right, insort
from collections.abc import Iterator
from dataclasses import dataclass
from io import FileIO
from pathlib import Path

from wiki_attention.base.atomic import remove

_READ_BYTES = 2**20


@dataclass(eq=False)
class Piece:
    start: int
    end: int
    filled: int  # The position up to which it is on disk.
    writer: FileIO | None = None

    def close(self) -> None:
        if self.writer:
            self.writer.close()
        self.writer = None


class Pieces:
    """For one thread at a time."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._pieces: list[Piece] = []
        for start, size in sorted((int(path.name), path.stat().st_size) for path in folder.glob("[0-9]*")):
            if size and (not self._pieces or start >= self._pieces[-1].end):
                self._pieces.append(Piece(start, start + size, start + size))
            else:
                (folder / str(start)).unlink()

    def __contains__(self, piece: Piece) -> bool:
        return piece in self._pieces

    def gaps(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The parts of a range that belong to no piece."""
        for piece in list(self._pieces):
            if start < min(end, piece.start):
                yield start, min(end, piece.start)
            start = max(start, piece.end)
        if start < end:
            yield start, end

    def add(self, start: int, end: int) -> Piece:
        piece = Piece(start, end, start)
        insort(self._pieces, piece, key=lambda each: each.start)
        return piece

    def append(self, piece: Piece, content: bytes) -> None:
        path, unwritten = self.folder / str(piece.start), memoryview(content)[: piece.end - piece.filled]
        try:
            if piece.writer is None:
                self.folder.mkdir(parents=True, exist_ok=True)
                piece.writer = FileIO(path, "w" if piece.filled == piece.start else "a")
            while unwritten:
                written = piece.writer.write(unwritten)
                piece.filled, unwritten = piece.filled + written, unwritten[written:]
        except OSError as error:
            raise OSError(error.errno, error.strerror, error.filename or str(path)) from None

    def read(self, start: int, end: int) -> bytes:
        """Some bytes from the start of a range; none if its first is not on disk."""
        at = bisect_right(self._pieces, start, key=lambda piece: piece.start) - 1
        if at < 0 or (piece := self._pieces[at]).filled <= start:
            return b""
        with (self.folder / str(piece.start)).open("rb") as file:
            file.seek(start - piece.start)
            return file.read(min(end - start, piece.filled - start, _READ_BYTES))

    def clear(self) -> None:
        for piece in self._pieces:
            piece.close()
        self._pieces = []
        remove(self.folder)
