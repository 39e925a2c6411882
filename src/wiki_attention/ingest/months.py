"""Putting newly read files into the store so that no stored day is lost, and merging whole months.

A dump is first read into a draft. Each step after that is one rename, which leaves a store that is right as it is.
"""

from collections import Counter, defaultdict
from datetime import date
from pathlib import Path

from wiki_attention.base.atomic import UNFINISHED, atomic_path, discard_file, rename
from wiki_attention.base.dates import Month, describe_days
from wiki_attention.base.errors import DamagedFileError, Failures
from wiki_attention.base.memory import memory_for_merge
from wiki_attention.sources.view_files import ViewDump
from wiki_attention.store.view_file import ViewFile
from wiki_attention.store.views import days_of_path, days_with_views
from wiki_attention.workspace import Workspace


class MonthKeeper:
    """Takes in the drafts of a list of dumps. Leaving its `with` block removes those that were not taken in."""

    def __init__(self, workspace: Workspace, dumps: list[ViewDump], damaged: set[Path], failures: Failures) -> None:
        """`damaged` are the stored files that hold nothing worth keeping. Those that get replaced leave the set."""
        self._workspace, self._store, self._dumps = workspace, workspace.views, dumps
        self._damaged, self._failures = damaged, failures
        self._awaited = Counter((dump.agent, dump.month) for dump in dumps)
        self._drafts: dict[tuple[str, Month], list[ViewFile]] = defaultdict(list)  # Those for a month's own file.

    def __enter__(self) -> "MonthKeeper":
        return self

    def __exit__(self, *exception: object) -> None:
        for dump in self._dumps:
            discard_file(self.draft(dump))

    def draft(self, dump: ViewDump) -> Path:
        """Give the path into which a dump is to be read."""
        return self._store.agent_folder(dump.agent) / f".{dump.period}{UNFINISHED}"

    def take(self, dump: ViewDump, *, was_read: bool) -> None:
        """Store a dump's draft. What changes a month's own file waits for the last of the month's dumps."""
        key = dump.agent, dump.month
        self._awaited[key] -= 1
        with self._failures.collect(DamagedFileError):
            if was_read:
                self._take_draft(dump, ViewFile(self.draft(dump)))
            if not self._awaited[key]:
                self._update_month(*key, self._drafts.pop(key, []))
                tidy_month(self._workspace, *key, self._damaged)

    def _take_draft(self, dump: ViewDump, draft: ViewFile) -> None:
        month_path, target = self._store.path(dump.agent, dump.month), self._store.path(dump.agent, dump.period)
        if dump.is_monthly or month_path in self._damaged or dump.period in self._stored_days(month_path):
            self._drafts[dump.agent, dump.month].append(draft)
        elif days_with_views(draft) or not self._stored_days(target):
            self._move(draft, target)
        else:
            self._warn_kept(dump.days)

    def _update_month(self, agent: str, month: Month, drafts: list[ViewFile]) -> None:
        """Make the month's own file of the drafts, and of those of its old days that they lack."""
        if not drafts:
            return
        target = self._store.path(agent, month)
        drafts.sort(key=lambda draft: draft.path.name)  # A cluster finishes them in any order.
        is_monthly = len(drafts[0].days) > 1
        planned = sum((dump.agent, dump.month) == (agent, month) for dump in self._dumps)
        if target in self._damaged and len(drafts) < planned:
            return  # It may hold all that is left of the days that failed.
        kept = set(self._stored_days(target)).difference(*map(days_with_views, drafts))
        if is_monthly and not kept:
            self._move(drafts[0], target)
            return
        self._warn_kept([day for draft in drafts for day in draft.days if day in kept])
        _merge(self._workspace, [ViewFile(target), *drafts] if kept else drafts, target)
        self._damaged.discard(target)
        for draft in drafts:
            discard_file(draft.path)

    def _stored_days(self, path: Path) -> list[date]:
        return days_with_views(ViewFile(path)) if path not in self._damaged and path.exists() else []

    def _move(self, draft: ViewFile, target: Path) -> None:
        with atomic_path(target) as path:
            rename(draft.path, path)
        self._damaged.discard(target)

    def _warn_kept(self, days: list[date]) -> None:
        if days:
            self._workspace.reporter.warn(
                f"the source's new file lacks {describe_days(days)}; the stored views are kept"
            )


def tidy_store(workspace: Workspace, damaged: set[Path], failures: Failures) -> None:
    """Tidy every month that has daily files, such as those that a killed run left."""
    for agent in workspace.views.agents:
        daily = (days for days in map(days_of_path, workspace.views.paths(agent)) if len(days) == 1)
        for month in sorted({Month.of(days[0]) for days in daily}):
            with failures.collect(DamagedFileError):
                tidy_month(workspace, agent, month, damaged)


def tidy_month(workspace: Workspace, agent: str, month: Month, damaged: set[Path]) -> None:
    """Merge a month's files once they cover all its days, and delete the daily files that its own file replaces."""
    store, target = workspace.views, workspace.views.path(agent, month)
    files, errors = store.scan(agent, month)
    if errors or damaged.intersection(file.path for file in files):
        return
    # Days made from hourly files, and outdated days, stay in their own files so that a later run can replace them.
    can_merge = not any(file.info.hours or file.is_outdated for file in files)
    if can_merge and len(files) > 1 and {day for file in files for day in file.days} == set(month.days):
        # A daily file that is merged already is left where a kill came before its deletion.
        merged = files[0].info.inputs if files[0].path == target else []
        if new := [file for file in files[1:] if any(entry not in merged for entry in file.info.inputs)]:
            _merge(workspace, [files[0], *new], target)
        files = []
    for path in set(store.paths(agent, month)) - {target, *(file.path for file in files)}:
        discard_file(path)


def _merge(workspace: Workspace, parts: list[ViewFile], target: Path) -> None:
    from wiki_attention.store.view_merge import merge_view_files

    needed = memory_for_merge(sum(part.path.stat().st_size for part in parts))
    with workspace.reporter.task(f"Merging the days of {target.stem}", 1):
        merge_view_files(parts, target, needed.fit_threads(workspace.resources))
