"""How attention fades after an event. Arrays are by page and day from the event on, and NaN where there is no count."""

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.statistics.order import known_median

_HALVINGS = 3
_LEAST_LASTING_DAYS = 28
_THIN_SHARE = 0.75
_RAISED = 1.5
_LEAST_HISTORY = 91

BASELINE_FLAGS = {
    "thin": f"with counts on under {_THIN_SHARE:.0%} of their days",
    "raised": f"at over {_RAISED} times the page's median day in the year before",
}
METHOD = (
    "Lift is the peak's views over the baseline. The half-life is the mean time that the excess took to halve, from "
    "half of its peak down to an eighth, or as far as it fell. If it halved only once, it is the time from the peak.",
    "The lasting change is the median of views over baseline in the last quarter of the window.",
    "A baseline was marked as " + ", or as ".join(f"{flag}, {text}" for flag, text in BASELINE_FLAGS.items()) + ".",
)


def half_life(excess: Array, peak: int) -> float:
    """Give the mean days that one page's excess took to halve. Between two days it falls exponentially.

    The first halving counts only if there is no other, since it hangs on the hour at which the news broke.
    """
    days, times = peak + np.flatnonzero(np.isfinite(excess[peak:])), []
    for target in excess[peak] / 2 ** np.arange(1, _HALVINGS + 1):
        if not target > 0 or not len(reached := np.flatnonzero(excess[days] <= target)):
            break
        above, below = days[reached[0] - 1], days[reached[0]]
        levels = np.array([excess[above], target, excess[below]])
        high, middle, low = np.log(levels) if excess[below] > 0 else levels
        times.append(float(above - peak + (below - above) * (high - middle) / (high - low)))
    if len(times) < 2:
        return times[0] if times else np.nan
    return (times[-1] - times[0]) / (len(times) - 1)


def first_week_share(excess: Array) -> Array:
    """Give the first seven days' share of the excess. Days under the baseline add nothing, so it is at most 1."""
    above = excess.clip(min=0)
    total = np.nansum(above, axis=1)
    return np.nansum(above[:, :7], axis=1) / np.where((total > 0) & (excess.shape[1] > 7), total, np.nan)


def lasting_change(excess: Array, baseline: Array) -> Array:
    """Give the level in the window's last quarter, as a factor of the baseline. It needs half of those days."""
    if excess.shape[1] < _LEAST_LASTING_DAYS:
        return np.full(len(excess), np.nan)
    factors = (1 + excess / np.where(baseline > 0, baseline, np.nan))[:, -(excess.shape[1] // 4) :]
    return np.where(np.isfinite(factors).mean(axis=1) >= 0.5, known_median(factors, axis=1), np.nan)


def baseline_flags(history: Array, usual: Array, weeks: int) -> Array:
    """Give a key of BASELINE_FLAGS, or None, for each page's `usual` views. `history` has the days up to the event."""
    is_known, flags = np.isfinite(history), np.full(len(usual), None)
    # Small counts differ by chance, so the rise must also be two standard deviations of a Poisson count.
    year = known_median(history[:, -364:], axis=1)
    is_raised = (usual > _RAISED * year) & (usual > year + 2 * np.sqrt(year + 1))
    flags[is_raised & (is_known.sum(axis=1) >= _LEAST_HISTORY)] = "raised"
    flags[np.isfinite(usual) & (is_known[:, -7 * weeks :].mean(axis=1) < _THIN_SHARE)] = "thin"
    return flags
