"""Results, on stdout or in a file."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wiki_attention.base.atomic import is_stream, output_file
from wiki_attention.base.errors import UsageError
from wiki_attention.cli.options import FILE, together

if TYPE_CHECKING:
    import pyarrow as pa


_FILE_FORMATS = ("csv", "json", "parquet", "xlsx")
_NOT_TEXT = {"parquet": "Parquet", "xlsx": "A workbook"}
_CONTROL_CHARACTERS = dict.fromkeys([*range(32), *range(127, 160)], "\ufffd")


def _named_for_its_format(context: click.Context, _: click.Parameter, out: Path | None) -> Path | None:
    """Refuse a name such as `top.xls`, since no program would open CSV under it."""
    if (
        out
        and not context.params["form"]
        and out.suffix[1:].lower() not in (*_FILE_FORMATS, "txt", "")
        and not is_stream(out)
    ):
        raise click.BadParameter(f"{out.suffix} is not written; end the name in .csv, .json, .parquet or .xlsx.")
    return out


table_options = together(
    click.option(
        "--format",
        "form",
        type=click.Choice(["table", *_FILE_FORMATS], case_sensitive=False),
        is_eager=True,
        help="[default: table on a terminal, by its ending for --out, else csv]",
    ),
    click.option("--out", type=FILE, callback=_named_for_its_format, help="Write to this file instead of stdout."),
)

facts_option = click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json"], case_sensitive=False),
    default="table",
    show_default=True,
)


def is_for_reading(form: str | None, out: Path | None) -> bool:
    """Tell whether a table is to be laid out on stdout, for a person."""
    return not out and (form == "table" or (form is None and sys.stdout.isatty()))


def print_table(table: "pa.Table", form: str | None, out: Path | None) -> None:
    from wiki_attention.formats.tables import table_writer

    if is_for_reading(form, out):
        click.echo(_aligned(table), nl=False)
        return
    ending = out.suffix[1:].lower() if out else ""
    form = form or (ending if ending in _FILE_FORMATS else "csv")
    if form in _NOT_TEXT and not out and sys.stdout.isatty():
        raise UsageError(f"{_NOT_TEXT[form]} is not text; name a file with --out")
    with output_file(out) if out else nullcontext(sys.stdout.buffer) as stream:
        if form == "table":
            stream.write(_aligned(table).encode())
        elif form == "xlsx":
            from wiki_attention.formats.workbook import workbook_bytes

            stream.write(workbook_bytes(table, str(out or "stdout")))
        else:
            with table_writer(stream, table.schema, form) as write:
                write(table)
        stream.flush()


def print_facts(facts: dict[str, Any], form: str) -> None:
    if form == "json":
        click.echo(json.dumps(facts, indent=1, default=str))
        return
    width = max(map(len, facts))
    for name, value in facts.items():
        click.echo(f"{name.replace('_', ' '):{width}}  {'none' if value is None else cell_text(value)}")


def _aligned(table: "pa.Table") -> str:
    """Lay a table out in columns. Rich's own tables take a millisecond a row, and panels have a million."""
    import pyarrow as pa
    from rich.cells import cell_len

    columns = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        plain = name.endswith("_id") or name == "year"
        cells = [
            name,
            *(cell_text(str(value) if plain and value is not None else value) for value in column.to_pylist()),
        ]
        widths = list(map(cell_len, cells))
        widest, is_number = max(widths), pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
        gaps = (" " * (widest - width) for width in widths)
        columns.append([gap + cell if is_number else cell + gap for cell, gap in zip(cells, gaps, strict=True)])
    return "".join("  ".join(row).rstrip() + "\n" for row in zip(*columns, strict=True))


def cell_text(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 or value.is_integer() else f"{value:.3g}"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return str(value).translate(_CONTROL_CHARACTERS)
