"""The commands that follow and compare themes over time, and describe a study."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from wiki_attention.cli.answering import answering, by_option, page_list_options
from wiki_attention.cli.options import FILE, date_options, with_project

if TYPE_CHECKING:
    from wiki_attention.project import Project


@click.command()
@click.argument("themes", metavar="[THEME]...", nargs=-1)
@by_option
@click.option("--centred", is_flag=True, help="Take the baseline from the weeks on both sides, not those before.")
@answering
def series() -> None:
    """Themes' daily views and shares, with baselines and residuals.

    By week, month or year, views are summed and there are no baselines.
    """


@click.command()
@click.argument("period", required=False)
@click.argument("later", required=False)
@click.option(
    "--control",
    metavar="year|THEME|GROUP",
    help="Set the change against the year before's, or this theme's or group's, with a 95% interval.",
)
@page_list_options
@click.option("--theme", metavar="THEME", help="List this theme's rising and falling pages instead.")
@click.option("--pages", type=click.IntRange(0), help="Pages to name.  [default: 3, or 10 with --theme]")
@answering
def compare() -> None:
    """Themes or groups of pages in two periods, also against a control.

    A period is a day, a month, a year or FIRST..LAST. A lone one, also as --start and --end, is set against
    the same weekdays 52 weeks before.
    """


@click.command()
@click.argument("query")
@answering
def sql() -> None:
    """Query the store with DuckDB.

    The views are pages, redirects, weights, breaks, page_totals, daily_views, themes, seeds, ledger and totals.
    --start and --end limit the last six, and with that the files that are read.
    """


@click.command()
@click.argument("of", metavar="[FILE]", type=FILE, required=False)
@date_options
@click.option("--out", type=FILE, help="Write to this file instead of stdout.")
@with_project
def methods(project: "Project", of: Path | None, start: str | None, end: str | None, out: Path | None) -> None:
    """A paragraph for a paper: data, dates, rules, gaps, breaks and how to cite.

    FILE is a table or chart that was written with --out or --chart; the paragraph is then about that answer.
    """
    from wiki_attention.base.atomic import output_file
    from wiki_attention.publish.question import record_path
    from wiki_attention.store.protected import check_outputs

    if out is None:
        click.echo(project.methods(start, end, of=of))
        return
    check_outputs(project.config, [out], [of, record_path(of)] if of else [])
    paragraph = project.methods(start, end, of=of)
    with output_file(out) as file:
        file.write(f"{paragraph}\n".encode())


COMMANDS = [series, compare, sql, methods]
