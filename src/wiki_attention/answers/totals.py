"""`totals`: how much the whole wiki was read, and on which devices."""

import pyarrow as pa

from wiki_attention.base.arguments import Names
from wiki_attention.base.dates import DateLike
from wiki_attention.counts.days import furthest_day, range_days, report_caveats
from wiki_attention.counts.editions import open_editions, with_project
from wiki_attention.counts.pages.columns import stacked
from wiki_attention.counts.wiki_totals import wiki_totals
from wiki_attention.workspace import Workspace


def totals(
    workspace: Workspace,
    start: DateLike | None,
    end: DateLike | None,
    *,
    by: str,
    online: bool = False,
    languages: Names | None = (),
) -> pa.Table:
    """Answer `Project.totals`."""
    tables = []
    with open_editions(workspace, online, languages) as editions:
        for source, project in editions.wikis(furthest_day(end)):
            days = range_days(source, start, end)
            report_caveats(source, days, partial=True)
            tables.append(with_project(wiki_totals(source.views, days, by), project))
    return stacked(tables)
