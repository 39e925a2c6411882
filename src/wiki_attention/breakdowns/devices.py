"""Pages' views on desktops and on mobile devices."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.breakdowns.breakdown import Breakdown, UnavailableError, parts_table
from wiki_attention.counts.page_counts import PageCounts
from wiki_attention.counts.wiki import Wiki, wiki_split
from wiki_attention.store.view_file import BUSY_VIEWS

_DEVICES = ("desktop", "mobile")
_CAVEAT = "Mobile views are those of the mobile site and the apps."
_UNKNOWN = (
    "The device of some views is not known. A store has it for whole months, for days from daily files, and for titles "
    f"with {BUSY_VIEWS} views on a day of the month. Online, a page's least read redirects are not split."
)
_NO_MOBILE = "The source has no mobile views on some of these days, so those have no row for them."


def page_devices(wiki: Wiki, counts: PageCounts, days: Sequence[date], firsts: Array) -> Breakdown:
    """Give `desktop` and `mobile` for each run of days that starts at one of the positions `firsts`."""
    if (access := wiki.views.access) and ("desktop" not in access or len(access) == 1):
        raise UnavailableError("`pageviews.access` in the config keeps the views of one kind of device only")
    known, desktop = counts.devices_by_period(days, firsts)
    totals = np.add.reduceat(counts.views(days), firsts, axis=1)
    of_wiki = wiki_split(wiki.views, days)
    has_mobile = of_wiki[0] > of_wiki[1]
    has_row = np.array([(known > 0) | (totals == 0)] * 2)
    has_row[1] &= np.logical_or.reduceat(has_mobile, firsts)
    devices, pages, runs = np.nonzero(has_row)
    views = np.array([desktop, known - desktop])[has_row]
    table = parts_table(pages, pa.array(days).take(firsts[runs]), pa.array(_DEVICES).take(devices), views)
    return Breakdown(
        table, [_CAVEAT, *[_UNKNOWN] * bool((known < totals).any()), *[_NO_MOBILE] * (not has_mobile.all())]
    )
