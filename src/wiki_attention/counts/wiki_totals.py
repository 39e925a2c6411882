"""The whole wiki's views, by device."""

from datetime import date

import numpy as np
import pyarrow as pa

from wiki_attention.counts.periods import Periods
from wiki_attention.counts.wiki import Coverage

_METHODS = ("desktop", "mobile-web", "mobile-app")


def wiki_totals(coverage: Coverage, days: list[date], by: str) -> pa.Table:
    """Sum all views, of articles or not, by period. Methods that the config's `access` leaves out are empty."""
    periods = Periods(coverage, days, by)
    sums = {method: periods.sum(np.array(coverage.method_totals(days, method))) for method in _METHODS}
    views, missing = periods.sum(np.array(list(map(coverage.total, days)))), periods.is_missing
    return pa.table(
        {
            "period": periods.labels,
            "views": pa.array(views, mask=missing),
            "status": periods.statuses,
            **{
                method.replace("-", "_"): pa.array(counts, mask=missing | (method not in (coverage.access or _METHODS)))
                for method, counts in sums.items()
            },
            "desktop_share": pa.array(sums["desktop"] / views.clip(min=1), mask=missing | bool(coverage.access)),
        }
    )
