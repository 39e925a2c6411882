"""How the numbers were made, for whoever must repeat or review them."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import Any

import numpy as np

from wiki_attention import __version__
from wiki_attention.base.arrays import run_starts
from wiki_attention.base.dates import DateLike, Month, describe_days
from wiki_attention.base.errors import WikiAttentionError
from wiki_attention.counts.agreement import themes_record
from wiki_attention.counts.breaks import breaks_between
from wiki_attention.counts.days import range_days
from wiki_attention.counts.series import LEDGER_COLUMNS, SeriesStore
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.store.views import DayStatus, ViewStore
from wiki_attention.workspace import Workspace

Record = dict[str, Any]

_REDIRECT_RULE = (
    "by page id, else by normalised title; a day's views without an id take the title's id only from at least as "
    "many views; a title with a namespace prefix reaches an article only as a redirect; redirects followed to their end"
)


def range_provenance(
    workspace: Workspace, start: DateLike | None, end: DateLike | None, *, quick: bool = False
) -> Record:
    """Give the store's record, with the gaps, breaks and unresolved shares of a range."""
    store = workspace.views
    if not store.files:
        return provenance(workspace, themed=_is_themed(workspace))
    days = range_days(workspace, start, end)
    gaps = {status.value: store.with_status(status, days) for status in (DayStatus.MISSING, DayStatus.PARTIAL)}
    return answer_provenance(workspace, {}, {"days": days, **gaps}, quick=quick)


def answer_provenance(workspace: Workspace, arguments: Record, facts: Record, *, quick: bool) -> Record:
    """Give the record of an answer. `facts` are what it passed to `Reporter.record`.

    A `quick` record goes without the unresolved shares if finding them would take a pass over the views.
    """
    facts = dict(facts)
    if "days" not in facts:
        return range_provenance(workspace, arguments.get("start"), arguments.get("end"), quick=quick) | facts
    days = sorted(facts.pop("days"))
    of_days = _of_days(days, facts.pop("missing"), facts.pop("partial"), workspace)
    if "api" in facts:
        return of_days | _of_config(workspace) | {"synthetic": False} | facts
    themed = _is_themed(workspace)
    series = SeriesStore(workspace) if themed else None
    shares = _unresolved_shares(series, days) if series and (not quick or series.is_ready(days)) else {}
    return of_days | facts | shares | _of_new_articles(workspace, days) | provenance(workspace, themed=themed)


def provenance(workspace: Workspace, *, themed: bool = True) -> Record:
    """Give what a store says of itself. It can be without views, a snapshot or, if not `themed`, themes."""
    store, snapshot = workspace.views, workspace.snapshots.current()
    inputs = [
        *(snapshot.info.inputs if snapshot else ()),
        *(entry for file in store.files for entry in file.info.inputs),
    ]
    return {
        **_of_config(workspace),
        **_of_snapshot(snapshot),
        **(_of_themes(workspace) if themed else {"theme_file_hash": None}),
        **(_of_views(store) if store.files else {}),
        "inputs": [
            entry | {"modified": datetime.fromtimestamp(entry["modified"], UTC).isoformat()} for entry in inputs
        ],
    }


def _unresolved_shares(store: SeriesStore, days: list[date]) -> Record:
    """Give, for each month, the part of the views that matched no page."""
    series = store.read(days)
    months = series.days.astype("datetime64[M]")
    firsts, columns = run_starts(months), [LEDGER_COLUMNS.index(name) for name in ("unresolved", "total")]
    sums = zip(months[firsts], np.add.reduceat(series.ledger[:, columns], firsts).tolist(), strict=True)
    return {"unresolved_share": {str(month): round(part / total, 6) for month, (part, total) in sums if total}}


def _of_config(workspace: Workspace) -> Record:
    config, store = workspace.config, workspace.views
    return {
        "version": __version__,
        "project": config.project,
        "synthetic": workspace.is_synthetic,
        "filters": {"agent": list(store.agents), "access": list(store.access) or "all"},
    }


def _of_days(days: list[date], missing: Sequence[date], partial: Sequence[date], workspace: Workspace) -> Record:
    span: Record = {"first": str(days[0]), "last": str(days[-1]), "count": len(days)}
    for name, found in (("missing", missing), ("partial", partial)):
        span |= {name: describe_days(found), f"{name}_count": len(found)}
    breaks = [
        {"start": str(each.start), "end": each.end and str(each.end), "label": each.label, "note": each.note}
        for each in breaks_between(days[0], days[-1], workspace.views.agents)
        if each.end is None or any(each.start <= day <= each.end for day in days)
    ]
    return {"days": span, "breaks": breaks}


def _of_new_articles(workspace: Workspace, days: list[date]) -> Record:
    """Count the articles made since the snapshot, and their views in each month that has any."""
    if workspace.snapshots.current() is None:
        return {}
    snapshot = workspace.snapshot
    views = {str(month): snapshot.views_of_new_articles(month) for month in sorted(set(map(Month.of, days)))}
    return {"new_articles": snapshot.new_articles, "new_article_views": {month: n for month, n in views.items() if n}}


def _of_snapshot(snapshot: Snapshot | None) -> Record:
    if snapshot is None:
        return {"snapshot_date": None, "redirect_rule": "not followed, for want of a snapshot"}
    info = snapshot.info
    return {
        "snapshot_date": info.date,
        "snapshot": {"wiki": info.wiki, "main_page": info.main_page, "counts": info.counts},
        "redirect_rule": _REDIRECT_RULE,
    }


def _of_themes(workspace: Workspace) -> Record:
    return {
        "themes": workspace.weights.themes,
        "theme_method": themes_record(workspace),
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
        "outdated_days": describe_days(day for file in store.files for day in file.outdated_days),
        "matched_by_title": sorted({file.path.stem[:7] for file in store.files if file.rows and not file.has_ids}),
        "malformed_rows": sum(file.malformed_rows for file in store.files),
        "faults": {file.info.inputs[0]["path"]: file.info.faults for file in store.files if file.info.faults},
    }


def _is_themed(workspace: Workspace) -> bool:
    """Tell whether the themes are worked out already; a record is no reason to do that."""
    try:
        return workspace.weights_entry.find() is not None
    except WikiAttentionError:  # No snapshot, or no themes for this wiki.
        return False
