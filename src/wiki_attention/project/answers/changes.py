"""Questions about what changed in the themes."""

from wiki_attention.analysis.baselines import THRESHOLD
from wiki_attention.analysis.caveats import describe_span, report_caveats, require_days
from wiki_attention.base.dates import DateLike, describe_days
from wiki_attention.base.errors import UsageError
from wiki_attention.project.answers.arguments import Names, Period, at_least, listed, period_days, range_days
from wiki_attention.project.base import ProjectBase
from wiki_attention.project.frames import Answer, as_frame


class ChangeMethods(ProjectBase):
    @as_frame
    def series(
        self, themes: Names = (), start: DateLike | None = None, end: DateLike | None = None, *, centred: bool = False
    ) -> Answer:
        """Daily views and share of some themes, by default all, with baseline, excess, ratio and robust z.

        A `centred` baseline uses the weeks on both sides of a day, not those before it.
        """
        from wiki_attention.analysis.changes.theme_days import ThemeDays

        workspace = self.workspace()
        days, names = range_days(workspace, start, end), list(map(workspace.weights.theme_named, listed(themes)))
        report_caveats(workspace, days)
        theme_days = ThemeDays(workspace, centred=centred)
        return theme_days.table(names or theme_days.themes, days)

    @as_frame
    def events(
        self,
        n: int = 25,
        start: DateLike | None = None,
        end: DateLike | None = None,
        *,
        theme: Names = (),
        threshold: float = THRESHOLD,
    ) -> Answer:
        """Unusual episodes that overlap the range, by summed excess views, each named by the pages behind it.

        An episode needs a day whose robust z reaches `threshold`.
        """
        from wiki_attention.analysis.changes.events import events_table, find_events
        from wiki_attention.analysis.changes.theme_days import ThemeDays

        at_least(1, n=n)
        if not threshold > 0:
            raise UsageError(f"threshold must be above 0, not {threshold}")
        workspace = self.workspace()
        days, names = range_days(workspace, start, end), set(map(workspace.weights.theme_named, listed(theme)))
        require_days(workspace, days)
        report_caveats(workspace, days)
        theme_days = ThemeDays(workspace)
        events = [
            event
            for event in find_events(theme_days, threshold)
            if event.start <= days[-1] and event.end >= days[0] and (not names or event.theme in names)
        ]
        return events_table(theme_days, events[:n])

    @as_frame
    def explain(
        self,
        theme: str,
        date: Period | None = None,
        *,
        by: str = "excess",
        seeds: int = 5,
        pages: int = 5,
        start: DateLike | None = None,
        end: DateLike | None = None,
    ) -> Answer:
        """A theme's leading seeds and their pages, on a day or over a period. The rows add up to the theme.

        They are ranked `by` their `excess` over their own baselines, their `fall` below them, or `volume`.
        With `seeds=0` pages are ranked across the theme; with `pages=0` there is a row for each seed.
        """
        from wiki_attention.analysis.changes.explain import Explanation, explanation_table

        at_least(0, seeds=seeds, pages=pages)
        if not seeds and not pages:
            raise UsageError("seeds and pages cannot both be 0")
        workspace = self.workspace()
        name, days = workspace.weights.theme_named(theme), period_days(workspace, date, start, end)
        explanation = Explanation(workspace, name, days, by)
        whole, references = explanation.whole, explanation.reference_days
        report_caveats(workspace, days, against=references)
        self.reporter.note(
            f"{name}, {describe_days(explanation.days)}: {whole.views:,.0f} views"
            + (f", {whole.excess:+,.0f} against a baseline from {describe_days(references)}." if references else ".")
        )
        if not references:
            self.reporter.warn("no other day is stored to make a baseline from, so this is ranked by volume")
        return explanation_table(explanation, seeds, pages)

    @as_frame
    def compare(
        self,
        period: Period | None = None,
        later: Period | None = None,
        *,
        theme: str | None = None,
        pages: int | None = None,
        start: DateLike | None = None,
        end: DateLike | None = None,
    ) -> Answer:
        """Each theme's mean daily views in two periods, with the `pages` (3) that moved it most.

        One period is set against the same weekdays 52 weeks earlier. With a `theme`, the rows are its rising
        and falling `pages` (10 of each) and a remainder.
        """
        from wiki_attention.analysis.changes.compare import YEAR, Comparison, year_on_year

        count = (10 if theme else 3) if pages is None else pages
        at_least(1 if theme else 0, pages=count)
        workspace = self.workspace()
        days, name = period_days(workspace, period, start, end), theme and workspace.weights.theme_named(theme)
        if later is None:
            asked, windows = ([day - YEAR for day in days], days), year_on_year(workspace, days)
        else:
            earlier, recent = sorted([days, period_days(workspace, later)])
            asked = windows = earlier, recent
        comparison = Comparison(workspace, *windows)
        report_caveats(workspace, [*asked[0], *asked[1]])
        self.reporter.note("Mean views a day. Earlier: {}. Recent: {}.".format(*map(describe_span, comparison.windows)))
        return comparison.pages(name, count) if name else comparison.themes(count)
