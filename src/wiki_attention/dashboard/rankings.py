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
    """Rank a month's days, by day number. `month` must have been read with its top pages."""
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
    """Rank what rose above its baseline or, on a day when the theme was below normal, what fell."""
    fell = themes.residuals.excess[(day - themes.days[0]).days, theme] < 0
    explanation = Explanation(themes.workspace, themes.themes[theme], [day], "fall" if fell else "excess")
    seeds = []
    for seed in explanation.seeds(_SEEDS):
        pages = explanation.pages(DEFAULT_TOP_PAGES, seed)
        rows = [(page.page_id, page.title, page.views, page.weight, page.part.excess) for page in pages]
        seeds.append(_seed(seed.title, seed.part.excess, rows, explanation.page_sum(seed).excess))
    return _ranking(explanation.whole.excess, seeds, explanation.seed_sum.excess)


def _rows(table: Any, *columns: str) -> Iterable[tuple[Any, ...]]:
    """Give each row's day number, then those columns."""
    return zip(table["date"].cast("int32").to_pylist(), *(table[name].to_pylist() for name in columns), strict=True)


def _seed(name: str, value: float, pages: Iterable[Any], all_pages: float | None = None) -> Payload:
    rows = [
        (page_id, title, views, number(weight, _WEIGHT_DIGITS), number(part, _VIEW_DIGITS))
        for page_id, title, views, weight, part in pages
    ]
    return {"name": name, "pages": rows, **_sum(value, [row[-1] for row in rows], all_pages)}


def _ranking(whole: float, seeds: list[Payload], all_seeds: float | None = None) -> Payload:
    return {"seeds": seeds, **_sum(whole, [seed["value"] for seed in seeds], all_seeds)}


def _sum(whole: float, listed: list[float | None], all_parts: float | None) -> Payload:
    """Split what the listed parts leave of a whole: the other parts, and what medians lose by not adding up."""
    parts = whole if all_parts is None else all_parts
    payload = {"value": number(whole, _VIEW_DIGITS), "rest": number(parts - sum(filter(None, listed)), 1)}
    return payload if all_parts is None else payload | {"mismatch": number(whole - parts, 1)}
