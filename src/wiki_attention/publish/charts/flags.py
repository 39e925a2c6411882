"""Names above a timeline, each on a pole at its date: the user's marks, breaks in the counts, and stories."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes

from wiki_attention.publish.charts.page import INK, MUTED
from wiki_attention.publish.charts.text import SMALL_TYPE, fitted, text_width

LANE_HEIGHT = 0.15  # In inches, as all lengths here.

_WIDEST_STORY, _GAP = 2.1, 0.03
_MOST_REARRANGED = 3  # Moving more names than this for one newcomer takes long and seldom helps.
_POLES: dict[str, dict[str, Any]] = {
    "mark": {"color": INK, "linewidth": 0.7},
    "break": {"color": MUTED, "linewidth": 0.7, "linestyle": (0, (4, 3))},
    "step": {"color": INK, "linewidth": 0.4},
    "story": {"color": MUTED, "linewidth": 0.4},
}


class Flag(NamedTuple):
    kind: Literal["mark", "break", "story", "step"]  # A step has no name.
    text: str
    first: np.datetime64
    last: np.datetime64
    note: str = ""  # What names it below the chart, if there is no room above. A story is then not shown.
    level: float | None = None  # The value at which a story's pole ends.


class Placed(NamedTuple):
    flag: Flag
    text: str
    lane: int  # The lowest is 0.
    pole: float  # These three count from the left of the axes.
    left: float
    right: float


def place_flags(flags: Sequence[Flag], pole_of: Callable[[Flag], float], room: float, lanes: int) -> list[Placed]:
    """Name as many flags as fit, the first ones first. A name may shift its neighbours, but never push one out."""
    placed: list[Placed] = []
    places = {flag: _places(flag, pole_of(flag), room, lanes) for flag in flags}
    for flag in (flag for flag in flags if flag.text):
        near = sorted(placed, key=lambda other: abs(other.pole - pole_of(flag)))
        is_repeated = any(other.flag.text == flag.text and abs(other.pole - pole_of(flag)) < 1 for other in near)
        if not (is_repeated and flag.kind == "story"):
            moved = [*(other.flag for other in near[:_MOST_REARRANGED]), flag]
            placed = _arranged(near[_MOST_REARRANGED:], [places[each] for each in moved]) or placed
    return placed


def _places(flag: Flag, pole: float, room: float, lanes: int) -> list[Placed]:
    text = fitted(flag.text, min(_WIDEST_STORY, room * 0.7), SMALL_TYPE, most=1) if flag.kind == "story" else flag.text
    width = text_width([text], SMALL_TYPE)
    lefts = [pole - width / 2, pole - _GAP, pole - width + _GAP]
    if flag.last > flag.first:  # A period's name starts where it does.
        lefts.append(lefts.pop(0))
    lefts = [min(max(left, -_GAP), room - width) for left in lefts] * (width <= room)
    return [Placed(flag, text, lane, pole, left, left + width) for lane in range(lanes) for left in lefts]


def _arranged(taken: list[Placed], choices: Sequence[list[Placed]]) -> list[Placed] | None:
    """Add one place from each list to those taken, so that no name covers another name or a pole."""
    if not choices:
        return taken
    free = (place for place in choices[0] if not any(_collide(place, other) for other in taken))
    return next(filter(None, (_arranged([*taken, place], choices[1:]) for place in free)), None)


def _collide(one: Placed, other: Placed) -> bool:
    if one.lane == other.lane:
        return one.left < other.right + 4 * _GAP and other.left < one.right + 4 * _GAP
    low, high = sorted((one, other), key=lambda place: place.lane)
    return low.left - _GAP < high.pole < low.right + _GAP


def draw_flags(axes: Axes, flags: Sequence[Flag], placed: Sequence[Placed], width: float, height: float) -> None:
    """Draw the flags on axes of that size, whose limits are set. Only those `placed` get their names."""
    to_fraction = axes.transScale + axes.transLimits
    for flag in (flag for flag in flags if flag.kind != "story"):
        first, last = dates.date2num([flag.first, flag.last])
        if last > first:
            axes.axvspan(first, last, color=MUTED, alpha=0.16 if flag.kind == "mark" else 0.08, linewidth=0)
        else:
            axes.axvline(first, zorder=1.8, **_POLES[flag.kind])
    style: dict[str, Any] = {"transform": axes.transAxes, "clip_on": False}
    for flag, text, lane, pole, left, _ in placed:
        top = 1 + (0.05 + LANE_HEIGHT * lane) / height
        foot = 1 if flag.level is None else to_fraction.transform((0, flag.level))[1]
        axes.plot([pole / width] * 2, [foot, top - 0.01 / height], zorder=1.8, **_POLES[flag.kind], **style)
        if flag.level is not None:
            axes.plot(pole / width, foot, "o", color=INK, markersize=2.5, **style)
        colour = MUTED if flag.kind == "break" else INK
        axes.text(left / width, top, text, size=SMALL_TYPE, color=colour, va="bottom", **style)
