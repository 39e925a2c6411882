"""The commands that work on plain files, and need no config."""

import functools
from pathlib import Path
from typing import Any

import click

from wiki_attention import older_tools
from wiki_attention.base.errors import WikiAttentionError
from wiki_attention.cli.console import ConsoleReporter
from wiki_attention.cli.options import (
    FILE,
    FOLDER,
    Command,
    date_options,
    memory_option,
    quiet_option,
    threads_option,
    together,
)
from wiki_attention.cli.output import print_table, table_options

_STREAM = click.Path(dir_okay=False, allow_dash=True)

_spill_options = together(
    threads_option,
    memory_option,
    click.option("--tempdir", type=FOLDER, help="Folder for temporary files.  [default: that of OUT]"),
)
_dataset_option = click.option(
    "--dataset",
    type=click.Choice(["pagecounts-raw", "pagecounts-all-sites", "pageviews"]),
    default="pagecounts-raw",
    show_default=True,
    help="Which of the server's hourly files.",
)
_desktop_option = click.option("--desktop", is_flag=True, help="Leave out the views of the mobile sites.")
_project_option = click.option("--project", default="en", show_default=True, help="Such as de, fr.d or fr.wiktionary.")
_redirects_option = click.option("--redirects", type=FILE, help="Fold counts along this redirects.txt.")


def _with_resources(command: Command) -> Command:
    """Turn the options for threads, memory and temporary files into `resources`, and add a `reporter`."""

    @functools.wraps(command)
    def run(
        threads: int | None, quiet: bool, memory: str | None = None, tempdir: Path | None = None, **arguments: Any
    ) -> None:
        from wiki_attention.base.resources import DEFAULT_MEMORY, Resources, available_cores

        size = DEFAULT_MEMORY
        if memory:
            from wiki_attention.config import config_from

            size = config_from({"memory": memory}).memory
        threads = arguments.pop("thread_count", None) or threads or available_cores()
        command(**arguments, reporter=ConsoleReporter(quiet=quiet), resources=Resources(threads, size, tempdir))

    return quiet_option(run)


@click.group()
def pagecounts() -> None:
    """List, download, filter, join and verify hourly files."""


@pagecounts.command("list")
@click.argument("first_year", metavar="YEAR_START", type=int)
@click.argument("last_year", metavar="YEAR_END", type=int)
@click.argument("out", metavar="OUT_DIR", type=FOLDER)
@click.option("--source", metavar="URL|DIR", help="A mirror or folder to list instead of Wikimedia's server.")
@together(_dataset_option, quiet_option)
def list_(quiet: bool, **arguments: Any) -> None:
    """Write each year's file names, sizes in MB and URLs to OUT_DIR/YEAR.csv."""
    older_tools.list_files(**arguments, reporter=ConsoleReporter(quiet=quiet))


@pagecounts.command()
@click.argument("listing", metavar="LIST.csv", type=FILE)
@click.argument("out", metavar="DIR", type=FOLDER)
@click.argument("connections", type=click.IntRange(1, 3, clamp=True), required=False)
@quiet_option
def download(quiet: bool, **arguments: Any) -> None:
    """Fetch a list's files, over at most 3 connections.

    Each is checked against its published MD5 sum. The same command goes on where it stopped.
    """
    older_tools.download_files(**arguments, reporter=ConsoleReporter(quiet=quiet))


@pagecounts.command("filter")
@click.argument("names", metavar="NAMES.csv", type=FILE)
@click.argument("files", metavar="FILES_DIR|URL")
@click.argument("out", metavar="SAVE_DIR", type=FOLDER)
@click.argument("project")
@click.argument("thread_count", metavar="[THREADS]", type=click.IntRange(1, 1024), required=False)
@date_options
@click.option("--totals", metavar="OUT.csv", type=FILE, help="Also write the totals.")
@together(_redirects_option, _desktop_option, _dataset_option, threads_option)
@_with_resources
def filter_(**arguments: Any) -> None:
    """Keep each hour's views of some pages, under any spelling.

    NAMES.csv has a column names_u or names_q, or is a bare list. PROJECT is such as en, de.d or fr.wiktionary.
    Given a server's URL, --start and --end, it fetches and reads one file after another, and keeps none.
    """
    older_tools.filter_files(**arguments)


@pagecounts.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.argument("out", metavar="OUT.csv", type=_STREAM)
@click.option("--by", type=click.Choice(["year", "month", "day"], case_sensitive=False), help="A row for each period.")
@together(_redirects_option, threads_option)
@_with_resources
def totals(**arguments: Any) -> None:
    """Sum filtered files to names_u,names_q,views."""
    older_tools.write_totals(**arguments)


@pagecounts.command()
@click.argument("out", type=_STREAM)
@click.argument("inputs", metavar="IN...", nargs=-1, required=True)
@click.option("-r", "--raw", is_flag=True, help="The inputs are hourly files, or folders of them.")
@click.option("-i", "--intermediate", is_flag=True, help="The inputs are results of this command.")
@click.option("-s", "--sum", "summed", is_flag=True, help="Write each title's sum instead of its counts.")
@click.option("--as-logged", is_flag=True, help="Keep every spelling of a title apart, and percent-encoded.")
@together(_project_option, _redirects_option, _desktop_option, _spill_options)
@_with_resources
def join(intermediate: bool, **arguments: Any) -> None:
    """Write a line `title count count...` for each title in the inputs."""
    if intermediate == arguments["raw"]:
        raise click.UsageError("give either -r or -i", click.get_current_context())
    older_tools.join_files(**arguments)


@pagecounts.command("sum")
@click.argument("file", type=_STREAM, default="-")
@click.option("--out", type=_STREAM, default="-", help="Write to this file instead of stdout.")
@together(_project_option, _redirects_option, _spill_options)
@_with_resources
def sum_(**arguments: Any) -> None:
    """Turn each line `title count count...` of FILE, or of stdin, into `title total`."""
    older_tools.sum_counts(**arguments)


@pagecounts.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@together(table_options, threads_option)
@_with_resources
def verify(form: str | None, out: Path | None, **arguments: Any) -> None:
    """List damaged files, faulty lines, and double and missing hours."""
    from wiki_attention.older_tools.job import check_output

    check_output(out, *arguments["folder"].rglob("md5sums.txt"))
    findings = older_tools.verify_files(**arguments)
    print_table(findings, form, out)
    if damaged := findings["problem"].to_pylist().count("damaged"):
        raise WikiAttentionError(f"damaged files: {damaged:,}")


@click.command()
@click.argument("page", metavar="PAGE.sql[.gz]", type=FILE)
@click.argument("redirect", metavar="REDIRECT.sql[.gz]", type=FILE)
@click.option("--out", type=FOLDER, default=".", show_default=True, help="The folder to write to.")
@threads_option
@_with_resources
def redirects(**arguments: Any) -> None:
    """Write redirects.txt and non_redirects.txt from two SQL dumps."""
    older_tools.write_redirects(**arguments)


@click.command()
@click.argument("file", type=_STREAM, default="-")
@click.option("--out", type=_STREAM, default="-", help="Write to this file: text, or .bz2, .gz or .parquet.")
@threads_option
@_with_resources
def edits(**arguments: Any) -> None:
    """Turn SNAP's edit history into 18 tab-separated fields.

    FILE is text, .bz2 or .gz; without one, stdin is read.
    """
    older_tools.convert_edits(**arguments)


COMMANDS = [pagecounts, redirects, edits]
