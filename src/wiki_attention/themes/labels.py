"""Tables that give articles their themes directly."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, run_starts
from wiki_attention.formats.titles import clean_titles
from wiki_attention.formats.user_table import TITLE_HEADINGS, read_user_table
from wiki_attention.store.snapshot import Links, Snapshot
from wiki_attention.themes.theme_file import MAX_THEMES, OTHER, ThemeFile, spelling, title_of_url, unfit_name
from wiki_attention.themes.walk import WHOLE

_REQUIRED = {"title": TITLE_HEADINGS, "theme": ("theme", "themes", "macro", "label", "topic", "group")}
_OPTIONAL = {"weight": ("weight", "weights", "share", "score", "probability")}
_MAX_NAMED = 10


class Matches(NamedTuple):
    """The articles that a table lists, each once and in order."""

    articles: Array
    themes: Links  # Beside `articles`. Other has the number after the themes'.
    shares: Array  # Beside `themes.targets`, out of WHOLE.
    unknown: list[str]  # The titles that lead to no article.
    warnings: list[str]


class Labels:
    """Rows of a title, a theme and perhaps a weight. An article's rows split it."""

    def __init__(self, path: Path) -> None:
        self.table = read_user_table(path, _REQUIRED, _OPTIONAL)
        self.titles, self._themes = self.table.columns["title"], self.table.columns["theme"]
        cells = self.table.columns.get("weight", [""] * len(self.titles))
        self._weights = np.array([self._weight(row, cell) if cell else np.nan for row, cell in enumerate(cells)])

    def _weight(self, row: int, cell: str) -> float:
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
        """The themes that are not among `known`, sorted, each with its first row."""
        first_rows: dict[str, int] = {}
        for row, name in enumerate(self._themes):
            first_rows.setdefault(name, row)
        # Reversed, so that a theme keeps the spelling that comes first.
        names = {spelling(name): name for name in reversed(first_rows)}
        new = names.keys() - map(spelling, (*known, OTHER))
        return {names[spelled]: first_rows[names[spelled]] for spelled in sorted(new)}

    def match(self, snapshot: Snapshot, themes: Sequence[str]) -> Matches:
        """`themes` must hold all of the table's. A redirect stands for its target."""
        numbered = {spelling(theme): number for number, theme in enumerate((*themes, OTHER))}
        as_written = {name: numbered[spelling(name)] for name in set(self._themes)}
        articles = resolve_pages(snapshot, self.titles).astype(np.int64)
        pairs = articles << 32 | np.array([as_written[name] for name in self._themes])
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
        links = Links(np.searchsorted(kept, bounds), pairs[kept].astype(np.int32))
        unknown = np.flatnonzero(articles < 0).tolist()
        titles = [self.titles[row] for row in unknown]
        return Matches(pairs[bounds[:-1]] >> 32, links, shares[kept], titles, self._warnings(unknown))

    def _refuse_mixed(self, rows: Array, articles: Array, is_special: Array, cause: str) -> None:
        """All of an article's rows must be special, or none."""
        mixed = rows[is_special[rows] & np.isin(articles[rows], articles[rows[~is_special[rows]]])]
        if len(mixed):
            raise self.table.fault(mixed.min(), cause)

    def _warnings(self, unknown: list[int]) -> list[str]:
        named = ", ".join(f"{self.titles[row]} (line {self.table.lines[row]})" for row in unknown[:_MAX_NAMED])
        sentence = (
            f"{self.table.path.name}: {len(unknown):,} of {len(self.titles):,} rows name no article of the snapshot, "
            f"and are left out: {named}{' and more' * (len(unknown) > _MAX_NAMED)}"
        )
        return [sentence] if unknown else []


def read_themes(theme_file: ThemeFile) -> tuple[list[str], Labels | None]:
    """The names of all themes, those with seeds first, and the table if there is one."""
    themes = list(theme_file.rules.themes)
    if theme_file.table is None:
        return themes, None
    labels = Labels(theme_file.table)
    for name, row in labels.new_themes(themes).items():
        too_many = f"more than the limit of {MAX_THEMES} themes" if len(themes) == MAX_THEMES else None
        if cause := unfit_name(name) or too_many:
            raise labels.table.fault(row, cause)
        themes.append(name)
    if not themes:
        raise labels.table.fault(0, f"the table names no theme but {OTHER}")
    return themes, labels


def resolve_pages(snapshot: Snapshot, titles: Sequence[str]) -> Array:
    """The outcome of each title or URL. Most of a long list is spelled right, and so is spared the cleaning."""
    outcomes = snapshot.resolve(pa.array([title.replace(" ", "_") for title in titles], pa.string()))[1]
    left = np.flatnonzero(outcomes < 0)
    outcomes[left] = snapshot.resolve(clean_titles(title_of_url(titles[row]) for row in left.tolist()))[1]
    return outcomes
