import pytest

from wiki_attention.base.errors import UsageError
from wiki_attention.formats.namespaces import Namespaces
from wiki_attention.formats.pasted import Pasted, parse_categories, parse_page


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (" Grey  heron\u200b", "Grey_heron"),
        ("https://en.wikipedia.org/wiki/Grey_heron#Diet", "Grey_heron"),
        ("HTTP://EN.M.WIKIPEDIA.ORG/wiki/AC/DC?wprov=sfla1", "AC/DC"),
        ("en.wikipedia.org/wiki/C++", "C++"),
        ("//en.wikipedia.org/wiki/What%3F", "What?"),
        ("https://en.wikipedia.org/w/index.php?title=C%2B%2B+syntax&oldid=5", "C++_syntax"),
        ("https://en.wikipedia.org/w/index.php?action=history&amp;title=100%25_Love", "100%_Love"),
        ("https://en.wikipedia.org/zh-tw/Title", "Title"),
        ("<https://en.wikipedia.org/wiki/Pi>", "Pi"),
        ("[the planet](https://en.wikipedia.org/wiki/Mercury_(planet))", "Mercury_(planet)"),
        ("[[Grey heron|herons]]", "Grey_heron"),
        ("* [[Pi]]", "Pi"),
        ("[[:en:Pi]]", "Pi"),
        ("AT&amp;T", "AT&T"),
        ("R&B", "R&B"),
        ("Who?", "Who?"),
        ("Amazon.com/UK", "Amazon.com/UK"),
        ("Re:Zero", "Re:Zero"),
        ("/dev/null", "/dev/null"),
    ],
)
def test_ways_to_name_a_page(text, title):
    assert parse_page(text, "en.wikipedia") == Pasted(title)


@pytest.mark.parametrize(
    "tail", ["?curid=10", "w/index.php?curid=10", "wiki?curid=10", "wiki/Special:Redirect/page/10"]
)
def test_a_url_may_hold_a_page_id(tail):
    assert parse_page(f"https://en.wikipedia.org/{tail}", "en.wikipedia").page_id == 10


def test_an_impossible_id_is_no_id():
    assert parse_page("https://en.wikipedia.org/?curid=4294967306", "en.wikipedia").page_id == 0


@pytest.mark.parametrize(
    ("host", "wiki"),
    [("de.m.wikipedia.org", "de.wikipedia"), ("m.wikidata.org", "wikidata"), ("a.example.com", "a.example.com")],
)
def test_another_wiki_is_named(host, wiki):
    assert parse_page(f"https://{host}/wiki/Heron", "en.wikipedia") == Pasted("Heron", 0, wiki)


def test_categories():
    names = ["birds", "category: birds", "[[Category:Birds]]", "en.wikipedia.org/w/index.php?title=Category:Birds"]
    assert parse_categories(names, "en.wikipedia", Namespaces()) == ["Birds"] * 4
    with pytest.raises(UsageError, match=r"on another wiki, en\.wikipedia"):
        parse_categories(names, "de.wikipedia", Namespaces())
