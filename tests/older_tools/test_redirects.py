import pytest

from tests.kit import cli
from tests.kit.source import LAYOUTS, SPANISH_NAMESPACES, Wiki
from tests.older_tools.hourly import lines_of
from wiki_attention.base.errors import DamagedFileError
from wiki_attention.older_tools import write_redirects


def tangled():
    wiki = Wiki()
    for title in ("Women's_chess", "C", "Émile"):
        wiki.page(title)
    wiki.page("C", namespace=4)
    wiki.redirect("Detour", "C", namespace=4)
    targets = {"B": "C", "A": "B", "X": "Y", "Y": "X", "Z": "Missing", "Help": (4, "C"), "Round": (4, "Detour")}
    for title, target in targets.items():
        wiki.redirect(title, target)
    return wiki


@pytest.mark.parametrize("layout", LAYOUTS)
def test_chains_end_and_loops_are_reported(source, messages, layout):
    source.dumps(tangled(), layout, gzipped=layout != 2010)
    write_redirects(source.table("page"), source.table("redirect"), source.home, reporter=messages)
    assert lines_of(source.home / "redirects.txt") == ["A C", "B C", "Round C"]
    assert lines_of(source.home / "non_redirects.txt") == ["C", "Women's_chess", "Émile"]
    unresolved = ["Help other_namespace", "X loop", "Y loop", "Z dead_end"]
    assert lines_of(source.home / "unresolved_redirects.txt") == unresolved
    assert "loop (2): X Y" in messages.text


def test_siteinfo_names_redirects_and_articles_in_other_namespaces(source, messages):
    wiki = tangled()
    wiki.page("Aves", namespace=104)
    wiki.redirect("Lista_de_aves", (104, "Aves"))
    wiki.redirect("Shortcut", (4, "C"), namespace=4)
    source.dumps(wiki)
    write_redirects(source.table("page"), source.table("redirect"), source.home, reporter=messages)
    assert "from other namespaces are left out (1)" in messages.text

    source.siteinfo(SPANISH_NAMESPACES, content=[104])
    write_redirects(source.table("page"), source.table("redirect"), source.home)
    assert lines_of(source.home / "redirects.txt") == [
        "A C",
        "B C",
        "Lista_de_aves Anexo:Aves",
        "Round C",
        "Wikipedia:Detour C",
    ]
    assert lines_of(source.home / "non_redirects.txt")[0] == "Anexo:Aves"
    assert len(lines_of(source.home / "unresolved_redirects.txt")) == 4


def test_a_wiki_without_redirects(source):
    (wiki := Wiki()).page("A")
    source.dumps(wiki)
    cli("redirects", source.table("page"), source.table("redirect"), "--out", source.home / "lists")
    assert [lines_of(source.home / "lists" / name) for name in ("redirects.txt", "non_redirects.txt")] == [[], ["A"]]


def test_swapped_tables_are_refused(source):
    source.dumps(tangled())
    with pytest.raises(DamagedFileError, match="holds the table `redirect`, not `page`"):
        write_redirects(source.table("redirect"), source.table("page"), source.home)
