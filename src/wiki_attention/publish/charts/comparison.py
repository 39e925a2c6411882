"""The pictures of `compare`: changes with their intervals, the weeks of a trend, and the pages that moved."""

from typing import Any

import numpy as np
import pyarrow.compute as pc

from wiki_attention.base.errors import UsageError
from wiki_attention.base.wording import date_span, long_date, rounded
from wiki_attention.publish.charts.chart import float_column
from wiki_attention.publish.charts.flags import Flag
from wiki_attention.publish.charts.lines import MOST_PANELS, Line, Panel, line_page
from wiki_attention.publish.charts.page import INK, MUTED, PALETTE, Page, strong
from wiki_attention.publish.charts.ranked import FALL, RISE, RowChart
from wiki_attention.publish.charts.rows import MOST_ROWS, Bar, Dot, bar_page, dot_page
from wiki_attention.publish.charts.scales import Scales
from wiki_attention.publish.charts.text import change, factor, label, short_number
from wiki_attention.series.membership import OTHER_PAGES
from wiki_attention.statistics.intervals import LEVEL

_PLACEBO = ("placebo", "placebo_low", "placebo_high")
_ESTIMATES = {
    "Step": ("effect", "low", "high"),
    "Slope a year": ("trend", "trend_low", "trend_high"),
    "Placebo step": _PLACEBO,
    "Placebo slope": ("placebo_trend", "placebo_trend_low", "placebo_trend_high"),
}


