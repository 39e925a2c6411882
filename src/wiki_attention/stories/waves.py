"""Whether a rise inside a page's running burst is news of its own, or a mere wave of that burst.

It is decided by that day and earlier ones alone.
"""

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.statistics.rises import JUMP, RAISED
from wiki_attention.stories.bursts import RISE

OUTGROWN = 5  # Times the size, for a story or a day to be far larger than another.
NEAR_PEAK = 2 / 3  # Of the most views so far.
OPENING_DAYS = 3


def without_waves(
    table: pa.Table, rows: Array, starts: Array, offsets: Array, views: Array, baselines: Array
) -> tuple[Array, Array]:
    """Give the rows whose bursts are kept, and all lengths. A kept burst cuts short its page's previous one."""
    pages, partners, jumps, is_new = (
        table[name].to_numpy().tolist() for name in ("article", "partner", "jumps", "is_new")
    )
    firsts, cells, lengths = starts.tolist(), offsets.tolist(), np.diff(offsets).tolist()
    kept, latest = [], dict[int, int]()

    def so_far(page: int, day: int) -> list[float]:
        """Give the views of a page's running burst up to a day, or none if it has no such burst."""
        burst = latest.get(page)
        if burst is None or day - firsts[burst] >= lengths[burst]:
            return []
        return list(views[cells[burst] : cells[burst] + day - firsts[burst] + 1].tolist())

    def is_news(row: int, running: int, own: list[float]) -> bool:
        partner = so_far(partners[row], firsts[row])
        if len(partner) == 1:  # It goes with larger news of the day.
            return True
        if not is_new[row]:  # Two pages of like size can have a wave on one day by chance.
            return not partner or partner[-1] >= JUMP * own[-1]
        lead = so_far(partners[running], firsts[row])
        return _outgrows(own, jumps[row], baselines[cells[running]]) and not (lead and _follows(own, lead))

    for row in rows.tolist():
        if own := so_far(pages[row], firsts[row]):
            running = latest[pages[row]]
            if not is_news(row, running, own):
                continue
            lengths[running] = max(day for day, count in enumerate(own[:-1], 1) if count)
        kept.append(row)
        latest[pages[row]] = row
    return np.array(kept, np.int64), np.array(lengths, np.int64)


def _outgrows(views: list[float], jumps: bool, normal: float) -> bool:
    """Tell whether the last of a burst's views so far stand out from the others, and from its baseline."""
    *before, today = views
    # A climb has less to beat after a lull, as between a film's trailer and its release.
    times = RISE if min(filter(None, before)) < RAISED * normal else OUTGROWN
    return today > max(before) and (jumps or today >= times * max(before[:OPENING_DAYS]))


def _follows(views: list[float], lead: list[float]) -> bool:
    """Tell whether a page is still carried by the story that it joined, as a list of box-office records is by a film.

    In its first week it is, if it stays below a `lead` that is at its height. Later, if it never cooled nor doubles.
    """
    *before, today = views
    if len(before) < 7 and lead[-1] >= max(today, NEAR_PEAK * max(lead)):
        return True
    return before[-1] >= NEAR_PEAK * max(before) and today < JUMP * max(before)
