"""What all charts share: the title and source line, type, colours, and the file's bytes."""

import io
import json
import logging
import textwrap
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.textpath import text_to_path

from wiki_attention.base.reporter import Reporter

PALETTE = json.loads((Path(__file__).parents[1] / "palette.json").read_bytes())
INK, MUTED, FAINT = "#15171a", "#5f6368", "#e4e3df"
WIDTH, MARGIN = 8.0, 0.25  # Lengths on a page are in inches.
TYPE_SIZE, SMALL_TYPE = 9, 7.5

_FONT = "DejaVu Sans"  # It comes with Matplotlib.
_TITLE_TYPE = 12.5
_LONGEST_LABEL = 44
_SETTINGS: dict[Any, Any] = {
    "font.size": TYPE_SIZE,
    "text.color": INK,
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
    "savefig.dpi": 200,
    "pdf.fonttype": 42,  # Journals refuse the default, Type 3.
    "svg.fonttype": "none",  # Text stays text.
    "svg.hashsalt": "wiki-attention",
}
# No time stamps, so that the same answer gives the same bytes.
_SAVING: dict[str, dict[str, Any]] = {
    "png": {"pil_kwargs": {"compress_level": 3}},
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}


class Page:
    """A figure with a title above its body and notes below. Places in the body count from its top left corner."""

    def __init__(self, title: str, subtitle: str, notes: Sequence[str], height: float) -> None:
        heading, below = wrapped(title, _TITLE_TYPE, "bold"), wrapped(subtitle, TYPE_SIZE)
        footer = [line for note in notes for line in wrapped(note, SMALL_TYPE)]
        self._top = MARGIN + 0.24 * len(heading) + 0.18 * len(below) + 0.15
        self._height = self._top + height + 0.145 * len(footer) + MARGIN
        self.figure = Figure((WIDTH, self._height))
        for lines, top, style in (
            (heading, MARGIN, {"size": _TITLE_TYPE, "weight": "bold"}),
            (below, MARGIN + 0.24 * len(heading) + 0.03, {"color": MUTED}),
            (footer, self._top + height + 0.08, {"size": SMALL_TYPE, "color": MUTED}),
        ):
            self.figure.text(MARGIN / WIDTH, 1 - top / self._height, "\n".join(lines), style, va="top")

    def axes(self, left: float, top: float, width: float, height: float) -> Axes:
        bottom = 1 - (self._top + top + height) / self._height
        axes = self.figure.add_axes(((MARGIN + left) / WIDTH, bottom, width / WIDTH, height / self._height))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_label_coords(0.5, -0.27 / height)
        return axes


def render(draw: Callable[[], Page], form: str, texts: Iterable[str], reporter: Reporter) -> bytes:
    """Draw a page that may show `texts`, whatever the user's own Matplotlib settings, and give its file's bytes."""
    settings: Any = {key: value for key, value in matplotlib.rcParamsDefault.items() if not key.startswith("backend")}
    settings |= _SETTINGS | {"font.family": _fonts("".join(texts))}
    file = io.BytesIO()
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # It names each font that has no bold.
    with matplotlib.rc_context(settings), warnings.catch_warnings(record=True, action="always") as caught:
        draw().figure.savefig(file, format=form, **_SAVING[form])
    if form != "svg" and any("missing from font" in str(warning.message) for warning in caught or ()):
        reporter.warn(
            "no installed font has some of the chart's letters, so they are boxes. "
            "Write it as .svg, or install a font for that script, such as Noto Sans."
        )
    return file.getvalue()


def _fonts(text: str) -> list[str]:
    """Name the usual font, then installed ones for the letters that it lacks."""
    names, wanted = [], {ord(letter) for letter in set(text) if letter.isprintable()}
    installed = sorted(
        font_manager.fontManager.ttflist, key=lambda font: (font.name != _FONT, "Sans" not in font.name, font.name)
    )
    upright = {font.name: font for font in installed if font.style == "normal" and "Last Resort" not in font.name}
    for name, font in upright.items():
        try:
            face = font_manager.get_font(font.fname)
        except (OSError, RuntimeError):  # Removed since Matplotlib listed it, or not an outline font.
            continue
        if (found := {code for code in wanted if face.get_char_index(code)}) or name == _FONT:
            names.append(name)
            wanted -= found
        if not wanted:
            break
    return [*names, "sans-serif"]


def label(name: object, longest: int = _LONGEST_LABEL) -> str:
    """Spell a title or theme for reading: with spaces, without control characters, and cut if it is long."""
    text = "".join("\ufffd" if unicodedata.category(c) in ("Cc", "Cs") else c for c in str(name).replace("_", " "))
    wide = sum(unicodedata.east_asian_width(letter) == "W" for letter in text)  # These take two places.
    return text if len(text) + wide <= longest else f"{text[: longest * len(text) // (len(text) + wide) - 1].rstrip()}…"


def wrapped(text: str, size: float, weight: str = "normal", width: float = WIDTH - 2 * MARGIN) -> list[str]:
    """Break a text into lines that fit a width, by default the page's."""
    lines = [text] if text else []
    while (excess := text_width(lines, size, weight) / width) > 1:
        lines = textwrap.wrap(text, int(max(map(len, lines)) / excess), break_on_hyphens=False)
    return lines


def text_width(texts: Iterable[str], size: float = TYPE_SIZE, weight: str = "normal") -> float:
    """Measure the widest of some texts, in inches."""
    font = font_manager.FontProperties(size=size, weight=weight)
    return max((text_to_path.get_text_width_height_descent(text, font, False)[0] for text in texts), default=0) / 72


def short_number(value: float, _: object = None) -> str:
    """Write a number to three digits, as in 1.25M."""
    rounded = float(f"{value:.3g}")
    size, suffix = next((unit for unit in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if abs(rounded) >= unit[0]), (1, ""))
    return f"{rounded / size + 0:g}{suffix}".replace("-", "−")


def percent(share: float, _: object = None) -> str:
    return f"{short_number(100 * share)}%"


def theme_colour(theme: str | None, themes: Sequence[str]) -> str:
    """Give a theme the colour of its band in the dashboard."""
    return PALETTE["bands"][themes.index(theme) % len(PALETTE["bands"])] if theme in themes else PALETTE["other"]


@cache
def strong(colour: str) -> str:
    """Darken a pale colour until it can be a thin line or a label."""
    light = np.array(to_rgb(colour)) ** 2.2
    red, green, blue = (light * min(1, 0.2 / (light @ [0.2126, 0.7152, 0.0722]))) ** (1 / 2.2)
    return to_hex((red, green, blue))
