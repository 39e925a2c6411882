"""Titles, URLs and tables, as users bring them from browsers, PetScan and spreadsheets."""

import pytest

from tests.kit.source import SourceFolder, Wiki, row
from wiki_attention.base.errors import UsageError

PETSCAN = r"""
"number","title","pageid","namespace","length","touched"
"1","Heron","10","","5","20240101000000"
"2","Heron","12","Talk","5","20240101000000"
"3","Say_\"hi\"","11","","5","20240101000000"
"""


def stored(source, wiki, rows, name="enwiki", project="en.wikipedia"):
    source.dumps(wiki, name=name)
    source.siteinfo({1: "Talk", 14: "Category"}, name=name)
    source.views("2024-01", rows)
    opened = source.project(project=project)
    opened.snapshot()
    opened.ingest()
    return opened


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    wiki = Wiki()
    wiki.page("Heron", "Birds", id=10)
    wiki.page('Say_"hi"', id=11)
    wiki.page("Heron", namespace=1, id=12)
    wiki.redirect("Herons", "Heron", id=13)
    wiki.category("Birds")
    wiki.redirect("Aves", (14, "Birds"), namespace=14)
    days = range(1, 32)
    rows = [row("Heron", 10, {day: day for day in days}), row("Say_%22hi%22", 11, dict.fromkeys(days, 1))]
    return stored(SourceFolder(tmp_path_factory.mktemp("pasted")), wiki, rows)


def month(project, *titles, **pages):
    frame = project.views(titles, by="month", **pages).fillna({"views": -1})
    return list(frame[["title", "views", "status"]].itertuples(index=False, name=None))


def table(tmp_path, text):
    path = tmp_path / "pages.csv"
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize("tail", ["?curid=10", "?curid=13", "w/index.php?title=Old_name&curid=10", "zh-tw/heron"])
def test_urls_lead_to_the_page(project, tail):
    assert month(project, f"https://en.wikipedia.org/{tail}") == [("Heron", 496, "complete")]


def test_urls_that_lead_to_no_article_say_why(project):
    urls = [
        "de.wikipedia.org/wiki/Heron",
        "de.wikipedia.org/?curid=10",
        *(f"en.wikipedia.org/?curid={n}" for n in (12, 9)),
    ]
    assert [status for *_, status in month(project, *urls)] == ["other_wiki", "other_wiki", "not_article", "unknown"]


@pytest.mark.parametrize("name", ["Aves", "https://en.wikipedia.org/w/index.php?title=Category:Birds"])
def test_a_category_by_redirect_or_url(project, name):
    assert month(project, category=name) == [("Heron", 496, "complete")]


@pytest.mark.parametrize("text", [PETSCAN, 'page_namespace,page_title\n0,Heron\n1,Heron\n0,"Say_""hi"""'])
def test_tables_of_petscan_and_quarry(project, tmp_path, text):
    assert month(project, file=table(tmp_path, text)) == [
        ("Heron", 496, "complete"),
        ("Talk:Heron", -1, "not_article"),
        ('Say_"hi"', 31, "complete"),
    ]


@pytest.mark.parametrize("heading", ["Death date", "Died"])
@pytest.mark.parametrize("dates", [("02/01/2024", "14/01/2024"), ("1/2/2024", "1/14/2024")])
def test_a_lone_date_column_is_the_date_and_settles_its_order(project, tmp_path, heading, dates):
    file = table(tmp_path, f"Title,{heading},Theme,Id\nHeron,{dates[0]},A,20240101\nHeron,{dates[1]},B,20240102")
    frame = project.views(file=file, align="given", before=0, after=0)
    assert (frame["views"].tolist(), frame["group"].tolist()) == ([2, 14], ["A", "B"])
    assert project.reporter.text.count("pages.csv: columns not used: Id.")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title,date\nHeron,02/01/2024\nHeron,03/01/2024", "line 2: .* could be day/month or month/day"),
        ("title,date\nHeron,14/01/2024\nHeron,01/15/2024", "line 3: '01/15/2024' is not a date"),
        ("title,date\nHeron,", "line 2: the date is empty"),
        ("title,birth date,death date\nHeron,2024-01-01,2024-01-02", "has no event date"),
    ],
)
def test_unclear_dates_are_refused(project, tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause):
        project.views(file=table(tmp_path, text), align="given")


def test_the_turkish_capital_of_i_has_a_dot(source):
    wiki = Wiki()
    wiki.page("İstanbul", "İller", id=10)
    project = stored(source, wiki, [row("İstanbul", 10, {1: 7}, project="tr.wikipedia")], "trwiki", "tr.wikipedia")
    for pages in ({"titles": "istanbul"}, {"category": "iller"}):
        frame = project.views(end="2024-01-01", **pages)
        assert (frame["title"].tolist(), frame["views"].tolist()) == (["İstanbul"], [7])
