"""Whole files on disk, one after another, while the next ones download."""

from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from wiki_attention.base.errors import DamagedFileError, Failures
from wiki_attention.base.reporter import Advance
from wiki_attention.sources.checksums import Checksums
from wiki_attention.sources.errors import NetworkError, ServerDownError
from wiki_attention.sources.source import SourceFile, file_name

_FILES_AHEAD = 2

Wanted = tuple[SourceFile, Path, Checksums]


def local_copies(wanted: Iterable[Wanted], failures: Failures, advance: Advance) -> Iterator[tuple[SourceFile, Path]]:
    """Yield each file with its `local_copy`. One that cannot be had goes to `failures` instead.

    Only a server that is down ends it early, with `ServerDownError`.
    """
    for file, folder, checksums in _fetched_ahead(wanted):
        try:
            path = file.local_copy(folder, checksums, advance)
        except ServerDownError:
            raise
        except (DamagedFileError, NetworkError) as error:
            failures.errors.append(error)
        else:
            yield file, path


def _fetched_ahead(wanted: Iterable[Wanted]) -> Iterator[Wanted]:
    ahead: deque[Wanted] = deque()
    for file, folder, checksums in wanted:
        if not (folder / file_name(file.path)).exists():
            file.prefetch(0, file.size)
        ahead.append((file, folder, checksums))
        if len(ahead) > _FILES_AHEAD:
            yield ahead.popleft()
    yield from ahead
