"""One question to a project, with what goes with its answer: the provenance record and a chart."""

import copy
import glob
import hashlib
import inspect
import json
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wiki_attention.base.arguments import PathLike
from wiki_attention.base.atomic import is_stream, output_file
from wiki_attention.base.errors import StoreChangedError, UsageError, WikiAttentionError
from wiki_attention.base.reporter import Advance, Reporter
from wiki_attention.publish.charts import check_chart

if TYPE_CHECKING:
    import pyarrow as pa

    from wiki_attention.publish.provenance import Record

RECORD_ENDING = ".provenance.json"
_FILE_ARGUMENTS = ("file", "labels")
_DAY_FACTS = ("days", "missing", "partial")
_ATTEMPTS = 3  # When a run replaces stored files under the answer.


class Question:
    """A call of a `Project` method that gives a table. Making one checks its outputs, before any work."""

    def __init__(
        self,
        project: Any,
        method: Callable[..., "pa.Table"],
        arguments: dict[str, Any],
        *,
        out: Path | None = None,
        chart: PathLike | None = None,
        chart_style: str | None = None,
    ) -> None:
        self._project, self._method, self._style = project, method, chart_style
        self._out, self._chart = out, None if chart is None else Path(chart)
        # The record reads them too, and an iterator can be read only once.
        self._arguments = {name: list(each) if isinstance(each, Iterator) else each for name, each in arguments.items()}
        self._transcript = _Transcript(project.reporter)
        check_chart(method.__name__, arguments, self._chart, chart_style)
        if named := [path for path in (out, self._chart) if path and not is_stream(path)]:
            from wiki_attention.store.protected import check_outputs

            inputs = [_as_file(name, value) for name, value in arguments.items()]
            inputs += _files_in_query(arguments.get("query", ""))
            outputs = [*named, *map(record_path, named)]
            for path in outputs:
                _check_writable(path)
            check_outputs(project.config, outputs, filter(None, inputs))

    def answer(self) -> "pa.Table":
        """Work out the table, and write the chart if one was asked for."""
        table = self._ask(_ATTEMPTS)
        if self._chart:
            from wiki_attention.publish.charts.drawing import draw_chart

            form = self._chart.suffix[1:].lower()
            picture = draw_chart(table, self.record, form, self._style, self._project.reporter)
            with output_file(self._chart) as file:
                file.write(picture)
            self._write_record("chart", self._chart)
        return table

    def record_table(self) -> None:
        """Write the record beside `out`, once the table is there."""
        if self._out:
            self._write_record("table", self._out)

    @cached_property
    def record(self) -> "Record":
        """The question, its messages and days, and what the store says of itself, as plain JSON values."""
        from wiki_attention.publish.provenance import answer_provenance

        arguments = {name: _plain(_as_file(name, value) or value) for name, value in self._arguments.items()}
        record = {
            "command": self._method.__name__,
            "arguments": dict(sorted(arguments.items())),
            "messages": self._transcript.messages,
            **answer_provenance(
                self._project.workspace(), self._arguments, self._transcript.facts, quick=not self._out
            ),
        }
        return json.loads(json.dumps(record, default=str))

    def _ask(self, attempts: int) -> "pa.Table":
        project = copy.copy(self._project)
        project.reporter = self._transcript = _Transcript(self._project.reporter)
        try:
            return self._method(project, **self._arguments)
        except StoreChangedError:
            if attempts == 1:
                raise
        return self._ask(attempts - 1)

    def _write_record(self, kind: str, path: Path) -> None:
        if not is_stream(path):
            text = json.dumps({kind: described(path), **self.record}, indent=1, ensure_ascii=False)
            with output_file(record_path(path)) as file:
                file.write(f"{text}\n".encode(errors="backslashreplace"))


class _Transcript(Reporter):
    """Keeps an answer's messages and facts, and passes them on."""

    def __init__(self, listener: Reporter) -> None:
        self._listener = listener
        self.messages: list[str] = []
        self.facts: dict[str, Any] = {}

    def note(self, message: str) -> None:
        self.messages.append(message)
        self._listener.note(message)

    def warn(self, message: str) -> None:
        self.messages.append(f"Warning: {message}")
        self._listener.warn(message)

    def record(self, **facts: Any) -> None:
        for name, value in facts.items():  # Each language edition reports its own days.
            self.facts[name] = sorted({*self.facts.get(name, ()), *value}) if name in _DAY_FACTS else value

    def task(self, description: str, total: float) -> AbstractContextManager[Advance]:  # type: ignore[override]
        return self._listener.task(description, total)


def named_arguments(method: Callable[..., Any], positional: Iterable[Any], named: dict[str, Any]) -> dict[str, Any]:
    """Name every argument in a call of a method, its defaults included."""
    signature = inspect.signature(method)
    arguments: dict[str, Any] = {}
    bound = signature.bind(None, *positional, **named)
    bound.apply_defaults()
    for name, value in list(bound.arguments.items())[1:]:
        arguments.update(value if signature.parameters[name].kind == inspect.Parameter.VAR_KEYWORD else {name: value})
    return arguments


def record_path(path: Path) -> Path:
    return path.with_name(path.name + RECORD_ENDING)


def described(path: Path) -> dict[str, str]:
    """Give a file by name and content, so that a record is the same in any folder."""
    if not path.is_file():
        return {"name": path.name}
    with path.open("rb") as file:
        return {"name": path.name, "sha256": hashlib.file_digest(file, "sha256").hexdigest()}


def _as_file(name: str, value: Any) -> Path | None:
    return Path(value) if isinstance(value, Path) or (name in _FILE_ARGUMENTS and value) else None


def _files_in_query(query: str) -> list[Path]:
    """Find the files that SQL may read: any quoted text could name some."""
    quoted = re.findall(r"""['"]([^'"\n]{1,1000})['"]""", query)
    return [Path(name) for text in quoted for name in glob.glob(text)]  # noqa: PTH207


def _plain(value: Any) -> Any:
    if isinstance(value, Path):
        return described(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return sorted(value) if isinstance(value, set | frozenset) else list(value)
    if hasattr(value, "config"):  # Another project.
        return value.config.project
    return value.item() if hasattr(value, "item") else value


def _check_writable(path: Path) -> None:
    """Try the folder with a file that leaves no trace, as permissions do not tell on every system."""
    try:
        real = path.resolve()
        folder = next(parent for parent in real.parents if parent.exists())
        if not folder.is_dir():
            raise UsageError(f"{path}: cannot be written, as {folder} is not a folder")
        if real.exists() and not os.access(real, os.W_OK):
            raise WikiAttentionError(f"{path}: cannot be written, as it is read-only")
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise WikiAttentionError(f"{path}: cannot be written ({error.strerror})") from None
