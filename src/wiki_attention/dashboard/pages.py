"""Single articles: their daily views, and the categories that lead to their themes."""

from collections.abc import Iterator, Sequence

import numpy as np

from wiki_attention.answers.why import page_routes
from wiki_attention.base.errors import UsageError
from wiki_attention.counts.pages.reading import page_views
from wiki_attention.counts.pages.rows import RowsById
from wiki_attention.counts.theme_days import ThemeDays
from wiki_attention.dashboard.encoding import Payload, day_number, number_list

_LARGEST_ID = 2**32 - 1


def pages(themes: ThemeDays, page_ids: Sequence[int]) -> Iterator[Payload]:
    """One pass over the store serves them all. Days that are not complete are gaps, as in the other charts."""
    workspace = themes.workspace
    titles = [_title(themes, page_id) for page_id in page_ids]
    all_views = page_views(workspace, RowsById(workspace, page_ids), themes.days) * themes.complete
    for page_id, title, views in zip(page_ids, titles, all_views, strict=True):
        peak = int(views.argmax())
        yield {
            "id": page_id,
            "title": title,
            "views": number_list(np.where(themes.complete, views, np.nan)),
            "total": int(views.sum()),
            "peak": {"day": day_number(themes.days[peak]), "views": int(views[peak])} if views[peak] else None,
            "routes": [
                {"theme": route.theme, "weight": route.weight, "path": route.path}
                for route in page_routes(workspace, page_id)
            ],
        }


def _title(themes: ThemeDays, page_id: int) -> str:
    snapshot = themes.workspace.snapshot
    article = int(snapshot.outcomes[np.array([page_id])][0]) if 0 < page_id <= _LARGEST_ID else -1
    if article < 0 or snapshot.articles["page_id"][article].as_py() != page_id:
        raise UsageError(f"No stored article has the page id {page_id}.")
    return snapshot.articles["title"][article].as_py()
