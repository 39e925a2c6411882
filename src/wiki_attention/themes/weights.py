"""How each article's views are divided between seeds: the sparse matrix that themes come down to."""

import json
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.errors import StoreChangedError, UsageError
from wiki_attention.store.arrow_files import map_arrow
from wiki_attention.store.snapshot import Links
from wiki_attention.themes.theme_file import OTHER, spelling
from wiki_attention.themes.walk import WHOLE, Reach

BIOGRAPHIES = "(biographies)"  # The seed of people who have no category but their birth year or the like.
TABLE = "(table)"  # The seed of the articles that a table gives to a theme.
REMAINDER = "(rest of the theme)"  # The seed of a theme's articles that the walk from its other seeds does not reach.
EXCLUDED = "(excluded)"
NO_CATEGORY = NO_THEME = -1
INFO_FILE = "weights.json"

SCORE_UNIT = 2**10  # The model's scores are integers, and this stands for 1.
DOUBTFUL_LEAD = SCORE_UNIT // 2  # The model's theme is doubtful if it leads the next by less.


class Basis(IntEnum):
    """What gave an article its themes."""

    WALK = 0
    MODEL = 1
    NO_EVIDENCE = 2  # The model has nothing to go by, so the article is in Other.
    EDITORS = 3  # It is one of the built-in examples.
    OWN_EXAMPLE = 4
    TABLE = 5
    EXCLUDED = 6
    NEW = 7  # It was made since the snapshot, and is in Other.


class UnknownTitle(NamedTuple):
    """A row of a user's table that names no article."""

    title: str
    theme: str
    cause: str  # With the file's name and the line.


class Seed(NamedTuple):
    theme: str
    title: str
    category: int = NO_CATEGORY  # Its number in the snapshot.


class DeadSeed(NamedTuple):
    theme: str
    title: str
    cause: str

    def __str__(self) -> str:
        return f"the seed {self.title} of {self.theme} {self.cause}"


