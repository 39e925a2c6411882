"""What a run will fetch, the disk and memory it needs and how long it takes, estimated from its inputs."""

import shutil
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wiki_attention.base.dates import describe_days
from wiki_attention.base.errors import DamagedFileError, WikiAttentionError
from wiki_attention.base.memory import Need, memory_for_dump, memory_for_hours, memory_for_snapshot, memory_for_themes
from wiki_attention.config import Config
from wiki_attention.ingest.downloads import FILES_AHEAD
from wiki_attention.ingest.plan import IngestPlan
from wiki_attention.ingest.snapshot import copy_folder
from wiki_attention.sources.errors import NetworkError
from wiki_attention.sources.source import Source, file_name
from wiki_attention.sources.sql_runs import LINKS, SqlRun
from wiki_attention.sources.view_files import ViewDump
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.workspace import Workspace

# Bytes on disk for each compressed byte that is read, on a synthetic English Wikipedia.
_STORED_PER_SQL_BYTE, _CACHED_PER_SQL_BYTE = 0.36, 0.22  # The caches are the themes and the index of titles.
_STORED_PER_LINK_BYTE, _TEMPORARY_PER_LINK_BYTE = 0.35, 0.9
_STORED_PER_MONTHLY_BYTE, _STORED_PER_DAILY_BYTE = 0.75, 0.9
_STORED_PER_UNCLEANED_BYTE = 1.3  # Older files have no page ids, and a long tail of junk titles.
_STORED_PER_HOURLY_BYTE = 0.1  # An hourly file holds all wikis, and a day's 24 repeat each other's titles.
_CACHED_PER_STORED_BYTE = 0.42  # Each month's views by article.
_TEMPORARY_PER_VIEW_BYTE = 2.7
_EXPORTED_BYTES_PER_DAY = 75_000

_SQL_BYTES_PER_CORE_SECOND, _VIEW_BYTES_PER_CORE_SECOND, _HOURLY_BYTES_PER_CORE_SECOND = 45e6, 9.5e6, 30e6
_THEMED_SQL_BYTES_A_SECOND = 70e6  # For the themes, the index of titles and the exports of a new snapshot.
# What Wikimedia's limit leaves in practice. A mirror may well be faster.
_BYTES_PER_CONNECTION_SECOND = 4.5e6
# English Wikipedia's, which is the largest.
_ASSUMED_SHARE = 0.15


@dataclass(frozen=True)
class Disk:
    folder: Path
    needed: int
    free: int


@dataclass(frozen=True)
class Work:
    """What is left to read."""

    workspace: Workspace
    sql_source: Source
    view_source: Source
    run: SqlRun | None = None
    plan: IngestPlan | None = None
    themed: Snapshot | SqlRun | None = None  # The snapshot, if themes and exports follow.

    @property
    def config(self) -> Config:
        return self.workspace.config

    @property
    def dumps(self) -> list[ViewDump]:
        return self.plan.dumps if self.plan else []

    @property
    def link_bytes(self) -> int:
        """The size of the dump of page links, if one is to be read."""
        return self.run.files[LINKS].size if self.run and LINKS in self.run.files else 0


def _stored_per_byte(dump: ViewDump) -> float:
    if not dump.has_ids:
        return _STORED_PER_UNCLEANED_BYTE
    return _STORED_PER_MONTHLY_BYTE if dump.is_monthly else _STORED_PER_DAILY_BYTE


