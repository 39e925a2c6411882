"""Questions about the whole wiki and the whole store."""

from wiki_attention.analysis.caveats import report_caveats
from wiki_attention.base.dates import DateLike
from wiki_attention.project.answers.arguments import range_days
from wiki_attention.project.base import ProjectBase
from wiki_attention.project.frames import Answer, as_frame


class WikiMethods(ProjectBase):
    @as_frame
    def totals(self, start: DateLike | None = None, end: DateLike | None = None, *, by: str = "day") -> Answer:
        """The wiki's views, split into desktop, mobile web and mobile app."""
        from wiki_attention.analysis.wiki_totals import wiki_totals

        workspace = self.workspace()
        days = range_days(workspace, start, end)
        report_caveats(workspace, days, partial=True)
        return wiki_totals(workspace.views, days, by)

    @as_frame
    def sql(self, query: str, start: DateLike | None = None, end: DateLike | None = None) -> Answer:
        """Run DuckDB SQL over the views `pages`, `redirects`, `weights` and `breaks`, and over `page_totals`,
        `daily_views`, `themes`, `seeds`, `ledger` and `totals`, which hold only the days from `start` to `end`."""
        from wiki_attention.analysis.sql import DATED_VIEWS, run_query, views_named

        workspace = self.workspace()
        dated = views_named(query).intersection(DATED_VIEWS)
        days = range_days(workspace, start, end) if dated else []
        table = run_query(workspace, query, days)
        if dated:
            report_caveats(workspace, days, partial=dated <= {"page_totals", "daily_views", "totals"})
        return table
