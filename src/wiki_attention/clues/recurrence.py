"""Whether a page rises at the same point of other years: on a date, or on a holiday that moves."""

import math
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from dateutil.easter import easter

from wiki_attention.base.dates import Month
from wiki_attention.base.wording import counted, joined, long_date
from wiki_attention.clues.clue import Clue, times
from wiki_attention.clues.spike import Spike

_CHANCE = 0.01
_FAR_LARGER = 3  # Times the largest excess of the other years, each as a multiple of its baseline.
_MOON_DAYS, _YEAR_DAYS = 29.530589, 365.2422
_AROUND_EASTER = range(-52, 65)  # From the start of Carnival to Corpus Christi.
_ORDINALS = ("first", "second", "third", "fourth")
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_METHOD = (
    "A rise recurred if the page rose in at least half of the other years on the same date, weekday of the month, "
    f"distance from Easter or day of a lunar calendar, and its rate of rises gave that a chance under {_CHANCE:.0%}."
)


class _Rule(NamedTuple):
    words: str
    shifted: Callable[[int], date]  # Gives the matching day, so many years away.
    slack: int = 0  # Days on each side.


class _Match(NamedTuple):
    rule: _Rule
    years: int  # Those in which the page could be judged.
    rises: dict[int, int]  # For each year that had one, its position among the days.
    chance: float


def recurs(spike: Spike) -> Clue:
    """Look for the same rise in earlier years."""
    return _clue(spike, "recurs", "earlier", range(spike.days[0].year - spike.day.year - 1, 0))


def returns(spike: Spike) -> Clue:
    """Look for the same rise in later years, which fits an anniversary of the day as well as a yearly occasion."""
    clue = _clue(spike, "returns", "later", range(1, spike.days[-1].year - spike.day.year + 2))
    caution = " That fits a yearly occasion, or anniversaries of this day." * (clue.state == "holds")
    return clue._replace(finding=clue.finding + caution)


def _clue(spike: Spike, name: str, side: str, shifts: range) -> Clue:
    matches = [_match(spike, rule, shifts) for rule in _rules(spike.day)]
    if not (years := matches[0].years):
        return Clue(name, f"The counts have no {side} year of the page to compare.", "unknown")
    held = [each for each in matches if 2 * len(each.rises) >= each.years and each.chance < _CHANCE]
    if not held:
        finding = f"It rose on this date in {len(matches[0].rises)} of {counted(years, f'{side} year')}"
        return Clue(name, f"{finding}. No date or moving holiday shows a yearly pattern.", "absent", [_METHOD])
    rule, years, rises, _ = min(held, key=lambda each: each.chance)
    ratios = ((spike.views + 1) / (spike.baseline + 1))[list(rises.values())]
    finding = (
        f"It also rose {rule.words} in {len(rises)} of {counted(years, f'{side} year')} "
        f"({joined(list(map(str, rises)))}), "
        f"typically to {times(float(np.median(ratios)))} normal."
    )
    if side == "earlier" and spike.is_counted and spike.ratio[spike.at] - 1 > _FAR_LARGER * (ratios.max() - 1):
        finding += " This rise is far larger than any of those."
    return Clue(name, finding, method=[_METHOD])


def _match(spike: Spike, rule: _Rule, shifts: range) -> _Match:
    is_judged, years, rises = np.isfinite(spike.z), 0, {}
    for shift in shifts:
        centre = spike.place(rule.shifted(shift))
        if 0 <= centre < len(is_judged) and is_judged[centre]:
            years += 1
            near = np.arange(max(0, centre - rule.slack), min(len(is_judged), centre + rule.slack + 1))
            if len(risen := near[spike.rose[near]]):
                rises[spike.day.year + shift] = int(risen[spike.views[risen].argmax()])
    # The rate at which any window of that width holds a rise.
    windows = np.convolve(spike.rose, np.ones(2 * rule.slack + 1))[rule.slack :][: len(is_judged)] > 0
    rate = windows[is_judged].sum() / max(1, is_judged.sum())
    chance = sum(math.comb(years, k) * rate**k * (1 - rate) ** (years - k) for k in range(len(rises), years + 1))
    return _Match(rule, years, rises, chance)


def _rules(day: date) -> Iterator[_Rule]:
    """Yield the ways in which a day can come round again, the plainest first."""
    number, month, _ = long_date(day).split()
    weekday = _WEEKDAYS[day.weekday()]

    def same_date(shift: int) -> date:
        return date(day.year + shift, day.month, 1) + timedelta(day.day - 1)

    def weekdays(shift: int) -> list[date]:
        return [each for each in Month(day.year + shift, day.month).days if each.weekday() == day.weekday()]

    def after_moons(moons: float) -> date:
        return day + timedelta(round(round(moons) * _MOON_DAYS))

    yield _Rule(f"on {number} {month}", same_date)
    if (week := weekdays(0).index(day)) < len(_ORDINALS):
        yield _Rule(f"on the {_ORDINALS[week]} {weekday} of {month}", lambda shift: weekdays(shift)[week])
    if day == weekdays(0)[-1]:
        yield _Rule(f"on the last {weekday} of {month}", lambda shift: weekdays(shift)[-1])
    if (offset := (day - easter(day.year)).days) in _AROUND_EASTER:
        distance = f"{counted(abs(offset), 'day')} {'after' if offset > 0 else 'before'}" if offset else "on"
        yield _Rule(f"{distance} Easter Sunday", lambda shift: easter(day.year + shift) + timedelta(offset))
    yield _Rule(f"within 3 days of {number} {month}", same_date, 3)
    yield _Rule("around this day of the Islamic calendar", lambda shift: after_moons(12 * shift), 1)
    # A lunisolar holiday keeps its phase of the moon, and this year's may be early, central or late in its range.
    for lean in (0, -1 / 3, 1 / 3):
        yield _Rule(
            "around this day of a lunisolar calendar, such as the Hindu, Jewish or Chinese,",
            lambda shift, lean=lean: after_moons(shift * _YEAR_DAYS / _MOON_DAYS + lean),  # type: ignore[misc]
            1,
        )
