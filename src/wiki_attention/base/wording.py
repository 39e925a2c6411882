"""Phrases that messages, charts and the methods paragraph share."""

from collections.abc import Sequence
from datetime import date

_MOST_NAMED = 10
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def wiki_name(project: str) -> str:
    return "English Wikipedia" if project == "en.wikipedia" else f"{project}.org"


def long_date(day: date | str) -> str:
    """Write an ISO date as in `29 April 2020`, in any locale."""
    parsed = date.fromisoformat(str(day))
    return f"{parsed.day} {_MONTHS[parsed.month - 1]} {parsed.year}"


def date_span(first: date | str, last: date | str | None) -> str:
    if not last or last == first:
        return long_date(first)
    start = long_date(first)
    return f"{start.rpartition(' ')[0] if str(first)[:4] == str(last)[:4] else start} to {long_date(last)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def some_of(names: Sequence[str]) -> str:
    """List the first few names, and count the others."""
    more = len(names) - _MOST_NAMED
    return "; ".join(names[:_MOST_NAMED]) + (f"; and {more:,} more" if more > 0 else "")


def quoted(names: Sequence[str]) -> str:
    """List the first few titles in a sentence, in quotation marks, and count the others."""
    more = len(names) - _MOST_NAMED
    return joined([f"“{name}”" for name in names[:_MOST_NAMED]] + [f"{more:,} more"] * (more > 0))


def agents(names: Sequence[str]) -> str:
    return f"agent type{'s' * (len(names) > 1)} {quoted(names)}"


def access_methods(methods: str | Sequence[str]) -> str:
    return "all devices" if methods == "all" else f"{joined(methods)} only"
