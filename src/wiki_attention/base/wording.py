"""Phrases that messages, charts and the methods paragraph share."""

from collections.abc import Sequence
from datetime import date

from wiki_attention.base.wikis import language_name

_MOST_NAMED = 10
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def wiki_name(project: str) -> str:
    """Name a wiki as in `German Wikipedia`, or by its host if it has no known language."""
    language = language_name(project)
    return f"{language} {project.partition('.')[2].capitalize()}" if language else f"{project}.org"


def edition_name(project: str) -> str:
    """Name a wiki among its fellows in other languages, as in `German`."""
    return language_name(project) or project


def country_name(code: str) -> str:
    """Give the English name of a country's ISO code, or the code if it has none."""
    from babel import Locale

    return Locale("en").territories.get(code.strip().upper(), code)


def long_date(day: date | str) -> str:
    """Write an ISO date as in `29 April 2020`, in any locale."""
    parsed = date.fromisoformat(str(day))
    return f"{parsed.day} {_MONTHS[parsed.month - 1]} {parsed.year}"


def date_span(first: date | str, last: date | str | None) -> str:
    if not last or last == first:
        return long_date(first)
    start = long_date(first)
    return f"{start.rpartition(' ')[0] if str(first)[:4] == str(last)[:4] else start} to {long_date(last)}"


def short_span(first: date, last: date, year: int | None = None) -> str:
    """Write days as in `5 to 11 September 2022`. A `year` that the reader knows is left out, if all are of it."""
    span = date_span(first, last)
    if first < last and first.replace(day=1) == last.replace(day=1):
        span = f"{first.day} to {long_date(last)}"
    return span.removesuffix(f" {year}") if first.year == year else span


def on_days(first: date, last: date, year: int | None = None) -> str:
    """Say when, as in `on 8 September 2022` or `from 8 to 11 September 2022`."""
    return f"{'on' if first == last else 'from'} {short_span(first, last, year)}"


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


def rounded(number: float) -> str:
    """Round a count to three figures, as a newspaper does: `87`, `543,000`, `1.94 million`."""
    number = float(f"{round(number):.3g}")
    for size, word in ((1e9, "billion"), (1e6, "million")):
        if abs(number) >= size:
            return f"{number / size:,g} {word}"
    return f"{number:,.0f}"
