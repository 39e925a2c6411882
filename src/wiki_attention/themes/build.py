"""From a theme file and a snapshot to weights. No dump is read."""

from pathlib import Path

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.base.atomic import write_json
from wiki_attention.base.reporter import Advance
from wiki_attention.formats.titles import clean_titles
from wiki_attention.store.arrow_files import save_arrow
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.themes.ballots import Rank, category_ballots, whole_vote, with_made_up
from wiki_attention.themes.roles import category_roles, find_seeds, walk_from
from wiki_attention.themes.theme_file import ThemeFile, ThemeRules, title_of_url
from wiki_attention.themes.votes import count_votes
from wiki_attention.themes.walk import steps_back
from wiki_attention.themes.weights import BIOGRAPHIES, INFO_FILE, Seed, number_themes


def build_weights(folder: Path, theme_file: ThemeFile, snapshot: Snapshot, threads: int, advance: Advance) -> None:
    """`advance` is told the number of articles done."""
    folder.mkdir()
    rules, themes = theme_file.rules, list(theme_file.rules.themes)
    found = find_seeds(theme_file, snapshot)
    people = [Seed(rules.people_theme, BIOGRAPHIES)] if rules.people_theme else []
    seeds = sorted(found.usable + people, key=lambda seed: (themes.index(seed.theme), seed.title))

    roles = category_roles(theme_file, snapshot, found.usable)
    reach = walk_from(snapshot, themes, seeds, roles, rules.depth)
    ballots = category_ballots(reach, roles, rules, seeds)
    defaults = np.full(len(snapshot.articles), len(roles), np.int32)
    excluded, warnings = _excluded_articles(rules, snapshot)
    defaults[excluded] = len(ballots.ranks)
    ballots = with_made_up(ballots, Rank.DECIDED, *whole_vote(len(seeds) + 1))
    article_seeds, weights = count_votes(
        snapshot.article_categories,
        defaults,
        ballots,
        number_themes(themes, seeds),
        winner_takes_all=rules.winner_takes_all,
        threads=threads,
        advance=advance,
    )

    steps = steps_back(snapshot.subcategories, reach.depths)
    for name, columns in {
        "article_offsets": {"offset": article_seeds.offsets},
        "article_weights": {"seed": article_seeds.targets, "weight": weights},
        "categories": {"depth": reach.depths, "role": roles, "rank": ballots.ranks[: len(roles)]},
        "category_offsets": {"offset": reach.seeds.offsets, "step_offset": steps.offsets},
        "category_seeds": {"seed": reach.seeds.targets, "share": reach.shares},
        "category_steps": {"parent": steps.targets},
    }.items():
        save_arrow(folder / f"{name}.arrow", columns)
    warnings = [*(str(seed) for seed in found.unusable), *warnings]
    write_json(
        folder / INFO_FILE,
        {"themes": themes, "seeds": seeds, "unusable_seeds": found.unusable, "warnings": warnings},
    )


def _excluded_articles(rules: ThemeRules, snapshot: Snapshot) -> tuple[Array, list[str]]:
    _, outcomes = snapshot.resolve(clean_titles(map(title_of_url, rules.exclude)))
    warnings = [
        f"exclude: {title} is not an article in the snapshot"
        for title, outcome in zip(rules.exclude, outcomes, strict=True)
        if outcome < 0
    ]
    return outcomes[outcomes >= 0], warnings
