"""The export stage: writes what is missing or outdated in `processed/`, and removes what no longer holds."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from wiki_attention.base.atomic import discard_file, write_json
from wiki_attention.base.dates import Month, describe_days, months_between
from wiki_attention.base.errors import UsageError
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.counts.series import DEFAULT_TOP_PAGES, SeriesStore
from wiki_attention.publish import category_exports
from wiki_attention.publish.daily_exports import DailyExport
from wiki_attention.publish.manifest import Manifest
from wiki_attention.publish.provenance import provenance, unresolved_shares
from wiki_attention.store.views import DayStatus
from wiki_attention.workspace import Workspace

MAX_TOP_PAGES = 100
PROVENANCE = "provenance.json"


@dataclass(frozen=True)
class ExportOptions:
    k: int = 15
    top_pages: int = DEFAULT_TOP_PAGES
    macro: Sequence[str] | str = ()
    drop_other: bool = False
    format: str = "csv"
    categories: bool = False

    def __post_init__(self) -> None:
        if self.k < 1 or not 1 <= self.top_pages <= MAX_TOP_PAGES:
            raise UsageError(f"k must be at least 1, and top_pages from 1 to {MAX_TOP_PAGES}")
        if self.format not in ("csv", "parquet"):
            raise UsageError(f"exports are csv or parquet, not {self.format!r}")


def write_exports(workspace: Workspace, first: date | None, last: date | None, options: ExportOptions) -> Path:
    store, weights, folder = workspace.require_views(), workspace.weights, workspace.config.paths.processed
    days = [day for day in store.days if (first or day) <= day <= (last or day)]
    if not days:
        raise UsageError(f"no day of that range is stored; the store has {store.days[0]} to {store.days[-1]}")
    chosen = [options.macro] if isinstance(options.macro, str) else options.macro
    themes = list(dict.fromkeys(map(weights.theme_named, chosen))) or weights.themes
    daily = DailyExport(days, themes, options.k, options.top_pages, options.drop_other, options.format)

    manifest = Manifest(workspace.root / "exports.json", folder)
    months = {
        month: fingerprint(weights.key, store.selection, SeriesStore(workspace).path(month).name)
        for month in months_between(store.days[0], store.days[-1])
    }
    data = fingerprint(list(months.values()), store.days[0], store.days[-1])
    settings = {"start": days[0], "end": days[-1], **vars(options), "macro": themes}
    shape = {key: value for key, value in settings.items() if key != "categories"}
    map_names = [category_exports.BY_THEME, category_exports.BY_SEED]
    daily_due, map_due = manifest.is_due(daily.names, data, shape), manifest.is_due(map_names, weights.key)
    manifest.remove_outdated({data, weights.key, *months.values()})

    if daily_due:
        with manifest.writing(dict.fromkeys(daily.names, (data, shape))):
            daily.write(workspace, folder)
    if map_due:
        with manifest.writing(dict.fromkeys(map_names, (weights.key, None))):
            category_exports.write_category_map(workspace, folder)
    if options.categories:
        _export_categories(workspace, manifest, store.with_status(DayStatus.COMPLETE, days), months)
    record = unresolved_shares(workspace, days) | provenance(workspace) | {"export": settings}
    if manifest.is_due([PROVENANCE], data, record):
        with manifest.writing({PROVENANCE: (data, record)}):
            write_json(folder / PROVENANCE, record)
    _drop_outdated_months(workspace)

    for status in (DayStatus.MISSING, DayStatus.PARTIAL):
        if empty := store.with_status(status, days):
            workspace.reporter.warn(f"left empty because they are {status}: {describe_days(empty)}")
    verb = "written to" if manifest.changed else "current in"
    workspace.reporter.note(f"Exports for {days[0]} to {days[-1]} are {verb} {folder}")
    return folder


def _export_categories(workspace: Workspace, manifest: Manifest, days: list[date], months: dict[Month, str]) -> None:
    depth = workspace.config.hierarchy.depth
    due: dict[str, tuple[str, object]] = {}
    due_days = []
    for month, group in itertools.groupby(days, Month.of):
        name, in_month = category_exports.month_name(month), list(group)
        if manifest.is_due([name], months[month], (depth, in_month)):
            due[name] = months[month], (depth, in_month)
            due_days += in_month
    edges = category_exports.edges_name(depth)
    if manifest.is_due([edges], workspace.weights.key):
        due[edges] = workspace.weights.key, None
    if due:
        with manifest.writing(due):
            category_exports.write_category_views(
                workspace, workspace.config.paths.processed, due_days, edges=edges in due
            )


def _drop_outdated_months(workspace: Workspace) -> None:
    """Remove what was derived from stored files that have since been replaced or added to."""
    files, series = workspace.views.files, SeriesStore(workspace)
    current = {series.path(Month.of(file.days[0])).name.partition(".top")[0] for file in files}
    for path in list(series.folder.glob("*.npz")):
        if path.name.partition(".top")[0] not in current:
            discard_file(path)
    matched = set(map(workspace.resolver.path, files))
    for agent in workspace.views.agents:
        for path in list((workspace.resolver.folder / workspace.views.agent_folder(agent).name).glob("*.arrow")):
            if path not in matched:
                discard_file(path)
