"""What is compared: the themes, or groups of named pages."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa

from wiki_attention.answers.compare.windows import Windows
from wiki_attention.base.arrays import Array
from wiki_attention.base.errors import UsageError
from wiki_attention.base.wording import some_of
from wiki_attention.counts.columns import finite
from wiki_attention.counts.movers import Movers
from wiki_attention.counts.movers import movers as find_movers
from wiki_attention.counts.page_counts import sums_of
from wiki_attention.counts.pages import Pages
from wiki_attention.counts.wiki import Wiki
from wiki_attention.series.sums import SeriesStore
from wiki_attention.statistics.effects import level
from wiki_attention.stored.wiki import StoredWiki

YEAR_BEFORE = "year"  # The control that is each series' own past.
_BYTES_A_DAY = 28  # For each page, where a study needs every page's own days.

Views = list[list[Array]]  # By period and series: the views by day and part, as `statistics.effects` takes them.


def changes(earlier: Array, recent: Array) -> dict[str, pa.Array]:
    """Give the columns that set two levels side by side."""
    columns = {"earlier": earlier, "recent": recent, "change": recent - earlier}
    return {name: finite(values) for name, values in columns.items()} | {"ratio": ratio(recent, earlier)}


def ratio(part: Array, whole: Array) -> pa.Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        return finite(part / whole)


def levels(views: Views) -> Array:
    """Give the views a day by period and series."""
    return np.array([list(map(level, period)) for period in views])


class Groups:
    """Groups of named pages, each the sum of its pages unless they weigh `equal`ly."""

    def __init__(self, wiki: Wiki, pages: Pages, *, equal: bool, trend: bool) -> None:
        self._wiki, self.chosen, self.equal = wiki, wiki.choose(pages), equal
        self._needs_all_days, self._groups = equal or trend, self.chosen.groups
        self.names, self.method = list(self._groups), list(self.chosen.method)
        if equal:
            self.method.append("Pages weigh equally: a group's views are the geometric mean of its pages' views.")
        if self._needs_all_days:
            self.method.append(f"Pages made after the first day{', or unread in a period,' * equal} were left out.")

    def named(self, control: str) -> str:
        """Find the control group, and warn of pages that it shares."""
        name = self.chosen.group_named(control)
        if name is None or len(self.names) == 1:
            raise UsageError(
                f"the control must be `{YEAR_BEFORE}` or one of several groups; the groups are {', '.join(self.names)}"
            )
        for other, pages in self._groups.items():
            if other != name and (shared := np.intersect1d(pages, self._groups[name])).size:
                self._wiki.reporter.warn(f"in both {other} and its control: {self._titles(shared)}")
        return name

    def read(self, periods: Sequence[list[date]]) -> Views:
        """Read each group's parts. A group without a page that existed by a period's last day gets NaN."""
        if self.equal:
            views, created, members = self.read_pages(periods)
        else:
            created, members = self._members(periods)
            views = [self.chosen.selection.counts.views(days, rows=sums_of(members)).T for days in periods]

        def parts(own: Array, group: int, last: date) -> Array:
            if not (created[members[group]] <= np.datetime64(last)).any():
                return np.full((len(own), 1), np.nan)
            return own[:, members[group] if self.equal else [group]]

        groups = range(len(members))
        return [[parts(own, group, days[-1]) for group in groups] for own, days in zip(views, periods, strict=True)]

    def read_pages(self, periods: Sequence[list[date]]) -> tuple[list[Array], Array, list[Array]]:
        """Give each period's views by day and page, the pages' creation days, and those that count in each group."""
        pages = sum(map(len, self._groups.values()))
        self._wiki.require_memory(pages, pages * sum(map(len, periods)) * _BYTES_A_DAY)
        views = [self.chosen.selection.counts.views(days).T for days in periods]
        is_read = np.all([own.any(axis=0) for own in views], axis=0) if self.equal else True
        return views, *self._members(periods, is_read)

    def _members(self, periods: Sequence[list[date]], is_read: Array | bool = True) -> tuple[Array, list[Array]]:
        """Give the pages' creation days, and the pages that count in each group."""
        days = sorted(set().union(*periods))
        created = self.chosen.selection.counts.creation_days(days)
        if (is_late := created > np.datetime64(days[0])).any():
            fate = "and so left out" if self._needs_all_days else "which inflates their group's rise"
            self._wiki.reporter.warn(f"not yet created on {days[0]}, {fate}: {self._titles(np.flatnonzero(is_late))}")
        is_early = ~(is_late & self._needs_all_days)
        counts_in = is_early & is_read
        if len(unread := np.flatnonzero(is_early & ~counts_in)):
            self._wiki.reporter.warn(f"without views in a period, and so left out: {self._titles(unread)}")
        return created, [np.array(pages, np.int64)[counts_in[pages]] for pages in self._groups.values()]

    def columns(self, views: Views, _windows: Windows, _pages: int) -> dict[str, Any]:
        sizes = [len(pages) for pages in self._groups.values()]
        return {"group": self.names, **changes(*levels(views)), "pages": sizes}

    def _titles(self, pages: Array) -> str:
        selection = self.chosen.selection
        return some_of([selection.titles[row] for row in np.flatnonzero(np.isin(selection.page_numbers, pages))])


class Themes:
    """All themes."""

    method: Sequence[str] = ()

    def __init__(self, wiki: StoredWiki) -> None:
        self._wiki, self._workspace = wiki, wiki.workspace
        self.names = wiki.workspace.weights.themes_and_other

    def named(self, control: str) -> str:
        return self._workspace.weights.theme_named(control)

    def read(self, periods: Sequence[list[date]]) -> Views:
        series, weights = SeriesStore(self._workspace), self._workspace.weights
        return [list(series.read(days).theme_views(weights).T[:, :, None]) for days in periods]

    def columns(self, views: Views, windows: Windows, pages: int) -> dict[str, Any]:
        """Give a row for each theme, naming the `pages` that moved most in the direction that it did."""
        earlier, recent = levels(views)
        columns = {
            "theme": self.names,
            **changes(earlier, recent),
            "earlier_share": ratio(earlier, earlier.sum()),
            "recent_share": ratio(recent, recent.sum()),
        }
        if pages:
            named = [
                mover_rows(find_movers(self._wiki, windows.earlier, windows.recent, pages, falling=fell, theme=theme))
                for theme, fell in zip(self.names, (recent < earlier).tolist(), strict=True)
            ]
            columns["pages"] = pa.array(
                [" | ".join(page["title"] for page in own) or None for own in named], pa.string()
            )
            if flagged := dict.fromkeys(page["title"] for own in named for page in own if page["flag"]):
                self._wiki.reporter.warn(f"likely bot traffic among the pages named: {some_of(list(flagged))}")
        return columns


def mover_rows(found: Movers) -> list[dict[str, Any]]:
    """Give a row for each page that moved, in weighted views."""
    pages = found.pages
    weights = np.ones(len(pages.titles)) if pages.weights is None else pages.weights
    columns = {"title": pages.titles, "earlier": found.earlier * weights, "recent": found.recent * weights}
    page_ids = {} if pages.page_ids is None else {"page_id": pages.page_ids}
    return pa.table(columns | page_ids | {"weight": weights, "flag": found.flags}).to_pylist()
