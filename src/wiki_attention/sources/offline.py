"""A download as a cluster's worker sees it: ranges on a shared disk, and no connection."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from wiki_attention.sources.byte_ranges import DownloadedRanges
from wiki_attention.sources.errors import NotDownloadedError
from wiki_attention.sources.folder import FolderFile


@dataclass(frozen=True)
class OfflineFile(FolderFile):
    ranges: Path

    def read(self, start: int, end: int) -> bytes:
        return b"".join(self.stream(start, end))

    def stream(self, start: int, end: int) -> Iterator[bytes]:
        ranges, end = DownloadedRanges(self.ranges), min(end, self.size)
        while start < end:
            if not (content := ranges.read(start, end)):
                raise NotDownloadedError(start, end)
            start += len(content)
            yield content
