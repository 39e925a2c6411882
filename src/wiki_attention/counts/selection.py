"""The pages that a user's titles mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.reporter import Reporter
from wiki_attention.base.wording import some_of
from wiki_attention.counts.page_counts import PageCounts

FAULTS = {
    "unknown": "not in the snapshot",
    "not_article": "outside the article namespace",
    "broken_redirect": "a redirect that leads to no page",
    "no_article": "a Wikidata item that has no article in this wiki",
    "other_wiki": "on another wiki",
}
NO_PAGE = -1


@dataclass(frozen=True)
class Selection:
    """The pages that requested titles mean, an item for each title. One with a fault has no page, and NO_PAGE."""

    titles: list[str]  # As the wiki spells them.
    faults: list[str | None]  # Keys of FAULTS.
    pages: list[str | None]  # The titles that redirects lead to.
    page_ids: Array  # Theirs; 0 if not known.
    wikidata: Array
    page_numbers: Array  # In `counts`. Titles that mean the same page share one.
    counts: PageCounts

    def take(self, kept: list[int]) -> "Selection":
        """Keep some of the titles, and only their pages."""
        numbers = self.page_numbers[kept]
        distinct = np.flatnonzero(np.bincount(numbers[numbers != NO_PAGE]))
        return Selection(
            [self.titles[row] for row in kept],
            [self.faults[row] for row in kept],
            [self.pages[row] for row in kept],
            self.page_ids[kept],
            self.wikidata[kept],
            np.where(numbers == NO_PAGE, NO_PAGE, np.searchsorted(distinct, numbers)),
            self.counts.take(distinct),
        )

    def by_title(self, by_page: Array) -> Array:
        """Turn rows by page into rows by requested title. Those without a page get zeros."""
        result, found = np.zeros((len(self.titles), *by_page.shape[1:]), by_page.dtype), self.page_numbers != NO_PAGE
        result[found] = by_page[self.page_numbers[found]]
        return result

    def views_from(self, firsts: Array, width: int, days: Sequence[date]) -> Array:
        """Give by title the views of `width` days from its own first, an ordinal. Those not among `days` are 0."""
        views, rows = np.zeros((len(self.titles), width), np.int64), np.flatnonzero(self.page_numbers != NO_PAGE)
        rows = rows[np.argsort(firsts[rows], kind="stable")]
        firsts, pages = firsts[rows], self.page_numbers[rows]
        for run, daily in self.counts.read(days, lambda _, daily: daily) if len(rows) and days else ():
            for day, own in zip(map(date.toordinal, run), daily, strict=True):
                inside = slice(*firsts.searchsorted([day - width, day], "right"))
                views[rows[inside], day - firsts[inside]] = own[pages[inside]]
        return views


def report_selection(
    reporter: Reporter, selection: Selection, suggested: dict[str, str], faults: Mapping[str, str]
) -> None:
    """Say which titles have no page, in the words of `faults`, and which stand for another."""
    by_fault: dict[str, list[str]] = {fault: [] for fault in FAULTS}
    by_page: dict[int, list[str]] = {}
    redirects = []
    entries = zip(selection.titles, selection.faults, selection.pages, selection.page_numbers.tolist(), strict=True)
    for title, fault, page, number in dict.fromkeys(entries):
        if fault:
            by_fault[fault].append(f"{title} (did you mean {suggested[title]}?)" if title in suggested else title)
            continue
        by_page.setdefault(number, []).append(title)
        if page != title:
            redirects.append(f"{title} -> {page or 'a page outside the article namespace'}")
    for fault, titles in by_fault.items():
        if titles:
            reporter.warn(f"{faults[fault]}: {some_of(titles)}")
    if redirects:
        reporter.note(f"Redirects, given their target's views: {some_of(redirects)}")
    if same := [" = ".join(titles) for titles in by_page.values() if len(titles) > 1]:
        reporter.warn(f"these are the same page, so do not add up their rows: {some_of(same)}")
