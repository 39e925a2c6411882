"""What the answering commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wiki_attention.cli.options import FILE, Command, date_options, together, with_project
from wiki_attention.cli.output import print_table, table_options
from wiki_attention.publish.charts import CHARTED, OVER_TIME, STYLES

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
_chart_option = click.option("--chart", type=FILE, help="Also draw the answer in this .png, .svg or .pdf file.")
_style_option = click.option(
    "--chart-style",
    type=click.Choice(STYLES, case_sensitive=False),
    help="Use a logarithmic scale, or lay the years over each other.",
)


def answering(documented: Command) -> Command:
    """Make a command's body: print the answer of the `Project` method with the same name and arguments."""
    name = documented.__name__

    def answer(project: "Project", form: str | None, out: Path | None, **arguments: Any) -> None:
        print_answer(project, name, form, out, **arguments)

    answer.__name__, answer.__doc__ = name, documented.__doc__
    chart_options = [_chart_option] * (name in CHARTED) + [_style_option] * (name in OVER_TIME)
    return together(date_options, table_options, *chart_options, with_project)(answer)


def print_answer(
    project: "Project",
    command: str,
    form: str | None,
    out: Path | None,
    chart: Path | None = None,
    chart_style: str | None = None,
    **arguments: Any,
) -> None:
    """Print what the project's method of that name gives. Each file gets its provenance beside it."""
    from wiki_attention.publish.question import Question

    method = getattr(project, command).__wrapped__
    question = Question(project, method, arguments, out=out, chart=chart, chart_style=chart_style)
    print_table(question.answer(), form, out)
    question.record_table()
