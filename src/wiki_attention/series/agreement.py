"""How the themes were made, and how far they agree with examples that the model was not fitted on."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.dates import Month
from wiki_attention.fold.reading import window_totals
from wiki_attention.store.views import DayStatus
from wiki_attention.themes.walk import WHOLE
from wiki_attention.workspace import Workspace

_EDITORS = (
    "the topics under which English Wikipedia's editors list Vital Articles (2022), Good Articles (2023) and "
    "Featured Articles (2013); which topic stands for which theme is model-labelled"
)
_BUILT_IN_DEFINITIONS = "Film, television, video games and fiction are Culture; people go to their field."


class HeldOut(NamedTuple):
    """The held-out examples, with an entry for each of their labels."""

    articles: Array
    labels: Array
    shares: Array  # Of the article, out of 1.
    guesses: Array  # The model's theme. Other's number stands for no evidence too.
    agrees: Array  # Whether that is any of the article's labels.


def held_out(workspace: Workspace) -> HeldOut:
    weights = workspace.weights
    articles, labels, shares, guesses = (weights.held_out[name] for name in ("article", "label", "share", "theme"))
    guesses = np.where(guesses < 0, len(weights.themes), guesses)
    return HeldOut(articles, labels, shares / WHOLE, guesses, np.isin(articles, articles[labels == guesses]))


def themes_record(workspace: Workspace) -> dict[str, Any]:
    """Describe the method for provenance. Every value can be JSON, and `agreement` is None if none was measured."""
    weights, file = workspace.weights, workspace.theme_file
    if weights.method == "walk":
        return {"method": "walk", "agreement": None}
    sources = [_EDITORS] * file.has_built_in_examples + [f"the table {path.name}" for path in file.own_examples]
    return {
        "method": "examples",
        "examples": weights.examples_found,
        "examples_listed": weights.examples_listed,
        "examples_source": "; and ".join(sources),
        "own_themes": [theme for theme in weights.themes if theme not in file.built_in_themes],
        "subjects": weights.subjects,
        "definitions": _BUILT_IN_DEFINITIONS if file.has_built_in_examples else None,
        "agreement": _agreement(workspace),
    }


def _agreement(workspace: Workspace) -> dict[str, Any] | None:
    held, names = held_out(workspace), workspace.weights.themes_and_other
    if not len(held.articles):
        return None

    def share(amounts: Array) -> float | None:
        return round(float(amounts[held.agrees].sum() / amounts.sum()), 4) if amounts.any() else None

    by_theme = {}
    for theme in np.unique(held.labels):
        is_own = held.labels == theme
        by_theme[names[theme]] = {"held_out": int(is_own.sum()), "agreement": share(held.shares * is_own)}
    month, views = _latest_views(workspace, held.articles)
    return {
        "held_out": len(np.unique(held.articles)),
        "by_articles": share(held.shares),
        "by_views": share(held.shares * views),
        "views_of": month if views.any() else None,
        "mean_of_themes": round(float(np.mean([theme["agreement"] or 0 for theme in by_theme.values()])), 4),
        "by_theme": by_theme,
    }


def _latest_views(workspace: Workspace, articles: Array) -> tuple[str | None, Array]:
    """Give the last month that has a complete day, and the articles' views on its complete days."""
    store = workspace.views
    complete = store.with_status(DayStatus.COMPLETE) if store.files else []
    if not complete:
        return None, np.zeros(len(articles))
    month = Month.of(complete[-1])
    distinct, rows = np.unique(articles, return_inverse=True)

    def count() -> pa.Table:
        days = [day for day in complete if Month.of(day) == month]
        return pa.table({"views": window_totals(workspace, days, distinct)})

    keys = [file.key for file in store.files_for(month.days)]
    entry = workspace.cache.entry("held_out_views", store.selection, workspace.weights.key, keys)
    return str(month), numbers(entry.table(count)["views"])[rows]
