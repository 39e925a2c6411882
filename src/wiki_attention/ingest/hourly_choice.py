"""Which file counts for each hour, and an account of all that does not."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from wiki_attention.base.errors import DamagedFileError, Failures
from wiki_attention.base.reporter import Advance, Reporter
from wiki_attention.base.resources import ordered_map
from wiki_attention.base.wording import counted
from wiki_attention.sources.hourly_files import HOUR, Hour, HourlyFile

if TYPE_CHECKING:  # Planning imports this module, and must not load the compiler.
    from wiki_attention.formats.hourly import HourReport

DAMAGED, DUPLICATE, MISSING = "damaged", "duplicate", "missing"

_LINE_FAULTS = {
    "unreadable": "unreadable, and left out",
    "repaired": "with a space in the title, and counted",
    "unsorted": "unsorted, and counted",
}
# During outages the server went on writing files, of a hundredth of the usual size or less. Night
# against day is a factor of two. Excerpts of files vary far more, so small sets are not judged.
_OUTAGE_FACTOR, _LEAST_FULL_SIZE = 10, 5 * 10**6
_NAMED_FILES = 10


Content = TypeVar("Content")
# Takes a file's path and its name for messages.
Read = Callable[[Path, str], tuple[Content, "HourReport"]]


class Finding(NamedTuple):
    problem: str
    hour: datetime | None
    file: str | None
    amount: int  # Of lines, hours or files.
    detail: str


@dataclass
class HourRead(Generic[Content]):
    """The outcome of reading one hour. `chosen` is None if every file of the hour is damaged."""

    hour: Hour
    chosen: tuple[HourlyFile, Content, "HourReport"] | None
    findings: list[Finding]


def read_hours(
    hours: Iterable[Hour], read: Read[Content], threads: int, advance: Advance
) -> Generator[HourRead[Content], None, None]:
    """Call `read` with the path and name of every file, and keep for each hour the whole one with most views."""

    def read_hour(hour: Hour) -> HourRead[Content]:
        result: HourRead[Content] = HourRead(hour, None, [])
        losers = []
        for file in hour.files:
            try:
                new = (file, *_read_file(file, read))
            except DamagedFileError as error:
                result.findings.append(Finding(DAMAGED, hour.end, file.name, 1, error.args[1]))
                continue
            finally:
                advance(file.size)
            if (old := result.chosen) is None or (new[2].views, new[2].rows) > (old[2].views, old[2].rows):
                result.chosen, file = new, old[0] if old else file
            if old:
                losers.append(file)
        if result.chosen:
            file, _, report = result.chosen
            detail = f"left out for {file.name}, which is of the same hour and no less full"
            result.findings += [Finding(DUPLICATE, hour.end, loser.name, 1, detail) for loser in losers]
            for fault, (count, first) in report.faults.items():
                detail = f"{counted(count, 'line')} {_LINE_FAULTS[fault]}; the first is line {first:,}"
                result.findings.append(Finding(fault, hour.end, file.name, count, detail))
        return result

    return ordered_map(read_hour, hours, threads)


def _read_file(file: HourlyFile, read: Read[Content]) -> tuple[Content, "HourReport"]:
    assert file.local
    try:
        result = read(file.local, file.name)
    except PermissionError as error:
        if error.filename != str(file.local):
            raise
        raise DamagedFileError(file.name, f"it cannot be read ({error.strerror})") from None
    finally:
        if file.is_temporary:
            file.local.unlink()
    if file.usual_size >= _LEAST_FULL_SIZE and 0 < file.size * _OUTAGE_FACTOR < file.usual_size:
        raise DamagedFileError(
            file.name, f"it is nearly empty: {file.size:,} bytes, where its month's files have {file.usual_size:,}"
        )
    return result


def missing_hours(
    hours: Iterable[Hour], first: datetime | None = None, last: datetime | None = None
) -> Iterator[Finding]:
    """Yield each run of hours without a file. An open end stops where the files do."""
    present = (hour.end for hour in hours if hour.end)
    edges = sorted({*present, *([first - HOUR] if first else []), *([last + HOUR] if last else [])})
    for before, after in itertools.pairwise(edges):
        if count := (after - before) // HOUR - 1:
            span = f"{before + HOUR:%Y-%m-%d %H:%M}" + f" to {after - HOUR:%Y-%m-%d %H:%M}" * (count > 1)
            which = f"{count:,} hours, those ending" if count > 1 else "the hour ending"
            yield Finding(MISSING, before + HOUR, None, count, f"no file for {which} {span}")


def report_findings(findings: Iterable[Finding], reporter: Reporter, failures: Failures) -> None:
    """Report findings: damaged files as `failures`, the rest as warnings, summed if many files share a fault."""
    of_lines = defaultdict(list)
    for finding in findings:
        if finding.problem == DAMAGED:
            failures.errors.append(DamagedFileError(finding.file, f"{finding.detail}. It is left out."))
            continue
        if finding.problem in _LINE_FAULTS:
            of_lines[finding.problem].append(finding.amount)
        if len(of_lines.get(finding.problem, ())) <= _NAMED_FILES:
            reporter.warn(f"{finding.file}: {finding.detail}" if finding.file else finding.detail)
    for fault, counts in of_lines.items():
        if len(counts) > _NAMED_FILES:
            reporter.warn(
                f"in all, {len(counts):,} files have {counted(sum(counts), 'line')} {_LINE_FAULTS[fault]}. "
                "`wiki-attention pagecounts verify` lists the files."
            )