class Costs:
    def __init__(self, work: Work, share: float | None) -> None:
        """Estimate the work. `share` is the wiki's part of a view file; None if the server sends only whole files."""
        self._work, self._config = work, work.config
        self._read = [dump.file.size * (share or _ASSUMED_SHARE) for dump in work.dumps]
        fetched = self._read if share else [dump.file.size for dump in work.dumps]
        self._hourly = [file.size for file in work.plan.hourly.files] if work.plan else []
        self._view_downloads = sorted([*fetched, *self._hourly], reverse=True) if work.view_source.is_remote else []
        files = work.run.files.values() if work.run and work.sql_source.is_remote else []
        self._sql_downloads = [
            file.size for file in files if not (copy_folder(work.config, file) / file_name(file.path)).exists()
        ]

    @property
    def download_bytes(self) -> int:
        return round(sum(self._sql_downloads) + sum(self._view_downloads))

    @property
    def seconds(self) -> int:
        """The whole time. Views are decoded while they download. SQL dumps are read afterwards."""
        connections = max(self._work.sql_source.connections, self._work.view_source.connections)
        rate, cores = connections * _BYTES_PER_CONNECTION_SECOND, self._config.resources.workers
        sql_size = self._work.run.size if self._work.run else 0
        sql = sum(self._sql_downloads) / rate + sql_size / _SQL_BYTES_PER_CORE_SECOND / min(cores, 4)
        sql += (sql_size - self._work.link_bytes) / _THEMED_SQL_BYTES_A_SECOND if self._work.themed else 0
        decoding = sum(self._read) / _VIEW_BYTES_PER_CORE_SECOND + sum(self._hourly) / _HOURLY_BYTES_PER_CORE_SECOND
        return round(sql + max(sum(self._view_downloads) / rate, decoding / cores))

    @property
    def memory(self) -> Need:
        """The need of the stage that needs most."""
        work = self._work
        needs = [memory_for_dump(size, has_ids=dump.has_ids) for dump, size in zip(work.dumps, self._read, strict=True)]
        needs += [memory_for_hours(max(self._hourly))] if self._hourly else []
        needs += [memory_for_snapshot(work.run.inputs)] if work.run else []
        if work.themed:
            dumps = work.themed if isinstance(work.themed, SqlRun) else work.themed.info
            needs.append(memory_for_themes(dumps.inputs, work.workspace.theme_file.method))
        return max(needs, default=Need(0, "nothing"))

    def shortages(self) -> list[str]:
        """Say what there is not enough of."""
        disk, found = self.disks()[0], []
        if disk.needed > disk.free:
            found.append(
                f"not enough disk space at {disk.folder}: this needs about {describe_bytes(disk.needed)}, and "
                f"{describe_bytes(disk.free)} is free. Make room, use another disk with --data, or ask for fewer days."
            )
        return [*found, *filter(None, [self.memory.shortage(self._config.resources)])]

    def disks(self) -> list[Disk]:
        """Give each disk of the data folders at its fullest; the one with the least to spare first."""
        peaks: Counter[int] = Counter()
        folders: dict[int, Path] = {}
        for phase in self._phases():
            needs: Counter[int] = Counter()
            for folder, size in phase:
                existing = next(each for each in (folder, *folder.parents) if each.exists())
                folders.setdefault(existing.stat().st_dev, existing)
                needs[existing.stat().st_dev] += round(size)
            peaks |= needs
        disks = [Disk(folder, peaks[device], shutil.disk_usage(folder).free) for device, folder in folders.items()]
        return sorted(disks, key=lambda disk: disk.free - disk.needed)

    def _phases(self) -> list[list[tuple[Path, float]]]:
        """List what is on disk while the dumps are fetched, while they are read, and at the end of the run."""
        config, work, paths = self._config, self._work, self._config.paths
        held = sum(path.stat().st_size for path in config.downloads.glob("*/*"))
        tables = (work.run.size if work.run else 0) - work.link_bytes
        snapshot = paths.intermediate, tables * _STORED_PER_SQL_BYTE + work.link_bytes * _STORED_PER_LINK_BYTE
        sql = paths.wikidumps if config.keep_raw else paths.raw, sum(self._sql_downloads)
        sizes = [(dump, size * _stored_per_byte(dump)) for dump, size in zip(work.dumps, self._read, strict=True)]
        # A file that is counted again takes the place of the old one, so only one of them is ever there twice.
        recounts = work.plan.recounts if work.plan else []
        stored = sum(size for dump, size in sizes if dump not in recounts)
        stored += max((size for dump, size in sizes if dump in recounts), default=0)
        days = sum(len(dump.days) for dump in work.dumps)
        kept = stored + sum(self._hourly) * _STORED_PER_HOURLY_BYTE
        cached = kept * _CACHED_PER_STORED_BYTE + tables * _CACHED_PER_SQL_BYTE
        # Beside the files ahead, one is being decoded and another written.
        downloads = sum(self._view_downloads[: None if config.keep_raw else FILES_AHEAD + 2])
        early = paths.raw, sum(self._view_downloads[: FILES_AHEAD + 1]) if work.run else 0
        views = [
            (paths.intermediate, kept + (cached if work.themed else 0)),
            (paths.raw, max(0, downloads - held)),
            (config.tempdir or paths.intermediate, sum(sorted(self._read)[-2:]) * _TEMPORARY_PER_VIEW_BYTE),
            (paths.processed, min(days * _EXPORTED_BYTES_PER_DAY, 10 * stored)),
        ]
        # A file is joined from its byte ranges, so for a moment it is there twice.
        joining = paths.raw, max(self._sql_downloads, default=0) - held
        # Links wait on disk until they are sorted, and make way for the stored ones as those are written.
        sorting = paths.intermediate, work.link_bytes * (_TEMPORARY_PER_LINK_BYTE - _STORED_PER_LINK_BYTE)
        return [
            [snapshot, sql, joining],
            [snapshot, sql, sorting, early],
            [snapshot, *views, *([sql] if config.keep_raw else [])],
        ]


