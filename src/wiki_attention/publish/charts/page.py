"""What all charts share: the title and source line, the size, colours, and the file's bytes."""

import io
import json
import logging
import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure

from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.publish.charts.options import ChartOptions
from wiki_attention.publish.charts.text import LINE, SMALL_TYPE, TYPE_SIZE, fonts, printable, wrapped

PALETTE = json.loads((Path(__file__).parents[1] / "palette.json").read_bytes())
INK, MUTED, FAINT, CROWD = "#15171a", "#5f6368", "#e4e3df", "#c9c7c1"

_DPI = 200
_SETTINGS: dict[Any, Any] = {
    "font.size": TYPE_SIZE,
    "text.color": INK,
    "text.hinting": "no_hinting",  # Hinted text is wider than it was measured.
    "text.parse_math": False,  # Titles hold dollar signs.
    "axes.axisbelow": True,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.titley": 1.0,  # Placing titles by themselves, even empty ones, takes a pass over every tick.
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "xtick.color": MUTED,
    "xtick.labelsize": 8,
    "ytick.color": MUTED,
    "ytick.labelsize": 8,
    "ytick.left": False,
    "pdf.fonttype": 42,  # Journals refuse the default, Type 3.
    "svg.fonttype": "none",  # Text stays text.
    "svg.hashsalt": "wiki-attention",
}
# No time stamps, so that the same answer gives the same bytes.
_SAVING: dict[str, dict[str, Any]] = {
    "png": {"dpi": _DPI, "pil_kwargs": {"compress_level": 3}},
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}


class Sheet(NamedTuple):
    """The words around a picture, and the user's options. Lengths on a page are in inches."""

    title: str
    subtitle: str
    notes: Sequence[str]
    source: str
    options: ChartOptions

    @property
    def margin(self) -> float:
        return 0.1 if self.options.is_narrow else 0.25

    @property
    def width(self) -> float:
        """The width between the margins."""
        return self.options.width - 2 * self.margin

    def noting(self, *notes: str) -> "Sheet":
        return self._replace(notes=[*self.notes, *notes])


class Page:
    """A figure with a title above its body and notes below. Places in the body count from its top left corner.

    The body has its natural `height`, unless the user chose the figure's. That must leave it the `least` that it needs.
    """

    def __init__(self, sheet: Sheet, height: float, least: float | None = None) -> None:
        options, self._margin = sheet.options, sheet.margin
        title, subtitle = sheet.title, sheet.subtitle
        if options.title is not None:  # The chart's own title says what is drawn, so it moves to the subtitle.
            title, subtitle = options.title, f"{title}. {subtitle}"
        large, plain, small = (10, 8, 6.5) if options.is_narrow else (12.5, TYPE_SIZE, SMALL_TYPE)
        heading = [line for part in title.splitlines() for line in wrapped(printable(part), sheet.width, large, "bold")]
        below = wrapped(subtitle, sheet.width, plain)
        footer = [*wrapped(" ".join(sheet.notes), sheet.width, small), *wrapped(sheet.source, sheet.width, small)]
        under_heading = self._margin + LINE * large * len(heading) + 0.05 * bool(heading)
        self._top = under_heading + LINE * plain * len(below) + 0.13
        around = self._top + 0.08 + LINE * small * len(footer) + self._margin
        self.height = height if options.height is None else options.height - around
        if self.height < (least := least or height):
            needed = math.ceil(10 * (around + least)) / 10
            raise UsageError(
                f"at this width the chart needs a height of {needed:g} inches ({math.ceil(25.4 * needed)}mm); "
                "give that, a width alone, or ask for less"
            )
        self._size = options.width, around + self.height
        self.figure = Figure() if isinstance(options.target, Path) else options.target
        self.figure.clear()
        self.figure.set(size_inches=self._size, dpi=_DPI, facecolor="white", layout_engine="none")
        for lines, top, style in (
            (heading, self._margin, {"size": large, "weight": "bold"}),
            (below, under_heading, {"size": plain, "color": MUTED}),
            (footer, self._top + self.height + 0.08, {"size": small, "color": MUTED}),
        ):
            self.figure.text(*self.place(0, top - self._top), "\n".join(lines), style, va="top")

    def place(self, left: float, top: float) -> tuple[float, float]:
        """Give a place in the body as fractions of the figure."""
        return (self._margin + left) / self._size[0], 1 - (self._top + top) / self._size[1]

    def axes(self, left: float, top: float, width: float, height: float) -> Axes:
        axes = self.figure.add_axes((*self.place(left, top + height), width / self._size[0], height / self._size[1]))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_label_coords(0.5, -0.27 / height)
        return axes


def render(draw: Callable[[], Page], path: Path | None, texts: Iterable[str], reporter: Reporter) -> bytes:
    """Draw a page that may show `texts`, whatever the user's own Matplotlib settings, and give the bytes for `path`."""
    settings: Any = {
        key: value
        for key, value in matplotlib.rcParamsDefault.items()
        if not key.startswith(("backend", "interactive"))
    }
    settings |= _SETTINGS | {"font.family": fonts("".join(texts))}
    file, form = io.BytesIO(), path and path.suffix[1:].lower()
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # It names each font that has no bold.
    with matplotlib.rc_context(settings), warnings.catch_warnings(record=True, action="always") as caught:
        figure = draw().figure
        if form:
            figure.savefig(file, format=form, **_SAVING[form])
        else:  # Ticks are made when a figure is first drawn, and take the settings of that moment.
            figure.draw_without_rendering()
    if form != "svg" and any("missing from font" in str(warning.message) for warning in caught or ()):
        reporter.warn(
            "no installed font has some of the chart's letters, so they are boxes. "
            "Write it as .svg, or install a font for that script, such as Noto Sans."
        )
    return file.getvalue()


def theme_colour(theme: str | None, themes: Sequence[str]) -> str:
    """Give a theme the colour of its band in the dashboard."""
    return PALETTE["bands"][themes.index(theme) % len(PALETTE["bands"])] if theme in themes else PALETTE["other"]


@cache
def strong(colour: str) -> str:
    """Darken a pale colour until it can be a thin line or a label."""
    light = np.array(to_rgb(colour)) ** 2.2
    red, green, blue = (light * min(1, 0.2 / (light @ [0.2126, 0.7152, 0.0722]))) ** (1 / 2.2)
    return to_hex((red, green, blue))
