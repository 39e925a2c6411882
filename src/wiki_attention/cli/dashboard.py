"""The commands that show the dashboard."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from wiki_attention.cli.options import FOLDER, with_project

if TYPE_CHECKING:
    from wiki_attention.project import Project


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), help="The port.  [default: 8737, or any free one]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@with_project
def serve(project: "Project", port: int | None, no_browser: bool) -> None:
    """Open the dashboard, on this computer only."""
    project.serve(port, browser=not no_browser)


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@with_project
def site(project: "Project", folder: Path) -> None:
    """Write the dashboard as static files, for any web host."""
    project.site(folder)
    project.reporter.note(f'Wrote {folder}. To look at it: python -m http.server -b 127.0.0.1 -d "{folder}"')


COMMANDS = [serve, site]
