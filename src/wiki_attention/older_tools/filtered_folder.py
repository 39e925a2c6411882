"""The folder that `filter` writes: a small file for each hour, and a record of what they were filtered for."""

import json
import time
from dataclasses import dataclass, field
from pathlib import Path

from wiki_attention.base.atomic import real_path, write_json
from wiki_attention.base.errors import UsageError
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.older_tools.job import compressor, output_stream
from wiki_attention.sources.hourly_files import FILTER_RECORD, Hour, HourlyFile, hour_of
from wiki_attention.sources.source import file_name

_SECONDS_BETWEEN_SAVES = 20


@dataclass
class FilterRecord:
    project: str
    names_u: list[str]
    names_q: list[str]
    labels: list[str]  # For each name, the one under which the files list its page. Names may share a page.
    rule: str  # Changes with anything that changes the counts.
    span: list[str] = field(default_factory=list)  # The ends of the first and last hour that were looked for.
    sources: dict[str, str] = field(default_factory=dict)  # For each file here, a fingerprint of its hour's inputs.
    with_redirects: bool = False  # Whether the files hold the views of the pages' redirects.


def read_record(folder: Path) -> FilterRecord | None:
    if not (folder / FILTER_RECORD).is_file():
        return None
    try:
        return FilterRecord(**json.loads((folder / FILTER_RECORD).read_bytes()))
    except (ValueError, TypeError) as error:
        raise UsageError(f"{folder / FILTER_RECORD} is damaged ({error}); filter into a new folder") from None


class FilteredFolder:
    """The output folder of `filter`. What an earlier run wrote for the same names is kept."""

    def __init__(self, path: Path, record: FilterRecord, hours: list[Hour]) -> None:
        path = real_path(path)
        self.path, self._record, self._saved = path, record, time.monotonic()
        earlier = read_record(path)
        self._files = {hour_of(file.name): file for file in path.glob("*") if hour_of(file.name)}
        if self._files and not earlier:
            raise UsageError(f"{path} holds hourly files that this command did not write; name another folder")
        if earlier and earlier.rule == record.rule:
            edges = earlier.span + record.span
            record.sources, record.span = earlier.sources, [min(edges), max(edges)]
        elif self._files.keys() - {hour.end for hour in hours}:
            raise UsageError(f"{path} holds other hours, filtered for other names or options; name another folder")

    def unfinished(self, hours: list[Hour]) -> list[Hour]:
        """List the hours that are to be read. Their outdated files go now, so that none outlives a failure."""
        result = []
        for hour in hours:
            file = self._files.get(hour.end)
            if not file or self._record.sources.get(file.name) != _fingerprint(hour):
                result.append(hour)
                if file:
                    file.unlink()
        self.save()
        return result

    def write(self, hour: Hour, source: HourlyFile, lines: bytes) -> None:
        target = self.path / file_name(source.path)
        with output_stream(target) as stream:
            stream.write(compressor(target)(lines))
        self._record.sources[target.name] = _fingerprint(hour)
        if time.monotonic() - self._saved > _SECONDS_BETWEEN_SAVES:
            self.save()

    def save(self) -> None:
        write_json(self.path / FILTER_RECORD, vars(self._record))
        self._saved = time.monotonic()


def _fingerprint(hour: Hour) -> str:
    return fingerprint([file.description for file in hour.files])
