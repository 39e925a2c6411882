"""`pagecounts join` and `pagecounts sum`."""

import glob
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from wiki_attention.base.arguments import PathLike
from wiki_attention.base.atomic import is_stream
from wiki_attention.base.errors import DamagedFileError, Failures, UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.base.resources import Resources, ordered_map
from wiki_attention.formats.hourly import HourReader, HourReport
from wiki_attention.formats.hourly_codes import namespaces_of
from wiki_attention.formats.text_files import open_text
from wiki_attention.older_tools.count_files import CountReader, Spelling
from wiki_attention.older_tools.hours import Coverage, codes_of
from wiki_attention.older_tools.job import (
    LOGGER,
    STANDARD_STREAM,
    WHOLE_MACHINE,
    check_output,
    compressor,
    output_stream,
    require_file,
)
from wiki_attention.older_tools.redirect_map import RedirectMap
from wiki_attention.older_tools.sorted_runs import Combiner, Run
from wiki_attention.sources.hourly_files import HourlyFile, by_hour, hour_of, in_folder, with_usual_sizes


def join_files(
    out: PathLike,
    inputs: PathLike | Iterable[PathLike],
    *,
    raw: bool,
    summed: bool = False,
    project: str = "en",
    desktop: bool = False,
    as_logged: bool = False,
    redirects: PathLike | None = None,
    reporter: Reporter = LOGGER,
    resources: Resources = WHOLE_MACHINE,
) -> None:
    """Write a line for each title, with its count in each input that has it, or with their sum.

    `inputs` are hourly files if `raw`, else earlier results. Patterns, and folders of hourly files, will do.
    """
    if as_logged and redirects:
        raise UsageError("redirects are matched by normal titles, so they do not go with --as-logged")
    if hour_of(Path(out).name):
        raise UsageError(f"{out} is named like an hourly file. The first argument is the file to write.")
    paths = _expand([inputs] if isinstance(inputs, str | Path) else inputs, raw=raw)
    check_output(out, *paths, redirects)
    namespaces, failures = namespaces_of(project), Failures()
    folded = RedirectMap(redirects, reporter, namespaces) if redirects else None
    spelling = Spelling(as_logged, namespaces, folded)
    with output_stream(out) as stream:
        resources = _spilling_beside(out, resources)
        combiner = Combiner(resources, summed=summed, threads=resources.workers)
        if raw:
            runs = _hourly_runs(paths, codes_of(project, desktop), spelling, failures, reporter, resources)
        else:
            runs = _joined_runs(paths, summed, spelling, failures, reporter, resources)
        for run in runs:
            combiner.add_run(run)
        if combiner.is_empty:
            failures.raise_any()
        stream.writelines(combiner.finish(compressor(out)))
    failures.raise_any()


def sum_counts(
    file: PathLike = STANDARD_STREAM,
    out: PathLike = STANDARD_STREAM,
    *,
    project: str = "en",
    redirects: PathLike | None = None,
    reporter: Reporter = LOGGER,
    resources: Resources = WHOLE_MACHINE,
) -> None:
    """Turn each line `title 3 1 4` into `title 8`. The order is kept, unless redirects are folded."""
    path, failures = None if str(file) == STANDARD_STREAM else require_file(file), Failures()
    check_output(out, file, redirects)
    with open_text(path, path) as source, output_stream(out) as stream:
        reader = CountReader(source, path or "standard input", summed=True)
        if redirects:
            namespaces = namespaces_of(project)
            spelling = Spelling(False, namespaces, RedirectMap(redirects, reporter, namespaces))
            combiner = Combiner(_spilling_beside(out, resources), summed=True, threads=resources.workers)
            combiner.add_lines(map(spelling.of_lines, reader))
            stream.writelines(combiner.finish(compressor(out)))
        else:
            stream.writelines(map(compressor(out), reader))
    failures.errors += reader.faults
    failures.raise_any()


def _spilling_beside(out: PathLike, resources: Resources) -> Resources:
    """Put temporary files beside the output. The system's folder is often too small, or is itself memory."""
    is_file = str(out) != STANDARD_STREAM and not is_stream(Path(out))
    folder = resources.tempdir or (Path(out).parent if is_file else None)
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    return replace(resources, tempdir=folder)


def _matches(pattern: str) -> list[Path]:
    """List a pattern's files. Brackets are a set of letters, or else part of a name: `data [old]/*.txt`."""
    return sorted(map(Path, glob.glob(pattern) or glob.glob(pattern.replace("[", "[[]"))))  # noqa: PTH207


def _expand(inputs: Iterable[PathLike], *, raw: bool) -> list[Path]:
    """List the files of names, patterns and folders. Windows leaves patterns to the program."""
    paths: dict[Path, Path] = {}
    for given in map(Path, inputs):
        if given.is_dir() and raw:
            found = [Path(file.name) for file in in_folder(given)]
        else:
            found = [] if given.exists() else _matches(str(given))
        for path in found or [given]:
            paths.setdefault(require_file(path).resolve(), path)
    if not paths:
        raise UsageError("name at least one file to read")
    return list(paths.values())


def _hourly_runs(
    paths: list[Path],
    codes: tuple[str, ...],
    spelling: Spelling,
    failures: Failures,
    reporter: Reporter,
    resources: Resources,
) -> Iterator[Run]:
    def read(path: Path, name: str) -> tuple[Run, HourReport]:
        reader, combiner = HourReader(path, name, codes), Combiner(resources, summed=True, threads=1)
        combiner.add_lines(map(spelling.of_rows, reader))
        return combiner.as_run(), reader.report

    hours = by_hour(with_usual_sizes([HourlyFile.on_disk(path, path.parent) for path in paths]))
    coverage = Coverage(hours, reporter)
    yield from (run for _, _, run in coverage.read(hours, read, resources.workers))
    coverage.report(codes, failures)


def _joined_runs(
    paths: list[Path], summed: bool, spelling: Spelling, failures: Failures, reporter: Reporter, resources: Resources
) -> Iterator[Run]:
    def read(path: Path) -> tuple[Run | None, list[DamagedFileError]]:
        combiner = Combiner(resources, summed=summed, threads=1)
        try:
            with open_text(path, path) as stream:
                reader = CountReader(stream, path, summed=summed)
                combiner.add_lines(map(spelling.of_lines, reader))
        except DamagedFileError as error:
            return None, [error]
        return combiner.as_run(), reader.faults

    with reporter.task("Joining", len(paths)) as advance:
        for run, errors in ordered_map(read, paths, resources.workers):
            failures.errors += errors
            advance(1)
            if run:
                yield run
