"""The page and day that are asked about, among all of the page's days."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from wiki_attention.base.errors import UsageError
from wiki_attention.counts.days import require_days
from wiki_attention.counts.pages import Pages
from wiki_attention.counts.periods import Periods
from wiki_attention.counts.wiki import Wiki
from wiki_attention.statistics.baselines import Residuals, residuals_method
from wiki_attention.statistics.rises import RISE_METHOD, has_risen
from wiki_attention.themes.seeds import did_you_mean

METHOD = f"{residuals_method()} {RISE_METHOD}"

# A day is part of a rise only with this share of its excess, so that a slight swell before does not pass for its start.
_LEAST_SHARE = 0.2


class NoPageError(UsageError):
    """The title that was asked about has no page."""


class Spike:
    """A page on one day: the only one of `days`, or the one among them with most views above its baseline.

    The arrays go by the wiki's `days`. They are NaN where there is no count, and before the page was made.
    """

    def __init__(self, wiki: Wiki, title: str, days: Sequence[date]) -> None:
        self.wiki, self.chosen = wiki, wiki.choose(Pages([title]))
        selection = self.chosen.selection
        if fault := selection.faults[0]:
            hint = did_you_mean(list(self.chosen.suggested.values()))
            raise NoPageError(f"{selection.titles[0]!r} is {wiki.finder.faults[fault]}{hint}")
        self.title, self.page_id = selection.pages[0] or selection.titles[0], int(selection.page_ids[0])
        self.counts, self.days = selection.counts, wiki.views.days
        periods = Periods(wiki.views, self.days, "day")
        places = np.flatnonzero(periods.counted)
        counted = [self.days[place] for place in places]
        self.views = np.full(len(self.days), np.nan)
        self.views[places] = self.counts.views(counted)[0]
        self.created: date = self.counts.creation_days(counted)[0].item()
        self.views[: max(0, self.place(self.created))] = np.nan
        residuals = Residuals.of(self.views[:, None], periods.is_complete, weekday=self.days[0].weekday())
        self.baseline, self.ratio, self.z = residuals.baseline[:, 0], residuals.ratio[:, 0], residuals.z[:, 0]
        self.rose = has_risen(residuals)[:, 0]
        self.day = days[0] if len(days) == 1 else self._largest(require_days(wiki, days, partial=True))
        self.at = self.place(self.day)

    def place(self, day: date) -> int:
        """Give a day's position in the arrays. It may lie outside them."""
        return (day - self.days[0]).days

    @property
    def is_counted(self) -> bool:
        """Whether the page has a count on the day."""
        return 0 <= self.at < len(self.days) and not np.isnan(self.views[self.at])

    @property
    def rise(self) -> tuple[int, int]:
        """The positions of the first and last day of the unbroken rise that holds the day."""
        excess = self.views - self.baseline
        quiet = np.flatnonzero(~(self.rose & (excess >= _LEAST_SHARE * excess[self.at])))
        before, after = quiet[quiet < self.at].max(initial=-1), quiet[quiet > self.at].min(initial=len(self.days))
        return int(before) + 1, int(after) - 1

    def _largest(self, days: Sequence[date]) -> date:
        """Find the day of most excess. All views of a new page are excess, but not those of the wiki's first days."""
        places = list(map(self.place, days))
        views, normal = self.views[places], self.baseline[places]
        typical = 0 if self.created > self.days[0] else np.median(np.nan_to_num(views))
        return days[int(np.nan_to_num(views - np.nan_to_num(normal, nan=typical), nan=-np.inf).argmax())]
