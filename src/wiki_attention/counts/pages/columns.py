"""The columns that answers about chosen pages share."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.counts.pages.request import ChosenPages
from wiki_attention.counts.pages.selection import FAULTS
from wiki_attention.store.views import DayStatus

STATUSES = [*(status.value for status in DayStatus), *FAULTS]


def page_columns(chosen: ChosenPages, times: int, *, details: bool) -> dict[str, pa.Array]:
    """`group`, if any page has one, and with `details` what each title was found to be."""
    selection, groups = chosen.selection, [entry.group for entry in chosen.entries]
    columns = {"group": repeated(groups, times)} if any(groups) else {}
    if not details:
        return columns
    page_ids = selection.page_ids.astype(np.int64).repeat(times)
    return columns | {
        "page": repeated(selection.pages, times),
        "page_id": pa.array(page_ids, mask=page_ids == 0),
        "wikidata": repeated([f"Q{item}" if item else None for item in selection.wikidata.tolist()], times),
        "suggestion": repeated([chosen.suggested.get(title) for title in selection.titles], times),
    }


def has_fault(faults: Sequence[str | None]) -> Array:
    """As a column, to set against a row of periods."""
    return np.array([fault is not None for fault in faults])[:, None]


def repeated(texts: Sequence[str | None], times: int) -> pa.Array:
    """Dictionary-encoded, since a panel may have a hundred million rows."""
    encoded = pa.array(texts, pa.string()).dictionary_encode()
    codes = numbers(encoded.indices.fill_null(-1)).repeat(times)
    return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), encoded.dictionary, safe=False)


def status_column(faults: Sequence[str | None], statuses: Sequence[str] | Array) -> pa.Array:
    """A title's fault, else its period's status. `statuses` is by period, or by title and period."""
    named = np.asarray(statuses)
    of_periods = np.select([named == status for status in STATUSES], np.arange(len(STATUSES), dtype=np.int8))
    of_titles = np.array([STATUSES.index(fault) if fault else 0 for fault in faults], np.int8)[:, None]
    return pa.DictionaryArray.from_arrays(np.where(of_titles, of_titles, of_periods).ravel(), pa.array(STATUSES))


def floats(values: Array, absent: Array) -> pa.Array:
    return pa.array(values.ravel(), mask=(absent | np.isnan(values)).ravel())


def views_per_million(views: Array, totals: Array, absent: Array) -> pa.Array:
    return floats(views * 1e6 / totals.clip(min=1), absent)
