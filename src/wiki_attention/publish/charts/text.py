"""Text on a chart: its fonts, its width, and how names and numbers are written."""

import textwrap
import unicodedata
from collections.abc import Iterable

from matplotlib import font_manager
from matplotlib.textpath import text_to_path

TYPE_SIZE, SMALL_TYPE = 9, 7.5
LINE = 1.25 / 72  # The height of a line of text, in inches for each point of its size.

_FONT = "DejaVu Sans"  # It comes with Matplotlib.


def fonts(text: str) -> list[str]:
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


def printable(text: str) -> str:
    return "".join("\ufffd" if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in text)


def label(name: object) -> str:
    """Spell a title or theme for reading: with spaces, and without control characters."""
    return printable(str(name).replace("_", " "))


def text_width(texts: Iterable[str], size: float, weight: str = "normal") -> float:
    """Measure the widest line of some texts, in inches."""
    font, lines = font_manager.FontProperties(size=size, weight=weight), "\n".join(texts).splitlines()
    return max((text_to_path.get_text_width_height_descent(line, font, False)[0] for line in lines), default=0) / 72


def wrapped(text: str, width: float, size: float, weight: str = "normal") -> list[str]:
    """Break a text into lines that fit a width."""
    lines = [text] if text else []
    while (excess := text_width(lines, size, weight) / width) > 1 and (longest := max(map(len, lines))) > 1:
        lines = textwrap.wrap(text, max(1, int(longest / excess)), break_on_hyphens=False)
    return lines


def fitted(text: str, width: float, size: float, weight: str = "normal", most: int = 2) -> str:
    """Fit a name into `most` lines. A longer one loses its middle, since like titles often differ at their ends."""
    lines, kept = wrapped(text, width, size, weight), len(text)
    while len(lines) > most and kept > 3:
        kept = min(kept - 2, len(" ".join(lines[:most])) + 4)
        head, tail = text[: kept - kept // 3], text[len(text) - kept // 3 :]
        if " " in head and " " in text[len(head) :]:  # Whole words read better, where there are any.
            tail = tail.partition(" ")[2] if " " in tail else text.rpartition(" ")[2][-(kept // 2) :]
            head, tail = text[: kept - len(tail)].rpartition(" ")[0] + " ", f" {tail}"
        lines = wrapped(f"{head}…{tail}", width, size, weight)
    return "\n".join(lines)


def line_count(texts: Iterable[str]) -> int:
    """Count the lines of the tallest of some texts."""
    return max((len(text.splitlines()) for text in texts), default=0)


def short_number(value: float, _: object = None) -> str:
    """Write a number to three digits, as in 1.25M."""
    rounded = float(f"{value:.3g}")
    size, suffix = next((unit for unit in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if abs(rounded) >= unit[0]), (1, ""))
    return f"{rounded / size + 0:g}{suffix}".replace("-", "−")


def percent(share: float, _: object = None) -> str:
    return f"{short_number(100 * share)}%"


def factor(ratio: float, _: object = None) -> str:
    return f"{short_number(ratio)}×"


def change(ratio: float) -> str:
    """Write a ratio as a change, as in +25%, or a vast one as a factor."""
    if ratio >= 100:
        return factor(ratio)
    points = round(100 * (ratio - 1))
    return f"{points:+,}%".replace("-", "−") if points else "0%"
