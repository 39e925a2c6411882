"""Arguments that several answers take."""

from collections.abc import Iterable
from datetime import date
from typing import SupportsIndex

from wiki_attention.analysis.caveats import days_asked
from wiki_attention.base.dates import DateLike, parse_range
from wiki_attention.base.errors import UsageError
from wiki_attention.workspace import Workspace

Names = str | Iterable[str]
# A day, a month, a year, `FIRST..LAST`, or a pair.
Period = DateLike | tuple[DateLike, DateLike]


def listed(names: Names) -> list[str]:
    """One name or many."""
    if hasattr(names, "columns"):  # Its headings would pass for titles.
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


def range_days(workspace: Workspace, start: DateLike | None, end: DateLike | None) -> list[date]:
    return days_asked(workspace, *parse_range(start, end))


def period_days(
    workspace: Workspace, period: Period | None, start: DateLike | None = None, end: DateLike | None = None
) -> list[date]:
    """A period, or else a range."""
    if (period is None) == (start is None and end is None):
        raise UsageError("give either a date or period, such as 2020-04 or 2020-03-15..2020-04-15, or a start and end")
    if period is None:
        return range_days(workspace, start, end)
    if isinstance(period, str) and ".." in period:
        return range_days(workspace, *(edge or None for edge in period.split("..", 1)))
    return range_days(workspace, *(period if isinstance(period, tuple | list) else (period, period)))
