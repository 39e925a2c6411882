"""Text files that may be gzipped."""

import codecs
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from io import BufferedIOBase, BufferedReader
from pathlib import Path
from typing import Any, cast

from zlib_ng import gzip_ng, zlib_ng

from wiki_attention.base.errors import DamagedFileError


class _GzipFile(gzip_ng.GzipNGFile):
    def readinto(self, buffer: Any) -> int:
        """Inflate straight into the buffer. The inherited method makes bytes first, and copies them."""
        return self._buffer.readinto(buffer)


@contextmanager
def open_text(path: Path | None, name: object) -> Iterator[BufferedIOBase]:
    """Open a file as bytes, unpacked if it ends in `.gz`, or without a path standard input. `name` is for errors."""
    with path.open("rb") if path else nullcontext(cast(BufferedReader, sys.stdin.buffer)) as file:
        if not path or path.suffix.lower() != ".gz":
            if file.peek(3).startswith(codecs.BOM_UTF8):
                file.read(3)
            yield file
            return
        if not (head := file.peek(16)[:16]).startswith(b"\x1f\x8b"):
            raise DamagedFileError(name, f"not a gzip file: it starts with {head!r}" if head else "it is empty")
        try:
            with _GzipFile(fileobj=file) as stream:
                yield stream
        except (EOFError, gzip_ng.BadGzipFile, zlib_ng.error) as error:  # type: ignore[misc]
            raise DamagedFileError(name, f"cut or damaged before byte {file.tell():,}: {error}") from None
