"""How the numbers were made, for whoever must repeat or review them."""

from datetime import UTC, date, datetime
from itertools import groupby
from typing import Any

from wiki_attention import __version__
from wiki_attention.base.dates import DateLike
from wiki_attention.base.errors import WikiAttentionError
from wiki_attention.counts.days import range_days
from wiki_attention.counts.series import SeriesStore
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.store.views import DayStatus, ViewStore
from wiki_attention.workspace import Workspace

Record = dict[str, Any]


def range_provenance(workspace: Workspace, start: DateLike | None, end: DateLike | None) -> Record:
    """Give the store's record, with the unresolved share of each month in a range."""
    themed = _is_themed(workspace)
    has_ledger = themed and workspace.views.files
    shares = unresolved_shares(workspace, range_days(workspace, start, end)) if has_ledger else {}
    return shares | provenance(workspace, themed=themed)


def provenance(workspace: Workspace, *, themed: bool = True) -> Record:
    """A store can be without views, a snapshot or, if not `themed`, themes; the record has what there is."""
    config, store, snapshot = workspace.config, workspace.views, workspace.shelf.current()
    inputs = [
        *(snapshot.info.inputs if snapshot else ()),
        *(entry for file in store.files for entry in file.info.inputs),
    ]
    return {
        "version": __version__,
        "project": config.project,
        "synthetic": config.synthetic,
        **_of_snapshot(snapshot),
        **(_of_themes(workspace) if themed else {"theme_file_hash": None}),
        "filters": {"agent": list(store.agents), "access": list(store.access) or "all"},
        **(_of_views(store) if store.files else {}),
        "inputs": [
            entry | {"modified": datetime.fromtimestamp(entry["modified"], UTC).isoformat()} for entry in inputs
        ],
    }


def unresolved_shares(workspace: Workspace, days: list[date]) -> Record:
    """For each month, the part of the views that matched no page."""
    ledger = SeriesStore(workspace).read(days).ledger_table().to_pylist()
    shares = {}
    for month, group in groupby((day for day in ledger if day["total"]), lambda day: f"{day['date']:%Y-%m}"):
        in_month = list(group)
        shares[month] = round(sum(day["unresolved"] for day in in_month) / sum(day["total"] for day in in_month), 6)
    return {"unresolved_share": shares}


def _of_snapshot(snapshot: Snapshot | None) -> Record:
    if snapshot is None:
        return {"snapshot_date": None, "redirect_rule": "not followed, for want of a snapshot"}
    info = snapshot.info
    return {
        "snapshot_date": info.date,
        "snapshot": {"wiki": info.wiki, "main_page": info.main_page, "counts": info.counts},
        "redirect_rule": "by page id, else by normalised title; redirects followed to their end",
    }


def _of_themes(workspace: Workspace) -> Record:
    return {
        "theme_file": workspace.theme_file.path.name,
        "theme_file_hash": workspace.theme_file.hash,
        "unusable_seeds": workspace.weights.unusable_seeds,
        "excluded_pages": workspace.theme_file.rules.exclude,
    }


def _of_views(store: ViewStore) -> Record:
    return {
        "first_day": str(store.days[0]),
        "last_day": str(store.days[-1]),
        "missing_days": [str(day) for day in store.with_status(DayStatus.MISSING)],
        "partial_days": [str(day) for day in store.with_status(DayStatus.PARTIAL)],
        "matched_by_title": sorted({file.path.stem[:7] for file in store.files if file.rows and not file.has_ids}),
        "malformed_rows": sum(file.malformed_rows for file in store.files),
        "faults": {file.info.inputs[0]["path"]: file.info.faults for file in store.files if file.info.faults},
    }


def _is_themed(workspace: Workspace) -> bool:
    """Whether the themes are worked out already; a record is no reason to do that."""
    try:
        return workspace.weights_folder.is_dir()
    except WikiAttentionError:  # No snapshot, or no themes for this wiki.
        return False
