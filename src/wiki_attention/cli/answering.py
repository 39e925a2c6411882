"""What the answering commands share."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wiki_attention.cli.options import FILE, Command, date_options, together, with_project
from wiki_attention.cli.output import print_table, table_options

if TYPE_CHECKING:
    from wiki_attention.project import Project

by_option = click.option(
    "--by", type=click.Choice(["day", "week", "month", "year"], case_sensitive=False), default="day", show_default=True
)
count_option = click.option("-n", type=click.IntRange(1), default=25, show_default=True, help="Rows to give.")
page_list_options = together(
    click.option("--titles", "file", type=FILE, help="A list of titles or URLs, or a table: title[,group][,date]."),
    click.option("--category", metavar="NAME", multiple=True, help="The articles in this category; repeatable."),
    click.option("--depth", type=click.IntRange(0), default=0, show_default=True, help="Levels of subcategories."),
    click.option("--exclude-category", metavar="NAME", multiple=True, help="Leave out this branch; repeatable."),
    click.option("--exclude-title", metavar="TITLE", multiple=True, help="Leave out this page; repeatable."),
)


def answering(documented: Command) -> Command:
    """Make a command's body: print the answer of the `Project` method with the same name and arguments."""

    def answer(project: "Project", form: str | None, out: Path | None, **arguments: Any) -> None:
        print_answer(project, documented.__name__, form, out, **arguments)

    answer.__name__, answer.__doc__ = documented.__name__, documented.__doc__
    return together(date_options, table_options, with_project)(answer)


def print_answer(project: "Project", command: str, form: str | None, out: Path | None, **arguments: Any) -> None:
    """Print what the project's method of that name gives. A file gets its provenance beside it."""
    from wiki_attention.cli.records import recorded
    from wiki_attention.publish.frames import table_of

    with recorded(project, command, arguments, out) if out else nullcontext():
        print_table(table_of(getattr(project, command), **arguments), form, out)
