"""The commands that explain and check the themes."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wiki_attention.cli.answering import print_answer
from wiki_attention.cli.options import FILE, FOLDER, date_options, with_project
from wiki_attention.cli.output import print_table, table_options

if TYPE_CHECKING:
    import pyarrow as pa

    from wiki_attention.project import Project

_HEADINGS = {
    "coverage": "Coverage",
    "ties": "Ties",
    "themes": "Themes",
    "dead_seeds": "Dead seeds",
    "unknown_titles": "Titles of the table or the examples that name no article",
    "pages": "Most-viewed pages (share of their theme)",
    "doubtful": "Most-viewed doubtful articles (save with --section doubtful --out FILE.csv, correct, and hand back)",
    "depth": "Share of views by depth limit",
    "rules": "Share of views with one rule changed",
    "agreement": "Agreement with the labels, or else with the held-out examples",
    "disagreements": "Most-viewed disagreements",
}


@click.command()
@click.argument("titles", metavar="TITLE...", nargs=-1, required=True)
@click.option("--categories", is_flag=True, help="List every category of the article, and whether it votes.")
@table_options
@with_project
def why(project: "Project", titles: tuple[str, ...], categories: bool, form: str | None, out: Path | None) -> None:
    """Show an article's themes, and the reasons for them."""
    print_answer(project, "why", form, out, titles=titles, categories=categories)


@click.command()
@click.option("--labels", type=FILE, help="A table of titles and themes to compare with.")
@click.option("-n", "pages", type=click.IntRange(1), default=5, show_default=True, help="Pages listed per theme.")
@click.option(
    "--section",
    "sections",
    type=click.Choice(list(_HEADINGS), case_sensitive=False),
    multiple=True,
    help="Only this section; repeatable.",
)
@date_options
@table_options
@with_project
def audit(project: "Project", form: str | None, out: Path | None, **options: Any) -> None:
    """Check how sound the themes are.

    Shows coverage, dead seeds, top pages, doubtful articles, agreement with examples, and the effect of each rule.
    """
    from wiki_attention.publish.frames import table_of

    if out or not (form == "table" or (form is None and sys.stdout.isatty())):
        print_answer(project, "audit", form, out, **options)
        return
    rows = table_of(project.audit, **options).to_pylist()
    for section in dict.fromkeys(row["section"] for row in rows):
        click.secho(_HEADINGS[section], bold=True)
        print_table(_for_reading(section, [row for row in rows if row["section"] == section]), "table", None)
        click.echo()


def _for_reading(section: str, rows: list[dict[str, Any]]) -> "pa.Table":
    """Lay a section out for a terminal: shares in per cent, no empty column, and alternatives side by side."""
    import pyarrow as pa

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


@click.command()
@click.argument("file", type=FILE)
@click.option("--from", "origin", type=FILE, required=True, help="The config of the project whose themes to carry.")
@click.option("--from-data", type=FOLDER, help="That project's --data.")
@table_options
@with_project
def translate(
    project: "Project", file: Path, origin: Path, from_data: Path | None, form: str | None, out: Path | None
) -> None:
    """Write another project's themes to FILE, in this wiki's language.

    Both projects need a snapshot. Prints what became of each name.
    """
    from wiki_attention.project import Project
    from wiki_attention.publish.frames import table_of

    print_table(table_of(project.translate, file, Project(origin, from_data)), form, out)


COMMANDS = [why, audit, translate]
