"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def together(*decorators: Decorator) -> Decorator:
    """Several decorators as one, with their options listed in the order given."""
    return lambda command: functools.reduce(lambda inner, decorate: decorate(inner), reversed(decorators), command)


date_options = together(
    click.option("--start", metavar="DATE", help="First day; a month or a year stands for its first."),
    click.option("--end", metavar="DATE", help="Last day; a month or a year stands for its last."),
)

resource_options = together(
    click.option("--threads", type=click.IntRange(1), help="Threads to use.  [default: all cores]"),
    click.option("--memory", metavar="SIZE", help="Memory to stay within.  [default: 4GB]"),
    click.option("--tempdir", type=FOLDER, help="Folder for temporary files.  [default: intermediate/]"),
)

_project_options = together(
    click.option("--config", type=FILE, help="The config file.  [default: config.yaml]"),
    click.option("--data", type=FOLDER, help="Put raw/, intermediate/ and processed/ under this folder."),
    click.option("--source", metavar="URL|DIR", help="A server or folder laid out like Wikimedia's dumps."),
    resource_options,
)


def with_project(command: Command) -> Command:
    """Give a command the options that open a project, and the project as its first argument."""

    @functools.wraps(command)
    def opened(**arguments: Any) -> Any:
        from wiki_attention.cli.console import ConsoleReporter
        from wiki_attention.project import Project

        settings = {name: arguments.pop(name) for name in ("config", "data", "source", "threads", "memory", "tempdir")}
        return command(Project(reporter=ConsoleReporter(), **settings), **arguments)

    return _project_options(opened)
