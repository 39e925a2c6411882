"""The list of titles that a question is about: typed, read from a file, or gathered from categories."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arguments import Names, PathLike, listed
from wiki_attention.base.arrays import Array, expand_ranges, numbers, positions_among
from wiki_attention.base.dates import DateLike, parse_date
from wiki_attention.base.errors import UsageError
from wiki_attention.base.near import near_matches
from wiki_attention.counts.pages.selection import NO_SLOT, Selection, look_up, report_selection, suggestions
from wiki_attention.formats.user_table import TITLE_HEADINGS, read_user_table
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.themes.theme_file import category_titles
from wiki_attention.workspace import Workspace

_TITLES = {"title": (*TITLE_HEADINGS, "names_q", "names_u")}
_GROUPS: dict[str, Sequence[str]] = {"group": ("group", "groups")}
_DATES: dict[str, Sequence[str]] = {"date": ("event_date", "date")}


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

    def resolve(self, workspace: Workspace, *, dated: bool) -> ChosenPages:
        """Each entry once, in the order given. `dated` asks for the file's column of dates."""
        from_file = _file_entries(self.file, dated) if self.file else ()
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
        """With several categories, each is a group."""
        if self.depth < 0:
            raise UsageError(f"depth must be at least 0, not {self.depth}")
        if not self.categories:
            if self.exclude_categories or self.depth:
                raise UsageError("a depth or an excluded category needs a category to start from")
            return
        snapshot = workspace.snapshot
        barred = _category_numbers(snapshot, self.exclude_categories)
        for number in _category_numbers(snapshot, self.categories).tolist():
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
    """A file's name in place of a title would be answered with empty rows.

    `Path.is_file` would raise on a title that is too long for a file's name.
    """
    for entry, page_id in zip(typed, selection.page_ids, strict=False):
        if not page_id and entry.text.lower().endswith((".csv", ".tsv", ".txt")) and os.path.isfile(entry.text):  # noqa: PTH113
            raise UsageError(f"{entry.text} is a file, not a title. Give it as --titles, or as `file` in Python.")


def _file_entries(path: Path, dated: bool) -> Iterable[Entry]:
    table = read_user_table(path, _TITLES, _GROUPS | _DATES if dated else _GROUPS)
    spellings: dict[str, str] = {}  # A group is spelled as where it first appears.
    for row, title in enumerate(table.columns["title"]):
        group = table.columns["group"][row] if "group" in table.columns else ""
        try:
            day = parse_date(table.columns["date"][row]) if "date" in table.columns else None
        except UsageError as error:
            raise table.fault(row, str(error)) from None
        yield Entry(title, spellings.setdefault(group.casefold(), group) or None, day)


def _category_numbers(snapshot: Snapshot, names: Sequence[str]) -> Array:
    titles, known = category_titles(names, snapshot.namespaces), snapshot.categories["title"]
    rows = numbers(pc.indices_nonzero(pc.is_in(known, pa.array(titles, pa.string()))))
    found = dict(zip(known.take(rows).to_pylist(), rows.tolist(), strict=True))
    for title in titles:
        if title not in found:
            near = " or ".join(near_matches([title], known)[0])
            raise UsageError(f"the snapshot has no category {title}" + (f"; did you mean {near}?" if near else ""))
    return np.array([found[title] for title in titles], np.int64)


def _descend(snapshot: Snapshot, start: int, depth: int, barred: Array) -> tuple[Array, int]:
    """The categories within `depth` steps, and how many are one step further. Hidden ones are not entered."""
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
) -> PageRequest:
    if isinstance(titles, Path):
        titles, file = (), titles
    dates = titles if isinstance(titles, Mapping) else {}
    entries = [
        *(Entry(title, None, parse_date(dates[title]) if dates else None) for title in listed(titles)),
        *(Entry(title, group) for group, members in (groups or {}).items() for title in listed(members)),
    ]
    return PageRequest(
        entries, Path(file) if file else None, listed(category), depth, listed(exclude_category), listed(exclude_title)
    )
