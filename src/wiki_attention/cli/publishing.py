"""The commands that write text to publish."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from wiki_attention.cli.options import FILE, date_options, online_options, with_project

if TYPE_CHECKING:
    from wiki_attention.project import Project


@click.command()
@click.argument("period", default="latest")
@click.option("-n", type=click.IntRange(1), default=10, show_default=True, help="Stories to give.")
@click.option("--online", is_flag=True, help="Ask Wikimedia's web APIs instead of the store. It needs no config.")
@online_options
@click.option("--out", type=FILE, help="Write to this file instead of stdout.")
@with_project
def digest(project: "Project", period: str, n: int, online: bool, out: Path | None) -> None:
    """The 25 most read articles and the stories of a day, week or month, ready to post.

    PERIOD is such as yesterday, 2022-09-08, 2022-W36, 2022-09 or FIRST..LAST. By default it is the latest stored day.
    The text is Markdown, or HTML or wikitext if --out ends in .html or .wiki.
    """
    text = project.digest(period, n=n, out=out, online=online)
    if not out:
        click.echo(text.encode(), nl=False)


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
    from wiki_attention.publish.records import record_path
    from wiki_attention.store.protected import check_outputs

    if out is None:
        click.echo(project.methods(start, end, of=of))
        return
    check_outputs(project.config, [out], [of, record_path(of)] if of else [])
    paragraph = project.methods(start, end, of=of)
    with output_file(out) as file:
        file.write(f"{paragraph}\n".encode())


COMMANDS = [digest, methods]
