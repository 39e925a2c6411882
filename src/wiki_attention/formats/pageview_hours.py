"""Reading a few titles' hours from a daily pageview_complete file. Ingest's scanner keeps only their sums."""

import re
from collections.abc import Iterator, Sequence

import pyarrow as pa

from wiki_attention.base.errors import DamagedFileError
from wiki_attention.formats.bzip2 import Bzip2File
from wiki_attention.formats.bzip2_blocks import Block
from wiki_attention.formats.pageview_seek import unquoted

_SCHEMA = pa.schema(
    {"title": pa.string(), "page_id": pa.int64(), "access": pa.string(), "hour": pa.int64(), "views": pa.int64()}
)
_FIELDS = re.compile(rb"(?:null |(\d{1,10}) )?(desktop|mobile-web|mobile-app) \d+ ((?:[A-X]\d{1,10})+)\s*")
_COUNT = re.compile(rb"([A-X])(\d+)")


def read_hours(file: Bzip2File, project: str, titles: Sequence[str], spans: Sequence[Block], threads: int) -> pa.Table:
    """Give a row for each hour of the titles' lines within some spans. `page_id` is 0 where there is none."""
    spellings = b"|".join(re.escape(each) for title in titles for each in _spellings(title.encode()))
    pattern, rows = re.compile(rb"\n%b (%b) ([^\n]*)" % (re.escape(project.encode()), spellings)), []
    for span in _joined(spans):
        for title, rest in (line for text in _whole_lines(file, span, threads) for line in pattern.findall(text)):
            if not (fields := _FIELDS.fullmatch(rest)):
                cause = f"the row of {title.decode()} is not a daily pageview_complete row: {rest[:80]!r}"
                raise DamagedFileError(file.file.name, cause)
            row = unquoted(title).decode(), int(fields[1] or 0), fields[2].decode()
            rows += [(*row, ord(letter) - ord("A"), int(views)) for letter, views in _COUNT.findall(fields[3])]
    return pa.Table.from_pylist([dict(zip(_SCHEMA.names, row, strict=True)) for row in rows], _SCHEMA)


def _spellings(title: bytes) -> list[bytes]:
    """Give the ways in which files write a title. Those since 2023 wrap one that holds a quote."""
    return [title, b'"%b"' % re.sub(rb'["\\]', rb"\\\g<0>", title)] if b'"' in title else [title]


def _joined(spans: Sequence[Block]) -> list[Block]:
    """Join the spans that overlap, so that no line is read twice."""
    joined: list[Block] = []
    for span in sorted(spans):
        if joined and span.start <= joined[-1].end:
            joined[-1] = Block(joined[-1].start, max(joined[-1].end, span.end))
        else:
            joined.append(span)
    return joined


def _whole_lines(file: Bzip2File, span: Block, threads: int) -> Iterator[bytes]:
    """Yield a span's text in chunks in which every whole line follows a line feed."""
    rest = b"\n" if span.start == file.whole.start else b""
    for chunks in file.decode(span, threads):
        text = b"".join([rest, *chunks])
        cut = max(0, text.rfind(b"\n"))
        yield text[:cut]
        rest = text[cut:]
    if span.end == file.whole.end:
        yield rest
