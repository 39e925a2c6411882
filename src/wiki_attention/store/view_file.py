"""One stored file of views: a month or a day of one wiki and agent, as plain Parquet.

It has a row for each pair of a page id and a title, and a column of counts for each day. Rows that can go by their id
alone come first, in row groups that are ranges of ids. The row groups after them hold the rows whose title must be
looked at: those without an id, and those with a colon, which may mark a namespace.
"""

import itertools
import json
import mmap
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import date, timedelta
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers, single_array
from wiki_attention.base.errors import DamagedFileError, StoreChangedError, errors_named
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.base.resources import ordered_map
from wiki_attention.store import format_1
from wiki_attention.store.checksums import checksum, is_intact
from wiki_attention.store.version import FORMAT_VERSION, check_version

Result = TypeVar("Result")

# A row with this many views on some day also keeps its desktop count for each day.
BUSY_VIEWS = 500
METADATA_KEY = "wiki_attention"
# One sentence that tells users what may be wrong on a file's `outdated_days`.
OUTDATED_DAYS_CAVEAT = format_1.DAYS_CAVEAT

_INFO_START = b'{"wiki_attention_format": '
_NO_CRC = "00000000"
_LARGEST_FOOTER_BYTES = 2**22


@dataclass(frozen=True)
class ViewFileInfo:
    """A file's description, which is kept as JSON in its Parquet metadata."""

    project: str
    agent: str
    access: list[str]  # Empty for all methods.
    first_day: str
    inputs: list[dict[str, Any]]  # Each source file's path, size and time of change.
    totals: dict[str, list[int]]  # The wiki's views by access method and day, whatever `access` kept.
    lines: int
    faults: dict[str, Any] = field(default_factory=dict)  # Counts of lines that were not as they should be.
    hours: list[int] | None = None  # For each day, if it was made from hourly files.
    row_groups: list[list[int]] = field(default_factory=list)  # Lowest id, highest id and rows; ids 0 if by title.
    largest_id: int = 0
    outdated_days: list[str] = field(default_factory=list)  # Those that an older store format counted.

    def to_json(self) -> str:
        """Write the description with its own checksum. It ends in a blank that `seal` fills with the file's."""
        fields = {"wiki_attention_format": FORMAT_VERSION, **asdict(self)}
        return json.dumps(fields | {"description_crc": _crc_of(fields), "file_crc": _NO_CRC})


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


def busy_desktop(stored: list[date], days: list[date], by_day: pa.Array) -> tuple[Array, Array]:
    """Unpack a `desktop_by_day` column of the `stored` days: which rows are busy, and their views on those `days`."""
    busy = np.flatnonzero(by_day.is_valid().to_numpy(zero_copy_only=False))
    counts = numbers(by_day.flatten()).reshape(len(busy), len(stored))
    return busy, counts[:, [(day - stored[0]).days for day in days]]


class Rows:
    """One row group, in a file or on its way there. `read` gives the columns that it is asked for."""

    def __init__(self, days: list[date], read: Callable[[list[str]], pa.Table], *, by_id: bool) -> None:
        self.days, self.read, self.by_id = days, read, by_id

    @cached_property
    def page_ids(self) -> Array:
        """The ids, with 0 for none."""
        ids = self.read(["page_id"]).column(0)
        return numbers(ids.fill_null(0) if ids.null_count else ids)

    @cached_property
    def titles(self) -> pa.Array:
        return single_array(self.read(["title"]).column(0))

    def counts(self, days: list[date]) -> Array:
        """Give the views by day and row."""
        return np.stack(list(map(numbers, self.read(list(map(day_column, days))).columns)))


def seal(path: Path) -> None:
    """Write a finished file's checksum into the blank that its description left."""
    place = ViewFile(path).crc_place
    crc = checksum(path, skip=place).partition("-")[2]
    with path.open("r+b") as file:
        file.seek(place.start)
        file.write(crc.encode())


