import csv
import io

import pytest

from tests.kit import cli
from tests.kit.random_wiki import random_wiki, write
from tests.themes.kit import THEMES
from wiki_attention.base.errors import UsageError

VIEWS = {"Parker": 30, "Bird": 10, "Echo": 20, "Lens": 500, "Einstein": 30, "Nobody": 6, "Thing": 4}


@pytest.fixture
def project(themed, wiki):
    wiki.category("Quiet", "Nowhere")
    wiki.category("Empty_below", "Barren")
    themes = THEMES | {"Arts": ["Music", "Old_name", "Barren"]}
    return themed(wiki, themes, VIEWS, exclude=["Lens"], depth=1)


def section(project, name, column="views", key="item", **options):
    found = project.audit(sections=name, **options)
    return dict(zip(found[key], found[column], strict=True))


def test_coverage_looks_beyond_the_limit(project):
    assert section(project, "coverage") == {
        "within depth 0": 30,
        "within depth 1": 50,
        "within depth 2": 90,
        "by categories": 50,
        "as biographies": 46,
        "Other": 4,
        "all articles": 100,
    }
    assert section(project, "coverage", "note")["within depth 2"] == "beyond the limit"
    assert section(project, "coverage", "article_share")["Other"] == pytest.approx(2 / 7)


def test_ties(project):
    assert section(project, "ties", "share") == {"through tied categories": 0.2, "split between themes": 0.2}


def test_dead_seeds(project):
    assert section(project, "dead_seeds", "note") == {
        "Old_name": "is not in the snapshot",
        "Barren": "gets no article's weight",
        "People": "has no views in this range",
    }


def test_the_most_viewed_pages_of_each_theme(project):
    assert project.audit(sections="pages", pages=1)[["theme", "item", "views", "share"]].values.tolist() == [
        ["Arts", "Echo", 10, 1],
        ["Science", "Einstein", 30, 0.75],
        ["People_and_self", "Parker", 40, 40 / 46],
        ["Other", "Thing", 4, 1],
    ]


@pytest.mark.parametrize("seed", range(3))
def test_each_alternative_equals_a_run_with_that_rule(source, seed):
    made = random_wiki(seed)
    write(source, made)
    listed = [title for namespace, title in made.wiki.ids if namespace == 0 and title.startswith("NaN")]
    rows = "".join(f"{title},Listed,3\n{title},Arts,1\n" for title in listed)
    (source.home / "labels.csv").write_text(f"title,theme,weight\n{rows}")
    rules = made.rules | {"table": "labels.csv"}
    source.themes(made.themes, **rules)
    project = source.project()
    project.run()
    found = project.audit(sections=["depth", "rules"]).set_index(["item", "theme"]).views
    for item, change in {
        "as set": {},
        "depth 0": {"depth": 0},
        "depth 1": {"depth": 1},
        "no limit": {"depth": None},
        "winner_takes_all: true": {"winner_takes_all": True},
        "biographies: always": {"biographies": "always"},
        "depth_decay: 0.5": {"depth_decay": 0.5},
    }.items():
        source.themes(made.themes, **rules | change)
        project.export()
        with (source.processed / "macro_views_daily.csv").open() as file:
            exported = dict.fromkeys(found[item].index, 0)
            for day in csv.DictReader(file):
                exported[day["macro"]] += float(day["views"])
        assert found[item].to_dict() == pytest.approx(exported), item


def test_agreement_with_labels(project, source):
    labels = source.home / "labels.csv"
    labels.write_text("title,theme\nBird,arts\nEcho,Arts\nEinstein,Science\nThing,Science\nLens,Arts\nTypo,Arts\n")
    found = project.audit(labels=labels, sections="agreement").set_index(["theme", "item"])
    assert found.loc["(all)", ["articles", "views"]].T.to_dict("list") == {
        "labelled": [4, 94],
        "leading theme agrees": [1.5, 40],
        "weight on the label": [1.5, 40],
        "in Other": [1, 4],
    }
    assert found.article_share["Arts", "leading theme agrees"] == 0.25
    assert found.share["Science", "leading theme agrees"] == 30 / 34
    assert section(project, "disagreements", "note", labels=labels) == {
        "Parker": "labelled Arts",
        "Thing": "labelled Science",
    }
    assert "Typo (line 7)" in source.messages.text


@pytest.mark.parametrize(
    ("text", "message"),
    [("Echo,Sport", "line 2: 'Sport' is not one of the themes"), ("Typo,Arts", "none of its titles is an article")],
)
def test_labels_that_cannot_be_compared(project, source, text, message):
    (source.home / "labels.csv").write_text(f"title,theme\n{text}\n")
    with pytest.raises(UsageError, match=message):
        project.audit(labels=source.home / "labels.csv")


def test_a_table_alone_can_be_audited(project, source):
    (source.home / "labels.csv").write_text("title,theme\nLens,Seen\n")
    found = source.project(themes="labels.csv").audit()
    coverage = found[found.section == "coverage"]
    assert dict(zip(coverage.item, coverage.views, strict=True)) == {
        "by the table": 500,
        "Other": 100,
        "all articles": 600,
    }


def test_the_range_limits_the_views(demo):
    year, halves = ("2020", "2020"), [("2020-01", "2020-06-14"), ("2020-06-15", "2020-12")]
    whole, *parts = (demo.audit(*dates, sections="themes").views for dates in (year, *halves))
    assert whole.tolist() == pytest.approx((parts[0] + parts[1]).tolist())
    assert min(part.min() for part in parts) > 0


def test_the_command(project, source):
    rows = list(csv.DictReader(io.StringIO(cli("audit", "--config", source.config).stdout)))
    sections = ["coverage", "ties", "themes", "dead_seeds", "pages", "doubtful", "depth", "rules"]
    assert list(dict.fromkeys(row["section"] for row in rows)) == sections
    readable = cli("audit", "--config", source.config, "--format", "table").stdout
    assert "Dead seeds" in readable
    assert " 46.0%" in readable
    assert (
        "needs a file of labels" in cli("audit", "--section", "agreement", "--config", source.config, status=2).stderr
    )
