"""The columns that answers about chosen pages share."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.counts.pages import ChosenPages
from wiki_attention.counts.selection import FAULTS
from wiki_attention.store.views import DayStatus

NOT_CREATED = "not_created"
STATUSES = [*(status.value for status in DayStatus), NOT_CREATED, *FAULTS]


def page_columns(chosen: ChosenPages, times: int, *, details: bool) -> dict[str, pa.Array]:
    """Give the columns that describe each title, each `times` over: its edition, its group and its `details`."""
    selection, groups = chosen.selection, [entry.group for entry in chosen.entries]
    columns = {}
    if chosen.project:
        columns = {
            "project": repeated([chosen.project], len(groups) * times),
            "subject": repeated(chosen.subjects, times),
        }
    if any(groups):
        columns["group"] = repeated(groups, times)
    if not details:
        return columns
    page_ids = selection.page_ids.astype(np.int64).repeat(times)
    return columns | {
        "page": repeated(selection.pages, times),
        "page_id": pa.array(page_ids, mask=page_ids == 0),
        "wikidata": repeated([f"Q{item}" if item else None for item in selection.wikidata.tolist()], times),
        "suggestion": repeated([chosen.suggested.get(title) for title in selection.titles], times),
    }


def stacked(tables: Sequence[pa.Table]) -> pa.Table:
    """Join the tables of several editions into one."""
    if len(tables) == 1:
        return tables[0]
    return pa.concat_tables(tables, promote_options="default").unify_dictionaries().combine_chunks()


def has_fault(faults: Sequence[str | None]) -> Array:
    """Tell which titles have no page, as a column to set against a row of periods."""
    return np.array([fault is not None for fault in faults])[:, None]


def repeated(texts: Sequence[str | None], times: int) -> pa.Array:
    """Repeat each text. They are dictionary-encoded, since a panel may have a hundred million rows."""
    encoded = pa.array(texts, pa.string()).dictionary_encode()
    codes = numbers(encoded.indices.fill_null(-1)).repeat(times)
    return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), encoded.dictionary, safe=False)


def status_column(
    faults: Sequence[str | None], statuses: Sequence[str] | Array, overrides: dict[str, Array] | None = None
) -> pa.Array:
    """Give each title's fault, or else its periods' statuses, which are by period or by title and period.

    `overrides` marks the cells, by title and period, that have another status than their period.
    """
    named = np.asarray(statuses)
    of_periods = np.select([named == status for status in STATUSES], np.arange(len(STATUSES), dtype=np.int8))
    for status, cells in (overrides or {}).items():
        of_periods = np.where(cells, np.int8(STATUSES.index(status)), of_periods)
    of_titles = np.array([STATUSES.index(fault) if fault else 0 for fault in faults], np.int8)[:, None]
    return pa.DictionaryArray.from_arrays(np.where(of_titles, of_titles, of_periods).ravel(), pa.array(STATUSES))


def floats(values: Array, absent: Array) -> pa.Array:
    return pa.array(values.ravel(), mask=(absent | np.isnan(values)).ravel())


def finite(values: Array) -> pa.Array:
    return pa.array(values, mask=~np.isfinite(values))


def plotted(values: Array) -> list[float | None]:
    """Give numbers as a record holds them for a chart: to six figures, and None where there is none."""
    return [float(f"{value:.6g}") if np.isfinite(value) else None for value in values]


def views_per_million(views: Array, totals: Array, absent: Array) -> pa.Array:
    return floats(views * 1e6 / totals.clip(min=1), absent)
