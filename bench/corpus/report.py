"""The sizes of what was written, beside those of Wikimedia's files of 2026."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Size:
    """In a real size, 0 stands for a figure that is not known."""

    rows: float = 0
    text: float = 0
    compressed: float = 0

    def __add__(self, other: "Size") -> "Size":
        return Size(self.rows + other.rows, self.text + other.text, self.compressed + other.compressed)


REAL_TABLES = {
    "page": Size(64e6, 0, 2.43e9),
    "categorylinks": Size(280e6, 27e9, 2.55e9),
    "linktarget": Size(0, 0, 1.44e9),
    "redirect": Size(15e6, 0, 0.2e9),
    "page_props": Size(0, 0, 0.48e9),
    "pagelinks": Size(1.6e9, 0, 7e9),
}
MONTHLY_RUN = Size(60e6, 0, 0.9e9)
MONTHLY_FILE = Size(562e6, 0, 5.9e9)
DAILY_FILE = Size(49.5e6, 3.1e9, 565e6)


def print_heading() -> None:
    print("In brackets: the real figure at this scale.")
    print(f"{'':26}{'million rows':>22}{'MB of text':>22}{'MB compressed':>22}{'ratio':>16}")


def print_size(name: str, size: Size, real: Size, scale: float) -> None:
    cells = [
        _cell(getattr(size, field) / 1e6, getattr(real, field) * scale / 1e6)
        for field in ("rows", "text", "compressed")
    ]
    ratio = _cell(size.text / size.compressed, real.text and real.text / real.compressed)
    print(f"{name:26}{cells[0]:>22}{cells[1]:>22}{cells[2]:>22}{ratio:>16}", flush=True)


def _cell(value: float, real: float) -> str:
    return f"{value:.2f} ({real:.2f})" if real else f"{value:.2f}"
