"""From a theme file and a snapshot to weights. No dump is read.

In order of authority, an article's theme comes from `exclude`, the table, an example's label, and then the model
or the walk. Whatever chose the theme, the article's categories vote for its seeds.
"""

from pathlib import Path

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.atomic import write_json
from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Advance, ignore_progress
from wiki_attention.base.resources import Resources
from wiki_attention.base.wording import counted
from wiki_attention.store.arrow_files import save_arrow
from wiki_attention.store.snapshot import Links, Snapshot
from wiki_attention.themes.categories import Kind, category_kinds, walk_from
from wiki_attention.themes.category_votes import Rank, votes_of_categories, whole_votes, with_virtual
from wiki_attention.themes.examples import LEAST_PER_THEME, Examples, find_examples, shortage
from wiki_attention.themes.exclusions import Exclusions
from wiki_attention.themes.labels import Matches, absence, read_themes
from wiki_attention.themes.seeds import find_seeds
from wiki_attention.themes.tally import join_votes, vote_batches
from wiki_attention.themes.theme_file import OTHER, ThemeFile
from wiki_attention.themes.walk import WHOLE, steps_back
from wiki_attention.themes.weights import (
    BIOGRAPHIES,
    INFO_FILE,
    NO_CATEGORY,
    NO_THEME,
    REMAINDER,
    TABLE,
    Basis,
    Seed,
    UnknownTitle,
    number_themes,
)


def build_weights(
    folder: Path, theme_file: ThemeFile, snapshot: Snapshot, resources: Resources, advance: Advance
) -> None:
    """Write the files that `Weights` reads into `folder`. `advance` is told the number of articles done."""
    folder.mkdir(exist_ok=True)
    _Build(theme_file, snapshot, resources).write(folder, advance)


