"""A source on disk. Its files are only ever read."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from wiki_attention.base.errors import DamagedFileError
from wiki_attention.base.reporter import Advance

_PIECE_BYTES = 2**20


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
        for at in range(start, end, _PIECE_BYTES):
            yield self.read(at, min(at + _PIECE_BYTES, end))

    def local_copy(self, folder: Path, advance: Advance) -> Path:
        return Path(self.name)


class FolderSource:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.name = str(root) if root.is_dir() else f"{root} (which is not a folder)"

    def names(self, folder: str) -> list[str]:
        path = self.root / folder
        return sorted(entry.name for entry in path.iterdir()) if path.is_dir() else []

    def find(self, path: str) -> FolderFile | None:
        file = self.root / path
        if not file.is_file():
            return None
        status = file.stat()
        return FolderFile(str(file), path, status.st_size, int(status.st_mtime))
