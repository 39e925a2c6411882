"""Rankings of all articles."""

from datetime import timedelta

from wiki_attention.analysis.caveats import days_asked, describe_span, report_caveats, require_days
from wiki_attention.base.dates import DateLike, describe_days, parse_range
from wiki_attention.base.errors import UsageError
from wiki_attention.project.answers.arguments import Period, at_least, period_days, range_days
from wiki_attention.project.base import ProjectBase
from wiki_attention.project.frames import Answer, as_frame

_LONGEST_WINDOW = 3660


class LeaderMethods(ProjectBase):
    @as_frame
    def top(
        self,
        n: int = 25,
        start: DateLike | None = None,
        end: DateLike | None = None,
        *,
        period: Period | None = None,
        theme: str | None = None,
        seed: str | None = None,
    ) -> Answer:
        """The most-viewed articles, with theme, peak day, desktop share and a flag on likely bot traffic.

        Within a `theme` or a `seed`, they are ranked by the share of their views that goes to it.
        A `period` stands for `start` and `end`.
        """
        from wiki_attention.analysis.leaders.scope import Scope
        from wiki_attention.analysis.leaders.top import top_table

        at_least(1, n=n)
        workspace = self.workspace()
        days = range_days(workspace, start, end) if period is None else period_days(workspace, period, start, end)
        scope, counted = Scope(workspace, theme, seed), require_days(workspace, days, partial=True)
        report_caveats(workspace, days, partial=True)
        self.reporter.note(f"Views of {describe_span(counted)}.")
        return top_table(workspace, scope, counted, n)

    @as_frame
    def trending(
        self,
        date: DateLike | None = None,
        n: int = 25,
        *,
        window: int = 15,
        falling: bool = False,
        theme: str | None = None,
        seed: str | None = None,
        start: DateLike | None = None,
        end: DateLike | None = None,
    ) -> Answer:
        """Views in the `window` days up to `date`, minus those in the `window` before.

        `date` is by default the last complete day. `start` and `end` are another way to give the recent window.
        """
        from wiki_attention.analysis.leaders.scope import Scope
        from wiki_attention.analysis.leaders.trending import trending_table

        at_least(1, n=n, window=window)
        if date and end:
            raise UsageError("give either a date or an end, not both")
        workspace = self.workspace()
        first, last = parse_range(start, date or end)
        last = last or require_days(workspace, workspace.require_views().days)[-1]
        window = len(days_asked(workspace, first or last, last)) if first else window
        if window > _LONGEST_WINDOW:
            raise UsageError(f"a window may have up to {_LONGEST_WINDOW:,} days")
        days = [days_asked(workspace, last, last)[0] - timedelta(back) for back in reversed(range(2 * window))]
        table = trending_table(
            workspace, Scope(workspace, theme, seed), days[:window], days[window:], n, falling=falling
        )
        report_caveats(workspace, days)
        self.reporter.note(f"Earlier: {describe_days(days[:window])}. Recent: {describe_days(days[window:])}.")
        return table
