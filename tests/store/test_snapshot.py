"""What a snapshot holds, and how it finds pages by title."""

from pathlib import Path

import pyarrow as pa
import pytest

from tests.kit import read_csv
from tests.kit.source import SPANISH_NAMESPACES, SourceFolder, Wiki, row
from wiki_attention.formats.titles import clean_titles
from wiki_attention.store.lookups import NOT_FOUND
from wiki_attention.store.snapshot import MAIN_PAGE, NOT_ARTICLE, UNRESOLVED, SnapshotStore


def build(home, wiki, project="en.wikipedia", names=None, content=()):
    source, name = SourceFolder(home), project.replace(".wikipedia", "wiki")
    source.dumps(wiki, name=name)
    source.themes({"Nature": ["Aves"]})
    if names:
        source.siteinfo(names, content, name=name)
    opened = source.project(project=project)
    opened.snapshot()
    return opened.workspace().snapshot


def by_title(table, column):
    return dict(zip(table["title"].to_pylist(), column.to_pylist(), strict=True))


@pytest.fixture(scope="module")
def spanish(tmp_path_factory):
    wiki = Wiki()
    wiki.page("Portada", namespace=4, id=1, wikibase_item="Q5296", english="Main Page")
    wiki.page("Garza", "Aves", "Sin_página", id=10, english="Grey heron")
    wiki.page("Nutria", id=11, english="Mustelidae#Otters")
    wiki.page("Aves_de_Chile", "Aves", namespace=104, id=12, english="List of birds of Chile")
    wiki.page("Aves_de_Chile", namespace=105, id=13)
    wiki.redirect("Pájaros_de_Chile", (104, "Aves_de_Chile"), namespace=104, id=14)
    wiki.redirect("Garzas", "Garza", namespace=4, id=15)
    wiki.redirect("G", (4, "Garzas"), namespace=4, id=16)
    wiki.redirect("Charla", (105, "Aves_de_Chile"), namespace=4, id=17)
    wiki.category("Aves", id=20, english="Birds")
    wiki.category("Plantilla", id=21)
    wiki.langlinks += [(10, "de", "Graureiher"), (11, "eo", "Lutro"), (21, "en", "Template:Bird"), (99, "en", "Gone")]
    redirects = {"Pájaros": "Aves", "Pajaros": "Pájaros", "Vieja": "Sin_página", "A": "B", "B": "A", "Rota": "Nada"}
    for title, target in redirects.items():
        wiki.redirect(title, (14, target), namespace=14)
    wiki.page("Última", namespace=2, id=70_000)
    return build(tmp_path_factory.mktemp("spanish"), wiki, "es.wikipedia", SPANISH_NAMESPACES, [104])


def test_descriptions_follow_the_articles_in_any_order_of_the_dump(tmp_path):
    wiki = Wiki()
    wiki.page("Otter", "Aves", id=30, description="Mammal, 'semi'-aquatic")
    wiki.page("Heron", id=20)
    wiki.page("Zoë", id=10, description="Given name")
    wiki.page("Mercury", id=15, description="Topics referred to by the same term", disambiguation="")
    snapshot = build(tmp_path, wiki)
    expected = {"Otter": "Mammal, 'semi'-aquatic", "Heron": "", "Zoë": "Given name"}
    assert by_title(snapshot.articles, snapshot.descriptions) == expected
    assert snapshot.english_titles.articles == snapshot.articles["title"]


def test_english_titles_come_from_language_links_to_whole_pages(spanish):
    articles, categories = spanish.english_titles
    assert by_title(spanish.articles, articles) == {
        "Garza": "Grey_heron",
        "Nutria": "",
        "Anexo:Aves_de_Chile": "List_of_birds_of_Chile",
    }
    assert {title: english for title, english in by_title(spanish.categories, categories).items() if english} == {
        "Aves": "Birds"
    }


def test_a_category_stands_for_the_end_of_its_redirects(spanish):
    wanted = ["Aves", "Pájaros", "Pajaros", "Vieja", "A", "Rota", "Nada"]
    *found, absent = spanish.find_categories(wanted)
    assert spanish.categories["title"].take(found).to_pylist() == ["Aves", "Aves", "Aves", "Sin_página", "A", "Rota"]
    assert absent == NOT_FOUND


