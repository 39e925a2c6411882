"""Known breaks in Wikimedia's counts."""

import tomllib
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path


@dataclass(frozen=True, eq=False)
class Break:
    start: date
    label: str
    note: str
    advice: str = ""
    end: date | None = None  # None for a lasting step.
    only: Sequence[str] = ()  # The wikis or data sets that have it, if not all do.
    mended_by: Sequence[str] = ()  # With these agents summed, it leaves no mark.
    restated: bool = False  # Whether the API's counts were corrected afterwards, and may differ from the dumps.

    def days_within(self, days: Sequence[date]) -> int:
        """Count those of some days, which are in order, that lie in the break or after its step."""
        return bisect_right(days, self.end or date.max) - bisect_left(days, self.start)

    def is_crossed_by(self, days: Sequence[date]) -> bool:
        """Tell whether the days lie on both sides of an edge, so that they were not all counted alike."""
        return 0 < self.days_within(days) < len(days)

    def __str__(self) -> str:
        return f"{self.start}{f' to {self.end}' if self.end else ''}: {self.note} {self.advice}".rstrip()


@cache
def known_breaks() -> list[Break]:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["breaks"]
    return [Break(**entry) for entry in entries]


def breaks_of(traits: Collection[str]) -> list[Break]:
    """Give the breaks that mark some counts. `traits` are their wiki, their data sets and the agents summed."""
    return [
        entry
        for entry in known_breaks()
        if (not entry.only or set(entry.only) & set(traits))
        and not (entry.mended_by and set(entry.mended_by) <= set(traits))
    ]
