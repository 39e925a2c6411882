"""The command line: parse arguments, call `Project`, print.

To keep `--help` instant, only `answering` and `audit` import more than Click at the top, and they are loaded on use.
"""

import gc
import os
import sys

import click

from wiki_attention import __version__
from wiki_attention.base.errors import WikiAttentionError
from wiki_attention.base.heap import use_one_heap
from wiki_attention.cli import dashboard, older_tools, pipeline, publishing
from wiki_attention.cli.interrupts import INTERRUPTED, STOPPED
from wiki_attention.cli.sections import SectionedGroup

cli = click.version_option(__version__, prog_name="wiki-attention")(
    SectionedGroup(
        "wiki-attention",
        help="What the world read about on Wikipedia, and why. Try `wiki-attention demo`.",
        commands=[command for group in (pipeline, publishing, dashboard, older_tools) for command in group.COMMANDS],
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
)


# Arrow imports each of these if it can. No command needs them, and pandas alone takes longer than most commands.
_UNUSED_MODULES = ("pandas", "pyarrow._s3fs", "pyarrow._gcsfs", "pyarrow._azurefs", "pyarrow._hdfs")


class _WithoutUnusedModules:
    def find_spec(self, name: str, *_: object) -> None:
        if name in _UNUSED_MODULES:
            raise ModuleNotFoundError(f"the command line does not load {name}", name=name)


def lean_start() -> None:
    """Spare a short process what it would pay for and not use. Together this halves its start-up."""
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    use_one_heap()
    sys.meta_path.insert(0, _WithoutUnusedModules())


def main() -> None:
    lean_start()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = run(sys.argv[1:])
    gc.freeze()  # Else the interpreter searches every loaded module for garbage as it ends.
    sys.exit(status)


def run(arguments: list[str]) -> int:
    """Run a command in this process, print its error if it fails, and return its exit status."""
    try:
        # Given no arguments, Click would expand `*` and `%NAME%` on Windows, also in titles and SQL.
        return cli.main(arguments, prog_name="wiki-attention", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        click.echo(STOPPED, err=True)
        return INTERRUPTED
    except WikiAttentionError as error:
        click.echo(f"Error: {error}", err=True)
        return error.exit_status
    except MemoryError:
        click.echo("Error: out of memory. Try fewer --threads or a lower --memory.", err=True)
        return 1
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        click.echo(f"Error: {place}{os.strerror(error.errno) if error.errno else error}", err=True)
        return 1
