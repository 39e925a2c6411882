"""The demo wiki: its articles, redirects and category graph."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import pairwise

from wiki_attention.demo.script import Story, built_in_seeds, creation_day, load_catalogue

MAIN_PAGE = "Main Page"
DISAMBIGUATION_PAGE = "Mercury"
# The second lies under a seed, so only its being hidden keeps it from voting.
HIDDEN_CATEGORIES = {
    "Articles with short description": "Hidden categories",
    "Commons category link is on Wikidata": "Mass media",
}
_NO_CATEGORY = "Uncategorised"
_OVERVIEW_RANK = 40


@dataclass
class Article:
    theme: str
    seed: str
    rank: int
    """Its place among its category's articles, from 1 for the most read."""
    categories: list[str] = field(default_factory=list)


@dataclass
class Wiki:
    """Titles are written with spaces."""

    articles: dict[str, Article] = field(default_factory=dict)
    redirects: dict[str, str] = field(default_factory=dict)
    parents: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """Every category, with the categories that hold it."""
    latest: list[str] = field(default_factory=list)
    """Articles without categories, in the order of their making."""
    created: dict[str, date] = field(default_factory=dict)
    """The day on which each page was made, unless it is older than the story."""

    def page_ids(self) -> dict[str, int]:
        """Number all pages in order of creation, as MediaWiki does. Some were made after the dump."""
        categories = (f"Category:{name}" for name in sorted(self.parents))
        titles = [MAIN_PAGE, DISAMBIGUATION_PAGE, *self.articles, *self.redirects, *categories, *self.latest]
        titles.sort(key=lambda title: self.created.get(title, date.min))
        return {title: 10 + 37 * number for number, title in enumerate(titles)}

    def add_chain(self, categories: list[str]) -> None:
        """Make each category a subcategory of the one before."""
        self.parents.setdefault(categories[0], set())
        for parent, child in pairwise(categories):
            self.parents[child].add(parent)


def build_wiki(story: Story) -> Wiki:
    """Make the wiki from the built-in seeds, the catalogue and the story."""
    moved = [page.moved_aside for page in story.new_pages if page.moved_aside]
    wiki = Wiki(redirects=dict(story.redirects), latest=[*moved, *(page.title for page in story.new_pages)])
    theme_of = _plant_seeds(wiki)
    for path, titles in load_catalogue().items():
        chain = path.split(" > ")
        for rank, title in enumerate(titles, start=1):
            wiki.articles.setdefault(title, Article(theme_of.get(chain[0], "Other"), chain[0], rank))
        if path != _NO_CATEGORY:
            wiki.add_chain(chain)
            for title in titles:
                wiki.articles[title].categories.append(chain[-1])
    for event in story.events:
        wiki.articles[event.title] = Article(theme_of[event.category], event.category, 1, [event.category])
        wiki.redirects |= dict.fromkeys(event.earlier_titles, event.title)
        wiki.created[event.title] = creation_day(event)
        # Each move leaves a new redirect behind.
        wiki.created |= {title: event.date + timedelta(day) for day, title in enumerate(event.earlier_titles, start=1)}
    wiki.created |= {page.title: page.date for page in story.new_pages}
    _add_hidden_categories(wiki)
    return wiki


def _plant_seeds(wiki: Wiki) -> dict[str, str]:
    """Give every built-in seed a category and an article, and return the theme of each."""
    theme_of = {}
    for theme, (root, *branches) in built_in_seeds().items():
        wiki.add_chain(["Contents", "Main topic classifications", root])
        for seed in branches:
            wiki.add_chain([root, seed])
        for seed in (root, *branches):
            wiki.articles[f"{seed} (overview)"] = Article(theme, seed, _OVERVIEW_RANK, [seed])
            theme_of[seed] = theme
    return theme_of


def _add_hidden_categories(wiki: Wiki) -> None:
    for step, (name, parent) in enumerate(HIDDEN_CATEGORIES.items(), start=2):
        wiki.add_chain([parent, name])
        for article in list(wiki.articles.values())[::step]:
            article.categories.append(name)
