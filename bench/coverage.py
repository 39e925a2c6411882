"""How often the 95% intervals of `compare` hold the true effect, in each design that it offers.

    python -m bench.coverage [VIEWS]

Simulated series have a known effect. VIEWS is a table of real counts (`article,date,views`, Parquet). Random groups
of its articles are then compared around random days, where the true effect is none. The intervals were tuned on every
second article, in the order of their titles, and are scored on the others.
"""

import itertools
import sys
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from wiki_attention.base.arrays import Array
from wiki_attention.statistics.effects import Estimate, PeriodViews, difference_in_differences, interruption

TRUE_EFFECT = 1.3
LENGTHS = (14, 28, 91, 364)
CORRELATIONS = (0, 0.5, 0.8, 0.9, 0.95)
_WARM_UP = 200
_YEAR = 364


class Design(NamedTuple):
    earlier: int  # Days.
    recent: int
    gap: int = 0
    control: str = "group"  # Or "year", or "none".
    trend: bool = False
    pages: int = 40
    equal: bool = False


def designs() -> Iterator[Design]:
    """Yield each kind of comparison, with short and long periods, gaps, and small and large groups."""
    steps = [(14, 14, 0), (30, 30, 0), (91, 91, 0), (182, 14, 0), (63, 77, 7), (28, 28, 120)]
    trends = [(56, 56, 0), (182, 182, 0), (182, 56, 0), (91, 91, 28)]
    spans = {
        ("group", False): [*steps, (364, 364, 0), (30, 30, 334), (364, 364, 364)],
        ("year", False): steps,
        ("group", True): [*trends, (364, 364, 0), (518, 455, 0)],
        ("year", True): trends,
        ("none", True): [*trends, (364, 364, 0), (518, 455, 0)],
    }
    for (control, trend), own in spans.items():
        for span, group in itertools.product(own, [(1, False), (5, False), (40, False), (5, True), (40, True)]):
            yield Design(*span, control, trend, *group)


def simulated(days: int, correlation: float, trials: int, *, spikes: bool = False) -> Estimate:
    """Compare adjacent periods of Poisson counts, with weekly rhythms, shared swings and each group's own swings."""
    random = np.random.default_rng([days, round(100 * correlation)])

    def swings() -> Array:
        shocks = random.normal(0, 0.15 * np.sqrt(1 - correlation**2), (_WARM_UP + 2 * days, trials))
        return np.exp(lfilter([1], [1, -correlation], shocks, axis=0)[_WARM_UP:])

    def news() -> Array:
        """About once a month, a story adds a few days' worth of views, and halves daily."""
        shape = (2 * days, trials)
        return 1 + lfilter(
            [1], [1, -0.5], spikes * (random.random(shape) < 1 / 30) * random.exponential(2, shape), axis=0
        )

    day, shared = np.arange(2 * days)[:, None], swings()
    views = 2000 * np.where(day % 7 < 5, 1, 1.3) * np.where(day < days, 1, TRUE_EFFECT) * shared * swings() * news()
    control = 5000 * np.where(day % 7 < 5, 1, 0.8) * shared * swings() * news()
    series = [random.poisson(each).T[:, :, None] for each in (views, control)]
    return difference_in_differences(*_periods(*series, day[:, 0], days))


def placebo(views: Array, design: Design, trials: int) -> list[Estimate]:
    """Give the effect, and any trend, of random groups on random dates. `views` is by day and article."""
    random, series, controls = np.random.default_rng([*design[:3], design.pages]), [], []
    days = np.append(np.arange(design.earlier), design.earlier + design.gap + np.arange(design.recent))

    def parts(first: int, articles: Array) -> Array:
        own = views[np.ix_(first + days, articles)]
        return own if design.equal else own.sum(axis=1, keepdims=True)

    for first in random.integers(_YEAR * (design.control == "year"), len(views) - days[-1], trials):
        own, others = random.choice(views.shape[1], (2, design.pages), replace=False)
        series.append(parts(first, own))
        if design.control != "none":
            controls.append(parts(first, others) if design.control == "group" else parts(first - _YEAR, own))
    periods = _periods(series, controls, days, design.earlier)
    if design.trend:
        return list(interruption(*periods, days[design.earlier])[:2])
    return [difference_in_differences(*periods)]


def coverage(found: Estimate, truth: float = TRUE_EFFECT) -> float:
    return float(np.mean((found.low <= truth) & (truth <= found.high)))


def real_views(path: str) -> Array:
    """Read the articles that have every day, by day and article."""
    views = pd.read_parquet(path).pivot(index="date", columns="article", values="views")
    return views.dropna(axis=1).sort_index(axis=1).to_numpy()


def scores(views: Array, trials: int) -> pd.DataFrame:
    """Give a row for each design and estimate: how often its interval held 1, and its median upper margin."""
    rows = [
        design._asdict() | {"of": name, "held": coverage(found, 1), "margin": np.nanmedian(found.high / found.factor)}
        for design in designs()
        for name, found in zip(("effect", "trend"), placebo(views, design, trials), strict=False)
    ]
    return pd.DataFrame(rows)


def _periods(series: list[Array], controls: list[Array], days: Array, split: int) -> list[PeriodViews]:
    return [
        PeriodViews([each[part] for each in series], [each[part] for each in controls], days[part])
        for part in (slice(split), slice(split, None))
    ]


def main(real: str | None = None) -> None:
    rows = {
        f"correlation {correlation}": [coverage(simulated(days, correlation, 4000)) for days in LENGTHS]
        for correlation in CORRELATIONS
    }
    rows["correlation 0.5, spikes"] = [coverage(simulated(days, 0.5, 4000, spikes=True)) for days in LENGTHS]
    print(pd.DataFrame(rows, [f"{days} days" for days in LENGTHS]).T.to_string(float_format="{:.1%}".format))
    if real:
        found = scores(real_views(real)[:, 1::2], 2000)
        print(found.to_string(float_format="{:.3f}".format))
        summary = found.groupby(["trend", "control", "of"])["held"].agg(["size", "min", "median", "max"])
        print(summary.to_string(float_format="{:.1%}".format))


if __name__ == "__main__":
    main(*sys.argv[1:])
