"""Finding one dated run of a wiki's SQL dumps."""

import json
import re
from dataclasses import dataclass
from typing import Any

from wiki_attention.base.errors import DamagedFileError, WikiAttentionError
from wiki_attention.sources.source import Source, SourceFile

TABLES = ("page", "categorylinks", "linktarget", "redirect", "page_props")
SITEINFO = "siteinfo"

# Runs before about 2022 have no such table, and their categorylinks do not need it.
_OPTIONAL_TABLE = "linktarget"


@dataclass(frozen=True)
class SqlRun:
    wiki: str
    date: str
    files: dict[str, SourceFile]  # By table, and under SITEINFO the namespaces.


class UnfinishedRunError(WikiAttentionError):
    """A run lacks a table, or has not finished writing it."""


def find_run(source: Source, wiki: str, date: str) -> SqlRun:
    """The run of that date, or for `latest` the newest whose tables are all done."""
    if date != "latest":
        return _dated_run(source, wiki, date)
    reasons = []
    # The server's own `latest` folder is moved file by file, so it can mix two runs.
    for name in sorted(filter(re.compile(r"\d{8}").fullmatch, source.names(wiki)), reverse=True):
        try:
            return _dated_run(source, wiki, name)
        except UnfinishedRunError as reason:
            reasons.append(str(reason))
    raise WikiAttentionError(
        "\n".join([f"{source.name} has no finished SQL dump under {wiki}/YYYYMMDD/", *reasons[:3]])
    )


def _dated_run(source: Source, wiki: str, date: str) -> SqlRun:
    stem = f"{wiki}/{date}/{wiki}-{date}"
    jobs = _jobs(source.find(f"{wiki}/{date}/dumpstatus.json"))
    files = {}
    for table in TABLES:
        job = jobs.get(table.replace("_", "") + "table")
        if job is not None and job.get("status") != "done":
            raise UnfinishedRunError(f"{stem}-{table}.sql.gz is not done: its status is {job.get('status')}")
        if file := source.find(f"{stem}-{table}.sql.gz") or source.find(f"{stem}-{table}.sql"):
            files[table] = file
        elif table != _OPTIONAL_TABLE or job is not None:
            raise UnfinishedRunError(f"{stem}-{table}.sql.gz is not at {source.name}")
    if file := source.find(f"{stem}-siteinfo-namespaces.json.gz"):
        files[SITEINFO] = file
    return SqlRun(wiki, date, files)


def _jobs(status: SourceFile | None) -> dict[str, dict[str, Any]]:
    if status is None:
        return {}
    try:
        return {name: dict(job) for name, job in json.loads(status.read(0, status.size))["jobs"].items()}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DamagedFileError(status.name, f"not a dump status ({error!r})") from None
