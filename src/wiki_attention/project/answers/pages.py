"""Questions about chosen pages."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wiki_attention.analysis.caveats import report_caveats
from wiki_attention.base.dates import DateLike, parse_date
from wiki_attention.base.errors import UsageError
from wiki_attention.project.answers.arguments import Names, listed, range_days
from wiki_attention.project.base import PathLike, ProjectBase
from wiki_attention.project.frames import Answer, as_frame
from wiki_attention.workspace import Workspace

if TYPE_CHECKING:
    from wiki_attention.analysis.pages.request import ChosenPages, PageRequest

# Titles, or each with the date of its event.
Titles = Names | Mapping[str, DateLike]


class PageMethods(ProjectBase):
    @as_frame
    def views(
        self,
        titles: Titles = (),
        start: DateLike | None = None,
        end: DateLike | None = None,
        *,
        by: str = "day",
        per_million: bool = False,
        baseline: bool = False,
        sum_groups: bool = False,
        details: bool = False,
        align: DateLike | None = None,
        before: int = 7,
        after: int = 30,
        **pages: Any,
    ) -> Answer:
        """`period, title, views, status` for one title or many, with redirects and renames folded in.

        `pages` add more: `file`, `groups` (names with their titles), and `category` with `depth`,
        `exclude_category` and `exclude_title`.

        With `align`, periods are days since each page's event: a date, `"peak"` for its most-viewed day from
        `start` to `end`, or `"given"` for the dates in `file` or `titles`, which are then a mapping.
        """
        from wiki_attention.analysis.pages.panel import PanelOptions, panel

        workspace, options = self.workspace(), PanelOptions(by, per_million, baseline, sum_groups, details)
        days = range_days(workspace, start, end)
        align = align or ("given" if isinstance(titles, Mapping) else None)
        if align and (by != "day" or sum_groups):
            raise UsageError("aligned views are of single pages and days")
        chosen = _request(titles, **pages).resolve(workspace, dated=align == "given")
        if not align:
            report_caveats(workspace, days, partial=True)
            return panel(workspace, chosen, days, options)
        from wiki_attention.analysis.pages.aligned import Aligned

        return Aligned(workspace, chosen, _event_days(workspace, chosen, align, days), before, after).panel(options)

    @as_frame
    def decay(
        self,
        titles: Titles = (),
        start: DateLike | None = None,
        end: DateLike | None = None,
        *,
        align: DateLike | None = None,
        after: int = 30,
        details: bool = False,
        **pages: Any,
    ) -> Answer:
        """Each page's baseline before its event, then its peak, summed excess and half-life in the days `after`.

        The other arguments are as for `views`. Without `align`, events are the dates given, if any, else peaks.
        """
        from wiki_attention.analysis.pages.aligned import Aligned

        workspace = self.workspace()
        days = range_days(workspace, start, end)
        chosen = _request(titles, **pages).resolve(workspace, dated=align in (None, "given"))
        align = align or ("given" if any(entry.day for entry in chosen.entries) else "peak")
        return Aligned(workspace, chosen, _event_days(workspace, chosen, align, days), 0, after).decay(details=details)


def _request(
    titles: Titles,
    *,
    file: PathLike | None = None,
    groups: Mapping[str, Names] | None = None,
    category: Names = (),
    depth: int = 0,
    exclude_category: Names = (),
    exclude_title: Names = (),
) -> "PageRequest":
    from wiki_attention.analysis.pages.request import Entry, PageRequest

    if isinstance(titles, Path):
        titles, file = (), titles
    dates = titles if isinstance(titles, Mapping) else {}
    entries = [
        *(Entry(title, None, parse_date(dates[title]) if dates else None) for title in listed(titles)),
        *(Entry(title, group) for group, members in (groups or {}).items() for title in listed(members)),
    ]
    return PageRequest(
        entries, Path(file) if file else None, listed(category), depth, listed(exclude_category), listed(exclude_title)
    )


def _event_days(workspace: Workspace, chosen: "ChosenPages", align: DateLike, days: list[date]) -> list[date | None]:
    from wiki_attention.analysis.pages.aligned import peak_days

    if align == "peak":
        return peak_days(workspace, chosen.selection, days)
    if align != "given":
        return [parse_date(align)] * len(chosen.entries)
    if undated := [entry.text for entry in chosen.entries if entry.day is None]:
        raise UsageError(f"{undated[0]} has no event date. Give each title one, in a column `date` of the file.")
    return [entry.day for entry in chosen.entries]
