"""The exports about categories, which are always Parquet: a day of English Wikipedia has a million rows."""

import itertools
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, run_starts
from wiki_attention.base.dates import Month
from wiki_attention.formats.tables import table_file, write_table
from wiki_attention.themes.categories import Kind
from wiki_attention.themes.walk import WHOLE, Reach
from wiki_attention.workspace import Workspace

BY_THEME, BY_SEED = "category_to_macro.parquet", "category_to_macro_seed.parquet"

_BATCH_CATEGORIES = 2**17


class _Shares(NamedTuple):
    """The share that each of some categories gives to each seed, in order of category and seed."""

    categories: Array
    seeds: Array
    shares: Array


def write_category_map(workspace: Workspace, folder: Path) -> None:
    """Write how each category is divided between themes, and between seeds.

    Where the walk alone gives the themes, these are the shares that it gives the category. Where a model or a table
    gives them, they are the mean weights of the category's own articles, so that they agree with the series.
    """
    batches = (_map_batch(workspace, first) for first in range(0, len(workspace.weights.kinds) or 1, _BATCH_CATEGORIES))
    first = next(batches)
    with (
        table_file(folder / BY_THEME, first[0].schema, "parquet") as write_themes,
        table_file(folder / BY_SEED, first[1].schema, "parquet") as write_seeds,
    ):
        for by_theme, by_seed in itertools.chain([first], batches):
            write_themes(by_theme)
            write_seeds(by_seed)


def _map_batch(workspace: Workspace, first: int) -> tuple[pa.Table, pa.Table]:
    """Make the rows by theme and by seed of the batch of categories that starts at `first`."""
    weights = workspace.weights
    walked = _shares_by_walk(weights.reach, first)
    is_walk = weights.method == "walk" and not workspace.theme_file.table
    categories, seeds, shares = walked if is_walk else _shares_by_articles(workspace, first)
    themes = weights.seed_themes[seeds]

    def depths(categories: Array, origins: Array, walked_origins: Array) -> pa.Array:
        """Give each row the walk's depth, or null if the walk does not lead from its seed or theme to its category."""
        pairs, known = categories << 32 | origins, walked.categories << 32 | walked_origins
        is_walked = np.searchsorted(known, pairs, "right") > np.searchsorted(known, pairs)
        return pa.array(weights.reach.depths[categories], mask=~is_walked)

    by_seed = pa.table(
        {
            "category": workspace.snapshot.categories["title"].take(categories),
            "macro": pa.array(weights.themes_and_other).take(themes),
            "seed": pa.array(weights.seed_titles).take(seeds),
            "depth": depths(categories, seeds, walked.seeds),
            "weight": shares,
        }
    )
    firsts = run_starts(categories << 32 | themes)
    by_theme = by_seed.select(["category", "macro"]).take(firsts)
    theme_depths = depths(categories[firsts], themes[firsts], weights.seed_themes[walked.seeds])
    by_theme = by_theme.append_column("depth", theme_depths)
    return by_theme.append_column("weight", pa.array(np.add.reduceat(shares, firsts))), by_seed


def _shares_by_walk(reach: Reach, first: int) -> _Shares:
    bounds = reach.seeds.offsets[first : first + _BATCH_CATEGORIES + 1]
    categories = first + np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    return _Shares(
        categories, reach.seeds.targets[bounds[0] : bounds[-1]], reach.shares[bounds[0] : bounds[-1]] / WHOLE
    )


def _shares_by_articles(workspace: Workspace, first: int) -> _Shares:
    """Average the weights of each category's articles, without excluded articles and hidden or blocked categories."""
    from scipy.sparse import csr_array

    weights, links = workspace.weights, workspace.snapshot.stored.article_categories
    is_used, votes = weights.kinds[first : first + _BATCH_CATEGORIES] < Kind.BLOCKED, weights.article_seeds
    places = np.flatnonzero((links.targets >= first) & (links.targets < first + len(is_used)))
    places = places[is_used[links.targets[places] - first]]
    articles = np.searchsorted(links.offsets, places, "right") - 1
    shape = len(is_used), len(votes.offsets) - 1
    members = csr_array((np.ones(len(places), np.int64), (links.targets[places] - first, articles)), shape)
    by_article = csr_array((weights.article_weights, votes.targets, votes.offsets), (shape[1], weights.excluded + 1))
    sums = (members @ by_article)[:, : weights.excluded].sorted_indices()
    categories = np.repeat(np.arange(len(is_used)), np.diff(sums.indptr))
    return _Shares(first + categories, sums.indices, sums.data / sums.sum(axis=1)[categories])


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
