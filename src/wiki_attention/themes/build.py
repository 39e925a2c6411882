"""From a theme file and a snapshot to weights. No dump is read."""

from pathlib import Path

import numpy as np

from wiki_attention.base.arrays import Array, offsets_of
from wiki_attention.base.atomic import write_json
from wiki_attention.base.reporter import Advance
from wiki_attention.formats.titles import clean_titles
from wiki_attention.store.arrow_files import save_arrow
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.themes.roles import Role, category_roles, find_seeds
from wiki_attention.themes.theme_file import ThemeFile, ThemeRules, title_of_url
from wiki_attention.themes.votes import Ballots, count_votes
from wiki_attention.themes.walk import UNREACHED, WHOLE, Reach, walk
from wiki_attention.themes.weights import BIOGRAPHIES, INFO_FILE, NO_CATEGORY, Seed, number_themes

# Of an article's categories, only those of the highest rank vote.
_SILENT, _OTHER, _BIOGRAPHY, _FALLBACK, _TOPIC, _ALWAYS_BIOGRAPHY, _EXCLUDED = range(7)
_FULL_STRENGTH = 2**16


def build_weights(
    folder: Path, theme_file: ThemeFile, snapshot: Snapshot, threads: int, advance: Advance
) -> None:
    """`advance` is told the number of articles done."""
    folder.mkdir()
    rules, themes = theme_file.rules, list(theme_file.rules.themes)
    found = find_seeds(theme_file, snapshot)
    people = [Seed(rules.people_theme, BIOGRAPHIES, NO_CATEGORY)] if rules.people_theme else []
    seeds = sorted(found.usable + people, key=lambda seed: (themes.index(seed.theme), seed.title))
    seed_themes = number_themes(themes, seeds)

    roles = category_roles(theme_file, snapshot, found.usable)
    starts = np.array([seed.category for seed in seeds], np.int64)
    walking = np.flatnonzero(starts != NO_CATEGORY)
    reach = walk(
        snapshot.subcategories, starts[walking], walking, seed_themes, roles <= Role.FALLBACK, rules.depth
    )

    ballots = _ballots(reach, roles, rules, len(seeds), seeds.index(people[0]) if people else None)
    defaults = np.full(len(snapshot.articles), len(roles), np.int32)
    excluded, warnings = _excluded_articles(rules, snapshot)
    defaults[excluded] = len(roles) + 1
    article_seeds, weights = count_votes(
        snapshot.article_categories,
        defaults,
        ballots,
        seed_themes,
        winner_takes_all=rules.winner_takes_all,
        threads=threads,
        advance=advance,
    )

    save_arrow(folder / "article_offsets.arrow", {"offset": article_seeds.offsets})
    save_arrow(folder / "article_weights.arrow", {"seed": article_seeds.targets, "weight": weights})
    save_arrow(folder / "categories.arrow", {"depth": reach.depths, "role": roles})
    save_arrow(folder / "category_offsets.arrow", {"offset": reach.seeds.offsets})
    save_arrow(folder / "category_seeds.arrow", {"seed": reach.seeds.targets, "share": reach.shares})
    warnings = [*found.unusable.values(), *warnings]
    write_json(
        folder / INFO_FILE,
        {"themes": themes, "seeds": seeds, "unusable_seeds": list(found.unusable), "warnings": warnings},
    )


def _ballots(
    reach: Reach, roles: Array, rules: ThemeRules, seed_count: int, biography_seed: int | None
) -> Ballots:
    """The snapshot's categories, then two made-up ones: one votes for Other, and one for exclusion."""
    ranks = np.where(reach.depths == UNREACHED, _SILENT, np.where(roles == Role.TOPIC, _TOPIC, _FALLBACK))
    strengths = np.maximum(1, _FULL_STRENGTH * rules.depth_decay ** reach.depths.clip(min=0))
    lengths, seeds, shares = np.diff(reach.seeds.offsets), reach.seeds.targets, reach.shares
    if biography_seed is not None:
        markers = np.flatnonzero(roles == Role.BIOGRAPHY)
        ranks[markers], lengths[markers] = (
            _ALWAYS_BIOGRAPHY if rules.biographies == "always" else _BIOGRAPHY,
            1,
        )
        seeds = np.insert(seeds, reach.seeds.offsets[markers], biography_seed)
        shares = np.insert(shares, reach.seeds.offsets[markers], WHOLE)
    return Ballots(
        np.append(ranks, [_OTHER, _EXCLUDED]).astype(np.int8),
        np.append(strengths, [1, 1]).astype(np.int32),
        offsets_of(np.append(lengths, [1, 1])),
        np.append(seeds, [seed_count, seed_count + 1]).astype(np.uint16),
        np.append(shares, [WHOLE, WHOLE]).astype(np.int32),
    )


def _excluded_articles(rules: ThemeRules, snapshot: Snapshot) -> tuple[Array, list[str]]:
    _, outcomes = snapshot.resolve(clean_titles(map(title_of_url, rules.exclude)))
    warnings = [
        f"exclude: {title} is not an article in the snapshot"
        for title, outcome in zip(rules.exclude, outcomes, strict=True)
        if outcome < 0
    ]
    return outcomes[outcomes >= 0], warnings
