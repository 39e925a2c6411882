"""What these commands share: their settings, and where their text goes."""

import bz2
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from zlib_ng import gzip_ng

from wiki_attention.base.atomic import atomic_path
from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.base.resources import Resources

PathLike = str | Path
Text = bytes | memoryview

STANDARD_STREAM = "-"
LOGGER, WHOLE_MACHINE = Reporter(), Resources()

_PACKERS: dict[str, Callable[[Text], Text]] = {
    ".bz2": bz2.compress,
    ".gz": lambda text: gzip_ng.compress(text, 6, mtime=0),
}


def packer(out: PathLike) -> Callable[[Text], Text]:
    """What compresses text as the name's ending asks. Pieces are packed on their own, so any thread can."""
    return _PACKERS.get(Path(out).suffix.lower(), lambda text: text)


@contextmanager
def output_stream(out: PathLike) -> Iterator[BinaryIO]:
    """Standard output, or a file that appears once it is whole."""
    if str(out) == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if Path(out).is_dir():
        raise UsageError(f"{out} is a folder; name a file to write")
    with atomic_path(Path(out)) as draft, draft.open("wb") as stream:
        yield stream
        if not stream.tell():  # An empty file would not be a valid compressed one.
            stream.write(packer(out)(b""))


def require_file(path: PathLike) -> Path:
    if not Path(path).is_file():
        raise UsageError(f"{path}: there is no such file")
    return Path(path)


def refuse_overwriting(out: PathLike, inputs: Iterable[PathLike]) -> None:
    if Path(out).is_file() and any(Path(each).is_file() and Path(out).samefile(each) for each in inputs):
        raise UsageError(f"{out} is one of the inputs; name another file to write")
