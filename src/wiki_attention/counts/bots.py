"""The one rule for traffic that passes for readers but probably is not.

People use both desktops and phones, and programs use one. A page's day is judged by those of its stored rows that had
BUSY_VIEWS on that day, since only for them is the split always known. The page is flagged over some days if at least
half of its views came on one-sided ones.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import date

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.store.view_file import BUSY_VIEWS
from wiki_attention.store.views import ViewStore

_DESKTOP_LIMIT, _MOBILE_LIMIT = 0.9, 0.95
_LEAST_SUSPECT_SHARE = 0.5


def access_totals(store: ViewStore, day: date) -> Counter[str]:
    """Give the wiki's views by access method, for the methods that the store keeps."""
    totals: Counter[str] = Counter()
    for file in store.files_for([day]):
        for method in file.info.access or file.info.totals:
            totals[method] += file.info.totals[method][(day - file.days[0]).days]
    return totals


def has_both_devices(store: ViewStore, days: Sequence[date]) -> Array:
    """Tell for each day whether a page could have had views of both kinds. Early files count desktops only."""
    totals = [access_totals(store, day) for day in days]
    return np.array([0 < total["desktop"] < total.total() for total in totals], np.bool_)


def judged(views: Array, desktop: Array) -> tuple[Array, Array]:
    """Keep the views, and those on desktops, that the rule goes by. Both are by stored row and day."""
    is_busy = views >= BUSY_VIEWS
    return views * is_busy, desktop * is_busy


def one_sided_views(views: Array, desktop: Array, both_devices: Array) -> tuple[Array, Array]:
    """Give the views of the days that were nearly all desktop, and of those that were nearly all mobile.

    All are by page and day. `views` and `desktop` are the sums of what `judged` keeps of each page's rows.
    """
    views = np.where((views >= BUSY_VIEWS) & both_devices, views, 0).astype(np.int64)
    return views * (desktop > _DESKTOP_LIMIT * views), views * (desktop < (1 - _MOBILE_LIMIT) * views)


def bot_flags(views: Array, all_desktop: Array, all_mobile: Array) -> list[str | None]:
    """Say for each page why it looks like bot traffic, or give None. The arguments are sums over the same days."""

    def reason(total: int, *suspect: int) -> str | None:
        if not total or max(suspect) < _LEAST_SUSPECT_SHARE * total:
            return None
        device, limit = ("desktop", _DESKTOP_LIMIT) if suspect[0] >= suspect[1] else ("mobile", _MOBILE_LIMIT)
        return f"likely bot: {max(suspect) / total:.0%} of views came on days over {limit:.0%} {device}"

    return list(map(reason, views.tolist(), all_desktop.tolist(), all_mobile.tolist()))
