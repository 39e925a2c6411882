"""The record that is written beside an answer's file, for whoever must repeat or review it."""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from wiki_attention.base.atomic import write_json
from wiki_attention.base.reporter import Advance, Reporter
from wiki_attention.project import Project


class _Transcript(Reporter):
    def __init__(self, listener: Reporter) -> None:
        self.listener = listener
        self.messages: list[str] = []

    def note(self, message: str) -> None:
        self.messages.append(message)
        self.listener.note(message)

    def warn(self, message: str) -> None:
        self.messages.append(f"Warning: {message}")
        self.listener.warn(message)

    def task(self, description: str, total: float) -> AbstractContextManager[Advance]:  # type: ignore[override]
        return self.listener.task(description, total)


@contextmanager
def recorded(project: Project, command: str, arguments: dict[str, Any], table: Path) -> Iterator[None]:
    """Once the block has written `table`, write `<table>.provenance.json` beside it."""
    # Hashed first, as the table may replace the file of titles.
    given = {name: _described(value) for name, value in sorted(arguments.items())}
    project.reporter = transcript = _Transcript(project.reporter)
    try:
        yield
    finally:
        project.reporter = transcript.listener
    record = {
        "table": _described(table),
        "command": command,
        "arguments": given,
        "messages": transcript.messages,
        **project.provenance(arguments.get("start"), arguments.get("end")),
    }
    write_json(table.with_name(f"{table.name}.provenance.json"), record)


def _described(value: Any) -> Any:
    """A file by name and content, so that the record is the same in any folder."""
    if not isinstance(value, Path):
        return value
    if not value.is_file():
        return {"name": value.name}
    with value.open("rb") as file:
        return {"name": value.name, "sha256": hashlib.file_digest(file, "sha256").hexdigest()}
