"""The pictures of answers that run over time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.errors import UsageError
from wiki_attention.base.wording import counted, joined
from wiki_attention.publish.charts.chart import Chart, float_column, text_column
from wiki_attention.publish.charts.lines import MOST_PANELS, Line, Scales, by_year, line_page
from wiki_attention.publish.charts.page import (
    INK,
    MUTED,
    PALETTE,
    Page,
    label,
    percent,
    strong,
    theme_colour,
)

_COLOURS = PALETTE["lines"]
_CROWD = "#c9c7c1"
_MOST_LINES = 100
_PERIODS = {"day": "Daily", "week": "Weekly", "month": "Monthly", "year": "Yearly"}
_DEVICES = {"views": "All", "desktop": "Desktop", "mobile_web": "Mobile web", "mobile_app": "Mobile app"}


class TimeChart(Chart):
    def views(self) -> Page:
        columns = self._table.column_names
        key, value = "title" if "title" in columns else "group", "per_million" if "per_million" in columns else "views"
        lines, count = self._lines(key, value)
        kind = "article" if key == "title" else "group"
        subject = joined([f"“{line.name}”" for line in lines[:count]]) if count <= 3 else counted(count, kind)
        if key == "group" and count <= 3:
            subject = f"the group{'s' * (count > 1)} {subject}"
        if "subject" in columns:
            subjects = [f"“{label(name)}”" for name in text_column(self._table, "subject").unique().to_pylist()]
            subject = f"{joined(subjects) if len(subjects) <= 3 else counted(len(subjects), 'subject')}, by language"
        is_aligned = pa.types.is_integer(self._table["period"].type)
        title = f"{self._period} views of {subject}"
        if is_aligned:
            title += " around its event" if count == 1 else " around their events"
        return self._over_time(title, lines, count, "Per million views of the wiki" * (value != "views"))

    def series(self) -> Page:
        lines, count = self._lines("theme", "views")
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
        title = f"{self._period} views of the whole wiki" + ", by device" * by_device
        return self._over_time(title, *self._lines("device", "views"))

    def decay_curves(self) -> Page:
        lines = []
        for colour, (name, table) in zip(_COLOURS, self._parts("group"), strict=False):
            events = counted(pc.max(table["events"]).as_py(), "event")
            band = float_column(table, "q25"), float_column(table, "q75")
            lines.append(
                Line(f"{name} ({events})", colour, table["day"].to_numpy(), float_column(table, "mean"), band=band)
            )
        groups = len(self._keys("group").dictionary)
        if groups > len(lines):
            self._remarks.append(f"The first {len(lines)} of {groups:,} groups are shown.")
        self._remarks.append("A line is the mean of the events; its band holds the middle half of them.")
        title = f"How attention to {events} faded" if groups == 1 else "How attention faded, by group"
        heading = title, self._subtitle("Views above the baseline, as a share of each event's peak")
        return line_page(heading, self._notes(), {"": lines}, Scales(percent))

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
            panels = {"": [*shown[:named], *(replace(line, name=None, colour=_CROWD) for line in shown[named:])]}
            self._remarks += [f"The {named} most viewed are named."] * (count > named)
        if total > len(shown):
            self._remarks.append(f"The {len(shown)} most viewed of {total:,} are shown.")
        if any(line.partial is not None and line.partial.any() for line in shown):
            self._remarks.append("Hollow dots lack some of their days or hours.")
        if self._style == "log" and any((line.y == 0).any() for line in shown):
            self._remarks.append("Zeros cannot be drawn on this scale.")
        unit = ", ".join(filter(None, [unit, "logarithmic scale" * (self._style == "log")])).capitalize()
        marked = self._breaks if has_dates and not is_years else []
        scales = Scales(log=self._style == "log", breaks=marked, is_year=is_years)
        notes = self._notes(name_breaks=not marked or len(panels) > 1)
        return line_page((title + ", year over year" * is_years, self._subtitle(unit)), notes, panels, scales)

    def _keys(self, key: str) -> pa.DictionaryArray:
        names = text_column(self._table, key)
        if "project" in self._table.column_names:
            names = pc.binary_join_element_wise(text_column(self._table, "project"), names, pa.scalar(": ", names.type))
        return names.dictionary_encode()

    def _parts(self, key: str) -> Iterator[tuple[str, pa.Table]]:
        keys = self._keys(key)
        for name in keys.dictionary:
            yield label(name.as_py(), 30), self._table.filter(pc.equal(keys, name))

    def _lines(self, key: str, value: str) -> tuple[list[Line], int]:
        """Give a line for each name in the column `key`, the most viewed first, and how many have any count.

        A lone line is followed by its baseline, if the table has one.
        """
        table, keys = self._table, self._keys(key)
        periods = table["period" if "period" in table.column_names else "date"]
        x, y, codes = periods.to_numpy(), float_column(table, value), keys.indices.to_numpy()
        # A title that is listed twice, for two groups or events, starts again after its last period.
        by_name = np.argsort(codes, kind="stable")
        starts = np.flatnonzero(np.append(True, (np.diff(codes[by_name]) != 0) | (x[by_name][1:] <= x[by_name][:-1])))
        sizes = np.add.reduceat(np.nan_to_num(y[by_name]), starts)
        has_counts = np.add.reduceat(np.isfinite(y[by_name]), starts) > 0
        if not has_counts.any():
            raise UsageError("the answer holds no counts, so there is no chart to draw")
        if absent := int((~has_counts).sum()):
            self._remarks.append(f"Left out for want of counts: {counted(absent, key)}.")
        partial = pc.equal(text_column(table, "status"), "partial") if "status" in table.column_names else None
        ends, count, lines = np.append(starts[1:], len(x)), int(has_counts.sum()), []
        has_baseline = count == 1 and value == "views" and "baseline" in table.column_names and self._style != "years"
        for rank, run in enumerate(np.lexsort((-sizes, ~has_counts))[: min(count, _MOST_LINES)]):
            rows = by_name[starts[run] : ends[run]]
            name = keys[rows[0]].as_py()
            colour = strong(theme_colour(name, self._themes)) if key == "theme" else _COLOURS[rank % len(_COLOURS)]
            lines.append(
                Line(
                    label(name, 70 if count == 1 and not has_baseline else 32),
                    INK if (key, name) == ("device", "All") else colour,
                    x[rows] if x.dtype.kind == "i" else x[rows].astype("datetime64[D]"),
                    y[rows],
                    None if partial is None else partial.take(rows).to_numpy(zero_copy_only=False),
                )
            )
        if has_baseline:
            lines.append(Line("Baseline", MUTED, lines[0].x, float_column(table, "baseline")[rows], dashed=True))
        return lines, count

    @property
    def _period(self) -> str:
        return _PERIODS[self._asked.get("by", "day")]
