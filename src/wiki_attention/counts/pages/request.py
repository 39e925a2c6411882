"""The list of titles that a question is about: typed, read from a file, or gathered from categories."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple, Protocol

from wiki_attention.base.arguments import Names, PathLike, at_least, listed
from wiki_attention.base.dates import DateLike, Latest, parse_date
from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.counts.days import Source
from wiki_attention.counts.pages.categories import CategoryArticles, category_articles
from wiki_attention.counts.pages.selection import NO_PAGE, Selection, look_up, report_selection, suggestions
from wiki_attention.formats.title_lists import read_title_list
from wiki_attention.workspace import Workspace

# Titles, or each with the date of its event.
Titles = Names | Mapping[str, DateLike]


class Entry(NamedTuple):
    text: str
    group: str | None = None
    day: date | None = None


class ChosenPages(NamedTuple):
    """The pages of one wiki that a question is about."""

    entries: list[Entry]
    selection: Selection  # Beside `entries`.
    suggested: dict[str, str]
    # Only in an answer about several language editions: this one, and each page's title as it was asked for.
    project: str | None = None
    subjects: Sequence[str] = ()


class PageFinder(Protocol):
    """What knows a wiki's pages: the snapshot or, online, the wiki itself."""

    def look_up(self, texts: Sequence[str]) -> Selection: ...

    def suggestions(self, selection: Selection) -> dict[str, str]: ...

    def category_articles(
        self, names: Sequence[str], depth: int, excluded: Sequence[str]
    ) -> Iterator[CategoryArticles]: ...


@dataclass(frozen=True)
class _SnapshotFinder:
    workspace: Workspace

    def look_up(self, texts: Sequence[str]) -> Selection:
        return look_up(self.workspace, texts)

    def suggestions(self, selection: Selection) -> dict[str, str]:
        return suggestions(self.workspace, selection)

    def category_articles(
        self, names: Sequence[str], depth: int, excluded: Sequence[str]
    ) -> Iterator[CategoryArticles]:
        return category_articles(self.workspace, names, depth, excluded)


@dataclass(frozen=True)
class PageRequest:
    typed: Sequence[Entry]
    from_file: Sequence[Entry]
    categories: Sequence[str]
    depth: int
    exclude_categories: Sequence[str]
    exclude_titles: Sequence[str]

    @property
    def event_days(self) -> list[date]:
        return [entry.day for entry in (*self.typed, *self.from_file) if entry.day]

    def resolve(self, source: Source) -> ChosenPages:
        """Look up each entry once, in the order given."""
        finder: PageFinder = _SnapshotFinder(source) if isinstance(source, Workspace) else source.finder
        entries = [*self.typed, *self.from_file, *self._category_entries(finder, source.reporter)]
        selection = finder.look_up([*(entry.text for entry in entries), *self.exclude_titles])
        _refuse_files(self.typed, selection)
        numbers = selection.page_numbers.tolist()
        for text, number in zip(self.exclude_titles, numbers[len(entries) :], strict=True):
            if number == NO_PAGE:
                raise UsageError(f"{text!r} is to be excluded, but there is no such page")
        left_out = set(numbers[len(entries) :])
        kept: dict[object, int] = {}
        for row, entry in enumerate(entries):
            if numbers[row] not in left_out:
                kept.setdefault((selection.titles[row], selection.faults[row], entry.group, entry.day), row)
        if not kept:
            raise UsageError("every page is excluded")
        selection = selection.take(list(kept.values()))
        suggested = finder.suggestions(selection)
        report_selection(source, selection, suggested)
        return ChosenPages([entries[row] for row in kept.values()], selection, suggested)

    def _category_entries(self, finder: PageFinder, reporter: Reporter) -> Iterable[Entry]:
        """List the articles of the categories. If there are several, each is a group."""
        if not self.categories:
            return
        for name, titles, further in finder.category_articles(self.categories, self.depth, self.exclude_categories):
            deeper = f"; a greater depth would add {further:,} more categories" if further else ""
            if not titles:
                raise UsageError(f"the category {name} has no articles to a depth of {self.depth}{deeper}")
            reporter.note(f"Category {name}, to a depth of {self.depth}: {len(titles):,} articles{deeper}.")
            yield from (Entry(title, name if len(self.categories) > 1 else None) for title in sorted(titles))


def _refuse_files(typed: Sequence[Entry], selection: Selection) -> None:
    """Refuse a file's name in place of a title, which would be answered with empty rows.

    `Path.is_file` would raise on a title that is too long for a file's name.
    """
    for entry, page_id in zip(typed, selection.page_ids, strict=False):
        if not page_id and entry.text.lower().endswith((".csv", ".tsv", ".txt")) and os.path.isfile(entry.text):  # noqa: PTH113
            raise UsageError(f"{entry.text} is a file, not a title. Give it as --titles, or as `file` in Python.")


def page_request(
    titles: Titles,
    reporter: Reporter,
    *,
    dated: bool = False,
    latest: Latest | None = None,
    file: PathLike | None = None,
    groups: Mapping[str, Names] | None = None,
    category: Names = (),
    depth: int = 0,
    exclude_category: Names = (),
    exclude_title: Names = (),
) -> PageRequest:
    """Gather and check the arguments that name pages.

    `dated` asks for the file's column of dates, and `latest` gives the day that this word means among them.
    """
    if isinstance(titles, Path):
        titles, file = (), titles
    dates = titles if isinstance(titles, Mapping) else {}
    typed = [
        *(Entry(title, None, parse_date(dates[title], latest=latest) if dates else None) for title in listed(titles)),
        *(Entry(title, group) for group, members in (groups or {}).items() for title in listed(members)),
    ]
    rows = read_title_list(Path(file), reporter, dated=dated, latest=latest) if file else ()
    request = PageRequest(
        typed, list(map(Entry._make, rows)), listed(category), depth, listed(exclude_category), listed(exclude_title)
    )
    at_least(0, depth=depth)
    if not request.categories and (request.exclude_categories or depth):
        raise UsageError("a depth or an excluded category needs a category to start from")
    if not (request.typed or request.from_file or request.categories):
        raise UsageError("name at least one title, a file of titles or a category")
    return request
