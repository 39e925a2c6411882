"""One page on a spike: the days around it, its hours, and the clues."""

from typing import Any

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes

from wiki_attention.base.wording import joined, long_date
from wiki_attention.publish.charts.chart import Chart
from wiki_attention.publish.charts.page import INK, MUTED, PALETTE, Page
from wiki_attention.publish.charts.text import TYPE_SIZE, label, short_number, wrapped

_TICK_ROOM, _NAME_WIDTH, _HOURS_SHARE = 0.5, 1.25, 0.35
_PANEL, _LEAST_PANEL, _BELOW_PANEL, _HEADING = 1.9, 0.6, 0.5, 0.25
_LINE, _GAP = 0.16, 0.09
_PALE = "#b9bcc0"


class SpikeChart(Chart):
    def spike(self) -> Page:
        facts = self._record["spike"]
        self._remarks.append("The clues are evidence, and none proves a cause.")
        for key, lead in {"not_found": "Looked for and not found", "not_known": "Could not be checked"}.items():
            if facts[key]:
                self._remarks.append(f"{lead}: {joined(list(map(label, facts[key])))}.")
        self._dates = ""
        title = f"{label(facts['title'])} on {long_date(facts['day'])}"
        sheet = self._sheet(title, "Clues to why it was read")
        width, hours = sheet.width, facts.get("hour", {}).get("views")
        rows = [
            (label(row["clue"]).capitalize(), wrapped(row["finding"], width - _NAME_WIDTH, TYPE_SIZE))
            for row in self._table.to_pylist()
        ]
        has_days = any(views is not None for views in facts["views"])
        height = sum(_LINE * len(text) + _GAP for _, text in rows)
        # The hours lie beside the days, or on a narrow page below them.
        panels, around = has_days * (1 + bool(hours and self._options.is_narrow)), _HEADING + _BELOW_PANEL
        page = Page(sheet, panels * (around + _PANEL) + height, panels * (around + _LEAST_PANEL) + height)
        panel = (page.height - height) / max(1, panels) - around
        beside = _HOURS_SHARE * width * bool(hours and panels == 1)
        if has_days:
            axes = page.axes(_TICK_ROOM, _HEADING, width - _TICK_ROOM - beside, panel)
            _days(axes, facts, tick_days=14 if width - beside > 4 else 28)
        if has_days and hours:
            left = _TICK_ROOM + (width - beside + 0.1) * bool(beside)
            _hours(page.axes(left, _HEADING + (panels - 1) * (around + panel), width - left, panel), hours)
        _clues(page.axes(0, (page.height - height) * has_days, width, height), rows, width, height)
        return page


def _days(axes: Axes, facts: dict[str, Any], tick_days: int) -> None:
    days = np.array(facts["days"], "datetime64[D]")
    views, normal = (np.array(facts[name], float) for name in ("views", "baseline"))
    axes.bar(days, views, 0.8, color=np.where(days == np.datetime64(facts["day"]), PALETTE["lines"][0], _PALE).tolist())
    # Later baselines take in the spike itself.
    axes.plot(
        days,
        np.where(days <= np.datetime64(facts["day"]), normal, np.nan),
        color=INK,
        linewidth=0.8,
        drawstyle="steps-mid",
    )
    axes.set_xlim(*dates.date2num(days[[0, -1]]) + np.array([-0.6, 0.6]))
    axes.xaxis.set_major_locator(
        ticker.FixedLocator(dates.date2num(np.datetime64(facts["day"]) + np.arange(-56, 28, tick_days)))
    )
    axes.xaxis.set_major_formatter(dates.DateFormatter("%d %b"))
    _finish(axes, "Views a day; the line is the normal level")


def _hours(axes: Axes, hours: list[int | None]) -> None:
    axes.bar(np.arange(24) + 0.5, np.array(hours, float), 0.8, color=PALETTE["lines"][0])
    axes.set_xlim(0, 24)
    axes.set_xticks(range(0, 25, 6), [f"{hour:02}" for hour in range(0, 25, 6)])
    _finish(axes, "Views an hour that day (UTC)")


def _finish(axes: Axes, heading: str) -> None:
    axes.set_ylim(0, max(1, axes.get_ylim()[1]))
    axes.yaxis.set_major_locator(ticker.MaxNLocator(4, steps=[1, 2, 2.5, 5, 10], integer=True))
    axes.yaxis.set_major_formatter(short_number)
    axes.grid(axis="y")
    axes.annotate(heading, (0, 1), (-_TICK_ROOM * 72, 8), "axes fraction", "offset points", size=8, color=MUTED)


def _clues(axes: Axes, rows: list[tuple[str, list[str]]], width: float, height: float) -> None:
    """Set each clue's name beside its lines. The axes' units are inches."""
    axes.set(xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    top = _LINE / 2
    for name, lines in rows:
        axes.text(0, top, name, weight="bold")
        for number, line in enumerate(lines):
            axes.text(_NAME_WIDTH, top + _LINE * number, line)
        top += _LINE * len(lines) + _GAP
