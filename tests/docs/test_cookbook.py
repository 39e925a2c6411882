"""Each study runs as printed, and finds what the demo's story planted."""

import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest

from tests.docs.pages import GUIDE, Reader, text_of
from tests.kit import cli, cli_process
from tests.kit.api_fixtures import daily
from tests.kit.source import Wiki, row
from wiki_attention import Project

OPENING, LOCKDOWN, YEAR, JUMP, CHILL, FADING, SEASONS, LANGUAGES = text_of(GUIDE / "7-cookbook.md").split("\n## ")
QUAKE = "2021_Brobdingnag_earthquake_and_tsunami"


# Only a real process goes without pandas, so only there would a command that came to need it fail.
@pytest.fixture(scope="module", params=[cli, pytest.param(cli_process, marks=pytest.mark.slow)])
def cook(request, demo, tmp_path_factory):
    reader = Reader.beside(demo, tmp_path_factory.mktemp("cook"), request.param)
    reader.follow(OPENING)
    shutil.rmtree(reader.folder / "source")  # No study may read a dump.
    return reader


def is_published(cook, number, *phrases):
    """The text's command with that number is `methods` of a figure, and says these things of it."""
    done = cook.done[number]
    assert (cook.folder / done.args[-1]).read_bytes().startswith(b"\x89PNG")
    return all(phrase in done.stdout for phrase in ("SYNTHETIC", "Please cite", *phrases))


def test_lockdown(cook):
    cook.follow(LOCKDOWN)
    effects = cook.printed(0).set_index("theme")
    assert effects["effect"].idxmax() == "Health_and_fitness" and effects["low"].max() > 1.2
    assert is_published(cook, 1, "52 weeks earlier", "16 March to 31 May 2020 (77 days)", "On 29 April 2020")
    changes = cook.printed(2).set_index("title")["change"]
    assert changes["Baking"] > 0 and changes["Compost"] > 0 and changes["Association_football"] < 0
    assert len(cook.saved("themes.csv")) == 13 * 105 and len(cook.saved("totals.csv")) == 731
    assert all("2020-04-29: Automated traffic" in cook.done[number].stderr for number in (0, 2, 3, 4))


def test_summing_both_agents_removes_the_step(source):
    wiki = Wiki()
    wiki.category("Animals")
    otter = wiki.page("Otter", "Animals")
    source.dumps(wiki)
    source.themes({"Nature": ["Animals"]})
    source.views("2020-04", [row("Otter", otter, {28: 1000, 29: 900})])
    source.views("2020-04", [row("Otter", otter, {29: 100})], agent="automated")
    for agent, expected in (("user", [1000, 900]), (["user", "automated"], [1000, 1000])):
        project = source.project("2020-04-28", "2020-04-29", pageviews={"agent": agent})
        project.run()
        source.messages.text = ""
        assert project.series("Nature", "2020-04-28", "2020-04-29")["views"].tolist() == expected
        assert ("a break in the series, 2020-04-29" in source.messages.text) == (agent == "user")


def test_the_years_list(cook, demo):
    cook.follow(YEAR)
    year, technology = cook.saved("year.csv"), cook.printed(2)
    assert is_published(cook, 1, "1 January to 31 December 2020", "likely bots")
    assert year["title"][0] == "Laputan_fever_pandemic"
    assert technology.dropna(subset="flag")["title"].tolist() == ["Paper_clip"]
    assert not {"Main_Page", "-", "USA"} & set(year["title"])
    assert year["views"].tolist() == demo.views(year["title"], "2020", "2020", by="year")["views"].tolist()


def test_a_jump(cook, demo):
    cook.follow(JUMP)
    assert cook.printed(0).set_index("title")["peak"][QUAKE] == "2021-04-13"
    assert is_published(cook, 3, "13 April 2021", "12 themes")
    pages, theme = cook.printed(2), demo.series("history", "2021-04-13", "2021-04-13")
    assert pages["title"][0] == QUAKE
    assert pages["excess"].sum() == pytest.approx(theme["excess"][0], abs=0.001)
    assert cook.printed(4)[["theme", "seed"]].values.tolist()[0] == ["History_and_events", "Disasters"]


