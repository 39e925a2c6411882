import pytest

from tests.kit import read_csv
from tests.older_tools.hourly import put
from wiki_attention.base.errors import UsageError
from wiki_attention.formats.hourly_codes import project_of_code
from wiki_attention.older_tools import filter_files


def totals(folder, names, project, *lines, **options):
    put(folder / "files", "20120101-010000", *lines)
    listed = put(folder, "names.txt", *names)
    filter_files(listed, folder / "files", folder / "kept", project, totals=folder / "totals.csv", **options)
    return {row["names_u"]: int(row["views"]) for row in read_csv(folder / "totals.csv")}


def test_urls_are_read_as_everywhere_else(tmp_path):
    names = ["https://en.m.wikipedia.org/w/index.php?title=Category:Birds", "[[Birds|birds]]"]
    lines = ["en Birds 2 0", "en Category:Birds 3 0", "en Talk:Birds 5 0"]
    assert totals(tmp_path, names, "en", *lines, start="latest") == {"Category:Birds": 3, "Birds": 2}


@pytest.mark.parametrize(
    ("url", "cause"),
    [("de.wikipedia.org/wiki/Heron", "another wiki, de.wikipedia"), ("en.wikipedia.org/?curid=10", "only a page id")],
)
def test_a_url_that_names_no_title_of_this_wiki_is_refused(tmp_path, url, cause):
    with pytest.raises(UsageError, match=f"line 2: .*{cause}"):
        totals(tmp_path, ["Otter", url], "en", "en Heron 1 0")


def test_turkish_capitals(tmp_path):
    lines = ["tr %C4%B0stanbul 1 0", "tr Istanbul 2 0", "tr istanbul 4 0"]
    assert totals(tmp_path, ["istanbul", "Istanbul"], "tr", *lines) == {"istanbul": 5, "Istanbul": 2}


def test_views_of_unknown_titles_do_not_follow_the_redirect_of_the_hyphen(tmp_path):
    redirects = put(tmp_path, "redirects.txt", "- Hyphen-minus", "Dash Hyphen-minus")
    lines = ["en - 1000 0", "en Dash 2 0", "en Hyphen-minus 1 0"]
    assert totals(tmp_path, ["Hyphen-minus"], "en", *lines, redirects=redirects) == {"Hyphen-minus": 3}


@pytest.mark.parametrize(
    ("code", "project"),
    [
        ("en", "en.wikipedia"),
        ("en.m", "en.wikipedia"),
        ("de.m.d", "de.wiktionary"),
        ("fr.wikivoyage", "fr.wikivoyage"),
        ("commons.m", "commons.wikimedia"),
        ("www.wd", "wikidata"),
    ],
)
def test_hourly_codes_name_their_wiki(code, project):
    assert project_of_code(code) == project
