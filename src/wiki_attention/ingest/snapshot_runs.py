"""Choosing the SQL dumps to read: a dated run of the source, or loose files such as `enwiki-latest-page.sql.gz`."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date as Date
from pathlib import Path
from typing import TYPE_CHECKING

from wiki_attention.base.errors import DamagedFileError, WikiAttentionError
from wiki_attention.sources.folder import FolderSource
from wiki_attention.sources.source import Source, SourceFile, describe
from wiki_attention.sources.sql_runs import (
    LINKS,
    SITEINFO,
    SqlRun,
    UnfinishedRunError,
    find_run,
    loose_files,
    run_dates,
)
from wiki_attention.store.snapshot import Snapshot

if TYPE_CHECKING:
    from wiki_attention.formats.sql_dump import SqlDump

# Runs have started on the 1st and the 20th of a month, and the largest takes a week to write its tables.
_DAYS_OF_A_RUN = 10
_COUNTED_WITH = {"redirect", "page_props"}


def choose_run(
    source: Source, wiki: str, date: str, own_folder: Path, stored: Sequence[Snapshot], *, refresh: bool
) -> SqlRun:
    """Return the run of a date, or the newest for `latest`.

    Loose files in the user's `own_folder` spare a download, so they come first, unless `refresh` finds newer ones.
    """
    own = _loose_run(FolderSource(own_folder), wiki, stored)
    own = own if own and date in ("latest", own.date) else None
    if own and not refresh:
        return _completed(own, source, _COUNTED_WITH)
    loose = None if source.is_remote else _loose_run(source, wiki, stored)
    runs = [run for run in (own, loose) if run and date in ("latest", run.date)]
    try:
        runs.insert(0, find_run(source, wiki, date))
    except UnfinishedRunError as reason:
        if not runs and loose:
            raise UnfinishedRunError(f"{reason}\nThe undated files there are of {loose.date}.") from None
        if not runs:
            raise
    newest = max(runs, key=lambda run: run.date)
    return _completed(newest, source, {*_COUNTED_WITH, LINKS}) if newest is own else newest


def mixed_runs(loose: Sequence["SqlDump"]) -> str | None:
    """Return a warning if the last lines of loose files lie further apart than one run takes."""
    dated = sorted((_completion_date(dump), dump.path.name) for dump in loose)
    if dated and (dated[-1][0] - dated[0][0]).days > _DAYS_OF_A_RUN:
        return "these dumps are of different runs, so pages that changed in between may be misplaced: " + ", ".join(
            f"{name} ({date})" for date, name in dated
        )
    return None


def _loose_run(folder: Source, wiki: str, stored: Sequence[Snapshot]) -> SqlRun | None:
    files = loose_files(folder, wiki)
    if not files:
        return None
    # A gzipped file shows its last line only to one who inflates all of it.
    smallest = min((file for table, file in files.items() if table != SITEINFO), key=lambda file: file.size)
    if not (date := _recorded_date(smallest, stored)):
        from wiki_attention.formats.sql_dump import SqlDump

        date = f"{_completion_date(SqlDump(Path(smallest.name))):%Y%m%d}"
    return SqlRun(wiki, date, files, {table: {} for table in files}, loose=frozenset(files) - {SITEINFO})


def _completion_date(dump: "SqlDump") -> Date:
    """Return the date on a loose file's last line. With no checksum to go by, that line also shows it to be whole."""
    if completed := dump.completed_on():
        return completed
    raise DamagedFileError(dump.path, "it does not end with `-- Dump completed on` and a date, so it may be cut")


def _recorded_date(file: SourceFile, stored: Sequence[Snapshot]) -> str | None:
    return next((each.info.date for each in stored if each.is_made_from(describe(file))), None)


def _completed(own: SqlRun, source: Source, wanted: set[str]) -> SqlRun:
    """If the user's files lack a wanted table, add all that they lack, if the source still has their run."""
    if wanted <= own.files.keys():
        return own
    with suppress(WikiAttentionError, ValueError):
        began = max(date for date in run_dates(source, own.wiki) if date <= own.date)
        if (Date.fromisoformat(own.date) - Date.fromisoformat(began)).days <= _DAYS_OF_A_RUN:
            run = find_run(source, own.wiki, began)
            return SqlRun(own.wiki, own.date, run.files | own.files, run.checksums | own.checksums, own.loose)
    return own
