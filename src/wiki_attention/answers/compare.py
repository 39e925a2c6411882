"""Themes, groups of pages or the pages that moved most in two periods, also against a control.

All is in mean views a day, so that the periods' lengths and gaps do not matter.
"""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Annotated, Any

import numpy as np
import pyarrow as pa

from wiki_attention.base.arguments import Names, at_least
from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import Period, describe_days
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import ARGUMENT, Option
from wiki_attention.base.wording import counted, date_span, some_of
from wiki_attention.counts.answer import Answer, End, Start
from wiki_attention.counts.days import describe_span, period_days, require_days
from wiki_attention.counts.movers import Movers
from wiki_attention.counts.movers import movers as find_movers
from wiki_attention.counts.pages import Pages
from wiki_attention.counts.wiki import Wiki
from wiki_attention.series.membership import OTHER_PAGES
from wiki_attention.series.sums import SeriesStore
from wiki_attention.statistics.effects import INTERVAL_METHOD, LEAST_DAYS, LEVEL, PeriodViews, difference_in_differences
from wiki_attention.stored.wiki import StoredWiki
from wiki_attention.themes.theme_file import OTHER

YEAR = timedelta(weeks=52)
YEAR_BEFORE = "year"  # The control that is each series' own past.

Windows = Sequence[list[date]]  # The earlier days, then the recent ones.


def compare(
    wiki: Wiki,
    period: Annotated[Period | None, Option("The first period, or the only one.", flag=ARGUMENT)] = None,
    later: Annotated[Period | None, Option("The other period.", flag=ARGUMENT)] = None,
    *,
    control: Annotated[
        str | None,
        Option(
            "Set the change against the year before's, or this theme's or group's, with a 95% interval.",
            "year|THEME|GROUP",
        ),
    ] = None,
    named: Pages,
    theme: Annotated[str | None, Option("List this theme's rising and falling pages instead.", "THEME")] = None,
    movers: Annotated[
        bool, Option("List the whole wiki's rising and falling pages instead. Online, that is the default.")
    ] = False,
    pages: Annotated[
        int | None, Option("Pages to name: by default 3, or 10 rising and 10 falling ones.", least=0)
    ] = None,
    start: Start = None,
    end: End = None,
) -> Answer:
    """Compare each theme's mean daily views in two periods, with the pages that moved it most.

    A period is a day, a month, a year or FIRST..LAST. A lone one is set against the same weekdays 52 weeks before.
    If pages are named, the rows are their groups. Online there are no themes, so name pages or get those that moved.
    """
    has_themes = isinstance(wiki, StoredWiki)
    if theme and not has_themes:
        raise UsageError("the web APIs know nothing of themes; list a theme's pages from a store, without --online")
    if control and not (named or has_themes):
        raise UsageError("online, a control needs named pages, as the web APIs know nothing of themes")
    lists_pages = bool(movers or theme or not (named or has_themes))
    count = (10 if lists_pages else 3) if pages is None else pages
    at_least(int(lists_pages), pages=count)
    if lists_pages and (named or control):
        asked_for = "`theme` lists one theme's pages" if theme else "`movers` lists the whole wiki's pages"
        raise UsageError(f"{asked_for}, and goes with neither chosen pages nor a control")
    if named.exclude_title and not (named or lists_pages):
        raise UsageError("a page is excluded from named pages or from movers; for themes, list it in the theme file")
    by_year = control is not None and control.casefold() == YEAR_BEFORE
    asked, windows = _windows(wiki, period_days(wiki, period, start, end), later, control, by_year)

    earlier, recent = (f"{date_span(days[0], days[-1])} ({counted(len(days), 'day')})" for days in windows)
    notes, warnings = ["Mean views a day. Earlier: {}. Recent: {}.".format(*map(describe_span, windows))], []
    if lists_pages:
        table, method = _moved_pages(wiki, windows, theme, count, named.exclude_title)
        method.insert(0, f"Articles were ranked by their mean daily views from {recent}, minus those from {earlier}.")
    else:
        subjects = (
            _Themes(wiki, windows) if isinstance(wiki, StoredWiki) and not named else _Groups(wiki, windows, named)
        )
        control = subjects.named(control) if control and not by_year else None
        method = [*subjects.method, f"We took the ratio of mean daily views from {recent} to those from {earlier}."]
        columns = subjects.columns(count)
        if control or by_year:
            columns |= _effects(subjects, windows, control)
            against = f"“{control}”" if control else "the same weekdays 52 weeks earlier"
            notes.append(
                f"`effect` is `ratio` over that of {against}, so 1 is none; "
                f"`low` to `high` is its {LEVEL:.0%} interval."
            )
            method += [
                "The effect is a difference in differences on a log scale: that ratio, divided by the same ratio for "
                f"{against}.",
                INTERVAL_METHOD,
            ]
            if min(map(len, windows)) < LEAST_DAYS:
                warnings.append(f"there is no interval, as that needs {LEAST_DAYS} complete days in each period")
        table = pa.table(columns).select(sorted(columns, key="pages".__eq__))
    periods = [{"first": days[0], "last": days[-1], "count": len(days)} for days in windows]
    facts = {"periods": periods, "control": control}
    return Answer(table, sorted(set(asked)), "pages" if named else "themes", method, notes, warnings, facts=facts)


