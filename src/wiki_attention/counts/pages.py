"""The pages that a question names: typed, in a file or a data frame, in groups, by category or by WikiProject."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Protocol, runtime_checkable

from wiki_attention.base.arguments import Names, listed
from wiki_attention.base.dates import DateLike, Latest, parse_date
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import ARGUMENT, PYTHON_ONLY, Option
from wiki_attention.base.reporter import Reporter
from wiki_attention.base.user_frame import is_frame
from wiki_attention.base.wording import counted, quoted
from wiki_attention.counts.selection import NO_PAGE, Selection, report_selection
from wiki_attention.formats.title_lists import read_title_list

UNGROUPED = "(ungrouped)"


class Entry(NamedTuple):
    text: str
    group: str | None = None
    day: date | None = None


class CategoryArticles(NamedTuple):
    name: str
    titles: list[str]
    further: int  # The categories that one more level would add.
    of_talk_pages: bool = False  # The category holds these articles' talk pages.


class PageFinder(Protocol):
    """What knows a wiki's pages: the snapshot or, online, the wiki itself."""

    @property
    def faults(self) -> Mapping[str, str]:
        """The words for each reason why a title has no page."""

    def look_up(self, texts: Sequence[str]) -> Selection:
        """Find the pages that titles, in any spelling that the wiki would take, or URLs mean."""

    def suggestions(self, selection: Selection) -> dict[str, str]: ...

    def category_articles(
        self, names: Sequence[str], depth: int, excluded: Sequence[str]
    ) -> Iterator[CategoryArticles]: ...


@runtime_checkable
class WikiProjectFinder(Protocol):
    """What knows the articles of WikiProjects. No dump lists them."""

    def wikiproject_articles(self, name: str) -> list[str]: ...


class ChosenPages(NamedTuple):
    """The pages of one wiki that a question is about."""

    entries: list[Entry]
    selection: Selection  # Beside `entries`.
    suggested: dict[str, str]
    method: Sequence[str] = ()
    # Only in an answer about several language editions: this one, and each page's title as it was asked for.
    project: str | None = None
    subjects: Sequence[str] = ()

    @property
    def groups(self) -> dict[str, list[int]]:
        """Each group's page numbers, in order. A page counts once, however many of its titles are listed."""
        members: dict[str, set[int]] = {}
        for entry, page in zip(self.entries, self.selection.page_numbers.tolist(), strict=True):
            members.setdefault(entry.group or UNGROUPED, set()).add(page)
        return {name: sorted(pages - {NO_PAGE}) for name, pages in members.items()}

    def group_named(self, text: str) -> str | None:
        """Find a group, however its name is capitalised or spaced."""
        spellings = {name.replace("_", " ").casefold(): name for name in self.groups}
        return spellings.get(text.replace("_", " ").casefold())


