"""`totals`: how much the whole wiki was read, and on which devices."""

import pyarrow as pa

from wiki_attention.base.dates import DateLike
from wiki_attention.counts.days import range_days, report_caveats
from wiki_attention.counts.wiki_totals import wiki_totals
from wiki_attention.workspace import Workspace


def totals(workspace: Workspace, start: DateLike | None, end: DateLike | None, *, by: str) -> pa.Table:
    """Answer `Project.totals`."""
    days = range_days(workspace, start, end)
    report_caveats(workspace, days, partial=True)
    return wiki_totals(workspace.views, days, by)
