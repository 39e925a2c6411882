"""What rose or fell most between two windows of days. It goes by mean views a day, so gaps do not matter."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import pyarrow as pa

from wiki_attention.base.arguments import Names
from wiki_attention.base.arrays import Array
from wiki_attention.counts.rankings import leading_pages
from wiki_attention.counts.wiki import Leaders, Term, Wiki


class Movers(NamedTuple):
    pages: Leaders
    earlier: Array  # Mean views a day, unweighted.
    recent: Array
    flags: pa.Array  # Of the window in which each page was read more.
    method: list[str]


def change_terms(earlier: Sequence[date], recent: Sequence[date], *, falling: bool) -> list[Term]:
    """Give the terms of a rise or a fall. Scaling each window by the other's length keeps ties exact."""
    sign = -1 if falling else 1
    return [(earlier, -sign * len(recent)), (recent, sign * len(earlier))]


def movers(
    wiki: Wiki,
    earlier: Sequence[date],
    recent: Sequence[date],
    count: int,
    *,
    falling: bool = False,
    theme: str | None = None,
    seed: str | None = None,
    excluded: Names = (),
) -> Movers:
    """Rank the articles by their rise or their fall. All of the days are complete."""
    pages = leading_pages(wiki, change_terms(earlier, recent, falling=falling), count, theme, seed, excluded)
    before, after = pages.totals
    flags, method = pa.nulls(len(before), pa.string()), list(pages.method)
    if pages.counts is not None:
        flags = pages.counts.flags(earlier, before) if falling else pages.counts.flags(recent, after)
        method.append(pages.counts.bot_method)
    return Movers(pages, before / len(earlier), after / len(recent), flags, method)
