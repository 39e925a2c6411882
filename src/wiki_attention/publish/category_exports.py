"""The exports about categories, which are always Parquet: a day of English Wikipedia has a million rows."""

import itertools
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import run_starts
from wiki_attention.base.dates import Month
from wiki_attention.formats.tables import table_file, write_table
from wiki_attention.themes.walk import WHOLE
from wiki_attention.workspace import Workspace

BY_THEME, BY_SEED = "category_to_macro.parquet", "category_to_macro_seed.parquet"

_BATCH_CATEGORIES = 2**18


def write_category_map(workspace: Workspace, folder: Path) -> None:
    """Write each category that the walk reached, with its nearest seeds and their themes."""
    batches = (_map_batch(workspace, first) for first in range(0, len(workspace.weights.kinds), _BATCH_CATEGORIES))
    first = next(batches)
    with (
        table_file(folder / BY_THEME, first[0].schema, "parquet") as write_themes,
        table_file(folder / BY_SEED, first[1].schema, "parquet") as write_seeds,
    ):
        for by_theme, by_seed in itertools.chain([first], batches):
            write_themes(by_theme)
            write_seeds(by_seed)


def _map_batch(workspace: Workspace, first: int) -> tuple[pa.Table, pa.Table]:
    weights, reach = workspace.weights, workspace.weights.reach
    bounds = reach.seeds.offsets[first : first + _BATCH_CATEGORIES + 1]
    categories = first + np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    seeds, shares = reach.seeds.targets[bounds[0] : bounds[-1]], reach.shares[bounds[0] : bounds[-1]] / WHOLE
    themes = weights.seed_themes[seeds]
    by_seed = pa.table(
        {
            "category": workspace.snapshot.categories["title"].take(categories),
            "macro": pa.array(weights.themes).take(themes),
            "seed": pa.array(weights.seed_titles).take(seeds),
            "depth": reach.depths[categories],
            "weight": shares,
        }
    )
    firsts = run_starts(categories << 32 | themes)
    by_theme = by_seed.select(["category", "macro", "depth"]).take(firsts)
    return by_theme.append_column("weight", pa.array(np.add.reduceat(shares, firsts))), by_seed


def edges_name(depth: int) -> str:
    return f"category_edges_depth{depth}.parquet"


def month_name(month: Month) -> str:
    return f"category_views_daily/{month}.parquet"


def write_category_views(workspace: Workspace, folder: Path, days: list[date], *, edges: bool) -> None:
    from wiki_attention.series.category_views import CategoryViews

    depth = workspace.config.hierarchy.depth
    views = CategoryViews(workspace, depth)
    if edges:
        write_table(folder / edges_name(depth), views.edges(), "parquet")
    with workspace.reporter.task("Allocating to categories", len(days)) as advance:
        for month, results in itertools.groupby(views.daily(days), lambda result: Month.of(result[0])):
            with table_file(folder / month_name(month), views.SCHEMA, "parquet") as write:
                for _, table in results:
                    write(table)
                    advance(1)
