"""The rules of counting, written slowly and plainly with exact fractions. It shares no code with the product."""

import re
import unicodedata
from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache
from urllib.parse import unquote_to_bytes

PREFIXES = {"special", "talk", "user", "category", "wikipedia", "file"}
BIOGRAPHY = re.compile(r"Living_people|\d+_(births|deaths)")


@cache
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

    def resolve(self, title, page_id, new=None):
        """An article's id, or the name of a bucket. `new` is what `new_articles` gives."""
        new_ids, new_titles = new or ((), {})
        if title == "-":
            return "unresolved"
        title = normalise(title)
        if is_prefixed(title) and page_id in self.pages and self._follow(page_id) == "not_article":
            return "not_article"
        if is_prefixed(title) or not (page_id in self.pages or page_id in new_ids):
            page_id = new_titles.get(title) or self.wiki.ids.get((0, title))
        if page_id is None:
            return "not_article" if is_prefixed(title) else "unresolved"
        return page_id if page_id in new_ids else self._follow(page_id)

    def _follow(self, page_id):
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

    def new_articles(self, lent):
        """The ids of the articles made since the snapshot, and the titles that lead to them, in a month's views."""
        views = defaultdict(Counter)
        for title, page_id, _, count in lent:
            title = normalise(title)
            if (page_id or 0) > max(self.pages) and not is_prefixed(title) and title not in ("-", "Main_Page"):
                views[title][page_id] += count
        titles = {}
        for title, by_id in views.items():
            best, owner = min(by_id, key=lambda each: (-by_id[each], each)), self.wiki.ids.get((0, title))
            is_article = owner and owner not in self.wiki.redirects and (owner, "disambiguation") not in self.flags
            if not owner or (not is_article and by_id[best] >= 100):
                titles[title] = best
        return {page_id for by_id in views.values() for page_id in by_id}, titles

    def resolved(self, rows):
        """A month's `rows`, which are (title, id, access, counts), as (outcome, day, views)."""
        lent = lend_ids(rows)
        new = self.new_articles(lent)
        return [(self.resolve(title, page_id, new), day, views) for title, page_id, day, views in lent]

    def day(self, rows, day):
        """The ledger, and each seed's weighted views by title."""
        ledger, seeds = Counter(), defaultdict(Counter)
        for outcome, views in [(outcome, views) for outcome, on, views in self.resolved(rows) if on == day]:
            weights = {} if isinstance(outcome, str) else self.article_weights(outcome)
            ledger.update(
                {"total": views, outcome if isinstance(outcome, str) else "themed" if weights else "other": views}
            )
            for seed, weight in weights.items():
                seeds[seed][self.pages[outcome][1]] += views * weight
        return ledger, seeds


def is_prefixed(title):
    return ":" in title and title.partition(":")[0].lower() in PREFIXES


def lend_ids(rows, access=None):
    """(title, id, day, views), where a day's id-less views took the title's leading id if that had no fewer."""
    by_id = defaultdict(Counter)
    for title, page_id, _, counts in rows:
        for day, views in counts.items():
            by_id[title, day][page_id] += views
    lent = []
    for title, page_id, method, counts in rows:
        for day, count in counts.items() if access in (None, method) else ():
            views = by_id[title, day]
            best = min(filter(None, views), key=lambda each: (-views[each], each), default=None)
            lent.append((title, page_id or (best if views[best] >= views[None] else None), day, count))
    return lent