def test_a_panel_with_controls(cook):
    cook.follow(CHILL)
    panel = cook.saved("panel.csv")
    assert panel.groupby("title").size().tolist() == [48] * 5
    first = panel[panel["period"] == "2019-01"].set_index("title")
    assert first["status"].tolist() == ["complete", "complete", "unknown", "complete", "complete"]
    assert np.isnan(first["views"]["Dirty_bomb"]) and first["page"]["USA"] == "United_States"
    assert set(panel["hours"][panel["period"] == "2021-08"]) == {28 * 24}
    assert cook.printed(1).set_index(["period", "group"])["views"]["2019-01", "sensitive"] == first["views"][:2].sum()
    chill = cook.printed(2).set_index("group").loc["sensitive"]
    assert chill["low"] < 1 < chill["high"] and chill["pages"] == 2
    assert chill["trend_low"] < 1 < chill["trend_high"] and chill["placebo_low"] < 1 < chill["placebo_high"]
    assert cook.printed(4)["contribution"].count() == 4
    assert is_published(cook, 3, "pages.csv", "over those of “control”", "geometric mean", "placebo")
    crossing = cli("views", "--titles", "pages.csv", "--by", "year", "--start", "2014", cwd=cook.folder)
    assert "2015-05-01: The definition of a page view changed" in crossing.stderr


def test_fading(cook):
    cook.follow(FADING)
    curves = cook.saved("curves.csv").query("0 <= period <= 10")
    for title, planted in (("2021_Lorbrulgrud_tremor", 3), ("Strelsau_Cathedral_fire", 1.5)):
        curve = curves[curves["title"] == title]
        (slope, _), (misfit,), *_ = np.polyfit(curve["period"], np.log2(curve["excess"]), 1, full=True)
        assert -1 / slope == pytest.approx(planted, rel=0.1) and misfit < 0.3
    assert cook.printed(1)["half_life"].tolist() == pytest.approx([3, 1.5, 3], abs=1)
    mean = cook.printed(2).set_index("day")["mean"]
    assert mean[3] == pytest.approx((0.5 + 0.25 + 0.5) / 3, abs=0.08)
    assert is_published(cook, 3, "baseline", "Mean curves")
    by_peak = cook.printed(4).set_index("title")
    assert by_peak["lift"]["Great_Fire_of_London"] > 10
    assert by_peak["event_date"]["Great_Fire_of_London"] == "2019-11-12"
    assert np.isnan(by_peak["half_life"]["Chernobyl_disaster"])  # Nothing happened to it.


def test_seasons(cook):
    cook.follow(SEASONS)
    assert all(phrase in cook.done[1].stdout for phrase in ("“Migratory birds”", "concordance", "the whole wiki"))
    birds = cook.saved("birds.csv").set_index("title")
    assert birds["strength"].min() > 0.5 and "04-13" <= birds["peak"]["Barn_swallow"] <= "04-23"
    assert birds["amplitude"]["Barn_swallow"] == pytest.approx(8, rel=0.3)
    assert all((cook.folder / name).read_bytes().startswith(b"\x89PNG") for name in ("seasons.png", "birds.png"))
    assert len(cook.printed(3)) == 10 and cook.printed(3)["strength"].min() > 0.9


def test_a_theme_of_30000_pages_reads_no_dump(source):
    wiki, titles = Wiki(), [f"Species_{number:05}" for number in range(30_000)]
    wiki.category("Animals")
    wiki.page("Otter", "Animals")
    source.views("2024-01", [row(title, wiki.page(title, id=2000 + n), {1: 2}) for n, title in enumerate(titles)])
    source.dumps(wiki)
    source.themes({"Nature": ["Animals"]})
    source.project().run()
    shutil.rmtree(source.root)
    pd.DataFrame({"title": titles, "theme": "Species"}).to_csv(source.home / "species.csv", index=False)
    project, day = Project(source.config, themes=source.home / "species.csv"), date(2024, 1, 1)
    assert project.series("Species", day, day)["views"].tolist() == [60_000]


def test_across_languages(api, tmp_path, monkeypatch):
    for name, url in api.environment.items():
        monkeypatch.setenv(name, url)
    titles = {"en": "Notre-Dame de Paris", "fr": "Cathédrale de Paris", "de": "Notre-Dame", "ja": "ノートルダム大聖堂"}
    for size, (code, title) in enumerate(titles.items(), 1):
        wiki = api.wikis[f"{code}.wikipedia"]
        wiki.page(title, languages={other: name for other, name in titles.items() if other != code})
        wiki.view(title, daily("2019-01-01", "2019-06-30", 100) | {date(2019, 4, 15): 10_000})
        wiki.view("Main Page", daily("2019-01-01", "2019-06-30", 90_000 * size))
    reader = Reader(tmp_path)
    reader.follow(LANGUAGES)
    assert set(reader.saved("fire.csv")["title"]) == {title.replace(" ", "_") for title in titles.values()}
    events = reader.printed(1).set_index("project")
    assert set(events["lift"]) == {100} and events["peak_per_million"]["en.wikipedia"] == 100_000
    assert "“Notre-Dame de Paris”, by language" in text_of(tmp_path / "fire.svg")
    assert "pageviews API" in reader.done[2].stdout
