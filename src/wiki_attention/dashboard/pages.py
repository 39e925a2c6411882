"""Single articles: their daily views, and why they are in their themes."""

from collections.abc import Iterator, Sequence

import numpy as np

from wiki_attention.counts.creation import creation_days
from wiki_attention.counts.pages.reading import page_views
from wiki_attention.counts.pages.rows import RowsById
from wiki_attention.counts.theme_days import ThemeDays
from wiki_attention.dashboard.encoding import Payload, day_number, number_list
from wiki_attention.themes.reasons import Reasons


def pages(themes: ThemeDays, articles: Sequence[int]) -> Iterator[Payload]:
    """Yield those articles, from one pass over the store. Incomplete days and those before creation are null."""
    workspace, days = themes.workspace, np.array(themes.days, "datetime64[D]")
    table = workspace.snapshot.articles.take(np.array(articles, np.int64))
    page_ids, titles = table["page_id"].to_numpy(), table["title"].to_pylist()
    all_views = page_views(workspace, RowsById(workspace, page_ids), themes.days)
    created = creation_days(workspace, page_ids)
    reasons = Reasons(workspace.weights, workspace.snapshot, workspace.theme_file)
    for row, article in enumerate(articles):
        is_later = created[row] > days[0]
        yield {
            "id": int(page_ids[row]),
            "title": titles[row],
            "views": number_list(np.where(themes.complete & ~(days < created[row]), all_views[row], np.nan)),
            "created": day_number(created[row].item()) if is_later else None,
            "reasons": [
                {"theme": reason.theme, "weight": reason.weight, "path": reason.path, "note": reason.note}
                for reason in reasons.of(article)
            ],
        }
