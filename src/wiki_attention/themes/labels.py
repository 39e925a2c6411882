"""Tables of titles and themes: a theme file's `table` and `examples`, and the labels of an audit."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array, run_starts
from wiki_attention.formats.user_table import THEME_HEADINGS, TITLE_HEADINGS, TableSource, read_user_table
from wiki_attention.store.pasted_pages import find_pages
from wiki_attention.store.snapshot import Links, Snapshot
from wiki_attention.themes.theme_file import MAX_THEMES, OTHER, ThemeFile, misspelt_name, spelling, unfit_name
from wiki_attention.themes.walk import WHOLE
from wiki_attention.themes.weights import UnknownTitle

# `audit` has its titles under `item` and counts under `articles`, and its list of doubtful ones can be handed back.
_TITLE_HEADINGS = (*(heading for heading in TITLE_HEADINGS if heading != "articles"), "item", "articles")
_REQUIRED = {"title": _TITLE_HEADINGS, "theme": THEME_HEADINGS}
_OPTIONAL = {"weight": ("weight", "weights", "share", "score", "probability")}
_MAX_NAMED = 10


class Matches(NamedTuple):
    """The articles that a table lists, each once and in order."""

    articles: Array
    themes: Links  # Beside `articles`. Other has the number after the themes'.
    shares: Array  # Beside `themes.targets`, out of WHOLE.
    unknown: list[UnknownTitle]
    warnings: list[str]

    @classmethod
    def of_rows(cls, articles: Array, themes: Array, shares: Array) -> "Matches":
        """Gather rows that are in order of article."""
        firsts = run_starts(articles)
        return cls(articles[firsts], Links(np.append(firsts, len(articles)), themes), shares, [], [])

    def rows(self) -> tuple[Array, Array, Array]:
        """Give the article, the theme and the share of each label."""
        return np.repeat(self.articles, np.diff(self.themes.offsets)), self.themes.targets, self.shares

    def only(self, is_kept: Array) -> "Matches":
        """Keep some of the articles."""
        rows = np.repeat(is_kept, np.diff(self.themes.offsets))
        return Matches.of_rows(*(column[rows] for column in self.rows()))

    def overridden_by(self, later: "Matches") -> "Matches":
        """Join two tables. An article that both list gets the labels of the later."""
        earlier = self.only(~np.isin(self.articles, later.articles))
        columns = [np.append(*pair) for pair in zip(earlier.rows(), later.rows(), strict=True)]
        order = np.argsort(columns[0], kind="stable")
        joined = Matches.of_rows(*(column[order] for column in columns))
        return joined._replace(unknown=self.unknown + later.unknown, warnings=self.warnings + later.warnings)


class Labels:
    """A user's table, whose rows have a title, a theme and perhaps a weight. Several rows split an article."""

    def __init__(self, source: TableSource) -> None:
        self.table = read_user_table(source, _REQUIRED, _OPTIONAL)
        self.titles, self._themes = self.table.columns["title"], self.table.columns["theme"]
        cells = self.table.columns.get("weight", [""] * len(self.titles))
        self._has_decimal_commas = any("," in cell for cell in cells)
        self._weights = np.array([self._weight(row, cell) if cell else np.nan for row, cell in enumerate(cells)])

    def _weight(self, row: int, cell: str) -> float:
        if self._has_decimal_commas and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", cell):
            cause = f"the point in the weight {cell!r} could mark thousands, as other weights have a decimal comma"
            raise self.table.fault(row, f"{cause}; leave it out")
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", cell):
            raise self.table.fault(
                row, f"the comma in the weight {cell!r} could mark decimals or thousands; use a point"
            )
        try:
            weight = float(cell.replace(",", ".").removesuffix("%")) / (100 if cell.endswith("%") else 1)
        except ValueError:
            weight = math.nan
        if not 0 <= weight <= 1e15:
            raise self.table.fault(row, f"the weight {cell!r} is not a number from 0 to 1e15")
        return weight

    def new_themes(self, known: Sequence[str]) -> dict[str, int]:
        """List the themes that are not among `known`, sorted, each with its first row."""
        first_rows: dict[str, int] = {}
        for row, name in enumerate(self._themes):
            first_rows.setdefault(name, row)
        # Reversed, so that a theme keeps the spelling that comes first.
        names = {spelling(name): name for name in reversed(first_rows)}
        new = names.keys() - map(spelling, (*known, OTHER))
        return {names[spelled]: first_rows[names[spelled]] for spelled in sorted(new)}

    def match(self, snapshot: Snapshot, project: str, themes: Sequence[str]) -> Matches:
        """Find the rows' articles, through redirects. `themes` must hold all of the table's."""
        found = find_pages(snapshot, project, self.titles)
        articles = found.outcomes.astype(np.int64)
        pairs = articles << 32 | theme_numbers(themes, self._themes)
        rows = np.flatnonzero((articles >= 0) & (self._weights != 0))
        rows = rows[np.lexsort((self._weights[rows], pairs[rows]))]
        self._refuse_mixed(rows, articles, np.isnan(self._weights), "the weight is empty, unlike the article's others")
        # The ledger counts whole views, so Other gets all of an article or none of it.
        is_other = pairs.astype(np.int32) == len(themes)
        self._refuse_mixed(rows, articles, is_other, f"an article cannot be split between {OTHER} and a theme")

        firsts = run_starts(pairs[rows])
        # Weights of one theme add up. Without weights, a repeated row counts once.
        pairs, weights = pairs[rows[firsts]], np.nan_to_num(np.add.reduceat(self._weights[rows], firsts), nan=1)
        bounds = np.append(run_starts(pairs >> 32), len(pairs))
        totals = np.repeat(np.add.reduceat(weights, bounds[:-1]), np.diff(bounds))
        shares = np.floor(weights / totals * WHOLE + 1e-4).astype(np.int32)
        kept = np.flatnonzero(shares)
        matches = Matches.of_rows(pairs[kept] >> 32, pairs[kept].astype(np.int32), shares[kept])
        absent = {row: found.other_wikis[row] for row in np.flatnonzero(articles < 0).tolist()}
        name = self.table.source.name
        unknown = [
            UnknownTitle(self.titles[row], self._themes[row], f"{name}, {self.table.place(row)}: {absence(wiki)}")
            for row, wiki in absent.items()
        ]
        return matches._replace(unknown=unknown, warnings=[self._warning(absent)] if absent else [])

    def _refuse_mixed(self, rows: Array, articles: Array, is_special: Array, cause: str) -> None:
        """Refuse an article of whose rows some are special and some are not."""
        mixed = rows[is_special[rows] & np.isin(articles[rows], articles[rows[~is_special[rows]]])]
        if len(mixed):
            raise self.table.fault(mixed.min(), cause)

    def _warning(self, absent: dict[int, str | None]) -> str:
        """Count the rows that name no article, and name the first. Each comes with the other wiki that it is of."""
        named = ", ".join(
            f"{self.titles[row]} ({self.table.place(row)}{f', on another wiki, {wiki}' if wiki else ''})"
            for row, wiki in list(absent.items())[:_MAX_NAMED]
        )
        more = " and more, which `audit --section unknown_titles` lists" * (len(absent) > _MAX_NAMED)
        return (
            f"{self.table.source.name}: {len(absent):,} of {len(self.titles):,} rows name no article of the snapshot, "
            f"and are left out: {named}{more}"
        )


