"""An audit on a terminal, section by section."""

from typing import Any

import click
import pyarrow as pa

from wiki_attention.cli.output import print_table

_HEADINGS = {
    "coverage": "Coverage",
    "ties": "Ties",
    "themes": "Themes",
    "dead_seeds": "Dead seeds",
    "unknown_titles": "Titles of the table or the examples that name no article",
    "pages": "Most-viewed pages (share of their theme)",
    "doubtful": "Most-viewed doubtful articles (save with --section doubtful --out FILE.csv, correct, and hand back)",
    "to_label": "Articles whose labels would teach your themes most (save, correct and hand back likewise)",
    "depth": "Share of views by depth limit",
    "rules": "Share of views with one rule changed",
    "agreement": "Agreement with the labels, or else with the held-out examples",
    "disagreements": "Most-viewed disagreements",
}


def print_audit(table: pa.Table) -> None:
    rows = table.to_pylist()
    for section in dict.fromkeys(row["section"] for row in rows):
        click.secho(_HEADINGS[section], bold=True)
        print_table(_for_reading(section, [row for row in rows if row["section"] == section]), "table", None)
        click.echo()


def _for_reading(section: str, rows: list[dict[str, Any]]) -> pa.Table:
    """Lay a section out for a terminal: shares in per cent, no empty column, and alternatives side by side."""
    for row in rows:
        for name in ("article_share", "share"):
            row[name] = None if row[name] is None else f"{row[name]:6.1%}"
    if section in ("depth", "rules"):
        wide: dict[str, dict[str, Any]] = {}
        for row in rows:
            wide.setdefault(row["theme"], {"theme": row["theme"]})[row["item"].removeprefix("depth ")] = row["share"]
        return pa.Table.from_pylist(list(wide.values()))
    table = pa.Table.from_pylist(rows).drop_columns("section")
    return table.select([name for name in table.column_names if table[name].null_count < len(table)])
