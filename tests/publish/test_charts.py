"""Charts are read back from their figures, or from SVG, in which text is text and a line is a path."""

import inspect
import json
import re
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest

from tests.kit import cli_process
from tests.kit.api_fixtures import daily
from tests.publish.conftest import AWKWARD
from tests.publish.pictures import drawn, words
from wiki_attention import Project, WikiAttentionError
from wiki_attention.publish.charts import CHARTED
from wiki_attention.publish.charts.page import PALETTE

EVENTS = {"Strelsau Cathedral fire": "2019-11-12", "Titanic": "2020-01-01", "Yeti 3": "2020-01-01"}
GROUPS = {"birds": ["Osprey", "Redwing"], "films": ["Titanic", "Baking"]}
STUDY = {"period": "2020-07..2020-12", "later": "2021-01..2021-06", "groups": GROUPS, "control": "films"}
QUESTIONS = [
    ("views", {"titles": ["Osprey", "Redwing"], "by": "month"}, ["Monthly views of “", "Osprey", "Logs lost"]),
    ("views", {"titles": EVENTS, "chart_style": "log"}, ["Days since the event", "for want of counts: 1 title"]),
    ("views", {"titles": ["Yeti 3", "Osprey"], "end": "2019", "baseline": True}, ["of “Osprey”", "Baseline"]),
    ("views", {"category": "Migratory birds", "by": "year"}, ["12 articles", "Each panel has its own scale"]),
    ("series", {"themes": "health", "end": "2020"}, ["the theme Health and fitness", "Baseline"]),
    ("series", {"themes": "health", "by": "month", "chart_style": "years"}, ["year over year", "2021", "Dec"]),
    ("totals", {"by": "month"}, ["Mobile web", "Hollow dots"]),
    ("decay", {"titles": EVENTS}, ["Half-life in days", "Lasting change", "unknown"]),
    ("decay", {"titles": EVENTS, "curve": True}, ["attention to 1 event faded"]),
    ("top", {"period": "2020", "theme": "tech", "n": 40}, ["in Technology and applied", "likely bot", "30 of 40"]),
    ("trending", {"date": "2019-11-15", "n": 3}, ["gained most", "Strelsau Cathedral fire"]),
    ("events", {"n": 30}, ["12 November 2019, History", "within these dates"]),
    ("explain", {"theme": "history", "date": "2019-11-12"}, ["History and events", "Strelsau Cathedral fire"]),
    ("explain", {"theme": "Strelsau Cathedral fire", "date": "2019-11-12"}, ["story of", "Gothic architecture"]),
    ("compare", {"period": "2020-02", "later": "2020-04", "control": "math"}, ["beyond that of “Mathematics", "% to "]),
    ("compare", {"period": "2020-04", "theme": "human"}, ["Baking", "the table does not list"]),
    ("compare", {"period": "2020-03", "later": "2020-04", "movers": True}, ["rose and fell most", "+"]),
    ("compare", {**STUDY, "placebo": True}, ["(placebo)", "The placebo is the same for"]),
    ("compare", {**STUDY, "trend": True, "mark": "2021-02-01=News"}, ["Step ", "Slope a year", "Fitted trend", "News"]),
    ("compare", {**STUDY, "movers": True}, ["pages behind the change, against “films”", "Osprey", "%"]),
    ("events", {"pages": True, "start": "2019-11", "end": "2019-11"}, ["Story 1: ", "Gothic architecture"]),
    ("seasons", {"category": "Migratory birds"}, ["course of the year for 12 articles", "Typical year", "Peak on"]),
    ("seasons", {"by_theme": True, "control": "wiki"}, ["Health and fitness", "swings of the whole wiki"]),
    ("spike", {"title": "Strelsau Cathedral fire", "date": "2019-11-12"}, ["fire on 12 November 2019", "Size"]),
]


def text_of(path):
    return "\n".join(element.text for element in ElementTree.parse(path).findall(".//{*}text"))


@pytest.mark.parametrize(("command", "arguments", "phrases"), QUESTIONS)
def test_each_chart_says_what_it_shows(demo, command, arguments, phrases):
    text = words(drawn(getattr(demo, command), **arguments))
    assert [phrase for phrase in [*phrases, "Source: SYNTHETIC DATA"] if phrase not in text] == []


@pytest.mark.slow
@pytest.mark.parametrize(("command", "arguments"), [question[:2] for question in QUESTIONS])
def test_each_chart_fits_a_column_under_a_long_title(demo, command, arguments):
    title = "A heading that is far too long for one line of so narrow a figure"
    figure = drawn(getattr(demo, command), **arguments, chart_size="85mm", chart_title=title)
    assert title in words(figure) and figure.get_figwidth() == pytest.approx(85 / 25.4)


def test_a_page_that_may_have_been_renamed_is_not_just_called_a_bot(mirror):
    assert "likely bot, or a rename" in words(drawn(mirror.top, period="2020-05-10", n=10))


def test_a_trends_lines_show_the_tables_step_and_slope(demo):
    (row,) = demo.compare(**STUDY, trend=True).dropna(subset="effect").itertuples()
    lines = drawn(demo.compare, **STUDY, trend=True).axes[0].lines
    later, earlier = (
        np.polyfit((line.get_xdata() - np.datetime64("2021-01-01")).astype(float), np.log(line.get_ydata()), 1)
        for line in lines
        if line.get_label() == "Fitted trend"
    )
    assert np.exp((later - earlier) * [365.25, 1]) == pytest.approx([row.trend, row.effect], rel=0.01)


