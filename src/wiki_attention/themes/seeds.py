"""Finding a theme file's seeds in a snapshot."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.near import near_matches
from wiki_attention.store.lookups import NOT_FOUND
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.themes.theme_file import ThemeFile
from wiki_attention.themes.weights import DeadSeed, Seed

_MAX_SUGGESTED, _MAX_WARNINGS = 100, 5


class FoundSeeds(NamedTuple):
    usable: list[Seed]
    dead: list[DeadSeed]
    warnings: list[str]


def find_seeds(theme_file: ThemeFile, snapshot: Snapshot) -> FoundSeeds:
    """Look up each seed, through redirects. Outside English, the built-in ones go by their language links."""
    owners, titles = theme_file.seeds(snapshot.namespaces), snapshot.categories["title"]
    found = dict(zip(owners, snapshot.find_categories(list(owners)).tolist(), strict=True))
    built_in = [title for title in owners if title in theme_file.built_in_seeds]
    if snapshot.namespaces.language != "en":
        rows = pc.index_in(pa.array(built_in, pa.string()), snapshot.english_titles.categories).to_pylist()
        for title, row in zip(built_in, rows, strict=True):
            found[title] = NOT_FOUND if row is None else int(snapshot.category_targets[row])

    usable: dict[int, Seed] = {}
    causes = {}
    # Where two names lead to one category, the user's seed comes before a built-in one, and a name before a redirect.
    for title in sorted(owners, key=lambda name: (name in built_in, not _is_title_of(snapshot, found[name], name))):
        category = found[title]
        if cause := unusable_as_seed(snapshot, category):
            causes[title] = cause
        elif first := usable.get(category):
            causes[title] = f"leads to {first.title}, which is a seed of {first.theme} already"
        else:
            usable[category] = Seed(owners[title], titles[category].as_py(), category)

    own = [title for title in causes if title not in built_in]
    suggested = dict(zip(own, _near_categories(snapshot, own[:_MAX_SUGGESTED]), strict=False))
    dead = [
        DeadSeed(theme, title, causes[title] + did_you_mean(suggested.get(title, [])))
        for title, theme in owners.items()
        if title in causes
    ]
    named = [seed for seed in dead if seed.title in own][:_MAX_WARNINGS]
    warnings = list(map(str, named))
    if len(dead) > len(named):
        warnings.append(
            f"{len(dead):,} of the {len(owners):,} seeds are absent, empty or hidden in this snapshot; "
            "`audit --section dead_seeds` lists them"
        )
    return FoundSeeds(list(usable.values()), dead, warnings)


def unusable_as_seed(snapshot: Snapshot, category: int) -> str | None:
    """Say why the walk cannot start from a category, or return None if it can."""
    if category == NOT_FOUND:
        return "is not in the snapshot"
    if snapshot.categories["hidden"][category].as_py():
        return "is a hidden category"
    return None if snapshot.categories["members"][category].as_py() else "has no members"


def did_you_mean(titles: list[str]) -> str:
    return f"; did you mean {' or '.join(titles)}?" if titles else ""


def _is_title_of(snapshot: Snapshot, category: int, title: str) -> bool:
    return category != NOT_FOUND and snapshot.categories["title"][category].as_py() == title


def _near_categories(snapshot: Snapshot, titles: list[str]) -> list[list[str]]:
    if not titles:
        return []
    categories = snapshot.categories
    usable = pc.and_not(pc.greater(categories["members"], 0), categories["hidden"])
    return near_matches(titles, categories["title"].filter(usable))
