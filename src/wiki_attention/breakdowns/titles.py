"""Pages' views by the title that was asked for: the page's own, a redirect or a former title."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pyarrow as pa

from wiki_attention.breakdowns.breakdown import Breakdown, UnavailableError, parts_table
from wiki_attention.counts.page_counts import PageCounts
from wiki_attention.counts.wiki import Wiki
from wiki_attention.formats.hourly_codes import namespaces_of

_CAVEAT = "A view counts under the title that the reader asked for: the page's own, a redirect or a former title."


def page_titles(wiki: Wiki, counts: PageCounts, days: Sequence[date]) -> Breakdown:
    """Give a part for each title on each day on which it was read. `days` are in order, and not missing."""
    if not counts.page_ids.all():
        raise UnavailableError(
            "only a snapshot or --online tells a page's redirects; `wiki-attention snapshot` makes one"
        )
    titled = counts.by_title(days)
    rows, columns = np.nonzero(titled.views)
    titles = namespaces_of(wiki.project).capitalise(pa.array(titled.titles, pa.string()))
    table = parts_table(
        titled.pages[rows], pa.array(days).take(columns), titles.take(rows), titled.views[rows, columns]
    )
    return Breakdown(table, [_CAVEAT])
