"""Days rolled up into weeks, months or years."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, run_starts
from wiki_attention.counts.wiki import Coverage
from wiki_attention.store.views import DayStatus

STEPS = ("day", "week", "month", "year")

_A_MONDAY = np.datetime64("1970-01-05")


class Periods:
    """The periods that some days, in order, fall in. A week runs from Monday, and is named by it."""

    def __init__(self, coverage: Coverage, days: Sequence[date], step: str) -> None:
        starts, lengths = _starts_and_lengths(np.array(days, "datetime64[D]"), step)
        self.starts = np.unique(starts).astype("datetime64[D]")  # Each period's first day, within the range or not.
        self.firsts = run_starts(starts)  # Each period's first position among the days.
        self.of_day = np.searchsorted(self.firsts, np.arange(len(days)), "right") - 1
        named = starts[self.firsts]
        self.labels = pa.array(named if step in ("day", "week") else named.astype(str).tolist())
        statuses = [coverage.status(day) for day in days]
        self.counted = np.array([status != DayStatus.MISSING for status in statuses])  # By day.
        complete = self.sum(np.array([status == DayStatus.COMPLETE for status in statuses]))
        self.is_missing, self.is_complete = self.sum(self.counted) == 0, complete == lengths[self.firsts]

    def sum_from(self, days: Array, by_day: Array) -> Array:
        """Sum `by_day` by period once for each of `days`, which are positions, leaving out the days before it."""
        before = np.append(0, (by_day.astype(np.int64) * self.counted).cumsum())
        edges = np.maximum(np.append(self.firsts, len(by_day)), days.clip(0, len(by_day))[:, None])
        return np.diff(before[edges], axis=1)

    def __len__(self) -> int:
        return len(self.firsts)

    def sum(self, by_day: Array) -> Array:
        """Sum by period. Missing days add nothing."""
        return np.add.reduceat(by_day.astype(np.int64) * self.counted, self.firsts)

    @property
    def statuses(self) -> list[str]:
        """Give each period's status. One that the range cuts is partial too."""
        choices = [DayStatus.COMPLETE.value, DayStatus.MISSING.value]
        return np.select([self.is_complete, self.is_missing], choices, DayStatus.PARTIAL.value).tolist()


def _starts_and_lengths(days: Array, step: str) -> tuple[Array, Array]:
    if step == "week":
        return days - (days - _A_MONDAY).astype(np.int64) % 7, np.full(len(days), 7)
    starts = days.astype(f"datetime64[{step[0].upper()}]")
    return starts, ((starts + 1).astype(days.dtype) - starts.astype(days.dtype)).astype(np.int64)
