"""`pagecounts list` and `pagecounts download`."""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from wiki_attention.base.arguments import PathLike
from wiki_attention.base.atomic import atomic_path
from wiki_attention.base.dates import Month, today
from wiki_attention.base.errors import DamagedFileError, Failures, UsageError, WikiAttentionError
from wiki_attention.base.reporter import Advance, Reporter
from wiki_attention.config import load_config
from wiki_attention.formats.tables import table_writer
from wiki_attention.formats.user_table import read_user_table
from wiki_attention.ingest.hourly_choice import missing_hours
from wiki_attention.older_tools.job import LOGGER, check_output, output_stream
from wiki_attention.sources import open_sources
from wiki_attention.sources.checksums import file_chunks, verify
from wiki_attention.sources.etiquette import WIKIMEDIA_CONNECTIONS, Manners
from wiki_attention.sources.hourly_files import FIRST_DAY, RAW, HourlyFile, by_hour, hour_of, in_month
from wiki_attention.sources.hourly_transfer import Transfer
from wiki_attention.sources.source import Source, file_name

_MEGABYTE = 2**20
_URL = re.compile(r"(\w+://[^/]*)/+([^?#]*)")


def open_servers(
    locations: list[str], folder: Path, reporter: Reporter, connections: int | None = None
) -> AbstractContextManager[list[Source]]:
    """Open the sources. `contact` and `retry` are those of the environment, and of a config if there is one."""
    config = load_config(None, folder, connections=connections)
    manners = Manners(config.contact, min(config.connections, WIKIMEDIA_CONNECTIONS), config.retry)
    return open_sources(locations, folder / ".downloads", manners, reporter)


def describe_size(files: list[HourlyFile]) -> str:
    return f"{len(files):,} files of {sum(file.size for file in files) / 1e9:,.2f} GB in all"


def list_files(
    first_year: int,
    last_year: int,
    out: PathLike,
    *,
    source: PathLike | None = None,
    dataset: str = RAW,
    reporter: Reporter = LOGGER,
) -> list[Path]:
    """Write `YYYY.csv` with `file,size,url` for each year that has files, and return their paths."""
    if first_year > last_year:
        raise UsageError(f"the first year, {first_year}, is after the last, {last_year}")
    location, written = load_config(None, Path(out), source=source and str(source)).source, []
    with open_servers([location], Path(out), reporter) as (server,):
        for year in range(max(first_year, FIRST_DAY.year), min(last_year, today().year) + 1):
            files = [file for number in range(1, 13) for file in in_month(server, dataset, Month(year, number))]
            if not files:
                reporter.warn(f"{server.name} lists no {dataset} file for {year}")
                continue
            columns = {
                "file": [file_name(file.path) for file in files],
                "size": [float(f"{file.size / _MEGABYTE:.3g}") if file.size else None for file in files],
                "url": [file.name for file in files],
            }
            written.append(Path(out, f"{year}.csv"))
            check_output(written[-1])
            table = pa.table(columns)
            with output_stream(written[-1]) as stream, table_writer(stream, table.schema, "csv") as write:
                write(table)
            for gap in missing_hours(by_hour(files)):
                reporter.warn(gap.detail)
            reporter.note(f"{written[-1]}: {describe_size(files)}")
    if not written:
        raise WikiAttentionError(f"{location} lists nothing under other/{dataset}/ for {first_year} to {last_year}")
    return written


def download_files(
    listing: PathLike, out: PathLike, *, connections: int | None = None, reporter: Reporter = LOGGER
) -> None:
    """Put each file of the list's `url` column in the folder `out`, unless it is there and whole."""
    paths, failures, counts = _paths_by_source(Path(listing)), Failures(), defaultdict[str, int](int)
    with (
        open_servers(list(paths), Path(out), reporter, connections) as sources,
        reporter.task("Downloading", sum(map(len, paths.values()))) as advance,
    ):
        for source, wanted in zip(sources, paths.values(), strict=True):
            with failures.collect():
                _download(Transfer(source, Path(out), failures), wanted, counts, advance)
    reporter.note(f"Files fetched: {counts['fetched']:,}. There already: {counts['kept']:,}.")
    if counts["unchecked"]:
        reporter.warn(f"files that no md5sums.txt lists, and that were checked by size only: {counts['unchecked']:,}")
    failures.raise_any()


def _paths_by_source(listing: Path) -> dict[str, list[str]]:
    table = read_user_table(listing, {"url": ("url", "urls")})
    paths, seen = defaultdict(list), dict[str, str]()
    for row, url in enumerate(table.columns["url"]):
        if parts := _URL.match(url):
            source, path = parts[1], unquote(parts[2])
        else:
            source, path = str(Path(url).parent), Path(url).name
        if not hour_of(name := file_name(path)):
            raise table.fault(row, f"{url!r} is not the address of an hourly file")
        if name not in seen:
            paths[source].append(path)
        if seen.setdefault(name, url) != url:
            raise table.fault(row, f"it would be saved under the same name as {seen[name]}")
    return paths


def _download(transfer: Transfer, paths: list[str], counts: dict[str, int], advance: Advance) -> None:
    def lacking() -> Iterator[str]:
        for path in paths:
            if _is_whole(transfer, path):
                counts["kept"] += 1
                advance(1)
            else:
                yield path

    for path, copy in transfer.copies(lacking()):
        with transfer.failures.collect(DamagedFileError):
            if not transfer.source.is_remote:
                verify(copy, file_chunks(copy), transfer.checksums(path))
                with atomic_path(transfer.folder / copy.name) as draft:
                    shutil.copyfile(copy, draft)
            counts["fetched"] += 1
            counts["unchecked"] += not transfer.checksums(path)
        advance(1)


def _is_whole(transfer: Transfer, path: str) -> bool:
    """Tell whether a file is there and whole: by its published checksum, or else by its size."""
    target = transfer.folder / file_name(path)
    if not target.is_file():
        return False
    if not (checksums := transfer.checksums(path)):
        file = transfer.source.find(path)
        return file is not None and file.size == target.stat().st_size
    with suppress(DamagedFileError):
        verify(target, file_chunks(target), checksums)
        return True
    return False
