"""`compare`: themes or groups of pages in two periods, alone or against a control.

All is in mean views a day, so that the periods' lengths and gaps do not matter.
"""

from collections.abc import Sequence, Sized
from datetime import date, timedelta
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from wiki_attention.base.arguments import Names, at_least, listed
from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import DateLike, Period, describe_days
from wiki_attention.base.errors import UsageError
from wiki_attention.counts.articles.reading import window_totals
from wiki_attention.counts.days import describe_span, period_days, report_caveats, require_days
from wiki_attention.counts.effects import LEAST_DAYS, LEVEL, PeriodViews, difference_in_differences
from wiki_attention.counts.membership import OTHER_PAGES, leading_members
from wiki_attention.counts.series import SeriesStore
from wiki_attention.themes.theme_file import OTHER
from wiki_attention.themes.walk import WHOLE
from wiki_attention.workspace import Workspace

YEAR = timedelta(weeks=52)
YEAR_BEFORE = "year"  # The control that is each series' own past.

Windows = Sequence[list[date]]  # The earlier days, then the recent ones.


def compare(
    workspace: Workspace,
    period: Period | None,
    later: Period | None,
    *,
    theme: str | None,
    pages: int | None,
    start: DateLike | None,
    end: DateLike | None,
    control: str | None = None,
    titles: Names = (),
    **chosen: Any,
) -> pa.Table:
    """Answer `Project.compare`."""
    count = (10 if theme else 3) if pages is None else pages
    at_least(1 if theme else 0, pages=count)
    titles = listed(titles)
    of_pages = bool(titles) or any(len(value) if isinstance(value, Sized) else value for value in chosen.values())
    if theme and (of_pages or control):
        raise UsageError("`theme` lists one theme's pages, and goes with neither chosen pages nor a control")
    by_year = control is not None and control.casefold() == YEAR_BEFORE
    theme = theme and workspace.weights.theme_named(theme)
    asked, windows = _windows(workspace, period_days(workspace, period, start, end), later, control, by_year)
    subjects = _Groups(workspace, windows, titles, chosen) if of_pages else _Themes(workspace, windows)
    control = subjects.named(control) if control and not by_year else None

    report_caveats(workspace, sorted(set(asked)))
    earlier, recent = map(describe_span, windows)
    workspace.reporter.note(f"Mean views a day. Earlier: {earlier}. Recent: {recent}.")
    workspace.reporter.record(
        periods=[{"first": days[0], "last": days[-1], "count": len(days)} for days in windows], control=control
    )
    if isinstance(subjects, _Themes) and theme:
        return subjects.pages(theme, count)
    columns = subjects.columns(count)
    if control or by_year:
        columns |= _effects(workspace, subjects, windows, control)
    last = {"pages": columns.pop("pages")} if "pages" in columns else {}
    return pa.table(columns | last)


def _windows(
    workspace: Workspace, days: list[date], later: Period | None, control: str | None, by_year: bool
) -> tuple[list[date], Windows]:
    """Give all the days that the question touches, and the complete ones that stand for each period."""
    if later is None and by_year:
        raise UsageError("a control of `year` needs two periods: one before the change, and one after it")
    earlier, recent = (_year_before(days), days) if later is None else sorted([days, period_days(workspace, later)])
    if control and earlier[-1] >= recent[0]:
        raise UsageError("against a control, the two periods must not overlap")
    if by_year and not set(earlier).isdisjoint(_year_before(recent)):
        raise UsageError(
            "the earlier period holds days that are 52 weeks before the later one, so they would be their own "
            "control. Take periods within one year, or another control."
        )
    asked = [*earlier, *recent]
    if later is None:
        paired = _with_partners(workspace, recent)
        return asked, [_year_before(paired), paired]
    if by_year:
        return _year_before(asked) + asked, [_with_partners(workspace, each) for each in (earlier, recent)]
    return asked, [require_days(workspace, each) for each in (earlier, recent)]


