"""One page on a spike: the days around it, its hours, and the clues."""

from typing import Any

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes

from wiki_attention.base.wording import joined, long_date
from wiki_attention.publish.charts.chart import Chart
from wiki_attention.publish.charts.page import (
    INK,
    MARGIN,
    MUTED,
    PALETTE,
    TYPE_SIZE,
    WIDTH,
    Page,
    label,
    short_number,
    wrapped,
)

_BODY, _TICK_ROOM, _HOURS_WIDTH, _NAME_WIDTH = WIDTH - 2 * MARGIN, 0.5, 2.6, 1.25
_PANEL, _BELOW_PANEL, _HEADING = 1.9, 0.5, 0.25
_LINE, _GAP = 0.16, 0.09
_LONGEST_NOTE = 220
_PALE = "#b9bcc0"


class SpikeChart(Chart):
    def spike(self) -> Page:
        facts = self._record["spike"]
        rows = [
            (label(row["clue"]).capitalize(), wrapped(row["finding"], TYPE_SIZE, width=_BODY - _NAME_WIDTH))
            for row in self._table.to_pylist()
        ]
        self._remarks.append("The clues are evidence, and none proves a cause.")
        if facts["not_found"]:
            self._remarks.append(f"Looked for and not found: {joined(list(map(label, facts['not_found'])))}.")
        self._remarks += [label(note, _LONGEST_NOTE) for note in facts["not_known"]]
        has_days = any(views is not None for views in facts["views"])
        top, height = has_days * (_HEADING + _PANEL + _BELOW_PANEL), sum(_LINE * len(text) + _GAP for _, text in rows)
        title = f"{label(facts['title'], 80)} on {long_date(facts['day'])}"
        page = Page(title, f"Clues to why it was read. {self._wiki}", self._notes(), top + height)
        hours = facts.get("hour", {}).get("views")
        if has_days:
            _days(page.axes(_TICK_ROOM, _HEADING, _BODY - _TICK_ROOM - _HOURS_WIDTH * bool(hours), _PANEL), facts)
        if has_days and hours:
            _hours(
                page.axes(_BODY - _HOURS_WIDTH + _TICK_ROOM + 0.1, _HEADING, _HOURS_WIDTH - _TICK_ROOM - 0.1, _PANEL),
                hours,
            )
        _clues(page.axes(0, top, _BODY, height), rows, height)
        return page


def _days(axes: Axes, facts: dict[str, Any]) -> None:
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
        ticker.FixedLocator(dates.date2num(np.datetime64(facts["day"]) + np.arange(-56, 28, 14)))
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


def _clues(axes: Axes, rows: list[tuple[str, list[str]]], height: float) -> None:
    """Set each clue's name beside its lines. The axes' units are inches."""
    axes.set(xlim=(0, _BODY), ylim=(height, 0))
    axes.set_axis_off()
    top = _LINE / 2
    for name, lines in rows:
        axes.text(0, top, name, weight="bold")
        for number, line in enumerate(lines):
            axes.text(_NAME_WIDTH, top + _LINE * number, line)
        top += _LINE * len(lines) + _GAP
