"""A day's leading seeds and their pages. Each list ends with what it leaves of the whole."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import Any

from wiki_attention.answers.explain import Explanation
from wiki_attention.counts.rankings import SeedRanking
from wiki_attention.counts.series import DEFAULT_TOP_PAGES, Series
from wiki_attention.counts.theme_days import ThemeDays
from wiki_attention.dashboard.encoding import Payload, day_number, number

_SEEDS = 15
_VIEW_DIGITS, _WEIGHT_DIGITS = 3, 6
_PAGE_COLUMNS = ("page_id", "title", "views", "weight", "weighted_views")


def most_read(themes: ThemeDays, theme: int, month: Series) -> dict[int, Payload]:
    """By day number. `month` must have been read with its top pages."""
    workspace = themes.workspace
    ranking = SeedRanking(month, workspace.weights, themes.themes[theme], _SEEDS)
    pages, seeds = defaultdict(list), defaultdict(list)
    for day, seed, *page in _rows(ranking.pages(workspace.snapshot, DEFAULT_TOP_PAGES), "seed", *_PAGE_COLUMNS):
        pages[day, seed].append(page)
    for day, seed, views in _rows(ranking.seeds(), "seed", "views"):
        seeds[day].append(_seed(seed, views, pages[day, seed]))
    totals, first = themes.residuals.views[:, theme], day_number(themes.days[0])
    return {day: _ranking(float(totals[day - first]), listed) for day, listed in seeds.items()}


def above_normal(themes: ThemeDays, theme: int, day: date) -> Payload:
    """On a day when the theme was below normal, it ranks what fell."""
    fell = themes.residuals.excess[(day - themes.days[0]).days, theme] < 0
    explanation = Explanation(themes.workspace, themes.themes[theme], [day], "fall" if fell else "excess")
    seeds = []
    for seed in explanation.seeds(_SEEDS):
        pages = explanation.pages(DEFAULT_TOP_PAGES, seed)
        rows = [(page.page_id, page.title, page.views, page.weight, page.part.excess) for page in pages]
        seeds.append(_seed(seed.title, seed.part.excess, rows))
    return _ranking(explanation.whole.excess, seeds)


def _rows(table: Any, *columns: str) -> Iterable[tuple[Any, ...]]:
    """Each row's day number, then those columns."""
    return zip(table["date"].cast("int32").to_pylist(), *(table[name].to_pylist() for name in columns), strict=True)


def _seed(name: str, value: float, pages: Iterable[Any]) -> Payload:
    rows = [
        (page_id, title, views, number(weight, _WEIGHT_DIGITS), number(part, _VIEW_DIGITS))
        for page_id, title, views, weight, part in pages
    ]
    rest = value - sum(row[-1] or 0 for row in rows)
    return {"name": name, "value": number(value, _VIEW_DIGITS), "pages": rows, "rest": number(rest, 1)}


def _ranking(whole: float, seeds: list[Payload]) -> Payload:
    return {"seeds": seeds, "rest": number(whole - sum(seed["value"] or 0 for seed in seeds), 1)}
