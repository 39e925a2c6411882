"""`pagecounts filter`, `pagecounts join -s` and `edits` against the usual ways, with equal results asserted.

    python -m bench.older_tools FOLDER [filter] [join] [edits] [edits-bz2]

The inputs, 4 GB, are made in FOLDER on the first run. Each figure is of three runs in turn,
with kernels compiled and inputs in the system's cache. It needs bash, GNU tools, mawk and bzcat.
"""

import filecmp
import gzip
import os
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import duckdb

from bench.older_inputs import edits, hourly
from bench.timing import Timing, in_turn, measure, print_ratios

PRODUCT = [sys.executable, "-m", "wiki_attention"]
BASELINES = Path(__file__).parent / "baselines"
RUNS = 3
EDIT_BYTES = 2 * 10**9


def python(module: str) -> list[str]:
    return [sys.executable, "-m", f"bench.baselines.{module}"]


def shell(name: str, *stages: list[str | Path], out: Path) -> Timing:
    pipeline = " | ".join(shlex.join(map(str, stage)) for stage in stages)
    # No run should wait for the disk to take an earlier one's output.
    os.sync()
    return measure(name, ["bash", "-o", "pipefail", "-c", f"{pipeline} > {shlex.quote(str(out))}"])


def hourly_files(folder: Path) -> Path:
    if not (folder / "hourly" / "names.txt").is_file():
        hourly.write_day(folder / "hourly")
    return folder / "hourly" / "files"


def edit_history(folder: Path, name: str) -> Path:
    if not (folder / "edits" / "edits.bz2").is_file():
        edits.write_history(folder / "edits", EDIT_BYTES)
    return folder / "edits" / name


def warm_up(files: Path, scratch: Path) -> None:
    """Compile the kernels, and bring the inputs into the system's cache."""
    for path in files.iterdir() if files.is_dir() else [files]:
        with path.open("rb") as file:
            while file.read(2**24):
                pass
    (small := scratch / "small").mkdir()
    (small / "pagecounts-20120101-010000").write_text("en a 1 0\n")
    (small / "names.txt").write_text("A\n")
    edits.write_history(small, 1)
    for arguments in (
        ["pagecounts", "filter", small / "names.txt", small, small / "kept", "en"],
        ["pagecounts", "join", "-r", "-s", small / "sums.txt", small],
        ["edits", small / "edits.bz2"],
    ):
        measure("warm-up", [*PRODUCT, *arguments])


def filtered(folder: Path) -> Counter[tuple[str, str]]:
    views: Counter[tuple[str, str]] = Counter()
    for path in folder.glob("*.gz"):
        for title, count in map(str.split, gzip.decompress(path.read_bytes()).decode().splitlines()):
            views[path.name, hourly.normal(title)] += int(count)
    return views


def bench_filter(folder: Path, scratch: Path) -> None:
    """Time `filter`. The baselines cannot normalise, so they are told every spelling of the names that occurs."""
    files = hourly_files(folder)
    names, spellings = files.with_name("names.txt"), files.with_name("spellings.txt")
    warm_up(files, scratch)

    def afresh(name: str, folder: str, *command: str | Path) -> Timing:
        shutil.rmtree(scratch / folder, ignore_errors=True)
        return measure(name, command)

    product, *baselines = in_turn(
        RUNS,
        lambda: afresh(
            "pagecounts filter", "product", *PRODUCT, "pagecounts", "filter", names, files, scratch / "product", "en"
        ),
        lambda: measure("inflating alone", [*python("inflate"), files]),
        lambda: afresh(
            "`zcat \\| grep -F`", "grep", "bash", BASELINES / "grep_filter.sh", spellings, files, scratch / "grep"
        ),
        lambda: afresh("pandas", "pandas", *python("pandas_filter"), spellings, files, scratch / "pandas"),
    )
    expected = filtered(scratch / "product")
    assert expected and filtered(scratch / "grep") == expected == filtered(scratch / "pandas")
    print_ratios(f"Filter {describe(files)} for {hourly.NAMES:,} names", product, baselines)


def summary(sums: Path, title: str = "title") -> tuple[int, ...]:
    """Give a checksum that changes if any view moves to another title."""
    rows = "read_csv(?, delim = ' ', quote = '', header = false, columns = {title: 'VARCHAR', views: 'BIGINT'})"
    query = f"SELECT sum(views), sum(hash({title})::HUGEINT * views) FROM {rows}"
    return duckdb.execute(query, [str(sums)]).fetchall()[0]


def bench_join(folder: Path, scratch: Path) -> None:
    """Time `join`. The baselines keep spellings apart, which is less work. Theirs are merged after the timing."""
    files = hourly_files(folder)
    warm_up(files, scratch)
    product, *baselines = in_turn(
        RUNS,
        lambda: measure(
            "pagecounts join -r -s", [*PRODUCT, "pagecounts", "join", "-r", "-s", scratch / "product", files]
        ),
        lambda: measure("DuckDB", [*python("duckdb_join"), files, scratch / "duckdb"]),
        lambda: measure("`sort` and `join`", ["bash", BASELINES / "sort_join.sh", files, scratch / "sort"]),
    )
    normal = "replace(url_decode(upper(title[1]) || title[2:]), ' ', '_')"
    assert summary(scratch / "product") == summary(scratch / "duckdb", normal) == summary(scratch / "sort", normal)
    print_ratios(f"Sum English Wikipedia in {describe(files)}", product, baselines)


def bench_edits(folder: Path, scratch: Path) -> None:
    history = edit_history(folder, "edits.txt")
    warm_up(history, scratch)
    product, baseline = in_turn(
        RUNS,
        lambda: shell("edits", [*PRODUCT, "edits", history], out=scratch / "product"),
        lambda: shell("mawk", ["mawk", "-f", BASELINES / "edits.awk", history], out=scratch / "mawk"),
    )
    assert filecmp.cmp(scratch / "product", scratch / "mawk", shallow=False)
    print_ratios(f"Convert {history.stat().st_size / 1e9:.1f} GB of edit records", product, [baseline])


def bench_edits_bz2(folder: Path, scratch: Path) -> None:
    history = edit_history(folder, "edits.bz2")
    warm_up(history, scratch)
    product, baseline = in_turn(
        RUNS,
        lambda: shell("edits", [*PRODUCT, "edits", history], out=scratch / "product"),
        lambda: shell("`bzcat \\| python`", ["bzcat", history], python("edits_loop"), out=scratch / "python"),
    )
    assert filecmp.cmp(scratch / "product", scratch / "python", shallow=False)
    print_ratios(f"Convert the same from {history.stat().st_size / 1e6:.0f} MB of bzip2", product, [baseline])


def describe(files: Path) -> str:
    sizes = [path.stat().st_size for path in files.iterdir()]
    return f"{len(sizes)} hourly files ({sum(sizes) / 1e9:.1f} GB)"


BENCHMARKS = {"filter": bench_filter, "join": bench_join, "edits": bench_edits, "edits-bz2": bench_edits_bz2}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= BENCHMARKS.keys():
        raise SystemExit(__doc__)
    (home := Path(sys.argv[1]).resolve()).mkdir(parents=True, exist_ok=True)
    for chosen in sys.argv[2:] or BENCHMARKS:
        with tempfile.TemporaryDirectory(dir=home) as temporary:
            BENCHMARKS[chosen](home, Path(temporary))
