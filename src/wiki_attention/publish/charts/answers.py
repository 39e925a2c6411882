"""The picture of each answer."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array
from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.counts.effects import LEVEL
from wiki_attention.publish.charts.lines import MOST_PANELS, Line, Scales, by_year, line_page
from wiki_attention.publish.charts.page import (
    INK,
    MUTED,
    PALETTE,
    Page,
    label,
    percent,
    render,
    strong,
    theme_colour,
)
from wiki_attention.publish.charts.rows import MOST_ROWS, Bar, Dot, bar_page, dot_page
from wiki_attention.publish.provenance import Record
from wiki_attention.publish.wording import access_methods, agents, counted, date_span, joined, wiki_name
from wiki_attention.themes.theme_file import OTHER, spelling

_COLOURS = PALETTE["lines"]
_RISE, _FALL = _COLOURS[:2]
_MOST_LINES, _MOST_CAUSES = 100, 15
_NAME_COLUMNS = ("title", "theme", "group", "seed")
_PER_MILLION = "Per million views of the wiki"
_PERIODS = {"day": "Daily", "week": "Weekly", "month": "Monthly", "year": "Yearly"}
_DEVICES = {"views": "All", "desktop": "Desktop", "mobile_web": "Mobile web", "mobile_app": "Mobile app"}


def draw_chart(table: pa.Table, record: Record, form: str, style: str | None, reporter: Reporter) -> bytes:
    """Give the bytes of an answer's chart, as `png`, `svg` or `pdf`."""
    if not len(table):
        raise UsageError("the answer has no rows, so there is no chart to draw")
    names = [_text(table, name).unique().drop_null() for name in _NAME_COLUMNS if name in table.column_names]
    texts = [*(name for column in names for name in column.to_pylist()), str(record["arguments"])]
    return render(getattr(_Chart(table, record, style), record["command"]), form, texts, reporter)


def _text(table: pa.Table, column: str) -> pa.Array:
    return table[column].cast(pa.large_string()).combine_chunks()


def _floats(table: pa.Table, column: str) -> Array:
    return table[column].cast(pa.float64()).fill_null(np.nan).to_numpy()


