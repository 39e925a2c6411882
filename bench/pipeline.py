"""The pipeline's three heavy steps, each beside its baselines, with equal results asserted.

    python -m bench.corpus CORPUS --scale 1/7 --daily
    python -m bench.pipeline CORPUS [ingest] [original] [snapshot] [series]

Every figure is a whole process. The product runs once before it is timed, so its kernels are compiled.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from bench.baselines import inputs
from bench.baselines.summary import Summary, ids_by_title, summarise
from bench.timing import Timing, measure, print_ratios
from wiki_attention import Project
from wiki_attention.counts.series import SeriesStore

# What `export` does for a month before it writes any table.
_SERIES = """
import sys
from wiki_attention.cli import lean_start
lean_start()
from wiki_attention import Project
from wiki_attention.counts.series import SeriesStore
workspace = Project(*sys.argv[1:]).workspace()
SeriesStore(workspace).read(workspace.views.days, pages=True)
"""


class Bench:
    def __init__(self, corpus: Path, scratch: Path, data: Path) -> None:
        self.source, self.scratch = corpus / "source", scratch
        self.project = Project(corpus / "config.yaml", data)
        self.arguments = [corpus / "config.yaml", data]
        (self.monthly,) = self.source.glob("other/pageview_complete/monthly/*/*/*.bz2")

    def product(self, command: str, output: str) -> Timing:
        config, data = self.arguments
        for _ in ("warm", "timed"):
            shutil.rmtree(self.project.config.paths.intermediate / output, ignore_errors=True)
            line = [sys.executable, "-m", "wiki_attention", command, "--config", config, "--data", data]
            timing = measure(f"wiki-attention {command}", line)
        return timing

    def baseline(self, name: str, module: str, *arguments: Path) -> Timing:
        return measure(name, [sys.executable, "-m", f"bench.baselines.{module}", *arguments])

    def stored_views(self) -> Summary:
        return summarise(self.project.workspace().views.files[0].path)

    def ingest(self) -> None:
        blocks, out = self.scratch / "blocks.bz2", self.scratch / "expert.parquet"
        length = inputs.cut_wiki_blocks(self.monthly, blocks)
        product = self.product("ingest", "views")
        floor = self.baseline("indexed_bzip2 alone, on the wiki's blocks", "floor", blocks)
        expert = self.baseline("lbzip2 | grep into Polars", "expert", out, self.monthly)
        assert int(floor.stdout) == length
        assert self.stored_views() == summarise(out, ids_by_title(self.monthly))
        print_ratios(
            f"Ingest of a month, stored in {self.project.status()['stored_bytes'] / 1e6:.0f} MB",
            product,
            [floor, expert],
        )

    def original(self) -> None:
        daily, out = sorted(self.source.glob("other/pageview_complete/2*/*/*.bz2")), self.scratch / "original.parquet"
        product = self.product("ingest", "views")
        original = self.baseline("Python bz2 line loop over the daily files", "original", out, *daily)
        assert self.stored_views() == summarise(out, ids_by_title(self.monthly))
        print_ratios("Ingest of a month", product, [original])

    def snapshot(self) -> None:
        tables = sorted(self.source.glob("*/*/*.sql.gz"))
        for table in tables:
            inputs.join_insert_lines(table, self.scratch / table.name)
        product = self.product("snapshot", "snapshot")
        mwsql = self.baseline(
            "mwsql iterating the rows", "mwsql_rows", *(self.scratch / table.name for table in tables)
        )
        counts = self.project.workspace().snapshot.info.counts
        assert {f"rows_in_{table}": rows for table, rows in json.loads(mwsql.stdout).items()}.items() <= counts.items()
        print_ratios("Snapshot of five tables", product, [mwsql])

    def series(self) -> None:
        self.project.run()
        workspace, out = self.project.workspace(), self.scratch / "series.parquet"
        tables = self.scratch / "rows.parquet", self.scratch / "weights.parquet"
        inputs.series_tables(workspace, *tables)
        store = SeriesStore(workspace)
        shutil.rmtree(store.folder)
        product = measure("wiki-attention", [sys.executable, "-c", _SERIES, *self.arguments])
        duckdb = self.baseline("DuckDB with max_by", "duckdb_series", out, workspace.views.files[0].path, *tables)

        ours, theirs = store.read(workspace.views.days, pages=True), pq.read_table(out)
        seeds = theirs["seed"].to_numpy()
        for day in range(len(ours.days)):
            assert np.array_equal(ours.units[day, seeds], theirs[f"d{day + 1:02}"])
            for seed, articles in zip(seeds, theirs[f"top_d{day + 1:02}"].to_pylist(), strict=True):
                # DuckDB breaks ties at random, so only the pages above the last place must be the same.
                units = ours.top_views[day, seed] * ours.top_weights[day, seed]
                assert set(ours.top_articles[day, seed][units > units[-1]].tolist()) <= set(articles)
        print_ratios("Every seed's series and top pages for a month", product, [duckdb])


def main() -> None:
    steps = ("ingest", "original", "snapshot", "series")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder from bench.corpus, with one month")
    parser.add_argument("steps", nargs="*", help=f"any of {', '.join(steps)}; by default all")
    parser.add_argument(
        "--data", type=Path, help="a data folder of that corpus to use, and change, in place of a new one"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.corpus, Path(scratch), arguments.data or Path(scratch, "data"))
        for step in arguments.steps or steps:
            getattr(bench, step)()


if __name__ == "__main__":
    main()
