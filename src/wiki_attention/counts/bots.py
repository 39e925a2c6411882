"""Traffic that passes for readers but probably is not. People use both desktops and phones; programs use one."""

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
    """The wiki's views by access method, for the methods that the store keeps."""
    totals: Counter[str] = Counter()
    for file in store.files_for([day]):
        for method in file.info.access or file.info.totals:
            totals[method] += file.info.totals[method][(day - file.days[0]).days]
    return totals


def has_both_devices(store: ViewStore, days: Sequence[date]) -> Array:
    """For each day, whether a page could have had views of both kinds. Early files count desktops only."""
    totals = [access_totals(store, day) for day in days]
    return np.array([0 < total["desktop"] < total.total() for total in totals], np.bool_)


def one_sided_views(views: Array, desktop: Array, both_devices: Array) -> tuple[Array, Array]:
    """Each page's views on its busy days that were nearly all desktop, and nearly all mobile.

    `views` and `desktop` are by page and day.
    """
    judged = np.where((views >= BUSY_VIEWS) & both_devices, views, 0).astype(np.int64)
    return (
        (judged * (desktop > _DESKTOP_LIMIT * views)).sum(axis=1),
        (judged * (desktop < (1 - _MOBILE_LIMIT) * views)).sum(axis=1),
    )


def bot_flags(views: Array, all_desktop: Array, all_mobile: Array) -> list[str | None]:
    """For each page, why it looks like bot traffic, or None."""

    def reason(total: int, *suspect: int) -> str | None:
        if not total or max(suspect) < _LEAST_SUSPECT_SHARE * total:
            return None
        device, limit = ("desktop", _DESKTOP_LIMIT) if suspect[0] >= suspect[1] else ("mobile", _MOBILE_LIMIT)
        return f"likely bot: {max(suspect) / total:.0%} of views came on days over {limit:.0%} {device}"

    return list(map(reason, views.tolist(), all_desktop.tolist(), all_mobile.tolist()))
