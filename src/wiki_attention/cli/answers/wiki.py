"""Questions about the whole wiki and the whole store."""

import click

from wiki_attention.cli.answers.command import answering, by_option


@click.command()
@by_option
@answering
def totals() -> None:
    """The whole wiki's views, by device."""


@click.command()
@click.argument("query")
@answering
def sql() -> None:
    """Query the store with DuckDB.

    The views are pages, redirects, weights, breaks, page_totals, daily_views, themes, seeds, ledger and totals.
    --start and --end limit the last six, and with that the files that are read.
    """
