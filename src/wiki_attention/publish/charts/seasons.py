"""The picture of `seasons`: each page's typical year, over its single years."""

from typing import Any

import numpy as np

from wiki_attention.base.errors import UsageError
from wiki_attention.base.wording import counted, long_date
from wiki_attention.publish.charts.lines import MOST_PANELS, Line, Panel, line_page
from wiki_attention.publish.charts.page import CROWD, Page
from wiki_attention.publish.charts.ranked import RISE, RowChart
from wiki_attention.publish.charts.scales import Scales, in_common_year
from wiki_attention.publish.charts.text import factor

_WEEKS = in_common_year(np.datetime64("2001-01-04") + 7 * np.arange(52))  # Their middles.
_LEADING = 12  # The panels of a ranking that is too long to be drawn whole.


class SeasonChart(RowChart):
    def seasons(self) -> Page:
        profiles = sorted(self._record["profiles"], key=lambda profile: -profile["strength"])
        panels = [Panel(self._row_name(each, "name"), _lines(each), remarks=_measures(each)) for each in profiles]
        if not panels:
            raise UsageError("nothing has two years of views, so there is no chart to draw")
        panels = panels[:_LEADING] if len(panels) > MOST_PANELS else panels
        if len(panels) < len(self._table):
            self._remarks.append(f"The {len(panels)} most seasonal of {len(self._table):,} are shown.")
        self._remarks.append("Strength is 1 if all years are alike. Amplitude is the peak over the trough.")
        self._remarks += ["Each panel has its own scale."] * (len(panels) > 1)
        if control := self._asked["control"]:
            whose = "the whole wiki" if control.casefold() == "wiki" else f"“{self._theme(control)}”"
            self._remarks.append(f"The swings of {whose} are taken out.")
        subject = counted(len(panels), "theme" if self._asked["by_theme"] else "article")
        title = f"The course of the year for {f'“{panels[0].name}”' if len(panels) == 1 else subject}"
        sheet = self._sheet(title + self._within, "Weekly views as a multiple of their trend, logarithmic scale")
        key_lines = [panels[0].lines[0], Line("Single years", CROWD, _WEEKS, np.ones(len(_WEEKS)))]
        return line_page(sheet, panels, Scales(factor, log=True, is_year=True), key_lines)


def _lines(profile: dict[str, Any]) -> list[Line]:
    years = (Line(None, CROWD, _WEEKS, np.array(factors, float)) for factors in profile["years"].values())
    return [Line("Typical year", RISE, _WEEKS, np.array(profile["typical"], float), width=1.6), *years]


def _measures(profile: dict[str, Any]) -> list[str]:
    peak = long_date(f"2000-{profile['peak']}").removesuffix(" 2000")
    return [f"Strength {profile['strength']:.2f}, amplitude {factor(profile['amplitude'])}", f"Peak on {peak}"]
