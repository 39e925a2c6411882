"""From each day's bursts to stories: which bursts stand, and which ones belong together.

A burst only ever joins one that began on its day or earlier, so later days do not move a story's first day.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import (
    Array,
    expand_ranges,
    numbers,
    offsets_of,
    positions_among,
    run_starts,
    single_array,
)
from wiki_attention.fold.suspects import stored_suspects
from wiki_attention.series.theme_days import ThemeDays
from wiki_attention.statistics.baselines import Residuals
from wiki_attention.statistics.bots import Suspects
from wiki_attention.stories.bursts import RISE
from wiki_attention.stories.partners import NO_PAGE
from wiki_attention.stories.waves import NEAR_PEAK, OPENING_DAYS, OUTGROWN, without_waves

_MAIN_SHARE = 0.03  # Of a story. Smaller pages may be strays.


class Curves(NamedTuple):
    """Bursts and themes' parts of shifts, alike. The last three hold all their days, one curve after another."""

    roots: Array  # The curves of one story have the same.
    articles: Array  # NO_PAGE in a shift.
    starts: Array
    lengths: Array
    views: Array
    baselines: Array
    z: Array

    @property
    def days(self) -> Array:
        return expand_ranges(self.starts, self.starts + self.lengths)[0]

    @property
    def sequels(self) -> Array:
        """The burst that each one's page goes straight on into, or itself. Bursts are in order of article and day."""
        same_page = (self.articles[1:] == self.articles[:-1]) & (self.articles[1:] != NO_PAGE)
        sequels = np.arange(len(self.roots))
        sequels[:-1] += same_page & (self.starts[1:] == (self.starts + self.lengths)[:-1])
        return sequels


def join_bursts(themes: ThemeDays, table: pa.Table) -> tuple[Curves, Suspects]:
    """Settle the overlaps between each page's bursts, and follow partners to the burst that began each story.

    Give the bursts, and their suspect days by burst. Those of excluded articles are left out.
    """
    weights, articles = themes.workspace.weights, numbers(table["article"]).astype(np.int64)
    links = weights.article_seeds
    starts = numbers(table["start"].cast(pa.int32())) - np.datetime64(themes.days[0], "D").astype(np.int64)
    offsets = offsets_of(numbers(pc.list_value_length(table["views"])))
    views, baselines = (numbers(single_array(table[name]).flatten()) for name in ("views", "baseline"))
    rows = np.flatnonzero(links.targets[links.offsets[articles]] != weights.excluded)
    rows, lengths = without_waves(table, rows, starts, offsets, views, baselines)
    rows = rows[np.argsort(articles[rows], kind="stable")]
    lengths = lengths[rows]
    articles, starts = articles[rows], starts[rows]

    partners, own = numbers(table["partner"])[rows].astype(np.int64), np.arange(len(rows))
    found = np.searchsorted(articles << 32 | starts, partners << 32 | starts, "right") - 1
    is_running = (articles[found] == partners) & (starts[found] <= starts) & (starts < starts[found] + lengths[found])
    cells, owners = expand_ranges(offsets[rows], offsets[rows] + lengths)
    suspects = stored_suspects(themes.workspace, themes.days)
    suspects = suspects.take(positions_among(suspects.pages, articles))

    def by_burst(articles: Array, starts: Array, lengths: Array) -> Suspects:
        days, owners = expand_ranges(starts, starts + lengths)
        return suspects.of_rows(articles[owners], np.datetime64(themes.days[0]) + days, owners)

    is_unflagged = ~by_burst(articles, starts, lengths).are_flagged(np.bincount(owners, views[cells], len(rows)))
    excess = np.bincount(owners, (views - baselines)[cells], len(rows))
    # What begins after a burst's first days and outgrows it is a story of its own, with its own first day.
    follows = (starts < starts[found] + OPENING_DAYS) | (excess[found] >= excess)
    roots = np.where(is_running & is_unflagged & is_unflagged[found] & follows, found, own)
    while (roots != roots[roots]).any():
        roots = roots[roots]

    z = Residuals(views[cells], baselines[cells], numbers(table["spread"])[rows][owners]).z
    bursts = Curves(roots, articles, starts, lengths, views[cells], baselines[cells], z)
    bursts = _handed_over(bursts._replace(roots=_reunited(bursts, excess, is_unflagged, len(themes.days))))
    return bursts, by_burst(bursts.articles, bursts.starts, bursts.lengths)


def _reunited(bursts: Curves, excess: Array, is_unflagged: Array, count: int) -> Array:
    """Fold a story into a larger one if half of it is pages that have shared a story with that one's before.

    That one began a day earlier at most, or is far larger and is near its peak or rises again, as at a final.
    Only the `count` largest unflagged stories are compared, and only by their main pages. Give the new roots.
    """
    totals = np.bincount(bursts.roots, excess * is_unflagged[bursts.roots], len(excess))
    large = np.argsort(-totals, kind="stable")[: min(count, np.count_nonzero(totals > 0))]
    sizes, starts = (dict(zip(large.tolist(), own[large].tolist(), strict=True)) for own in (totals, bursts.starts))
    main = np.flatnonzero(np.isin(bursts.roots, large) & (excess >= _MAIN_SHARE * totals[bursts.roots]))
    pages = defaultdict[int, Counter[int]](Counter)  # Their excess, by story.
    for story, page, part in zip(*(own[main].tolist() for own in (bursts.roots, bursts.articles, excess)), strict=True):
        pages[story][page] += part
    stories_of, alive_on = defaultdict[int, set[int]](set), defaultdict[int, list[int]](list)

    def belongs(story: int, earlier: int) -> bool:
        if sizes[earlier] < sizes[story] * (1 if starts[story] <= starts[earlier] + 1 else OUTGROWN):
            return False
        past = set[int]().union(*(stories_of[page] for page in pages[earlier]))
        return 2 * sum(part for page, part in pages[story].items() if past & stories_of[page]) >= sizes[story]

    folded, offsets = np.arange(len(excess)), offsets_of(bursts.lengths)
    for story in sorted(starts, key=starts.__getitem__):
        folded[story] = root = next((earlier for earlier in alive_on[starts[story]] if belongs(story, earlier)), story)
        for page in pages[story]:
            stories_of[page].add(root)
        if root == story:
            views = bursts.views[offsets[story] : offsets[story + 1]]
            is_alive = views >= NEAR_PEAK * np.maximum.accumulate(views)
            is_alive[1:] |= (views[1:] >= RISE * views[:-1]) & (views[:-1] > 0)
            is_alive[:2] = True
            for day in np.flatnonzero(is_alive).tolist():
                alive_on[starts[story] + day].append(story)
    return folded[bursts.roots]


def _handed_over(bursts: Curves) -> Curves:
    """End a build-up when its first page begins a far larger story: the later days of all its pages go there too.

    The bursts are in order of article and day. Give them cut accordingly.
    """
    roots, articles, starts, lengths = bursts[:4]
    later = bursts.sequels
    goes_on = (starts[later] > starts) & (roots[later] == later)
    days, owners = expand_ranges(starts, starts + lengths)
    own = roots[owners]
    is_late = goes_on[own] & (days >= starts[later[own]])
    sizes = np.bincount(own, (bursts.views - bursts.baselines) * ~is_late, len(roots))
    own = np.where(is_late & (sizes[later] >= OUTGROWN * sizes)[own], later[own], own)
    firsts = run_starts(owners << 32 | own)
    origins, lengths = owners[firsts], np.diff(firsts, append=len(own))
    return Curves(own[firsts], articles[origins], days[firsts], lengths, *bursts[4:])