def test_every_charted_answer_is_tried_and_shows_its_keyword():
    assert {command for command, *_ in QUESTIONS} == set(CHARTED)
    assert all("chart" in inspect.signature(getattr(Project, command)).parameters for command in CHARTED)


def test_a_missing_day_is_a_gap_and_a_break_is_marked(spring, tmp_path):
    Project(spring.config).views("Otter", chart=tmp_path / "otter.svg")
    paths = ElementTree.parse(tmp_path / "otter.svg").findall(".//{*}path")
    [line] = [path.get("d") for path in paths if f"stroke: {PALETTE['lines'][0]}" in path.get("style", "")]
    assert line.count("M") == 2 and len(set(re.findall(r"[ML] \S+ (\S+)", line))) == 1
    text = text_of(tmp_path / "otter.svg")
    assert "Bots split off" in text and "No data for 1 day" in text and "Wikimedia pageview dumps" in text


def test_online_answers_are_drawn_and_described_without_a_store(api, enwiki, online, tmp_path):
    enwiki.pages["Otter"].languages = {"de": "Fischotter"}
    api.wikis["de.wikipedia"].page("Fischotter")
    api.wikis["de.wikipedia"].view("Fischotter", daily("2024-01-01", "2024-03-31", 10))
    asked = {"start": "2024-03", "end": "2024-03", "online": True, "languages": "de", "chart": tmp_path / "chart.svg"}
    for command, first in (("top", [2]), ("totals", []), ("decay", ["Otter"]), ("views", ["Otter"])):
        getattr(online, command)(*first, **asked)
        assert "German" in text_of(asked["chart"]) and "Wikimedia pageviews API" in text_of(asked["chart"])
        assert "English Wikipedia and German Wikipedia in the Wikimedia Foundation's" in online.methods(
            of=asked["chart"]
        )


def test_titles_stay_text(spring, tmp_path):
    project = Project(spring.config, reporter=spring.messages)
    project.top(chart=tmp_path / "top.svg")
    project.views(AWKWARD, chart=tmp_path / "views.svg")
    for name in ("top.svg", "views.svg"):
        assert {title.replace("_", " ") for title in AWKWARD} <= set(text_of(tmp_path / name).splitlines())
    assert "Nature & $co$" in text_of(tmp_path / "top.svg") and PALETTE["bands"][0] in (tmp_path / "top.svg").read_text(
        "utf-8"
    )
    project.top(3, chart=tmp_path / "greek.png")
    assert "no installed font" not in spring.messages.text
    project.views(groups={"\U0010fffd": ["Otter"]}, sum_groups=True, chart=tmp_path / "private.png")
    assert "no installed font" in spring.messages.text


@pytest.mark.parametrize(("ending", "start"), [("PNG", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_the_command_and_python_give_the_same_bytes_whatever_the_users_settings(spring, tmp_path, ending, start):
    first, second = tmp_path / f"a.{ending}", tmp_path / "new" / f"b.{ending}"
    done = cli_process("series", "--by", "month", "--config", spring.config, "--chart", first)
    assert done.stdout.startswith("period,theme,views")
    with matplotlib.rc_context({"text.usetex": True, "figure.facecolor": "red"}):
        Project(spring.config).series(by="month", chart=second)
    assert first.read_bytes() == second.read_bytes() and first.read_bytes().startswith(start)
    assert json.loads((tmp_path / f"a.{ending}.provenance.json").read_bytes())["chart"]["name"] == first.name


def test_an_answer_without_a_chart_loads_neither_matplotlib_nor_scipys_statistics(spring, tmp_path):
    question = "compare", "2020-04", "2020-05", "--config", spring.config, "--out", tmp_path / "table.csv"
    imports = cli_process(*question, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "pyarrow" in imports and "matplotlib" not in imports and "scipy.special" not in imports


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"chart": "chart.jpg"}, "end the name of a chart in .png"),
        ({"chart": "titles.svg/chart.png"}, "is not a folder"),
        ({"chart": "folder.png"}, "is a folder"),
        ({"chart": "titles.svg", "file": "titles.svg"}, "one of the inputs"),
        ({"chart": "chart.png", "chart_style": "pie"}, "is not one of log, years"),
        ({"chart": "chart.png", "chart_style": "years", "align": "peak"}, "not aligned"),
        ({"chart_style": "log"}, "needs a file"),
    ],
)
def test_a_bad_chart_is_refused_before_the_work(source, monkeypatch, options, message):
    project = source.project()  # It has no store, so any work would fail with another message.
    monkeypatch.chdir(source.home)
    (source.home / "titles.svg").write_text("Otter")
    (source.home / "folder.png").mkdir()
    before = sorted(source.home.rglob("*"))
    with pytest.raises(WikiAttentionError, match=message):
        project.views("Otter", **options)
    assert sorted(source.home.rglob("*")) == before


def test_an_answer_without_counts_leaves_the_old_chart(spring, tmp_path):
    (tmp_path / "chart.png").write_text("old")
    with pytest.raises(WikiAttentionError, match="holds no counts"):
        Project(spring.config).views("Yeti", chart=tmp_path / "chart.png")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("chart.png", "old")]
