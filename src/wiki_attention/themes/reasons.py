"""Why an article has its weights: what chose the theme, and the way from its categories up to each seed."""

import math
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from wiki_attention.store.snapshot import Snapshot
from wiki_attention.themes.categories import Kind
from wiki_attention.themes.category_votes import Rank
from wiki_attention.themes.exclusions import Exclusions
from wiki_attention.themes.theme_file import OTHER, ThemeFile
from wiki_attention.themes.walk import UNREACHED, WHOLE
from wiki_attention.themes.weights import BIOGRAPHIES, DOUBTFUL_LEAD, EXCLUDED, NO_CATEGORY, SCORE_UNIT, Basis, Weights

VOTES = "votes"

_MAX_NAMED = 3
_SILENCED = {Kind.HIDDEN: "hidden", Kind.BLOCKED: "blocked"}


class Reason(NamedTuple):
    """Why a part of an article's weight goes to one seed."""

    theme: str
    seed: str
    weight: float
    path: list[str]  # From the nearest category that voted for the seed up to the seed. Empty if none voted.
    note: str | None  # It names files, and never their folders.


class Reasons:
    """Explains the weights of single articles, without the model or the compiler."""

    def __init__(self, weights: Weights, snapshot: Snapshot, theme_file: ThemeFile) -> None:
        self._weights, self._snapshot, self._file = weights, snapshot, theme_file
        self._themes = [*weights.themes_and_other, EXCLUDED]

    def of(self, article: int) -> list[Reason]:
        """Give a reason for each of the article's seeds, heaviest first. Their weights add up to 1."""
        weights, links = self._weights, self._weights.article_seeds
        voting, reasons = self._voting(article), []
        for entry in range(links.offsets[article], links.offsets[article + 1]):
            seed = int(links.targets[entry])
            title, theme = weights.seed_titles[seed], self._themes[weights.seed_themes[seed]]
            if seed < weights.other and weights.seeds[seed].category != NO_CATEGORY:
                voters = [category for category in voting if seed in weights.reach.seeds[category]]
                path = self._path_to_seed(voters[0], seed)
            else:
                voters = voting if title == BIOGRAPHIES else []
                path = voters[:1]
            note = self._note(article) or self._note_of_walk(article, theme, title, len(voters))
            weight = int(weights.article_weights[entry]) / WHOLE
            reasons.append(Reason(theme, title, weight, list(map(self._title, path)), note))
        return sorted(reasons, key=lambda reason: -reason.weight)

    def statuses(self, article: int) -> dict[int, str]:
        """Say of each of the article's categories whether it votes for a seed, or why not."""
        weights, voting = self._weights, self._voting(article)

        def status(category: int) -> str:
            if category in voting:
                return VOTES
            if weights.kinds[category] == Kind.BIOGRAPHY:
                return "biography marker"
            reached = weights.reach.depths[category] != UNREACHED
            return _SILENCED.get(weights.kinds[category], "overruled" if reached else "not reached")

        return {category: status(category) for category in self._categories(article)}

    def category_scores(self, article: int) -> dict[int, float]:
        """Give what each category adds to the score of the article's theme, if the model chose that."""
        weights = self._weights
        if weights.basis[article] != Basis.MODEL or weights.predictions["is_namesake"][article]:
            return {}
        read = [category for category in self._categories(article) if weights.kinds[category] < Kind.BLOCKED]
        scores = weights.category_scores(int(weights.predictions["theme"][article]))
        return {category: int(scores[category]) / math.sqrt(len(read)) / SCORE_UNIT for category in read}

    def _categories(self, article: int) -> list[int]:
        links = self._snapshot.article_categories
        return links[article].tolist() if article < len(links.offsets) - 1 else []

    def _title(self, category: int) -> str:
        return self._snapshot.categories["title"][category].as_py()

    def _voting(self, article: int) -> list[int]:
        """List the article's categories that voted, by depth and then by title."""
        weights, own = self._weights, self._categories(article)
        basis, themes = weights.basis[article], set(weights.seed_themes[weights.article_seeds[article]].tolist())
        if basis != Basis.WALK:
            if basis in (Basis.TABLE, Basis.EXCLUDED) or len(themes) > 1:
                return []
            own = [category for category in own if themes & self._themes_voted_by(category)]
        highest = weights.ranks[own].max(initial=Rank.OTHER)
        voting = [category for category in own if weights.ranks[category] == highest]
        return sorted(voting, key=lambda category: (weights.reach.depths[category], self._title(category)))

    def _themes_voted_by(self, category: int) -> set[int]:
        weights, people = self._weights, self._file.rules.people_theme
        if people and weights.kinds[category] == Kind.BIOGRAPHY:
            return {self._themes.index(people)}
        return set(weights.seed_themes[weights.reach.seeds[category]].tolist())

    def _path_to_seed(self, category: int, seed: int) -> list[int]:
        """Find a shortest path from a category up to one of its nearest seeds. Ties go by title."""
        path, weights = [category], self._weights
        while weights.reach.depths[path[-1]]:
            parents = [parent for parent in weights.steps[path[-1]].tolist() if seed in weights.reach.seeds[parent]]
            path.append(min(parents, key=self._title))
        return path

    def _note(self, article: int) -> str | None:
        """Say what chose the article's theme, unless the walk did."""
        file = self._file
        match self._weights.basis[article]:
            case Basis.EXCLUDED:
                return f"excluded by {file.path.name}: {self._exclusions.get(article, '')}".removesuffix(": ")
            case Basis.TABLE if file.table:
                return f"listed in {file.table.name}"
            case Basis.OWN_EXAMPLE:
                return f"an example in {' or '.join(path.name for path in file.own_examples)}"
            case Basis.EDITORS:
                return "English Wikipedia's editors list it under a topic of this theme"
            case Basis.MODEL:
                return self._note_of_model(article)
            case Basis.NO_EVIDENCE if self._weights.predictions["is_namesake"][article]:
                return "its one category only repeats its title, and neither that nor its parents tell its theme"
            case Basis.NO_EVIDENCE:
                is_read = [self._weights.kinds[category] < Kind.BLOCKED for category in self._categories(article)]
                if any(is_read):
                    return "none of its categories tells its theme"
                return "its categories are all hidden or blocked" if is_read else "it has no category"
            case Basis.NEW:
                return "made since the snapshot; `snapshot --refresh` will theme it"
        return None

    def _note_of_model(self, article: int) -> str:
        predicted = {name: int(column[article]) for name, column in self._weights.predictions.items()}
        parts = {self._title(category): score for category, score in self.category_scores(article).items()}
        description = self._snapshot.descriptions[article].as_py()
        described = [f'its description "{description}"'] * bool(description)
        described += ["its one category or the parents of that"] * predicted["is_namesake"]
        parts[" and ".join(described)] = predicted["description"] / SCORE_UNIT
        parts["its title"] = predicted["title"] / SCORE_UNIT
        parts["its hidden categories"] = predicted["hints"] / SCORE_UNIT
        heaviest = [name for name in sorted(parts, key=lambda name: (-parts[name], name)) if parts[name] > 0]
        note = "by the model, " + (
            f"above all for {' | '.join(heaviest[:_MAX_NAMED])}" if heaviest else "as no theme fits better"
        )
        is_doubtful = predicted["lead"] < DOUBTFUL_LEAD
        return note + f"; doubtful, with {self._themes[predicted['runner_up']]} close behind" * is_doubtful

    def _note_of_walk(self, article: int, theme: str, seed: str, voters: int) -> str | None:
        if theme == OTHER:
            counts = sorted(Counter(self.statuses(article).values()).items())
            causes = ", ".join(f"{count} {status}" for status, count in counts)
            return f"none of its categories votes: {causes}" if counts else "it has no category"
        if seed == BIOGRAPHIES:
            always = self._file.rules.biographies == "always"
            return "a biography, and all go to this theme" if always else "a biography with no topical category"
        return f"and {voters - 1} more of its categories" if voters > 1 else None

    @cached_property
    def _exclusions(self) -> dict[int, str]:
        return Exclusions.find(self._snapshot, self._file.project, self._file.rules.exclude).articles