def _year_before(days: list[date]) -> list[date]:
    return [day - YEAR for day in days]


def _with_partners(workspace: Workspace, days: list[date]) -> list[date]:
    """Keep the days that are complete both then and 52 weeks earlier."""
    earlier = set(require_days(workspace, _year_before(days)))
    stored = require_days(workspace, days)
    recent = [day for day in stored if day - YEAR in earlier]
    if not recent:
        raise UsageError(f"no day of {describe_days(days)} is complete both then and 52 weeks earlier")
    if 2 * len(recent) < len(stored):
        raise UsageError(
            f"only {len(recent):,} of these {len(stored):,} days have a complete day 52 weeks earlier, too few to "
            f"stand for the period. Read the year before, or compare {recent[0]}..{recent[-1]}."
        )
    return recent


def _effects(
    workspace: Workspace, subjects: "_Themes | _Groups", windows: Windows, control: str | None
) -> dict[str, pa.Array]:
    """Give the columns of a difference in differences, against the named series or else the year before."""
    periods = [
        PeriodViews(
            views,
            views[:, [subjects.names.index(control)]] if control else subjects.read(_year_before(days)),
            np.array([day.toordinal() for day in days]),
        )
        for days, views in zip(windows, subjects.views, strict=True)
    ]
    workspace.reporter.note(
        f"`effect` is `ratio` over that of {control or 'the same weekdays 52 weeks before'}, so 1 is none; "
        f"`low` to `high` is its {LEVEL:.0%} interval."
    )
    if min(map(len, windows)) < LEAST_DAYS:
        workspace.reporter.warn(f"there is no interval, as that needs {LEAST_DAYS} complete days in each period")
    is_control = np.array([name == control for name in subjects.names])
    found = difference_in_differences(*periods)
    return {name: _finite(np.where(is_control, np.nan, values)) for name, values in found._asdict().items()}


def _changes(views: Sequence[Array]) -> dict[str, Any]:
    earlier, recent = (in_period.mean(axis=0) for in_period in views)
    return {"earlier": earlier, "recent": recent, "change": recent - earlier, "ratio": _ratio(recent, earlier)}


def _ratio(part: Array, whole: Array) -> pa.Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        return _finite(part / whole)


def _finite(values: Array) -> pa.Array:
    return pa.array(values, mask=~np.isfinite(values))


class _Groups:
    """Groups of chosen pages. `views` has an array for each period, by day and group."""

    def __init__(self, workspace: Workspace, windows: Windows, titles: Names, pages: dict[str, Any]) -> None:
        from wiki_attention.counts.pages.groups import group_members
        from wiki_attention.counts.pages.request import page_request

        self._workspace = workspace
        self._chosen = page_request(titles, workspace.reporter, **pages).resolve(workspace)
        self._members = group_members(self._chosen)
        self.names = list(self._members)
        self.views = [self.read(days) for days in windows]

    def named(self, control: str) -> str:
        """Find the control group, however its name is capitalised, and warn of pages that it shares."""
        spellings = {name.replace("_", " ").casefold(): name for name in self.names}
        name = spellings.get(control.replace("_", " ").casefold())
        if name is None or len(self.names) == 1:
            raise UsageError(
                f"the control must be `{YEAR_BEFORE}` or one of several groups; the groups are {', '.join(self.names)}"
            )
        for other, rows in self._members.items():
            if other != name and (shared := rows & self._members[name]):
                self._workspace.reporter.warn(f"in both {other} and its control: {self._titles(shared)}")
        return name

    def read(self, days: list[date]) -> Array:
        """Sum each group's pages by day. A group without a page that existed by the last day gets NaN."""
        views = self._chosen.selection.counts.views(days)
        created = self._chosen.selection.counts.creation_days(days)
        if late := set(np.flatnonzero(created > np.datetime64(days[0])).tolist()) & set().union(
            *self._members.values()
        ):
            self._workspace.reporter.warn(
                f"not yet created on {days[0]}, which inflates their group's rise: {self._titles(late)}"
            )
        existing = [[row for row in rows if created[row] <= np.datetime64(days[-1])] for rows in self._members.values()]
        sums = [views[rows].sum(axis=0) if rows else np.full(len(days), np.nan) for rows in existing]
        return np.column_stack(sums)

    def columns(self, _: int) -> dict[str, Any]:
        changes = {name: pa.array(values, from_pandas=True) for name, values in _changes(self.views).items()}
        return {"group": self.names, **changes, "pages": [len(rows) for rows in self._members.values()]}

    def _titles(self, rows: set[int]) -> str:
        from wiki_attention.counts.pages.selection import some_of

        selection = self._chosen.selection
        return some_of(
            [title for title, row in zip(selection.titles, selection.page_numbers, strict=True) if row in rows]
        )