class _Chart:
    """A method for each command, under its name."""

    def __init__(self, table: pa.Table, record: Record, style: str | None) -> None:
        self._table, self._record, self._style = table, record, style
        self._asked, self._themes = record["arguments"], record.get("themes", [])
        self._wiki = "Wikipedia" if "project" in table.column_names else wiki_name(record["project"])
        self._dates = date_span(record["days"]["first"], record["days"]["last"]) if "days" in record else ""
        self._remarks: list[str] = []

    def views(self) -> Page:
        columns = self._table.column_names
        key, value = "title" if "title" in columns else "group", "per_million" if "per_million" in columns else "views"
        lines, count = self._lines(key, value)
        kind = "article" if key == "title" else "group"
        subject = joined([f"“{line.name}”" for line in lines]) if count <= 3 else counted(count, kind)
        if key == "group" and count <= 3:
            subject = f"the group{'s' * (count > 1)} {subject}"
        if count == 1 and value == "views" and "baseline" in columns and self._style != "years":
            lines.append(Line("Baseline", MUTED, lines[0].x, _floats(self._table, "baseline"), dashed=True))
        is_aligned = pa.types.is_integer(self._table["period"].type)
        title = f"{self._period} views of {subject}"
        if is_aligned:
            title += " around its event" if count == 1 else " around their events"
        return self._over_time(title, lines, count, _PER_MILLION * (value != "views"))

    def series(self) -> Page:
        lines, count = self._lines("theme", "views")
        if count == 1 and "baseline" in self._table.column_names and self._style != "years":
            lines.append(Line("Baseline", MUTED, lines[0].x, _floats(self._table, "baseline"), dashed=True))
        subject = f"the theme {lines[0].name}" if count == 1 else counted(count, "theme")
        return self._over_time(f"{self._period} views of {subject}", lines, count, apart=count > 4)

    def totals(self) -> Page:
        tables = [
            self._table.select([name for name in ("period", "status", "project") if name in self._table.column_names])
            .append_column("device", pa.array([device] * len(self._table)))
            .append_column("views", self._table[column])
            for column, device in _DEVICES.items()
            if self._table[column].null_count < len(self._table) or column == "views"
        ]
        by_device = "project" not in self._table.column_names and self._style != "years" and len(tables) > 1
        self._table = pa.concat_tables(tables if by_device else tables[:1])
        title = f"{self._period} views of {self._wiki}" + ", by device" * by_device
        return self._over_time(title, *self._lines("device", "views"))

    def decay(self) -> Page:
        if self._asked.get("curve"):
            return self._curves()
        rows = self._rows()
        lifts = [Bar(row["lift"], _RISE, "no baseline" * (row["lift"] is None)) for row in rows]
        peaks = [Bar(row["peak_views"], _RISE, label(row["status"]) * (row["status"] != "complete")) for row in rows]
        columns: dict[str, Sequence[Bar]] = {
            "Peak views a day": peaks,
            "Times the baseline": lifts,
            "Half-life in days": [Bar(row["half_life"], _FALL) for row in rows],
        }
        heading = "How high attention rose, and how fast it faded", self._subtitle(self._after)
        return bar_page(heading, self._notes(), [self._row_name(row, 34) for row in rows], columns)

    def top(self) -> Page:
        value, unit = "views", "Views"
        if self._within:
            value, unit = "weighted_views", "Views, weighted by each article's share in it"
        elif "project" in self._table.column_names:
            value, unit = "per_million", _PER_MILLION
            self._table = self._table.sort_by([(value, "descending")])
        rows = self._rows()
        bars = [
            Bar(
                row[value],
                theme_colour(row["theme"], self._themes) if row.get("theme") else _RISE,
                "likely bots" if row.get("flag") else "" if self._within else label(row.get("theme") or ""),
            )
            for row in rows
        ]
        heading = f"The most-read articles{self._within}", self._subtitle(unit)
        return bar_page(heading, self._notes(), list(map(self._row_name, rows)), {"": bars})

    def trending(self) -> Page:
        title = f"The articles{self._within} that {'lost' if self._asked['falling'] else 'gained'} most views"
        half = self._record["days"]["count"] // 2
        unit = f"Views in the last {counted(half, 'day')}, minus the {half:,} before"
        return self._changes(title, unit, self._rows(), "trend")

    def events(self) -> Page:
        rows = self._rows()
        bars = [
            Bar(row["excess"], theme_colour(row["theme"], self._themes), f"{row['peak']}, {label(row['theme'], 26)}")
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
        rest = np.nansum(_floats(self._table, value)) - sum(size for _, size in shown)
        rows = [{"title": name, value: size} for name, size in [*shown, ("(the rest)", rest)]]
        unit = "Weighted views" + " above or below the baseline" * (not by_volume)
        subject = self._theme(self._asked["theme"])
        is_theme = subject in map(label, [*self._themes, OTHER]) and not self._asked.get("story")
        if is_theme and self._asked["seeds"] and self._asked["pages"]:
            self._remarks.append("Bars hold the leading pages of the leading seeds, with their views in those seeds.")
        return self._changes(f"What was read in {'the story of ' * (not is_theme)}{subject}", unit, rows, value)

    def compare(self) -> Page:
        periods = " against ".join(date_span(each["first"], each["last"]) for each in self._record["periods"][::-1])
        self._dates = ""
        if self._asked["theme"]:
            title = f"The articles that rose and fell most in {self._theme(self._asked['theme'])}"
            rows = sorted(self._rows(2 * MOST_ROWS + 1), key=lambda row: (row["page_id"] is None, -row["change"]))
            return self._changes(title, f"Change in weighted views a day, {periods}", rows, "change")
        key, control = self._table.column_names[0], self._record.get("control")
        value = "effect" if "effect" in self._table.column_names else "ratio"
        self._table = self._table.filter(pc.field(key) != (control or "")).sort_by([(value, "descending")])
        rows, title = self._rows(), f"Change in daily views, by {key}"
        if value == "effect":
            title = f"Change in daily views, beyond that of {f'“{label(control)}”' if control else 'the year before'}"
            self._remarks.append(f"Dots are differences in differences; lines are {LEVEL:.0%} intervals.")
        colours = [strong(theme_colour(row[key], self._themes)) if key == "theme" else _RISE for row in rows]
        dots = [Dot(row[value], hue, row.get("low"), row.get("high")) for row, hue in zip(rows, colours, strict=True)]
        return dot_page((title, self._subtitle(periods)), self._notes(), [label(row[key]) for row in rows], dots)

    def _curves(self) -> Page:
        lines = []
        for colour, (name, table) in zip(_COLOURS, self._parts("group"), strict=False):
            events = counted(pc.max(table["events"]).as_py(), "event")
            band = _floats(table, "q25"), _floats(table, "q75")
            lines.append(Line(f"{name} ({events})", colour, table["day"].to_numpy(), _floats(table, "mean"), band=band))
        groups = len(self._keys("group").dictionary)
        if groups > len(lines):
            self._remarks.append(f"The first {len(lines)} of {groups:,} groups are shown.")
        self._remarks.append("A line is the mean of the events; its band holds the middle half of them.")
        title = f"How attention to {events} faded" if groups == 1 else "How attention faded, by group"
        heading = title, self._subtitle("Views above the baseline, as a share of each event's peak")
        return line_page(heading, self._notes(), {"": lines}, Scales(percent))

    def _changes(self, title: str, unit: str, rows: list[dict[str, Any]], value: str) -> Page:
        bars = [Bar(row[value], _FALL if (row[value] or 0) < 0 else _RISE) for row in rows]
        return bar_page((title, self._subtitle(unit)), self._notes(), list(map(self._row_name, rows)), {"": bars})

    def _over_time(self, title: str, lines: list[Line], total: int, unit: str = "", *, apart: bool = False) -> Page:
        """Draw lines together, the largest named and the others grey; or `apart`, in a panel each."""
        count, is_years = len(lines), self._style == "years"
        has_dates = lines[0].x.dtype.kind == "M"
        if is_years and not has_dates:
            raise UsageError("the chart style `years` needs dates, not days since an event")
        if is_years or apart:
            shown = lines[:MOST_PANELS]
            panels = {label(line.name, 33): (is_years and by_year(line)) or [line] for line in shown}
            self._remarks += ["Each panel has its own scale."] * (count > 1)
        else:
            shown, named = lines[:_MOST_LINES], len(_COLOURS)
            panels = {"": [*shown[:named], *(replace(line, name=None, colour="#c9c7c1") for line in shown[named:])]}
            self._remarks += [f"The {named} most viewed are named."] * (count > named)
        if total > len(shown):
            self._remarks.append(f"The {len(shown)} most viewed of {total:,} are shown.")
        if any(line.partial is not None and line.partial.any() for line in shown):
            self._remarks.append("Hollow dots lack some of their days or hours.")
        if self._style == "log" and any((line.y == 0).any() for line in shown):
            self._remarks.append("Zeros cannot be drawn on this scale.")
        unit = ", ".join(filter(None, [unit, "logarithmic scale" * (self._style == "log")])).capitalize()
        marked = self._record.get("breaks", []) if has_dates and not is_years else []
        scales = Scales(log=self._style == "log", breaks=marked, is_year=is_years)
        notes = self._notes(name_breaks=not marked or len(panels) > 1)
        return line_page((title + ", year over year" * is_years, self._subtitle(unit)), notes, panels, scales)

    def _keys(self, key: str) -> pa.DictionaryArray:
        names = _text(self._table, key)
        if "project" in self._table.column_names:
            names = pc.binary_join_element_wise(_text(self._table, "project"), names, pa.scalar(": ", names.type))
        return names.dictionary_encode()

    def _parts(self, key: str) -> Iterator[tuple[str, pa.Table]]:
        keys = self._keys(key)
        for name in keys.dictionary:
            yield label(name.as_py(), 30), self._table.filter(pc.equal(keys, name))

    def _lines(self, key: str, value: str) -> tuple[list[Line], int]:
        """Give a line for each name in the column `key`, the most viewed first, and how many have any count."""
        table, keys = self._table, self._keys(key)
        periods = table["period" if "period" in table.column_names else "date"]
        x, y, codes = periods.to_numpy(), _floats(table, value), keys.indices.to_numpy()
        # A title that is listed twice, for two groups or events, starts again after its last period.
        by_name = np.argsort(codes, kind="stable")
        starts = np.flatnonzero(np.append(True, (np.diff(codes[by_name]) != 0) | (x[by_name][1:] <= x[by_name][:-1])))
        sizes = np.add.reduceat(np.nan_to_num(y[by_name]), starts)
        has_counts = np.add.reduceat(np.isfinite(y[by_name]), starts) > 0
        if not has_counts.any():
            raise UsageError("the answer holds no counts, so there is no chart to draw")
        if absent := int((~has_counts).sum()):
            self._remarks.append(f"Left out for want of counts: {counted(absent, key)}.")
        partial = pc.equal(_text(table, "status"), "partial") if "status" in table.column_names else None
        ends, count, lines = np.append(starts[1:], len(x)), int(has_counts.sum()), []
        for rank, run in enumerate(np.lexsort((-sizes, ~has_counts))[: min(count, _MOST_LINES)]):
            rows = by_name[starts[run] : ends[run]]
            name = keys[rows[0]].as_py()
            colour = strong(theme_colour(name, self._themes)) if key == "theme" else _COLOURS[rank % len(_COLOURS)]
            lines.append(
                Line(
                    label(name, 70 if count == 1 and "baseline" not in table.column_names else 32),
                    INK if (key, name) == ("device", "All") else colour,
                    x[rows] if x.dtype.kind == "i" else x[rows].astype("datetime64[D]"),
                    y[rows],
                    None if partial is None else partial.take(rows).to_numpy(zero_copy_only=False),
                )
            )
        return lines, count

    def _rows(self, most: int = MOST_ROWS) -> list[dict[str, Any]]:
        if len(self._table) > most:
            self._remarks.append(f"The first {most} of {len(self._table):,} rows are shown.")
        return self._table.slice(0, most).to_pylist()

    def _row_name(self, row: dict[str, Any], longest: int = 44) -> str:
        return label(": ".join(filter(None, [row.get("project"), row["title"]])), longest)

    def _theme(self, typed: str) -> str:
        """Spell out a theme of which only the start was typed."""
        start = spelling(typed)
        return label(
            min((name for name in [*self._themes, OTHER] if spelling(name).startswith(start)), key=len, default=typed)
        )

    @property
    def _shows_themes(self) -> bool:
        return "theme" in self._table.column_names and self._record["command"] in ("series", "compare")

    @property
    def _within(self) -> str:
        theme, seed = self._asked.get("theme"), self._asked.get("seed")
        return f" in {label(seed) if seed else self._theme(theme)}" if seed or theme else ""

    @property
    def _period(self) -> str:
        return _PERIODS[self._asked.get("by", "day")]

    @property
    def _after(self) -> str:
        return f"In the {counted(self._asked['after'], 'day')} after each event"

    def _subtitle(self, unit: str) -> str:
        return ". ".join(filter(None, [unit, ", ".join(filter(None, [self._wiki, self._dates]))]))

    def _notes(self, *, name_breaks: bool = True) -> list[str]:
        record, remarks = self._record, list(self._remarks)
        if missing := record.get("days", {}).get("missing_count"):
            remarks.append(f"No data for {counted(missing, 'day')}.")
        if name_breaks and (breaks := record.get("breaks")):
            named = (f"{entry['label'].lower()} ({date_span(entry['start'], entry['end'])})" for entry in breaks)
            remarks.append(f"Breaks in the counts: {'; '.join(named)}.")
        if self._shows_themes and (definitions := record.get("theme_method", {}).get("definitions")):
            remarks.append(definitions)
        origin = "Wikimedia pageviews API" if "api" in record else "Wikimedia pageview dumps"
        source = "SYNTHETIC DATA, not Wikipedia's" if record.get("synthetic") else origin
        filters = f"{agents(record)}, {access_methods(record)}"
        return [" ".join(remarks), f"Source: {source} ({filters}). Made with wiki-attention {record['version']}."]
