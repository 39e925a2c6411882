"""What the pipeline needs from a place that is laid out like Wikimedia's dump server."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from wiki_attention.base.reporter import Advance
from wiki_attention.sources.checksums import Checksums


class ListedSize(NamedTuple):
    bytes: int
    is_exact: bool  # Not if it was printed as `77M`.


Listing = dict[str, ListedSize | None]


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
        """Whole seconds since 1970, which is all that HTTP tells; 0 if a server does not tell."""

    def read(self, start: int, end: int) -> bytes: ...

    def stream(self, start: int, end: int) -> Iterator[bytes]:
        """Yield the same bytes as `read`, in order and in chunks."""

    def prefetch(self, start: int, end: int) -> None:
        """Begin to download bytes that will be read later."""

    def discard(self) -> None:
        """Remove what was downloaded, so that another read fetches it anew."""

    def offline(self) -> "SourceFile":
        """Give a stand-in that can be sent to another process, and that reads only what is on disk."""

    def local_copy(self, folder: Path, checksums: Checksums, advance: Advance) -> Path:
        """Give the whole file on disk. A server's is put in `folder` once it is whole and matches `checksums`."""


class Source(Protocol):
    @property
    def name(self) -> str:
        """Its folder or URL, for messages."""

    @property
    def is_remote(self) -> bool: ...

    @property
    def connections(self) -> int:
        """How many it may have open at a time."""

    def listing(self, folder: str) -> Listing:
        """List the files and folders in a folder; none if it is absent, or if the server does not list it."""

    def find(self, path: str) -> SourceFile | None: ...

    def document(self, path: str) -> bytes | None:
        """Read a small file, such as a list of checksums."""

    def honours_ranges(self, path: str) -> bool:
        """Tell whether a part of this file can be had without the rest."""

    def seeking(self) -> AbstractContextManager[object]:
        """Keep a connection free of long transfers, for a search that makes many small reads."""


def describe(file: SourceFile) -> dict[str, Any]:
    """Describe an input as the store records it, to know later whether it is still the same."""
    return {"path": file.path, "size": file.size, "modified": file.modified}


def file_name(path: str) -> str:
    return path.rpartition("/")[2]
