import pytest

from wiki_attention.sources.listing import parse_listing

URL = "http://127.0.0.1/dumps/2013-01/"


@pytest.mark.parametrize(
    ("page", "listing"),
    [
        ('<a href="a.bz2">a.b..&gt;</a>   28-Sep-2020 15:12   517843546\r\n', {"a.bz2": (517843546, True)}),
        ('<a href="../">../</a>\r\n<a href="2020/">2020/</a>   28-Sep-2020 15:12   -\r\n', {"2020": None}),
        (
            '<li><a href="a.gz">a.gz</a>, size 77M</li><li><a href="b.gz">b.gz</a>, size 4K</li>',
            {"a.gz": (77 * 2**20, False), "b.gz": (4096, False)},
        ),
        (
            '<tr><td><a href="a%20b.gz">a b.gz</a></td><td>2020-09-28 15:12  </td><td>1.5G</td><td>&nbsp;</td></tr>',
            {"a b.gz": (3 * 2**29, False)},
        ),
        ("<A HREF='/dumps/2013-01/a.gz'>a.gz</A> 28-Sep-2020 15:12", {"a.gz": None}),
        ('<a href="?C=N;O=D">Name</a> <a href="/other.html">Up</a> <a href="http://[">Broken</a>', {}),
        ('<a href="..%2Fa.gz">a</a> <a href="%2e%2e">b</a> <a href="..%5Ca.gz">c</a> <a href="./C:a.gz">d</a>', {}),
    ],
)
def test_kinds_of_listing(page, listing):
    assert parse_listing(page, URL) == listing


def test_real_listings(real):
    def parsed(name, folder):
        return parse_listing((real / "index" / name).read_text(encoding="utf-8"), f"http://127.0.0.1/{folder}/")

    files = parsed("other-wikidata-index.html", "other/wikidata")
    assert (len(files), files["20141117.json.gz"]) == (9, (3695440078, True))
    runs = parsed("wikidatawiki-index-old.html", "wikidatawiki")
    assert runs == dict.fromkeys(["20131221", "20140106", "20140123", "20140210", "latest"])
    tables = parsed("wikidatawiki-20140508-index.html", "wikidatawiki/20140508")
    assert tables["wikidatawiki-20140508-sites.sql.gz"] == (15 * 1024, False)
