"""Line charts: series over dates or over days since an event, each labelled at its end."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib import colormaps, dates, ticker
from matplotlib.axes import Axes

from wiki_attention.base.arrays import Array
from wiki_attention.publish.charts.page import (
    MARGIN,
    MUTED,
    PALETTE,
    SMALL_TYPE,
    WIDTH,
    Page,
    short_number,
    text_width,
)

MOST_PANELS = 15
_HEIGHT, _PANEL_HEIGHT, _COLUMNS = 3.4, 1.45, 3
_TICK_ROOM, _LABEL_HEIGHT = 0.5, 0.16
# For ticks of years, months and days, and for those among them that begin a year or a month.
_DATE_FORMATS: dict[str, Any] = {
    "formats": ["%Y", "%b", "%d %b", "", "", ""],
    "zero_formats": ["", "%Y", "%d %b", "%d %b", "", ""],
}
_COMMON_YEAR = np.datetime64("2000-01-01")  # A leap year, so that every date has a place.


@dataclass(frozen=True)
class Line:
    """NaN in `y` is a gap. A line without a name is one of a crowd behind the named ones."""

    name: str | None
    colour: str
    x: Array  # Dates, or whole numbers of days.
    y: Array
    partial: Array | None = None  # Which values lack some of their period's days.
    band: tuple[Array, Array] | None = None
    dashed: bool = False

    @property
    def whole(self) -> Array:
        """The values that the line joins."""
        return self.y if self.partial is None else np.where(self.partial, np.nan, self.y)


@dataclass(frozen=True)
class Scales:
    number: Callable[..., str] = short_number
    log: bool = False
    breaks: Sequence[dict[str, Any]] = ()  # As in a provenance record.
    is_year: bool = False  # The dates stand for any year.


def line_page(heading: tuple[str, str], notes: Sequence[str], panels: dict[str, list[Line]], scales: Scales) -> Page:
    """Draw one panel across the page, or many named ones in a grid."""
    columns = min(_COLUMNS, len(panels)) if len(panels) != 4 else 2
    rows, is_grid = -(-len(panels) // columns), len(panels) > 1
    height = _PANEL_HEIGHT if rows > 2 else _HEIGHT / rows
    page, width = Page(*heading, notes, rows * height + 0.25), (WIDTH - 2 * MARGIN) / columns
    for number, (name, lines) in enumerate(panels.items()):
        size = SMALL_TYPE if is_grid else 8.5
        names = [line.name for line in lines if line.name and len(lines) > 1]
        label_room, top = text_width(names, size) + 0.12, 0.24 if is_grid or len(scales.breaks) > 1 else 0.1
        left = number % columns * width + _TICK_ROOM
        axes_width, axes_height = width - _TICK_ROOM - label_room, height - top - 0.28
        axes = page.axes(left, number // columns * height + top, axes_width, axes_height)
        for line in reversed(lines):
            _draw(axes, line)
        _set_y(axes, lines, scales, axes_height)
        _set_x(axes, lines, scales, axes_width, name_breaks=not is_grid)
        if names:
            _label_ends(axes, [line for line in lines if line.name], size, axes_height)
        if is_grid:
            axes.annotate(name, (0, 1), (-_TICK_ROOM * 60, 6), "axes fraction", "offset points", size=8, weight="bold")
    return page


def by_year(line: Line) -> list[Line]:
    """Cut a line into years that lie over each other, the latest first."""
    years, months = line.x.astype("datetime64[Y]"), line.x.astype("datetime64[M]")
    x = (_COMMON_YEAR.astype(months.dtype) + (months - years)).astype(line.x.dtype) + (line.x - months)
    shown = np.unique(years[np.isfinite(line.y)])[::-1]
    colours = PALETTE["lines"] if len(shown) <= 6 else colormaps["viridis"](np.linspace(0, 0.85, len(shown))).tolist()
    return [
        replace(line, name=str(year), colour=colour, x=x[own], y=line.y[own], partial=_part(line.partial, own))
        for year, colour in zip(shown, colours, strict=False)
        for own in [years == year]
    ]


def _part(values: Array | None, chosen: Array) -> Array | None:
    return None if values is None else values[chosen]


def _draw(axes: Axes, line: Line) -> None:
    whole = line.whole
    width = 0.5 if not line.name else 0.8 if len(line.x) > 400 or line.dashed else 1.5
    axes.plot(line.x, whole, color=line.colour, linewidth=width, linestyle="--" if line.dashed else "-")
    known = np.pad(np.isfinite(whole), 1)
    if (alone := known[1:-1] & ~known[:-2] & ~known[2:]).any():
        axes.plot(line.x[alone], whole[alone], "o", color=line.colour, markersize=3)
    if line.name and line.partial is not None and line.partial.any():
        axes.plot(line.x[line.partial], line.y[line.partial], "o", color=line.colour, markersize=3.5, mfc="white")
    if line.band:
        axes.fill_between(line.x, *line.band, color=line.colour, alpha=0.18, linewidth=0)


def _set_y(axes: Axes, lines: Sequence[Line], scales: Scales, height: float) -> None:
    values = np.concatenate([line.y for line in lines])
    if scales.log and (values > 0).any():
        axes.set_yscale("log", nonpositive="mask")
        low, high = axes.get_ylim()
        axes.set_ylim(min(low, high / 3), high)
        axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1,) if high > 100 * low else (1, 2, 5)))
        axes.yaxis.set_minor_locator(ticker.NullLocator())
    else:
        low, high = axes.get_ylim()
        top = np.nanmax(values, initial=0)
        axes.set_ylim(low if np.nanmin(values, initial=0) < 0 else 0, max(high, 1.05 * top) if top else 1)
        axes.yaxis.set_major_locator(ticker.MaxNLocator(5 if height > 2 else 3, steps=[1, 2, 2.5, 5, 10]))
    axes.yaxis.set_major_formatter(scales.number)
    axes.grid(axis="y")


def _set_x(axes: Axes, lines: Sequence[Line], scales: Scales, width: float, *, name_breaks: bool) -> None:
    first, last = min(line.x[0] for line in lines), max(line.x[-1] for line in lines)
    if first.dtype.kind != "M":
        axes.set_xlim(first - 0.5, last + 0.5)
        axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        axes.set_xlabel("Days since the event", size=8)
        axes.axvline(0, color=MUTED, linewidth=0.6, linestyle=":")
        return
    left, right = dates.date2num([first, last])
    pad = max(0.5, 0.01 * (right - left))
    axes.set_xlim(left - pad, right + pad)
    if scales.is_year:
        axes.xaxis.set_major_locator(dates.MonthLocator(range(1, 13, 1 if width > 4 else 3)))
        axes.xaxis.set_major_formatter(dates.DateFormatter("%b"))
        return
    if right - left < 5:
        axes.xaxis.set_major_locator(dates.DayLocator())
        axes.xaxis.set_major_formatter(dates.DateFormatter("%d %b"))
    else:
        locator = dates.AutoDateLocator(minticks=2, maxticks=max(5, int(1.7 * width)))
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, show_offset=False, **_DATE_FORMATS))
    for number, entry in enumerate(scales.breaks):
        start, end = dates.date2num([np.datetime64(entry[edge] or entry["start"]) for edge in ("start", "end")])
        if entry["end"]:
            axes.axvspan(start, end, color=MUTED, alpha=0.1, linewidth=0)
        else:
            axes.axvline(start, color=MUTED, linewidth=0.7, linestyle=(0, (4, 3)))
        if name_breaks:
            place, lift = (min(max(start, left), right), 1), (0, 2 + 9 * (number % 2))
            side = "right" if start > right - 0.15 * (right - left) else "left"
            style: dict[str, Any] = {"size": SMALL_TYPE, "color": MUTED, "ha": side}
            axes.annotate(entry["label"], place, lift, ("data", "axes fraction"), "offset points", **style)


def _label_ends(axes: Axes, lines: Sequence[Line], size: float, height: float) -> None:
    """Put each name level with its line's end, as nearly as the others allow."""
    to_fraction, ends = axes.transScale + axes.transLimits, []
    for line in lines:
        known = line.whole[np.isfinite(line.whole)]
        level = np.median(known[-max(1, len(known) // 50) :]) if len(known) else 0
        ends.append(np.nan_to_num(to_fraction.transform((0, level))[1]))
    order, gap = np.argsort(ends[::-1], kind="stable"), min(_LABEL_HEIGHT * size / 9 / height, 1 / len(lines))
    steps = gap * np.arange(len(lines))
    levels = np.minimum(np.maximum.accumulate(np.sort(ends).clip(gap / 2, 1) - steps), 1 - steps[-1]) + steps
    style: dict[str, Any] = {"size": size, "va": "center", "annotation_clip": False}
    for index, level in zip(order, levels, strict=True):
        line = lines[-1 - index]
        axes.annotate(line.name or "", (1, level), (4, 0), "axes fraction", "offset points", color=line.colour, **style)
