"""Questions about what changed in the themes."""

import click

from wiki_attention.cli.answers.command import answering, count_option


@click.command()
@click.argument("themes", metavar="[THEME]...", nargs=-1)
@click.option("--centred", is_flag=True, help="Take the baseline from the weeks on both sides, not those before.")
@answering
def series() -> None:
    """Themes' daily views and shares, with baselines and residuals."""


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