class ThemeTables(NamedTuple):
    themes: list[str]  # Those with seeds first.
    table: Labels | None
    examples: list[Labels]


def read_themes(theme_file: ThemeFile) -> ThemeTables:
    """Read the user's tables that a theme file names, and list all of its themes."""
    themes = list(dict.fromkeys([*theme_file.rules.themes, *theme_file.built_in_themes]))
    examples = [Labels(path) for path in theme_file.own_examples]
    table = Labels(theme_file.table) if theme_file.table else None
    tables = [*examples, table] if table else examples
    for labels in tables:
        for name, row in labels.new_themes(themes).items():
            too_many = f"more than the limit of {MAX_THEMES} themes" if len(themes) >= MAX_THEMES else None
            if cause := unfit_name(name) or misspelt_name(name, theme_file.built_in_themes) or too_many:
                raise labels.table.fault(row, cause)
            themes.append(name)
    if not themes:
        raise tables[0].table.fault(0, f"the table names no theme but {OTHER}")
    return ThemeTables(themes, table, examples)


def theme_numbers(themes: Sequence[str], names: Sequence[str]) -> Array:
    """Give the number of each named theme, however it is spelled. Other's follows the themes'."""
    numbered = {spelling(theme): number for number, theme in enumerate((*themes, OTHER))}
    as_written = {name: numbered[spelling(name)] for name in set(names)}
    return np.array([as_written[name] for name in names], np.int32)


def absence(other_wiki: str | None) -> str:
    """Say why a title or URL was not found."""
    return f"is on another wiki, {other_wiki}" if other_wiki else "is not an article in the snapshot"
