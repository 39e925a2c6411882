"""Naming pages by their Wikidata ids, and by a category of their talk pages."""

import random
import shutil
from pathlib import Path

import pytest

from tests.kit.random_wiki import random_wiki
from tests.kit.source import LAYOUTS, SPANISH_NAMESPACES, Wiki
from wiki_attention.base.errors import UsageError
from wiki_attention.stored.finder import StoredFinder

FORMAT_2 = Path(__file__).parents[1] / "store" / "format_2"
ITEM = "https://www.wikidata.org/wiki/Q"


def finder_of(source, **settings):
    project = source.project(**settings)
    project.snapshot()
    return StoredFinder(project.workspace())


def listed(finder, name, depth=0, excluded=()):
    (found,) = finder.category_articles([name], depth, excluded)
    return sorted(found.titles)


def articles_of(wiki):
    others = {id for id, name, _ in wiki.properties if name == "disambiguation"} | set(wiki.redirects)
    return {title for (ns, title), id in wiki.ids.items() if ns == 0 and id not in others} - {"Main_Page"}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_category_of_talk_pages_gives_their_articles(source, layout):
    wiki, rng = random_wiki(layout).wiki, random.Random(layout)
    free_ids = iter(sorted(set(range(1, 1000)) - set(wiki.ids.values())))
    names, members, parents = [f"Project_{number}" for number in range(10)], {}, {}
    for name in names:
        parents[name] = rng.sample(names, 2)
        wiki.category(name, *parents[name], id=next(free_ids), **{"hiddencat": ""} if rng.random() < 0.5 else {})
    for title in ["No_such_page", *(title for ns, title in wiki.ids if ns == 0)]:
        members[title] = rng.sample(names, rng.randint(0, 2))
        wiki.page(title, *members[title], namespace=1, id=next(free_ids))
        wiki.page(title, rng.choice(names), namespace=3, id=next(free_ids))
    source.dumps(wiki, layout)
    finder = finder_of(source)
    for name in names:
        barred, reached = rng.sample(sorted(set(names) - {name}), rng.randint(0, 1)), {name}
        for depth in range(3):
            expected = [
                title
                for title in sorted(articles_of(wiki))
                if reached & set(members[title]) and not set(barred) & set(members[title])
            ]
            assert listed(finder, name, depth, barred) == expected
            reached |= {child for child in names if reached & set(parents[child])} - set(barred)


def test_misfiled_pages_do_not_change_what_a_category_is_of(source):
    wiki = Wiki()
    wiki.category("Proyecto", "Aves")
    wiki.category("Evaluados", "Proyecto", hiddencat="")
    wiki.page("Garza", "Aves")
    wiki.page("Nutria", "Evaluados")
    wiki.page("Chile")
    wiki.page("Chile", namespace=104)
    wiki.page("Garza", "Evaluados", namespace=1)
    wiki.page("Chile", "Evaluados", namespace=105)
    wiki.page("Nutria", "Aves", namespace=1)
    source.dumps(wiki, name="eswiki")
    source.siteinfo(SPANISH_NAMESPACES, [104], name="eswiki")
    finder = finder_of(source, project="es.wikipedia")
    assert listed(finder, "Proyecto", 1) == ["Anexo:Chile", "Garza"]
    assert listed(finder, "Aves", 5) == ["Garza"]


def test_items_give_their_articles_or_a_fault(source):
    wiki, rng = random_wiki(3).wiki, random.Random(3)
    titles = [title for ns, title in wiki.ids if ns == 0]
    items = dict(zip(rng.sample(range(10_000, 10**9), len(titles)), titles, strict=True))
    for item, title in items.items():
        wiki.page(title, wikibase_item=f"Q{item}")
    source.dumps(wiki)
    asked = rng.choices([*items, 7], k=200)
    found = finder_of(source).look_up([f"{ITEM}{item}" for item in asked])
    expected = [items[item] if items.get(item) in articles_of(wiki) else None for item in asked]
    assert found.pages == expected
    assert found.faults == [None if title else "no_article" for title in expected]
    assert found.titles == [title or f"Wikidata:Q{item}" for title, item in zip(expected, asked, strict=True)]


def test_an_item_without_an_article_is_named_and_has_no_count(small, wiki):
    wiki.page("Otter", wikibase_item="Q200184")
    small.dumps(wiki)
    project = small.project()
    project.run()
    table = project.views([f"{ITEM}200184", f"{ITEM}7"], "2024-01-01", "2024-01-01")
    assert (table["title"][0], table["views"][0], table["views"].isna().tolist()) == ("Otter", 5, [False, True])
    assert "has no article in this wiki: Wikidata:Q7" in small.messages.text


def test_items_need_a_snapshot_that_has_some(small):
    project = small.project()
    project.ingest()
    with pytest.raises(UsageError, match="needs a snapshot"):
        project.views(f"{ITEM}7")
    project.snapshot()
    with pytest.raises(UsageError, match=r"Q7 cannot be looked up.*page_props"):
        project.views(f"{ITEM}7")


def test_format_2_knows_items_and_gains_talk_pages_on_refresh(source):
    shutil.copytree(FORMAT_2, source.home / "data" / "intermediate")
    wiki = Wiki()
    wiki.page("Otter", "Animals", id=10, wikibase_item="Q200184")
    wiki.page("Otter", "WikiProject_Otters", namespace=1, id=11)
    project = source.project()
    old = StoredFinder(project.workspace())
    assert project.workspace().snapshot.links_among([0]) is None
    assert (old.look_up([f"{ITEM}200184"]).pages, listed(old, "Animals")) == (["Otter"], ["Otter"])
    with pytest.raises(UsageError, match=r"talk pages.*snapshot --refresh"):
        listed(old, "WikiProject Otters")
    source.dumps(wiki)
    project.snapshot(refresh=True)
    assert listed(StoredFinder(project.workspace()), "WikiProject Otters") == ["Otter"]
