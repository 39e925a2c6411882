"""What rose or fell most between two windows of days. It goes by mean views a day, so gaps do not matter."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.counts.wiki import Leaders, Wiki


class Movers(NamedTuple):
    pages: Leaders
    earlier: Array  # Mean views a day, unweighted.
    recent: Array
    flags: pa.Array  # Of the window in which each page was read more.
    method: list[str]


def movers(
    wiki: Wiki,
    earlier: Sequence[date],
    recent: Sequence[date],
    count: int,
    *,
    falling: bool = False,
    theme: str | None = None,
    seed: str | None = None,
) -> Movers:
    """Rank the articles by their rise or their fall. All of the days are complete."""
    sign = -1 if falling else 1
    # Each window is scaled by the other's length, which keeps the scores whole numbers, and so ties exact.
    pages = wiki.leading([(earlier, -sign * len(recent)), (recent, sign * len(earlier))], count, theme, seed)
    before, after = pages.totals
    flags, method = pa.nulls(len(before), pa.string()), list(pages.method)
    if pages.counts is not None:
        flags = pages.counts.flags(earlier, before) if falling else pages.counts.flags(recent, after)
        method.append(pages.counts.bot_method)
    return Movers(pages, before / len(earlier), after / len(recent), flags, method)
