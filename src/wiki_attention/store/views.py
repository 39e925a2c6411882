"""The stored views of one wiki, and which days they cover."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from wiki_attention.base.atomic import write_json
from wiki_attention.base.dates import Month, days_between
from wiki_attention.base.errors import DamagedFileError
from wiki_attention.store.view_file import ViewFile

# Before its first day an agent's views were counted under `user`.
FIRST_DAYS = {"user": date.min, "spider": date(2015, 5, 1), "automated": date(2020, 4, 29)}

# Days that Wikimedia published although it had lost hours of them.
DAMAGED_AT_SOURCE = frozenset(
    date.fromisoformat(day)
    for day in [
        "2011-12-23",
        "2011-12-24",
        "2011-12-25",
        "2011-12-26",
        "2013-07-23",
        "2013-07-24",
        "2014-01-05",
        "2014-01-06",
        "2014-08-28",
        "2015-02-26",
        "2015-04-01",
    ]
)

_FILE_NAME = re.compile(r"\d{4}-\d\d(-\d\d)?\.parquet")


class DayStatus(StrEnum):
    COMPLETE = "complete"
    PARTIAL = "partial"
    MISSING = "missing"


class Scan(NamedTuple):
    files: list[ViewFile]
    damaged: dict[Path, DamagedFileError]  # The files that do not open.


def days_with_views(file: ViewFile) -> list[date]:
    """Give the days that a file really holds: those on which the wiki has views, by any access method."""
    return [day for day, *totals in zip(file.days, *file.info.totals.values(), strict=True) if any(totals)]


def days_of_path(path: Path) -> list[date]:
    """Give the days that a stored file is named after."""
    day = date.fromisoformat(f"{path.stem}-01"[:10])
    return [day] if path.stem == str(day) else Month.of(day).days


class ViewStore:
    """A wiki's view files: one for a month, or one for each day that the month's file lacks.

    `files` and all that follows from it are as they were when first asked for. Make a new store to see later ones.
    """

    def __init__(self, root: Path, project: str, agents: Iterable[str], access: Iterable[str] = ()) -> None:
        self.folder = root / project
        self.agents, self.access = tuple(agents), tuple(access)
        self.selection = "+".join((*self.agents, *self.access))
        self._days_of: dict[Month, list[date]] = {}
        self._statuses: dict[date, DayStatus] = {}

    def agent_folder(self, agent: str) -> Path:
        return self.folder / "+".join((agent, *self.access))

    def path(self, agent: str, period: Month | date) -> Path:
        return self.agent_folder(agent) / f"{period}.parquet"

    def paths(self, agent: str, month: Month | None = None) -> list[Path]:
        """List an agent's files, or those of one month, in order of time. A month's own precedes its days'."""
        folder, before = self.agent_folder(agent), None
        # One listing can miss both a merged file that appears meanwhile and the daily files that go.
        while (names := _file_names(folder, str(month or ""))) != before:
            before = names
        return [folder / name for name in sorted(names, key=lambda name: name.removesuffix(".parquet"))]

    def named_days(self) -> list[date]:
        """Give the days that the files of all agents are named after, without opening any."""
        return [day for agent in self.agents for path in self.paths(agent) for day in days_of_path(path)]

    def scan(self, agent: str, month: Month | None = None) -> Scan:
        """Open the files that count now. A month's file hides the daily files of the days that it holds."""
        while True:
            paths, found = self.paths(agent, month), Scan([], {})
            held: set[str] = set()
            for path in (path for path in paths if path.stem not in held):
                try:
                    found.files.append(ViewFile(path))
                    held.update(map(str, days_with_views(found.files[-1])))
                except DamagedFileError as error:
                    found.damaged[path] = error
                except FileNotFoundError:
                    if self.paths(agent, month) == paths:
                        raise
                    break  # A run has merged it into its month's file.
            else:
                return found

    @cached_property
    def files(self) -> list[ViewFile]:
        scans = [self.scan(agent) for agent in self.agents]
        for scan in scans:
            for error in scan.damaged.values():
                raise error
        return [file for scan in scans for file in scan.files]

    @cached_property
    def _files_by_day(self) -> dict[date, list[ViewFile]]:
        by_day = defaultdict(list)
        for file in self.files:
            for day in file.days:
                by_day[day].append(file)
        return dict(by_day)

    def files_for(self, days: Iterable[date]) -> list[ViewFile]:
        return list(dict.fromkeys(file for day in days for file in self._files_by_day.get(day, ())))

    def total(self, day: date) -> int:
        """Give the wiki's views on a day, as summed while the dump was read."""
        return sum(file.daily_totals[day] for file in self._files_by_day.get(day, ()))

    def method_totals(self, days: Iterable[date], method: str) -> list[int]:
        """Give the wiki's views by one access method on each of the days. One that the store leaves out has 0."""
        return [
            sum(file.info.totals[method][(day - file.days[0]).days] for file in self._files_by_day.get(day, ()))
            * (not self.access or method in self.access)
            for day in days
        ]

    def has_daily_files(self, day: date) -> bool:
        """Tell whether a day's views lie in files of their own, which split every row's views by device."""
        return all(len(file.days) == 1 for file in self._files_by_day[day] if file.daily_totals[day])

    def status(self, day: date) -> DayStatus:
        if day not in self._statuses:
            self._statuses[day] = self._find_status(day)
        return self._statuses[day]

    def _find_status(self, day: date) -> DayStatus:
        files = [file for file in self._files_by_day.get(day, ()) if file.daily_totals[day]]
        needed = {agent for agent in self.agents if day >= FIRST_DAYS[agent]}
        if not files or needed - {file.info.agent for file in files}:
            return DayStatus.MISSING
        lacks_hours = any(file.info.hours and file.info.hours[file.days.index(day)] < 24 for file in files)
        return DayStatus.PARTIAL if lacks_hours or day in DAMAGED_AT_SOURCE else DayStatus.COMPLETE

    @cached_property
    def days(self) -> list[date]:
        """Every day from the first to the last that is stored, or that the latest ingest looked for."""
        if not self.files:
            return []
        known = [*self._files_by_day, *self.sought_range()]
        return days_between(min(known), max(known))

    def days_of(self, month: Month) -> list[date]:
        """Give a month's days that have views."""
        if month not in self._days_of:
            self._days_of[month] = [day for day in month.days if self.status(day) != DayStatus.MISSING]
        return self._days_of[month]

    def with_status(self, status: DayStatus, days: Iterable[date] | None = None) -> list[date]:
        return [day for day in (self.days if days is None else days) if self.status(day) == status]

    def sought_range(self) -> list[date]:
        """Give the first and last day that the latest ingest looked for, or nothing before the first ingest."""
        try:
            return _read_days(self._sought_path)
        except ValueError:
            cause = "this record of the dates last asked for is damaged. `wiki-attention run` writes it anew."
            raise DamagedFileError(self._sought_path, cause) from None

    def remember_sought(self, first: date, last: date) -> None:
        """Record the range that an ingest looked for, so that absent days at either end show as missing."""
        _write_days(self._sought_path, [first, last])

    def absent_days(self, agent: str) -> set[date]:
        """Give the days that the source was last seen to lack. No number rests on them, so damage only forgets them."""
        try:
            return set(_read_days(self._absent_path(agent)))
        except ValueError:
            return set()

    def remember_absent(self, agent: str, days: Iterable[date]) -> None:
        _write_days(self._absent_path(agent), sorted(days))

    @property
    def _sought_path(self) -> Path:
        return self.folder / f"{self.selection}.sought.json"

    def _absent_path(self, agent: str) -> Path:
        return self.folder / f"{self.agent_folder(agent).name}.absent.json"


def _file_names(folder: Path, prefix: str) -> set[str]:
    # Path.glob would take a folder that cannot be read for an empty one.
    try:
        return {
            path.name for path in folder.iterdir() if path.name.startswith(prefix) and _FILE_NAME.fullmatch(path.name)
        }
    except FileNotFoundError:
        return set()


def _read_days(path: Path) -> list[date]:
    """Read a JSON list of dates; none if the file is absent. Raises ValueError if it holds anything else."""
    try:
        return [date.fromisoformat(day) for day in json.loads(path.read_bytes())]
    except FileNotFoundError:
        return []
    except TypeError as error:
        raise ValueError(error) from None


def _write_days(path: Path, days: list[date]) -> None:
    """Write a list of dates, unless the file holds it already. An empty list needs no file."""
    with suppress(ValueError):
        if _read_days(path) == days:
            return
    if days:
        write_json(path, days)
    else:
        path.unlink()