class ComparisonChart(RowChart):
    def compare(self) -> Page:
        self._dates, columns = "", self._table.column_names
        self._require_counts("recent")
        self._remarks += ["Each page of a group counts alike."] * self._asked["equal_weights"]
        if "contribution" in columns:
            return self._contributions()
        if "title" in columns:
            return self._movers()
        return self._trend() if "trend" in columns else self._ratios()

    def _ratios(self) -> Page:
        key, control = self._table.column_names[0], self._record.get("control")
        value = "effect" if self._against else "ratio"
        self._table = self._table.filter(pc.not_equal(self._table[key], control or "")).sort_by([(value, "descending")])
        title, has_placebo = f"Change in daily views, by {key}", "placebo" in self._table.column_names
        if self._against:
            title = f"Change in daily views, beyond that of {self._against}"
            self._remarks.append(f"Dots are differences in differences; lines are {LEVEL:.0%} intervals.")
        if has_placebo:
            self._remarks.append(f"The placebo is the same for {self._periods('placebo_periods')}.")
        names, dots = [], []
        for row in self._rows(MOST_ROWS // (1 + has_placebo)):
            names += [self._row_name(row, key), *["(placebo)"] * has_placebo]
            dots.append(Dot(strong(self._colour(row)), row[value], row.get("low"), row.get("high")))
            dots += [Dot(PALETTE["other"], *map(row.get, _PLACEBO))] * has_placebo
        return dot_page(self._sheet(title, self._periods()), names, dots)

    def _trend(self) -> Page:
        """Draw the weeks of each theme or group, with the line of each period and the earlier line carried on."""
        key, every, boundary = self._table.column_names[0], self._record["weeks"], self._record["boundary"]
        if not every:
            raise UsageError("no trend could be fitted, so there is no chart to draw")
        rows = {(row.get("project", self._record["project"]), row[key]): row for row in self._table.to_pylist()}
        panels = [
            Panel(self._row_name(row, key), _trend_lines(weeks, boundary), remarks=_estimates(row))
            for weeks in every[:MOST_PANELS]
            for row in [rows[weeks["project"], weeks["name"]]]
        ]
        self._remarks.append(f"The step is on {long_date(boundary)}. In brackets are {LEVEL:.0%} intervals.")
        self._remarks += ["Each panel has its own scale."] * (len(panels) > 1)
        if len(every) > len(panels):
            self._remarks.append(f"The first {len(panels)} of {len(every):,} are shown.")
        if "placebo_periods" in self._record:
            self._remarks.append(f"The placebo is the same for {self._periods('placebo_periods')}.")
        earlier, recent = self._record["periods"]
        first, last, step = map(np.datetime64, (earlier["first"], recent["last"], boundary))
        flags = self._marks(first, last) + [flag for flag in self._breaks() if first <= flag.last]
        flags += [Flag("step", "", step, step)]
        self._dates = date_span(earlier["first"], recent["last"])
        unit = f"Weekly views over those of {self._against}" if self._against else "Mean views a day, by week"
        title = f"The step and the change of trend{f', against {self._against}' * bool(self._against)}"
        sheet = self._sheet(title, f"{unit}, logarithmic scale", name_breaks=False)
        scales = Scales(factor if self._against else short_number, log=True, flags=flags)
        return line_page(sheet, panels, scales, key=list({line.name: line for line in panels[0].lines}.values())[::-1])

    def _movers(self) -> Page:
        """Draw the pages that changed most. The sum of all others would dwarf them, so it is a remark."""
        is_rest = pc.equal(self._table["title"], OTHER_PAGES)
        rest, self._table = self._table.filter(is_rest)["change"].to_pylist(), self._table.filter(pc.invert(is_rest))
        rows = self._largest("change", 2 * MOST_ROWS)
        if len(rest) == 1:
            verb = "lost" if rest[0] < 0 else "gained"
            self._remarks.append(f"The pages that the table does not list {verb} {rounded(abs(rest[0]))} views a day.")
        unit = f"Change in {'weighted ' * bool(self._within)}views a day, {self._periods()}"
        return self._changes(f"The articles that rose and fell most{self._within}", unit, rows, "change")

    def _contributions(self) -> Page:
        self._remarks.append("A bar shows how much higher or lower the estimate is with the page than without it.")
        rows, has_groups = self._largest("contribution", MOST_ROWS), len(self._table["group"].unique()) > 1

        def bar(row: dict[str, Any], name: str, remark: str = "") -> Bar:
            share = row[name] or 0
            return Bar(share, FALL if share < 0 else RISE, remark, f"{share:+z.1%}".replace("-", "−"))

        columns = {"": [bar(row, "contribution", label(row["group"]) * has_groups) for row in rows]}
        if "trend_contribution" in self._table.column_names:
            columns = {"Step": columns[""], "Slope a year": [bar(row, "trend_contribution") for row in rows]}
        title = f"The pages behind the change{f', against {self._against}' * bool(self._against)}"
        return bar_page(self._sheet(title, self._periods()), list(map(self._row_name, rows)), columns)

    def _largest(self, column: str, most: int) -> list[dict[str, Any]]:
        """Give the rows whose values are furthest from zero, the highest first."""
        self._table = self._table.filter(self._table[column].is_valid())
        if not len(self._table):
            raise UsageError(f"no page has a {column}, so there is no chart to draw")
        self._table = self._table.take(np.argsort(-np.abs(float_column(self._table, column)), kind="stable"))
        return sorted(self._rows(most, "largest"), key=lambda row: -row[column])

    def _periods(self, key: str = "periods") -> str:
        return " against ".join(date_span(each["first"], each["last"]) for each in self._record[key][::-1])

    @property
    def _against(self) -> str:
        control = self._record.get("control")
        return f"“{label(control)}”" if control else "the year before" * bool(self._asked["control"])


def _trend_lines(weeks: dict[str, Any], boundary: str) -> list[Line]:
    """Give the lines of one panel, the uppermost first. A week stands at its middle, and one left out is a gap."""
    x = np.array(weeks["first_days"], "datetime64[D]") + 3
    observed, fitted, expected = (np.array(weeks[name], float) for name in ("observed", "fitted", "expected"))
    later, gaps = int(x.searchsorted(np.datetime64(boundary))), np.flatnonzero(np.diff(x).astype(int) > 7) + 1
    return [
        Line("Earlier trend, carried on", INK, x[later - 1 :], expected[later - 1 :], dashed=True),
        *(Line("Fitted trend", RISE, x[own], fitted[own], width=1.8) for own in (slice(later), slice(later, None))),
        Line("Weeks", MUTED, np.insert(x, gaps, x[gaps] - 1), np.insert(observed, gaps, np.nan), width=0.7),
    ]


def _estimates(row: dict[str, Any]) -> list[str]:
    return [
        f"{name} {change(value)}" + (f" ({change(low or 0)} to {change(high)})" if high else "")
        for name, columns in _ESTIMATES.items()
        for value, low, high in [map(row.get, columns)]
        if value
    ]
