"""The pipeline's three heavy steps, each beside its baselines, with equal results asserted.

    python -m bench.corpus CORPUS --scale 1/7 --daily
    python -m bench.pipeline CORPUS [floor] [whole_run] [expert] [original] [snapshot] [links] [series]

Every figure is a whole process, and the median of runs taken in turn. Inputs are in the system's cache and kernels
are compiled, since the product runs once before it is timed.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from timeit import repeat

import numpy as np
import pyarrow.parquet as pq

from bench.baselines import inputs
from bench.baselines.summary import lent_checksum, summarise
from bench.timing import Timing, in_turn, measure, print_ratios
from wiki_attention import Project
from wiki_attention.series.sums import SeriesStore

# What `export` does for a month after a change of themes, before it writes any table.
_SERIES = """
import sys
from wiki_attention.cli import lean_start
lean_start()
from wiki_attention import Project
from wiki_attention.series.sums import SeriesStore
workspace = Project(*sys.argv[1:]).workspace()
SeriesStore(workspace).read(workspace.views.days, pages=True)
"""
_WITHOUT_LINKS = {"WIKI_ATTENTION_SNAPSHOT__LINKS": "false"}


class Bench:
    def __init__(self, corpus: Path, scratch: Path, data: Path, runs: int) -> None:
        self.source, self.scratch, self.runs = corpus / "source", scratch, runs
        self.monthly = max(self.source.glob("other/pageview_complete/monthly/*/*/*.bz2"))
        self.month = self.monthly.parent.name
        self.project = Project(corpus / "config.yaml", data)
        self.arguments = [corpus / "config.yaml", data]

    def product(self, command: str, output: str, *more: str, **env: str) -> Callable[[], Timing]:
        """Give what times a command from scratch. It has run once, so its kernels are compiled."""
        config, data = self.arguments
        line = [sys.executable, "-m", "wiki_attention", command, "--config", config, "--data", data, *more]

        def timed() -> Timing:
            shutil.rmtree(self.project.config.paths.intermediate / output, ignore_errors=True)
            return measure(f"wiki-attention {command}", line, env=env)

        timed()
        return timed

    def baseline(self, name: str, module: str, *arguments: Path) -> Callable[[], Timing]:
        return lambda: measure(name, [sys.executable, "-m", f"bench.baselines.{module}", *arguments])

    def ingesting(self) -> Callable[[], Timing]:
        return self.product("ingest", "views", "--start", self.month, "--end", self.month)

    def assert_stored(self, baseline_output: Path) -> None:
        stored = summarise(self.project.workspace().views.files[0].path)
        assert stored == summarise(baseline_output, lent_checksum(self.monthly))

    def floor(self) -> None:
        blocks = self.scratch / "blocks.bz2"
        length = inputs.cut_wiki_blocks(self.monthly, blocks)
        decoder = self.baseline("indexed_bzip2 alone, on the wiki's blocks", "floor", blocks)
        product, floor = in_turn(self.runs, self.ingesting(), decoder)
        assert int(floor.stdout) == length
        size = self.project.status()["stored_bytes"] / 1e6
        print_ratios(f"Ingest of a month, stored in {size:.0f} MB", product, [floor])

    def whole_run(self) -> None:
        """Time one `run` of all the corpus's months, where the snapshot and the themes are current.

        The decoder gets whole files, so the corpus must be made with --no-neighbours. Other wikis are then 0.3% of it.
        """
        self.project.run(self.month, self.month)
        for stored in (
            "views",
            *(f"cache/*/*/{kind}" for kind in ("articles", "series", "suspects", "bursts", "stories")),
        ):
            for folder in list(self.project.config.paths.intermediate.glob(stored)):
                shutil.rmtree(folder)
        config, data = self.arguments
        run = measure(
            "wiki-attention run", [sys.executable, "-m", "wiki_attention", "run", "--config", config, "--data", data]
        )
        files = self.source.glob("other/pageview_complete/monthly/*/*/*.bz2")
        floors = [self.baseline("indexed_bzip2 alone", "floor", monthly)() for monthly in files]
        assert len(self.project.workspace().views.files) == len(floors)
        floor = replace(floors[0], wall=sum(each.wall for each in floors), cpu=sum(each.cpu for each in floors))
        print_ratios(f"A run of {len(floors)} months, with folds, series and exports", run, [floor])

    def expert(self) -> None:
        out = self.scratch / "expert.parquet"
        pipeline = self.baseline("lbzip2 | grep into Polars", "expert", out, self.monthly)
        product, expert = in_turn(self.runs, self.ingesting(), pipeline)
        self.assert_stored(out)
        print_ratios("Ingest of a month", product, [expert])

    def original(self) -> None:
        daily, out = sorted(self.source.glob("other/pageview_complete/2*/*/*.bz2")), self.scratch / "original.parquet"
        loop = self.baseline("Python bz2 line loop over the daily files", "original", out, *daily)
        product, original = in_turn(self.runs, self.ingesting(), loop)
        self.assert_stored(out)
        print_ratios("Ingest of a month", product, [original])

    def snapshot(self) -> None:
        tables = sorted(path for path in self.source.glob("*/*/*.sql.gz") if "-pagelinks." not in path.name)
        for table in tables:
            inputs.join_insert_lines(table, self.scratch / table.name)
        rows = self.baseline("mwsql iterating the rows", "mwsql_rows", *(self.scratch / table.name for table in tables))
        product, mwsql = in_turn(self.runs, self.product("snapshot", "snapshot", **_WITHOUT_LINKS), rows)
        counts = self.project.workspace().snapshot.info.counts
        assert {f"rows_in_{table}": rows for table, rows in json.loads(mwsql.stdout).items()}.items() <= counts.items()
        print_ratios("Snapshot of five tables", product, [mwsql])

    def links(self) -> None:
        without, with_links = in_turn(
            self.runs, self.product("snapshot", "snapshot", **_WITHOUT_LINKS), self.product("snapshot", "snapshot")
        )
        print_ratios("Snapshot with page links", with_links, [replace(without, name="the same without them")])
        snapshot = self.project.workspace().snapshot
        for count in (100, 1000, 10_000):
            articles = np.random.default_rng(count).permutation(len(snapshot.articles))[:count]
            seconds = median(repeat(partial(snapshot.links_among, articles), number=1, repeat=5))
            print(f"The links among {len(articles):,} articles: {seconds * 1000:.1f} ms")

    def series(self) -> None:
        self.project.run(self.month, self.month)
        workspace, out = self.project.workspace(), self.scratch / "series.parquet"
        tables = self.scratch / "articles.parquet", self.scratch / "weights.parquet"
        inputs.series_tables(workspace, *tables)

        def summing() -> Timing:
            for folder in list(workspace.root.glob("cache/*/*/series")):
                shutil.rmtree(folder)
            return measure("wiki-attention", [sys.executable, "-c", _SERIES, *self.arguments])

        query = self.baseline("DuckDB with max_by", "duckdb_series", out, *tables)
        product, duckdb = in_turn(self.runs, summing, query)

        ours, theirs = SeriesStore(workspace).read(workspace.views.days, pages=True), pq.read_table(out)
        seeds, top = theirs["seed"].to_numpy().astype(np.int64), ours.top_pages
        for day in range(len(ours.days)):
            assert np.array_equal(ours.units[day, seeds], theirs[f"d{day + 1:02}"])
            ranges = map(slice, *top.ranges(np.full(len(seeds), day), seeds))
            for own, articles in zip(ranges, theirs[f"top_d{day + 1:02}"].to_pylist(), strict=True):
                # DuckDB breaks ties at random, so only the pages above the last place must be the same.
                units = top.views[own] * top.weights[own]
                assert set(top.articles[own][units > units.min(initial=2**62)].tolist()) <= set(articles)
        print_ratios("Every seed's series and top pages for a month", product, [duckdb])


def main() -> None:
    steps = ("floor", "whole_run", "expert", "original", "snapshot", "links", "series")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder from bench.corpus; most steps read its last month")
    parser.add_argument("steps", nargs="*", help=f"any of {', '.join(steps)}; by default all")
    parser.add_argument(
        "--data", type=Path, help="a data folder of that corpus to use, and change, in place of a new one"
    )
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.corpus, Path(scratch), arguments.data or Path(scratch, "data"), arguments.runs)
        for step in arguments.steps or steps:
            getattr(bench, step)()


if __name__ == "__main__":
    main()
