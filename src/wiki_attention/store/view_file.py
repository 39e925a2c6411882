"""One stored file of views: a month or a day of one wiki and agent, as plain Parquet.

It has a row for each page id and for each title left without one, and a column of counts for each day.
"""

import itertools
import json
import mmap
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from wiki_attention.base.errors import DamagedFileError
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.base.resources import ordered_map
from wiki_attention.store.version import FORMAT_VERSION, check_version

Result = TypeVar("Result")

# A row with this many views on some day also keeps its desktop count for each day.
BUSY_VIEWS = 500
METADATA_KEY = "wiki_attention"

_INFO_START = b'{"wiki_attention_format": '


@dataclass(frozen=True)
class ViewFileInfo:
    project: str
    agent: str
    access: list[str]  # Empty for all methods.
    first_day: str
    inputs: list[dict[str, Any]]  # Each source file's path, size and time of change.
    totals: dict[str, list[int]]  # The wiki's views by access method and day, whatever `access` kept.
    lines: int
    faults: dict[str, Any] = field(default_factory=dict)  # Counts of lines that were not as they should be.
    hours: list[int] | None = None  # For each day, if it was made from hourly files.
    row_groups: list[list[int]] = field(default_factory=list)  # Lowest id, highest id and rows; ids 0 if none.

    def to_json(self) -> str:
        return json.dumps({"wiki_attention_format": FORMAT_VERSION, **asdict(self)})


def day_column(day: date) -> str:
    return f"d{day.day:02}"


def view_schema(days: list[date]) -> pa.Schema:
    return pa.schema(
        [
            pa.field("page_id", pa.uint32()),
            pa.field("title", pa.string(), nullable=False),
            *(pa.field(day_column(day), pa.uint32(), nullable=False) for day in days),
            pa.field("desktop", pa.int64(), nullable=False),
            pa.field("desktop_by_day", pa.list_(pa.uint32())),
        ]
    )


class ViewFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.info = _read_info(path)
        first = date.fromisoformat(self.info.first_day)
        self.days = [first + timedelta(offset) for offset in range(len(self.info.totals["desktop"]))]

    @cached_property
    def key(self) -> str:
        """Changes whenever the file is written from other inputs."""
        return fingerprint(vars(self.info))

    @cached_property
    def daily_totals(self) -> dict[date, int]:
        kept = [self.info.totals[method] for method in self.info.access or self.info.totals]
        return dict(zip(self.days, map(sum, zip(*kept, strict=True)), strict=True))

    @cached_property
    def row_group_bounds(self) -> list[int]:
        """The number of each row group's first row, and then the number of rows."""
        return list(itertools.accumulate((rows for _, _, rows in self.info.row_groups), initial=0))

    @property
    def rows(self) -> int:
        return self.row_group_bounds[-1]

    @property
    def has_ids(self) -> bool:
        return any(highest for _, highest, _ in self.info.row_groups)

    @property
    def malformed_rows(self) -> int:
        return self.info.faults.get("unreadable_lines", 0) + self.info.faults.get("miscounted_rows", 0)

    def open(self) -> "RowGroups":
        return RowGroups(self.path)

    def map_row_groups(self, work: Callable[["RowGroups", int], Result], threads: int) -> Iterator[Result]:
        """Call `work` with the open file and the number of each row group, on several threads."""
        count = len(self.info.row_groups)
        with self.open() as first:

            def run(group: int) -> Result:
                with RowGroups(self.path, first.footer) as groups:
                    return work(groups, group)

            yield from (
                ordered_map(run, range(count), threads) if count > 1 else (work(first, 0) for _ in range(count))
            )


class RowGroups:
    """An open file, for one thread."""

    def __init__(self, path: Path, footer: pq.FileMetaData | None = None) -> None:
        self._path = path
        try:
            self._file = pq.ParquetFile(path, metadata=footer, pre_buffer=False, page_checksum_verification=True)
        except (pa.ArrowException, OSError) as error:
            raise _damaged(path, error) from None
        self.footer = self._file.metadata

    def read(self, group: int, columns: list[str] | None = None) -> pa.Table:
        try:
            return self._file.read_row_group(group, columns, use_threads=False)
        except (pa.ArrowInvalid, OSError) as error:
            raise _damaged(self._path, error) from None

    def __enter__(self) -> "RowGroups":
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()


def _read_info(path: Path) -> ViewFileInfo:
    # A Parquet reader would first decode the footer's entry for each of thousands of column chunks,
    # which for a decade of files takes longer than most answers.
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            start = content.rfind(_INFO_START, max(0, len(content) - 2**22))
            if start < 0 or content[-4:] != b"PAR1":
                raise ValueError("it has no description")
            fields, _ = json.JSONDecoder().raw_decode(content[start:].decode("latin-1"))
        check_version(path, fields.pop("wiki_attention_format"))
        return ViewFileInfo(**fields)
    except (ValueError, TypeError) as error:
        raise _damaged(path, error) from None


def _damaged(path: Path, error: Exception) -> DamagedFileError:
    return DamagedFileError(path, f"this stored file is damaged ({error}). Delete it, and `run` reads it anew.")
