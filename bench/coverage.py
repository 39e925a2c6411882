"""How often the 95% interval of `compare --control` holds the true effect.

    python -m bench.coverage [VIEWS]

Simulated series have a known effect. VIEWS is a table of real counts (`article,date,views`, Parquet); random groups
of its articles are then set against each other around random days, where any effect is only drift.
"""

import sys

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from wiki_attention.base.arrays import Array
from wiki_attention.statistics.effects import Effect, PeriodViews, difference_in_differences

TRUE_EFFECT = 1.3
LENGTHS = (14, 28, 91, 364)
CORRELATIONS = (0, 0.5, 0.8, 0.9, 0.95)
_WARM_UP = 200


def simulated(days: int, correlation: float, trials: int, *, spikes: bool = False) -> Effect:
    """Two adjacent periods of Poisson counts, with weekly rhythms, shared swings and each group's own swings."""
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
    return _halves(random.poisson(views), random.poisson(control), day[:, 0])


def placebo(views: Array, days: int, trials: int, gap: int = 0, size: int = 40) -> Effect:
    """`views` is by day and article. `gap` days lie between the periods."""
    random, sums = np.random.default_rng(days), []
    offsets = np.append(np.arange(days), days + gap + np.arange(days))
    for first in random.integers(0, len(views) - 2 * days - gap, trials):
        chosen = views[np.ix_(first + offsets, random.permutation(views.shape[1])[: 2 * size])]
        sums.append(chosen.reshape(2 * days, 2, size).sum(axis=2))
    return _halves(*np.transpose(sums), offsets)


def coverage(found: Effect, truth: float = TRUE_EFFECT) -> float:
    return float(np.mean((found.low <= truth) & (truth <= found.high)))


def _halves(views: Array, control: Array, days: Array) -> Effect:
    return difference_in_differences(*map(PeriodViews, *(np.split(each, 2) for each in (views, control, days))))


def main(real: str | None = None) -> None:
    rows = {
        f"correlation {correlation}": [coverage(simulated(days, correlation, 4000)) for days in LENGTHS]
        for correlation in CORRELATIONS
    }
    rows["correlation 0.5, spikes"] = [coverage(simulated(days, 0.5, 4000, spikes=True)) for days in LENGTHS]
    if real:
        views = (
            pd.read_parquet(real)
            .pivot(index="date", columns="article", values="views")
            .dropna(axis=1)
            .sort_index(axis=1)
        )
        held_out = views.to_numpy()[:, 1::2]  # The drift's time was chosen on the other articles.
        for name, gap in (("real groups, no event", 0), ("the same, with a year between", 364)):
            rows[name] = [coverage(placebo(held_out, days, 2000, gap), 1) for days in LENGTHS]
    print(pd.DataFrame(rows, [f"{days} days" for days in LENGTHS]).T.to_string(float_format="{:.1%}".format))


if __name__ == "__main__":
    main(*sys.argv[1:])
