"""One story, as it is shown: its pages, its name and its days."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from wiki_attention.base.arrays import Array

_LEAST_NAMING_SHARE = 1 / 3  # Of the largest page's excess.
_EDITION = r"^\d+(st|nd|rd|th|e|\.?[ªº])_"  # As in 83rd_Academy_Awards or 64e_Festival_de_Cannes.
_OPENING_SHARE = 0.12  # Of the excess of the story's peak day.


class StoryPage(NamedTuple):
    """A page's part in a story. The sums are over the days of its own bursts that lie within the dates asked for."""

    article: int
    page_id: int
    title: str
    description: str | None  # It may be empty.
    start: date
    end: date
    views: float
    baseline: float
    flag: str | None  # Why it looks like bot traffic.

    @property
    def excess(self) -> float:
        return self.views - self.baseline


@dataclass(frozen=True)
class Story:
    """`views` and `excess` are those within the dates asked for, and the rest is of the whole story."""

    number: int  # The same for any dates.
    lead: StoryPage | None  # The page that names it. A broad shift has none.
    start: date
    end: date
    peak: date  # The day of most excess, which `ratio` is of.
    views: float
    excess: float
    ratio: float | None  # None over a baseline of zero.
    z: float  # The highest of its largest page or, in a broad shift, of its themes.
    themes: dict[str, float]  # The excess in each that has a tenth of it or more, largest first.
    pages: list[StoryPage]  # Largest excess first. They add up to the story, unless it is a broad shift.
    daily_excess: dict[date, float]  # From its first burst's first day, without a gap.
    page_excess: dict[int, Array] = field(default_factory=dict, compare=False)  # By article, on those same days.

    @property
    def title(self) -> str | None:
        return self.lead.title if self.lead else None

    @property
    def flag(self) -> str | None:
        return self.lead.flag if self.lead else None

    @property
    def theme(self) -> str | None:
        return next(iter(self.themes), None)


def naming_page(titles: Sequence[str], excess: Array, peaks: Array, year: int) -> int:
    """Choose the page that names a story, given each page's excess in all and on its best day.

    A large page with the year of the story's peak in its title is the event's own, and so is a numbered edition.
    Otherwise the page with the highest day is taken, since those that readers go on to can gather more in the weeks
    after.
    """
    is_dated = [bool(re.search(rf"(?<!\d){year}(?!\d)|{_EDITION}", title)) for title in titles]
    dated = excess * (is_dated & (excess >= _LEAST_NAMING_SHARE * excess.max()))
    return int((dated if dated.any() else peaks).argmax())


def opening_day(daily_excess: Array) -> int:
    """Give the position of a story's first notable day. Earlier ones are its run-up, or a small page's own news."""
    return int((daily_excess >= _OPENING_SHARE * daily_excess.max()).argmax())
