"""Phrases that charts and the methods paragraph share."""

from collections.abc import Sequence
from datetime import date

from wiki_attention.publish.provenance import Record

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def wiki_name(project: str) -> str:
    return "English Wikipedia" if project == "en.wikipedia" else f"{project}.org"


def long_date(day: str) -> str:
    """Write an ISO date as in `29 April 2020`, in any locale."""
    parsed = date.fromisoformat(day)
    return f"{parsed.day} {_MONTHS[parsed.month - 1]} {parsed.year}"


def date_span(first: str, last: str | None) -> str:
    if not last or last == first:
        return long_date(first)
    start = long_date(first)
    return f"{start.rpartition(' ')[0] if first[:4] == last[:4] else start} to {long_date(last)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def agents(record: Record) -> str:
    names = record["filters"]["agent"]
    return f"agent type{'s' * (len(names) > 1)} {joined([f'“{name}”' for name in names])}"


def access_methods(record: Record) -> str:
    methods = record["filters"]["access"]
    return "all devices" if methods == "all" else f"{joined(methods)} only"
