"""Stories among the articles that rose most in Wikimedia's top lists."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
import pyarrow as pa

from wiki_attention.base.dates import days_between
from wiki_attention.counts.wiki import complete_views
from wiki_attention.online.finder import OnlineFinder
from wiki_attention.online.top_lists import METHOD, rising_articles
from wiki_attention.store.views import DayStatus
from wiki_attention.stories.bursts import DAYS_BEFORE, NO_BURSTS
from wiki_attention.stories.finding import Counts, find_bursts
from wiki_attention.stories.joining import join
from wiki_attention.stories.listing import Stories
from wiki_attention.stories.pairs import likely_pairs

# Bursts are followed for so long before and after the days asked about. A title's days come in one request.
MARGIN = timedelta(weeks=26)


def online_stories(finder: OnlineFinder, days: Sequence[date], threshold: float | None) -> Stories:
    """Find the stories of some days. They have no themes, and so there are no broad shifts."""
    counts, loaded = rising_articles(finder, days), finder.loaded
    around = days_between(days[0] - MARGIN - timedelta(DAYS_BEFORE), days[-1] + MARGIN)
    views, wiki_views = complete_views(loaded, counts, around)
    read = Counts(np.arange(len(counts)), around[0].toordinal(), views, wiki_views)
    curves, evidence, _ = find_bursts(
        read, range(DAYS_BEFORE, len(around)), NO_BURSTS, lambda pages: counts.take(pages).facts()
    )
    # Asking about the same pages again takes no request.
    numbers, descriptions = np.unique(curves.pages), np.full(len(counts), None)
    descriptions[numbers] = counts.take(numbers).facts().descriptions()
    suspects = counts.take(numbers).suspects(loaded.with_status(DayStatus.COMPLETE, around))
    pages = {
        "page_id": np.array([finder.pages[title].pageid for title in counts.titles.to_pylist()], np.int64),
        "title": counts.titles,
        "description": pa.array(descriptions, pa.string()),
    }
    suspects = suspects._replace(pages=numbers[suspects.pages])
    joined = join(curves, likely_pairs(evidence), pa.table(pages), suspects)
    return Stories(joined, threshold=threshold, method=[METHOD])
