"""The days that stand for the two periods of a comparison."""

import math
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

from wiki_attention.base.dates import describe_days
from wiki_attention.base.errors import UsageError
from wiki_attention.base.wording import counted, date_span
from wiki_attention.counts.days import require_days
from wiki_attention.counts.wiki import Wiki
from wiki_attention.statistics.effects import LEAST_WEEKS

YEAR = timedelta(weeks=52)


def year_before(days: list[date]) -> list[date]:
    return [day - YEAR for day in days]


@dataclass(frozen=True)
class Windows:
    """Two periods as they were asked for, and the complete days that stand for them."""

    wiki: Wiki
    earlier_asked: list[date]
    recent_asked: list[date]
    is_paired: bool  # The earlier days are the recent ones, 52 weeks before.
    by_year: bool  # Each day is set against the one 52 weeks before it.
    by_week: bool  # Only whole weeks count, running away from the boundary in both directions.

    @classmethod
    def of(
        cls, wiki: Wiki, days: list[date], later: list[date] | None, *, controlled: bool, by_year: bool, trend: bool
    ) -> "Windows":
        """Order two periods, or pair a lone one with the year before. Those that would mislead are refused."""
        if later is None and (by_year or trend):
            what = "a trend" if trend else "a control of `year`"
            raise UsageError(f"{what} needs two periods: one before the change, and one after it")
        earlier, recent = (year_before(days), days) if later is None else sorted([days, later])
        if (controlled or trend) and earlier[-1] >= recent[0]:
            raise UsageError(f"{'for a trend' if trend else 'against a control'}, the two periods must not overlap")
        if by_year and not set(earlier).isdisjoint(year_before(recent)):
            raise UsageError(
                "the earlier period holds days that are 52 weeks before the later one, so they would be their own "
                "control. Take periods within one year, or another control."
            )
        return cls(wiki, earlier, recent, later is None, by_year, trend)

    @cached_property
    def days(self) -> list[list[date]]:
        """The earlier days that count, and the recent ones."""
        if self.is_paired:
            paired = _with_partners(self.wiki, self.recent_asked)
            return [year_before(paired), paired]
        usable = _with_partners if self.by_year else require_days
        earlier, recent = usable(self.wiki, self.earlier_asked), usable(self.wiki, self.recent_asked)
        if not self.by_week:
            return [earlier, recent]
        return [_whole_weeks(self.earlier_asked[::-1], earlier), _whole_weeks(self.recent_asked, recent)]

    @property
    def earlier(self) -> list[date]:
        return self.days[0]

    @property
    def recent(self) -> list[date]:
        return self.days[1]

    @property
    def touched(self) -> set[date]:
        """All the days that the comparison bears on, missing ones included."""
        asked = [*self.earlier_asked, *self.recent_asked]
        return {*asked, *(year_before(asked) if self.by_year else ())}

    @property
    def spans(self) -> list[str]:
        """Each period in the words of a paper."""
        return [f"{date_span(days[0], days[-1])} ({counted(len(days), 'day')})" for days in self.days]

    def placebo(self) -> "Windows":
        """Move both periods back by whole weeks, until the recent one ends within the real earlier one."""
        shift = timedelta(weeks=math.ceil((self.recent_asked[-1] - self.earlier_asked[-1]).days / 7))
        earlier, recent = ([day - shift for day in days] for days in (self.earlier_asked, self.recent_asked))
        moved = replace(self, earlier_asked=earlier, recent_asked=recent)
        try:
            if any(2 * len(own) < len(real) for own, real in zip(moved.days, self.days, strict=True)):
                raise UsageError("under half of its days are complete")
        except UsageError as error:
            raise UsageError(f"the placebo needs counts from {min(moved.touched)} on, but {error}") from None
        return moved


def _with_partners(wiki: Wiki, days: list[date]) -> list[date]:
    """Keep the days that are complete both then and 52 weeks earlier."""
    earlier = set(require_days(wiki, year_before(days)))
    stored = require_days(wiki, days)
    recent = [day for day in stored if day - YEAR in earlier]
    if not recent:
        raise UsageError(f"no day of {describe_days(days)} is complete both then and 52 weeks earlier")
    if 2 * len(recent) < len(stored):
        raise UsageError(
            f"only {len(recent):,} of these {len(stored):,} days have a complete day 52 weeks earlier, too few to "
            f"stand for the period. Read the year before, or compare {recent[0]}..{recent[-1]}."
        )
    return recent


def _whole_weeks(asked: list[date], usable: list[date]) -> list[date]:
    """Cut `asked` into weeks from its first item on, and keep the days of those that are usable throughout."""
    weeks = [asked[first : first + 7] for first in range(0, len(asked) - 6, 7)]
    weeks = list(filter(set(usable).issuperset, weeks))
    if len(weeks) < LEAST_WEEKS:
        raise UsageError(
            f"a trend needs {LEAST_WEEKS} weeks of complete days in each period, and {describe_days(sorted(asked))} "
            f"has {len(weeks)}"
        )
    return sorted(day for week in weeks for day in week)