class ViewFile:
    """A file as it was when this was made. If it is replaced later, reading it raises StoreChangedError."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._read_description()
        except (ValueError, TypeError, KeyError) as error:
            raise _damaged(path, error) from None

    def _read_description(self) -> None:
        # A Parquet reader would first decode the footer's entry for each of thousands of column chunks,
        # which for a decade of files takes longer than most answers.
        with self.path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            self._identity = _identity(file.fileno())
            start = content.rfind(_INFO_START, max(0, len(content) - _LARGEST_FOOTER_BYTES))
            if start < 0 or content[-4:] != b"PAR1":
                raise ValueError("it has no description")
            fields, length = json.JSONDecoder().raw_decode(content[start:].decode("latin-1"))
        version = fields["wiki_attention_format"]
        check_version(self.path, version)
        self._crc = None
        self.crc_place = range(start + length - len(f'{_NO_CRC}"}}'), start + length - len('"}'))
        if version == format_1.VERSION:
            fields = format_1.view_fields(fields)
        else:
            self._crc = fields.pop("file_crc")
            if fields.pop("description_crc") != _crc_of(fields):
                raise ValueError("its description does not match its checksum")
        del fields["wiki_attention_format"]
        self.info = ViewFileInfo(**fields)
        first = date.fromisoformat(self.info.first_day)
        self.days = [first + timedelta(offset) for offset in range(len(self.info.totals["desktop"]))]

    @cached_property
    def key(self) -> str:
        """A fingerprint that changes whenever the file's content does."""
        return fingerprint(self._identity[1], self._crc or vars(self.info), self.info.inputs)

    @cached_property
    def daily_totals(self) -> dict[date, int]:
        kept = [self.info.totals[method] for method in self.info.access or self.info.totals]
        return dict(zip(self.days, map(sum, zip(*kept, strict=True)), strict=True))

    def is_covered_by(self, days: Iterable[date]) -> bool:
        """Tell whether those days hold all of the file's views."""
        return {day for day, total in self.daily_totals.items() if total} <= set(days)

    @cached_property
    def row_group_bounds(self) -> list[int]:
        """The number of each row group's first row, and then the number of rows."""
        return list(itertools.accumulate((rows for _, _, rows in self.info.row_groups), initial=0))

    @property
    def rows(self) -> int:
        return self.row_group_bounds[-1]

    @property
    def has_ids(self) -> bool:
        return bool(self.info.largest_id)

    @property
    def outdated_days(self) -> list[date]:
        """The days that `run` should read again. OUTDATED_DAYS_CAVEAT says why."""
        return list(map(date.fromisoformat, self.info.outdated_days))

    @property
    def is_outdated(self) -> bool:
        return bool(self.info.outdated_days)

    @property
    def malformed_rows(self) -> int:
        return self.info.faults.get("unreadable_lines", 0) + self.info.faults.get("miscounted_rows", 0)

    @contextmanager
    def open(self, footer: Any = None) -> Iterator["RowGroups"]:
        """Open the file for one thread. The `footer` of an earlier opening saves decoding it again."""
        with self._errors_named(), pa.OSFile(str(self.path)) as stream:
            if _identity(stream.fileno()) != self._identity:
                raise StoreChangedError(self.path)
            yield RowGroups(self, stream, footer)

    def map_row_groups(
        self, work: Callable[["RowGroups", int], Result], threads: int, groups: list[int] | None = None
    ) -> Iterator[Result]:
        """Call `work` on several threads with the open file and the number of each row group, or of those given."""
        chosen = range(len(self.info.row_groups)) if groups is None else groups
        if not chosen:
            return
        with self.open() as first:

            def run(group: int) -> Result:
                with self.open(first.footer) as opened:
                    return work(opened, group)

            yield from ordered_map(run, chosen, threads) if len(chosen) > 1 else [work(first, chosen[0])]

    def verify(self, *, thorough: bool = True, threads: int = 1) -> None:
        """Raise DamagedFileError unless the file is as it was written.

        Without `thorough`, a large file that passed once and was not written to since is not read again, and one
        that has no checksum is not tested.
        """
        if self._crc:
            with self._errors_named():
                if is_intact(self.path, f"{self._identity[1]}-{self._crc}", thorough=thorough, skip=self.crc_place):
                    return
            with self.open():  # Opening raises StoreChangedError if the file was replaced rather than damaged.
                raise _damaged(self.path, "it does not match its checksum")
        if thorough:
            self._add_up(threads)

    def _add_up(self, threads: int) -> None:
        def totals(groups: RowGroups, group: int) -> Array:
            table = groups.read(group)
            return np.array([numbers(table[day_column(day)]).sum(dtype=np.int64) for day in self.days])

        summed = sum(self.map_row_groups(totals, threads), np.zeros(len(self.days), np.int64))
        for (day, expected), found in zip(self.daily_totals.items(), summed.tolist(), strict=True):
            if found != expected:
                raise _damaged(self.path, f"its rows hold {found:,} views on {day}, but the dump had {expected:,}")

    @contextmanager
    def _errors_named(self) -> Iterator[None]:
        try:
            with errors_named(self.path):
                yield
        except FileNotFoundError:
            raise StoreChangedError(self.path) from None


class RowGroups:
    """An open file of views."""

    def __init__(self, file: ViewFile, stream: pa.NativeFile, footer: Any) -> None:
        import pyarrow.parquet as pq

        self._file = file
        with self._damage_named():
            self._reader = pq.ParquetFile(stream, metadata=footer, pre_buffer=False, page_checksum_verification=True)
        self.footer = self._reader.metadata

    def read(self, group: int, columns: list[str] | None = None) -> pa.Table:
        with self._damage_named():
            table = self._reader.read_row_group(group, columns, use_threads=False)
        if len(table) != self._file.info.row_groups[group][2]:
            raise _damaged(self._file.path, f"its row group {group} is short")
        return table

    def rows(self, group: int) -> Rows:
        """Give a row group, whose columns are read when they are needed."""
        return Rows(self._file.days, partial(self.read, group), by_id=self._file.info.row_groups[group][1] > 0)

    @contextmanager
    def _damage_named(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError) as error:
            if isinstance(error, MemoryError) or getattr(error, "errno", None):
                raise
            raise _damaged(self._file.path, error) from None


def _identity(descriptor: int) -> tuple[int, int]:
    status = os.fstat(descriptor)
    return status.st_ino, status.st_size


def _crc_of(fields: dict[str, Any]) -> str:
    return f"{zlib.crc32(json.dumps(fields).encode()):08x}"


def _damaged(path: Path, cause: object) -> DamagedFileError:
    return DamagedFileError(
        path, f"this stored file is damaged ({cause}). `wiki-attention ingest --refresh` reads it anew from the source."
    )
