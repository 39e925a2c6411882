"""The bursts of a store's articles. Each month's are found once and cached, so stories read no view file."""

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, offsets_of
from wiki_attention.base.dates import months_between
from wiki_attention.fold.windows import Window, read_windows
from wiki_attention.statistics.baselines import REACH
from wiki_attention.stories.bursts import CLIMB_DAYS, LONGEST_DAYS, Bursts, find_bursts
from wiki_attention.stories.partners import NO_PAGE, Kinship
from wiki_attention.workspace import Workspace

_LEAD_DAYS = REACH + CLIMB_DAYS

# The fields of `bursts.Bursts`, with article numbers for pages. Both lists have 0 on days that are not complete.
_SCHEMA = pa.schema(
    {
        "start": pa.date32(),
        **dict.fromkeys(("article", "partner"), pa.int32()),
        **dict.fromkeys(("is_new", "jumps"), pa.bool_()),
        "spread": pa.float64(),
        **dict.fromkeys(("views", "baseline"), pa.list_(pa.float64())),
    }
)


def read_bursts(workspace: Workspace) -> pa.Table:
    """Give the bursts of all stored months in order of their first day, finding those that are not cached."""
    months = filter(workspace.views.days_of, months_between(workspace.views.days[0], workspace.views.days[-1]))
    windows = (Window(month, _LEAD_DAYS, LONGEST_DAYS) for month in months)
    entries = {
        each: workspace.cache.entry("bursts", workspace.label(each.month), each.inputs(workspace)) for each in windows
    }
    if due := [window for window, entry in entries.items() if not entry.find()]:
        kinship = Kinship(workspace.snapshot)
        with workspace.reporter.task("Finding stories", len(due)) as advance:
            for window, read in zip(due, read_windows(workspace, due), strict=True):
                entries[window].save(_burst_table(kinship, window, *read))
                advance(1)
    return pa.concat_tables([_SCHEMA.empty_table(), *(entry.table() for entry in entries.values())])


def _burst_table(kinship: Kinship, window: Window, articles: Array, views: Array, wiki_views: Array) -> pa.Table:
    """Find the bursts that begin in a window's month."""
    days = range(window.rows[0], window.rows[-1] + 1)
    found = list(find_bursts(views, wiki_views, days, lambda at: kinship.among(articles[at])))
    if not found:
        return _SCHEMA.empty_table()
    bursts = Bursts(*map(np.concatenate, zip(*found, strict=True)))
    offsets, inside = offsets_of(bursts.lengths), np.arange(LONGEST_DAYS) < bursts.lengths[:, None]
    columns = [
        np.datetime64(window.first) + bursts.days,
        articles[bursts.pages],
        np.where(bursts.partners == NO_PAGE, NO_PAGE, articles[bursts.partners]),
        bursts.is_new,
        bursts.jumps,
        bursts.spreads,
        *(pa.ListArray.from_arrays(offsets, curves[inside]) for curves in (bursts.views, bursts.baselines)),
    ]
    return pa.table(columns, schema=_SCHEMA)