@dataclass
class Pages:
    """An answer with a parameter of this type takes each field as an option. It is false if no page is named."""

    titles: Annotated[
        Names | Mapping[str, DateLike],
        Option(
            "Titles or URLs, a mapping from each to the date of its event, or a data frame.", "[TITLE]...", ARGUMENT
        ),
    ] = ()
    file: Annotated[
        Any, Option("A list of titles or URLs, or a table: title[,group][,date].", flag="--titles", is_file=True)
    ] = None
    groups: Annotated[Mapping[str, Names] | None, Option("Each group's name with its titles.", flag=PYTHON_ONLY)] = None
    category: Annotated[Names, Option("The articles in this category; repeatable.", "NAME", many=True)] = ()
    depth: Annotated[int, Option("Levels of subcategories.", least=0)] = 0
    exclude_category: Annotated[Names, Option("Leave out this branch; repeatable.", "NAME", many=True)] = ()
    exclude_title: Annotated[Names, Option("Leave out this page; repeatable.", "TITLE", many=True)] = ()
    wikiproject: Annotated[
        Names, Option("Online: the articles of this WikiProject; repeatable.", "NAME", many=True)
    ] = ()
    _entries: list[Entry] | None = field(default=None, init=False)
    _is_given: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        # A list that turned out empty must be refused, and not be answered with the whole wiki.
        self._is_given = not isinstance(self.titles, tuple | None) or self.groups is not None
        if isinstance(self.titles, Path) or is_frame(self.titles):
            if self.file is not None:
                raise UsageError("give one table of titles, not one as `titles` and another as `file`")
            self.titles, self.file = (), self.titles
        if not isinstance(self.titles, Mapping):
            self.titles = listed(() if self.titles is None else self.titles)
        if not isinstance(self.groups, Mapping | None):
            raise UsageError('`groups` maps each name to its titles, as in {"whales": ["Orca", "Blue whale"]}')
        self.groups = {str(name): listed(titles) for name, titles in (self.groups or {}).items()}
        if not self.category and (self.exclude_category or self.depth):
            raise UsageError("a depth or an excluded category needs a category to start from")

    def __bool__(self) -> bool:
        return self.file is not None or any([self._is_given, self.titles, self.category, self.wikiproject])

    def read(self, reporter: Reporter, *, dated: bool = False, latest: Latest | None = None) -> list[Entry]:
        """List the titles that are named one by one. Only the first call reads the file.

        `dated` asks for the file's column of dates, and `latest` gives the day that this word means among them.
        """
        if self._entries is None:
            dates = self.titles if isinstance(self.titles, Mapping) else {}
            rows = () if self.file is None else read_title_list(self.file, reporter, dated=dated, latest=latest)
            self._entries = [
                *(
                    Entry(title, None, parse_date(dates[title], latest=latest) if dates else None)
                    for title in listed(self.titles)
                ),
                *(Entry(title, group) for group, titles in (self.groups or {}).items() for title in titles),
                *map(Entry._make, rows),
            ]
        if not (self._entries or self.category or self.wikiproject):
            raise UsageError("name at least one title, a file of titles or a category")
        return self._entries

    def resolve(self, finder: PageFinder, reporter: Reporter) -> ChosenPages:
        """Look up each entry once, in the order given, and report those that have no page."""
        entries = [
            *self.read(reporter),
            *self._wikiproject_entries(finder, reporter),
            *self._category_entries(finder, reporter),
        ]
        selection = finder.look_up([*(entry.text for entry in entries), *self.exclude_title])
        _refuse_files(listed(self.titles), selection)
        numbers = selection.page_numbers.tolist()
        for text, number in zip(self.exclude_title, numbers[len(entries) :], strict=True):
            if number == NO_PAGE:
                raise UsageError(f"{text!r} is to be excluded, but there is no such page")
        left_out = set(numbers[len(entries) :])
        kept: dict[object, int] = {}
        for row, entry in enumerate(entries):
            if numbers[row] not in left_out:
                kept.setdefault((selection.titles[row], selection.faults[row], entry.group, entry.day), row)
        if not kept:
            raise UsageError("every page is excluded")
        if len(kept) < len(numbers):
            selection = selection.take(list(kept.values()))
        suggested = finder.suggestions(selection)
        report_selection(reporter, selection, suggested, finder.faults)
        chosen = ChosenPages([entries[row] for row in kept.values()], selection, suggested)
        return chosen._replace(method=list(self._method(chosen)))

    def _category_entries(self, finder: PageFinder, reporter: Reporter) -> Iterator[Entry]:
        """List the articles of the categories. If there are several, each is a group."""
        names = listed(self.category)
        found = finder.category_articles(names, self.depth, listed(self.exclude_category)) if names else ()
        for name, titles, further, of_talk_pages in found:
            deeper = f"; a greater depth would add {further:,} more categories" if further else ""
            only = "Files, talk pages and other pages that are no articles are left out."
            only = "It holds talk pages, which stand for their articles." if of_talk_pages else only
            if not titles:
                raise UsageError(f"the category {name} has no articles to a depth of {self.depth}{deeper}. {only}")
            reporter.note(f"Category {name}, to a depth of {self.depth}: {len(titles):,} articles{deeper}. {only}")
            yield from (Entry(title, name if len(names) > 1 else None) for title in sorted(titles))

    def _wikiproject_entries(self, finder: PageFinder, reporter: Reporter) -> Iterator[Entry]:
        """List the articles of the WikiProjects. If there are several, each is a group."""
        for name in (names := listed(self.wikiproject)):
            if not isinstance(finder, WikiProjectFinder):
                raise UsageError(
                    f"no dump lists the articles of the WikiProject {name}: add --online, or `online=True` in Python. "
                    "From a store, name the project's category of talk pages with --category."
                )
            titles = finder.wikiproject_articles(name)
            reporter.note(f"WikiProject {name}: {counted(len(titles), 'article')}.")
            yield from (Entry(title, name if len(names) > 1 else None) for title in titles)

    def _method(self, chosen: ChosenPages) -> Iterator[str]:
        """Say which pages were studied, and where they came from."""
        selection, groups = chosen.selection, chosen.groups
        if self.category:
            names = quoted(listed(self.category))
            yield f"Articles were taken from the category {names}, to a depth of {self.depth} subcategories."
        if self.wikiproject:
            yield f"The articles were those tagged for the WikiProject {quoted(listed(self.wikiproject))}."
        if isinstance(self.file, str | os.PathLike):
            yield f"The articles are listed in {Path(self.file).name}."
        if left_out := [*self.exclude_title, *self.exclude_category]:
            yield f"We left out {quoted(left_out)}."
        for name, pages in groups.items():
            whose = "We followed" if list(groups) == [UNGROUPED] else f"The group “{name}” had"
            titles = [title or "?" for title in selection.counts.titles.take(pages).to_pylist()] if pages else []
            yield f"{whose} {counted(len(pages), 'page')}{f': {quoted(titles)}' if titles else ''}."
        if lacking := [title for title, fault in zip(selection.titles, selection.faults, strict=True) if fault]:
            yield f"No page was found for {quoted(lacking)}."


def _refuse_files(typed: Sequence[str], selection: Selection) -> None:
    """Refuse a file's name in place of a title, which would be answered with empty rows.

    `Path.is_file` would raise on a title that is too long for a file's name.
    """
    for text, page_id in zip(typed, selection.page_ids, strict=False):
        if not page_id and text.lower().endswith((".csv", ".tsv", ".txt")) and os.path.isfile(text):  # noqa: PTH113
            raise UsageError(f"{text} is a file, not a title. Give it as --titles, or as `file` in Python.")
