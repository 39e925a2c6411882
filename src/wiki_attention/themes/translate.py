"""Carrying a theme file to another wiki, through the Wikidata items that link their pages."""

import re
from collections import defaultdict
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.errors import UsageError
from wiki_attention.store.pasted_pages import find_pages
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.themes.categories import KIND_KEYS, Kind, category_kinds, matching
from wiki_attention.themes.labels import Labels, Matches, read_themes
from wiki_attention.themes.seeds import unusable_as_seed
from wiki_attention.themes.theme_file import BUILT_IN_NAME, OTHER, ThemeFile, ThemeRules
from wiki_attention.themes.walk import WHOLE

CARRIED = "carried"

_NONE = -1
_PLAIN_RULES = ("exhaustive", "depth", "biographies", "depth_decay", "winner_takes_all")
# So many names that differ only in a number become one pattern, which also covers those without an item.
_LEAST_FOR_PATTERN = 3
_MAX_PATTERNS = 50


class Entry(NamedTuple):
    """What became of one name in the theme file."""

    key: str
    theme: str | None
    title: str
    translation: str | None
    status: str


class _Bridge:
    """Leads from the rows of one snapshot's articles or categories to those of another's."""

    def __init__(self, origin: pa.Table, target: pa.Table, wikis: tuple[str, str]) -> None:
        self._origin, self._target, self._wikis = origin, target, wikis
        self._items = numbers(origin["wikidata"])
        found = numbers(pc.index_in(origin["wikidata"], target["wikidata"]).fill_null(_NONE))
        self.rows = np.where(self._items == 0, _NONE, found)

    def cross(self, row: int) -> tuple[str | None, str]:
        """Give the title on the other side, and a status. A negative row stands for a page that was not found."""
        if row < 0:
            return None, f"is not in the snapshot of {self._wikis[0]}"
        if self._items[row] == 0:
            return None, "has no Wikidata item"
        if self.rows[row] == _NONE:
            return None, f"has no counterpart in {self._wikis[1]} (Q{self._items[row]})"
        return self._target["title"][self.rows[row]].as_py(), CARRIED


