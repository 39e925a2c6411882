"""A document as wikitext, for a page of the wiki that it is about. It uses no templates."""

import re

from wiki_attention.publish.digest import document as doc

# Markup, and the places at which MediaWiki would make a link of an address or of an ISBN, RFC or PMID.
_MARKS = re.compile(r"[<>\[\]{}|]|&(?! )|(['~_!])(?=\1)|(?<=['~_])['~_]|:(?=\S)|(?:(?<=ISBN|PMID)|(?<=RFC)) (?=\d)")


def wikitext(document: doc.Document) -> str:
    return "\n\n".join([f"== {_inline(document.title)} ==", *map(_block, document.blocks)]) + "\n"


def _block(block: doc.Block) -> str:
    match block:
        case doc.Heading(text):
            return f"=== {_inline(text)} ==="
        case doc.Paragraph(text):
            return _text(text)
        case doc.Items(items, is_numbered):
            return "\n".join(f"{'#' if is_numbered else '*'} {_text(item)}" for item in items)
        case doc.Table(columns, colours):
            lines = ['{| class="wikitable"', *(f'! scope="col" | {_inline(column.heading)}' for column in columns)]
            for row, colour in enumerate(colours):
                lines.append(f'|- style="background: {colour}; color: inherit"' if colour else "|-")
                for column in columns:
                    style = 'style="text-align: right" | ' * column.is_numeric
                    lines.append(f"| {style}{_text(column.cells[row])}".rstrip())
            return "\n".join([*lines, "|}"])


def _text(text: doc.Text) -> str:
    return "".join(map(_inline, text))


def _inline(part: doc.Inline) -> str:
    if isinstance(part, str):
        return _MARKS.sub(lambda mark: f"&#{ord(mark[0])};", part)
    if isinstance(part, doc.Strong):
        return f"'''{_inline(part.part)}'''"
    text = _inline(part.text)
    if isinstance(part, doc.Link):
        return f"[{part.url} {text}]"
    if isinstance(part, doc.Article):
        # Without the colon, a title could name a subpage, embed a file or put the page in a category.
        text = f"[[{':' * (':' in part.text or part.text.startswith('/'))}{text}]]"
    return f"<bdi>{text}</bdi>" if part.has_right_to_left else text
