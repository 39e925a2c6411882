"""How an answer was made, for whoever must repeat or review it."""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from wiki_attention.base.atomic import write_json
from wiki_attention.base.dates import DateLike
from wiki_attention.base.errors import WikiAttentionError
from wiki_attention.base.reporter import Advance, Reporter
from wiki_attention.project.answers.arguments import range_days
from wiki_attention.project.base import ProjectBase
from wiki_attention.workspace import Workspace


class ProvenanceMethods(ProjectBase):
    def provenance(self, start: DateLike | None = None, end: DateLike | None = None) -> dict[str, Any]:
        """What the answers rest on: version, snapshot, inputs, themes, filters and gaps.

        `unresolved_share` is the part of the views that matched no page, for each month from `start` to `end`.
        """
        from wiki_attention.publish.provenance import provenance, unresolved_shares

        workspace = self.workspace()
        themed = _is_themed(workspace)
        has_ledger = themed and workspace.views.files
        shares = unresolved_shares(workspace, range_days(workspace, start, end)) if has_ledger else {}
        return shares | provenance(workspace, themed=themed)


def _is_themed(workspace: Workspace) -> bool:
    """Whether the themes are worked out already; a record is no reason to do that."""
    try:
        return workspace.weights_folder.is_dir()
    except WikiAttentionError:  # No snapshot, or no themes for this wiki.
        return False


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
def recorded(project: ProvenanceMethods, command: str, arguments: dict[str, Any], table: Path) -> Iterator[None]:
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
