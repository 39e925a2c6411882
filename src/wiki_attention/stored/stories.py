"""The stories of a store. Each month's bursts and pairs are found once and cached, so stories read no view file."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import months_between
from wiki_attention.fold.suspects import stored_suspects
from wiki_attention.fold.windows import Window, WindowViews, chained_months
from wiki_attention.series.membership import Members
from wiki_attention.series.theme_days import ThemeDays
from wiki_attention.store.arrow_files import map_arrow, save_arrow
from wiki_attention.store.derived import Entry
from wiki_attention.stored.facts import SnapshotFacts
from wiki_attention.stories.bursts import DAYS_BEFORE, NO_BURSTS, Bursts
from wiki_attention.stories.curves import NO_CURVES, Curves
from wiki_attention.stories.listing import Stories
from wiki_attention.stories.merge import DAYS_AROUND, NO_PAIRS, Pairs
from wiki_attention.stories.themed import ThemeShares, ThemeWeights
from wiki_attention.themes.walk import WHOLE
from wiki_attention.workspace import Workspace

_FOUND, _RUNNING = "found.arrow", "running.arrow"
_WITHOUT_LINKS = (
    "The snapshot has no page links, so stories are joined less surely. `wiki-attention snapshot --refresh` reads them "
    "if the source has `pagelinks`, unless `snapshot.links` is false."
)


def stored_stories(themes: ThemeDays, threshold: float | None = None) -> Stories:
    """Give all stories of the store whose themes those are."""
    workspace, snapshot = themes.workspace, themes.workspace.snapshot
    months = [_load(entry.require() / _FOUND) for entry in burst_months(workspace)]
    arrays = list(map(np.concatenate, zip([*NO_CURVES, *NO_PAIRS], *months, strict=True)))
    return Stories(
        Curves(*arrays[: len(NO_CURVES)]),
        Pairs(*arrays[len(NO_CURVES) :]),
        snapshot.articles.select(["title", "page_id"]).append_column("description", snapshot.descriptions),
        stored_suspects(workspace, themes.days),
        ThemeWeights(themes.themes, themes.days[0], themes.residuals, partial(_theme_shares, workspace)),
        excluded=workspace.exclusions.articles,
        threshold=threshold,
        method=[] if snapshot.has_links else ["Links between pages were not known."],
        notes=[] if snapshot.has_links else [_WITHOUT_LINKS],
    )


def burst_months(workspace: Workspace) -> list[Entry]:
    """Give the cached bursts of all stored months, and first find those that are not cached."""
    months = list(months_between(workspace.views.days[0], workspace.views.days[-1]))
    window = partial(Window, before=DAYS_BEFORE, after=DAYS_AROUND, near=DAYS_BEFORE)
    return chained_months(workspace, "bursts", window, months, "Finding stories", partial(_find, workspace))


def _find(workspace: Workspace, read: WindowViews, before: Entry | None, folder: Path) -> None:
    """Write a month's curves and pairs, and the bursts that run on after it."""
    from wiki_attention.stories.finding import Counts, find_bursts  # SciPy is slow to import.

    running = Bursts(*_load(before.require() / _RUNNING)) if before else NO_BURSTS
    running, rows = running._replace(baselines=running.baselines.reshape(-1, 7)), read.window.rows
    window, articles, views, wiki_views = read.including(workspace, running.pages)
    counts, facts = (
        Counts(articles, window.first.toordinal(), views, wiki_views),
        partial(SnapshotFacts, workspace.snapshot),
    )
    curves, pairs, running = find_bursts(counts, range(rows[0], rows[-1] + 1), running, facts)
    _save(folder / _FOUND, [*curves, *pairs])
    _save(folder / _RUNNING, running)


def _save(path: Path, arrays: Iterable[Array]) -> None:
    """Write arrays of any lengths, as a table of one row."""
    save_arrow(
        path, {str(at): pa.LargeListArray.from_arrays([0, each.size], each.ravel()) for at, each in enumerate(arrays)}
    )


def _load(path: Path) -> list[Array]:
    return [column[0].values.to_numpy(zero_copy_only=False) for column in map_arrow(path).columns]


def _theme_shares(workspace: Workspace, articles: Array) -> ThemeShares:
    weights = workspace.weights
    links, members = weights.article_seeds, Members.among(weights, articles)
    owners = np.repeat(np.arange(len(articles)), links.offsets[articles + 1] - links.offsets[articles])
    return ThemeShares(owners, weights.seed_themes[members.seeds], members.weights / WHOLE)
