"""The verdict on bots for every stored article and day. Each month's is given once, and cached."""

from collections.abc import Collection, Sequence
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import numbers
from wiki_attention.base.dates import Month
from wiki_attention.counts.wiki import wiki_split
from wiki_attention.fold.months import ArticleMonth
from wiki_attention.fold.windows import Window, WindowViews, chained_months
from wiki_attention.statistics.bots import Suspects, judge
from wiki_attention.statistics.shapes import DAYS_AFTER, DAYS_BEFORE, NO_SPELLS, Spells, find_spells
from wiki_attention.store.arrow_files import map_arrow, save_arrow
from wiki_attention.store.derived import Entry
from wiki_attention.workspace import Workspace

_SUSPECTS, _RUNNING = "suspects.arrow", "running.arrow"
_SCHEMA = pa.schema(zip(Suspects._fields, (pa.int32(), pa.int32(), pa.int64(), pa.int8(), pa.string()), strict=True))


def stored_suspects(workspace: Workspace, days: Sequence[date]) -> Suspects:
    """Give the suspect ones among some days of all articles."""
    entries = judged_months(workspace, set(map(Month.of, days)))
    table = pa.concat_tables([_SCHEMA.empty_table(), *(map_arrow(entry.require() / _SUSPECTS) for entry in entries)])
    is_wanted = np.isin(numbers(table["days"]), np.array(days, "datetime64[D]").astype(np.int32), kind="table")
    table = table if is_wanted.all() else table.filter(is_wanted)
    pages, dates, views, reasons = map(numbers, table.columns[:-1])
    return Suspects(pages, dates.astype("datetime64[D]"), views, reasons, table["titles"])


def judged_months(workspace: Workspace, months: Collection[Month]) -> list[Entry]:
    """Give the verdicts on those of the months that have views, in order. The ones not cached are given first.

    A step can last for a year, so each month takes over the running spells of the one before.
    """
    window = partial(Window, before=DAYS_BEFORE + 7, after=DAYS_AFTER)
    return chained_months(workspace, "suspects", window, months, "Looking for bots", partial(_judge, workspace))


def _running(entry: Entry) -> Spells:
    """Read the spells that run on after a month. Their pages are articles, and their starts ordinals."""
    return Spells(*(column.to_numpy() for column in map_arrow(entry.require() / _RUNNING).columns))


def _judge(workspace: Workspace, read: WindowViews, before: Entry | None, folder: Path) -> None:
    """Write a month's suspect days, and the spells that run on after it."""
    running = _running(before) if before else NO_SPELLS
    window, articles, views, wiki_views = read.including(workspace, running.pages)
    rows, origin, month = window.rows, window.first.toordinal(), ArticleMonth(workspace, window.month)
    new = find_spells(views, wiki_views, rows)
    both = running._replace(starts=running.starts - origin), new._replace(pages=articles[new.pages])
    spells = Spells(*map(np.append, *both))
    in_spells, runs_on = spells.suspect_views(views[:, articles.searchsorted(spells.pages)], rows)
    days, own = np.array(month.days, "datetime64[D]"), [day.day - 1 for day in month.days]
    found = judge(days, month.busy_titles(month.days), wiki_split(workspace.views, month.days), spells, in_spells[own])
    save_arrow(folder / _SUSPECTS, pa.table(list(found._replace(days=found.days.astype(np.int32))), schema=_SCHEMA))
    save_arrow(folder / _RUNNING, spells._replace(starts=spells.starts + origin).take(runs_on)._asdict())