def _measured_costs(work: Work) -> Costs:
    """Estimate the work, after a search of the largest view file for the wiki's share of it."""
    share: float | None = _ASSUMED_SHARE
    if work.dumps:
        from wiki_attention.formats.pageview_seek import find_wiki
        from wiki_attention.ingest.prefetch import peek

        dump = max(work.dumps, key=lambda each: each.file.size)
        with suppress(DamagedFileError, NetworkError):  # Reading it will report that.
            span = peek(work.view_source, dump, lambda file: find_wiki(file, work.config.project))
            share = span and (span.end - span.start) / 8 / dump.file.size
    return Costs(work, share)


def require_room(work: Work) -> None:
    """Refuse work that a disk or `--memory` is too small for."""
    # No search is needed if there is room even for a wiki that fills every file.
    if Costs(work, 1).shortages() and (shortages := _measured_costs(work).shortages()):
        raise WikiAttentionError("\n".join(shortages) + " Nothing was started.")


def describe_bytes(size: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.3g} TB"


def plan_facts(work: Work, plan: IngestPlan) -> dict[str, Any]:
    """Describe a plan and its costs, as the `plan` command shows them."""
    costs, store = _measured_costs(work), work.workspace.views
    disk = costs.disks()[0]
    for shortage in costs.shortages():
        work.workspace.reporter.warn(shortage)
    absent = plan.absent_until(max(store.named_days(), default=None))
    monthly = sum(dump.is_monthly for dump in plan.dumps)
    return {
        "source": work.view_source.name,
        "sql_dumps": work.run and f"{work.run.wiki} {work.run.date}",
        "page_links_bytes": work.link_bytes,
        "monthly_files": monthly,
        "daily_files": len(plan.dumps) - monthly,
        "hourly_files": len(plan.hourly.files),
        "days_to_read": describe_days(plan.days) or None,
        "days_to_recount": describe_days(day for dump in plan.recounts for day in dump.days) or None,
        "absent_days": describe_days(day for days in absent.values() for day in days) or None,
        "download_bytes": costs.download_bytes,
        "disk_needed_bytes": disk.needed,
        "disk_free_bytes": disk.free,
        "memory_needed_bytes": costs.memory.bytes,
        "seconds": costs.seconds,
    }
