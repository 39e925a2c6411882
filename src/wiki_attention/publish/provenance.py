"""How the numbers were made, for whoever must repeat or review them."""

from datetime import UTC, datetime
from typing import Any

from wiki_attention import __version__
from wiki_attention.store.view_file import ViewFile
from wiki_attention.store.views import DayStatus
from wiki_attention.workspace import Workspace

REDIRECT_RULE = "by page id, else by normalised title; redirects followed to their end"


def provenance(workspace: Workspace) -> dict[str, Any]:
    config, store, snapshot = workspace.config, workspace.views, workspace.snapshot.info
    faults = {file.info.inputs[0]["path"]: file.info.faults for file in store.files if file.info.faults}
    return {
        "version": __version__,
        "project": config.project,
        "synthetic": config.synthetic,
        "snapshot_date": snapshot.date,
        "snapshot": {"wiki": snapshot.wiki, "main_page": snapshot.main_page, "counts": snapshot.counts},
        "theme_file": workspace.theme_file.path.name,
        "theme_file_hash": workspace.theme_file.hash,
        "unusable_seeds": workspace.weights.unusable_seeds,
        "excluded_pages": workspace.theme_file.rules.exclude,
        "filters": {"agent": list(store.agents), "access": list(store.access) or "all"},
        "redirect_rule": REDIRECT_RULE,
        "first_day": str(store.days[0]),
        "last_day": str(store.days[-1]),
        "missing_days": [str(day) for day in store.with_status(DayStatus.MISSING)],
        "partial_days": [str(day) for day in store.with_status(DayStatus.PARTIAL)],
        "matched_by_title": sorted({file.path.stem[:7] for file in store.files if file.rows and not file.has_ids}),
        "malformed_rows": sum(map(malformed_rows, store.files)),
        "faults": faults,
        "inputs": [
            _dated(entry) for entry in (*snapshot.inputs, *(e for file in store.files for e in file.info.inputs))
        ],
    }


def malformed_rows(file: ViewFile) -> int:
    return file.info.faults.get("unreadable_lines", 0) + file.info.faults.get("miscounted_rows", 0)


def _dated(entry: dict[str, Any]) -> dict[str, Any]:
    return entry | {"modified": datetime.fromtimestamp(entry["modified"], UTC).isoformat()}
