"""Single articles: their daily views, and why they are in their themes."""

from collections.abc import Sequence

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.counts.creation import creation_days
from wiki_attention.counts.pages.reading import page_views
from wiki_attention.counts.pages.rows import RowsById
from wiki_attention.counts.theme_days import ThemeDays
from wiki_attention.dashboard.encoding import Payload, number_list
from wiki_attention.themes.reasons import Reasons


class Pages:
    """Articles by number. Reading one opens every stored month, so those that will be wanted can be read ahead."""

    def __init__(self, themes: ThemeDays) -> None:
        self._themes, self._workspace = themes, themes.workspace
        self._days = np.array(themes.days, "datetime64[D]")
        self._reasons = Reasons(self._workspace.weights, self._workspace.snapshot, self._workspace.theme_file)
        self._held: dict[int, tuple[Array, np.datetime64]] = {}

    def read_ahead(self, articles: Sequence[int]) -> None:
        """Read those articles in one pass over the store, and keep them in memory."""
        self._held = dict(zip(articles, self._read(articles), strict=True))

    def payload(self, article: int) -> Payload:
        """Describe an article. Its views are null on incomplete days and before its creation."""
        views, created = self._held.get(article) or self._read([article])[0]
        names = self._workspace.snapshot.articles
        return {
            "id": names["page_id"][article].as_py(),
            "title": names["title"][article].as_py(),
            "views": number_list(np.where(self._themes.complete & (self._days >= created), views, np.nan)),
            "created": int(created.astype(np.int64)) if created > self._days[0] else None,
            "reasons": [
                {"theme": reason.theme, "weight": reason.weight, "path": reason.path, "note": reason.note}
                for reason in self._reasons.of(article)
            ],
        }

    def _read(self, articles: Sequence[int]) -> list[tuple[Array, np.datetime64]]:
        workspace = self._workspace
        page_ids = workspace.snapshot.articles["page_id"].take(np.array(articles, np.int64)).to_numpy()
        views = page_views(workspace, RowsById(workspace, page_ids), self._themes.days)
        return list(zip(views, creation_days(workspace, page_ids), strict=True))
