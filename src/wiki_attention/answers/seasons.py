"""The pages or themes that follow the year, with strength, peak and amplitude.

For a chart, the record's `profiles` has an item for each of the first 30 rows that have a strength: its `name`,
`project`, `strength`, `peak` and `amplitude`, its `typical` year, and each of its calendar `years`. A year is a list of
52 weeks from 1 January, each as a factor of the trend and of any control's swing, or None without a count.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import Period
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import ARGUMENT, Option
from wiki_attention.base.wording import counted, some_of
from wiki_attention.counts.answer import Answer, End, Start
from wiki_attention.counts.columns import finite, plotted
from wiki_attention.counts.days import describe_span, period_range, range_days, require_days
from wiki_attention.counts.pages import Pages
from wiki_attention.counts.rankings import ROWS, NamedPages, RankedRows, check_named, leading_pages
from wiki_attention.counts.wiki import Wiki
from wiki_attention.series.sums import SeriesStore
from wiki_attention.statistics import seasons as seasonal
from wiki_attention.statistics.order import known_median
from wiki_attention.stored.wiki import StoredWiki

_CANDIDATES = 10_000
_PROFILES = 30
_BATCH_CELLS, _BYTES_A_CELL = 2**22, 40
_BYTES_A_CELL_OF_A_CONTROL = 4  # Its pages' weekly swings are all held at once.
_WHOLE_WIKI = "wiki"
_STRONG = 0.5


def seasons(
    wiki: Wiki,
    period: Annotated[Period | None, Option("Two years or more.", flag=ARGUMENT)] = None,
    *,
    pages: Pages,
    theme: Annotated[str | None, Option("Look among this theme's most-read articles.", "THEME")] = None,
    by_theme: Annotated[bool, Option("Give the themes' own seasons instead.")] = False,
    control: Annotated[
        str | None, Option("Take out the swings of the whole wiki, or of this theme or group.", "wiki|THEME|GROUP")
    ] = None,
    n: RankedRows = None,
    start: Start = None,
    end: End = None,
) -> Answer:
    """Rank pages by how closely their years repeat each other, with the day of their peak and their amplitude.

    The period is FIRST..LAST; by default all that there is. Unless pages are named, they are the 10,000 most read.
    """
    if by_theme and (pages or theme or pages.exclude_title):
        raise UsageError("`by_theme` gives a row for every theme, and goes with neither chosen pages nor a theme")
    check_named(wiki, pages, theme)
    if not pages and not isinstance(wiki, StoredWiki):
        raise UsageError("online, name the pages whose seasons you want, as each one takes a request")
    days = range_days(wiki, *period_range(period, start, end))
    used = require_days(wiki, days)
    if (used[-1] - used[0]).days + 1 < seasonal.LEAST_DAYS:
        raise UsageError(f"a season shows only in two years of counts or more, and these are of {describe_span(used)}")
    if by_theme:
        names, daily = _themes(wiki, used)
        swings, method = _control(wiki, used, control, None)
        found = _measured([daily], swings)
        order = np.argsort(-np.nan_to_num(found["strength"], nan=-1), kind="stable")[:n]
        table = pa.table({"theme": names, **_columns(found)}).take(order)
        shown = order[:_PROFILES]
        profiles = _profiles(wiki, used, [names[row] for row in shown], daily[shown], swings)
    else:
        named, method = _named(wiki, pages, theme, days, used)
        cells = len(named.counts) * len(used)
        tables = min(cells, _BATCH_CELLS) * _BYTES_A_CELL + cells * _BYTES_A_CELL_OF_A_CONTROL * bool(control)
        wiki.require_memory(len(named.counts), tables)
        swings, of_control = _control(wiki, used, control, named)
        method, found = method + of_control, _measured(_batches(named, range(len(named.counts)), used), swings)
        names = named.counts.titles.to_pylist()
        rows = named.ranked(np.nan_to_num(found["strength"], nan=-1), n or (None if pages else ROWS))
        table = rows.table(_columns({name: values[rows.pages] for name, values in found.items()})).drop_columns("rank")
        shown = rows.pages[np.argsort(-found["strength"][rows.pages], kind="stable")[:_PROFILES]]
        daily = np.concatenate(list(_batches(named, shown, used)))
        profiles = _profiles(wiki, used, [names[page] for page in shown], daily, swings)
    strength = found["strength"]
    measured = counted(np.isfinite(strength).sum(), "theme" if by_theme else "page")
    strong = np.sum(strength >= _STRONG)
    note = f"Seasons of {describe_span(used)}. Of {measured}, {strong:,} reached a strength of {_STRONG}."
    lacking = [names[row] for row in np.flatnonzero(np.isnan(strength))]
    warnings = [f"without two years of views, and so without a season: {some_of(lacking)}"] * bool(lacking)
    about: Literal["pages", "themes"] = "themes" if by_theme or theme else "pages"
    return Answer(table, days, about, [*method, *seasonal.METHOD], [note], warnings, plots={"profiles": profiles})


def _named(
    wiki: Wiki, pages: Pages, theme: str | None, days: list[date], used: list[date]
) -> tuple[NamedPages, list[str]]:
    """Give the pages that were named, or else the most read ones, and say which they are."""
    if pages:
        named = NamedPages(wiki, pages, days, used)
        return named, list(named.chosen.method)
    leaders = leading_pages(wiki, [(used, 1)], _CANDIDATES, theme, None, pages.exclude_title)
    if not len(leaders.titles):
        raise UsageError(f"no article was read in {describe_span(used)}")
    whose = f" of the theme “{wiki.theme_named(theme)}”" if theme else ""
    method = [f"We took the {counted(len(leaders.titles), 'most-read article')}{whose}.", *leaders.method]
    return NamedPages(wiki, Pages(leaders.titles.to_pylist()), days, used), method


def _batches(named: NamedPages, pages: Sequence[int] | Array, days: list[date]) -> Iterator[Array]:
    """Yield some pages' views as `by_year` lays them out, a few at a time. Days before a page was made are NaN."""
    for numbers in np.array_split(np.array(pages, np.int64), 1 + len(pages) * len(days) // _BATCH_CELLS):
        runs = named.counts.take(numbers).read(days, lambda _, daily: daily) if len(numbers) else ()
        views = np.concatenate([daily for _, daily in runs] or [np.empty((len(days), 0))], dtype=np.float32)
        views[np.arange(len(days))[:, None] < named.days_before[numbers]] = np.nan
        yield seasonal.by_year(views.T, days)


def _themes(wiki: Wiki, days: list[date]) -> tuple[list[str], Array]:
    assert isinstance(wiki, StoredWiki)
    weights = wiki.workspace.weights
    views = SeriesStore(wiki.workspace).read(days).theme_views(weights)
    return weights.themes_and_other, seasonal.by_year(views.T, days)


def _control(
    wiki: Wiki, days: list[date], control: str | None, named: NamedPages | None
) -> tuple[Array | None, list[str]]:
    """Give a control's swings by year and week, and its sentence. A group's are the median of its pages'."""
    if control is None:
        return None, []
    parts: Iterable[Array]
    if named and (group := named.chosen.group_named(control)):
        parts = _batches(named, named.chosen.groups[group], days)
        whose = f"the median page of the group “{group}”"
    elif control.casefold() == _WHOLE_WIKI:
        totals = np.array([list(map(wiki.views.total, days))])
        parts, whose = [seasonal.by_year(totals, days)], "the whole wiki"
    elif named and (len(groups := named.chosen.groups) > 1 or not isinstance(wiki, StoredWiki)):
        raise UsageError(f"the control must be `{_WHOLE_WIKI}` or one of the groups, which are {', '.join(groups)}")
    else:
        theme, (names, daily) = wiki.theme_named(control), _themes(wiki, days)
        parts, whose = [daily[[names.index(theme)]]], f"the theme “{theme}”"
    swings = np.concatenate([seasonal.swings_and_trend(daily)[0][np.nansum(daily, axis=(1, 2)) > 0] for daily in parts])
    if not len(swings):
        raise UsageError(f"the control {control} has no views in {describe_span(days)}")
    return known_median(swings, axis=0), [f"As a control, the weekly swings of {whose} were taken out of all others."]


def _measured(batches: Iterable[Array], control: Array | None) -> dict[str, Array]:
    """Give each measure by series."""
    parts = []
    for daily in batches:
        found, days = seasonal.seasons(daily, control), np.isfinite(daily).sum(axis=(1, 2))
        mean = np.nansum(daily, axis=(1, 2), dtype=np.float64) / np.where(days, days, np.nan)
        parts.append([found.strength, found.peak, found.amplitude, mean, found.years])
    return dict(zip(("strength", "peak", "amplitude", "mean", "years"), np.hstack(parts), strict=True))


def _columns(found: dict[str, Array]) -> dict[str, pa.Array]:
    labels = pa.array([f"{date(2001, 1, 1) + timedelta(day):%m-%d}" for day in range(seasonal.DAYS)])
    columns = {name: finite(values) for name, values in found.items()}
    return columns | {"peak": labels.take(columns["peak"].cast(pa.int64()))}


def _profiles(
    wiki: Wiki, days: list[date], names: Sequence[str], daily: Array, control: Array | None
) -> list[dict[str, Any]]:
    found = seasonal.seasons(daily, control)
    rows = pa.table(_columns({name: getattr(found, name) for name in ("strength", "peak", "amplitude")})).to_pylist()
    return [
        {
            "name": name,
            "project": wiki.project,
            **measures,
            "typical": plotted(typical),
            "years": dict(enumerate(map(plotted, factors), days[0].year)),
        }
        for name, measures, typical, factors in zip(names, rows, found.typical, found.factors, strict=True)
        if measures["strength"] is not None
    ]
