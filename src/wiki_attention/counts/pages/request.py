"""The list of titles that a question is about: typed, read from a file, or gathered from categories."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arguments import Names, PathLike, listed
from wiki_attention.base.arrays import Array, expand_ranges, positions_among
from wiki_attention.base.dates import DateLike, Latest, parse_date
from wiki_attention.base.errors import UsageError
from wiki_attention.base.near import near_matches
from wiki_attention.counts.pages.selection import NO_SLOT, Selection, look_up, report_selection, suggestions
from wiki_attention.formats.pasted import parse_categories
from wiki_attention.formats.title_lists import read_title_list
from wiki_attention.store.lookups import NOT_FOUND
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.workspace import Workspace

# Titles, or each with the date of its event.
Titles = Names | Mapping[str, DateLike]


class Entry(NamedTuple):
    text: str
    group: str | None = None
    day: date | None = None


class ChosenPages(NamedTuple):
    entries: list[Entry]
    selection: Selection  # Beside `entries`.
    suggested: dict[str, str]


@dataclass(frozen=True)
class PageRequest:
    entries: Sequence[Entry]
    file: Path | None
    categories: Sequence[str]
    depth: int
    exclude_categories: Sequence[str]
    exclude_titles: Sequence[str]
    latest: Latest | None

    def resolve(self, workspace: Workspace, *, dated: bool) -> ChosenPages:
        """Look up each entry once, in the order given. `dated` asks for the file's column of dates."""
        from_file = (
            map(Entry._make, read_title_list(self.file, workspace.reporter, dated=dated, latest=self.latest))
            if self.file
            else ()
        )
        entries = [*self.entries, *from_file, *self._category_entries(workspace)]
        if not entries:
            raise UsageError("name at least one title, a file of titles or a category")
        selection = look_up(workspace, [*(entry.text for entry in entries), *self.exclude_titles])
        _refuse_files(self.entries, selection)
        left_out = set(selection.slots[len(entries) :].tolist()) - {NO_SLOT}
        for text, slot in zip(self.exclude_titles, selection.slots[len(entries) :], strict=True):
            if slot == NO_SLOT:
                raise UsageError(f"{text!r} is to be excluded, but there is no such page")
        kept: dict[object, int] = {}
        for row, (entry, slot) in enumerate(zip(entries, selection.slots.tolist(), strict=False)):
            if slot not in left_out:
                kept.setdefault((selection.titles[row], selection.faults[row], entry.group, entry.day), row)
        if not kept:
            raise UsageError("every page is excluded")
        selection = selection.take(list(kept.values()))
        suggested = suggestions(workspace, selection)
        report_selection(workspace, selection, suggested)
        return ChosenPages([entries[row] for row in kept.values()], selection, suggested)

    def _category_entries(self, workspace: Workspace) -> Iterable[Entry]:
        """List the articles of the categories. If there are several, each is a group."""
        if self.depth < 0:
            raise UsageError(f"depth must be at least 0, not {self.depth}")
        if not self.categories:
            if self.exclude_categories or self.depth:
                raise UsageError("a depth or an excluded category needs a category to start from")
            return
        snapshot = workspace.snapshot
        barred = _category_numbers(workspace, self.exclude_categories)
        for number in _category_numbers(workspace, self.categories).tolist():
            name = snapshot.categories["title"][number].as_py()
            reached, further = _descend(snapshot, number, self.depth, barred)
            articles = np.setdiff1d(_articles_in(snapshot, reached), _articles_in(snapshot, barred))
            deeper = f"; a greater depth would add {further:,} more categories" if further else ""
            if not len(articles):
                raise UsageError(f"the category {name} has no articles to a depth of {self.depth}{deeper}")
            workspace.reporter.note(f"Category {name}, to a depth of {self.depth}: {len(articles):,} articles{deeper}.")
            titles = sorted(snapshot.articles["title"].take(articles).to_pylist())
            yield from (Entry(title, name if len(self.categories) > 1 else None) for title in titles)


def _refuse_files(typed: Sequence[Entry], selection: Selection) -> None:
    """Refuse a file's name in place of a title, which would be answered with empty rows.

    `Path.is_file` would raise on a title that is too long for a file's name.
    """
    for entry, page_id in zip(typed, selection.page_ids, strict=False):
        if not page_id and entry.text.lower().endswith((".csv", ".tsv", ".txt")) and os.path.isfile(entry.text):  # noqa: PTH113
            raise UsageError(f"{entry.text} is a file, not a title. Give it as --titles, or as `file` in Python.")


def _category_numbers(workspace: Workspace, names: Sequence[str]) -> Array:
    snapshot = workspace.snapshot
    titles = parse_categories(names, workspace.config.project, snapshot.namespaces)
    found = snapshot.find_categories(titles)
    for title, number in zip(titles, found, strict=True):
        if number == NOT_FOUND:
            near = " or ".join(near_matches([title], snapshot.categories["title"])[0])
            raise UsageError(f"the snapshot has no category {title}" + (f"; did you mean {near}?" if near else ""))
    return found.astype(np.int64)


def _descend(snapshot: Snapshot, start: int, depth: int, barred: Array) -> tuple[Array, int]:
    """Find the categories within `depth` steps, and count those one step further. Hidden ones are not entered."""
    links, is_open = snapshot.subcategories, ~snapshot.categories["hidden"].to_numpy()
    is_open[barred] = False
    levels: list[Array] = []
    frontier = np.array([start])
    while len(frontier) and len(levels) <= depth:
        levels.append(frontier)
        is_open[frontier] = False
        children = links.targets[expand_ranges(links.offsets[frontier], links.offsets[frontier + 1])[0]]
        frontier = np.unique(children[is_open[children]])
    return np.concatenate(levels), len(frontier)


def _articles_in(snapshot: Snapshot, categories: Array) -> Array:
    links = snapshot.article_categories
    entries = positions_among(links.targets, categories)
    return np.searchsorted(links.offsets, entries.astype(links.offsets.dtype), "right") - 1


def page_request(
    titles: Titles,
    *,
    file: PathLike | None = None,
    groups: Mapping[str, Names] | None = None,
    category: Names = (),
    depth: int = 0,
    exclude_category: Names = (),
    exclude_title: Names = (),
    latest: Latest | None = None,
) -> PageRequest:
    """Gather the arguments that name pages. `latest` gives the day that this word means as an event's date."""
    if isinstance(titles, Path):
        titles, file = (), titles
    dates = titles if isinstance(titles, Mapping) else {}
    entries = [
        *(Entry(title, None, parse_date(dates[title], latest=latest) if dates else None) for title in listed(titles)),
        *(Entry(title, group) for group, members in (groups or {}).items() for title in listed(members)),
    ]
    return PageRequest(
        entries,
        Path(file) if file else None,
        listed(category),
        depth,
        listed(exclude_category),
        listed(exclude_title),
        latest,
    )
