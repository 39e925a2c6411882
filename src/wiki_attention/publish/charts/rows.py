"""Charts with a named row for each item: bars, or dots with intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from wiki_attention.publish.charts.page import FAINT, MARGIN, MUTED, WIDTH, Page, short_number, text_width

MOST_ROWS = 30
_ROW_HEIGHT, _GAP = 0.23, 0.12
_BODY = WIDTH - 2 * MARGIN


class Bar(NamedTuple):
    value: float | None
    colour: str
    remark: str = ""


class Dot(NamedTuple):
    """A ratio, in which 1 is no change."""

    value: float | None
    colour: str
    low: float | None = None
    high: float | None = None


def bar_page(
    heading: tuple[str, str], notes: Sequence[str], names: Sequence[str], columns: dict[str, Sequence[Bar]]
) -> Page:
    """Draw columns of bars side by side, each under its key and with its values written beside it."""
    top = 0.22 if any(columns) else 0
    page, left = Page(*heading, notes, top + _ROW_HEIGHT * len(names) + 0.1), text_width(names) + _GAP
    width = (_BODY - left) / len(columns)
    for place, (key, bars) in enumerate(columns.items()):
        axes = _row_axes(page, left + place * width, top, width, () if place else names, len(names))
        values = np.array([bar.value or 0 for bar in bars])
        values = np.abs(values) if values.max() <= 0 else values  # Losses alone read better beside their names.
        axes.barh(range(len(bars)), values, 0.72, color=[bar.colour for bar in bars])
        texts = [
            f"{'' if bar.value is None else short_number(bar.value)}  {bar.remark}".strip() or "none" for bar in bars
        ]
        for row, (value, text) in enumerate(zip(values.clip(min=0), texts, strict=True)):
            axes.annotate(text, (value, row), (4, 0), textcoords="offset points", va="center", size=8, color=MUTED)
        # The scale is the largest at which every bar leaves room for its text.
        low, free = min(0, values.min()), [max(0.2, 1 - (text_width([text], 8) + _GAP) / width) for text in texts]
        axes.set_xlim(low, low + (((values.clip(min=0) - low) / free).max() or 1))
        axes.axvline(0, color=MUTED, linewidth=0.6)
        axes.set_xticks([])
        axes.spines["bottom"].set_visible(False)
        axes.annotate(key, (0, 1), (0, 4), "axes fraction", "offset points", size=8, weight="bold")
    return page


def dot_page(heading: tuple[str, str], notes: Sequence[str], names: Sequence[str], dots: Sequence[Dot]) -> Page:
    """Draw ratios on a log scale, on which halving and doubling are equally far, and write them as changes."""
    texts = [_change(dot.value) + (f" ({_change(dot.low)} to {_change(dot.high)})" if dot.high else "") for dot in dots]
    rows = max(len(names), 3)
    page, left = Page(*heading, notes, _ROW_HEIGHT * rows + 0.4), text_width(names) + _GAP
    axes = _row_axes(page, left, 0, _BODY - left - text_width(texts, 8) - _GAP, names, rows)
    points = np.log2([1, *(dot.value for dot in dots if dot.value)])
    bounds = np.log2([1, *(bound for dot in dots for bound in (dot.low, dot.high) if bound)])
    # One vast interval must not squeeze the dots together, so it may run off the edge.
    low, high = max(bounds.min(), points.min() - 2), min(bounds.max(), points.max() + 2)
    low, high = min(low, points.min(), -0.1), max(high, points.max(), 0.1)
    axes.set_xlim(low - 0.05 * (high - low), high + 0.05 * (high - low))
    for row, (dot, text) in enumerate(zip(dots, texts, strict=True)):
        axes.axhline(row, color=FAINT, linewidth=0.6, zorder=0)
        if dot.low and dot.high:
            axes.plot(np.log2([dot.low, dot.high]), [row, row], color=dot.colour, linewidth=1.8)
        if dot.value:
            axes.plot(np.log2(dot.value), row, "o", color=dot.colour, markersize=6)
        axes.annotate(text, (1, row), (6, 0), ("axes fraction", "data"), "offset points", va="center", size=8)
    ticks = _ratio_ticks(*axes.get_xlim())
    axes.set_xticks(np.log2(ticks), list(map(_change, ticks)))
    axes.axvline(0, color=MUTED, linewidth=0.8, zorder=1)
    return page


def _row_axes(page: Page, left: float, top: float, width: float, names: Sequence[str], rows: int) -> Axes:
    axes = page.axes(left, top, width, _ROW_HEIGHT * rows)
    spare = (rows - len(names)) / 2 if names else 0
    axes.set_ylim(rows - spare - 0.5, -spare - 0.5)
    axes.set_yticks([])
    for row, name in enumerate(names):
        axes.annotate(name, (0, row), (-6, 0), ("axes fraction", "data"), "offset points", ha="right", va="center")
    return axes


def _ratio_ticks(low: float, high: float) -> list[float]:
    """Choose round changes between two logarithms, no closer than their labels allow."""
    ticks = [1.0]
    for ratio in (2, 0.5, 11, 0.1, 101, 0.01, 1001, 1.5, 4, 0.25, 0.75, 1.25, 3, 6, 1.2, 1.1, 0.9, 1.05, 0.95):
        if low <= np.log2(ratio) <= high and np.abs(np.log2(ratio) - np.log2(ticks)).min() > (high - low) / 7:
            ticks.append(ratio)
    return ticks


def _change(ratio: float | None) -> str:
    if ratio is None:
        return "no views"
    change = round(100 * (ratio - 1))
    return f"{'+' if change > 0 else ''}{short_number(change) if change >= 10_000 else f'{change:,}'}%".replace(
        "-", "−"
    )
