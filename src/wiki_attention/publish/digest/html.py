"""A document as one HTML page, which loads nothing else and has no scripts."""

from html import escape
from pathlib import Path

from wiki_attention.publish.digest import document as doc


def html(document: doc.Document) -> str:
    lines = [
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(document.title)}</title>",
        f"<style>\n{Path(__file__).with_name('page.css').read_text('utf-8')}</style>\n</head>\n<body>",
        f"<h1>{escape(document.title)}</h1>",
        *map(_block, document.blocks),
        "</body>\n</html>\n",
    ]
    return "\n".join(lines)


def _block(block: doc.Block) -> str:
    match block:
        case doc.Heading(text):
            return f"<h2>{escape(text)}</h2>"
        case doc.Paragraph(text):
            return f"<p>{_text(text)}</p>"
        case doc.Items(items, is_numbered):
            tag = "ol" if is_numbered else "ul"
            return "\n".join([f"<{tag}>", *(f"<li>{_text(item)}</li>" for item in items), f"</{tag}>"])
        case doc.Table(columns, colours):
            head = "".join(f'<th scope="col"{_class(each)}>{escape(each.heading)}</th>' for each in columns)
            lines = [f"<table>\n<thead><tr>{head}</tr></thead>\n<tbody>"]
            for row, colour in enumerate(colours):
                style = f' style="background: {colour}"' if colour else ""
                cells = (
                    f'<td data-heading="{escape(each.heading)}"{_class(each)}>{_text(each.cells[row])}</td>'
                    for each in columns
                )
                lines.append(f"<tr{style}>{''.join(cells)}</tr>")
            return "\n".join([*lines, "</tbody>\n</table>"])


def _class(column: doc.Column) -> str:
    return ' class="number"' if column.is_numeric else ""


def _text(text: doc.Text) -> str:
    return "".join(map(_inline, text))


def _inline(part: doc.Inline) -> str:
    if isinstance(part, str):
        return escape(part, quote=False)
    if isinstance(part, doc.Strong):
        return f"<strong>{_inline(part.part)}</strong>"
    text = _inline(part.text)
    if isinstance(part, doc.Article | doc.Link):
        text = f'<a href="{escape(part.url)}">{text}</a>'
    return f"<bdi>{text}</bdi>" if isinstance(part, doc.Quoted) and part.has_right_to_left else text
