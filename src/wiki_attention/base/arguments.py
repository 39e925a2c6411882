"""Checks of the arguments that Python callers pass."""

from collections.abc import Iterable
from pathlib import Path
from typing import SupportsIndex

from wiki_attention.base.errors import UsageError
from wiki_attention.base.user_frame import is_frame

Names = str | Iterable[str]
PathLike = str | Path


def listed(names: Names) -> list[str]:
    """Make a list of one name or many."""
    if is_frame(names):  # Its headings would pass for titles.
        raise UsageError('give one column of the table, such as `frame["title"]`')
    given = list(names) if isinstance(names, Iterable) and not isinstance(names, str | bytes) else [names]
    for name in given:
        if not isinstance(name, str):
            raise UsageError(
                f"{name!r} is not text. With pandas, read titles with `dtype=str, keep_default_na=False`, "
                "or 007 and NaN are lost."
            )
    return given


def at_least(least: int, **counts: int) -> None:
    for name, count in counts.items():
        if not isinstance(count, SupportsIndex):
            raise UsageError(f"{name} must be a whole number, not {count!r}")
        if count < least:
            raise UsageError(f"{name} must be at least {least}, not {count}")
