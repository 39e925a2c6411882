import shutil

import pytest

from tests.kit import cli, read_csv
from tests.kit.source import Wiki
from tests.themes.kit import THEMES, weights
from wiki_attention.base.errors import UsageError


@pytest.fixture
def with_table(themed, wiki, source):
    def make(text, **rules):
        (source.home / "labels.csv").write_bytes(text.encode())
        return themed(wiki, THEMES, {"Parker": 10, "Lens": 3}, table="labels.csv", **rules)

    return make


def test_a_table_alone_is_a_theme_file(themed, wiki, source):
    themed(wiki, THEMES, {"Parker": 10, "Bird": 2, "Lens": 3, "Echo": 1})
    (source.home / "labels.csv").write_text("title,theme\nLens,Seen\nParker,Seen\nBird,Heard\n")
    shutil.rmtree(source.root)
    source.project(themes="labels.csv").export()
    assert read_csv(source.processed / "macro_views_wide.csv")[0] == (
        {"date": "2024-01-01", "Heard": "6", "Seen": "9", "Other": "1"}
    )


def test_a_listed_article_leaves_its_categories_behind(with_table):
    project = with_table("title,theme\nParker,Birds\nThing,arts\nLens,Other\nEcho,Birds\n", exclude=["Echo"])
    assert project.workspace().weights.themes == [*THEMES, "Birds"]
    found = project.why(["Parker", "Thing", "Lens", "Echo"])
    assert found.theme.tolist() == ["Birds", "Arts", "Other", "(excluded)"]
    assert found.note.tolist() == [*["listed in labels.csv"] * 3, "excluded by themes.yaml"]
    assert weights(project, "Einstein") == {"Science": 2 / 3, "Arts": 1 / 3}


@pytest.mark.parametrize(
    "text",
    [
        "title,theme,weight\nParker,A,3\nParker,B,1\nParker,Arts,0\n",
        "title,theme,weight\nParker,A,0.5\nBird,a,0.25\nParker,B,0.25\n",
        "\ufeffMy list;;\r\n\r\nArticle;Score;Topic\r\nparker;0,6;A\r\n;;\r\nParker;0,2;B\r\n",
        "url\tlabel\tshare\nhttps://en.wikipedia.org/wiki/Parker\tA\t75%\nParker\tB\t25%\n",
    ],
)
def test_weights_split_an_article(with_table, text):
    assert weights(with_table(text, winner_takes_all=True), "Parker") == {"A": 0.75, "B": 0.25}


def test_a_repeated_row_counts_once(with_table):
    assert weights(with_table("title,theme\nParker,A\nBird,A\nParker,B\n"), "Parker") == {"A": 0.5, "B": 0.5}


def test_unknown_titles_are_counted_and_named(with_table, source):
    with_table("title,theme\nParker,A\nParkr,A\n").themes()
    assert "1 of 2 rows name no article of the snapshot, and are left out: Parkr (line 3)" in source.messages.text


def test_an_edit_to_the_table_is_noticed(with_table, source):
    project = with_table("title,theme\nParker,A\n")
    assert weights(project, "Parker") == {"A": 1}
    (source.home / "labels.csv").write_text("title,theme\nParker,B\n")
    assert weights(project, "Parker") == {"B": 1}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Parker,A,-1", "line 2: the weight '-1' is not a number"),
        ("Parker,A,NaN", "line 2: the weight 'NaN' is not a number"),
        ('Parker,A,"1,234"', "line 2: the comma .* decimals or thousands"),
        ('Parker,A,"0,75"\nParker,B,1.500', "line 3: the point .* could mark thousands"),
        ("Parker,A,0.3\nBird,B,", "line 3: the weight is empty"),
        ("Parker,A,1\nBird,other,1", "line 3: an article cannot be split between Other and a theme"),
        ("Parker,A,1\nLens,../up,1", "line 3: .* every system allows"),
        ("Parker,A,1\nParkr,B,1", "no article is left for B"),
        ("Parkr,B,1", "no article is left for B"),
        ("\n".join(f"Parker,T{number},1" for number in range(300)), "limit of 200 themes"),
    ],
)
def test_a_fault_is_named(with_table, rows, message):
    with pytest.raises(UsageError, match=f"labels.csv.*{message}"):
        with_table(f"title,theme,weight\n{rows}\n").themes()


def test_run_refuses_a_bad_table_before_it_reads_a_dump(source, wiki):
    source.dumps(wiki)
    (source.home / "labels.csv").write_text("title,theme,weight\nParker,A,much\n")
    source.project(themes="labels.csv")
    assert "labels.csv, line 2" in cli("run", "--config", source.config, status=2).stderr
    assert not (source.home / "data").exists()


def test_titles_stay_text(themed, source):
    wiki, titles = Wiki(), ["NaN", "007", "7", "C++", "=1+1", "NA", "1e3"]
    for title in titles:
        wiki.page(title, "Music")
    (source.home / "labels.csv").write_text("title,theme\nNaN,A\n007,A\nC++,A\n_=1+1,A\nNA,A\n1e3,A\n")
    found = themed(wiki, {"Arts": ["Music"]}, table="labels.csv").why(titles)
    assert found.title.tolist() == titles
    assert found.theme.tolist() == ["A", "A", "Arts", "A", "A", "A", "A"]
    assert cli("why", "=1+1", "--config", source.config).stdout.splitlines()[1].startswith("_=1+1,A,")
