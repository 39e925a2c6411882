"""Line charts: series over dates or over days since an event, labelled at their ends or in a key."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from wiki_attention.base.arrays import Array
from wiki_attention.publish.charts.flags import LANE_HEIGHT, Flag, Placed, draw_flags, place_flags
from wiki_attention.publish.charts.page import CROWD, INK, MUTED, PALETTE, Page, Sheet, strong
from wiki_attention.publish.charts.scales import Scales, in_common_year, set_x, set_y, x_limits, x_number
from wiki_attention.publish.charts.text import LINE, SMALL_TYPE, fitted, line_count, text_width

MOST_PANELS = 24
_PANEL_WIDTH, _PANEL_HEIGHT, _LEAST_HEIGHT = 2.3, 0.95, 0.5  # The heights are those of the axes alone.
_LABEL_TYPE, _REMARK_TYPE = 8.5, 7
_TICK_ROOM, _KEY_SAMPLE, _KEY_ROW = 0.5, 0.42, 0.17
# The latest year is black. Neighbouring years get unlike hues, which a gradient would not give them.
_YEAR_COLOURS = [INK, *PALETTE["lines"], *(PALETTE["bands"][at] for at in (6, 8, 7, 10, 9))]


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
    width: float | None = None  # In points. By default, the denser a line, the thinner.

    @property
    def whole(self) -> Array:
        """The values that the line joins."""
        return self.y if self.partial is None else np.where(self.partial, np.nan, self.y)

    def part(self, chosen: Array) -> "Line":
        """Give some of the points of a line that has no band."""
        partial = None if self.partial is None else self.partial[chosen]
        return replace(self, x=self.x[chosen], y=self.y[chosen], partial=partial)


@dataclass(frozen=True)
class Panel:
    name: str
    lines: list[Line]
    stories: Sequence[Flag] = ()  # The largest first.
    remarks: Sequence[str] = ()  # Lines of small type below the name.


def line_page(sheet: Sheet, panels: Sequence[Panel], scales: Scales, key: Sequence[Line] = ()) -> Page:
    """Draw one panel across the page, or many named ones in a grid, all over the same dates.

    Lines are named at their ends where there is room for that and no `key` is given.
    """
    is_grid, lines = len(panels) > 1, [line for panel in panels for line in panel.lines]
    columns = min(len(panels), max(1, int(sheet.width / _PANEL_WIDTH)))
    rows = -(-len(panels) // columns)
    columns = -(-len(panels) // rows)  # Four panels are two by two.
    named = list(
        {line.name: line for panel in panels if len(panel.lines) > 1 for line in panel.lines if line.name}.values()
    )
    key = key or (named if is_grid or sheet.options.is_narrow else [])
    ends = [] if key else [replace(line, name=fitted(line.name or "", sheet.width / 4, _LABEL_TYPE)) for line in named]
    cell = sheet.width / columns
    width = cell - _TICK_ROOM - 0.14 - text_width((line.name or "" for line in ends), _LABEL_TYPE)
    left, right = limits = x_limits([line.x for line in lines], scales)

    def pole_of(flag: Flag) -> float:
        return width * max(0, x_number(flag.first) - left) / (right - left)

    shared, lanes = ([], 2) if is_grid else (scales.flags, 3)
    placed = [place_flags([*shared, *panel.stories], pole_of, width + 0.1, lanes) for panel in panels]
    sheet = sheet.noting(*_unnamed(scales.flags, placed[0]))
    headings = [fitted(panel.name, cell - 0.2, 8, "bold") * bool(is_grid or panel.remarks) for panel in panels]
    remarks = ["\n".join(fitted(each, cell - 0.1, _REMARK_TYPE) for each in panel.remarks) for panel in panels]
    flag_room = LANE_HEIGHT * max((each.lane + 1 for flags in placed for each in flags), default=0)
    above, below = (
        0.08 + LINE * 8 * line_count(headings) + LINE * _REMARK_TYPE * line_count(remarks) + flag_room,
        0.3 + 0.16 * (lines[0].x.dtype.kind != "M"),
    )
    key_rows = _key_rows(key, sheet.width)
    around = _KEY_ROW * len(key_rows) + rows * (above + below)
    height = max(_PANEL_HEIGHT, (0.4 * sheet.width + 0.3 * sheet.options.is_narrow) / max(rows, columns))
    least = max(_LEAST_HEIGHT, LINE * _LABEL_TYPE * sum(line_count([line.name or ""]) for line in ends))
    page = Page(sheet, around + rows * max(height, least), around + rows * least)
    height = (page.height - around) / rows
    _draw_key(page, key_rows)
    for number, (panel, heading) in enumerate(zip(panels, headings, strict=True)):
        start, top = number % columns * cell, _KEY_ROW * len(key_rows) + number // columns * (above + height + below)
        axes = page.axes(start + _TICK_ROOM, top + above, width, height)
        for line in reversed(panel.lines):
            _draw(axes, line, width)
        set_y(axes, np.concatenate([line.y for line in panel.lines]), scales, height)
        set_x(axes, panel.lines[0].x, limits, scales, width)
        draw_flags(axes, scales.flags, placed[number], width, height)
        _label_ends(axes, ends, height)
        page.figure.text(*page.place(start, top), heading, size=8, weight="bold", va="top")
        below_heading = page.place(start, top + LINE * 8 * line_count([heading]) + 0.01)
        page.figure.text(*below_heading, remarks[number], size=_REMARK_TYPE, color=MUTED, va="top")
    return page


def by_year(lines: Sequence[Line], step: str) -> tuple[list[list[Line]], list[Line]]:
    """Cut each line into years that lie over each other, and give their key, the earliest first.

    A week belongs to the year of its Thursday. A year without one whole period is left out, unless all are so.
    """
    lines = [replace(line, x=line.x + 3 * (step == "week")) for line in lines]
    years = [line.x.astype("datetime64[Y]") for line in lines]
    known = [np.isfinite(line.whole if np.isfinite(line.whole).any() else line.y) for line in lines]
    shown = np.unique(np.concatenate([own[has] for own, has in zip(years, known, strict=True)]))[::-1]
    colours, earliest = dict(zip(shown, _YEAR_COLOURS, strict=False)), shown[len(_YEAR_COLOURS) :]

    def cut(line: Line, year: np.datetime64, own: Array) -> Line:
        name = str(year) if year in colours else f"{earliest[0]} and earlier"
        return replace(line.part(own), name=name, colour=colours.get(year, CROWD), x=in_common_year(line.x[own]))

    panels = [
        [cut(line, year, own == year) for year in np.unique(own[has])[::-1]]
        for line, own, has in zip(lines, years, known, strict=True)
    ]
    key = {line.name: line for panel in panels for line in panel}
    return panels, sorted(key.values(), key=lambda line: line.name or "")


def _unnamed(flags: Sequence[Flag], placed: Sequence[Placed]) -> list[str]:
    """Give the notes that name the flags for which there was no room above the chart."""
    left = [flag for flag in flags if all(each.flag is not flag for each in placed)]
    return [
        f"{lead}: {named}."
        for kind, lead in (("mark", "Marked"), ("break", "Breaks in the counts"))
        if (named := "; ".join(flag.note for flag in left if flag.kind == kind))
    ]


def _draw(axes: Axes, line: Line, room: float) -> None:
    whole, is_dense = line.whole, len(line.x) > 50 * room
    width = line.width or (0.5 if not line.name else 0.8 if is_dense or line.dashed else 1.5 if room > 4 else 1.1)
    axes.plot(
        line.x, whole, color=line.colour, linewidth=width, linestyle="--" if line.dashed else "-", label=line.name
    )
    known = np.pad(np.isfinite(whole), 1)
    if (alone := known[1:-1] & ~known[:-2] & ~known[2:]).any():
        axes.plot(line.x[alone], whole[alone], "o", color=line.colour, markersize=1 if is_dense else 3)
    if line.name and line.partial is not None and line.partial.any():
        axes.plot(line.x[line.partial], line.y[line.partial], "o", color=line.colour, markersize=3.5, mfc="white")
    if line.band:
        axes.fill_between(line.x, *line.band, color=line.colour, alpha=0.18, linewidth=0)


def _key_rows(key: Sequence[Line], room: float) -> list[list[tuple[float, Line]]]:
    """Lay the key out in rows, giving each line its distance from the left."""
    rows: list[list[tuple[float, Line]]] = []
    left = room
    for line in key:
        name = fitted(line.name or "", room - _KEY_SAMPLE, SMALL_TYPE, most=1)
        width = _KEY_SAMPLE + text_width([name], SMALL_TYPE)
        if left + width > room + 0.15:
            rows.append([])
            left = 0
        rows[-1].append((left, replace(line, name=name)))
        left += width
    return rows


def _draw_key(page: Page, rows: Sequence[Sequence[tuple[float, Line]]]) -> None:
    for number, row in enumerate(rows):
        for left, line in row:
            (start, level), (end, _), (text, _) = (
                page.place(left + at, _KEY_ROW * number + 0.02) for at in (0, 0.2, 0.26)
            )
            style: dict[str, Any] = {"linewidth": 1 if line.dashed else 2, "linestyle": "--" if line.dashed else "-"}
            page.figure.add_artist(Line2D([start, end], [level, level], color=line.colour, **style))
            page.figure.text(text, level, line.name or "", size=SMALL_TYPE, va="center")


def _label_ends(axes: Axes, lines: Sequence[Line], height: float) -> None:
    """Put each name level with its line's end, as nearly as the others allow."""
    if not lines:
        return
    to_fraction, ends = axes.transScale + axes.transLimits, []
    for line in lines:
        known = line.whole[np.isfinite(line.whole)]
        level = np.median(known[-max(1, len(known) // 50) :]) if len(known) else 0
        ends.append(np.nan_to_num(to_fraction.transform((0, level))[1]))
    ordered = [lines[-1 - at] for at in np.argsort(ends[::-1], kind="stable")]
    sizes = np.array([line_count([line.name or ""]) for line in ordered]) * LINE * _LABEL_TYPE / height
    middles = sizes.cumsum() - sizes / 2  # Where the names would be if they were stacked on the axis.
    levels = middles + np.maximum.accumulate(np.sort(ends) - middles).clip(0, max(0, 1 - sizes.sum()))
    style: dict[str, Any] = {"size": _LABEL_TYPE, "va": "center", "annotation_clip": False, "linespacing": 1}
    for line, level in zip(ordered, levels, strict=True):
        colour = strong(line.colour)
        axes.annotate(line.name or "", (1, level), (4, 0), "axes fraction", "offset points", color=colour, **style)
