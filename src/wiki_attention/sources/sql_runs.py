"""Finding one dated run of a wiki's SQL dumps."""

import json
import re
from dataclasses import dataclass
from typing import Any

from wiki_attention.base.errors import DamagedFileError, WikiAttentionError
from wiki_attention.sources.checksums import ALGORITHMS, Checksums, parse_md5sums
from wiki_attention.sources.source import Source, SourceFile, describe, file_name

TABLES = ("page", "categorylinks", "linktarget", "redirect", "page_props")
SITEINFO = "siteinfo"

# Runs before about 2022 have no such table, and their categorylinks do not need it.
_OPTIONAL_TABLES = ("linktarget", "langlinks")


@dataclass(frozen=True)
class SqlRun:
    wiki: str
    date: str
    files: dict[str, SourceFile]  # By table, and under SITEINFO the namespaces.
    checksums: dict[str, Checksums]  # By the same keys; empty where none is published.

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files.values())

    @property
    def inputs(self) -> list[dict[str, Any]]:
        return [describe(file) | dict(self.checksums[table]) for table, file in self.files.items()]


class UnfinishedRunError(WikiAttentionError):
    """A run lacks a table, or has not finished writing it."""


def find_run(source: Source, wiki: str, date: str) -> SqlRun:
    """The run of that date, or for `latest` the newest whose tables are all done."""
    if date != "latest":
        return _dated_run(source, wiki, date)
    reasons = []
    for name in sorted(_run_dates(source, wiki), reverse=True):
        try:
            return _dated_run(source, wiki, name)
        except UnfinishedRunError as reason:
            reasons.append(str(reason))
    if source.is_remote and not reasons:
        reasons.append("If the server does not list its folders, name a run in snapshot.dump_date.")
    raise WikiAttentionError(
        "\n".join([f"{source.name} has no finished SQL dump under {wiki}/YYYYMMDD/", *reasons[:3]])
    )


def _run_dates(source: Source, wiki: str) -> set[str]:
    """The server's own `latest` folder is moved file by file and can mix two runs, so it only gives a date."""
    if listed := set(filter(re.compile(r"\d{8}").fullmatch, source.listing(wiki))):
        return listed
    names = parse_md5sums(source.document(f"{wiki}/latest/{wiki}-latest-md5sums.txt") or b"")
    return {match[1] for name in names if (match := re.match(rf"{wiki}-(\d{{8}})-", name))}


def _dated_run(source: Source, wiki: str, date: str) -> SqlRun:
    stem = f"{wiki}/{date}/{wiki}-{date}"
    statuses, published = _dump_status(source, f"{wiki}/{date}/dumpstatus.json")
    files = {}
    for table in TABLES if re.fullmatch("enwik[a-z]+", wiki) else (*TABLES, "langlinks"):
        status = statuses.get(table.replace("_", "") + "table")
        if status not in (None, "done"):
            raise UnfinishedRunError(f"{stem}-{table}.sql.gz is not done: its status is {status}")
        if file := source.find(f"{stem}-{table}.sql.gz") or source.find(f"{stem}-{table}.sql"):
            files[table] = file
        elif table not in _OPTIONAL_TABLES or status is not None:
            hint = ". Wikimedia keeps a run for a few months only." if source.is_remote else ""
            raise UnfinishedRunError(f"{stem}-{table}.sql.gz is not at {source.name}{hint}")
    if file := source.find(f"{stem}-siteinfo-namespaces.json.gz"):
        files[SITEINFO] = file
    if not any(published.values()):
        published = parse_md5sums(source.document(f"{stem}-md5sums.txt") or b"")
    checksums = {table: published.get(file_name(file.path), {}) for table, file in files.items()}
    return SqlRun(wiki, date, files, checksums)


def _dump_status(source: Source, path: str) -> tuple[dict[str, str], dict[str, Checksums]]:
    """Each job's status, and each file's checksums."""
    content = source.document(path)
    if content is None:
        return {}, {}
    try:
        jobs = json.loads(content)["jobs"]
        return {name: str(job.get("status")) for name, job in jobs.items()}, {
            name: {algorithm: str(entry[algorithm]) for algorithm in ALGORITHMS if entry.get(algorithm)}
            for job in jobs.values()
            for name, entry in (job.get("files") or {}).items()
        }
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise DamagedFileError(f"{source.name}/{path}", f"not a dump status ({error!r})") from None
