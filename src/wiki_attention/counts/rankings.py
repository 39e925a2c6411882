"""The pages that a ranking is of: those that are named, or the whole wiki's but for excluded ones."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arguments import Names, listed
from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import Option
from wiki_attention.base.wording import quoted, some_of
from wiki_attention.counts.columns import NOT_CREATED, page_columns, status_column
from wiki_attention.counts.pages import Pages
from wiki_attention.counts.selection import NO_PAGE
from wiki_attention.counts.wiki import Leaders, Term, Wiki
from wiki_attention.statistics.shapes import DAYS_AFTER
from wiki_attention.store.views import DayStatus

ROWS = 25
FLAGGED_KEPT = "Flagged articles were kept."
RankedRows = Annotated[int | None, Option(f"Rows to give: by default {ROWS}, or all named pages.", flag="-n", least=1)]


def leading_pages(
    wiki: Wiki, terms: Sequence[Term], count: int, theme: str | None, seed: str | None, excluded: Names
) -> Leaders:
    """Do as `Wiki.leading` does, without the pages that the `excluded` titles mean."""
    if not (excluded := listed(excluded)):
        return wiki.leading(terms, count, theme, seed)
    selection = wiki.choose(Pages(excluded)).selection
    if not wiki.is_one_of_several and any(selection.faults):
        lacking = [title for title, fault in zip(selection.titles, selection.faults, strict=True) if fault]
        raise UsageError(f"{lacking[0]!r} is to be excluded, but there is no such page")
    found = wiki.leading(terms, count + len(selection.counts), theme, seed)
    kept = numbers(pc.indices_nonzero(pc.invert(pc.is_in(found.titles, selection.counts.titles))))[:count]
    return Leaders(
        found.titles.take(kept),
        [views[kept] for views in found.totals],
        None if found.counts is None else found.counts.take(kept),
        None if found.page_ids is None else found.page_ids[kept],
        found.themes and [found.themes[row] for row in kept],
        None if found.weights is None else found.weights[kept],
        [*found.method, f"We left out {quoted(excluded)}."],
    )


def check_named(wiki: Wiki, pages: Pages, theme: str | None, seed: str | None = None) -> None:
    """Find the faults in any named pages and their file, so that those do not wait for the first request."""
    if pages:
        if theme or seed:
            raise UsageError("rank either named pages, or within a theme or a seed")
        pages.read(wiki.reporter)


class NamedPages:
    """Named pages over some `days`, of which the `counted` ones are used."""

    def __init__(self, wiki: Wiki, pages: Pages, days: Sequence[date], counted: Sequence[date]) -> None:
        wiki.expect(days[-1] + timedelta(DAYS_AFTER))  # The verdict on bots looks at the weeks after a rise.
        self.chosen, self._reporter = wiki.choose(pages), wiki.reporter
        self.counts = self.chosen.selection.counts
        # By page, how many of the counted days came before it was made.
        self.days_before = np.array(counted, "datetime64[D]").searchsorted(self.counts.creation_days(counted))
        self._exists = self.days_before < len(counted)
        self._is_whole = (self.days_before == 0) & all(wiki.views.status(day) == DayStatus.COMPLETE for day in days)

    def ranked(self, scores: Array, count: int | None) -> "RankedTitles":
        """Order the titles by their pages' scores, and then by title. Those without a count come last."""
        selection = self.chosen.selection
        titles, exists = pa.array(selection.titles, pa.string()), selection.by_title(self._exists)
        keys = pa.table({"exists": exists, "score": selection.by_title(scores), "title": titles})
        order = [("exists", "descending"), ("score", "descending"), ("title", "ascending")]
        if unmade := titles.filter(~exists & (selection.page_numbers != NO_PAGE)).to_pylist():
            self._reporter.warn(f"not yet created in these days: {some_of(unmade)}")
        overrides = {DayStatus.PARTIAL.value: ~selection.by_title(self._is_whole), NOT_CREATED: ~exists}
        overrides = {status: cells[:, None] for status, cells in overrides.items()}
        status = status_column(selection.faults, [DayStatus.COMPLETE.value], overrides)
        described = pa.table({"title": titles, "status": status, **page_columns(self.chosen, 1, details=False)})
        rows = numbers(pc.sort_indices(keys, order))[:count]
        return RankedTitles(self, described.take(rows), rows[exists[rows]])


class RankedTitles:
    """The rows of a ranking of named pages. `pages` are the numbers of those that it shows a count of."""

    def __init__(self, named: NamedPages, described: pa.Table, counted_rows: Array) -> None:
        selection, self._described = named.chosen.selection, described
        self.pages, firsts, places = np.unique(selection.page_numbers[counted_rows], True, True)
        self.counts = named.counts if len(self.pages) == len(named.counts) else named.counts.take(self.pages)
        self.page_ids = selection.page_ids[counted_rows[firsts]].astype(np.int64)
        self._absent = np.arange(len(described)) >= len(places)
        self._places = pa.array(np.pad(places, (0, len(described) - len(places))), mask=self._absent)

    def table(self, columns: Mapping[str, Any]) -> pa.Table:
        """Give the rank, the title, some columns that are beside `pages`, and the status."""
        described, by_title = self._described, pa.table(columns).take(self._places)
        ranks = pa.array(np.arange(1, len(described) + 1), mask=self._absent)
        return pa.table(
            [ranks, described["title"], *by_title.columns, *described.columns[1:]],
            ["rank", "title", *columns, *described.column_names[1:]],
        )
