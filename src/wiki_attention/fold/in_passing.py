"""Folding a month from the rows that are being stored, which spares reading them back."""

from contextlib import suppress

from wiki_attention.base.dates import Month
from wiki_attention.base.errors import WikiAttentionError
from wiki_attention.fold.month_pass import MonthPass
from wiki_attention.fold.months import ArticleMonth
from wiki_attention.store.view_file import Rows, ViewFile
from wiki_attention.workspace import Workspace


class FoldInPassing:
    """Watches a month's file being written. If its rows alone do not make the fold, `folded_months` makes it later."""

    def __init__(self, workspace: Workspace, month: Month) -> None:
        self._workspace, self._month = workspace.reopened(), month
        self._folding: MonthPass | None = None
        with suppress(WikiAttentionError):  # Another month is damaged, and this run may yet replace it.
            if len(self._workspace.views.agents) == 1 and not self._workspace.views.files_for(month.days):
                self._folding = MonthPass(self._workspace, self._workspace.snapshot.first_new_article)

    def add(self, rows: Rows) -> None:
        if folding := self._folding:
            if rows.page_ids.max() <= self._workspace.snapshot.largest_id:
                folding.add(rows)
            else:  # New articles get their numbers only once the month is stored.
                self._folding = None

    def stored(self, file: ViewFile) -> None:
        """Cache the fold, if the month now consists of this file."""
        if folding := self._folding:
            workspace = self._workspace.reopened()
            month = ArticleMonth(workspace, self._month)
            if month.days and [each.key for each in workspace.views.files_for(self._month.days)] == [file.key]:
                month.entry.folder(lambda folder: month.save(folding, folder))
