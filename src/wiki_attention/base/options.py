"""The declaration of an answer's option, from which both the command line and Python take it.

An option is a parameter annotated as `Annotated[type, Option(...)]`. One whose default is a bool is a switch.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from wiki_attention.base.arguments import at_least, listed
from wiki_attention.base.errors import UsageError

ARGUMENT, PYTHON_ONLY = "(argument)", "(python only)"


@dataclass(frozen=True)
class Option:
    help: str
    metavar: str | None = None
    flag: str | None = None  # On the command line, if that is not `--name`. It may be ARGUMENT or PYTHON_ONLY.
    least: int | None = None  # It is a whole number, and at least this.
    choices: Sequence[str] = ()
    many: bool = False  # It takes one text or several, and the answer gets a list.
    is_file: bool = False  # It names an input, which no output may replace. Python may give a data frame instead.

    def checked(self, name: str, value: Any) -> Any:
        """Give a caller's value as the answer takes it, or raise UsageError."""
        if self.many:
            value = listed(() if value is None else value)
        for each in (value if self.many else [value]) if self.choices and value is not None else ():
            if not isinstance(each, str) or each not in self.choices:
                raise UsageError(f"{name}: {each!r} is not one of {', '.join(self.choices)}")
        if self.least is not None and value is not None:
            at_least(self.least, **{name: value})
        return value
