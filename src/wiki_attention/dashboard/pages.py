"""Single articles: their daily views, and why they are in their themes."""

from collections.abc import Iterator, Sequence

import numpy as np

from wiki_attention.dashboard.encoding import Payload, number_list
from wiki_attention.series.theme_days import ThemeDays
from wiki_attention.stored.folded_counts import FoldedCounts
from wiki_attention.themes.reasons import Reasons


class Pages:
    """Articles by number."""

    def __init__(self, themes: ThemeDays) -> None:
        self._themes, self._workspace = themes, themes.workspace
        self._days = np.array(themes.days, "datetime64[D]")
        self._reasons = Reasons(self._workspace.weights, self._workspace.snapshot, self._workspace.theme_file)

    def payloads(self, articles: Sequence[int]) -> Iterator[Payload]:
        """Describe some articles. Their views are null on incomplete days and before their creation."""
        counts = FoldedCounts.of_articles(self._workspace, np.array(articles, np.int64))
        views = counts.views(self._themes.days)
        for at, created in enumerate(counts.creation_days(self._themes.days)):
            yield {
                "id": int(counts.page_ids[at]),
                "title": counts.titles[at].as_py(),
                "views": number_list(np.where(self._themes.complete & (self._days >= created), views[at], np.nan)),
                "created": int(created.astype(np.int64)) if created > self._days[0] else None,
                "reasons": [
                    {"theme": reason.theme, "weight": reason.weight, "path": reason.path, "note": reason.note}
                    for reason in self._reasons.of(articles[at])
                ],
            }