class _Build:
    """One working out of weights. It looks up what the theme file names and walks; `write` then weighs articles."""

    def __init__(self, theme_file: ThemeFile, snapshot: Snapshot, resources: Resources) -> None:
        self._file, self._rules, self._snapshot = theme_file, theme_file.rules, snapshot
        self._resources, self._threads = resources, resources.workers
        self._themes, table, own_examples = read_themes(theme_file)
        self._found = find_seeds(theme_file, snapshot)
        self._warnings = list(self._found.warnings)
        self._unknown: list[UnknownTitle] = []
        self._excluded = self._find_excluded()
        self._table = self._noted(table.match(snapshot, theme_file.project, self._themes)) if table else None
        self._examples: Examples | None = None
        self._shortage = None
        if theme_file.method == "examples":
            examples = find_examples(theme_file, own_examples, snapshot, self._themes)
            self._noted(examples.labels)
            self._shortage = shortage(theme_file, examples, snapshot)
            self._examples = None if self._shortage else examples
        self._seeds = self._all_seeds()
        self._seed_themes = number_themes(self._themes, self._seeds)
        self._kinds = category_kinds(theme_file, snapshot, self._found.usable)
        self._reach = walk_from(snapshot, self._themes, self._seeds, self._kinds, self._rules.depth)
        self._votes = votes_of_categories(self._reach, self._kinds, self._rules, self._seeds)

        count = len(snapshot.articles)
        self._basis = np.full(count, Basis.WALK, np.uint8)
        self._chosen = np.full(count, NO_THEME, np.int16)  # The one theme whose seeds may get the article's votes.
        # Each article is also in one virtual category, which votes where no real one does, or overrules them.
        self._virtual = np.full(count, len(self._votes.ranks) - 1, np.int32)

    def write(self, folder: Path, advance: Advance) -> None:
        if self._examples:
            self._choose_themes(self._examples, folder, advance)
            advance = ignore_progress
        if self._table:
            self._fix(self._table, TABLE, Basis.TABLE)
        self._overrule(self._excluded, len(self._votes.ranks), Basis.EXCLUDED)
        self._votes = with_virtual(self._votes, Rank.DECIDED, *whole_votes([len(self._seeds) + 1]))
        article_seeds, weights = self._count_votes(advance)

        save_arrow(folder / "article_offsets.arrow", {"offset": article_seeds.offsets})
        save_arrow(folder / "article_weights.arrow", {"seed": article_seeds.targets, "weight": weights})
        save_arrow(folder / "article_basis.arrow", {"basis": self._basis})
        self._save_walk(folder)
        info = {
            "themes": self._themes,
            "seeds": self._seeds,
            "dead_seeds": self._found.dead,
            "warnings": self._warnings,
            "examples_found": len(self._examples.labels.articles) if self._examples else 0,
            "examples_listed": self._examples.listed if self._examples else 0,
            "subjects": [self._themes[theme] for theme in self._examples.subjects] if self._examples else [],
        }
        write_json(folder / INFO_FILE, info)
        write_json(folder / "unknown_titles.json", self._unknown)

    def _find_excluded(self) -> Array:
        exclusions = Exclusions.find(self._snapshot, self._file.project, self._rules.exclude)
        self._warnings += [f"exclude: {title} {absence(wiki)}" for title, wiki in exclusions.unknown.items()]
        return np.array(list(exclusions.articles), np.int64)

    def _noted(self, matches: Matches) -> Matches:
        self._warnings += matches.warnings
        self._unknown += matches.unknown
        return matches

    def _all_seeds(self) -> list[Seed]:
        """List the seeds that are categories and those that are not, by theme and title."""
        seeds = list(self._found.usable)
        if self._table:
            seeds += [Seed(theme, TABLE) for theme in self._themes_of(self._table)]
        if self._examples:
            taught = self._themes_of(self._examples.labels)
            seeds += [Seed(theme, REMAINDER) for theme in {*taught, *self._file.built_in_themes}]
            self._warn_of_unlearnt(self._examples)
        elif self._shortage:
            self._warnings.append(self._shortage + (". The category walk gives the themes." if seeds else ""))
        served = {seed.theme for seed in seeds}
        # A small wiki may lack a built-in theme's every seed, and the walk cannot fill a theme that only examples
        # name. Such a theme stays, and is empty.
        unseeded = [theme for theme in self._themes if self._shortage and theme not in self._rules.themes]
        if served:
            seeds += [Seed(theme, REMAINDER) for theme in {*self._file.built_in_themes, *unseeded} - served]
        self._refuse_empty_themes({seed.theme for seed in seeds})
        if self._rules.people_theme:
            seeds.append(Seed(self._rules.people_theme, BIOGRAPHIES))
        return sorted(seeds, key=lambda seed: (self._themes.index(seed.theme), seed.title))

    def _warn_of_unlearnt(self, examples: Examples) -> None:
        sizes, learnt = np.bincount(examples.labels.themes.targets), {*examples.covering, *examples.subjects}
        self._warnings += [
            f"{theme} has {counted(int(sizes[number]), 'example')} and needs {LEAST_PER_THEME} to be learnt, so it "
            f"holds only its examples{' and what the walk gives it' * (theme in self._rules.themes)}"
            for number, theme in enumerate(self._themes[: len(sizes)])
            if sizes[number] and number not in learnt
        ]

    def _themes_of(self, matches: Matches) -> list[str]:
        return [self._themes[theme] for theme in np.unique(matches.themes.targets) if theme < len(self._themes)]

    def _refuse_empty_themes(self, served: set[str]) -> None:
        if not (empty := [theme for theme in self._themes if theme not in served]):
            return
        if seeded := [theme for theme in empty if theme in self._rules.themes]:
            cause = (
                f"{self._file.name}: the snapshot of {self._snapshot.info.wiki} leaves no seed for {', '.join(seeded)}"
            )
        else:
            tables = filter(None, [*self._file.own_examples, self._file.table])
            cause = f"{' and '.join(map(str, tables)) or self._file.name}: no article is left for {', '.join(empty)}"
        dead = [
            seed for seed in self._found.dead if seed.theme in empty and seed.title not in self._file.built_in_seeds
        ]
        details = [*map(str, dead[:40]), *self._warnings[len(self._found.warnings) :]]
        raise UsageError("\n  ".join([cause, *details]))

    def _choose_themes(self, examples: Examples, folder: Path, advance: Advance) -> None:
        """Give each article the model's theme, or its label if it is an example."""
        from wiki_attention.themes.learning import learn_themes, memory_needed

        memory_needed(self._snapshot, examples).require(self._resources)
        themes, labels = self._themes, examples.labels
        remainders = self._numbers_of(REMAINDER)
        is_taught = np.isin(np.arange(len(themes)), np.append(examples.covering, examples.subjects))
        seeds = [(seed, themes.index(seed.theme)) for seed in self._found.usable]
        left_to_walk = self._left_to_walk(is_taught)
        left_to_walk[labels.articles[examples.is_own]] = False
        chosen = learn_themes(
            folder, self._snapshot, self._kinds < Kind.BLOCKED, examples, seeds, self._threads, advance
        )

        self._basis[:] = np.where(chosen == NO_THEME, Basis.NO_EVIDENCE, Basis.MODEL)
        self._chosen[:] = np.where(chosen == NO_THEME, len(themes), chosen)
        # A subject is narrower than a built-in theme, so it may claim the editors' examples too.
        is_kept = examples.is_own | ~np.isin(chosen[labels.articles], examples.subjects)
        labels = labels.only(is_kept)
        self._basis[labels.articles] = np.where(examples.is_own[is_kept], Basis.OWN_EXAMPLE, Basis.EDITORS)
        self._chosen[labels.articles] = labels.themes.targets[labels.themes.offsets[:-1]]
        for_other = len(self._votes.ranks) - 1
        self._virtual[:] = len(self._votes.ranks) + self._chosen.astype(np.int32)
        self._votes = with_virtual(self._votes, Rank.OTHER, *whole_votes(remainders))
        is_split = np.diff(labels.themes.offsets) > 1
        self._fix(labels.only(is_split), REMAINDER, Basis.OWN_EXAMPLE)
        self._overrule(left_to_walk, for_other, Basis.WALK)

    def _left_to_walk(self, is_taught: Array) -> Array:
        """Tell which articles the walk gives mostly to what no example teaches.

        That is a theme that has only seeds, and under `biographies: always` the biographies.
        """
        is_walked = np.array([*(seed.category != NO_CATEGORY for seed in self._seeds), False, False])
        is_untaught = is_walked & np.append(~is_taught, [False, False])[self._seed_themes]
        if self._rules.biographies == "always":
            is_untaught[self._seeds.index(Seed(str(self._rules.people_theme), BIOGRAPHIES))] = True
        if not is_untaught.any() or not len(self._basis):
            return np.zeros(len(self._basis), np.bool_)
        seeds, weights = self._count_votes(ignore_progress)
        return np.add.reduceat(weights * is_untaught[seeds.targets], seeds.offsets[:-1]) >= WHOLE // 2

    def _numbers_of(self, title: str) -> Array:
        """Give the number of each theme's seed of that title. A theme without one, and Other, get Other's."""
        numbered = {seed.theme: number for number, seed in enumerate(self._seeds) if seed.title == title}
        return np.array([numbered.get(theme, len(self._seeds)) for theme in (*self._themes, OTHER)])

    def _fix(self, matches: Matches, title: str, basis: Basis) -> None:
        """Give articles their listed weights, under each theme's seed of that title."""
        self._overrule(matches.articles, len(self._votes.ranks) + np.arange(len(matches.articles)), basis)
        seeds = Links(matches.themes.offsets, self._numbers_of(title)[matches.themes.targets])
        self._votes = with_virtual(self._votes, Rank.DECIDED, seeds, matches.shares)

    def _overrule(self, articles: Array, virtual: Array | int, basis: Basis) -> None:
        self._virtual[articles], self._chosen[articles], self._basis[articles] = virtual, NO_THEME, basis

    def _count_votes(self, advance: Advance) -> tuple[Links, Array]:
        links, takes_all = self._snapshot.article_categories, self._rules.winner_takes_all
        batches = vote_batches(
            links, self._virtual, self._chosen, self._votes, self._seed_themes, takes_all, self._threads
        )
        return join_votes(batches, advance)

    def _save_walk(self, folder: Path) -> None:
        reach, ranks = self._reach, self._votes.ranks[: len(self._kinds)]
        steps = steps_back(self._snapshot.subcategories, reach.depths)
        save_arrow(folder / "categories.arrow", {"depth": reach.depths, "kind": self._kinds, "rank": ranks})
        save_arrow(folder / "category_offsets.arrow", {"offset": reach.seeds.offsets, "step_offset": steps.offsets})
        save_arrow(folder / "category_seeds.arrow", {"seed": reach.seeds.targets, "share": reach.shares})
        save_arrow(folder / "category_steps.arrow", {"parent": steps.targets})
