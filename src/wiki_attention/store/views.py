"""The stored views of one wiki, and which days they cover."""

import json
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from wiki_attention.base.atomic import write_json
from wiki_attention.base.dates import Month, days_between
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


class DayStatus(StrEnum):
    COMPLETE = "complete"
    PARTIAL = "partial"
    MISSING = "missing"


class ViewStore:
    """The files as they were when first asked for. Make a new store to see later ones."""

    def __init__(self, root: Path, project: str, agents: Iterable[str], access: Iterable[str] = ()) -> None:
        self.folder = root / project
        self.agents, self.access = tuple(agents), tuple(access)
        self.selection = "+".join((*self.agents, *self.access))

    def agent_folder(self, agent: str) -> Path:
        return self.folder / "+".join((agent, *self.access))

    def path(self, agent: str, period: Month | date) -> Path:
        return self.agent_folder(agent) / f"{period}.parquet"

    def agent_files(self, agent: str) -> list[ViewFile]:
        """A month's file hides the daily files of that month."""
        paths = sorted(self.agent_folder(agent).glob("[0-9][0-9][0-9][0-9]-[0-9][0-9]*.parquet"))
        stems = {path.stem for path in paths}
        return [ViewFile(path) for path in paths if path.stem == path.stem[:7] or path.stem[:7] not in stems]

    @cached_property
    def files(self) -> list[ViewFile]:
        return [file for agent in self.agents for file in self.agent_files(agent)]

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
        """The wiki's views, as summed while the dump was read."""
        return sum(file.daily_totals[day] for file in self._files_by_day.get(day, ()))

    def status(self, day: date) -> DayStatus:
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
        known = [*self._files_by_day, *self._read_days(self._sought_path)]
        return days_between(min(known), max(known))

    def with_status(self, status: DayStatus, days: Iterable[date] | None = None) -> list[date]:
        return [day for day in (self.days if days is None else days) if self.status(day) == status]

    def remember_sought(self, first: date, last: date) -> None:
        """Days that were asked for but are absent at the source then show as missing, also at either end."""
        if self._read_days(self._sought_path) != [first, last]:
            write_json(self._sought_path, [first, last])

    @property
    def _sought_path(self) -> Path:
        return self.folder / f"{self.selection}.sought.json"

    @staticmethod
    def _read_days(path: Path) -> list[date]:
        return [date.fromisoformat(day) for day in json.loads(path.read_bytes())] if path.is_file() else []