def _windows(
    wiki: Wiki, days: list[date], later: Period | None, control: str | None, by_year: bool
) -> tuple[list[date], Windows]:
    """Give all the days that the question touches, and the complete ones that stand for each period."""
    if later is None and by_year:
        raise UsageError("a control of `year` needs two periods: one before the change, and one after it")
    earlier, recent = (_year_before(days), days) if later is None else sorted([days, period_days(wiki, later)])
    if control and earlier[-1] >= recent[0]:
        raise UsageError("against a control, the two periods must not overlap")
    if by_year and not set(earlier).isdisjoint(_year_before(recent)):
        raise UsageError(
            "the earlier period holds days that are 52 weeks before the later one, so they would be their own "
            "control. Take periods within one year, or another control."
        )
    asked = [*earlier, *recent]
    if later is None:
        paired = _with_partners(wiki, recent)
        return asked, [_year_before(paired), paired]
    if by_year:
        return _year_before(asked) + asked, [_with_partners(wiki, each) for each in (earlier, recent)]
    return asked, [require_days(wiki, each) for each in (earlier, recent)]


def _year_before(days: list[date]) -> list[date]:
    return [day - YEAR for day in days]


def _with_partners(wiki: Wiki, days: list[date]) -> list[date]:
    """Keep the days that are complete both then and 52 weeks earlier."""
    earlier = set(require_days(wiki, _year_before(days)))
    stored = require_days(wiki, days)
    recent = [day for day in stored if day - YEAR in earlier]
    if not recent:
        raise UsageError(f"no day of {describe_days(days)} is complete both then and 52 weeks earlier")
    if 2 * len(recent) < len(stored):
        raise UsageError(
            f"only {len(recent):,} of these {len(stored):,} days have a complete day 52 weeks earlier, too few to "
            f"stand for the period. Read the year before, or compare {recent[0]}..{recent[-1]}."
        )
    return recent


