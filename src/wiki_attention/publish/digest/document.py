"""A document of headings, paragraphs, lists and tables. It holds plain text only, which each writer escapes."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from wiki_attention.base.wikis import site_url

# Control characters, and those that set a direction beyond the end of the text that holds them.
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@dataclass(frozen=True)
class Quoted:
    """Text that others wrote, in any script."""

    source: str

    @property
    def text(self) -> str:
        """The text on one line."""
        return " ".join(_CONTROLS.sub("", self.source).split())

    @property
    def has_right_to_left(self) -> bool:
        """Whether it must be isolated, so that it does not reorder the numbers and names beside it."""
        return any(unicodedata.bidirectional(character) in ("R", "AL", "AN") for character in self.text)


@dataclass(frozen=True)
class Title(Quoted):
    """The name of a page or a theme, which is shown with spaces."""

    @property
    def text(self) -> str:
        return Quoted(self.source.replace("_", " ")).text


@dataclass(frozen=True)
class Article(Title):
    """A link to a page of the document's wiki."""

    project: str

    @property
    def url(self) -> str:
        return f"{site_url(self.project)}/wiki/{quote(self.source, safe='/:,')}"


@dataclass(frozen=True)
class Link:
    text: str
    url: str


@dataclass(frozen=True)
class Strong:
    part: "Inline"


Inline = str | Quoted | Link | Strong
Text = Sequence[Inline]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Items:
    items: Sequence[Text]
    is_numbered: bool = False


@dataclass(frozen=True)
class Column:
    heading: str
    cells: Sequence[Text]
    is_numeric: bool = False


@dataclass(frozen=True)
class Table:
    """The first two columns name a row. Rows that belong together share a colour, in formats that have colours."""

    columns: Sequence[Column]
    colours: Sequence[str | None]


Block = Heading | Paragraph | Items | Table


@dataclass(frozen=True)
class Document:
    title: str
    blocks: Sequence[Block]


def in_series(items: Sequence[Text]) -> list[Inline]:
    """Join items as in a sentence: `A, B and C`."""
    separators = [*[", "] * (len(items) - 2), " and "] if len(items) > 1 else []
    return [part for item, after in zip(items, [*separators, ""], strict=True) for part in (*item, after)]
