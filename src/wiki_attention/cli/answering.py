"""The command of an answer, built from its declaration."""

from inspect import Parameter
from pathlib import Path
from typing import Any

import click

from wiki_attention.base.options import ARGUMENT, PYTHON_ONLY, Option
from wiki_attention.cli.audit import print_audit
from wiki_attention.cli.options import FILE, FOLDER, Decorator, online_options, together, with_project
from wiki_attention.cli.output import is_for_reading, print_table, table_options
from wiki_attention.cli.screen import FITTED, fitted, wrapped
from wiki_attention.project import Project
from wiki_attention.publish.declared import declared
from wiki_attention.publish.question import Question
from wiki_attention.publish.records import write_record

_ALIGNED_CELL_BYTES = 180

# In Python, `origin` is another project.
_origin_options = [
    click.option("--from", "origin", type=FILE, required=True, help="The config of the project whose themes to carry."),
    click.option("--from-data", type=FOLDER, help="That project's --data."),
]


def answer_command(name: str) -> click.Command:
    """Make the command that prints an answer. Each file that it writes gets its provenance beside it."""
    answer = declared(name)

    def run(project: Project, form: str | None, out: Path | None, **given: Any) -> None:
        if "origin" in given:
            given["origin"] = Project(given["origin"], given.pop("from_data"))
        cell_bytes = _ALIGNED_CELL_BYTES * (form == "table" or is_for_reading(form, out))
        question = Question(project.workspace(), answer, answer.bind(**given), out)
        table, record = question.ask(recorded=False, cell_bytes=cell_bytes)
        if name == "audit" and is_for_reading(form, out):
            print_audit(table)
        elif name == "spike" and is_for_reading(form, out):
            print_table(wrapped(table), form, out)
        elif name in FITTED and is_for_reading(form, out):
            print_table(fitted(table, FITTED[name], project.reporter), form, out)
        else:
            print_table(table, form, out)
        if out:
            write_record("table", out, record)

    options = [
        _decorator(parameter, option)
        for parameter, option in zip(answer.signature.parameters.values(), answer.options.values(), strict=True)
        if option.flag != PYTHON_ONLY
    ]
    options += [online_options] * answer.works_online + _origin_options * ("origin" in answer.options)
    return click.command(name, help=answer.doc)(together(*options, table_options, with_project)(run))


def _decorator(parameter: Parameter, option: Option) -> Decorator:
    name, default = parameter.name, parameter.default
    if option.flag == ARGUMENT:
        count = -1 if option.many or default == () else 1
        return click.argument(name, metavar=option.metavar, nargs=count, required=default is Parameter.empty)
    flag = option.flag or f"--{name.replace('_', '-')}"
    if isinstance(default, bool):
        return click.option(flag, name, is_flag=True, default=default, help=option.help)
    kind: Any = FILE if option.is_file else None
    if option.choices:
        kind = click.Choice(option.choices, case_sensitive=False)
    elif option.least is not None:
        kind = click.IntRange(option.least)
    settings: dict[str, Any] = {"multiple": True} if option.many else {"default": default, "show_default": True}
    return click.option(flag, name, type=kind, metavar=option.metavar, help=option.help, **settings)
