"""The commands that fill the store and export it."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wiki_attention.base.errors import WikiAttentionError
from wiki_attention.cli.interrupts import stops_promptly
from wiki_attention.cli.options import (
    FILE,
    FOLDER,
    contact_option,
    date_options,
    quiet_option,
    resource_options,
    together,
    with_project,
)
from wiki_attention.cli.output import facts_option, print_facts

if TYPE_CHECKING:
    from wiki_attention.project import Project

scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Read view files on this Dask cluster.")

export_options = together(
    click.option("--k", type=click.IntRange(1), default=15, show_default=True, help="Seeds ranked per theme and day."),
    click.option("--top-pages", type=click.IntRange(1), default=5, show_default=True, help="Pages per ranked seed."),
    click.option("--macro", metavar="THEME", multiple=True, help="Write the rankings of this theme only; repeatable."),
    click.option("--drop-other", is_flag=True, help="Leave Other out of the theme tables."),
    click.option(
        "--format",
        type=click.Choice(["csv", "parquet"], case_sensitive=False),
        default="csv",
        show_default=True,
    ),
    click.option("--categories", is_flag=True, help="Also write views per category and day."),
)


@click.command()
@click.option("--data", type=FOLDER, default="wiki-attention-demo", show_default=True, help="Where to put it all.")
@click.option("--no-serve", is_flag=True, help="Stop before the dashboard.")
@click.option("--port", type=click.IntRange(0, 65535), help="The dashboard's port.")
@resource_options
@quiet_option
def demo(data: Path, no_serve: bool, port: int | None, quiet: bool, **settings: Any) -> None:
    """Run the real pipeline on synthetic data, and open the dashboard."""
    from wiki_attention.cli.console import ConsoleReporter
    from wiki_attention.project import Project

    with stops_promptly():
        project = Project.demo(data, reporter=ConsoleReporter(quiet=quiet), **settings)
    project.reporter.note(f"For more, go to {data} and try `wiki-attention events`.")
    if not no_serve:
        project.serve(port)


@click.command()
@click.option("--config", type=FILE, default="config.yaml", show_default=True, help="The file to write.")
@click.option("--project", default="en.wikipedia", show_default=True, help="The wiki.")
@click.option("--source", metavar="URL|DIR", help="A mirror or folder to read instead of Wikimedia's server.")
@date_options
@click.option("--themes", metavar="FILE", help="A theme file to use instead of the built-in one.")
@click.option("--contact", metavar="EMAIL|URL", help="How Wikimedia can reach you about your downloads.")
def init(config: Path, **settings: Any) -> None:
    """Write a config file."""
    from wiki_attention.project import Project

    Project.init(config, **settings)
    click.echo(f"Wrote {config}. Next: `wiki-attention plan` says what `wiki-attention run` will cost.", err=True)


@click.command()
@date_options
@facts_option
@with_project
@stops_promptly()
def plan(project: "Project", form: str, **options: Any) -> None:
    """Say what `run` would fetch, the disk it needs and about how long it takes."""
    facts = project.plan(**options)
    _print_with_problems(facts if form == "json" else dict(itertools.starmap(_in_words, facts.items())), form)


@click.command()
@date_options
@export_options
@scheduler_option
@with_project
@stops_promptly()
def run(project: "Project", **options: Any) -> None:
    """Do snapshot, ingest, themes and export, skipping what is current.

    The dates limit what is ingested. The exports cover all that is stored.
    """
    project.run(**options)


@click.command()
@click.option(
    "--refresh", is_flag=True, help="Move `dump_date: latest` to the newest finished run; read reissued dumps."
)
@with_project
@stops_promptly()
def snapshot(project: "Project", refresh: bool) -> None:
    """Read pages, redirects and categories from the SQL dumps."""
    project.snapshot(refresh=refresh)


@click.command()
@date_options
@click.option("--files", type=FOLDER, help="Read the hourly files in this folder in place of the source.")
@click.option("--refresh", is_flag=True, help="Also read again what is reissued at the source or damaged here.")
@scheduler_option
@with_project
@stops_promptly()
def ingest(project: "Project", **options: Any) -> None:
    """Read view files into the store."""
    project.ingest(**options)


@click.command()
@with_project
@stops_promptly()
def themes(project: "Project") -> None:
    """Work out each article's themes. Reads no dump."""
    project.themes()


@click.command()
@date_options
@export_options
@with_project
@stops_promptly()
def export(project: "Project", **options: Any) -> None:
    """Write daily views per theme, seed and page, with the ledger."""
    project.export(**options)


@click.command()
@facts_option
@with_project
def status(project: "Project", form: str) -> None:
    """Show what is stored."""
    print_facts(project.status(), form)


@click.command()
@click.option("--remote", is_flag=True, help="Also find files that were reissued since they were read.")
@click.option("--online", is_flag=True, help="Also set the daily totals and some pages against Wikimedia's web APIs.")
@contact_option
@facts_option
@with_project
@stops_promptly()
def check(project: "Project", form: str, **options: Any) -> None:
    """Validate the snapshot, the store and the source."""
    _print_with_problems(project.check(**options), form)


def _in_words(name: str, value: Any) -> tuple[str, Any]:
    from wiki_attention.ingest.costs import describe_bytes

    if name == "seconds":
        hours, minutes = divmod(round(value / 60), 60)
        return (
            "time",
            f"about {hours} h {minutes} min" if hours else f"about {minutes} min" if minutes else "under a minute",
        )
    return (name.removesuffix("_bytes"), describe_bytes(value)) if name.endswith("_bytes") else (name, value)


def _print_with_problems(facts: dict[str, Any], form: str) -> None:
    print_facts(facts | {"problems": facts["problems"] if form == "json" else len(facts["problems"])}, form)
    if facts["problems"]:
        raise WikiAttentionError("\n".join(facts["problems"]))


COMMANDS = [demo, init, plan, run, snapshot, ingest, themes, export, status, check]
