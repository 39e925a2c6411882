"""Known breaks in Wikimedia's counts."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path


@dataclass(frozen=True)
class Break:
    start: date
    label: str
    note: str
    advice: str = ""
    end: date | None = None  # None for a lasting step.
    mended_by: Sequence[str] = ()  # With these agents summed, it leaves no mark.

    def touches(self, first: date, last: date) -> bool:
        return first <= self.end and self.start <= last if self.end else first < self.start <= last

    def __str__(self) -> str:
        return f"{self.start}{f' to {self.end}' if self.end else ''}: {self.note} {self.advice}".rstrip()


def known_breaks() -> list[Break]:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["breaks"]
    return [Break(**entry) for entry in entries]


def breaks_between(first: date, last: date, agents: Sequence[str]) -> list[Break]:
    """Give the breaks that mark a series of these agents' summed views."""
    return [
        entry
        for entry in known_breaks()
        if entry.touches(first, last) and not (entry.mended_by and set(entry.mended_by) <= set(agents))
    ]
