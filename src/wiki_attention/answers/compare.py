"""Two periods side by side, in mean views a day, so that their lengths and gaps do not matter."""

from datetime import date, timedelta
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from wiki_attention.base.arguments import at_least
from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import DateLike, Period, describe_days
from wiki_attention.base.errors import UsageError
from wiki_attention.counts.article_totals import window_totals
from wiki_attention.counts.days import describe_span, period_days, report_caveats, require_days
from wiki_attention.counts.membership import OTHER_PAGES, leading_members
from wiki_attention.counts.series import SeriesStore
from wiki_attention.themes.theme_file import OTHER
from wiki_attention.themes.walk import WHOLE
from wiki_attention.workspace import Workspace

YEAR = timedelta(weeks=52)


def compare(
    workspace: Workspace,
    period: Period | None,
    later: Period | None,
    *,
    theme: str | None,
    pages: int | None,
    start: DateLike | None,
    end: DateLike | None,
) -> pa.Table:
    """Answer `Project.compare`."""
    count = (10 if theme else 3) if pages is None else pages
    at_least(1 if theme else 0, pages=count)
    days, name = period_days(workspace, period, start, end), theme and workspace.weights.theme_named(theme)
    if later is None:
        asked, windows = ([day - YEAR for day in days], days), year_on_year(workspace, days)
    else:
        earlier, recent = sorted([days, period_days(workspace, later)])
        asked = windows = earlier, recent
    comparison = Comparison(workspace, *windows)
    report_caveats(workspace, [*asked[0], *asked[1]])
    workspace.reporter.note(
        "Mean views a day. Earlier: {}. Recent: {}.".format(*map(describe_span, comparison.windows))
    )
    return comparison.pages(name, count) if name else comparison.themes(count)


def year_on_year(workspace: Workspace, days: list[date]) -> tuple[list[date], list[date]]:
    """The same weekdays 52 weeks earlier, and `days`. A day counts only if its partner is complete too."""
    earlier = set(require_days(workspace, [day - YEAR for day in days]))
    stored = require_days(workspace, days)
    recent = [day for day in stored if day - YEAR in earlier]
    if not recent:
        raise UsageError(f"no day of {describe_days(days)} is complete both then and 52 weeks earlier")
    if 2 * len(recent) < len(stored):
        raise UsageError(
            f"only {len(recent):,} of these {len(stored):,} days have a complete day 52 weeks earlier, too few to "
            f"stand for the period. Read the year before, or compare {recent[0]}..{recent[-1]}."
        )
    return [day - YEAR for day in recent], recent


class Comparison:
    def __init__(self, workspace: Workspace, earlier: list[date], recent: list[date]) -> None:
        self._workspace, self._themes = workspace, [*workspace.weights.themes, OTHER]
        self.windows = [require_days(workspace, days) for days in (earlier, recent)]
        self._earlier, self._recent = (
            SeriesStore(workspace).read(days).theme_views(workspace.weights).mean(axis=0) for days in self.windows
        )

    def themes(self, pages: int) -> pa.Table:
        """`pages` names those that moved most in the direction that the theme did."""
        earlier, recent = self._earlier, self._recent
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = {
                "ratio": recent / earlier,
                "earlier_share": earlier / earlier.sum(),
                "recent_share": recent / recent.sum(),
            }
        table = pa.table(
            {
                "theme": self._themes,
                "earlier": earlier,
                "recent": recent,
                "change": recent - earlier,
                **{name: pa.array(values, mask=~np.isfinite(values)) for name, values in ratios.items()},
            }
        )
        if not pages:
            return table
        names = [
            " | ".join(page["title"] for page in self._movers(theme, 1 if change >= 0 else -1, pages)) or None
            for theme, change in zip(self._themes, recent - earlier, strict=True)
        ]
        return table.append_column("pages", pa.array(names, pa.string()))

    def pages(self, theme: str, count: int) -> pa.Table:
        """A theme's risers, its fallers and a remainder, in weighted views: the rows add up to the theme."""
        rows, column = [*self._movers(theme, 1, count), *self._movers(theme, -1, count)], self._themes.index(theme)
        earlier = self._earlier[column] - sum(row["earlier"] for row in rows)
        recent = self._recent[column] - sum(row["recent"] for row in rows)
        rows.append({"title": OTHER_PAGES, "earlier": earlier, "recent": recent})
        return pa.Table.from_pylist([row | {"change": row["recent"] - row["earlier"]} for row in rows], _PAGES)

    @cached_property
    def _totals(self) -> tuple[Array, Array, dict[int, Array]]:
        """Each article's views in both windows, and whole numbers in proportion to its rise and to its fall."""
        earlier, recent = window_totals(self._workspace, self.windows)
        rise = recent * len(self.windows[0]) - earlier * len(self.windows[1])
        return earlier, recent, {1: rise, -1: -rise}

    def _movers(self, theme: str, sign: int, count: int) -> list[dict[str, Any]]:
        workspace, (earlier, recent, scores) = self._workspace, self._totals
        members = leading_members(workspace, workspace.weights.seeds_of(theme), scores[sign], count)
        pages, weights = workspace.snapshot.articles.take(members.articles), members.weights / WHOLE
        columns = {
            "title": pages["title"],
            "earlier": earlier[members.articles] * weights / len(self.windows[0]),
            "recent": recent[members.articles] * weights / len(self.windows[1]),
            "weight": weights,
            "page_id": pages["page_id"],
        }
        return pa.table(columns).to_pylist()


_PAGES = pa.schema(
    {
        "title": pa.string(),
        **dict.fromkeys(("earlier", "recent", "change", "weight"), pa.float64()),
        "page_id": pa.int64(),
    }
)
