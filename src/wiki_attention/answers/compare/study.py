"""The effect of an event on each theme or group: against a control, as a change of trend, or both."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from wiki_attention.answers.compare.subjects import Groups, Themes, Views, levels, ratio
from wiki_attention.answers.compare.windows import Windows, year_before
from wiki_attention.base.arrays import Array
from wiki_attention.counts.columns import finite, plotted
from wiki_attention.statistics import effects
from wiki_attention.statistics.effects import Estimate, PeriodViews
from wiki_attention.statistics.intervals import LEVEL


class Study:
    """A comparison of `subjects`. `control` names one of them, unless `windows` has the year before for that."""

    def __init__(self, subjects: Themes | Groups, windows: Windows, control: str | None) -> None:
        self.subjects, self.windows, self.control = subjects, windows, control
        self.periods = [*windows.days, *(map(year_before, windows.days) if windows.by_year else ())]
        self.ordinals = [np.array([day.toordinal() for day in days]) for days in windows.days]
        self.boundary = windows.recent_asked[0]

    @cached_property
    def views(self) -> Views:
        """Of the two periods, and then of any in the year before."""
        return self.subjects.read(self.periods)

    def columns(self) -> dict[str, pa.Array]:
        """Give the control's ratio, and the effect and any trend with their intervals."""
        columns = {"control_ratio": ratio(*levels(self._controls)[::-1])} if self._against else {}
        return columns | self._estimates(("effect", "low", "high"), ("trend", "trend_low", "trend_high"))

    def placebo_columns(self) -> dict[str, pa.Array]:
        names = [(name, f"{name}_low", f"{name}_high") for name in ("placebo", "placebo_trend")]
        return self._estimates(*names)

    @property
    def note(self) -> str:
        if not self.windows.by_week:
            return (
                f"`effect` is `ratio` over that of {self._against}, so 1 is none; "
                f"`low` to `high` is its {LEVEL:.0%} interval."
            )
        return (
            f"`effect` is the step on {self.boundary} and `trend` the change of slope a year, as factors"
            f"{f' against {self._against}' * bool(self._against)}, so 1 is none. Each has its {LEVEL:.0%} interval."
        )

    @property
    def method(self) -> list[str]:
        if not self.windows.by_week:
            return [
                "The effect is a difference in differences on a log scale: that ratio, divided by the same ratio for "
                f"{self._against}.",
            ]
        return [
            "As an interrupted time series, a least-squares line was fitted in each period to the log of weekly views"
            f"{f' over those of {self._against}' * bool(self._against)}. Only weeks of seven complete days were used, "
            "and one without views counted as having half a view.",
            "The effect is the step between the two lines at the start of the later period, and the trend is the "
            "change in their slope, as a factor a year.",
        ]

    def weeks(self) -> list[dict[str, Any]]:
        """Give what a figure of the trend needs, as `compare` describes it."""
        views, controls = _by_week(self.views[:2]), _by_week(self._controls) if self._against else None
        first_days = [day for days in self.windows.days for day in days[::7]]
        return [
            {
                "name": name,
                "project": self.windows.wiki.project,
                "first_days": first_days,
                "views": plotted(views[:, at]),
                "control": None if controls is None else plotted(controls[:, at]),
                "observed": plotted(views[:, at] / (1 if controls is None else controls[:, at])),
                "fitted": plotted(self._interruption.fitted[:, at]),
                "expected": plotted(self._interruption.expected[:, at]),
            }
            for at, name in enumerate(self.subjects.names)
            if name != self.control and np.isfinite(self._interruption.step.factor[at])
        ]

    @property
    def _against(self) -> str:
        return f"“{self.control}”" if self.control else "the same weekdays 52 weeks earlier" * self.windows.by_year

    @cached_property
    def _controls(self) -> Views:
        if self.control:
            return [[own[self.subjects.names.index(self.control)]] * len(own) for own in self.views]
        return self.views[2:] or [[], []]

    @property
    def _period_views(self) -> list[PeriodViews]:
        return list(map(PeriodViews, self.views, self._controls, self.ordinals))

    @cached_property
    def _interruption(self) -> effects.Interruption:
        earlier, recent = self._period_views
        return effects.interruption(earlier, recent, self.boundary.toordinal())

    def _estimates(self, *names: tuple[str, str, str]) -> dict[str, pa.Array]:
        """Give the effect's three columns, and any trend's. The control has none."""
        found: list[Estimate] = (
            [self._interruption.step, self._interruption.trend]
            if self.windows.by_week
            else [effects.difference_in_differences(*self._period_views)]
        )
        is_control = np.array([name == self.control for name in self.subjects.names])
        return {
            name: finite(np.where(is_control, np.nan, values))
            for own, estimate in zip(names, found, strict=False)
            for name, values in zip(own, estimate, strict=True)
        }


def _by_week(views: Views) -> Array:
    """Give the views a day by week and series, through both periods."""
    return np.exp(np.vstack(list(map(effects.weekly_levels, views))))
