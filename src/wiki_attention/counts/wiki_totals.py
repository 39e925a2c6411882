"""The whole wiki's views, by device."""

from datetime import date
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from wiki_attention.counts.bots import access_totals
from wiki_attention.counts.periods import Periods
from wiki_attention.store.views import ViewStore

if TYPE_CHECKING:
    from wiki_attention.counts.online.loaded_days import LoadedDays

_METHODS = ("desktop", "mobile-web", "mobile-app")


def wiki_totals(store: "ViewStore | LoadedDays", days: list[date], by: str) -> pa.Table:
    """Sum all views, of articles or not, by period. Methods that the config's `access` leaves out are empty."""
    periods = Periods(store, days, by)
    totals = [access_totals(store, day) for day in days] if isinstance(store, ViewStore) else store.access_totals(days)
    sums = {method: periods.sum(np.array([total[method] for total in totals])) for method in _METHODS}
    views, missing = periods.sum(np.array([total.total() for total in totals])), periods.is_missing
    return pa.table(
        {
            "period": periods.labels,
            "views": pa.array(views, mask=missing),
            "status": periods.statuses,
            **{
                method.replace("-", "_"): pa.array(counts, mask=missing | (method not in (store.access or _METHODS)))
                for method, counts in sums.items()
            },
            "desktop_share": pa.array(sums["desktop"] / views.clip(min=1), mask=missing | bool(store.access)),
        }
    )
