"""Write the SQL dump."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import numpy as np

from bench.corpus import sql_rows
from bench.corpus.categories import Graph, make_graph
from bench.corpus.kernel import Bytes
from bench.corpus.report import Size
from bench.corpus.streams import Deflated, deflate, in_order, write_gzip
from bench.corpus.wiki import (
    ARTICLE,
    CATEGORY,
    KINDS,
    MAIN_PAGE,
    NAMED,
    NAMES,
    REDIRECT,
    Wiki,
    ordinal_count,
    ordinals_around,
    split,
)  # fmt: skip
from wiki_attention.demo.writers.server import WIKI, ServerFolder
from wiki_attention.demo.writers.sql import TABLES, insert_head, table_foot, table_head

_CHUNK = 50_000
# Many times what any table needs for an id, on average. Memory that stays untouched costs nothing.
_ROOM_PER_NUMBER, _SPARE_ROOM = 4000, 1 << 20
_STATEMENT_BYTES = 1_000_000
_LONGEST_ROW = 2000

_ROWS_BY_PAGE_ID = {
    "page": sql_rows.page_rows,
    "categorylinks": sql_rows.categorylinks_rows,
    "redirect": sql_rows.redirect_rows,
    "page_props": sql_rows.page_props_rows,
    "pagelinks": sql_rows.pagelinks_rows,
}


def write_tables(server: ServerFolder, wiki: Wiki) -> Iterator[tuple[str, Size]]:
    graph = make_graph(wiki)
    for table in TABLES:
        yield table, _write_table(server, table, wiki, graph)
    server.finish_dump()


def _write_table(server: ServerFolder, table: str, wiki: Wiki, graph: Graph) -> Size:
    if table == "linktarget":
        plan = [(sql_rows.linktarget_rows, kind, ordinals) for kind, ordinals in _title_order(wiki)]
    else:
        plan = [(_ROWS_BY_PAGE_ID[table], graph, range(1, wiki.ids + 1))]
    row_counts = []

    def make(write_rows: Callable[..., int], context: Graph | int, numbers: range) -> Deflated:
        out = np.empty(len(numbers) * _ROOM_PER_NUMBER + _SPARE_ROOM, np.uint8)
        rows = out[: write_rows(out, sql_rows.Scratch.new(), wiki, context, numbers.start, numbers.stop)]
        row_counts.append(np.count_nonzero(rows == ord("\n")))
        return deflate(_statements(table, rows))

    jobs = (partial(make, rows, context, part) for rows, context, whole in plan for part in split(whole, _CHUNK))
    head, foot = (deflate([text.encode()]) for text in (table_head(table, WIKI), table_foot(table, server.dump_date)))
    path = server.table(table)
    length = write_gzip(path, chain([head], in_order(jobs), [foot]))
    return Size(int(sum(row_counts)), length, path.stat().st_size)


def _title_order(wiki: Wiki) -> Iterator[tuple[int, range]]:
    """Yield the ordinals of all titles, by namespace and title."""
    for kind in sorted({*range(ARTICLE, len(KINDS))} - {REDIRECT, NAMED}, key=lambda k: KINDS[k].namespace):
        if kind != CATEGORY:
            yield kind, range(ordinal_count(wiki, kind))
            continue
        for part in ordinals_around(wiki, kind, NAMES[MAIN_PAGE + 1 :]):
            if isinstance(part, range):
                yield kind, part
            else:
                yield NAMED, range(NAMES.index(part), NAMES.index(part) + 1)


def _statements(table: str, rows: Bytes) -> Iterator[bytes | Bytes]:
    while len(rows):
        end = len(rows)
        if end > _STATEMENT_BYTES:
            end = _STATEMENT_BYTES + rows[_STATEMENT_BYTES:][:_LONGEST_ROW].tobytes().index(b"\n") + 1
        rows[end - 2] = ord(";")
        yield from (insert_head(table).encode(), rows[:end])
        rows = rows[end:]
