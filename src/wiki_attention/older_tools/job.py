"""What these commands share: their settings, and where their text goes."""

import bz2
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from zlib_ng import gzip_ng

from wiki_attention.base.arguments import PathLike
from wiki_attention.base.atomic import output_file, real_path
from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.base.resources import Resources

Text = bytes | memoryview

STANDARD_STREAM = "-"
LOGGER, WHOLE_MACHINE = Reporter(), Resources()

_COMPRESSORS: dict[str, Callable[[Text], Text]] = {
    ".bz2": bz2.compress,
    ".gz": lambda text: gzip_ng.compress(text, 6, mtime=0),
}


def compressor(out: PathLike) -> Callable[[Text], Text]:
    """Give the function that compresses text as the name's ending asks. Any thread may call it on a part."""
    return _COMPRESSORS.get(Path(out).suffix.lower(), lambda text: text)


@contextmanager
def output_stream(out: PathLike) -> Iterator[BinaryIO]:
    """Open standard output, or a file that appears once it is whole."""
    if str(out) == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with output_file(Path(out)) as stream:
        yield stream
        if stream.seekable() and not stream.tell():  # An empty file would not be a valid compressed one.
            stream.write(compressor(out)(b""))


def require_file(path: PathLike) -> Path:
    if not Path(path).is_file():
        raise UsageError(f"{path}: there is no such file")
    return Path(path)


def check_output(out: PathLike | None, *inputs: PathLike | None) -> None:
    """Refuse an output that is one of the inputs, an hourly file, or a file of the project in this folder."""
    if out is None or str(out) == STANDARD_STREAM:
        return
    from wiki_attention.sources.hourly_files import FILTER_RECORD, hour_of

    if hour_of(Path(out).name) or Path(out).name == FILTER_RECORD:
        raise UsageError(f"{out} is named like an hourly file or their record; give the output another name")
    if real_path(Path(out)).exists():
        from wiki_attention.config import config_from, find_config, load_config
        from wiki_attention.store.protected import check_outputs

        try:
            config = load_config()
        except UsageError:  # These commands do not use it, but a config with a fault is still the user's.
            config, inputs = config_from({}), (*inputs, find_config())
        named = (Path("/dev/stdin" if str(each) == STANDARD_STREAM else each) for each in inputs if each)
        check_outputs(config, [Path(out)], named)
