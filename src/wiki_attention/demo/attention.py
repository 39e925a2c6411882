"""How much each demo article is read on each day."""

from datetime import date

import numpy as np
from numpy.typing import NDArray

from wiki_attention.demo.script import Event, Rhythm, Story, creation_day
from wiki_attention.demo.wiki import Wiki

Days = NDArray[np.datetime64]
Curve = NDArray[np.float64]

_YEAR = 365.25
# What an event's article keeps of its peak, long after.
_AFTERLIFE = 0.002


def expected_views(wiki: Wiki, story: Story, days: Days, rng: np.random.Generator) -> dict[str, Curve]:
    """Return each article's mean views on each day."""
    views = _ordinary_views(wiki, story, days, rng)
    for title, (peak_day, width, factor) in story.seasons.items():
        views[title] *= 1 + (factor - 1) * _yearly_bump(days, peak_day, width)
    for event in story.events:
        curve = _event_curve(event, days) * rng.lognormal(0, 0.06, len(days))
        exists = days_since(creation_day(event), days) >= 0
        views[event.title] = curve * exists + _AFTERLIFE * event.peak * (days_since(event.date, days) >= 0)
        for title, share in event.related.items():
            views[title] += share * curve
    return views


def days_since(day: date, days: Days) -> Curve:
    return (days - np.datetime64(day)).astype(np.float64)


def _ordinary_views(wiki: Wiki, story: Story, days: Days, rng: np.random.Generator) -> dict[str, Curve]:
    lockdown = _lockdown_curve(days_since(story.lockdown.start, days))
    views = {}
    for theme, rhythm in story.rhythms.items():
        articles = {title: article for title, article in wiki.articles.items() if article.theme == theme}
        ranks = np.array([article.rank for article in articles.values()])
        popularity = rng.lognormal(0, 0.45, len(ranks)) / ranks
        theme_views = _theme_curve(rhythm, days) * _drift(len(days), 30, 0.04, rng)
        fashions = {
            seed: _drift(len(days), 60, 0.12, rng) * story.lockdown.seeds.get(seed, 1) ** lockdown
            for seed in dict.fromkeys(article.seed for article in articles.values())
        }
        for (title, article), share in zip(articles.items(), popularity / popularity.sum(), strict=True):
            views[title] = share * theme_views * fashions[article.seed] * rng.lognormal(0, 0.07, len(days))
    return views


def _theme_curve(rhythm: Rhythm, days: Days) -> Curve:
    school_holidays = _yearly_bump(days, 208, 30) + _yearly_bump(days, 361, 6)
    return (
        rhythm.views
        * np.where(np.is_busday(days), 1, rhythm.weekend)
        * rhythm.holidays**school_holidays
        * rhythm.winter ** np.cos(2 * np.pi * (_day_of_year(days) - 15) / _YEAR)
        * (1 + rhythm.growth) ** (np.arange(len(days)) / _YEAR)
    )


def _drift(length: int, step: int, spread: float, rng: np.random.Generator) -> Curve:
    """Return a factor near 1 that takes a new direction every `step` days."""
    turns = np.arange(0, length + step, step)
    return np.interp(np.arange(length), turns, rng.lognormal(0, spread, len(turns)))


def _lockdown_curve(elapsed: Curve) -> Curve:
    """Rise from 0 to 1 in ten days, hold for six weeks, then fade over the summer."""
    return np.interp(elapsed, [-5, 5, 45, 110, 200], [0, 1, 1, 0.3, 0])


def _event_curve(event: Event, days: Days) -> Curve:
    elapsed = days_since(event.date, days)
    after = 0.5 ** (np.abs(elapsed) / event.half_life)
    before = 0.6 * np.exp(-np.abs(elapsed) / event.build_up) if event.build_up else 0
    return event.peak * np.where(elapsed >= 0, after, before)


def _yearly_bump(days: Days, peak_day: float, width: float) -> Curve:
    distance = (_day_of_year(days) - peak_day + _YEAR / 2) % _YEAR - _YEAR / 2
    return np.exp(-0.5 * (distance / width) ** 2)


def _day_of_year(days: Days) -> Curve:
    return (days - days.astype("datetime64[Y]")).astype(np.float64) + 1
