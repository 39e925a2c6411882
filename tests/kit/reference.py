"""The rules of counting, written slowly and plainly with exact fractions. It shares no code with the product."""

import re
import unicodedata
from collections import Counter, defaultdict
from fractions import Fraction
from urllib.parse import unquote_to_bytes

PREFIXES = {"special", "talk", "user", "category", "wikipedia", "file"}
BIOGRAPHY = re.compile(r"Living_people|\d+_(births|deaths)")


def normalise(title):
    raw = unquote_to_bytes(title)
    try:
        text = raw.decode()
    except UnicodeDecodeError:
        text = raw.decode("latin-1")
    text = unicodedata.normalize("NFC", re.sub("[ _]+", "_", text.partition("#")[0]).strip("_"))
    return text[:1].upper() + text[1:]


class Reference:
    def __init__(self, wiki, themes, block=(), depth=None, exclude=()):
        self.wiki, self.exclude = wiki, exclude
        self.pages = {page_id: name for name, page_id in wiki.ids.items()}
        self.flags = {(page_id, name) for page_id, name, _ in wiki.properties}
        self.theme_of = {seed: theme for theme, seeds in themes.items() for seed in seeds}
        removed = {self.pages[page_id][1] for page_id, name in self.flags if name == "hiddencat"} | set(block)
        self.categories, self.children = defaultdict(set), defaultdict(set)
        for page_id, category in wiki.links:
            namespace, title = self.pages[page_id]
            if category not in removed:
                self.categories[page_id].add(category)
                if namespace == 14 and title not in removed and not BIOGRAPHY.fullmatch(title):
                    self.children[category].add(title)
        self.distances = {seed: self._distances(seed, depth) for seed in self.theme_of if seed not in removed}

    def _distances(self, seed, depth):
        distances, queue = {seed: 0}, [seed]
        for category in queue:
            for child in self.children[category] - distances.keys():
                if depth is None or distances[category] < depth:
                    distances[child] = distances[category] + 1
                    queue.append(child)
        return distances

    def category_weights(self, category):
        reaching = {seed: found[category] for seed, found in self.distances.items() if category in found}
        nearest = [seed for seed, distance in reaching.items() if distance == min(reaching.values())]
        tied = Counter(self.theme_of[seed] for seed in nearest)
        return {(self.theme_of[seed], seed): Fraction(1, len(tied) * tied[self.theme_of[seed]]) for seed in nearest}

    def article_weights(self, page_id):
        votes = [weights for name in self.categories[page_id] if (weights := self.category_weights(name))]
        if not votes and any(BIOGRAPHY.fullmatch(name) for name in self.categories[page_id]):
            votes = [{("People_and_self", "(biographies)"): Fraction(1)}]
        weights = Counter()
        for vote in votes:
            weights.update({seed: share / len(votes) for seed, share in vote.items()})
        return weights

    def resolve(self, title, page_id):
        """An article's id, or the name of a bucket."""
        if title == "-":
            return "unresolved"
        if page_id not in self.pages:
            title = normalise(title)
            page_id = self.wiki.ids.get((0, title))
            if page_id is None:
                prefixed = ":" in title and title.partition(":")[0].lower() in PREFIXES
                return "not_article" if prefixed else "unresolved"
        seen = set()
        while page_id in self.wiki.redirects:
            seen.add(page_id)
            page_id = self.wiki.ids.get(self.wiki.redirects[page_id])
            if page_id is None or page_id in seen:
                return "unresolved"
        if self.pages[page_id] == (0, "Main_Page"):
            return "main_page"
        if self.pages[page_id][0] != 0 or (page_id, "disambiguation") in self.flags:
            return "not_article"
        return "excluded" if self.pages[page_id][1] in self.exclude else page_id

    def day(self, rows, day):
        """The ledger, and each seed's weighted views by title. `rows` are (title, id, access, counts)."""
        by_title = defaultdict(Counter)
        for title, page_id, _, counts in rows:
            if page_id:
                by_title[title][page_id] += sum(counts.values())
        ledger, seeds = Counter(), defaultdict(Counter)
        for title, page_id, _, counts in rows:
            if not page_id and by_title[title]:
                page_id = min(by_title[title], key=lambda each: (-by_title[title][each], each))
            outcome, views = self.resolve(title, page_id), counts.get(day, 0)
            weights = {} if isinstance(outcome, str) else self.article_weights(outcome)
            ledger.update(
                {"total": views, outcome if isinstance(outcome, str) else "themed" if weights else "other": views}
            )
            for seed, weight in weights.items():
                if views:
                    seeds[seed][self.pages[outcome][1]] += views * weight
        return ledger, seeds
