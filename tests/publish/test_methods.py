import json

import pytest

from tests.kit import cli
from tests.kit.source import Wiki, row
from wiki_attention import Project
from wiki_attention.base.errors import UsageError


def test_the_paragraph_of_a_store_and_of_a_range(spring):
    project = Project(spring.config)
    whole = project.methods()
    for phrase in (
        "English Wikipedia",
        "pageview_complete dumps",
        "agent type “user” and all devices",
        "1 April to 31 May 2020",
        "database dump of 1 February 2024",
        project.workspace().theme_file.hash,
        "missing for 1 day (2020-05-10)",
        "On 29 April 2020",
        "version 0.",
    ):
        assert phrase in whole
    early = project.methods(end="2020-04-20")
    assert "No day was missing" in early and "no known break" in early
    with pytest.raises(UsageError, match="no day is stored"):
        project.methods("2019", "2019")


def test_a_file_and_a_frame_give_the_paragraph_of_their_question(spring, tmp_path):
    project, table = Project(spring.config), tmp_path / "otter.csv"
    cli("views", "Otter", "--start", "2020-05", "--per-million", "--config", spring.config, "--out", table)
    cli("methods", table, "--config", spring.config, "--out", tmp_path / "methods.txt")
    paragraph = project.methods(of=project.views("Otter", "2020-05", per_million=True))
    assert (tmp_path / "methods.txt").read_text("utf-8") == paragraph + "\n"
    assert "1 May to 31 May 2020" in paragraph and "per million" in paragraph and "theme" not in paragraph


def test_a_changed_table_or_a_lost_record_is_named(spring, tmp_path):
    project, chart = Project(spring.config, reporter=spring.messages), tmp_path / "top.svg"
    project.top(1, chart=chart)
    chart.write_text("retouched")
    project.methods(of=chart)
    assert "has changed since" in spring.messages.text
    for damage in ("", "[]", json.dumps({"version": "0.0"})):
        (tmp_path / "top.svg.provenance.json").write_text(damage)
        with pytest.raises(UsageError, match=r"top\.svg\.provenance\.json is damaged"):
            project.methods(of=chart)
    with pytest.raises(UsageError, match="does not exist"):
        project.methods(of=tmp_path / "other.csv")


def test_the_paragraph_gives_the_measured_agreement(source):
    wiki, themes = Wiki(), {f"{theme}_{number}": theme for theme in ("Birds", "Music") for number in range(40)}
    views = [row(title, wiki.page(title, f"All_{theme}"), {1: 1}) for title, theme in sorted(themes.items())]
    source.dumps(wiki)
    source.views("2024-01", views)
    (source.home / "examples.csv").write_text("title,theme\n" + "".join(f"{a},{b}\n" for a, b in themes.items()))
    source.themes({"Birds": ["All_Birds"], "Music": ["All_Music"]}, examples="examples.csv")
    project = source.project()
    exported = json.loads((project.run() / "provenance.json").read_bytes())
    held_out, paragraph = exported["theme_method"]["agreement"]["held_out"], project.methods()
    assert "80 example articles came from the table examples.csv" in paragraph
    assert f"On {held_out} examples held out of the fit, the model agreed with the label for 100.0%" in paragraph
