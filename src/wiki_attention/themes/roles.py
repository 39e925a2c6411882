"""What a theme file makes of each category of a snapshot, before the walk."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.errors import UsageError
from wiki_attention.base.near import near_matches
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.themes.theme_file import ThemeFile, category_titles
from wiki_attention.themes.weights import Seed

_MAX_SUGGESTED = 100


class Role(IntEnum):
    TOPIC = 0
    FALLBACK = 1  # Votes only for an article that no topic reaches.
    BIOGRAPHY = 2  # Marks a person, and casts no topical vote.
    BLOCKED = 3
    HIDDEN = 4


class FoundSeeds(NamedTuple):
    usable: list[Seed]
    unusable: dict[str, str]  # Each one's title, with a sentence that says why.


def category_roles(theme_file: ThemeFile, snapshot: Snapshot, seeds: list[Seed]) -> Array:
    rules, titles = theme_file.rules, snapshot.categories["title"]
    spaced = pc.replace_substring(titles, "_", " ")
    roles = np.full(len(titles), Role.TOPIC, np.int8)
    for role, patterns in (
        (Role.FALLBACK, rules.fallback_patterns),
        (Role.BLOCKED, rules.block_patterns),
        (Role.BIOGRAPHY, rules.biography_patterns),
    ):
        if patterns:
            # Titles are matched with spaces, so an underscore in a pattern can only mean one.
            either = "|".join(f"(?:{pattern.replace('_', ' ')})" for pattern in patterns)
            roles[pc.match_substring_regex(spaced, either).to_numpy()] = role
    blocked = pa.array(category_titles(rules.block, snapshot.namespaces), pa.string())
    roles[pc.is_in(titles, blocked).to_numpy()] = Role.BLOCKED
    roles[snapshot.categories["hidden"].to_numpy()] = Role.HIDDEN
    roles[[seed.category for seed in seeds]] = Role.TOPIC  # A name outweighs a pattern.
    return roles


def find_seeds(theme_file: ThemeFile, snapshot: Snapshot) -> FoundSeeds:
    """A theme that is left without a usable seed is an error."""
    owners, categories = theme_file.seeds(snapshot.namespaces), snapshot.categories
    rows = numbers(pc.indices_nonzero(pc.is_in(categories["title"], pa.array(list(owners), pa.string()))))
    found = {
        entry["title"]: entry | {"number": int(row)}
        for row, entry in zip(rows, categories.take(rows).to_pylist(), strict=True)
    }
    usable, causes = [], {}
    for title, theme in owners.items():
        entry = found.get(title)
        if entry is None:
            causes[title] = "is not in the snapshot"
        elif entry["hidden"] or not entry["members"]:
            causes[title] = "is a hidden category" if entry["hidden"] else "has no members"
        else:
            usable.append(Seed(theme, title, entry["number"]))

    candidates = categories["title"].filter(
        pc.and_not(pc.greater(categories["members"], 0), categories["hidden"])
    )
    suggested = dict(zip(causes, near_matches(list(causes)[:_MAX_SUGGESTED], candidates), strict=False))
    unusable = {
        title: f"the seed {title} of {owners[title]} {cause}"
        + (f"; did you mean {' or '.join(suggested[title])}?" if suggested.get(title) else "")
        for title, cause in causes.items()
    }
    themes_with_seeds = {seed.theme for seed in usable}
    if empty := [theme for theme in theme_file.rules.themes if theme not in themes_with_seeds]:
        heading = (
            f"{theme_file.path}: the snapshot of {snapshot.info.wiki} leaves no seed for {', '.join(empty)}"
        )
        raise UsageError(
            "\n  ".join([heading, *[text for title, text in unusable.items() if owners[title] in empty][:40]])
        )
    return FoundSeeds(usable, unusable)