@pytest.mark.parametrize(
    ("title", "page_id", "outcome"),
    [
        ("Anexo:Aves_de_Chile", 12, 2),
        ("ANEXO : aves de Chile", 12, 2),
        ("apéndice:Aves_de_Chile", 12, 2),
        ("Anexo:Pájaros_de_Chile", 14, 2),
        ("Anexo:Nada", 0, UNRESOLVED),
        ("Aves_de_Chile", 0, UNRESOLVED),
        ("Anexo_discusión:Aves_de_Chile", 0, NOT_ARTICLE),
        ("Wikipedia:Garzas", 15, 0),
        ("wp:g", 16, 0),
        ("Usuario:Garzas", 0, NOT_ARTICLE),
        ("Wikipedia:Charla", 0, NOT_ARTICLE),
        ("Project:portada", 1, MAIN_PAGE),
    ],
)
def test_titles_are_found_under_any_spelling_of_their_prefix(spanish, title, page_id, outcome):
    assert [found.item() for found in spanish.resolve(clean_titles([title]))] == [page_id, outcome]


def test_only_namespaces_without_articles_count_as_prefixes(spanish):
    titles = pa.array(["Anexo:X", "anexo_discusión:X", "especial:Buscar", "Alien:_Romulus", "Garza"])
    assert spanish.namespaces.prefixed(titles).tolist() == [False, True, True, False, False]
    assert (spanish.namespaces.language, spanish.largest_id) == ("es", 70_000)


@pytest.mark.parametrize("with_ids", [False, True])
def test_lists_and_redirects_from_other_namespaces_count_for_their_articles(source, with_ids):
    wiki = Wiki()
    wiki.page("Garza", "Aves", id=10)
    wiki.page("Aves_de_Chile", "Aves", namespace=104, id=12)
    wiki.redirect("Garzas", "Garza", namespace=4, id=15)
    source.dumps(wiki, name="eswiki")
    source.siteinfo(SPANISH_NAMESPACES, [104], name="eswiki")
    source.themes({"Nature": ["Aves"]})
    rows = [
        ("Anexo:Aves_de_Chile", 12, 1),
        ("Especial:Buscar", 10, 20),
        ("WP:Garzas", 10, 300),
        ("anexo:aves_de_Chile", 12, 4000),
    ]
    source.views("2024-01", [row(title, with_ids and id, {1: n}, project="es.wikipedia") for title, id, n in rows])
    project = source.project(project="es.wikipedia")
    ledger = read_csv(project.run() / "ledger.csv")[0]
    assert (ledger["themed"], ledger["not_article"], ledger["unresolved"]) == ("4301", "20", "0")
    assert project.views(["Apéndice:Aves de Chile", "Garza"], "2024-01-01", "2024-01-01")["views"].tolist() == [
        4001,
        300,
    ]


def test_a_wiki_without_articles_or_categories_opens(tmp_path):
    wiki = Wiki()
    wiki.page("Someone", "Users", namespace=2, id=5, description="A user", english="User:Someone")
    snapshot = build(tmp_path, wiki, "es.wikipedia")
    assert len(snapshot.descriptions) == len(snapshot.english_titles.articles) == 0
    assert snapshot.find_categories(["Birds"]).tolist() == [NOT_FOUND]
    assert snapshot.resolve(pa.array(["Otter"]))[1].tolist() == [UNRESOLVED]


def test_format_1_opens_without_descriptions():
    snapshot = SnapshotStore(Path(__file__).parent / "format_1" / "snapshot", "enwiki").current()
    assert snapshot.is_outdated
    assert snapshot.descriptions.to_pylist() == [""]
    assert snapshot.largest_id == 11
    assert snapshot.resolve(pa.array(["otter", "talk:Otter"]))[1].tolist() == [0, NOT_ARTICLE]
    assert snapshot.find_categories(snapshot.categories["title"].to_pylist()).tolist() == [0, 1]
