"""Finding one dated run of a wiki's SQL dumps."""

import json
import re
import zlib
from codecs import BOM_UTF8
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from wiki_attention.base.errors import WikiAttentionError
from wiki_attention.base.wikis import language_of
from wiki_attention.sources.checksums import ALGORITHMS, Checksums, parse_md5sums
from wiki_attention.sources.errors import NetworkError
from wiki_attention.sources.source import Source, SourceFile, describe, file_name

TABLES = ("page", "categorylinks", "linktarget", "redirect", "page_props")
SITEINFO, LINKS = "siteinfo", "pagelinks"

# Runs before about 2022 have no linktarget, and their categorylinks do not need it. Only themes need langlinks.
_OPTIONAL_TABLES = ("linktarget", "langlinks")
_SITEINFO_FILE = "siteinfo-namespaces.json.gz"
_GZIP_START = b"\x1f\x8b"
_LARGEST_ERROR_PAGE_BYTES, _LARGEST_UNPACKED_BYTES = 2**15, 2**24
_NOT_AS_EXPECTED = (ValueError, KeyError, TypeError, AttributeError, RecursionError)  # What unexpected JSON raises.


@dataclass(frozen=True)
class SqlRun:
    """The files that one snapshot is made from."""

    wiki: str
    date: str
    files: dict[str, SourceFile]  # By table, and under SITEINFO the namespaces.
    checksums: dict[str, Checksums]  # By the same keys; empty where none is published.
    loose: frozenset[str] = frozenset()  # The tables whose files have no date in their names.
    passed_over: tuple[str, ...] = ()  # Why each newer run was not taken.

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files.values())

    @property
    def inputs(self) -> list[dict[str, Any]]:
        return [describe(file) | dict(self.checksums[table]) for table, file in self.files.items()]

    def without_links(self) -> "SqlRun":
        files = {table: file for table, file in self.files.items() if table != LINKS}
        return replace(self, files=files, loose=self.loose - {LINKS})


class UnfinishedRunError(WikiAttentionError):
    """A run lacks a file, has not finished writing it, or has an error page in its place."""


def find_run(source: Source, wiki: str, date: str) -> SqlRun:
    """Return the run of that date, or for `latest` the newest whose tables are all done."""
    if date != "latest":
        return _dated_run(source, wiki, date)
    names = sorted(run_dates(source, wiki), reverse=True)
    reasons: list[str] = []
    for name in names:
        try:
            run = _dated_run(source, wiki, name)
            if name != names[-1]:  # The oldest run has none to give way to, and reading its tables will name the fault.
                _refuse_error_pages(source, run)
            return replace(run, passed_over=tuple(reasons))
        except UnfinishedRunError as reason:
            reasons.append(str(reason))
    if source.is_remote and not reasons:
        reasons.append("If the server does not list its folders, name a run in snapshot.dump_date.")
    raise UnfinishedRunError(
        "\n".join([f"{source.name} has no finished SQL dump under {wiki}/YYYYMMDD/", *reasons[:3]])
    )


def run_dates(source: Source, wiki: str) -> set[str]:
    """List a wiki's runs. A server's `latest` folder is moved file by file and can mix two, so it only gives a date."""
    if listed := set(filter(re.compile(r"\d{8}").fullmatch, source.listing(wiki))):
        return listed
    names = parse_md5sums(source.document(f"{wiki}/latest/{wiki}-latest-md5sums.txt") or b"")
    return {match[1] for name in names if (match := re.match(rf"{wiki}-(\d{{8}})-", name))}


def loose_files(folder: Source, wiki: str) -> dict[str, SourceFile]:
    """Find the files named `enwiki-latest-page.sql.gz` and so on. Only `page` and `categorylinks` must be there."""
    for place in ("", f"{wiki}/", f"{wiki}/latest/"):
        stem = f"{place}{wiki}-latest"
        found = {table: _find_table(folder, stem, table) for table in (*_tables_of(wiki), LINKS)}
        if found["page"] and found["categorylinks"]:
            found[SITEINFO] = folder.find(f"{stem}-{_SITEINFO_FILE}")
            return {table: file for table, file in found.items() if file}
    return {}


def _tables_of(wiki: str) -> tuple[str, ...]:
    return TABLES if language_of(wiki) == "en" else (*TABLES, "langlinks")


def _find_table(source: Source, stem: str, table: str) -> SourceFile | None:
    return source.find(f"{stem}-{table}.sql.gz") or source.find(f"{stem}-{table}.sql")