class Translation:
    """A theme file in another wiki's names.

    `rules` is its content, `tables` the rows of its `table` and its own `examples`, and `report` the account.
    """

    def __init__(self, theme_file: ThemeFile, origin: Snapshot, target: Snapshot) -> None:
        self._file, self._origin, self._target = theme_file, origin, target
        wikis = origin.info.wiki, target.info.wiki
        self._categories = _Bridge(origin.categories, target.categories, wikis)
        self._articles = _Bridge(origin.articles, target.articles, wikis)
        self.report: list[Entry] = []
        seeds = self._seeds()
        themes, table, examples = read_themes(theme_file)
        self.tables = {
            key: self._table(key, tables, themes)
            for key, tables in (("table", [table] if table else []), ("examples", examples))
            if tables
        }
        self.tables = {key: rows for key, rows in self.tables.items() if len(rows)}
        if not seeds and not self.tables:
            raise UsageError(
                f"{theme_file.path}: nothing in it has a counterpart in {target.info.wiki}. "
                "Both snapshots need the Wikidata ids of page_props."
            )
        rules = theme_file.rules
        self.rules: dict[str, Any] = {"themes": seeds}
        self.rules |= {key: value for key in _PLAIN_RULES if (value := getattr(rules, key)) != getattr(ThemeRules, key)}
        if theme_file.has_built_in_examples:
            self.rules["examples"] = [BUILT_IN_NAME]
        if rules.people_theme in seeds:
            self.rules["biography_theme"] = rules.people_theme
        else:
            self.rules.pop("biographies", None)
        self.rules |= self._kinds({title for titles in seeds.values() for title in titles}) | self._excluded()
        # Left out, `biography_patterns` would stand for the English ones.
        self.rules = {k: value for k, value in self.rules.items() if value not in ([], {}) or k == "biography_patterns"}
        kept = {*seeds, *(theme for rows in self.tables.values() for theme in rows["theme"].unique().to_pylist())}
        kept.update(theme_file.built_in_themes * theme_file.has_built_in_examples)
        self.lost_themes = [theme for theme in themes if theme not in kept]

    def _seeds(self) -> dict[str, list[str]]:
        owners, seeds = self._file.seeds(self._origin.namespaces), defaultdict(list)
        rows = self._origin.find_categories(list(owners))
        for (title, theme), row in zip(owners.items(), rows, strict=True):
            translation, status = self._categories.cross(row)
            if translation and (cause := unusable_as_seed(self._target, self._categories.rows[row])):
                status = f"its counterpart {cause}"
            elif translation:
                seeds[theme].append(translation)
            self.report.append(Entry("themes", theme, title, translation, status))
        return dict(seeds)

    def _kinds(self, seeds: set[str]) -> dict[str, list[str]]:
        """Carry the blocked, fallback and biography categories. A pattern is carried as the categories it matches."""
        kinds, crossing = category_kinds(self._file, self._origin, []), self._categories.rows
        titles = self._target.categories["title"]
        given = np.full(len(titles), _NONE, np.int8)
        given[crossing[crossing != _NONE]] = kinds[crossing != _NONE]
        given[self._target.find_categories(list(seeds))] = Kind.TOPIC
        rules = {}
        for kind, key in KIND_KEYS.items():
            self._report_kind(kind, kinds)
            rules[key.names], rules[key.patterns] = _condense(titles, given, kind)
        return rules

    def _report_kind(self, kind: Kind, kinds: Array) -> None:
        key, rules = KIND_KEYS[kind], self._file.rules
        names = self._file.categories(key.names, self._origin.namespaces)
        for title, row in zip(names, self._origin.find_categories(names), strict=True):
            self.report.append(Entry(key.names, None, title, *self._categories.cross(row)))
        spaced = pc.replace_substring(self._origin.categories["title"], "_", " ")
        for pattern in getattr(rules, key.patterns):
            crossed = self._categories.rows[matching(spaced, [pattern]) & (kinds == kind)] != _NONE
            status = CARRIED if crossed.all() else f"{crossed.sum():,} of its {len(crossed):,} categories carried"
            self.report.append(Entry(key.patterns, None, pattern, None, status if len(crossed) else "is unused"))

    def _excluded(self) -> dict[str, dict[str, str]]:
        reasons, carried = self._file.rules.exclude, {}
        for title, article in zip(reasons, find_pages(self._origin, self._file.project, reasons).outcomes, strict=True):
            translation, status = self._articles.cross(article)
            self.report.append(Entry("exclude", None, title, translation, status))
            if translation:
                carried[translation] = reasons[title]
        return {"exclude": carried}

    def _table(self, key: str, tables: list[Labels], names: list[str]) -> pa.Table:
        """Carry the tables under a key as one. It can be long, so only what is lost of it is reported."""
        labels = reduce(
            Matches.overridden_by, (table.match(self._origin, self._file.project, names) for table in tables)
        )
        articles = labels.rows()[0]
        themes, crossing = pa.array([*names, OTHER]).take(labels.themes.targets), self._articles.rows[articles]
        for row in np.flatnonzero(crossing == _NONE):
            title = self._origin.articles["title"][articles[row]].as_py()
            self.report.append(Entry(key, themes[row].as_py(), title, *self._articles.cross(articles[row])))
        self.report += [Entry(key, None, row.title, *self._articles.cross(_NONE)) for row in labels.unknown]
        kept = crossing != _NONE
        titles = self._target.articles["title"].take(crossing[kept])
        return pa.table({"title": titles, "theme": themes.filter(kept), "weight": labels.shares[kept] / WHOLE})


def _condense(titles: pa.ChunkedArray, given: Array, kind: Kind) -> tuple[list[str], list[str]]:
    """Write the categories of one kind as names and patterns. No pattern matches a category of another kind."""
    shapes = defaultdict(list)
    for title in titles.filter(given == kind).to_pylist():
        shapes[tuple(re.split(r"[0-9]+", title.replace("_", " ")))].append(title)
    others = pc.replace_substring(titles.filter((given != kind) & (given != _NONE) & (given != Kind.HIDDEN)), "_", " ")
    names: list[str] = []
    patterns: list[str] = []
    for words, members in sorted(shapes.items(), key=lambda shape: (-len(shape[1]), shape[0])):
        pattern = "^" + r"\d+".join(re.sub(r"[][\\.+*?()|{}^$]", r"\\\g<0>", word) for word in words) + "$"
        common = len(members) >= _LEAST_FOR_PATTERN and len(patterns) < _MAX_PATTERNS
        if common and not matching(others, [pattern]).any():
            patterns.append(pattern)
        else:
            names += members
    return sorted(names), patterns
