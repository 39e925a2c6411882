"""How the numbers were made, for whoever must repeat or review them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime

import numpy as np
import pyarrow as pa

from wiki_attention import __version__
from wiki_attention.base.arrays import run_starts
from wiki_attention.base.dates import DateLike, Month, describe_days
from wiki_attention.base.errors import WikiAttentionError
from wiki_attention.counts.answer import Answer
from wiki_attention.counts.caveats import GAPS, breaks_met
from wiki_attention.counts.days import range_days
from wiki_attention.counts.wiki import Wiki
from wiki_attention.publish.records import Record
from wiki_attention.series.agreement import themes_record
from wiki_attention.series.sums import LEDGER_COLUMNS, SeriesStore
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.store.views import DayStatus, ViewStore
from wiki_attention.stored.wiki import StoredWiki
from wiki_attention.workspace import Workspace

_REDIRECT_RULE = (
    "by page id, else by normalised title; a day's views without an id take the title's id only from at least as "
    "many views; a title with a namespace prefix reaches an article only as a redirect; redirects followed to their end"
)


def range_provenance(workspace: Workspace, start: DateLike | None, end: DateLike | None) -> Record:
    """Give the store's record, with the gaps, breaks and unresolved shares of a range."""
    wiki = StoredWiki(workspace)
    days = range_days(wiki, start, end) if workspace.views.files else []
    return answer_provenance(workspace, [(wiki, Answer(pa.table({}), days, about="themes"))], quick=False)


def answer_provenance(workspace: Workspace, answers: Sequence[tuple[Wiki, Answer]], *, quick: bool) -> Record:
    """Give the record of an answer, or of one for each language edition, from the workspace that gave it.

    A `quick` record goes without the unresolved shares if finding them would take a pass over the views.
    """
    wiki, answer = answers[0]
    method = list(dict.fromkeys(sentence for _, each in answers for sentence in each.method))
    record = {"about": answer.about, "method": method, **answer.facts}
    record |= {key: [item for _, each in answers for item in each.plots[key]] for key in answer.plots}
    if not isinstance(wiki, StoredWiki):
        editions = {"editions": [each.project for each, _ in answers]} if wiki.is_one_of_several else {}
        online = {"synthetic": False, "api": workspace.config.api.pageviews, "redirect_rule": wiki.redirect_rule}
        return _of_days(answers) | record | _of_config(workspace) | online | editions
    themed = _is_themed(workspace)
    if workspace.views.files:
        days, series = list(answer.days or wiki.views.days), SeriesStore(workspace)
        shares = _unresolved_shares(series, days) if themed and (not quick or series.is_ready(days)) else {}
        record = _of_days([(wiki, replace(answer, days=days))]) | record | shares | _of_new_articles(workspace, days)
    return record | provenance(workspace, themed=themed)


def provenance(workspace: Workspace, *, themed: bool = True) -> Record:
    """Give what a store says of itself. It can be without views, a snapshot or, if not `themed`, themes."""
    store, snapshot = workspace.views, workspace.snapshot if workspace.has_snapshot else None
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


def _of_days(answers: Sequence[tuple[Wiki, Answer]]) -> Record:
    days = sorted({day for _, answer in answers for day in answer.days})
    span: Record = {"first": str(days[0]), "last": str(days[-1]), "count": len(days)}
    for status in GAPS:
        found = {day for wiki, answer in answers for day in wiki.views.with_status(status, answer.days)}
        span |= {status.value: describe_days(found), f"{status}_count": len(found)}
    met = {entry: is_crossed for each in answers for entry, is_crossed in breaks_met(*each).items()}
    breaks = [
        {
            "start": str(each.start),
            "end": each.end and str(each.end),
            "label": each.label,
            "note": each.note,
            "crossed": is_crossed,
        }
        for each, is_crossed in met.items()
    ]
    return {"days": span, "breaks": breaks}


def _of_new_articles(workspace: Workspace, days: list[date]) -> Record:
    """Count the articles made since the snapshot, and their views in each month that has any."""
    if not workspace.has_snapshot:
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
        "excluded_redirects": list(workspace.exclusions.redirects),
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
