"""The commands that follow and compare themes over time."""

import click

from wiki_attention.cli.answering import answering


@click.command()
@click.argument("themes", metavar="[THEME]...", nargs=-1)
@click.option("--centred", is_flag=True, help="Take the baseline from the weeks on both sides, not those before.")
@answering
def series() -> None:
    """Themes' daily views and shares, with baselines and residuals."""


@click.command()
@click.argument("period", required=False)
@click.argument("later", required=False)
@click.option("--theme", metavar="THEME", help="List this theme's rising and falling pages instead.")
@click.option("--pages", type=click.IntRange(0), help="Pages to name.  [default: 3, or 10 with --theme]")
@answering
def compare() -> None:
    """Themes in two periods, or in one against a year earlier.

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


COMMANDS = [series, compare, sql]
