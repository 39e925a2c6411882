"""How an answer was made, for whoever must repeat or review it."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

from wiki_attention import __version__
from wiki_attention.base.atomic import atomic_path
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
        from wiki_attention.publish.provenance import provenance

        workspace = self.workspace()
        theme_hash = _theme_hash(workspace)
        if not theme_hash or not workspace.views.files:
            return _without_series(workspace) | {"theme_file_hash": theme_hash}
        return {"unresolved_share": _unresolved_shares(workspace, start, end), **provenance(workspace)}


def _theme_hash(workspace: Workspace) -> str | None:
    """None until the themes are worked out; a record is no reason to do that."""
    try:
        return workspace.theme_file.hash if workspace.weights_folder.is_dir() else None
    except WikiAttentionError:  # No snapshot, or no themes for this wiki.
        return None


def _without_series(workspace: Workspace) -> dict[str, Any]:
    config, store, snapshot = workspace.config, workspace.views, workspace.shelf.current()
    return {
        "version": __version__,
        "project": config.project,
        "synthetic": config.synthetic,
        "snapshot_date": snapshot.info.date if snapshot else None,
        "filters": {"agent": list(store.agents), "access": list(store.access) or "all"},
        "redirect_rule": "followed to their end" if snapshot else "not followed, for want of a snapshot",
        "inputs": [*(snapshot.info.inputs if snapshot else ()), *(e for file in store.files for e in file.info.inputs)],
    }


def _unresolved_shares(workspace: Workspace, start: DateLike | None, end: DateLike | None) -> dict[str, float]:
    from wiki_attention.analysis.series import SeriesStore

    ledger = SeriesStore(workspace).read(range_days(workspace, start, end)).ledger_table().to_pylist()
    shares = {}
    for month, group in groupby((day for day in ledger if day["total"]), lambda day: f"{day['date']:%Y-%m}"):
        days = list(group)
        shares[month] = round(sum(day["unresolved"] for day in days) / sum(day["total"] for day in days), 6)
    return shares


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
    with atomic_path(table.with_name(f"{table.name}.provenance.json")) as draft:
        draft.write_bytes(json.dumps(record, indent=1, ensure_ascii=False, default=str).encode() + b"\n")


def _described(value: Any) -> Any:
    """A file by name and content, so that the record is the same in any folder."""
    if not isinstance(value, Path):
        return value
    if not value.is_file():
        return {"name": value.name}
    with value.open("rb") as file:
        return {"name": value.name, "sha256": hashlib.file_digest(file, "sha256").hexdigest()}
