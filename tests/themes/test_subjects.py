"""Themes that are learnt from a few examples, against the rest of the wiki."""

import random

import pytest

from tests.kit.source import Wiki
from tests.themes.kit import weights
from wiki_attention.base.reporter import ignore_progress
from wiki_attention.base.resources import Resources
from wiki_attention.series.agreement import themes_record
from wiki_attention.themes.build import build_weights

PLACES = ["Peru", "Chile", "Japan", "Kenya", "Norway", "Laos", "Fiji"]
KINDS = ["Films", "Battles", "Bridges", "Songbirds", "Villages", "Albums"]


@pytest.fixture
def taught(themed, source):
    """Fifty articles of each kind, and some of two kinds. All share the names of places."""
    wiki, rng = Wiki(), random.Random(0)
    for number in range(300):
        wiki.page(f"Page_{number}", *(f"{KINDS[number // 50]}_of_{place}" for place in rng.sample(PLACES, 2)))
    for number in range(1, 7):
        wiki.page(f"Mixed_{number}", "Films_of_Peru", *(f"Albums_of_{place}" for place in PLACES[:number]))

    def make(more="", **counts):
        rows = [f"Page_{KINDS.index(kind) * 50 + n},{kind}\n" for kind, count in counts.items() for n in range(count)]
        (source.home / "examples.csv").write_text("".join(["title,theme\n", *rows, more]), "utf-8")
        views = {title: 10 for namespace, title in wiki.ids if namespace == 0}
        return themed(wiki, {}, views, examples="examples.csv")

    return make


@pytest.mark.parametrize("counts", [{"Films": 12}, {"Films": 12, "Battles": 12}])
def test_a_few_examples_take_their_subject_and_nothing_else(taught, counts):
    found = taught(**counts).why([f"Page_{number}" for number in range(300)])
    assert found.theme.tolist() == [kind if kind in counts else "Other" for kind in KINDS for _ in range(50)]


def test_each_theme_has_a_figure_or_too_few_examples(taught, source):
    """One example of Films is a village, which only a fit that saw it could take."""
    project = taught("Page_200,Films\n", Films=11, Songbirds=12, Battles=6, Bridges=2)
    project.themes()
    assert "Page_200" in project.audit(sections="disagreements")["item"].tolist()
    figures = themes_record(project.workspace())["agreement"]["by_theme"]
    assert figures["Songbirds"]["agreement"] == 1 > figures["Films"]["agreement"] > 0.75
    assert "Songbirds 100.0% of 12" in source.messages.text
    assert "Battles   too few examples to tell" in source.messages.text
    assert "Bridges has 2 examples and needs 5 to be learnt" in source.messages.text
    assert [weights(project, title) for title in ("Page_100", "Page_110")] == [{"Bridges": 1}, {"Other": 1}]


def test_the_report_names_only_what_the_themes_come_from(taught, source):
    taught(Films=12).themes()
    assert "Themes: 1 theme from 12 examples (of 12 listed)" in source.messages.text


def test_the_articles_at_the_edge_are_offered_until_they_are_labelled(taught):
    offered = taught(Films=12).audit(sections="to_label")
    assert len(offered)
    assert offered["item"].str.startswith("Mixed").all()
    assert offered.note.tolist() == [f"just {'in' if theme == 'Films' else 'out'}side Films" for theme in offered.theme]
    again = taught("".join(f"{title},Other\n" for title in offered["item"]), Films=12).audit(sections="to_label")
    assert not set(again["item"]) & set(offered["item"])


def test_subjects_give_the_same_bytes_on_any_number_of_threads(taught, tmp_path, monkeypatch):
    monkeypatch.setattr("wiki_attention.themes.model._BATCH", 16)
    workspace = taught(Films=12, Battles=12).workspace()
    build_weights(tmp_path / "again", workspace.theme_file, workspace.snapshot.stored, Resources(3), ignore_progress)
    for file in (tmp_path / "again").iterdir():
        assert file.read_bytes() == (workspace.weights.folder / file.name).read_bytes()
