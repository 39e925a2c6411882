"""`top` and `trending` of named pages, and rankings without some pages."""

import pandas as pd
import pytest

from tests.answers.wikis import records
from tests.kit.commands import cli
from tests.kit.curves import Curves
from tests.kit.source import SourceFolder
from wiki_attention.base.errors import UsageError

MANY = [f"Page_{number:02}" for number in range(30)]


@pytest.fixture(scope="module")
def _source(tmp_path_factory):
    """January and February 2023, without 10 January. Quake is made on 19 February, and nobody reads Dust."""
    curves, source = Curves("2023-01-01", 59), SourceFolder(tmp_path_factory.mktemp("named"))
    curves.add("Dust", 0)
    for title in MANY:
        curves.add(title, 1, theme="Sport")
    curves.add("Otter", [90] * 45 + [40] * 14)
    curves.add("Lutra", 10, to="Otter")
    curves.add("Quake", [0] * 49 + [900] + [100] * 9)
    curves.stored(source, [curves.days[9]])
    return source


@pytest.fixture
def project(_source):
    _source.messages.text = ""
    return _source.project("2023-01-01", "2023-02-28")


def test_each_title_has_a_row_and_a_page_counts_once_in_the_sum(project):
    found = project.top("2023-02", titles=["Zzyzx", "Dust", "Otter", "Quake", "Lutra"])
    assert records(found, "rank", "title", "views", "mean", "share", "peak_day", "peak_views", "status") == [
        (1, "Lutra", 2100, 75, 2100 / 3900, "2023-02-01", 100, "complete"),
        (2, "Otter", 2100, 75, 2100 / 3900, "2023-02-01", 100, "complete"),
        (3, "Quake", 1800, 180, 1800 / 3900, "2023-02-19", 900, "partial"),
        (4, "Dust", 0, 0, 0, None, 0, "complete"),
        (None, "Zzyzx", None, None, None, None, None, "unknown"),
    ]
    assert "In all, 3 pages had 3,900 views." in project.reporter.text and "Otter = Lutra" in project.reporter.text
    assert "since it was created" in project.methods(of=found)


def test_a_missing_day_is_not_in_the_mean_and_a_later_page_is_no_zero(project):
    assert records(project.top("2023-01", titles=["Quake", "Otter"]), "title", "views", "mean", "status") == [
        ("Otter", 3000, 100, "partial"),
        ("Quake", None, None, "not_created"),
    ]
    assert len(project.top("2023-01", titles=["Quake", "Otter"], n=1)) == 1
    assert "not yet created in these days: Quake" in project.reporter.text
    assert records(project.top(titles="Zzyzx"), "views", "status") == [(None, "unknown")]


def test_all_named_pages_are_listed_unless_rows_are_limited(project):
    assert list(project.top(category="Sport").title) == list(project.trending(category="Sport").title) == MANY
    assert len(project.top()) == 25
    frame = pd.DataFrame({"title": MANY, "group": ["a", "b"] * 15})
    assert records(project.top(2, file=frame, exclude_title="Page 00"), "title", "share", "group") == [
        ("Page_01", 1 / 29, "b"),
        ("Page_02", 1 / 29, "a"),
    ]


def test_trending_lists_named_pages_whichever_way_they_moved(project):
    asked = {"titles": ["Otter", "Dust", "Quake", "Zzyzx"], "window": 14}
    assert records(project.trending(**asked), "rank", "title", "trend", "status") == [
        (1, "Quake", 1800, "partial"),
        (2, "Dust", 0, "complete"),
        (3, "Otter", -700, "complete"),
        (None, "Zzyzx", None, "unknown"),
    ]
    assert list(project.trending(n=2, falling=True, **asked).title) == ["Otter", "Dust"]
    assert records(project.trending(titles="Zzyzx"), "trend") == [(None,)]


def test_a_page_is_excluded_by_any_of_its_titles(project):
    found = project.top(2, exclude_title="lutra")
    assert records(found, "rank", "title", "theme") == [(1, "Quake", "Arts"), (2, "Page_00", "Sport")]
    assert "We left out “lutra”" in project.methods(of=found)
    assert list(project.top(theme="Arts", exclude_title="Quake").title) == ["Otter"]
    assert project.trending(exclude_title="Quake").empty
    moved = project.compare("2023-01", "2023-02", movers=True, exclude_title="Quake")
    assert records(moved, "title", "change") == [("Otter", -25), ("(other pages)", pytest.approx(1800 / 28))]


@pytest.mark.parametrize(
    ("answer", "arguments", "words"),
    [
        ("top", {"exclude_title": "Oter"}, "'Oter' is to be excluded, but there is no such page"),
        ("top", {"titles": "Otter", "theme": "Arts"}, "either named pages, or within a theme"),
        ("top", {"titles": []}, "name at least one title"),
        ("trending", {"titles": "Otter", "seed": "Arts"}, "either named pages, or within a theme"),
        ("compare", {"period": "2023", "exclude_title": "Otter"}, "list it in the theme file"),
        ("compare", {"period": "2023", "titles": "Otter", "theme": "arts"}, "neither chosen pages nor a control"),
    ],
)
def test_refusals(project, answer, arguments, words):
    with pytest.raises(UsageError, match=words):
        getattr(project, answer)(**arguments)


def test_the_commands_and_their_charts(_source, tmp_path):
    (titles := tmp_path / "titles.txt").write_text("Otter\nQuake\nZzyzx\n")
    chart, options = tmp_path / "chart.svg", ("--config", _source.config, "--chart")
    for command, words in (
        (["top", "2023-01", "--titles", titles], ["of the chosen articles", "not created", "unknown"]),
        (["trending", "2023-02-28", "--titles", titles], ["gained and lost", "partial"]),
        (["compare", "2023-01", "2023-02", "--movers"], ["rose and fell most", "Change in views a day"]),
    ):
        assert "Otter," in cli(*command, *options, chart).stdout
        assert all(each in chart.read_text() for each in words)
