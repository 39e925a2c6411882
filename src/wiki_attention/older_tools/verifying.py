"""`pagecounts verify`: all that is wrong with a folder of hourly files."""

import functools
from pathlib import Path

import pyarrow as pa

from wiki_attention.base.arguments import PathLike
from wiki_attention.base.reporter import Reporter
from wiki_attention.base.resources import Resources
from wiki_attention.formats.hourly import HourReader, HourReport
from wiki_attention.older_tools.hours import Coverage
from wiki_attention.older_tools.job import LOGGER, WHOLE_MACHINE
from wiki_attention.sources.checksums import Checksums, file_chunks, parse_md5sums, verify
from wiki_attention.sources.hourly_files import by_hour, in_folder

_SCHEMA = pa.schema(
    {
        "problem": pa.string(),
        "hour_ending": pa.string(),
        "file": pa.string(),
        "amount": pa.int64(),
        "detail": pa.string(),
    }
)


def verify_files(folder: PathLike, *, reporter: Reporter = LOGGER, resources: Resources = WHOLE_MACHINE) -> pa.Table:
    """Read every line of every file, and give a row for each finding, in order of time. Damage raises nothing."""

    @functools.cache
    def published(beside: Path) -> dict[str, Checksums]:
        sums = beside / "md5sums.txt"
        return parse_md5sums(sums.read_bytes()) if sums.is_file() else {}

    def read(path: Path, name: str) -> tuple[None, HourReport]:
        reader = HourReader(path, name, ())
        for _ in reader:
            pass
        if checksums := published(path.parent).get(path.name):
            verify(name, file_chunks(path), checksums)
        return None, reader.report

    hours = by_hour(in_folder(Path(folder)))
    coverage = Coverage(hours, reporter)
    usable = sum(1 for _ in coverage.read(hours, read, resources.workers))
    reporter.note(f"Files: {sum(len(hour.files) for hour in hours):,}. Hours with a whole file: {usable:,}.")
    rows = [each._asdict() | {"hour_ending": f"{each.hour:%Y-%m-%d %H:%M}"} for each in coverage.findings]
    return pa.Table.from_pylist(rows, _SCHEMA).sort_by("hour_ending")
