"""A digest as its readers get it: parsed from each format into the same outline."""

import re
from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import unquote

import mwparserfromhell
from markdown_it import MarkdownIt
from mwparserfromhell import nodes

_BLOCKS = ("h1", "h2", "p", "li", "th", "td")


class Outline(NamedTuple):
    texts: list[str]  # Of each heading, paragraph, item and cell, in order.
    articles: list[str]  # The titles that links lead to.
    tags: set[str]


class _Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.blocks, self.articles, self.tags, self._is_inside = [], [], set(), False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag in _BLOCKS:
            self.blocks.append([tag, ""])
            self._is_inside = True
        if tag == "a" and (title := dict(attributes)["href"].partition(".org/wiki/")[2]):
            self.articles.append(unquote(title).replace("_", " "))

    def handle_endtag(self, tag):
        self._is_inside &= tag not in _BLOCKS

    def handle_data(self, text):
        if self._is_inside:
            self.blocks[-1][1] += re.sub("[\u2068\u2069]", "", text)


def _rendered(markdown):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)


def from_html(html):
    page = _Page(html)
    return Outline([text for _, text in page.blocks], page.articles, page.tags)


def from_markdown(markdown):
    return from_html(_rendered(markdown))


def from_wikitext(wikitext):
    code = mwparserfromhell.parse(wikitext)
    texts = [line.strip() for line in "".join(map(_shown, code.nodes)).split("\n")]
    articles = [link.title.strip_code().removeprefix(":") for link in code.filter_wikilinks()]
    tags = {str(getattr(node, "tag", type(node).__name__)) for node in code.filter()}
    return Outline(texts, articles, tags)


def _shown(node):
    """Give a node's text, with a line for each cell."""
    if isinstance(node, nodes.Tag) and node.tag in ("table", "tr"):
        return "".join(_shown(each) for each in node.contents.nodes if isinstance(each, nodes.Tag))
    if isinstance(node, nodes.Tag):
        text = "".join(map(_shown, node.contents.nodes))
        return f"{text.strip()}\n" if node.tag in ("th", "td") else text
    if isinstance(node, nodes.Wikilink):
        return node.title.strip_code().removeprefix(":")
    return mwparserfromhell.parse([node]).strip_code(collapse=False)


class Digest:
    """A Markdown digest's title, the rows of its table by heading, and the texts under each other heading."""

    def __init__(self, markdown):
        (_, self.title), *blocks = _Page(_rendered(markdown)).blocks
        headings, cells = ([text for tag, text in blocks if tag == wanted] for wanted in ("th", "td"))
        self.columns = {heading: cells[at :: len(headings)] for at, heading in enumerate(headings)}
        self.sections = {"": (texts := [])}
        for tag, text in blocks:
            if tag == "h2":
                self.sections[text] = texts = []
            elif tag in ("p", "li"):
                texts.append(text)

    def cell(self, article, heading):
        return self.columns[heading][self.columns["Article"].index(article)]

    @property
    def notes(self):
        return " ".join(self.sections["About these numbers"])
