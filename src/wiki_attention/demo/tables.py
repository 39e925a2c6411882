"""The demo wiki as rows of the SQL tables."""

from wiki_attention.demo.links import page_links
from wiki_attention.demo.script import Story
from wiki_attention.demo.wiki import DISAMBIGUATION_PAGE, HIDDEN_CATEGORIES, MAIN_PAGE, Wiki
from wiki_attention.demo.writers.sql import Row

_TALK, _CATEGORY = 1, 14
_PROJECT_TOPIC, _PROJECT_CATEGORY = "Migratory birds", "WikiProject Birds articles"
_FIRST_ITEM = 900_000_000  # Far above any real Wikidata id.


def table_rows(wiki: Wiki, story: Story) -> dict[str, list[Row]]:
    """Return the rows of each table."""
    later = {page.title for page in story.new_pages if not page.in_dump}
    ids = {title: page_id for title, page_id in wiki.page_ids().items() if title not in later}
    # Link targets have ids of their own, which are not page ids.
    targets = {name: 5000 + number for number, name in enumerate([*sorted(wiki.parents), _PROJECT_CATEGORY])}
    links = page_links(wiki, story)
    linked = {title: 50_000 + number for number, title in enumerate(sorted(set().union(*links.values())))}
    # Page ids are spaced out, so the one after an article's is free.
    ids |= {f"Talk:{title}": ids[title] + 1 for title in _project_articles(wiki)}
    return {
        "page": [_page(ids[title], title, title in wiki.redirects) for title in sorted(ids, key=ids.__getitem__)],
        "categorylinks": _category_links(wiki, ids, targets),
        "linktarget": [
            *((target, 0, underscored(title)) for title, target in linked.items()),
            *((target, _CATEGORY, underscored(name)) for name, target in targets.items()),
        ],
        "pagelinks": sorted((ids[title], 0, linked[target]) for title in links for target in links[title]),
        "redirect": [(ids[title], 0, underscored(to), "", "") for title, to in wiki.redirects.items()],
        "page_props": [
            (ids[MAIN_PAGE], "wikibase_item", "Q5296", None),
            (ids[DISAMBIGUATION_PAGE], "disambiguation", "", None),
            *((ids[title], "wikibase_item", f"Q{_FIRST_ITEM + ids[title]}", None) for title in wiki.articles),
            *((ids[f"Category:{name}"], "hiddencat", "", None) for name in HIDDEN_CATEGORIES),
            *(
                (ids[title], "wikibase-shortdesc", f"Topic in {article.categories[0].lower()}", None)
                for title, article in wiki.articles.items()
                if article.theme != "Other"
            ),
        ],
    }


def underscored(title: str) -> str:
    return title.replace(" ", "_")


def _project_articles(wiki: Wiki) -> list[str]:
    return [title for title, article in wiki.articles.items() if _PROJECT_TOPIC in article.categories]


def _page(page_id: int, title: str, is_redirect: bool) -> Row:
    name = title.removeprefix("Category:").removeprefix("Talk:")
    namespace = {"": 0, "Talk:": _TALK, "Category:": _CATEGORY}[title.removesuffix(name)]
    touched = "20221231120000"
    history = (0, 0.5, touched, touched, 1_000_000 + page_id, 4000)
    return (page_id, namespace, underscored(name), int(is_redirect), *history, "wikitext", None)


def _category_links(wiki: Wiki, ids: dict[str, int], targets: dict[str, int]) -> list[Row]:
    members = [(ids[title], title, "page", article.categories) for title, article in wiki.articles.items()]
    members += [(ids[f"Category:{name}"], name, "subcat", list(wiki.parents[name])) for name in sorted(wiki.parents)]
    members += [(ids[f"Talk:{title}"], title, "page", [_PROJECT_CATEGORY]) for title in _project_articles(wiki)]
    return [
        (page_id, title.upper(), "2022-12-31 12:00:00", "", kind, 1, targets[category])
        for page_id, title, kind, categories in members
        for category in sorted(categories)
    ]
