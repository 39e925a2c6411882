"""Files that baselines need made for them, before the clock starts."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from isal import igzip

from wiki_attention.fold.reading import ArticleDays
from wiki_attention.formats.bzip2 import Bzip2File
from wiki_attention.formats.bzip2_blocks import Window, as_stream
from wiki_attention.formats.pageview_seek import find_wiki
from wiki_attention.sources.folder import FolderSource
from wiki_attention.store.view_file import day_column
from wiki_attention.workspace import Workspace

_PROJECT = "en.wikipedia"


def cut_wiki_blocks(monthly: Path, out: Path) -> int:
    """Copy just the bzip2 blocks that hold English Wikipedia's rows, and return the length of their text."""
    file = Bzip2File(FolderSource(monthly.parent).find(monthly.name))
    span = find_wiki(file, _PROJECT)
    blocks, length = [], 0
    for block, text in file.blocks_from(span.start // 8):
        if block.start >= span.end:
            break
        if f"\n{_PROJECT} ".encode() in text:
            blocks.append(block)
            length += len(text)
    start, end = blocks[0].start // 8, blocks[-1].end // 8 + 1
    out.write_bytes(as_stream(Window(start, file.file.read(start, end)), blocks))
    return length


def join_insert_lines(table: Path, out: Path) -> None:
    """Copy a table with each INSERT on one line, as before October 2026. mwsql reads no other layout."""
    with igzip.open(table) as source, igzip.open(out, "wb") as target:
        # A piece ends one byte into a line, so that no pattern below is split.
        while text := source.read(1 << 24) + source.readline() + source.read(1):
            target.write(text.replace(b" VALUES\n", b" VALUES ").replace(b"),\n(", b"),("))


def series_tables(workspace: Workspace, views: Path, weights: Path) -> None:
    """Every article's views on each day of the one stored month, as the product has them folded, and its weights."""
    days = workspace.views.days
    counts = ArticleDays.of(workspace, days).reduce(lambda daily: daily)
    columns = {
        "article": np.arange(counts.shape[1], dtype=np.int32),
        **dict(zip(map(day_column, days), counts, strict=True)),
    }
    pq.write_table(pa.table(columns), views)
    links = workspace.weights.article_seeds
    articles = np.repeat(np.arange(len(links.offsets) - 1, dtype=np.int32), np.diff(links.offsets))
    columns = {"article": articles, "seed": links.targets, "weight": workspace.weights.article_weights}
    pq.write_table(pa.table(columns), weights)