def _small_file(source: Source, path: str) -> bytes | None:
    """Read a small file, unpacked. Wikimedia has published error pages as such files, with checksums."""
    try:
        content = source.document(path)
    except NetworkError as error:
        if "a web page" in str(error):
            raise UnfinishedRunError(str(error)) from None
        raise
    if content and content.startswith(_GZIP_START):
        try:
            content = zlib.decompressobj(wbits=31).decompress(content, _LARGEST_UNPACKED_BYTES)
        except zlib.error as error:
            raise UnfinishedRunError(f"{source.name}/{path} is damaged ({error})") from None
    if content and content.removeprefix(BOM_UTF8).lstrip().startswith(b"<"):
        raise UnfinishedRunError(f"{source.name}/{path} is a web page in place of the file")
    return content


def _find_siteinfo(source: Source, path: str, status: str | None) -> SourceFile | None:
    """Find a run's namespaces. None stands for a run without them, or for a folder that they were not copied to."""
    if status not in (None, "done"):
        raise UnfinishedRunError(f"{path} is not done: its status is {status}")
    content = _small_file(source, path)
    if content is None and not (status and source.is_remote):
        return None
    if content is None or not (file := source.find(path)):
        raise UnfinishedRunError(f"{path} is not at {source.name}")
    try:
        json.loads(content)["query"]["namespaces"].values()
    except _NOT_AS_EXPECTED as error:
        raise UnfinishedRunError(f"{file.name}: not a list of namespaces ({error!r})") from None
    return file


def _refuse_error_pages(source: Source, run: SqlRun) -> None:
    for table, file in run.files.items():
        if table not in (SITEINFO, LINKS):
            _refuse_error_page(source, file)


def _refuse_error_page(source: Source, file: SourceFile) -> None:
    """Refuse a table that is small enough to be an error page, and that does not hold SQL."""
    if file.size <= _LARGEST_ERROR_PAGE_BYTES and b"CREATE TABLE" not in (_small_file(source, file.path) or b""):
        raise UnfinishedRunError(f"{file.name} is not an SQL dump")


def _find_links(source: Source, stem: str, status: str | None) -> SourceFile | None:
    """Find a run's `pagelinks`, if it is finished. No count needs it, so a run is not passed over for its sake."""
    with suppress(UnfinishedRunError):
        if status in (None, "done") and (file := _find_table(source, stem, LINKS)):
            _refuse_error_page(source, file)
            return file
    return None


def _dated_run(source: Source, wiki: str, date: str) -> SqlRun:
    stem = f"{wiki}/{date}/{wiki}-{date}"
    statuses, published = _dump_status(source, f"{wiki}/{date}/dumpstatus.json")
    files = {}
    for table in _tables_of(wiki):
        status = statuses.get(table.replace("_", "") + "table")
        if status not in (None, "done"):
            raise UnfinishedRunError(f"{stem}-{table}.sql.gz is not done: its status is {status}")
        if file := _find_table(source, stem, table):
            files[table] = file
        # A folder may hold the status of langlinks and not the file, which counting does not need.
        elif table not in _OPTIONAL_TABLES or (status and (source.is_remote or table != "langlinks")):
            hint = ". Wikimedia keeps a run for a few months only." if source.is_remote else ""
            raise UnfinishedRunError(f"{stem}-{table}.sql.gz is not at {source.name}{hint}")
    if file := _find_links(source, stem, statuses.get("pagelinkstable")):
        files[LINKS] = file
    if file := _find_siteinfo(source, f"{stem}-{_SITEINFO_FILE}", statuses.get("namespaces")):
        files[SITEINFO] = file
    if not any(published.values()):
        published = parse_md5sums(_small_file(source, f"{stem}-md5sums.txt") or b"")
    checksums = {table: published.get(file_name(file.path), {}) for table, file in files.items()}
    return SqlRun(wiki, date, files, checksums)


def _dump_status(source: Source, path: str) -> tuple[dict[str, str], dict[str, Checksums]]:
    """Return each job's status, and each file's checksums."""
    content = _small_file(source, path)
    if content is None:
        return {}, {}
    try:
        jobs = json.loads(content)["jobs"]
        return {name: str(job.get("status")) for name, job in jobs.items()}, {
            name: {algorithm: str(entry[algorithm]) for algorithm in ALGORITHMS if entry.get(algorithm)}
            for job in jobs.values()
            for name, entry in (job.get("files") or {}).items()
        }
    except _NOT_AS_EXPECTED as error:
        raise UnfinishedRunError(f"{source.name}/{path}: not a dump status ({error!r})") from None
