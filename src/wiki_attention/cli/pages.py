"""The commands that ask how often pages, and the whole wiki, were read."""

import click

from wiki_attention.cli.answering import answering, by_option, count_option, page_list_options
from wiki_attention.cli.options import together

_page_options = together(click.argument("titles", metavar="[TITLE]...", nargs=-1), page_list_options)
_online_options = together(
    click.option("--online", is_flag=True, help="Ask Wikimedia's web APIs instead of the store. It needs no config."),
    click.option("--languages", metavar="de,fr|all", multiple=True, help="With --online: add these language editions."),
    click.option("--project", "project_code", metavar="WIKI", help="With --online: the wiki.  [default: en.wikipedia]"),
    click.option("--contact", metavar="EMAIL|URL", help="With --online: yours, which Wikimedia asks of every client."),
)
_event_options = together(
    click.option("--align", metavar="DATE|given|peak", help="Day 0: one date, the file's, or each page's busiest day."),
    click.option("--after", type=click.IntRange(0), default=30, show_default=True, help="Days after day 0."),
)
_details_option = click.option("--details", is_flag=True, help="Add redirect targets, page ids and Wikidata ids.")


@click.command()
@_page_options
@by_option
@click.option("--per-million", is_flag=True, help="Add views per million of the wiki's.")
@click.option("--baseline", is_flag=True, help="Add each day's baseline, excess, ratio and robust z.")
@click.option("--sum-groups", is_flag=True, help="Give each group's sum instead of its pages.")
@_details_option
@_event_options
@click.option("--before", type=click.IntRange(0), default=7, show_default=True, help="Days before day 0.")
@_online_options
@answering
def views() -> None:
    """Views of chosen pages, with redirects and renames folded in.

    A TITLE may be a URL. Put `--` before one that starts with a dash.
    """


@click.command()
@_page_options
@_event_options
@_details_option
@click.option("--curve", is_flag=True, help="Give each group's mean curve and its spread instead.")
@_online_options
@answering
def decay() -> None:
    """Each page's peak, excess and half-life after its event.

    Without --align, events are the dates in the file of titles, or else each page's busiest day.
    """


_within_options = together(
    click.option("--theme", metavar="THEME", help="Rank within this theme, by weighted views."),
    click.option("--seed", metavar="CATEGORY", help="Rank within this seed, by weighted views."),
)


@click.command()
@click.argument("period", required=False)
@count_option
@_within_options
@_online_options
@answering
def top() -> None:
    """The most-viewed articles, with likely bot traffic flagged.

    PERIOD is a day, a week, a month, a year, `latest` or FIRST..LAST; by default all that there is.
    """


@click.command()
@click.argument("date", required=False)
@count_option
@click.option("--window", type=click.IntRange(1), default=15, show_default=True, help="Days in each window.")
@click.option("--falling/--rising", help="Rank the largest losses or gains.  [default: rising]")
@_within_options
@answering
def trending() -> None:
    """Articles by views in the 15 days up to DATE, minus the 15 before.

    DATE is by default the last complete day. --start and --end give the recent window instead.
    """


@click.command()
@by_option
@_online_options
@answering
def totals() -> None:
    """The whole wiki's views, by device."""


COMMANDS = [views, decay, top, trending, totals]
