"""The limits and ticks of a line chart's axes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes

from wiki_attention.base.arrays import Array
from wiki_attention.publish.charts.flags import Flag
from wiki_attention.publish.charts.page import MUTED
from wiki_attention.publish.charts.text import short_number

# For ticks of years, months, days and hours, and for those among them that begin a year, a month or a day.
_DATE_FORMATS: dict[str, Any] = {
    "formats": ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", ""],
    "zero_formats": ["", "%Y", "%d %b", "%d %b", "%H:%M", ""],
}
_COMMON_YEAR = np.datetime64("2000-01")  # A leap year, so that every date has a place.


@dataclass(frozen=True)
class Scales:
    number: Callable[..., str] = short_number
    log: bool = False
    flags: Sequence[Flag] = ()  # The marks and breaks of every panel.
    step: str = "day"  # The period that a point stands for.
    is_year: bool = False  # The dates stand for any year.


def in_common_year(days: Array) -> Array:
    """Move dates into the one year on which all years are drawn."""
    years, months = days.astype("datetime64[Y]"), days.astype("datetime64[M]")
    return (_COMMON_YEAR + (months - years)).astype(days.dtype) + (days - months)


def x_number(x: Any) -> float:
    return float(dates.date2num(x) if x.dtype.kind == "M" else x)


def x_limits(xs: Sequence[Array], scales: Scales) -> tuple[float, float]:
    """Give limits that hold some ordered dates or days, and the marks among them."""
    if scales.is_year:
        return x_number(_COMMON_YEAR) - 4, x_number(_COMMON_YEAR + 12) - 0.5
    marks = [flag.first for flag in scales.flags if flag.kind == "mark"]
    edges = [*(edge for x in xs for edge in (x[0], x[-1])), *marks]
    left, right = min(map(x_number, edges)), max(map(x_number, edges))
    pad = max({"hour": 1 / 48, "month": 4, "year": 60}.get(scales.step, 0.5), 0.01 * (right - left))
    return left - pad, right + pad


def set_x(axes: Axes, x: Array, limits: tuple[float, float], scales: Scales, width: float) -> None:
    axes.set_xlim(limits)
    days, most = limits[1] - limits[0], max(3, int(1.6 * width))
    if x.dtype.kind != "M":
        axes.xaxis.set_major_locator(ticker.MaxNLocator(most, integer=True, steps=[1, 2, 5, 10]))
        axes.set_xlabel("Days since the event", size=8)
        axes.axvline(0, color=MUTED, linewidth=0.6, linestyle=":")
        return
    # A tick finer than the points would pass a year's sum off as January's.
    locator: dates.DateLocator
    if scales.is_year:
        locator, form = dates.MonthLocator(range(1, 13, 1 if width > 4 else 3)), "%b"
    elif scales.step == "year" or days > 365 * min(3, most - 1):
        locator, form = dates.YearLocator(next((n for n in (1, 2, 5) if days / 365 / n <= 2.2 * width), 10)), "%Y"
    elif scales.step == "month" and days < 31 * most:
        locator, form = dates.MonthLocator(), "%b %Y" if days < 31 * width else ""
    elif scales.step != "hour" and days < 14 * most:  # Ticks on set days of the month would crowd at its turn.
        step = next(step for step in (1, 2, 3, 7, 14) if days <= step * most)
        locator, form = dates.DayLocator(interval=step), "%d %b"
    else:
        locator, form = dates.AutoDateLocator(minticks=2 + (width > 4), maxticks=most + 2), ""
    axes.xaxis.set_major_locator(locator)
    concise = dates.ConciseDateFormatter(locator, show_offset=False, **_DATE_FORMATS)
    axes.xaxis.set_major_formatter(dates.DateFormatter(form) if form else concise)


def set_y(axes: Axes, values: Array, scales: Scales, height: float) -> None:
    if scales.log and (values > 0).any():
        axes.set_yscale("log", nonpositive="mask")
        ticks = log_ticks(values[values > 0].min(), np.nanmax(values), max(4, int(height / 0.24)))
        axes.set_ylim(ticks[0], max(ticks[1], min(ticks[-1], 1.5 * np.nanmax(values))))
        axes.yaxis.set_major_locator(ticker.FixedLocator(ticks))
        axes.yaxis.set_minor_locator(ticker.NullLocator())
    else:
        low, high = axes.get_ylim()
        top = np.nanmax(values, initial=0)
        axes.set_ylim(low if np.nanmin(values, initial=0) < 0 else 0, max(high, 1.05 * top) if top else 1)
        axes.yaxis.set_major_locator(ticker.MaxNLocator(5 if height > 2 else 3, steps=[1, 2, 2.5, 5, 10]))
    axes.yaxis.set_major_formatter(scales.number)
    axes.grid(axis="y")


def log_ticks(low: float, high: float, most: int) -> list[float]:
    """Give the finest round ticks that enclose two values, so that even the lowest line has one below it."""
    powers = np.arange(np.floor(np.log10(low)) - 1, np.log10(high) + 4)
    for steps, stride in (((1, 1.5, 2, 3, 5, 7), 1), ((1, 2, 5), 1), ((1, 3), 1), ((1,), 1), ((1,), 2), ((1,), 3)):
        ticks = np.outer(10 ** powers[stride > 1 :: stride], steps).ravel()
        ticks = ticks[max(0, ticks.searchsorted(low) - 1) : ticks.searchsorted(high, "right") + 1]
        if len(ticks) <= most:
            break
    return ticks.tolist()
