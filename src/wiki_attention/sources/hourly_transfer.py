"""Fetching hourly files, each checked against the `md5sums.txt` of its folder."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from wiki_attention.base.errors import Failures, WikiAttentionError
from wiki_attention.base.reporter import ignore_progress
from wiki_attention.sources.checksums import Checksums, parse_md5sums
from wiki_attention.sources.copies import Wanted, local_copies
from wiki_attention.sources.errors import FileFailures, NetworkError, ServerDownError
from wiki_attention.sources.hourly_files import Hour
from wiki_attention.sources.source import Source


class Transfer:
    """Fetches files of one source into one folder. What cannot be had goes to `failures`."""

    def __init__(self, source: Source, folder: Path, failures: Failures) -> None:
        self.source, self.folder, self.failures = source, folder, failures
        self._streak = FileFailures()
        self._listed = functools.cache(lambda path: parse_md5sums(source.document(path) or b""))

    def checksums(self, path: str) -> Checksums:
        folder, slash, name = path.rpartition("/")
        return self._listed(f"{folder}{slash}md5sums.txt").get(name, {})

    def copies(self, paths: Iterable[str]) -> Iterator[tuple[str, Path]]:
        """Yield each path with its file on disk, which for a source on disk is the source's own."""
        for file, copy in local_copies(self._wanted(paths), self.failures, ignore_progress):
            self._streak.record(None)
            yield file.path, copy

    def hours(self, hours: list[Hour], *, keep: bool) -> Iterator[Hour]:
        """Yield the hours with their files on disk. Unless kept, downloads are removed as soon as they are read."""
        listed = {file.path: file for hour in hours for file in hour.files}
        is_temporary = self.source.is_remote and not keep
        files = (replace(listed[path], local=copy, is_temporary=is_temporary) for path, copy in self.copies(listed))
        for end, group in itertools.groupby(files, lambda file: file.hour):
            yield Hour(end, tuple(group))

    def _wanted(self, paths: Iterable[str]) -> Iterator[Wanted]:
        seen = len(self.failures.errors)
        for path in paths:
            for error in self.failures.errors[seen:]:
                self._streak.record(error)
            seen = len(self.failures.errors)
            if self._streak.is_hopeless:
                raise NetworkError(f"{self.source.name}: several files in a row failed, so the rest were not tried")
            try:
                if file := self.source.find(path):
                    yield file, self.folder, self.checksums(path)
                else:
                    self.failures.errors.append(WikiAttentionError(f"{self.source.name}/{path}: there is no such file"))
            except ServerDownError:
                raise
            except NetworkError as error:
                self.failures.errors.append(error)
