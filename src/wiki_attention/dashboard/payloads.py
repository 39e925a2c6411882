"""One method for each address of the dashboard. Arguments come as the address spells them."""

import threading
from collections.abc import Mapping
from functools import cached_property
from typing import TypeVar

from wiki_attention.base.dates import months_between
from wiki_attention.base.errors import UsageError
from wiki_attention.counts.series import SeriesStore
from wiki_attention.counts.theme_days import ThemeDays
from wiki_attention.dashboard import rankings
from wiki_attention.dashboard.coverage import coverage
from wiki_attention.dashboard.encoding import Payload, number_list
from wiki_attention.dashboard.overview import overview
from wiki_attention.dashboard.pages import pages
from wiki_attention.dashboard.search import TitleSearch
from wiki_attention.workspace import Workspace

Found = TypeVar("Found")

_MATCHES = 10
_LONGEST_SEARCH = 1000


class Payloads:
    """It shows the store as it was when made. What is not there raises UsageError."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.themes = workspace, ThemeDays(workspace)
        self.overview, self.coverage = overview(self.themes), coverage(workspace)
        days = self.themes.days
        self.months = {str(month): month for month in months_between(days[0], days[-1])}
        self._days = {str(day): day for day in days}
        self._theme_numbers = {str(number): number for number in range(len(self.themes.themes))}
        self._indexing = threading.Lock()

    def series(self, theme: str) -> Payload:
        residuals, column = self.themes.residuals, _find(self._theme_numbers, "theme", theme)
        digits = {"views": 0, "baseline": 0, "excess": 0, "ratio": 3}
        return {name: number_list(getattr(residuals, name)[:, column], digits[name]) for name in digits}

    def most_read(self, theme: str, month: str) -> dict[int, Payload]:
        series = SeriesStore(self.workspace).read(_find(self.months, "month", month).days, pages=True)
        return rankings.most_read(self.themes, _find(self._theme_numbers, "theme", theme), series)

    def above_normal(self, theme: str, day: str) -> Payload:
        number = _find(self._theme_numbers, "theme", theme)
        return rankings.above_normal(self.themes, number, _find(self._days, "day", day))

    def page(self, page_id: str) -> Payload:
        return next(pages(self.themes, [int(page_id) if page_id.isdecimal() and len(page_id) <= 10 else 0]))

    def search(self, text: str) -> list[Payload]:
        with self._indexing:
            titles = self._titles
        matches = titles.search(text[:_LONGEST_SEARCH], _MATCHES)
        return matches.rename_columns(["id", "title"]).to_pylist()

    @cached_property
    def _titles(self) -> TitleSearch:
        return TitleSearch(self.workspace)


def _find(known: Mapping[str, Found], kind: str, name: str) -> Found:
    if name not in known:
        raise UsageError(f"No {kind} {name} is stored.")
    return known[name]
