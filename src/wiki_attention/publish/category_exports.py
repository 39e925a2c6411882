"""The exports about categories, which are always Parquet: a day of English Wikipedia has a million rows."""

import itertools
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, run_starts
from wiki_attention.base.dates import Month
from wiki_attention.formats.tables import table_file, write_table
from wiki_attention.store.snapshot import Links
from wiki_attention.themes.categories import Kind
from wiki_attention.themes.theme_file import OTHER
from wiki_attention.themes.walk import WHOLE
from wiki_attention.themes.weights import Weights
from wiki_attention.workspace import Workspace

BY_THEME, BY_SEED = "category_to_macro.parquet", "category_to_macro_seed.parquet"

_BATCH, _BATCH_ARTICLES = 2**18, 2**19  # Categories written, and articles summed, at a time.


def write_category_map(workspace: Workspace, folder: Path) -> None:
    """Write how each category is divided between themes, and between seeds.

    Where the walk alone gives the themes, these are the shares that it gives the category. Where a model or a table
    gives them, they are the mean weights of the category's own articles, so that they agree with the series.
    """
    weights = workspace.weights
    if weights.method == "walk" and not workspace.theme_file.table:
        seeds, shares = weights.reach.seeds, weights.reach.shares / WHOLE
    else:
        seeds, shares = mean_article_weights(workspace.snapshot.stored.article_categories, weights)
    batches = (_map_batch(workspace, seeds, shares, first) for first in range(0, len(weights.kinds) or 1, _BATCH))
    first = next(batches)
    with (
        table_file(folder / BY_THEME, first[0].schema, "parquet") as write_themes,
        table_file(folder / BY_SEED, first[1].schema, "parquet") as write_seeds,
    ):
        for by_theme, by_seed in itertools.chain([first], batches):
            write_themes(by_theme)
            write_seeds(by_seed)


def mean_article_weights(categories: Links, weights: Weights) -> tuple[Links, Array]:
    """Give each category's seeds, and for each the mean of its weight over the category's articles.

    Hidden and blocked categories get none, and excluded articles do not count.
    """
    from scipy.sparse import csr_array

    def rows(links: Links, bounds: Array, values: Array, width: int) -> csr_array:
        targets, offsets = links.targets[bounds[0] : bounds[-1]], (bounds - bounds[0]).astype(np.int32)
        return csr_array((values, targets, offsets), (len(bounds) - 1, width))

    is_used, article_seeds = weights.kinds < Kind.BLOCKED, weights.article_seeds
    sums = csr_array((weights.excluded, len(is_used)), dtype=np.int64)
    for first in range(0, len(categories.offsets) - 1, _BATCH_ARTICLES):
        links = categories.offsets[first : first + _BATCH_ARTICLES + 1]
        votes = article_seeds.offsets[first : first + len(links)]
        members = rows(categories, links, is_used[categories.targets[links[0] : links[-1]]], len(is_used))
        shares = rows(article_seeds, votes, weights.article_weights[votes[0] : votes[-1]], weights.excluded + 1)
        sums += shares.T.tocsr()[: weights.excluded].astype(np.int64) @ members
    totals, sums = sums.sum(axis=0), sums.tocsc()
    return Links(sums.indptr, sums.indices), sums.data / np.repeat(totals, np.diff(sums.indptr))


def _map_batch(workspace: Workspace, links: Links, shares: Array, first: int) -> tuple[pa.Table, pa.Table]:
    """Make the rows by theme and by seed of a batch of categories."""
    weights = workspace.weights

    def pairs(each: Links) -> tuple[Array, Array]:
        bounds = each.offsets[first : first + _BATCH + 1]
        return first + np.repeat(np.arange(len(bounds) - 1), np.diff(bounds)), each.targets[bounds[0] : bounds[-1]]

    (categories, seeds), (walked, walked_seeds) = pairs(links), pairs(weights.reach.seeds)
    shares, themes = shares[links.offsets[first] :][: len(seeds)], weights.seed_themes[seeds]

    def depths(categories: Array, reached: Array, by_walk: Array) -> pa.Array:
        """Give each row the walk's depth, or null if the walk does not lead from that seed or theme to the category."""
        is_walked = pc.is_in(pa.array(categories << 32 | reached), pa.array(walked << 32 | by_walk))
        return pc.if_else(is_walked, weights.reach.depths[categories], None)

    by_seed = pa.table(
        {
            "category": workspace.snapshot.categories["title"].take(categories),
            "macro": pa.array([*weights.themes, OTHER]).take(themes),
            "seed": pa.array(weights.seed_titles).take(seeds),
            "depth": depths(categories, seeds, walked_seeds),
            "weight": shares,
        }
    )
    firsts = run_starts(categories << 32 | themes)
    by_theme = by_seed.select(["category", "macro"]).take(firsts)
    theme_depths = depths(categories[firsts], themes[firsts], weights.seed_themes[walked_seeds])
    by_theme = by_theme.append_column("depth", theme_depths)
    return by_theme.append_column("weight", pa.array(np.add.reduceat(shares, firsts))), by_seed


def edges_name(depth: int) -> str:
    return f"category_edges_depth{depth}.parquet"


def month_name(month: Month) -> str:
    return f"category_views_daily/{month}.parquet"


def write_category_views(workspace: Workspace, folder: Path, days: list[date], *, edges: bool) -> None:
    from wiki_attention.counts.category_views import CategoryViews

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
