"""An expert's pipeline: `lbzip2 -dc | grep` on the monthly file, then Polars, to a page-by-day Parquet.

    python -m bench.baselines.expert OUT.parquet MONTHLY.bz2

Splitting the counts at the day letters beat a regular expression for each day, in Polars and in DuckDB.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

DAYS = {chr(ord("A") + day): f"d{day + 1:02}" for day in range(31)}
_COLUMNS = dict.fromkeys(["project", "title", "page_id", "access", "total", "days"], pl.String)


def scan_wiki(monthly: Path, scratch: Path) -> pl.LazyFrame:
    """English Wikipedia's rows. The title `-` means unknown, so it loses its page id."""
    path = scratch / "lines.txt"
    with path.open("wb") as out, subprocess.Popen(["lbzip2", "-dc", monthly], stdout=subprocess.PIPE) as text:
        command = ["grep", "-a", r"^en\.wikipedia "]
        subprocess.run(command, stdin=text.stdout, stdout=out, env={**os.environ, "LC_ALL": "C"}, check=True)
    if text.returncode:
        raise SystemExit(f"lbzip2 could not read {monthly}")
    rows = pl.scan_csv(path, separator=" ", has_header=False, quote_char=None, schema=_COLUMNS)
    return rows.with_columns(
        page_id=pl.when(pl.col("title") != "-").then(pl.col("page_id").cast(pl.UInt32, strict=False))
    )


def page_by_day(rows: pl.LazyFrame) -> pl.DataFrame:
    pages = (
        rows.group_by("page_id", title=pl.when(pl.col("page_id").is_null()).then("title"))
        .agg(pl.col("days").str.join(""))
        .collect()
    )
    spaced = pl.col("days").str.replace_many(list(DAYS), [f" {letter}" for letter in DAYS])
    cells = (
        pages.lazy()
        .select(page=pl.int_range(pl.len()), cell=spaced.str.slice(1).str.split(" "))
        .explode("cell")
        .select(
            place=pl.col("cell").str.head(1).cast(pl.Enum(list(DAYS))).to_physical().cast(pl.Int64) * len(pages)
            + pl.col("page"),
            views=pl.col("cell").str.slice(1).cast(pl.UInt32),
        )
    )
    counts = np.zeros((len(DAYS), len(pages)), np.uint32)
    for batch in cells.collect_batches():
        np.add.at(counts.ravel(), batch["place"].to_numpy(), batch["views"].to_numpy())
    return pages.drop("days").with_columns(**dict(zip(DAYS.values(), counts, strict=True)))


if __name__ == "__main__":
    out, monthly = map(Path, sys.argv[1:])
    with tempfile.TemporaryDirectory(dir=out.parent) as folder:
        page_by_day(scan_wiki(monthly, Path(folder))).write_parquet(out)
