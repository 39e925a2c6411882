"""The commands that ask what happened, and why."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from wiki_attention.cli.answering import answering, count_option
from wiki_attention.cli.options import FILE, with_project

if TYPE_CHECKING:
    from wiki_attention.project import Project


@click.command()
@count_option
@click.option("--theme", metavar="THEME", multiple=True, help="Only this theme's; repeatable.")
@click.option("--threshold", type=float, default=4.0, show_default=True, help="The robust z that a story needs.")
@click.option("--bots", is_flag=True, help="Also list bursts of likely bot traffic.")
@answering
def events() -> None:
    """Stories, largest first: pages that were read far more than usual together."""


@click.command()
@click.argument("theme", metavar="THEME|TITLE")
@click.argument("date", required=False)
@click.option(
    "--by", type=click.Choice(["excess", "fall", "volume"], case_sensitive=False), default="excess", show_default=True
)
@click.option("--seeds", type=click.IntRange(0), default=5, show_default=True, help="With 0, pages across the theme.")
@click.option("--pages", type=click.IntRange(0), default=5, show_default=True, help="Per seed. With 0, seeds only.")
@click.option("--story", is_flag=True, help="Explain a story even if a theme has that name.")
@answering
def explain() -> None:
    """The seeds and pages behind a theme's views on a day, or the pages of a story.

    DATE may also be a month, a year or FIRST..LAST. A TITLE stands for that page's story on DATE, or without
    one for its largest. The rows add up to the whole theme or story.
    """


@click.command()
@click.argument("period", default="latest")
@click.option("-n", type=click.IntRange(1), default=10, show_default=True, help="Stories, and pages in each list.")
@click.option("--out", type=FILE, help="Write to this file instead of stdout.")
@with_project
def digest(project: "Project", period: str, n: int, out: Path | None) -> None:
    """The stories and movers of a day, week or month, as Markdown.

    PERIOD is such as yesterday, 2022-09-08, 2022-W36, 2022-09 or FIRST..LAST. By default it is the latest stored day.
    """
    text = project.digest(period, n=n, out=out)
    if not out:
        click.echo(text.encode(), nl=False)


COMMANDS = [events, explain, digest]
