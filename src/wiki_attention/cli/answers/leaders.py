"""Rankings of all articles."""

import click

from wiki_attention.cli.answers.command import answering, count_option
from wiki_attention.cli.options import together

_scope_options = together(
    click.option("--theme", metavar="THEME", help="Rank within this theme, by weighted views."),
    click.option("--seed", metavar="CATEGORY", help="Rank within this seed, by weighted views."),
)


@click.command()
@click.argument("period", required=False)
@count_option
@_scope_options
@answering
def top() -> None:
    """The most-viewed articles, with likely bot traffic flagged.

    PERIOD is a day, a month, a year or FIRST..LAST; by default all that is stored.
    """


@click.command()
@click.argument("date", required=False)
@count_option
@click.option("--window", type=click.IntRange(1), default=15, show_default=True, help="Days in each window.")
@click.option("--falling/--rising", help="Rank the largest losses or gains.  [default: rising]")
@_scope_options
@answering
def trending() -> None:
    """Articles by views in the 15 days up to DATE, minus the 15 before.

    DATE is by default the last complete day. --start and --end give the recent window instead.
    """
