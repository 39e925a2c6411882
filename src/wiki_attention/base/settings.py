"""Reading settings from text into frozen dataclasses.

A field is `Annotated[type, parser]`. A parser takes what the user gave and returns the value, or raises ValueError
or UsageError; Click's parameter types are parsers too. A field whose type is a dataclass is a section of its own.
Pydantic would do the same, but loading it takes a quarter of a quick command's time.
"""

import math
import re
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import click

from wiki_attention.base.errors import UsageError

Settings = TypeVar("Settings")
Parser = Callable[[Any], Any]
KeyPath = tuple[str | int, ...]

_MAX_FAULTS = 10
_SIZE = re.compile(r"(\d*\.?\d+) *(?:([kmgtp])(i?))?b?", re.I)


class SettingsError(ValueError):
    """Faults in settings, each with the keys that lead to it."""

    def __init__(self, faults: list[tuple[KeyPath, str]]) -> None:
        super().__init__(faults)
        self.faults = faults[:_MAX_FAULTS]

    def explained(self) -> list[tuple[KeyPath, str]]:
        """Give each fault's keys, and its cause after their dotted name."""
        named = ((keys, ".".join(key for key in keys if isinstance(key, str)), cause) for keys, cause in self.faults)
        return [
            (keys, cause.replace("{key}", repr(name)) if "{key}" in cause else f"{name}: {cause}".removeprefix(": "))
            for keys, name, cause in named
        ]


def tidy_keys(given: dict[str, Any]) -> dict[str, Any]:
    """Put keys in lower case, and drop those that were left blank."""
    return {key.lower(): value for key, value in given.items() if value not in (None, "", "null", "~")}


def read_settings(kind: type[Settings], given: Any) -> Settings:
    """Make the dataclass `kind` from a mapping. Keys may be in any letter case; a blank one keeps its default."""
    if not isinstance(given, dict):
        raise ValueError(f"expected lines of `key: value` below it, not {given!r}")
    parsers = {each.name: _parser_of(each.type) for each in fields(kind)}  # type: ignore[arg-type]
    known = {name: parser for name, parser in parsers.items() if parser}
    return kind(
        **_parse_each(
            {key: (known.get(key) or _unknown(key, list(known)), value) for key, value in tidy_keys(given).items()}
        )
    )


def _parser_of(annotation: Any) -> Parser | None:
    if isinstance(annotation, type) and is_dataclass(annotation):
        return lambda given: read_settings(annotation, given)
    return getattr(annotation, "__metadata__", [None])[0]


def _unknown(key: str, known: list[str]) -> Parser:
    def refuse(_: Any) -> None:
        import difflib

        close = difflib.get_close_matches(key, known, n=1)
        raise ValueError(
            "unknown key {key}; " + (f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(known)}")
        )

    return refuse


def _parse_each(items: dict[Any, tuple[Parser, Any]]) -> dict[Any, Any]:
    """Apply each parser to its value, and raise all faults together."""
    values, faults = {}, list[tuple[KeyPath, str]]()
    for key, (parser, value) in items.items():
        try:
            values[key] = parser(text(value) if isinstance(parser, click.ParamType) else value)
        except SettingsError as error:
            faults += [((key, *keys), cause) for keys, cause in error.faults]
        except (ValueError, UsageError, click.BadParameter) as error:
            faults.append(((key,), str(error).removesuffix(".")))
    if faults:
        raise SettingsError(faults)
    return values


def text(value: Any) -> str:
    """Parse one value as text, without the blanks around it."""
    if isinstance(value, dict):
        raise ValueError("put text that holds a colon and a space in quotes")
    if isinstance(value, list | tuple):
        raise ValueError("expected one value, not a list; put text that starts with [ in quotes")
    return str(value).strip()


def choice(*words: str) -> Parser:
    """Make a parser of one of these words, in any letter case."""
    return click.Choice(words, case_sensitive=False)


def number(least: float, most: float, *, above: bool = False) -> Parser:
    """Make a parser of a number in a range, which with `above` does not include `least`."""
    in_range: Parser = click.FloatRange(least, most, min_open=above)

    def parse(value: Any) -> float:
        parsed = in_range(text(value))
        if math.isnan(parsed):
            raise ValueError(f"{value!r} is not a number")
        return parsed

    return parse


def byte_size(value: Any) -> int:
    """Parse a number of bytes, perhaps with a unit: `1.5GB` or `512MiB`."""
    if not (match := _SIZE.fullmatch(text(value))):
        raise ValueError(f"{value!r} is not a size such as 2GB")
    return int(float(match[1]) * (1024 if match[3] else 1000) ** " kmgtp".index((match[2] or " ").lower()))


def list_of(parser: Parser) -> Parser:
    """Make a parser of a list, which gives a tuple. A lone item stands for a list of one; blank items are dropped."""

    def parse(value: Any) -> tuple[Any, ...]:
        items = enumerate(value if isinstance(value, list | tuple) else [value])
        return tuple(_parse_each({place: (parser, item) for place, item in items if item != ""}).values())

    return parse


def mapping_of(parser: Parser) -> Parser:
    """Make a parser of a mapping from the user's own names to values."""

    def parse(value: Any) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise ValueError("expected lines of `name: value` below it")
        return _parse_each({text(key): (parser, item) for key, item in value.items()})

    return parse
