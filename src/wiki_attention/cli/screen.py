"""Wide answers, cut down or wrapped to fit a terminal. Files and data frames keep every column and every letter."""

import shutil
import textwrap
from typing import NamedTuple

import pyarrow as pa
from rich.cells import cell_len, set_cell_size

from wiki_attention.base.reporter import Reporter
from wiki_attention.cli.output import cell_text

_NO_TERMINAL = (120, 24)  # For `--format table` into a pipe.
_LEAST_TEXT, _LEAST_TITLE, _GAP = 18, 32, 2


class Columns(NamedTuple):
    hidden: tuple[str, ...]  # They repeat others, or are for programs.
    spare: tuple[str, ...]  # They go, in this order, until the rest fit.


FITTED = {
    "events": Columns(
        hidden=("views", "whole_excess", "title_share", "other_themes"),
        spare=("z", "ratio", "peak", "other_titles", "theme", "end"),
    ),
    "explain": Columns(hidden=("views", "page_id"), spare=("baseline", "weight", "weighted_views", "end", "start")),
}


def fitted(table: pa.Table, columns: Columns, reporter: Reporter) -> pa.Table:
    """Drop columns and shorten texts until a table fits the terminal, and say which columns are gone."""
    if not len(table):
        return table.drop_columns([name for name in (*columns.hidden, *columns.spare) if name in table.column_names])
    filled = [name for name in table.column_names if table[name].null_count < len(table)]
    widths = {
        name: max(map(cell_len, [name, *map(cell_text, table[name].to_pylist())]))
        for name in filled
        if name not in columns.hidden
    }
    least = {
        name: min(width, _LEAST_TITLE if name in ("title", "page") else _LEAST_TEXT)
        for name, width in widths.items()
        if pa.types.is_string(table[name].type)
    }
    room = shutil.get_terminal_size(_NO_TERMINAL).columns

    def excess(of: dict[str, int]) -> int:
        return sum(of[name] + _GAP for name in widths) - _GAP - room

    # Without a baseline there is no excess, and the views are all that there is to show.
    for name in (name for name in columns.spare if name != "weighted_views" or "excess" in widths):
        if excess(widths | least) > 0:
            widths.pop(name, None)
    while excess(widths) > 0 and (long := [name for name in widths if name in least and widths[name] > len(name)]):
        widths[max(long, key=lambda name: widths[name] / least[name])] -= 1
    if gone := [name for name in filled if name not in widths]:
        reporter.note(f"--format csv and --out also give {', '.join(gone)}.")
    return pa.table(
        {name: _cut(table[name], width) if name in least else table[name] for name, width in widths.items()}
    )


def wrapped(table: pa.Table) -> pa.Table:
    """Break the sentences of a table of names and sentences over as many rows as the terminal's width calls for."""
    names, sentences = table.to_pydict().values()
    room = shutil.get_terminal_size(_NO_TERMINAL).columns - max(map(len, [table.column_names[0], *names])) - _GAP
    rows = [
        ("" if number else name, line)
        for name, sentence in zip(names, sentences, strict=True)
        for number, line in enumerate(textwrap.wrap(sentence, max(room, _LEAST_TEXT)))
    ]
    return pa.Table.from_pylist([dict(zip(table.column_names, row, strict=True)) for row in rows])


def _cut(texts: pa.ChunkedArray, width: int) -> pa.Array:
    cells = map(cell_text, texts.to_pylist())
    return pa.array(cell if cell_len(cell) <= width else f"{set_cell_size(cell, width - 1)}…" for cell in cells)
