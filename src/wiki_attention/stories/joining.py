"""All of a wiki's bursts, joined into numbered stories and indexed, so that a question reads only its own."""

from collections.abc import Collection
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, offsets_of
from wiki_attention.statistics.baselines import THRESHOLD
from wiki_attention.statistics.bots import Suspects
from wiki_attention.stories.build_ups import with_build_ups
from wiki_attention.stories.curves import NO_PAGE, Curves
from wiki_attention.stories.merge import Pairs, merge
from wiki_attention.stories.themed import NO_SHARES, ThemeShares, ThemeWeights, story_themes, with_shifts

_EPOCH = date(1970, 1, 1).toordinal()


class Index(NamedTuple):
    """Which stretches of bursts make which stories."""

    story_of: Array  # By stretch.
    is_build_up: Array  # By stretch, without those of broad shifts.
    offsets: Array  # Where each stretch's days begin in the curves.
    running: Array  # The excess of all days before each of those.
    members: Array  # The stretches, in order of story.
    bounds: Array  # Where each story's begin among them.
    is_bot: Array  # By story.
    is_excluded: Array  # By story.


class Joined(NamedTuple):
    curves: Curves
    stories: Index
    themes: ThemeShares  # Each story's excess in its themes.
    suspects: Suspects  # Their pages are stretches.
    pages: pa.Table  # The `article` number, `page_id`, `title` and `description` of each page with a burst, in order.


def join(
    curves: Curves,
    pairs: Pairs,
    pages: pa.Table,
    suspects: Suspects,
    themes: ThemeWeights | None = None,
    *,
    excluded: Collection[int] = (),
    threshold: float | None = None,
) -> Joined:
    """Join bursts into stories. `pages` has the `page_id`, `title` and `description` of each page number.

    With `themes`, the stories have themes, and broad shifts are among them. Bots and `excluded` pages join nothing.
    """
    from wiki_attention.stories.pairs import with_shared_partners  # SciPy is slow to import.

    stretches = curves.holding(suspects.pages, suspects.days.astype(np.int64) + _EPOCH)
    suspects = suspects._replace(pages=stretches).take(np.flatnonzero(stretches >= 0))
    keys, owners = np.unique(curves.bursts, return_inverse=True)
    views, excess = (np.bincount(owners, curves.sums(cells)) for cells in (curves.views, curves.excess))
    is_bot = suspects._replace(pages=owners[suspects.pages]).are_flagged(views)
    is_excluded = np.bincount(owners, np.isin(curves.pages, list(excluded))) > 0
    is_free, articles = ~(is_bot | is_excluded), np.unique(keys & NO_PAGE)

    pairs = pairs._replace(later=keys.searchsorted(pairs.later), earlier=keys.searchsorted(pairs.earlier))
    pairs = pairs.take(is_free[pairs.later] & is_free[pairs.earlier])
    merged = merge(with_shared_partners(pairs, len(keys)), excess)
    roots, shares = with_build_ups(curves, owners, excess, merged, is_free)[owners], NO_SHARES
    is_build_up = roots != merged[owners]
    if themes:
        curves, roots, shares = with_shifts(themes, curves, roots, threshold or THRESHOLD)

    roots, story_of = np.unique(roots, return_inverse=True)
    index = Index(
        story_of=story_of,
        is_build_up=is_build_up,
        offsets=offsets_of(curves.lengths),
        running=np.append(0, curves.excess.cumsum()),
        members=np.argsort(story_of, kind="stable"),
        bounds=offsets_of(np.bincount(story_of)),
        is_bot=np.isin(roots, np.flatnonzero(is_bot)),
        is_excluded=np.isin(roots, np.flatnonzero(is_excluded)),
    )
    pages = pages.take(articles).add_column(0, "article", pa.array(articles)).combine_chunks()
    return Joined(curves, index, story_themes(story_of, shares), suspects, pages)
