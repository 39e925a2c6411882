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
    """Combine decorators into one, with their options listed in the order given."""
    return lambda command: functools.reduce(lambda inner, decorate: decorate(inner), reversed(decorators), command)


date_options = together(
    click.option("--start", metavar="DATE", help="First day: a date, a week, month or year, yesterday or latest."),
    click.option("--end", metavar="DATE", help="Last day; a week, month or year stands for its last."),
)

threads_option = click.option("--threads", type=click.IntRange(1, 1024), help="Threads to use.  [default: all cores]")
memory_option = click.option("--memory", metavar="SIZE", help="Memory to stay within.  [default: 4GB]")
resource_options = together(
    threads_option,
    memory_option,
    click.option("--tempdir", type=FOLDER, help="Folder for temporary files.  [default: intermediate/]"),
)

contact_option = click.option(
    "--contact", metavar="EMAIL|URL", help="With --online: yours, which Wikimedia asks of every client."
)
online_options = together(
    click.option("--project", "project_code", metavar="WIKI", help="With --online: the wiki.  [default: en.wikipedia]"),
    contact_option,
)

quiet_option = click.option("-q", "--quiet", is_flag=True, help="Print no progress or notes, only warnings and errors.")

_project_options = together(
    click.option("--config", type=FILE, help="The config file.  [default: config.yaml, here or above]"),
    click.option("--data", type=FOLDER, help="Put raw/, intermediate/ and processed/ under this folder."),
    click.option("--source", metavar="URL|DIR", help="A server or folder laid out like Wikimedia's dumps."),
    click.option("--themes", "theme_file", type=FILE, help="Use this theme file in place of the config's."),
    resource_options,
    quiet_option,
)
# Each option's name, with the argument of `Project` that it gives. Only some commands have the last two.
_SETTINGS = {
    **{name: name for name in ("config", "data", "source", "threads", "memory", "tempdir")},
    "theme_file": "themes",
    "project_code": "project",
    "contact": "contact",
}


def with_project(command: Command) -> Command:
    """Give a command the options that open a project, and the project as its first argument."""

    @functools.wraps(command)
    def opened(**arguments: Any) -> Any:
        from wiki_attention.cli.console import ConsoleReporter
        from wiki_attention.project import Project

        settings = {key: arguments.pop(name, None) for name, key in _SETTINGS.items()}
        online = arguments.get("online") or arguments.get("languages")
        if settings["project"] and not online:
            raise click.UsageError("--project goes with --online. The wiki of a store is set in its config.")
        project = Project(reporter=ConsoleReporter(quiet=arguments.pop("quiet")), **settings)
        if not online and not arguments.get("of"):  # `methods FILE` reads only that file's record.
            project.config.require_store()
        return command(project, **arguments)

    return _project_options(opened)
