"""Reduce a month of views to numbers that every correct reader agrees on.

This runs after the timing, so it costs no baseline anything.
"""

import operator
import tempfile
from pathlib import Path
from typing import NamedTuple

import polars as pl

from bench.baselines.expert import DAYS, scan_wiki

_PAGE_HASH = pl.col("page_id").cast(pl.Int64) * 2654435761 % 1000003 + 1


class Summary(NamedTuple):
    """Both lists go by day of the month, and have 31 entries."""

    views: list[int]
    checksum: list[int]
    """Views times a hash of their page id, summed. It changes if a view moves to another page or day."""


def summarise(parquet: Path, lent: list[int] | None = None) -> Summary:
    """Summarise a file of the store, or a baseline's output together with the month's `lent_checksum`."""
    rows = pl.scan_parquet(parquet)
    columns = rows.collect_schema().names()

    def sums(weight: pl.Expr) -> list[int]:
        terms = ((_views_on(day, columns) * weight).sum().alias(day) for day in DAYS.values())
        return list(rows.select(terms).collect(engine="streaming").row(0))

    return Summary(sums(pl.lit(1)), list(map(operator.add, sums(_PAGE_HASH), lent or [0] * len(DAYS))))


def lent_checksum(monthly: Path) -> list[int]:
    """Give for each day the checksum of the views without an id to which the rules of counting lend one.

    The store does that lending. The baselines are spared it.
    """
    with tempfile.TemporaryDirectory() as folder:
        rows = scan_wiki(monthly, Path(folder))
        days = (
            rows.join(rows.filter(pl.col("page_id").is_null()), on="title", how="semi")
            .select("title", "page_id", cell=pl.col("days").str.extract_all(r"\D\d+"))
            .explode("cell")
            .group_by("title", "page_id", day=pl.col("cell").str.head(1))
            .agg(views=pl.col("cell").str.slice(1).cast(pl.Int64).sum())
            .collect(engine="streaming")
        )
    lenders = days.drop_nulls("page_id").sort("views", "page_id", descending=[True, False])
    without_id = days.filter(pl.col("page_id").is_null()).select("title", "day", lent="views")
    lent = without_id.join(lenders.unique(["title", "day"], keep="first"), on=["title", "day"])
    by_day = lent.filter(pl.col("views") >= pl.col("lent")).group_by("day").agg((pl.col("lent") * _PAGE_HASH).sum())
    return [dict(by_day.rows()).get(letter, 0) for letter in DAYS]


def _views_on(day: str, columns: list[str]) -> pl.Expr:
    """A file has either a row for each day, or a column for each."""
    if "day" in columns:
        return pl.col("views") * (pl.col("day") == int(day[1:]))
    return pl.col(day).cast(pl.Int64) if day in columns else pl.lit(0)
