"""Charts with a named row for each item: bars, or dots with intervals."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from wiki_attention.publish.charts.page import FAINT, MUTED, Page, Sheet
from wiki_attention.publish.charts.text import LINE, change, fitted, line_count, short_number, text_width

MOST_ROWS = 30
_GAP = 0.12


class Bar(NamedTuple):
    value: float | None
    colour: str
    remark: str = ""
    number: str = ""  # How the value is written, if not as a plain number.

    def text(self, width: float, size: float, *, stacked: bool) -> str:
        """Write the value and the remark, beside or above each other, within a width."""
        parts = filter(None, ["" if self.value is None else self.number or short_number(self.value), self.remark])
        lines = list(parts) if stacked else ["  ".join(parts)]
        return "\n".join(fitted(line, width, size, most=1) for line in lines) or "none"


class Dot(NamedTuple):
    """A ratio, in which 1 is no change."""

    colour: str
    value: float | None
    low: float | None = None
    high: float | None = None


class _Rows:
    """A page with names down its left side, in up to `share` of its width. `extra` is the height beside the rows'."""

    def __init__(self, sheet: Sheet, names: Sequence[str], share: float, extra: float, lines: int = 1) -> None:
        self.size = 7 if sheet.options.is_narrow else 8  # Of the text beside the names.
        self._names = [fitted(name, share * sheet.width, self.size + 1) for name in names]
        self.left = text_width(self._names, self.size + 1) + _GAP
        least = LINE * (self.size + 1) * max(lines, line_count(self._names))
        self.page = Page(
            sheet,
            extra + len(names) * max(1.45 * LINE * (self.size + 1), 1.1 * least),
            extra + len(names) * least * 0.9,
        )
        self._height = self.page.height - extra

    def axes(self, left: float, top: float, width: float) -> Axes:
        """Add a column. The one at the left gets the names."""
        axes = self.page.axes(self.left + left, top, width, self._height)
        axes.set_ylim(len(self._names) - 0.5, -0.5)
        axes.set_yticks([])
        style: dict[str, Any] = {"ha": "right", "va": "center", "size": self.size + 1, "linespacing": 1}
        for row, name in enumerate(() if left else self._names):
            axes.annotate(name, (0, row), (-6, 0), ("axes fraction", "data"), "offset points", **style)
        return axes


def bar_page(sheet: Sheet, names: Sequence[str], columns: Mapping[str, Sequence[Bar]]) -> Page:
    """Draw columns of bars side by side, each under its key and with its values written beside it."""
    share = 0.42 if len(columns) == 1 else 0.3 if len(columns) < 4 else 0.25
    least_width = ((1 - share) * sheet.width - _GAP) / len(columns)
    keys = [fitted(key, least_width - 0.05, 7 if sheet.options.is_narrow else 8, "bold", 3) for key in columns]
    top = LINE * 8 * line_count(keys) + 0.06 * any(keys)
    stacked = least_width < 2.5 and any(
        bar.remark and bar.value is not None for bars in columns.values() for bar in bars
    )
    rows = _Rows(sheet, names, share, top + 0.1, lines=1 + stacked)
    width = (sheet.width - rows.left) / len(columns)
    style: dict[str, Any] = {"size": rows.size, "color": MUTED, "linespacing": 1}
    for place, (key, bars) in enumerate(zip(keys, columns.values(), strict=True)):
        axes = rows.axes(place * width, top, width)
        values = np.array([bar.value or 0 for bar in bars])
        values = np.abs(values) if values.max() <= 0 else values  # Losses alone read better beside their names.
        axes.barh(range(len(bars)), values, 0.72, color=[bar.colour for bar in bars])
        texts = [bar.text(0.75 * width, rows.size, stacked=stacked) for bar in bars]
        for row, (value, text) in enumerate(zip(values.clip(min=0), texts, strict=True)):
            axes.annotate(text, (value, row), (4, 0), textcoords="offset points", va="center", **style)
        # The scale is the largest at which every bar leaves room for its text.
        low, free = (
            min(0, values.min()),
            [max(0.1, 1 - (text_width([text], rows.size) + _GAP) / width) for text in texts],
        )
        axes.set_xlim(low, low + (((values.clip(min=0) - low) / free).max() or 1))
        axes.axvline(0, color=MUTED, linewidth=0.6)
        axes.set_xticks([])
        axes.spines["bottom"].set_visible(False)
        axes.annotate(key, (0, 1), (0, 4), "axes fraction", "offset points", size=rows.size, weight="bold")
    return rows.page


def dot_page(sheet: Sheet, names: Sequence[str], dots: Sequence[Dot]) -> Page:
    """Draw ratios on a log scale, on which halving and doubling are equally far, and write them as changes."""
    texts = [
        ("no views" if dot.value is None else change(dot.value))
        + ("\n" if sheet.options.is_narrow else " ") * bool(dot.high)
        + (f"({change(dot.low or 0)} to {change(dot.high)})" if dot.high else "")
        for dot in dots
    ]
    rows = _Rows(sheet, names, 0.3, 0.35, lines=max(line_count(texts), 2 * (len(names) < 3)))
    width = sheet.width - rows.left - text_width(texts, rows.size) - _GAP
    axes = rows.axes(0, 0, width)
    points = np.log2([1, *(dot.value for dot in dots if dot.value)])
    bounds = np.log2([1, *(bound for dot in dots for bound in (dot.low, dot.high) if bound)])
    # One vast interval must not squeeze the dots together, so it may run off the edge.
    low, high = max(bounds.min(), points.min() - 2), min(bounds.max(), points.max() + 2)
    low, high = min(low, points.min(), -0.1), max(high, points.max(), 0.1)
    axes.set_xlim(low - 0.05 * (high - low), high + 0.05 * (high - low))
    style: dict[str, Any] = {"va": "center", "size": rows.size, "linespacing": 1}
    for row, (dot, text) in enumerate(zip(dots, texts, strict=True)):
        axes.axhline(row, color=FAINT, linewidth=0.6, zorder=0)
        if dot.low and dot.high:
            axes.plot(np.log2([dot.low, dot.high]), [row, row], color=dot.colour, linewidth=1.8)
        if dot.value:
            axes.plot(np.log2(dot.value), row, "o", color=dot.colour, markersize=6)
        axes.annotate(text, (1, row), (6, 0), ("axes fraction", "data"), "offset points", **style)
    ticks = _ratio_ticks(*axes.get_xlim(), width)
    axes.set_xticks(np.log2(ticks), list(map(change, ticks)))
    axes.axvline(0, color=MUTED, linewidth=0.8, zorder=1)
    return rows.page


def _ratio_ticks(low: float, high: float, width: float) -> list[float]:
    """Choose round changes between two logarithms, no closer than their labels allow."""
    ticks = [1.0]
    for ratio in (2, 0.5, 11, 0.1, 101, 0.01, 1001, 1.5, 4, 0.25, 0.75, 1.25, 3, 6, 1.2, 1.1, 0.9, 1.05, 0.95):
        if (
            low <= np.log2(ratio) <= high
            and np.abs(np.log2(ratio) - np.log2(ticks)).min() > (high - low) * 0.45 / width
        ):
            ticks.append(ratio)
    return ticks