class _Themes:
    """All themes. `views` has an array for each period, by day and theme."""

    def __init__(self, workspace: Workspace, windows: Windows) -> None:
        self._workspace, self._windows = workspace, windows
        self.names = [*workspace.weights.themes, OTHER]
        self.views = [self.read(days) for days in windows]
        self._earlier, self._recent = (views.mean(axis=0) for views in self.views)

    def named(self, control: str) -> str:
        return self._workspace.weights.theme_named(control)

    def read(self, days: list[date]) -> Array:
        return SeriesStore(self._workspace).read(days).theme_views(self._workspace.weights)

    def columns(self, pages: int) -> dict[str, Any]:
        """Give a row for each theme, naming the `pages` that moved most in the direction that it did."""
        columns = {
            "theme": self.names,
            **_changes(self.views),
            "earlier_share": _ratio(self._earlier, self._earlier.sum()),
            "recent_share": _ratio(self._recent, self._recent.sum()),
        }
        if pages:
            names = [
                " | ".join(page["title"] for page in self._movers(theme, 1 if change >= 0 else -1, pages)) or None
                for theme, change in zip(self.names, self._recent - self._earlier, strict=True)
            ]
            columns["pages"] = pa.array(names, pa.string())
        return columns

    def pages(self, theme: str, count: int) -> pa.Table:
        """Give a theme's risers, its fallers and a remainder, in weighted views: the rows add up to the theme."""
        rows, column = [*self._movers(theme, 1, count), *self._movers(theme, -1, count)], self.names.index(theme)
        earlier = self._earlier[column] - sum(row["earlier"] for row in rows)
        recent = self._recent[column] - sum(row["recent"] for row in rows)
        rows.append({"title": OTHER_PAGES, "earlier": earlier, "recent": recent})
        return pa.Table.from_pylist([row | {"change": row["recent"] - row["earlier"]} for row in rows], _PAGES)

    @cached_property
    def _totals(self) -> tuple[Array, Array, dict[int, Array]]:
        """Each article's views in both windows, and whole numbers in proportion to its rise and to its fall."""
        earlier, recent = (window_totals(self._workspace, days) for days in self._windows)
        rise = recent * len(self._windows[0]) - earlier * len(self._windows[1])
        return earlier, recent, {1: rise, -1: -rise}

    def _movers(self, theme: str, sign: int, count: int) -> list[dict[str, Any]]:
        workspace, (earlier, recent, scores) = self._workspace, self._totals
        members = leading_members(workspace, workspace.weights.seeds_of(theme), scores[sign], count)
        pages, weights = workspace.snapshot.articles.take(members.articles), members.weights / WHOLE
        columns = {
            "title": pages["title"],
            "earlier": earlier[members.articles] * weights / len(self._windows[0]),
            "recent": recent[members.articles] * weights / len(self._windows[1]),
            "weight": weights,
            "page_id": pages["page_id"],
        }
        return pa.table(columns).to_pylist()


_PAGES = pa.schema(
    {
        "title": pa.string(),
        **dict.fromkeys(("earlier", "recent", "change", "weight"), pa.float64()),
        "page_id": pa.int64(),
    }
)
