"""The kinds that a theme file sorts a snapshot's categories into, and the walk through those that are open."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array
from wiki_attention.store.lookups import NOT_FOUND
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.themes.theme_file import ThemeFile
from wiki_attention.themes.walk import Reach, walk
from wiki_attention.themes.weights import NO_CATEGORY, Seed, number_themes


class Kind(IntEnum):
    """What a category is to the walk. The model takes all but the blocked and the hidden as evidence."""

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


def category_kinds(theme_file: ThemeFile, snapshot: Snapshot, seeds: list[Seed]) -> Array:
    """Give each category its kind. Where a listed name and a pattern disagree, the name wins.

    The built-in rules are written in English, so with them a category also goes by its English name.
    """
    rules, spellings = theme_file.rules, [snapshot.categories["title"]]
    if theme_file.built_in_seeds and snapshot.namespaces.language != "en":
        spellings.append(snapshot.english_titles.categories)
    spaced = [pc.replace_substring(titles, "_", " ") for titles in spellings]
    kinds = np.full(len(snapshot.categories), Kind.TOPIC, np.int8)
    for kind, key in KIND_KEYS.items():
        if patterns := getattr(rules, key.patterns):
            for titles in spaced:
                kinds[matching(titles, patterns)] = kind
    for kind, key in KIND_KEYS.items():
        if names := theme_file.categories(key.names, snapshot.namespaces):
            found = snapshot.find_categories(names)
            kinds[found[found != NOT_FOUND]] = kind
            for titles in spellings[1:]:
                kinds[pc.is_in(titles, pa.array(names)).to_numpy()] = kind
    kinds[snapshot.categories["hidden"].to_numpy()] = Kind.HIDDEN
    kinds[[seed.category for seed in seeds]] = Kind.TOPIC
    return kinds


def matching(spaced: pa.ChunkedArray, patterns: Sequence[str]) -> Array:
    """Tell which titles, written with spaces, match any pattern. An underscore in a pattern stands for a space."""
    either = "|".join(f"(?:{pattern.replace('_', ' ')})" for pattern in patterns)
    return pc.match_substring_regex(spaced, either).to_numpy()


def walk_from(snapshot: Snapshot, themes: list[str], seeds: list[Seed], kinds: Array, depth: int | None) -> Reach:
    """Walk down from those seeds that are categories, at most `depth` steps."""
    starts = np.array([seed.category for seed in seeds], np.int64)
    walking = np.flatnonzero(starts != NO_CATEGORY)
    seed_themes = number_themes(themes, seeds)
    return walk(snapshot.subcategories, starts[walking], walking, seed_themes, kinds <= Kind.FALLBACK, depth)
