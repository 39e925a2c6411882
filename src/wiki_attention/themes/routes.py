"""Why an article has its weights: the way from its categories up to each seed."""

from typing import NamedTuple

from wiki_attention.store.snapshot import Snapshot
from wiki_attention.themes.category_votes import Rank
from wiki_attention.themes.theme_file import OTHER
from wiki_attention.themes.walk import WHOLE
from wiki_attention.themes.weights import BIOGRAPHIES, EXCLUDED, NO_CATEGORY, Weights


class Route(NamedTuple):
    theme: str
    seed: str
    weight: float
    categories: list[str]  # The article's own that voted for the seed, nearest first.
    path: list[str]  # From the first of those up to the seed. Empty if no category voted.


def routes(weights: Weights, snapshot: Snapshot, article: int) -> list[Route]:
    """One for each of the article's seeds, heaviest first. The weights add up to 1."""
    links, titles, themes = (
        weights.article_seeds,
        snapshot.categories["title"],
        [*weights.themes, OTHER, EXCLUDED],
    )
    heard = voting_categories(weights, snapshot, article)
    found = []
    for entry in range(links.offsets[article], links.offsets[article + 1]):
        seed = int(links.targets[entry])
        title = weights.seed_titles[seed]
        walked = seed < weights.other and weights.seeds[seed].category != NO_CATEGORY
        if walked:
            voters = [category for category in heard if seed in weights.reach.seeds[category]]
        else:
            voters = heard if title == BIOGRAPHIES else []
        path = path_to_seed(weights, snapshot, voters[0], seed) if walked else voters[:1]
        found.append(
            Route(
                themes[weights.seed_themes[seed]],
                title,
                int(weights.article_weights[entry]) / WHOLE,
                [titles[category].as_py() for category in voters],
                [titles[category].as_py() for category in path],
            )
        )
    return sorted(found, key=lambda route: -route.weight)


def voting_categories(weights: Weights, snapshot: Snapshot, article: int) -> list[int]:
    """The article's categories that voted, by depth and then by title."""
    own, titles = snapshot.article_categories[article], snapshot.categories["title"]
    ranks = weights.ranks[own]
    heard = [] if weights.is_listed[article] else own[ranks == ranks.max(initial=Rank.OTHER)].tolist()
    return sorted(heard, key=lambda category: (weights.reach.depths[category], titles[category].as_py()))


def path_to_seed(weights: Weights, snapshot: Snapshot, category: int, seed: int) -> list[int]:
    """A shortest path from a category to one of its nearest seeds. Ties go by title."""
    path, titles = [category], snapshot.categories["title"]
    while weights.reach.depths[path[-1]]:
        parents = [parent for parent in weights.steps[path[-1]].tolist() if seed in weights.reach.seeds[parent]]
        path.append(min(parents, key=lambda parent: titles[parent].as_py()))
    return path
