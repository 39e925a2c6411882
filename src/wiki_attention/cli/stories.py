"""The commands that ask what happened, and why."""

import click

from wiki_attention.cli.answering import answering, count_option


@click.command()
@count_option
@click.option("--theme", metavar="THEME", multiple=True, help="Only this theme's; repeatable.")
@click.option("--threshold", type=float, default=4.0, show_default=True, help="The robust z that makes a day unusual.")
@answering
def events() -> None:
    """Unusual episodes, largest first, named by the pages behind them."""


@click.command()
@click.argument("theme")
@click.argument("date", required=False)
@click.option(
    "--by", type=click.Choice(["excess", "fall", "volume"], case_sensitive=False), default="excess", show_default=True
)
@click.option("--seeds", type=click.IntRange(0), default=5, show_default=True, help="With 0, pages across the theme.")
@click.option("--pages", type=click.IntRange(0), default=5, show_default=True, help="Per seed. With 0, seeds only.")
@answering
def explain() -> None:
    """The seeds and pages behind a theme's views on a day.

    DATE may also be a month, a year or FIRST..LAST. The rows add up to the whole theme.
    """


COMMANDS = [events, explain]
