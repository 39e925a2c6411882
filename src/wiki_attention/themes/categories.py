"""What a theme file makes of each category of a snapshot, before the walk."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array
from wiki_attention.base.errors import UsageError
from wiki_attention.base.near import near_matches
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.themes.theme_file import ThemeFile, category_titles
from wiki_attention.themes.walk import Reach, walk
from wiki_attention.themes.weights import NO_CATEGORY, DeadSeed, Seed, number_themes

_MAX_SUGGESTED = 100


class Kind(IntEnum):
    TOPIC = 0
    FALLBACK = 1  # Votes only for an article that no topic reaches.
    BIOGRAPHY = 2  # Marks a person, and casts no topical vote.
    BLOCKED = 3
    HIDDEN = 4


class KindKeys(NamedTuple):
    names: str
    patterns: str


# The keys of a theme file that give each kind. Where two apply, the later wins.
KIND_KEYS = {
    Kind.FALLBACK: KindKeys("fallback", "fallback_patterns"),
    Kind.BLOCKED: KindKeys("block", "block_patterns"),
    Kind.BIOGRAPHY: KindKeys("biography_markers", "biography_patterns"),
}


class FoundSeeds(NamedTuple):
    usable: list[Seed]
    unusable: list[DeadSeed]


def category_kinds(theme_file: ThemeFile, snapshot: Snapshot, seeds: list[Seed]) -> Array:
    """A name outweighs a pattern."""
    rules, titles = theme_file.rules, snapshot.categories["title"]
    spaced = pc.replace_substring(titles, "_", " ")
    kinds = np.full(len(titles), Kind.TOPIC, np.int8)
    for kind, key in KIND_KEYS.items():
        if patterns := getattr(rules, key.patterns):
            kinds[matching(spaced, patterns)] = kind
    for kind, key in KIND_KEYS.items():
        if names := category_titles(getattr(rules, key.names), snapshot.namespaces):
            kinds[pc.is_in(titles, pa.array(names)).to_numpy()] = kind
    kinds[snapshot.categories["hidden"].to_numpy()] = Kind.HIDDEN
    kinds[[seed.category for seed in seeds]] = Kind.TOPIC
    return kinds


def matching(spaced: pa.ChunkedArray, patterns: Sequence[str]) -> Array:
    """Titles are matched with spaces, so an underscore in a pattern can only mean one."""
    either = "|".join(f"(?:{pattern.replace('_', ' ')})" for pattern in patterns)
    return pc.match_substring_regex(spaced, either).to_numpy()


def walk_from(snapshot: Snapshot, themes: list[str], seeds: list[Seed], kinds: Array, depth: int | None) -> Reach:
    starts = np.array([seed.category for seed in seeds], np.int64)
    walking = np.flatnonzero(starts != NO_CATEGORY)
    seed_themes = number_themes(themes, seeds)
    return walk(snapshot.subcategories, starts[walking], walking, seed_themes, kinds <= Kind.FALLBACK, depth)


def find_categories(snapshot: Snapshot, titles: Sequence[str]) -> list[int]:
    """Each one's number, or NO_CATEGORY."""
    known = snapshot.categories["title"]
    rows = np.flatnonzero(pc.is_in(known, pa.array(titles, pa.string())).to_numpy())
    numbered = dict(zip(known.take(rows).to_pylist(), rows.tolist(), strict=True))
    return [numbered.get(title, NO_CATEGORY) for title in titles]


def unusable_as_seed(snapshot: Snapshot, category: int) -> str | None:
    if category == NO_CATEGORY:
        return "is not in the snapshot"
    if snapshot.categories["hidden"][category].as_py():
        return "is a hidden category"
    return None if snapshot.categories["members"][category].as_py() else "has no members"


def find_seeds(theme_file: ThemeFile, snapshot: Snapshot) -> FoundSeeds:
    """A theme that is left without a usable seed is an error."""
    owners, categories = theme_file.seeds(snapshot.namespaces), snapshot.categories
    usable, causes = [], {}
    for (title, theme), category in zip(owners.items(), find_categories(snapshot, list(owners)), strict=True):
        if cause := unusable_as_seed(snapshot, category):
            causes[title] = cause
        else:
            usable.append(Seed(theme, title, category))

    candidates = categories["title"].filter(pc.and_not(pc.greater(categories["members"], 0), categories["hidden"]))
    suggested = dict(zip(causes, near_matches(list(causes)[:_MAX_SUGGESTED], candidates), strict=False))
    unusable = [
        DeadSeed(owners[title], title, cause + did_you_mean(suggested.get(title, [])))
        for title, cause in causes.items()
    ]
    themes_with_seeds = {seed.theme for seed in usable}
    if empty := [theme for theme in theme_file.rules.themes if theme not in themes_with_seeds]:
        heading = f"{theme_file.path}: the snapshot of {snapshot.info.wiki} leaves no seed for {', '.join(empty)}"
        raise UsageError("\n  ".join([heading, *[str(seed) for seed in unusable if seed.theme in empty][:40]]))
    return FoundSeeds(usable, unusable)


def did_you_mean(titles: list[str]) -> str:
    return f"; did you mean {' or '.join(titles)}?" if titles else ""
