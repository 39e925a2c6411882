"""The export stage: writes what is missing or outdated in `processed/`, and removes what no longer holds."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from wiki_attention.base.atomic import write_json
from wiki_attention.base.dates import Month, describe_days, months_between
from wiki_attention.base.errors import UsageError
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.base.memory import memory_for_exports
from wiki_attention.publish import category_exports
from wiki_attention.publish.daily_exports import Rankings, ThemeTables
from wiki_attention.publish.manifest import Manifest
from wiki_attention.publish.provenance import range_provenance
from wiki_attention.series.sums import DEFAULT_TOP_PAGES, SeriesStore
from wiki_attention.store.kinds import version_key
from wiki_attention.store.views import DayStatus
from wiki_attention.stored.wiki import StoredWiki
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
    """Write the exports that are due, and give their folder."""
    store, weights, folder = workspace.require_views(), workspace.weights, workspace.config.paths.processed
    days = [day for day in store.days if (first or day) <= day <= (last or day)]
    if not days:
        raise UsageError(f"no day of that range is stored; the store has {store.days[0]} to {store.days[-1]}")
    sums = SeriesStore(workspace, options.top_pages)
    pages = sums.pages_a_month * min(sums.months_at_once, len(list(months_between(days[0], days[-1]))))
    memory_for_exports(workspace.snapshot.info.inputs, len(weights.themes), pages).require(workspace.resources)
    chosen = [options.macro] if isinstance(options.macro, str) else options.macro
    themes = list(dict.fromkeys(map(weights.theme_named, chosen))) or weights.themes
    # With a theme named, the dates are those of its rankings.
    whole = store.days if chosen else days
    tables = ThemeTables(whole[0], whole[-1], options.format, options.top_pages, options.drop_other)
    rankings = Rankings(days[0], days[-1], options.format, options.top_pages, themes, options.k)

    manifest = Manifest(workspace.root / "exports.json", folder, workspace.reporter)
    of_themes = fingerprint(version_key("exports"), weights.key)
    months = {
        month: fingerprint(of_themes, store.selection, workspace.articles_entry(month).key)
        for month in months_between(store.days[0], store.days[-1])
    }
    data = fingerprint(list(months.values()), store.days[0], store.days[-1])
    map_names = [category_exports.BY_THEME, category_exports.BY_SEED]
    daily_due = [export for export in (tables, rankings) if manifest.is_due(export.names, data, vars(export))]
    map_due = manifest.is_due(map_names, of_themes)
    manifest.remove_outdated({data, of_themes, *months.values()})

    for export in daily_due:
        with manifest.writing(dict.fromkeys(export.names, (data, vars(export)))) as drafts:
            export.write(workspace, drafts)
    if map_due:
        with manifest.writing(dict.fromkeys(map_names, (of_themes, None))) as drafts:
            category_exports.write_category_map(workspace, drafts)
    if options.categories:
        _export_categories(workspace, manifest, store.with_status(DayStatus.COMPLETE, days), months, of_themes)
    settings = {"start": days[0], "end": days[-1], **vars(options), "macro": themes}
    record = range_provenance(workspace, whole[0], whole[-1]) | {"export": settings}
    if manifest.is_due([PROVENANCE], data, record):
        with manifest.writing({PROVENANCE: (data, record)}) as drafts:
            write_json(drafts / PROVENANCE, record)

    for status in (DayStatus.MISSING, DayStatus.PARTIAL):
        if empty := store.with_status(status, days):
            workspace.reporter.warn(f"left empty because they are {status}: {describe_days(empty)}")
    StoredWiki(workspace).report(days)
    verb = "written to" if manifest.changed else "current in"
    workspace.reporter.note(f"Exports for {days[0]} to {days[-1]} are {verb} {folder}")
    return folder


def _export_categories(
    workspace: Workspace, manifest: Manifest, days: list[date], months: dict[Month, str], of_themes: str
) -> None:
    depth = workspace.config.hierarchy.depth
    due: dict[str, tuple[str, object]] = {}
    due_days = []
    for month, group in itertools.groupby(days, Month.of):
        name, in_month = category_exports.month_name(month), list(group)
        if manifest.is_due([name], months[month], (depth, in_month)):
            due[name] = months[month], (depth, in_month)
            due_days += in_month
    edges = category_exports.edges_name(depth)
    if manifest.is_due([edges], of_themes):
        due[edges] = of_themes, None
    if due:
        with manifest.writing(due) as drafts:
            category_exports.write_category_views(workspace, drafts, due_days, edges=edges in due)
