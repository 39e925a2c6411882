"""Time the first and a later question of a month's clickstream, and count the bytes that a page's hours take.

    python -m bench.breakdowns clickstream FOLDER [ROWS]
    python -m bench.breakdowns hours FILE

`clickstream` makes a synthetic month in FOLDER, unless one is there. An English one has about 34 million rows.
`hours` searches a pageview_complete file of English Wikipedia for some of its titles.
"""

import csv
import shutil
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from zlib_ng import gzip_ng

from bench.timing import Timing, in_turn, measure, print_ratios
from tests.kit.source import SourceFolder, Wiki, row
from wiki_attention.base.arrays import text_buffers
from wiki_attention.breakdowns.referrers import OUTSIDE
from wiki_attention.formats.bzip2 import Bzip2File
from wiki_attention.formats.pageview_seek import Row, find_titles
from wiki_attention.sources.folder import FolderSource

_FILE = "other/clickstream/2024-01/clickstream-enwiki-2024-01.tsv.gz"
_TITLE = "Otter"
_ROWS_A_TITLE, _PART_ROWS, _RUNS, _SEARCHES = 7, 10**6, 3, 12
_DUCKDB = """
import duckdb, sys
columns = dict(prev="VARCHAR", curr="VARCHAR", type="VARCHAR", n="BIGINT")
query = "SELECT sum(n) FROM read_csv(?, delim='\\t', quote='', escape='', auto_detect=false, columns=?) WHERE curr = ?"
duckdb.execute("SET enable_progress_bar = false")
print(duckdb.execute(query, [sys.argv[1], columns, sys.argv[2]]).fetchone()[0])
"""


def write_month(source: SourceFolder, rows: int) -> None:
    """Write a store of one page, and a clickstream whose rows have the length and the runs of real ones."""
    wiki, rng = Wiki(), np.random.default_rng(0)
    wiki.page(_TITLE, "Animals", id=10)
    source.dumps(wiki)
    source.themes({"Nature": ["Animals"]})
    source.views("2024-01", [row(_TITLE, 10, dict.fromkeys(range(1, 32), 10**6))])
    letters = np.array(list("eeeaaaiioonnrrttssllcudmhgpbkyfvw"))
    words = pa.array(["".join(rng.choice(letters, length)).title() for length in rng.integers(3, 9, 50_000)])

    def some(names: pa.Array, count: int, skew: float) -> pa.Array:
        return names.take((len(names) * rng.random(count) ** skew).astype(np.int64))

    titles = pc.binary_join_element_wise(*(some(words, rows // _ROWS_A_TITLE, 5) for _ in range(3)), "_")
    titles = pa.concat_arrays([pa.array([_TITLE]), titles])
    with gzip_ng.open(source.put(_FILE, b""), "wb", 6) as file:
        for first in range(0, rows, _PART_ROWS):
            count = min(_PART_ROWS, rows - first)
            is_outside = rng.random(count) < 0.35
            linking = some(titles, count, 2).take(np.arange(count) // 8)
            referrers = pc.if_else(is_outside, some(pa.array(list(OUTSIDE)), count, 2), linking)
            clicks = pa.array((10 * (1 + rng.pareto(1.1, count))).clip(max=10**7).astype(np.int64)).cast(pa.string())
            fields = referrers, some(titles, count, 2), pc.if_else(is_outside, "external", "link"), clicks
            text, offsets = text_buffers(
                pc.binary_join_element_wise(pc.binary_join_element_wise(*fields, "\t"), "", "\n")
            )
            file.write(text[: offsets[-1]].tobytes())
    project = source.project()
    project.snapshot()
    project.ingest()


def clickstream(folder: str, rows: str = "34000000") -> None:
    source = SourceFolder(Path(folder))
    if not source.config.exists():
        write_month(source, int(rows))
    file, views = (
        source.root / _FILE,
        [sys.executable, "-m", "wiki_attention", "views", _TITLE, "--config", source.config],
    )

    def first() -> Timing:
        for kept in source.home.glob("data/intermediate/cache/*/*/clickstream"):
            shutil.rmtree(kept)
        return measure("the first question", [*views, "--split", "referrer"])

    first()  # It compiles the kernels.
    product, *others = in_turn(
        _RUNS,
        first,
        lambda: measure("DuckDB", [sys.executable, "-c", _DUCKDB, file, _TITLE]),
        lambda: measure("inflating alone", [sys.executable, "-m", "bench.baselines.inflate", file.parent]),
        lambda: measure("a later question", [*views, "--split", "referrer"]),
        lambda: measure("`views` without a split", [*views, "--by", "month"]),
    )
    parts = [each for each in csv.DictReader(product.stdout.splitlines()) if each["part"] != "[rest]"]
    assert sum(int(each["views"]) for each in parts) == int(others[0].stdout)
    assert others[2].stdout == product.stdout
    kept = sum(each.stat().st_size for each in source.home.glob("data/**/clicks.arrow"))
    sizes = (
        f"{file.stat().st_size / 1e6:,.0f} MB, {int(others[1].stdout) / 1e6:,.0f} MB of text, {kept / 1e6:,.0f} MB kept"
    )
    print_ratios(f"A synthetic month of the clickstream: {sizes}", product, others)


class _Counted:
    """A file that counts the distinct bytes read from it, as a download fetches each only once."""

    def __init__(self, path: Path) -> None:
        file = FolderSource(path.parent).find(path.name)
        assert file, f"{path} does not exist"
        self._file, self.name, self.size, self._ranges = file, file.name, file.size, []

    def read(self, start: int, end: int) -> bytes:
        self._ranges.append((start, end))
        return self._file.read(start, end)

    def stream(self, start: int, end: int) -> Iterator[bytes]:
        yield self.read(start, end)

    @property
    def bytes_read(self) -> int:
        total = reached = 0
        for start, end in sorted(self._ranges):
            total, reached = total + max(0, end - max(start, reached)), max(reached, end)
        return total


def hours(path: str) -> None:
    whole, costs = Bzip2File(_Counted(Path(path))), []
    for offset in np.random.default_rng(0).integers(0, whole.file.size * 0.99, _SEARCHES).tolist():
        line = next(whole.blocks_from(offset))[1].split(b"\n")[100]
        file = Bzip2File(counted := _Counted(Path(path)))
        spans = find_titles(file, [Row(*line.split(b" ")[:2])])
        assert spans, "the file is not in order"
        assert line in b"".join(text for chunks in file.decode(spans[0], 1) for text in chunks)
        costs.append(counted.bytes_read)
    median, size = statistics.median(costs), whole.file.size
    print(f"Of {size / 1e6:,.0f} MB, a search read {median / 1e6:.2f} MB, and at most {max(costs) / 1e6:.2f}.")


if __name__ == "__main__":
    {"clickstream": clickstream, "hours": hours}[sys.argv[1]](*sys.argv[2:])
