"""Finding hourly files, in a user's folder or at a source, and the hours that they stand for.

An hour is known by its end, in UTC, because that is the time in its file's name.
"""

import functools
import re
import statistics
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from pathlib import Path

from wiki_attention.base.dates import Month, months_between, today
from wiki_attention.base.errors import UsageError
from wiki_attention.sources.source import Source, file_name

RAW, ALL_SITES, PAGEVIEWS = DATASETS = ("pagecounts-raw", "pagecounts-all-sites", "pageviews")
FIRST_DAY = date(2007, 12, 9)
HOUR = timedelta(hours=1)
HOURS_IN_A_DAY = 24
FILTER_RECORD = "filter.json"

# A browser saves a second copy as `name (1).gz`.
_NAME = re.compile(r"page(?:counts|views)-(\d{8}-\d{6})(?: ?\(\d+\))?(?:\.gz|\.txt)?", re.I)


@dataclass(frozen=True)
class HourlyFile:
    name: str  # The full path or URL, for messages.
    path: str  # Below the folder or source in which it was found, with forward slashes.
    size: int  # A server's may be rounded.
    modified: int = 0
    local: Path | None = None  # Where it can be read.
    is_temporary: bool = False
    usual_size: int = 0  # The median of its month.

    @classmethod
    def on_disk(cls, file: Path, folder: Path) -> "HourlyFile":
        status = file.stat()
        return cls(str(file), file.relative_to(folder).as_posix(), status.st_size, int(status.st_mtime), file)

    @functools.cached_property
    def hour(self) -> datetime | None:
        return hour_of(file_name(self.path))

    @property
    def dataset(self) -> str:
        """The set that it belongs to. The two sets of pagecounts name files alike, so the folder's name decides."""
        if file_name(self.path).lower().startswith(PAGEVIEWS):
            return PAGEVIEWS
        return ALL_SITES if "all-sites" in self.name.lower().replace("_", "-") else RAW

    @property
    def description(self) -> dict[str, str | int]:
        return {"path": self.path, "size": self.size, "modified": self.modified}


@dataclass(frozen=True)
class Hour:
    """The files that claim one hour. A file with no time in its name is an hour of its own, with no `end`."""

    end: datetime | None
    files: tuple[HourlyFile, ...]

    @property
    def day(self) -> date:
        assert self.end
        return day_of(self.end)


def hour_of(name: str) -> datetime | None:
    """Read the hour from a file name, to the nearest: names can be minutes late, or a second early."""
    if match := _NAME.fullmatch(name):
        try:
            return (datetime.strptime(match[1], "%Y%m%d-%H%M%S") + HOUR / 2).replace(minute=0, second=0)
        except (ValueError, OverflowError):
            pass
    return None


def day_of(end: datetime) -> date:
    return (end - HOUR).date()


def span_of_days(first: date, last: date) -> tuple[datetime, datetime]:
    """Give the ends of the first and last hour of some days. Days that are yet to come have none."""
    return datetime.combine(first, time(1)), datetime.combine(min(last, today()) + timedelta(1), time())


def by_hour(files: Iterable[HourlyFile]) -> list[Hour]:
    """Group files by hour, in the order of each hour's first file."""
    claims: dict[datetime | str, list[HourlyFile]] = defaultdict(list)
    for file in files:
        claims[file.hour or file.name].append(file)
    return [Hour(files[0].hour, tuple(files)) for files in claims.values()]


def with_usual_sizes(files: list[HourlyFile]) -> list[HourlyFile]:
    def kind(file: HourlyFile) -> object:
        return file.hour and (Month.of(file.hour), file.dataset, file.path.lower().endswith(".gz"))

    sizes = defaultdict(list)
    for file in files:
        sizes[kind(file)].append(file.size)
    usual = {key: statistics.median_low(values) for key, values in sizes.items() if key}
    return [replace(file, usual_size=usual.get(kind(file), 0)) for file in files]


def _in_days(files: list[HourlyFile], first: date | None, last: date | None) -> list[HourlyFile]:
    """Keep the files of those days, in order of time."""
    chosen = (
        file
        for file in with_usual_sizes(files)
        if file.hour and (first or date.min) <= day_of(file.hour) <= (last or date.max)
    )
    return sorted(chosen, key=lambda file: (file.hour, file.path))


def in_folder(
    folder: Path, first: date | None = None, last: date | None = None, *, filtered: bool = False
) -> list[HourlyFile]:
    """Find the hourly files of those days, at any depth. What `filter` wrote is found only with `filtered`."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder")
    skipped = set() if filtered else {record.parent for record in folder.rglob(FILTER_RECORD)}
    paths = (path for path in folder.rglob("*") if hour_of(path.name) and path.parent not in skipped)
    everything = [HourlyFile.on_disk(path, folder) for path in paths if path.is_file()]
    if not everything and skipped:
        raise UsageError(f"{folder} holds only files that are filtered already, which `pagecounts totals` reads")
    if not everything:
        raise UsageError(
            f"{folder} has no file named like pagecounts-20080101-000000.gz or pageviews-20160101-000000.gz"
        )
    if not (files := _in_days(everything, first, last)):
        days = [hour.day for hour in by_hour(everything)]
        raise UsageError(f"{folder} has no file for those days; its files are of {min(days)} to {max(days)}")
    return files


def in_month(source: Source, dataset: str, month: Month) -> list[HourlyFile]:
    """List the files in a month's folder. Their names cannot be computed, so it is listed."""
    folder = f"other/{dataset}/{month.year}/{month}"
    return [
        HourlyFile(f"{source.name}/{folder}/{name}", f"{folder}/{name}", size.bytes if size else 0)
        for name, size in source.listing(folder).items()
        if hour_of(name)
    ]


def published(source: Source, dataset: str, first: date, last: date) -> list[HourlyFile]:
    """List the source's files of those days. A day's last hour may be in the next month's folder."""
    months = months_between(max(first, FIRST_DAY), min(last, today()) + timedelta(1))
    return _in_days([file for month in months for file in in_month(source, dataset, month)], first, last)
