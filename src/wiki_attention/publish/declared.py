"""The options of an answer, as its function declares them. The command line and `Project` are both built from these."""

import importlib
import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from inspect import Parameter
from typing import Annotated, Any

from wiki_attention.base.arguments import Names
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import PYTHON_ONLY, Option
from wiki_attention.counts.answer import Answer
from wiki_attention.counts.pages import Pages
from wiki_attention.counts.wiki import Wiki
from wiki_attention.publish.charts.options import TAKEN_BY, chart_options


def _online(
    *,
    online: Annotated[bool, Option("Ask Wikimedia's web APIs instead of the store. It needs no config.")] = False,
    languages: Annotated[Names, Option("Online: add these language editions.", "de,fr|all", many=True)] = (),
    redirects: Annotated[
        bool,
        Option("Online: count redirects and former titles too, at a request each.", flag="--redirects/--no-redirects"),
    ] = True,
) -> None:
    """The options that an answer has without declaring them, if it can be asked online."""


class Declared:
    """An answer's function. If its first parameter is any `Wiki`, it can be asked online."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.function: Callable[..., Answer] = getattr(importlib.import_module(f"wiki_attention.answers.{name}"), name)
        self.doc = inspect.getdoc(self.function) or ""
        wiki, *self._own = inspect.signature(self.function).parameters.values()
        self.works_online = wiki.annotation is Wiki
        online, drawn = (inspect.signature(each).parameters for each in (_online, chart_options))
        self.chart_keywords = [keyword for keyword, answers in TAKEN_BY.items() if name in answers]
        shared = [*(online.values() if self.works_online else ()), *(drawn[each] for each in self.chart_keywords)]
        self.signature = inspect.Signature(sorted([*self._spelled_out(), *shared], key=lambda each: each.kind))
        self.options: dict[str, Option] = {
            name: each.annotation.__metadata__[0] for name, each in self.signature.parameters.items()
        }

    def _spelled_out(self) -> Iterator[Parameter]:
        """Yield the parameters with the fields of `Pages` in its place. Titles come by position only if it does."""
        for parameter in self._own:
            if parameter.annotation is not Pages:
                yield parameter
                continue
            titles, *others = inspect.signature(Pages).parameters.values()
            option = Option(titles.annotation.__metadata__[0].help, flag=PYTHON_ONLY)
            is_keyword = parameter.kind == Parameter.KEYWORD_ONLY
            yield (
                titles.replace(kind=parameter.kind, annotation=Annotated[titles.annotation.__origin__, option])
                if is_keyword
                else titles
            )
            yield from (each.replace(kind=Parameter.KEYWORD_ONLY) for each in others)

    def bind(self, *positional: Any, **named: Any) -> dict[str, Any]:
        """Check a call's arguments, and give them all by name, defaults included."""
        if unknown := sorted(named.keys() - self.options.keys()):
            raise UsageError(f"`{self.name}` has no option {unknown[0]!r}; its options are {', '.join(self.options)}")
        try:
            bound = self.signature.bind(*positional, **named)
        except TypeError as error:
            raise UsageError(f"`{self.name}`: {error}") from None
        defaults = {name: each.default for name, each in self.signature.parameters.items()}
        # The record reads them too, and an iterator can be read only once.
        given = {name: list(each) if isinstance(each, Iterator) else each for name, each in bound.arguments.items()}
        if isinstance(marks := given.get("mark"), Mapping):
            given["mark"] = [f"{day}={text}" for day, text in marks.items()]
        given = {name: each for name, each in given.items() if each is not None or defaults[name] is Parameter.empty}
        return {name: self.options[name].checked(name, each) for name, each in (defaults | given).items()}

    def own_arguments(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Pick the function's own out of what `bind` gives, with the named pages as one value."""
        fields = inspect.signature(Pages).parameters
        return {
            each.name: Pages(**{name: arguments[name] for name in fields})
            if each.annotation is Pages
            else arguments[each.name]
            for each in self._own
        }


declared = cache(Declared)
