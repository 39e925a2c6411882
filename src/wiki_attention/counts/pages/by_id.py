"""The daily views of pages that are known by their ids, whether or not they are articles."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.counts.articles.reading import article_views
from wiki_attention.counts.pages.reading import page_views
from wiki_attention.counts.pages.rows import RowsById
from wiki_attention.workspace import Workspace


def views_by_id(
    workspace: Workspace, page_ids: Array, days: Sequence[date], columns: Array | None = None, width: int = 0
) -> Array:
    """Do as `page_views` does, for distinct pages that are no redirects. Articles have their rows folded already."""
    outcomes = workspace.snapshot.outcomes[page_ids]
    articles, others = np.flatnonzero(outcomes >= 0), np.flatnonzero(outcomes < 0)
    of_articles = article_views(workspace, outcomes[articles], days, columns, width)
    if not len(others):
        return of_articles
    views = np.empty((len(page_ids), of_articles.shape[1]), np.int64)
    views[articles] = of_articles
    views[others] = page_views(workspace, RowsById(workspace, page_ids[others]), days, columns, width)
    return views
