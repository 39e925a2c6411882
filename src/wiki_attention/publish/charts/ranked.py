"""The pictures of answers that list articles, themes or groups."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc

from wiki_attention.base.errors import UsageError
from wiki_attention.base.wording import counted, date_span
from wiki_attention.publish.charts.chart import Chart, float_column
from wiki_attention.publish.charts.page import (
    PALETTE,
    Page,
    label,
    strong,
    theme_colour,
)
from wiki_attention.publish.charts.rows import MOST_ROWS, Bar, Dot, bar_page, dot_page
from wiki_attention.series.membership import OTHER_PAGES
from wiki_attention.statistics.intervals import LEVEL
from wiki_attention.themes.theme_file import OTHER, spelling

_RISE, _FALL = PALETTE["lines"][:2]
_MOST_CAUSES = 15
_BOTS = "likely bots"


def _lack(row: dict[str, Any]) -> str:
    """Give a named page's status, unless its count is complete."""
    return "" if row.get("status", "complete") == "complete" else row["status"]


class ListChart(Chart):
    def top(self) -> Page:
        value, unit = "views", "Views"
        if is_named := "share" in self._table.column_names:
            self._require_counts("views")
        if self._within:
            value, unit = "weighted_views", "Views, weighted by each article's share in it"
        elif "project" in self._table.column_names and not is_named:
            value, unit = "per_million", "Views per million of each edition's"
            self._table = self._table.sort_by([(value, "descending")])
        rows = self._rows()
        bars = [
            Bar(
                row[value],
                theme_colour(row["theme"], self._themes) if row.get("theme") else _RISE,
                _BOTS if row.get("flag") else "" if self._within else label(row.get("theme") or _lack(row)),
            )
            for row in rows
        ]
        heading = f"The most-read {'of the chosen ' * is_named}articles{self._within}", self._subtitle(unit)
        return bar_page(heading, self._notes(), list(map(self._row_name, rows)), {"": bars})

    def trending(self) -> Page:
        title = f"The articles{self._within} that {'lost' if self._asked['falling'] else 'gained'} most views"
        if "status" in self._table.column_names:
            self._require_counts("trend")
            title = "The views that the chosen articles gained and lost"
        half = self._record["days"]["count"] // 2
        unit = f"Views in the last {counted(half, 'day')}, minus the {half:,} before"
        return self._changes(title, unit, self._rows(), "trend")

    def events(self) -> Page:
        rows = self._rows()
        bars = [
            Bar(
                row["excess"],
                theme_colour(row["theme"], self._themes),
                f"{row['peak']}, {_BOTS if row['flag'] else label(row['theme'], 26)}",
            )
            for row in rows
        ]
        heading = "The largest surges of attention", self._subtitle("Views above the baseline, with peak day and theme")
        return bar_page(heading, self._notes(), [label(row["title"] or row["theme"]) for row in rows], {"": bars})

    def explain(self) -> Page:
        by_volume = self._asked["by"] == "volume" or self._table["excess"].null_count == len(self._table)
        value = "weighted_views" if by_volume else "excess"
        sums: Counter[str] = Counter()  # A page has a row in each of its seeds.
        for row in self._table.to_pylist():
            if row["rank"]:
                sums[row.get("title") or row["seed"]] += row[value] or 0
        shown = sorted(sums.items(), key=lambda item: -abs(item[1]))[:_MOST_CAUSES]
        rest = np.nansum(float_column(self._table, value)) - sum(size for _, size in shown)
        flagged = {row["title"] for row in self._table.to_pylist() if row.get("flag")}
        rows = [{"title": name, value: size, "flag": name in flagged} for name, size in [*shown, ("(the rest)", rest)]]
        unit = "Weighted views" + " above or below the baseline" * (not by_volume)
        subject = self._theme(self._asked["theme"])
        is_theme = subject in map(label, [*self._themes, OTHER]) and not self._asked.get("story")
        if is_theme and self._asked["seeds"] and self._asked["pages"]:
            self._remarks.append("Bars hold the leading pages of the leading seeds, with their views in those seeds.")
        return self._changes(f"What was read in {'the story of ' * (not is_theme)}{subject}", unit, rows, value)

    def decay(self) -> Page:
        self._require_counts("peak_views")
        rows = self._rows()
        lifts = [Bar(row["lift"], _RISE, "no baseline" * (row["lift"] is None)) for row in rows]
        peaks = [Bar(row["peak_views"], _RISE, label(row["status"]) * (row["status"] != "complete")) for row in rows]
        columns: dict[str, Sequence[Bar]] = {
            "Peak views a day": peaks,
            "Times the baseline": lifts,
            "Half-life in days": [Bar(row["half_life"], _FALL) for row in rows],
        }
        after = f"In the {counted(self._asked['after'], 'day')} after each event"
        heading = "How high attention rose, and how fast it faded", self._subtitle(after)
        return bar_page(heading, self._notes(), [self._row_name(row, 34) for row in rows], columns)

    def compare(self) -> Page:
        periods = " against ".join(date_span(each["first"], each["last"]) for each in self._record["periods"][::-1])
        self._dates = ""
        self._require_counts("recent")
        if "title" in self._table.column_names:
            rows = sorted(self._rows(2 * MOST_ROWS + 1), key=lambda row: (row["title"] == OTHER_PAGES, -row["change"]))
            unit = f"Change in {'weighted ' * bool(self._within)}views a day, {periods}"
            return self._changes(f"The articles that rose and fell most{self._within}", unit, rows, "change")
        key, control = self._table.column_names[0], self._record.get("control")
        value = "effect" if "effect" in self._table.column_names else "ratio"
        self._table = self._table.filter(pc.not_equal(self._table[key], control or "")).sort_by([(value, "descending")])
        rows, title = self._rows(), f"Change in daily views, by {key}"
        if value == "effect":
            title = f"Change in daily views, beyond that of {f'“{label(control)}”' if control else 'the year before'}"
            self._remarks.append(f"Dots are differences in differences; lines are {LEVEL:.0%} intervals.")
        colours = [strong(theme_colour(row[key], self._themes)) if key == "theme" else _RISE for row in rows]
        dots = [Dot(row[value], hue, row.get("low"), row.get("high")) for row, hue in zip(rows, colours, strict=True)]
        return dot_page(
            (title, self._subtitle(periods)), self._notes(), [self._row_name(row, key=key) for row in rows], dots
        )

    def _require_counts(self, column: str) -> None:
        if self._table[column].null_count == len(self._table):
            raise UsageError("the answer holds no counts, so there is no chart to draw")

    def _changes(self, title: str, unit: str, rows: list[dict[str, Any]], value: str) -> Page:
        bars = [
            Bar(row[value], _FALL if (row[value] or 0) < 0 else _RISE, _BOTS if row.get("flag") else label(_lack(row)))
            for row in rows
        ]
        return bar_page((title, self._subtitle(unit)), self._notes(), list(map(self._row_name, rows)), {"": bars})

    def _rows(self, most: int = MOST_ROWS) -> list[dict[str, Any]]:
        if len(self._table) > most:
            self._remarks.append(f"The first {most} of {len(self._table):,} rows are shown.")
        return self._table.slice(0, most).to_pylist()

    def _row_name(self, row: dict[str, Any], longest: int = 44, key: str = "title") -> str:
        return label(": ".join(filter(None, [row.get("project"), row[key]])), longest)

    def _theme(self, typed: str) -> str:
        """Spell out a theme of which only the start was typed."""
        start = spelling(typed)
        return label(
            min((name for name in [*self._themes, OTHER] if spelling(name).startswith(start)), key=len, default=typed)
        )

    @property
    def _within(self) -> str:
        theme, seed = self._asked.get("theme"), self._asked.get("seed")
        return f" in {label(seed) if seed else self._theme(theme)}" if seed or theme else ""
