"""Fetching a source's files on demand, and keeping what was read from each."""

import json
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from wiki_attention.base.atomic import remove
from wiki_attention.base.reporter import Advance
from wiki_attention.base.wording import some_of
from wiki_attention.breakdowns.breakdown import LargeDownloadError, UnavailableError
from wiki_attention.counts.wiki import Wiki
from wiki_attention.sources import open_sources
from wiki_attention.sources.etiquette import Manners
from wiki_attention.sources.source import Source, SourceFile, describe

Key = TypeVar("Key")

LARGE_BYTES = 50 * 10**6

_INPUT = "input.json"


class Fetch(NamedTuple):
    """One file that is being read."""

    file: SourceFile
    folder: Path  # What is written here is kept.
    scratch: Path
    advance: Advance
    allow: Callable[[int], None]  # Takes further bytes that turn out to be needed, and may refuse them.

    def whole(self) -> Path:
        """Give the whole file on disk."""
        return self.file.local_copy(self.scratch, {}, self.advance)


class Wanted(NamedTuple):
    """A file of a source, and what to keep of it."""

    path: str
    label: str  # Of its cache entry.
    read: Callable[[Fetch], None]
    cost: Callable[[int], int] | None = None  # The bytes that are read of a file of some size, if that is not all.


class Kept(NamedTuple):
    folder: Path

    @property
    def input(self) -> dict[str, Any]:
        """Describe the file that was read, as a provenance record does."""
        described = json.loads((self.folder / _INPUT).read_bytes())
        return described | {"modified": datetime.fromtimestamp(described["modified"], UTC).isoformat()}


def kept_files(
    wiki: Wiki, location: str, kind: str, wanted: Mapping[Key, Wanted], *, download: bool, hint: str
) -> dict[Key, Kept]:
    """Give what is kept of each wanted file that the source has, and read first those that are not in the cache.

    A server is not asked again about a file that was read. Without `download`, more than LARGE_BYTES in all are
    refused. If there is none of the files, the error ends in the `hint`.
    """
    cache, manners = wiki.workspace.cache, Manners.of(wiki.workspace.config)
    with cache.draft() as scratch, open_sources([location], scratch / "parts", manners, wiki.reporter) as (source,):
        budget, entries, due = _Budget(wiki, source, kind, download), {}, []
        for key, each in wanted.items():
            file = None if source.is_remote else source.find(each.path)
            entries[key] = cache.entry(kind, each.label, source.name, file and describe(file))
        unread = [key for key, entry in entries.items() if not entry.find()]
        for number, key in enumerate(unread, 1):
            if file := source.find(wanted[key].path):
                cost = wanted[key].cost
                size = cost(file.size) if cost and source.honours_ranges(file.path) else file.size
                budget.add(size, len(unread) / number)
                due.append((key, file, size))
            else:
                del entries[key]
        if wanted and not entries:
            raise UnavailableError(f"{source.name} has no {some_of([each.path for each in wanted.values()])}. {hint}")
        budget.announce()
        for key, file, size in due:
            with wiki.reporter.task(f"Reading {file.path}", size) as advance, entries[key].writing() as folder:
                (scratch / "whole").mkdir()
                wanted[key].read(Fetch(file, folder, scratch / "whole", advance, budget.allow))
                (folder / _INPUT).write_bytes(json.dumps(describe(file)).encode())
            file.discard()
            remove(scratch / "whole")
    return {key: Kept(entry.require()) for key, entry in entries.items()}


class _Budget:
    """The bytes that one question takes from a server."""

    def __init__(self, wiki: Wiki, source: Source, kind: str, download: bool) -> None:
        self._reporter, self._source, self._kind, self._download = wiki.reporter, source, kind, download
        self._bytes = 0

    def add(self, size: int, factor: float = 1) -> None:
        """Count bytes, and refuse too many. `factor` scales the sum up for the files that were not yet looked at."""
        self._bytes += size * self._source.is_remote
        if self._bytes > LARGE_BYTES and not self._download:
            raise LargeDownloadError(
                f"this needs {self._describe(factor)}. Allow it with --download, or `download=True` in Python."
            )

    def announce(self) -> None:
        if self._bytes > LARGE_BYTES:
            self._reporter.note(f"Downloading {self._describe(1)}.")

    def allow(self, size: int) -> None:
        self.add(size)
        self.announce()

    def _describe(self, factor: float) -> str:
        return f"about {self._bytes * factor / 1e6:,.0f} MB from {self._source.name}, for the {self._kind}"