def _effects(subjects: "_Themes | _Groups", windows: Windows, control: str | None) -> dict[str, pa.Array]:
    """Give the columns of a difference in differences, against the named series or else the year before."""
    periods = [
        PeriodViews(
            views,
            views[:, [subjects.names.index(control)]] if control else subjects.read(_year_before(days)),
            np.array([day.toordinal() for day in days]),
        )
        for days, views in zip(windows, subjects.views, strict=True)
    ]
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

    def __init__(self, wiki: Wiki, windows: Windows, pages: Pages) -> None:
        self._reporter, self._chosen = wiki.reporter, wiki.choose(pages)
        self._members = {name: set(rows) for name, rows in self._chosen.groups.items()}
        self.names, self.method = list(self._members), self._chosen.method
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
                self._reporter.warn(f"in both {other} and its control: {self._titles(shared)}")
        return name

    def read(self, days: list[date]) -> Array:
        """Sum each group's pages by day. A group without a page that existed by the last day gets NaN."""
        views = self._chosen.selection.counts.views(days)
        created = self._chosen.selection.counts.creation_days(days)
        if late := set(np.flatnonzero(created > np.datetime64(days[0])).tolist()) & set().union(
            *self._members.values()
        ):
            self._reporter.warn(
                f"not yet created on {days[0]}, which inflates their group's rise: {self._titles(late)}"
            )
        existing = [[row for row in rows if created[row] <= np.datetime64(days[-1])] for rows in self._members.values()]
        sums = [views[rows].sum(axis=0) if rows else np.full(len(days), np.nan) for rows in existing]
        return np.column_stack(sums)

    def columns(self, _: int) -> dict[str, Any]:
        changes = {name: pa.array(values, from_pandas=True) for name, values in _changes(self.views).items()}
        return {"group": self.names, **changes, "pages": [len(rows) for rows in self._members.values()]}

    def _titles(self, rows: set[int]) -> str:
        selection = self._chosen.selection
        return some_of(
            [title for title, row in zip(selection.titles, selection.page_numbers, strict=True) if row in rows]
        )


class _Themes:
    """All themes. `views` has an array for each period, by day and theme."""

    method: Sequence[str] = ()

    def __init__(self, wiki: StoredWiki, windows: Windows) -> None:
        self._wiki, self._workspace, self._windows = wiki, wiki.workspace, windows
        self.names = [*wiki.workspace.weights.themes, OTHER]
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
            changes = zip(self.names, self._recent - self._earlier, strict=True)
            earlier, recent = self._windows
            named = [
                _rows(find_movers(self._wiki, earlier, recent, pages, falling=change < 0, theme=theme))
                for theme, change in changes
            ]
            columns["pages"] = pa.array(
                [" | ".join(page["title"] for page in own) or None for own in named], pa.string()
            )
            if flagged := dict.fromkeys(page["title"] for own in named for page in own if page["flag"]):
                self._wiki.reporter.warn(f"likely bot traffic among the pages named: {some_of(list(flagged))}")
        return columns


def _moved_pages(
    wiki: Wiki, windows: Windows, theme: str | None, count: int, excluded: Names
) -> tuple[pa.Table, list[str]]:
    """Give the risers, the fallers and a remainder, which add up to the wiki or, in weighted views, to a theme."""
    if theme and isinstance(wiki, StoredWiki):
        themes = _Themes(wiki, windows)
        wholes = [views[:, themes.names.index(themes.named(theme))].mean() for views in themes.views]
    else:
        wholes = [np.mean(list(map(wiki.views.total, days))) for days in windows]
    found = [
        find_movers(wiki, windows[0], windows[1], count, falling=falling, theme=theme, excluded=excluded)
        for falling in (False, True)
    ]
    rows = [row for each in found for row in _rows(each)]
    rest = {
        name: whole - sum(row[name] for row in rows) for name, whole in zip(("earlier", "recent"), wholes, strict=True)
    }
    rows = [row | {"change": row["recent"] - row["earlier"]} for row in [*rows, {"title": OTHER_PAGES, **rest}]]
    return pa.Table.from_pylist(rows, _PAGES).drop_columns([] if theme else ["weight"]), found[0].method


def _rows(found: Movers) -> list[dict[str, Any]]:
    pages = found.pages
    weights = np.ones(len(pages.titles)) if pages.weights is None else pages.weights
    columns = {"title": pages.titles, "earlier": found.earlier * weights, "recent": found.recent * weights}
    page_ids = {} if pages.page_ids is None else {"page_id": pages.page_ids}
    return pa.table(columns | page_ids | {"weight": weights, "flag": found.flags}).to_pylist()


_PAGES = pa.schema(
    {
        "title": pa.string(),
        **dict.fromkeys(("earlier", "recent", "change", "weight"), pa.float64()),
        "page_id": pa.int64(),
        "flag": pa.string(),
    }
)
