"""The pictures of answers that run over time."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array
from wiki_attention.base.errors import UsageError
from wiki_attention.base.wording import counted, edition_name, joined
from wiki_attention.breakdowns.panel import REST
from wiki_attention.publish.charts.chart import NO_COUNTS, Chart, float_column, text_column
from wiki_attention.publish.charts.flags import Flag
from wiki_attention.publish.charts.lines import MOST_PANELS, Line, Panel, by_year, line_page
from wiki_attention.publish.charts.page import CROWD, INK, MUTED, PALETTE, Page, strong, theme_colour
from wiki_attention.publish.charts.scales import Scales, in_common_year
from wiki_attention.publish.charts.text import label, percent

_COLOURS = PALETTE["lines"]
_MOST_LINES, _MOST_THEMES_TOGETHER, _LONGEST_SUBJECT = 100, 4, 60
_PERIODS = {"hour": "Hourly", "day": "Daily", "week": "Weekly", "month": "Monthly", "year": "Yearly"}
_DEVICES = {"views": "All", "desktop": "Desktop", "mobile_web": "Mobile web", "mobile_app": "Mobile app"}
_PARTS = {"desktop": "desktop", "mobile": "mobile", REST: "device not known"}


class _Lines(NamedTuple):
    shown: list[Line]  # The most viewed first.
    total: int  # Of those that have any count.
    baseline: list[Line]  # That of a lone line, if the table has it.


class TimeChart(Chart):
    def views(self) -> Page:
        columns = self._table.column_names
        key, value = "title" if "title" in columns else "group", "per_million" if "per_million" in columns else "views"
        key = "subject" if "subject" in columns else key  # Other editions' titles may be in scripts the reader lacks.
        if "breakdown" in self._record:
            self._prepare_breakdown()
        lines = self._lines(self._by_device(key) if "part" in columns else key, value)
        with_counts = self._table.filter(self._table["views"].is_valid())
        names = [f"“{label(name)}”" for name in text_column(with_counts, key).unique().to_pylist()]
        subject = f"the group{'s' * (len(names) > 1)} " * (key == "group") + joined(names)
        if len(names) > 3 or (len(names) > 1 and len(subject) > _LONGEST_SUBJECT):
            subject = counted(len(names), "article" if key == "title" else key)
        title = f"{_PERIODS[self._step]} views of {subject}"
        if pa.types.is_integer(self._table["period"].type):
            title += " around its event" if len(names) == 1 else " around their events"
        unit = "per million views of the wiki" if value != "views" else "hours in UTC" * (self._step == "hour")
        return self._over_time(title + ", by device" * ("part" in columns), lines, unit)

    def series(self) -> Page:
        lines = self._lines("theme", "views")
        subject = f"the theme {lines.shown[0].name}" if lines.total == 1 else counted(lines.total, "theme")
        return self._over_time(f"{_PERIODS[self._step]} views of {subject}", lines, together=_MOST_THEMES_TOGETHER)

    def totals(self) -> Page:
        tables = [
            self._table.select([name for name in ("period", "status", "project") if name in self._table.column_names])
            .append_column("device", pa.array([device] * len(self._table)))
            .append_column("views", self._table[column])
            for column, device in _DEVICES.items()
            if self._table[column].null_count < len(self._table) or column == "views"
        ]
        by_device = not self._has_editions and self._options.style != "years" and len(tables) > 1
        self._table = pa.concat_tables(tables if by_device else tables[:1])
        title = f"{_PERIODS[self._step]} views of the whole wiki" + ", by device" * by_device
        return self._over_time(title, self._lines("device", "views"))

    def decay_curves(self) -> Page:
        lines, keys = [], self._keys("group")
        for colour, name in zip(_COLOURS, keys.dictionary, strict=False):
            table = self._table.filter(pc.equal(keys, name))
            events = counted(pc.max(table["events"]).as_py(), "event")
            band = float_column(table, "q25"), float_column(table, "q75")
            days, means = table["day"].to_numpy(), float_column(table, "mean")
            lines.append(Line(f"{label(name.as_py())} ({events})", colour, days, means, band=band))
        groups = len(keys.dictionary)
        if groups > len(lines):
            self._remarks.append(f"The first {len(lines)} of {groups:,} groups are shown.")
        self._remarks.append("A line is the mean of the events; its band holds the middle half of them.")
        title = f"How attention to {events} faded" if groups == 1 else "How attention faded, by group"
        sheet = self._sheet(title, "Views above the baseline, as a share of each event's peak")
        return line_page(sheet, [Panel("", lines)], Scales(percent))

    def _over_time(self, title: str, lines: _Lines, unit: str = "", together: int = len(_COLOURS)) -> Page:
        """Draw a few lines `together`, and more in a panel each. Of a crowd, only the largest are named."""
        is_years, is_log = (self._options.style == style for style in ("years", "log"))
        if self._shows_themes and (read := [line for line in lines.shown if np.nansum(line.y)]):
            unread = [line.name or "" for line in lines.shown[len(read) :]]
            self._remarks += [f"Without views: {joined(unread)}."] * bool(unread)
            lines = lines._replace(shown=read, total=lines.total - len(unread))
        shown, key = lines.shown, list[Line]()
        if is_years:
            shown = shown[:MOST_PANELS]
            years, key = by_year(shown, self._step)
            panels = [Panel(line.name or "", own) for line, own in zip(shown, years, strict=True)]
        elif lines.total > together and (lines.total <= MOST_PANELS or self._has_editions or self._shows_themes):
            shown = [line if self._shows_themes else replace(line, colour=_COLOURS[0]) for line in shown[:MOST_PANELS]]
            panels = [Panel(line.name or "", [line], self._stories([line])) for line in shown]
        else:
            crowd = [replace(line, name=None, colour=CROWD) for line in shown[together:]]
            panels = [Panel("", [*shown[:together], *lines.baseline, *crowd], self._stories(shown))]
            self._remarks += [f"The {together} most viewed are named."] * bool(crowd)
        self._remarks += ["Each panel has its own scale."] * (len(panels) > 1)
        if lines.total > len(shown):
            self._remarks.append(f"The {len(shown)} most viewed of {lines.total:,} are shown.")
        if any(line.name and line.partial is not None and line.partial.any() for each in panels for line in each.lines):
            self._remarks.append("Hollow dots lack some of their days or hours.")
        if is_log and any((line.y == 0).any() for line in shown):
            self._remarks.append("Zeros cannot be drawn on this scale.")
        if self._options.stories:
            has_any = any(panel.stories for panel in panels)
            self._remarks.append("The largest stories are named at their peaks." if has_any else "No story was found.")

        has_breaks = shown[0].x.dtype.kind == "M" and not is_years
        unit = ", ".join(filter(None, [unit, "logarithmic scale" * is_log]))
        title += ", by language" * self._has_editions + ", year over year" * is_years
        scales = Scales(log=is_log, flags=self._flags(has_breaks), step=self._step, is_year=is_years)
        return line_page(
            self._sheet(title, unit[:1].upper() + unit[1:], name_breaks=not has_breaks), panels, scales, key
        )

    def _flags(self, has_breaks: bool) -> list[Flag]:
        """Give the marks and breaks at their places along the axis."""
        flags = self._marks(*(np.datetime64(self._record["days"][edge]) for edge in ("first", "last")))
        flags = _in_common_year(flags) if self._options.style == "years" else flags + self._breaks() * has_breaks
        if self._step == "hour":  # A day is a span here.
            return [flag._replace(last=flag.last + np.timedelta64(23, "h")) for flag in flags]
        if self._step in ("month", "year"):  # A point stands at its period's start, so what happened in it does too.
            unit = f"datetime64[{self._step[0].upper()}]"
            return [flag._replace(first=flag.first.astype(unit), last=flag.last.astype(unit)) for flag in flags]
        return flags

    def _stories(self, lines: list[Line]) -> list[Flag]:
        """Put each story on its theme's line, or else the first, at the period in which it peaked."""
        named, flags = {line.name: line for line in lines}, []
        for story in self._record.get("stories", ()):
            line, peak = named.get(label(story["theme"])) if story["theme"] else lines[0], np.datetime64(story["peak"])
            if not line or (at := line.x.searchsorted(peak, "right") - 1) < 0:
                continue
            if line.y[at] > 0 and _period_ends(line.x[at], self._step) >= peak:
                flags.append(Flag("story", label(story["title"]), line.x[at], line.x[at], level=line.y[at]))
        return flags

    def _prepare_breakdown(self) -> None:
        """Leave out views without an hour. A rest makes a row partial, but is told apart here and lacks no days."""
        table, days = self._table, self._record["days"]
        if table["period"].null_count:
            unplaced = pc.sum(table.filter(table["period"].is_null())["views"]).as_py()
            self._remarks.append(f"Left out, as their hour is not known: {counted(unplaced, 'view')}.")
        has_gaps = days["partial_count"] or (days["missing_count"] and self._step not in ("hour", "day"))
        self._table = table.filter(table["period"].is_valid()).drop_columns([] if has_gaps else ["status"])

    def _by_device(self, key: str) -> str:
        """Give the table a line for each device of each page, with a row for every period, and name its column."""
        table = self._table.set_column(self._table.column_names.index(key), key, text_column(self._table, key))
        keys = [name for name in ("project", key, "period", "status") if name in table.column_names]
        cells = table.group_by(keys).aggregate([("views", "sum")])
        lines, is_one_page = [], len(table[key].unique()) == 1
        for part, device in _PARTS.items():
            own = table.filter(pc.equal(table["part"], part)).group_by(keys).aggregate([("views", "max")])
            if len(own):
                own = cells.join(own, keys).sort_by([(name, "ascending") for name in keys])
                names = [device.capitalize() if is_one_page else f"{name}, {device}" for name in own[key].to_pylist()]
                # A period without any views has no parts, and one that was wholly split has no rest.
                is_zero = pc.equal(own["views_sum"], 0) if part != REST else own["views_sum"].is_valid()
                views = pc.coalesce(own["views_max"], pc.if_else(is_zero, 0, None))
                lines.append(own.append_column("device", pa.array(names)).append_column("views", views))
        if not lines:
            raise UsageError(NO_COUNTS)
        self._table = pa.concat_tables(lines)
        return "device"

    def _keys(self, key: str) -> pa.DictionaryArray:
        """Name each row's line. Among editions, that takes the language, and the `key` only if it varies."""
        names = text_column(self._table, key)
        if self._has_editions:
            projects = text_column(self._table, "project").dictionary_encode()
            editions = pa.array(map(edition_name, projects.dictionary.to_pylist()), names.type).take(projects.indices)
            both = pc.binary_join_element_wise(editions, names, pa.scalar(": ", names.type))
            names = both if len(names.unique()) > 1 else editions
        return names.dictionary_encode()

    def _lines(self, key: str, value: str) -> _Lines:
        """Give a line for each name in the column `key`."""
        table, keys = self._table, self._keys(key)
        periods = table["period" if "period" in table.column_names else "date"]
        x, y, codes = periods.to_numpy(), float_column(table, value), keys.indices.to_numpy()
        if x.dtype.kind == "O":  # Hours, months and years come as text.
            x = x.astype("datetime64[m]" if self._step == "hour" else "datetime64[D]")
        # A title that is listed twice, for two groups or events, starts again after its last period.
        by_name = np.argsort(codes, kind="stable")
        starts = np.flatnonzero(np.append(True, (np.diff(codes[by_name]) != 0) | (x[by_name][1:] <= x[by_name][:-1])))
        sizes = np.add.reduceat(np.nan_to_num(float_column(table, "views")[by_name]), starts)
        has_counts = np.add.reduceat(np.isfinite(y[by_name]), starts) > 0
        if not has_counts.any():
            raise UsageError(NO_COUNTS)
        if absent := int((~has_counts).sum()):
            self._remarks.append(
                f"Left out for want of counts: {counted(absent, 'title' if key == 'subject' else key)}."
            )
        partial = pc.equal(text_column(table, "status"), "partial") if "status" in table.column_names else None
        ends, count, lines = np.append(starts[1:], len(x)), int(has_counts.sum()), []
        for rank, run in enumerate(np.lexsort((-sizes, ~has_counts))[: min(count, _MOST_LINES)]):
            rows = by_name[starts[run] : ends[run]]
            name = keys[rows[0]].as_py()
            colour = strong(theme_colour(name, self._themes)) if key == "theme" else _COLOURS[rank % len(_COLOURS)]
            is_partial = None if partial is None else partial.take(rows).to_numpy(zero_copy_only=False)
            lines.append(
                Line(label(name), INK if (key, name) == ("device", "All") else colour, x[rows], y[rows], is_partial)
            )
        baseline = []
        if count == 1 and value == "views" and "baseline" in table.column_names:
            baseline.append(Line("Baseline", MUTED, lines[0].x, float_column(table, "baseline")[rows], dashed=True))
        return _Lines(self._without_cut_periods(lines) if value == "views" else lines, count, baseline)

    def _without_cut_periods(self, lines: list[Line]) -> list[Line]:
        """Leave out a first and a last period that the dates cut short, since their sums would look like falls.

        They stay if a line would be left with fewer than two points.
        """
        if self._step in ("hour", "day"):
            return lines
        record, starts = self._record, lines[0].x
        first = np.datetime64(max(record["days"]["first"], record.get("first_day", "")))
        last = np.datetime64(min(record["days"]["last"], record.get("last_day", "9999")))
        is_early, is_late = starts < first, _period_ends(starts, self._step) > last
        is_whole = ~(is_early | is_late)
        if any(len(line.x) != len(starts) or np.isfinite(line.y[is_whole]).sum() < 2 for line in lines):
            return lines
        if cut := [edge for edge, is_cut in (("first", is_early), ("last", is_late)) if is_cut.any()]:
            self._remarks.append(
                f"The {joined(cut)} {self._step}, which the dates cut short, {'are' if cut[1:] else 'is'} left out."
            )
        return [line.part(is_whole) for line in lines]

    @property
    def _step(self) -> str:
        return self._asked.get("by", "day")


def _period_ends(starts: Array, step: str) -> Array:
    """Give the last days of the periods that begin on some dates."""
    if step == "week":
        return starts + 6
    return (starts.astype(f"datetime64[{step[0].upper()}]") + 1).astype(starts.dtype) - 1


def _in_common_year(marks: list[Flag]) -> list[Flag]:
    """Move marks into the year on which all are drawn. Each names its own year, and ends within that."""
    moved = []
    for mark in marks:
        first, last = in_common_year(np.array([mark.first, min(mark.last, _period_ends(np.array(mark.first), "year"))]))
        moved.append(mark._replace(text=f"{mark.text} ({str(mark.first)[:4]})", first=first, last=last))
    return moved