class Weights:
    """Each article's seeds and their weights, which add up to `walk.WHOLE`, and what explains them.

    Seeds are numbered theme by theme, and by title within one. Two more numbers follow theirs: `other` and
    `excluded`. The `new_articles` that were made since the snapshot follow its own, and are in Other unless their
    numbers are in `new_excluded`.
    """

    def __init__(self, folder: Path, new_articles: int = 0, new_excluded: Sequence[int] = ()) -> None:
        self.folder, self._new_articles, self._new_excluded = folder, new_articles, list(new_excluded)
        self.key = folder.name
        # A mapped file stays readable even if another command evicts the folder, so all are mapped at once.
        self._tables = {path.stem: map_arrow(path) for path in folder.glob("*.arrow")}
        info = self._json(INFO_FILE)
        self.themes: list[str] = info["themes"]
        self.themes_and_other = [*self.themes, OTHER]
        self.seeds = [Seed(*seed) for seed in info["seeds"]]
        self.warnings: list[str] = info["warnings"]
        self.dead_seeds = [DeadSeed(*seed) for seed in info["dead_seeds"]]
        self.unusable_seeds = [seed.title for seed in self.dead_seeds]
        self.examples_found: int = info["examples_found"]
        self.examples_listed: int = info["examples_listed"]
        self.subjects: list[str] = info["subjects"]  # The themes that were learnt against the rest of the wiki.
        self.method = "examples" if self.examples_found else "walk"
        self.other, self.excluded = len(self.seeds), len(self.seeds) + 1

    @cached_property
    def seed_themes(self) -> Array:
        return number_themes(self.themes, self.seeds)

    @cached_property
    def seed_titles(self) -> list[str]:
        """Each seed's title by its number, `other` and `excluded` included."""
        return [*(seed.title for seed in self.seeds), "(no theme)", EXCLUDED]

    def theme_named(self, name: str) -> str:
        """Find the theme that a user means. Letter case and spaces do not matter, and a unique start is enough."""
        wanted = spelling(name)
        spellings = {spelling(theme): theme for theme in self.themes_and_other}
        starting = [theme for spelled, theme in spellings.items() if spelled.startswith(wanted)]
        if wanted not in spellings and len(starting) != 1:
            raise UsageError(f"{name!r} is not one of the themes: {', '.join(self.themes)}")
        return spellings.get(wanted) or starting[0]

    def seeds_of(self, theme: str) -> slice:
        """Give the numbers of a theme's seeds."""
        first, end = np.searchsorted(self.seed_themes, self.themes_and_other.index(theme) + np.arange(2))
        return slice(int(first), int(end))

    def _json(self, name: str) -> Any:
        try:
            return json.loads((self.folder / name).read_bytes())
        except FileNotFoundError:
            raise StoreChangedError(self.folder / name) from None

    def _table(self, name: str) -> pa.Table:
        if name not in self._tables:  # The folder was evicted while it was being listed.
            raise StoreChangedError(self.folder / f"{name}.arrow")
        return self._tables[name]

    def _array(self, name: str, column: str) -> Array:
        return numbers(self._table(name)[column])

    @cached_property
    def article_seeds(self) -> Links:
        offsets = self._array("article_offsets", "offset")
        seeds = self._with_new(self._array("article_weights", "seed"), self.other)
        if self._new_articles:
            offsets = np.append(offsets, offsets[-1] + 1 + np.arange(self._new_articles))
            seeds[offsets[self._new_excluded]] = self.excluded
        return Links(offsets, seeds)

    def _with_new(self, stored: Array, value: int) -> Array:
        """Append `value` for each article made since the snapshot."""
        return np.pad(stored, (0, self._new_articles), constant_values=value) if self._new_articles else stored

    @cached_property
    def article_weights(self) -> Array:
        """The weight of each of `article_seeds.targets`."""
        return self._with_new(self._array("article_weights", "weight"), WHOLE)

    @cached_property
    def basis(self) -> Array:
        """Each article's `Basis`."""
        basis = self._with_new(self._array("article_basis", "basis"), Basis.NEW)
        if self._new_excluded:
            basis[self._new_excluded] = Basis.EXCLUDED
        return basis

    @cached_property
    def predictions(self) -> dict[str, Array]:
        """The columns of `model.Predictions`, for the snapshot's articles. Only the method `examples` has them."""
        return self._columns("predictions")

    @cached_property
    def held_out(self) -> dict[str, Array]:
        """Each `label` of a held-out `article`, its `share`, and the `theme` and `lead` of a fit that never saw it."""
        return self._columns("held_out")

    @cached_property
    def margins(self) -> dict[str, Array]:
        """Each article's nearest subject as `theme`, and its `margin`, above 0 if it is taken. It needs `subjects`."""
        return self._columns("margins")

    def category_scores(self, theme: int) -> Array:
        """Give the model's score of each category for one theme."""
        return self._array("category_scores", str(theme))

    def _columns(self, name: str) -> dict[str, Array]:
        table = self._table(name)
        return {column: numbers(table[column]) for column in table.column_names}

    @property
    def unknown_titles(self) -> list[UnknownTitle]:
        return [UnknownTitle(*row) for row in self._json("unknown_titles.json")]

    @cached_property
    def reach(self) -> Reach:
        seeds = Links(self._array("category_offsets", "offset"), self._array("category_seeds", "seed"))
        return Reach(self._array("categories", "depth"), seeds, self._array("category_seeds", "share"))

    @cached_property
    def kinds(self) -> Array:
        """Each category's `categories.Kind`."""
        return self._array("categories", "kind")

    @cached_property
    def ranks(self) -> Array:
        """Each category's `category_votes.Rank`."""
        return self._array("categories", "rank")

    @cached_property
    def steps(self) -> Links:
        """For each category, the parents from which the walk stepped into it."""
        return Links(self._array("category_offsets", "step_offset"), self._array("category_steps", "parent"))


def number_themes(themes: list[str], seeds: list[Seed]) -> Array:
    """Give each seed its theme's number. `other` and `excluded` get the two numbers after the themes'."""
    return np.array([*(themes.index(seed.theme) for seed in seeds), len(themes), len(themes) + 1], np.int64)
