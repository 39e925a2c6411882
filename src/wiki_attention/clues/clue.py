"""One piece of evidence, and the phrases that clues share."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from wiki_attention.base.errors import StoreChangedError, WikiAttentionError
from wiki_attention.base.wording import quoted


class Clue(NamedTuple):
    """A clue `holds`, was looked for and is `absent`, or is `unknown` for the reason in its finding."""

    name: str
    finding: str  # Plain text, which may quote titles and editors.
    state: Literal["holds", "absent", "unknown"] = "holds"
    method: Sequence[str] = ()  # Sentences for a paper.
    caveats: Sequence[str] = ()  # Those that belong wherever its numbers are shown.
    facts: Mapping[str, Any] | None = None  # For the provenance record.


def or_unknown(name: str, clues: Iterator[Clue]) -> Iterator[Clue]:
    """Yield a generator's clues. If its source fails, the error is the reason why the named clue is unknown."""
    try:
        yield from clues
    except StoreChangedError:
        raise  # The whole question is asked again.
    except WikiAttentionError as error:
        reason = str(error).rstrip(".")
        yield Clue(name, f"{reason}.", "unknown")


def named(title: str) -> str:
    """Write a title as a reader sees it, in quotation marks."""
    return quoted([title.replace("_", " ")])


def times(ratio: float) -> str:
    return f"{ratio:,.0f} times" if ratio >= 10 else f"{ratio:.1f} times"


def percent(share: float) -> str:
    """Write a share, without rounding a part to none or all."""
    return "under 1%" if 0 < share < 0.005 else "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"
