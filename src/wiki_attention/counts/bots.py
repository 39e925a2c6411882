"""The one rule for traffic that passes for readers but probably is not.

People use both desktops and phones, and programs use one. A page's day is judged by those of its stored rows that had
BUSY_VIEWS on that day, since only for them is the split always known. The page is flagged over some days if at least
half of its views came on one-sided ones.

A burst also has a shape to go by. Readers come for sudden news at once and lose interest slowly. A program stops dead,
or does not stop.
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

_SUDDEN = 10  # Times the baseline, on one of a burst's first two days.
_LEAST_AFTERGLOW = 0.01  # The excess of the week after a burst, over that of its peak. That of news is about 0.5.
_NATIONAL_NEWS = 10**6  # Views on a day. A smaller burst can be real and leave no trace, as a link for one day does.
_LEVEL = 2 / 3  # Of a burst's peak, for it not to have faded.
FLASH_FLAG = "likely bot: views leapt and were gone at once, and no other page moved with them"
STEP_FLAG = "likely bot: views leapt and stayed level for weeks, and no other page moved with them"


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


def are_flashes(views: Array, normal: Array) -> Array:
    """Tell which huge bursts leave no trace. Both arrays are by day of the burst and page; a missing day has NaN views.

    The week after begins on the second day after the last high one, since a day's news can run over midnight.
    """
    # Earlier news may have raised the baseline, which would hide a trace.
    excess = views - np.fmin(normal[:7].mean(axis=0), _weekly(views)[-1])
    peak, days = np.fmax.reduce(excess[:7]), np.arange(len(views))[:, None]
    after = days - ((excess[:7] >= peak / 2) * days[:7]).max(axis=0)
    afterglow = np.where((after >= 2) & (after < 9), excess, 0).sum(axis=0)
    return _are_sudden(views, normal) & (peak >= _NATIONAL_NEWS) & (afterglow < _LEAST_AFTERGLOW * peak)


def are_steps(views: Array, normal: Array) -> Array:
    """Tell which bursts last to the end of those arrays and either stay level or, after a sudden start, never fade."""
    excess = views - normal
    weeks = np.vstack([excess[:3].max(axis=0), _weekly(excess)])
    is_level = 2 * (excess >= _LEVEL * np.fmax.reduce(excess)).sum(axis=0) >= len(excess)
    never_fades = (weeks >= _LEVEL * np.maximum.accumulate(weeks)).all(axis=0)
    return (is_level | never_fades & _are_sudden(views, normal)) & (weeks[-1] >= normal.max(axis=0))


def _are_sudden(views: Array, normal: Array) -> Array:
    return np.logical_or(*(views[:2] >= _SUDDEN * normal[:2]))


def _weekly(values: Array) -> Array:
    """Give each week's median."""
    return np.sort(values.reshape(-1, 7, values.shape[1]), axis=1)[:, 3]
