"""A document as Markdown, with GitHub's tables."""

import re

from wiki_attention.publish.digest import document as doc

# Besides Markdown's own marks, those that forums take for mentions, formulas, HTML, emoji or addresses.
_MARKS = re.compile(r"[\\`*_\[\]<>|~&#$@^{}]|:(?=\S)|(?<=www)\.", re.IGNORECASE)
_ISOLATE, _END_ISOLATE = "\u2068", "\u2069"


def markdown(document: doc.Document) -> str:
    return "\n\n".join([f"# {_inline(document.title)}", *map(_block, document.blocks)]) + "\n"


def _block(block: doc.Block) -> str:
    match block:
        case doc.Heading(text):
            return f"## {_inline(text)}"
        case doc.Paragraph(text):
            return _text(text)
        case doc.Items(items, is_numbered):
            return "\n".join(f"{f'{at}.' if is_numbered else '-'} {_text(item)}" for at, item in enumerate(items, 1))
        case doc.Table(columns):
            cells = (
                [_inline(column.heading), "---:" if column.is_numeric else "---", *map(_text, column.cells)]
                for column in columns
            )
            return "\n".join(f"| {' | '.join(row)} |" for row in zip(*cells, strict=True))


def _text(text: doc.Text) -> str:
    return "".join(map(_inline, text))


def _inline(part: doc.Inline) -> str:
    if isinstance(part, str):
        return _MARKS.sub(r"\\\g<0>", part)
    if isinstance(part, doc.Strong):
        return f"**{_inline(part.part)}**"
    text = f"[{_inline(part.text)}]({part.url})" if isinstance(part, doc.Article | doc.Link) else _inline(part.text)
    return f"{_ISOLATE}{text}{_END_ISOLATE}" if isinstance(part, doc.Quoted) and part.has_right_to_left else text
