"""What the pipeline needs from a place that is laid out like Wikimedia's dump server."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

from wiki_attention.base.reporter import Advance


class SourceFile(Protocol):
    @property
    def name(self) -> str:
        """The full path or URL, for messages."""

    @property
    def path(self) -> str:
        """The path below the source's root, with forward slashes."""

    @property
    def size(self) -> int: ...

    @property
    def modified(self) -> int:
        """Whole seconds since 1970, which is all that HTTP tells."""

    def read(self, start: int, end: int) -> bytes: ...

    def stream(self, start: int, end: int) -> Iterator[bytes]:
        """The same bytes as `read`, in order and in pieces."""

    def local_copy(self, folder: Path, advance: Advance) -> Path:
        """The whole file on disk, put in `folder` unless it is on disk already."""


class Source(Protocol):
    @property
    def name(self) -> str:
        """Its folder or URL, for messages."""

    def names(self, folder: str) -> list[str]:
        """The files and folders in a folder; none if it is absent."""

    def find(self, path: str) -> SourceFile | None: ...


def describe(file: SourceFile) -> dict[str, Any]:
    """What the store records of an input, to know later whether it is still the same."""
    return {"path": file.path, "size": file.size, "modified": file.modified}
