"""The stories of a store. Each month's bursts and pairs are cached, and so is their joining.

A story can reach any number of months back, so all months are joined at once. Questions map that one result.
"""

from collections.abc import Iterable
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import Month, months_between
from wiki_attention.fold.months import folded_months
from wiki_attention.fold.reading import ArticleDays
from wiki_attention.fold.suspects import stored_suspects
from wiki_attention.fold.windows import Window, WindowViews, chained_months
from wiki_attention.series.membership import Members
from wiki_attention.series.theme_days import ThemeDays
from wiki_attention.statistics.bots import Suspects
from wiki_attention.store.arrow_files import map_arrow, save_arrow
from wiki_attention.store.derived import Entry
from wiki_attention.stored.facts import SnapshotFacts
from wiki_attention.stories.bursts import DAYS_BEFORE, NO_BURSTS, Bursts
from wiki_attention.stories.curves import NO_CURVES, Curves
from wiki_attention.stories.joining import Index, Joined, join
from wiki_attention.stories.listing import Stories
from wiki_attention.stories.merge import DAYS_AROUND, NO_PAIRS, Pairs
from wiki_attention.stories.themed import ThemeShares, ThemeWeights
from wiki_attention.themes.walk import WHOLE
from wiki_attention.workspace import Workspace

_FOUND, _RUNNING = "found.arrow", "running.arrow"
_CURVES, _INDEX, _THEMES, _SUSPECTS, _PAGES = (f"{part}.arrow" for part in Joined._fields)
_WITHOUT_LINKS = (
    "The snapshot has no page links, so stories are joined less surely. `wiki-attention snapshot --refresh` reads them "
    "if the source has `pagelinks`, unless `snapshot.links` is false."
)


def stored_stories(workspace: Workspace, threshold: float | None = None) -> Stories:
    """Give all stories of a store. A threshold changes the broad shifts, so those stories are joined anew."""
    has_links = workspace.snapshot.has_links
    return Stories(
        _join(workspace, threshold) if threshold else _load_joined(prepare_stories(workspace)),
        workspace.weights.themes_and_other,
        threshold=threshold,
        method=[] if has_links else ["Links between pages were not known."],
        notes=[] if has_links else [_WITHOUT_LINKS],
    )


def prepare_stories(workspace: Workspace) -> Path:
    """Give the folder of the joined stories, and first make what is not cached."""
    days, label = workspace.require_views().days, workspace.views.selection + "+trial" * workspace.cache.is_trial
    months = [workspace.articles_entry(month).key for month in months_between(days[0], days[-1])]
    entry = workspace.cache.entry(
        "stories", label, months, workspace.weights.key, sorted(workspace.exclusions.articles)
    )
    return entry.folder(lambda folder: _save_joined(folder, _join(workspace)))


def _join(workspace: Workspace, threshold: float | None = None) -> Joined:
    snapshot, themes = workspace.snapshot, ThemeDays(workspace)
    months = months_between(themes.days[0], themes.days[-1])
    window = partial(Window, before=DAYS_BEFORE, after=DAYS_AROUND, near=DAYS_BEFORE)
    entries = chained_months(workspace, "bursts", window, list(months), "Finding stories", partial(_find, workspace))
    found = [_load(entry.require() / _FOUND) for entry in entries]
    arrays = list(map(np.concatenate, zip([*NO_CURVES, *NO_PAIRS], *found, strict=True)))
    return join(
        Curves(*arrays[: len(NO_CURVES)]),
        Pairs(*arrays[len(NO_CURVES) :]),
        snapshot.articles.select(["page_id", "title"]).append_column("description", snapshot.descriptions),
        stored_suspects(workspace, themes.days),
        ThemeWeights(
            themes.days[0], themes.residuals, partial(_theme_shares, workspace), partial(_much_read, workspace)
        ),
        excluded=workspace.exclusions.articles,
        threshold=threshold,
    )


def _save_joined(folder: Path, joined: Joined) -> None:
    for name, arrays in ((_CURVES, joined.curves), (_INDEX, joined.stories), (_THEMES, joined.themes)):
        _save(folder / name, arrays)
    save_arrow(folder / _SUSPECTS, joined.suspects._asdict())
    save_arrow(folder / _PAGES, joined.pages)


def _load_joined(folder: Path) -> Joined:
    *suspects, titles = map_arrow(folder / _SUSPECTS).columns
    return Joined(
        Curves(*_load(folder / _CURVES)),
        Index(*_load(folder / _INDEX)),
        ThemeShares(*_load(folder / _THEMES)),
        Suspects._make([*(column.to_numpy() for column in suspects), titles]),
        map_arrow(folder / _PAGES),
    )


def _find(workspace: Workspace, read: WindowViews, before: Entry | None, folder: Path) -> None:
    """Write a month's curves and pairs, and the bursts that run on after it."""
    from wiki_attention.stories.finding import Counts, find_bursts  # SciPy is slow to import.
    from wiki_attention.stories.pairs import likely_pairs

    running = Bursts(*_load(before.require() / _RUNNING)) if before else NO_BURSTS
    running, rows = running._replace(baselines=running.baselines.reshape(-1, 7)), read.window.rows
    window, articles, views, wiki_views = read.including(workspace, running.pages)
    counts, facts = (
        Counts(articles, window.first.toordinal(), views, wiki_views),
        partial(SnapshotFacts, workspace.snapshot),
    )
    curves, evidence, running = find_bursts(counts, range(rows[0], rows[-1] + 1), running, facts)
    _save(folder / _FOUND, [*curves, *likely_pairs(evidence)])
    _save(folder / _RUNNING, running)


def _save(path: Path, arrays: Iterable[Array]) -> None:
    """Write arrays of any lengths, as a table of one row."""
    save_arrow(
        path, {str(at): pa.LargeListArray.from_arrays([0, each.size], each.ravel()) for at, each in enumerate(arrays)}
    )


def _load(path: Path) -> list[Array]:
    return [column[0].values.to_numpy(zero_copy_only=False) for column in map_arrow(path).columns]


def _much_read(workspace: Workspace, days: list[date]) -> tuple[Array, Array]:
    (month,) = folded_months(workspace, [Month.of(days[-1])])
    articles = month.much_read()
    return articles, ArticleDays.of(workspace, days).reduce(lambda views: views.astype(np.float64), articles)


def _theme_shares(workspace: Workspace, articles: Array) -> ThemeShares:
    weights = workspace.weights
    links, members = weights.article_seeds, Members.among(weights, articles)
    owners = np.repeat(np.arange(len(articles)), links.offsets[articles + 1] - links.offsets[articles])
    kept = members.seeds != weights.excluded
    return ThemeShares(owners[kept], weights.seed_themes[members.seeds[kept]], members.weights[kept] / WHOLE)
