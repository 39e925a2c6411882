"""A source on disk. Its files are only ever read."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from wiki_attention.base.errors import DamagedFileError
from wiki_attention.base.reporter import Advance
from wiki_attention.sources.checksums import Checksums
from wiki_attention.sources.source import ListedSize, Listing

_CHUNK_BYTES = 2**20


@dataclass(frozen=True)
class FolderFile:
    name: str
    path: str
    size: int
    modified: int

    def read(self, start: int, end: int) -> bytes:
        with Path(self.name).open("rb") as file:
            file.seek(start)
            content = file.read(end - start)
        if len(content) < min(end, self.size) - start:
            raise DamagedFileError(self.name, "it changed while it was being read")
        return content

    def stream(self, start: int, end: int) -> Iterator[bytes]:
        for at in range(start, end, _CHUNK_BYTES):
            yield self.read(at, min(at + _CHUNK_BYTES, end))

    def prefetch(self, start: int, end: int) -> None:
        """Do nothing, since the file is on disk."""

    def discard(self) -> None:
        """Do nothing, since nothing was downloaded."""

    def offline(self) -> "FolderFile":
        return self

    def local_copy(self, folder: Path, checksums: Checksums, advance: Advance) -> Path:
        advance(self.size)
        return Path(self.name)


class FolderSource:
    is_remote = False
    connections = 1

    def __init__(self, root: Path) -> None:
        self.root = root
        self.name = str(root) if root.is_dir() else f"{root} (which is not a folder)"

    def listing(self, folder: str) -> Listing:
        path = self.root / folder
        return {
            entry.name: ListedSize(entry.stat().st_size, True) if entry.is_file() else None
            for entry in (sorted(path.iterdir()) if path.is_dir() else [])
        }

    def find(self, path: str) -> FolderFile | None:
        file = self.root / path
        if not file.is_file():
            return None
        status = file.stat()
        return FolderFile(str(file), path, status.st_size, int(status.st_mtime))

    def document(self, path: str) -> bytes | None:
        file = self.root / path
        return file.read_bytes() if file.is_file() else None

    def honours_ranges(self, path: str) -> bool:
        return True

    def seeking(self) -> AbstractContextManager[object]:
        return nullcontext()
