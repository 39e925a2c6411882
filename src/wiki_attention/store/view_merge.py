"""Merging a month's stored files into one, which is several times smaller than its days apart."""

from collections import Counter
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from wiki_attention.base.arrays import Array, numbers, single_array
from wiki_attention.base.dates import Month
from wiki_attention.base.resources import Resources
from wiki_attention.store import format_1
from wiki_attention.store.view_file import RowGroups, ViewFile, ViewFileInfo, busy_desktop, day_column
from wiki_attention.store.view_records import PackedRecords, pack_stored_rows
from wiki_attention.store.view_writer import ViewWriter
from wiki_attention.store.views import days_with_views

# A page is in about this many of a month's daily files.
_RECORDS_PER_PAGE = 4


def merge_view_files(parts: list[ViewFile], target: Path, resources: Resources) -> None:
    """Write the file of the parts' whole month. Each day comes from the last part that has views of the wiki on it.

    `target` may be the path of a part.
    """
    days = Month.of(parts[0].days[0]).days
    sources = {day: part for part in parts for day in days_with_views(part)}
    with ViewWriter(days, resources, records_per_page=_RECORDS_PER_PAGE) as writer:
        for part in parts:
            _add_part(writer, part, [day for day in part.days if sources.get(day) is part], resources.workers)
        writer.write(target, _merged_info(parts, days, sources))


def _add_part(writer: ViewWriter, part: ViewFile, kept: list[date], threads: int) -> None:
    columns, places = np.array([day.day - 1 for day in kept]), [part.days.index(day) for day in kept]

    def pack(groups: RowGroups, group: int) -> PackedRecords:
        table = groups.read(group)
        counts = np.stack([numbers(table[day_column(day)]) for day in part.days], axis=1)
        desktop = _spread(numbers(table["desktop"]), counts)
        busy, by_day = busy_desktop(part.days, part.days, single_array(table["desktop_by_day"]))
        desktop[busy] = by_day
        page_ids = numbers(table["page_id"].fill_null(0))
        titles = table["title"]
        if part.is_outdated and part.info.row_groups[group][1]:
            titles = format_1.titles_kept_with_id(titles)
        return pack_stored_rows(page_ids, titles, columns, counts[:, places], desktop[:, places])

    for records in part.map_row_groups(pack, threads) if kept else ():
        writer.add(records)


def _spread(desktop: Array, counts: Array) -> Array:
    """Share each row's desktop views out over its days, in proportion to its views and in whole numbers."""
    running = counts.cumsum(axis=1, dtype=np.int64)
    shared = np.floor(running * (desktop / running[:, -1].clip(min=1))[:, None] + 0.5)
    return np.minimum(np.diff(shared, prepend=0), counts).astype(np.uint32)


def _merged_info(parts: list[ViewFile], days: list[date], sources: dict[date, ViewFile]) -> ViewFileInfo:
    inputs = [entry for part in parts for entry in part.info.inputs]
    return replace(
        parts[0].info,
        first_day=str(days[0]),
        inputs=[entry for number, entry in enumerate(inputs) if entry not in inputs[:number]],
        totals={
            method: [sources[d].info.totals[method][sources[d].days.index(d)] if d in sources else 0 for d in days]
            for method in parts[0].info.totals
        },
        lines=sum(part.info.lines for part in parts),
        faults=_summed_faults(parts),
        outdated_days=[str(day) for day in days if day in sources and day in sources[day].outdated_days],
    )


def _summed_faults(parts: list[ViewFile]) -> dict[str, Any]:
    """Add up the counts of faulty lines. Other entries, such as examples, come from the first part."""
    counts: Counter[str] = Counter()
    others: dict[str, Any] = {}
    for part in parts:
        counts.update({name: value for name, value in part.info.faults.items() if isinstance(value, int)})
        others = part.info.faults | others
    return others | counts
