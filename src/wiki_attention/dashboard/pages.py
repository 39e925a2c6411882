"""Single articles: their daily views, and why they are in their themes."""

from collections.abc import Iterator, Sequence

import numpy as np

from wiki_attention.counts.articles.reading import article_views
from wiki_attention.counts.creation import creation_days
from wiki_attention.counts.theme_days import ThemeDays
from wiki_attention.dashboard.encoding import Payload, number_list
from wiki_attention.themes.reasons import Reasons


class Pages:
    """Articles by number."""

    def __init__(self, themes: ThemeDays) -> None:
        self._themes, self._workspace = themes, themes.workspace
        self._days = np.array(themes.days, "datetime64[D]")
        self._reasons = Reasons(self._workspace.weights, self._workspace.snapshot, self._workspace.theme_file)

    def payloads(self, articles: Sequence[int]) -> Iterator[Payload]:
        """Describe some articles. Their views are null on incomplete days and before their creation."""
        workspace, numbered = self._workspace, np.array(articles, np.int64)
        names = workspace.snapshot.articles.take(numbered).to_pydict()
        views = article_views(workspace, numbered, self._themes.days)
        for at, created in enumerate(creation_days(workspace, names["page_id"])):
            yield {
                "id": names["page_id"][at],
                "title": names["title"][at],
                "views": number_list(np.where(self._themes.complete & (self._days >= created), views[at], np.nan)),
                "created": int(created.astype(np.int64)) if created > self._days[0] else None,
                "reasons": [
                    {"theme": reason.theme, "weight": reason.weight, "path": reason.path, "note": reason.note}
                    for reason in self._reasons.of(articles[at])
                ],
            }
