"""From a theme file and a snapshot to weights. No dump is read."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.atomic import write_json
from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Advance
from wiki_attention.store.arrow_files import save_arrow
from wiki_attention.store.snapshot import Links, Snapshot
from wiki_attention.themes.categories import category_kinds, find_seeds, walk_from
from wiki_attention.themes.category_votes import CategoryVotes, Rank, votes_of_categories, whole_vote, with_virtual
from wiki_attention.themes.labels import Matches, read_themes, resolve_pages
from wiki_attention.themes.tally import join_votes, vote_batches
from wiki_attention.themes.theme_file import ThemeFile
from wiki_attention.themes.walk import Reach, steps_back
from wiki_attention.themes.weights import BIOGRAPHIES, INFO_FILE, TABLE, Seed, number_themes


class _Listed(NamedTuple):
    """What a theme file says of single articles."""

    themes: list[str]  # All of them, the table's last.
    table: Matches | None
    excluded: Array
    warnings: list[str]


def build_weights(folder: Path, theme_file: ThemeFile, snapshot: Snapshot, threads: int, advance: Advance) -> None:
    """`advance` is told the number of articles done."""
    folder.mkdir(exist_ok=True)
    rules, listed, found = theme_file.rules, _listed(theme_file, snapshot), find_seeds(theme_file, snapshot)
    themes = listed.themes
    seeds = found.usable + _made_up_seeds(theme_file, listed)
    seeds.sort(key=lambda seed: (themes.index(seed.theme), seed.title))

    kinds = category_kinds(theme_file, snapshot, found.usable)
    reach = walk_from(snapshot, themes, seeds, kinds, rules.depth)
    votes, defaults = _with_listed(votes_of_categories(reach, kinds, rules, seeds), listed, seeds, snapshot)
    seed_themes = number_themes(themes, seeds)
    batches = vote_batches(snapshot.article_categories, defaults, votes, seed_themes, rules.winner_takes_all, threads)
    article_seeds, weights = join_votes(batches, advance)

    save_arrow(folder / "article_offsets.arrow", {"offset": article_seeds.offsets})
    save_arrow(folder / "article_weights.arrow", {"seed": article_seeds.targets, "weight": weights})
    save_arrow(folder / "listed.arrow", {"listed": (defaults != len(kinds)).view(np.uint8)})
    _save_walk(folder, snapshot, reach, kinds, votes.ranks[: len(kinds)])
    warnings = [*map(str, found.unusable), *listed.warnings]
    write_json(
        folder / INFO_FILE, {"themes": themes, "seeds": seeds, "unusable_seeds": found.unusable, "warnings": warnings}
    )


def _listed(theme_file: ThemeFile, snapshot: Snapshot) -> _Listed:
    titles = list(theme_file.rules.exclude)
    excluded = resolve_pages(snapshot, titles)
    warnings = [f"exclude: {titles[row]} is not an article in the snapshot" for row in np.flatnonzero(excluded < 0)]
    themes, labels = read_themes(theme_file)
    table = labels.match(snapshot, themes) if labels else None
    return _Listed(themes, table, excluded[excluded >= 0], warnings + (table.warnings if table else []))


def _made_up_seeds(theme_file: ThemeFile, listed: _Listed) -> list[Seed]:
    """A theme that only the table names, and that gets no article from it, is an error."""
    rules = theme_file.rules
    in_table = set(np.unique(listed.table.themes.targets).tolist() if listed.table else ())
    seeds = [Seed(theme, TABLE) for number, theme in enumerate(listed.themes) if number in in_table]
    if empty := [theme for theme in listed.themes if theme not in rules.themes and Seed(theme, TABLE) not in seeds]:
        raise UsageError(
            "\n  ".join([f"{theme_file.table}: no article is left for {', '.join(empty)}", *listed.warnings])
        )
    return seeds + ([Seed(rules.people_theme, BIOGRAPHIES)] if rules.people_theme else [])


def _with_listed(
    votes: CategoryVotes, listed: _Listed, seeds: list[Seed], snapshot: Snapshot
) -> tuple[CategoryVotes, Array]:
    """Each article gets one made-up category: the one for Other, its own from the table, or the one for exclusion."""
    defaults = np.full(len(snapshot.articles), len(votes.ranks) - 1, np.int32)
    if table := listed.table:
        numbered = {seed.theme: number for number, seed in enumerate(seeds) if seed.title == TABLE}
        seed_of_theme = np.array([numbered.get(theme, len(seeds)) for theme in listed.themes] + [len(seeds)])
        defaults[table.articles] = len(votes.ranks) + np.arange(len(table.articles))
        own_seeds = Links(table.themes.offsets, seed_of_theme[table.themes.targets])
        votes = with_virtual(votes, Rank.DECIDED, own_seeds, table.shares)
    defaults[listed.excluded] = len(votes.ranks)
    return with_virtual(votes, Rank.DECIDED, *whole_vote(len(seeds) + 1)), defaults


def _save_walk(folder: Path, snapshot: Snapshot, reach: Reach, kinds: Array, ranks: Array) -> None:
    steps = steps_back(snapshot.subcategories, reach.depths)
    save_arrow(folder / "categories.arrow", {"depth": reach.depths, "kind": kinds, "rank": ranks})
    save_arrow(folder / "category_offsets.arrow", {"offset": reach.seeds.offsets, "step_offset": steps.offsets})
    save_arrow(folder / "category_seeds.arrow", {"seed": reach.seeds.targets, "share": reach.shares})
    save_arrow(folder / "category_steps.arrow", {"parent": steps.targets})
