"""A day's leading seeds and their pages. Each list ends with what it leaves of the whole."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import Any

import numpy as np

from wiki_attention.base.arrays import numbers
from wiki_attention.base.dates import Month
from wiki_attention.base.errors import UsageError
from wiki_attention.dashboard.encoding import Payload, day_number, number
from wiki_attention.fold.suspects import stored_suspects
from wiki_attention.series.explanation import Explanation, Remainder
from wiki_attention.series.rankings import SeedRanking
from wiki_attention.series.sums import DEFAULT_TOP_PAGES, Series, SeriesStore
from wiki_attention.series.theme_days import ThemeDays
from wiki_attention.statistics.bots import Suspects
from wiki_attention.workspace import Workspace

_SEEDS = 15
_VIEW_DIGITS, _WEIGHT_DIGITS = 3, 6
_PAGE_COLUMNS = ("page_id", "title", "views", "weight", "weighted_views", "flag")


def read_month(workspace: Workspace, month: Month) -> tuple[Series, Suspects]:
    """Read what the most read of a month are ranked from, which is the same for every theme."""
    return SeriesStore(workspace).read(month.days, pages=True), stored_suspects(workspace, month.days)


def most_read(themes: ThemeDays, theme: int, month: Series, suspects: Suspects) -> dict[int, Payload]:
    """Rank a month's days, by day number."""
    workspace = themes.workspace
    ranking = SeedRanking(month, workspace.weights, themes.themes[theme], _SEEDS)
    table, pages, seeds = ranking.pages(workspace.snapshot, DEFAULT_TOP_PAGES), defaultdict(list), defaultdict(list)
    articles, days = workspace.snapshot.outcomes[numbers(table["page_id"])], table["date"].to_numpy()
    suspects = suspects.of_rows(articles, days, np.arange(len(table)))
    table = table.append_column("flag", suspects.flags(numbers(table["views"]), table["title"]))
    for day, seed, *page in _rows(table, "seed", *_PAGE_COLUMNS):
        pages[day, seed].append(page)
    for day, seed, views in _rows(ranking.seeds(), "seed", "views"):
        seeds[day].append(_seed(seed, views, pages[day, seed]))
    totals, first = themes.residuals.views[:, theme], day_number(themes.days[0])
    return {day: _ranking(float(totals[day - first]), listed) for day, listed in seeds.items()}


def above_normal(themes: ThemeDays, theme: int, day: date) -> Payload:
    """Rank what rose above its baseline or, on a day when the theme was below normal, what fell."""
    if not themes.complete[(day - themes.days[0]).days]:
        raise UsageError(f"No complete day {day} is stored.")
    fell = themes.residuals.excess[(day - themes.days[0]).days, theme] < 0
    explanation = Explanation(themes.workspace, themes.themes[theme], [day], "fall" if fell else "excess")
    (listed, remainder), seeds = explanation.seeds(_SEEDS), []
    for seed in listed:
        pages, rest = explanation.pages(DEFAULT_TOP_PAGES, seed)
        rows = [(page.page_id, page.title, page.views, page.weight, page.part.excess, page.flag) for page in pages]
        seeds.append(_seed(seed.title, seed.part.excess, rows) | _left(rest))
    return _ranking(explanation.whole.excess, seeds) | _left(remainder)


def _rows(table: Any, *columns: str) -> Iterable[tuple[Any, ...]]:
    """Give each row's day number, then those columns."""
    return zip(table["date"].cast("int32").to_pylist(), *(table[name].to_pylist() for name in columns), strict=True)


def _seed(name: str, value: float, pages: Iterable[Any]) -> Payload:
    rows = [
        (page_id, title, views, number(weight, _WEIGHT_DIGITS), number(part, _VIEW_DIGITS), flag)
        for page_id, title, views, weight, part, flag in pages
    ]
    return {"name": name, "pages": rows, **_sum(value, [row[4] for row in rows])}


def _ranking(whole: float, seeds: list[Payload]) -> Payload:
    return {"seeds": seeds, **_sum(whole, [seed["value"] for seed in seeds])}


def _sum(whole: float, listed: list[float | None]) -> Payload:
    return {"value": number(whole, _VIEW_DIGITS), "rest": number(whole - sum(filter(None, listed)), 1)}


def _left(remainder: Remainder) -> Payload:
    """Split the rest of a ranking above normal as `explain` does."""
    return {"rest": number(remainder.others.excess, 1), "mismatch": number(remainder.gap.excess, 1)}
