"""Reduce a month of views to numbers that every correct reader agrees on.

This runs after the timing, so it costs no baseline anything.
"""

import tempfile
from pathlib import Path
from typing import NamedTuple

import polars as pl

from bench.baselines.expert import DAYS, scan_wiki


class Summary(NamedTuple):
    """Both lists go by day of the month, and have 31 entries."""

    views: list[int]
    checksum: list[int]
    """Views times a hash of their page id, summed. It changes if a view moves to another page or day."""


def summarise(parquet: Path, lent_ids: pl.DataFrame | None = None) -> Summary:
    """Summarise a file of the store, or a baseline's output together with the month's `ids_by_title`."""
    rows = pl.scan_parquet(parquet)
    if lent_ids is not None:
        rows = rows.with_columns(pl.col("title").cast(pl.String)).join(lent_ids.lazy(), on="title", how="left")
        rows = rows.with_columns(pl.coalesce("page_id", "lent_id"))
    columns = rows.collect_schema().names()
    page_hash = pl.col("page_id").cast(pl.Int64) * 2654435761 % 1000003 + 1

    def sums(weight: pl.Expr) -> list[int]:
        terms = ((_views_on(day, columns) * weight).sum().alias(day) for day in DAYS.values())
        return list(rows.select(terms).collect(engine="streaming").row(0))

    return Summary(sums(pl.lit(1)), sums(page_hash))


def ids_by_title(monthly: Path) -> pl.DataFrame:
    """The id with most views under each title that also has rows with none.

    The store lends that id to those rows. The baselines are spared this work.
    """
    with tempfile.TemporaryDirectory() as folder:
        rows = scan_wiki(monthly, Path(folder))
        return (
            rows.drop_nulls("page_id")
            .join(rows.filter(pl.col("page_id").is_null()), on="title", how="semi")
            .group_by("title", "page_id")
            .agg(pl.col("total").cast(pl.Int64).sum())
            .sort("total", "page_id", descending=[True, False])
            .unique("title", keep="first")
            .select("title", lent_id="page_id")
            .collect(engine="streaming")
        )


def _views_on(day: str, columns: list[str]) -> pl.Expr:
    """A file has either a row for each day, or a column for each."""
    if "day" in columns:
        return pl.col("views") * (pl.col("day") == int(day[1:]))
    return pl.col(day).cast(pl.Int64) if day in columns else pl.lit(0)
