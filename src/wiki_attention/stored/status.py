"""What is stored, read from descriptions alone."""

from typing import Any

from wiki_attention.base.dates import describe_days
from wiki_attention.store.views import DayStatus
from wiki_attention.workspace import Workspace


def status(workspace: Workspace) -> dict[str, Any]:
    """Describe the snapshot, the stored days and the exports."""
    config, store, snapshot = workspace.config, workspace.views, workspace.snapshots.current()
    facts: dict[str, Any] = {
        "project": config.project + (" (synthetic data)" if workspace.is_synthetic else ""),
        "source": config.source,
        "store": str(workspace.root),
        "snapshot": snapshot and f"{snapshot.info.wiki} {snapshot.info.date}",
    }
    if snapshot:
        facts |= {name: snapshot.info.counts[name] for name in ("articles", "categories", "redirects")}
        facts["snapshot_lacks"] = "; ".join(snapshot.shortcomings) or None
    facts |= {
        "agents": " + ".join(store.agents),
        "access": " + ".join(store.access) or "all",
        "view_files": len(store.files),
        "outdated_view_files": sum(file.is_outdated for file in store.files),
    }
    if store.files:
        facts |= {
            "first_day": str(store.days[0]),
            "last_day": str(store.days[-1]),
            "complete_days": len(store.with_status(DayStatus.COMPLETE)),
            "partial_days": describe_days(store.with_status(DayStatus.PARTIAL)) or None,
            "missing_days": describe_days(store.with_status(DayStatus.MISSING)) or None,
            "views": sum(map(store.total, store.days)),
            "malformed_rows": sum(file.malformed_rows for file in store.files),
            "stored_bytes": sum(file.path.stat().st_size for file in store.files),
        }
    exported = config.paths.processed / "provenance.json"
    return facts | {"exports": str(exported.parent) if exported.is_file() else None}
