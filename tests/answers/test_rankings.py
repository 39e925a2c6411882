import numpy as np
import pytest

from tests.answers.wikis import BOT, records
from tests.kit.curves import Curves
from tests.kit.source import Wiki, row
from wiki_attention import Project, WikiAttentionError


@pytest.mark.parametrize("edges", [("2020-03", "2020-03"), (BOT, BOT), ("2020-02-20", "2020-04-02")])
def test_a_bot_s_page_is_ranked_and_flagged(story, edges):
    top = story.project.top(100, *edges).set_index("title")
    assert list(top.flag.dropna().index) == ["Stapler"]
    assert top.flag["Stapler"] == "likely bot: far more desktop views than on the rest of the wiki"
    assert top.desktop_share["Stapler"] > 0.99 and top.desktop_share["Jazz"] == 0.5
    assert top.theme["Jazz"] == "Arts" and not {"Main_Page", "-", "Mercury", "Tremor"} & set(top.index)


def test_the_device_of_a_quiet_page_s_single_day_is_not_guessed(story):
    assert ("C++", None) in records(story.project.top(100, BOT, BOT), "title", "desktop_share")


def test_an_excluded_page_leaves_rankings_for_the_ledger(story, tmp_path):
    themes = tmp_path / "themes.yaml"
    themes.write_text("themes: {Arts: [Music], Science: [Earth]}\nexclude: {Stapler: a bot}\n")
    project = Project(story.source.config, themes=themes, reporter=story.source.messages)
    assert list(project.top(2, BOT, BOT).title) == ["Blue_whale", "Jazz"]
    assert "Excluded by the theme file: Stapler" in story.said
    assert "Stapler" not in set(project.trending(BOT).title) | set(project.events().title)
    assert records(project.sql("SELECT excluded FROM ledger", BOT, BOT)) == [(400_040,)]


def test_mobile_only_traffic_is_flagged_but_not_where_one_device_is_all_there_is(source):
    wiki = Wiki()
    otter, stoat = wiki.page("Otter", "Mammals"), wiki.page("Stoat", "Mammals")
    source.dumps(wiki)
    source.views("2024-01", [row("Otter", otter, {1: 9000}), row("Stoat", stoat, {1: 9000})])
    source.views("2024-02", [row("Otter", otter, {1: 9000}, "mobile-app"), row("Stoat", stoat, {1: 400})])
    source.themes({"Nature": ["Mammals"]})
    project = source.project(end="2024-02-29")
    project.run()
    assert records(project.top(2, "2024-01", "2024-01"), "flag") == [(None,), (None,)]
    assert records(project.top(2, "2024-02"), "flag") == [
        ("likely bot: far more mobile views than on the rest of the wiki",),
        (None,),
    ]


@pytest.mark.parametrize("theme", [None, "Arts"])
def test_a_page_that_is_never_much_read_can_lead_a_ranking(source, theme):
    curves, day = Curves("2024-01-01", 20), np.arange(20)
    curves.add("Steady", 254 * (day >= 10))
    curves.add("Tied", 2540 * (day == 12))
    curves.add("Brief", 2539 * (day == 12))
    curves.add("Waning", 254 * (day < 10))
    curves.add("Gone", 300 * (day == 3))
    project = curves.stored(source)
    assert list(project.top(1, "2024-01-11", "2024-01-20", theme=theme).title) == ["Steady"]
    assert list(project.trending("2024-01-20", 2, window=10, theme=theme).title) == ["Steady", "Tied"]
    assert list(project.trending("2024-01-20", 1, window=10, theme=theme, falling=True).title) == ["Waning"]


@pytest.fixture
def bare(source):
    """A store without a snapshot."""
    calm = dict.fromkeys(range(1, 31), 1)
    lines = [
        row("-", None, {30: 9_000_000}),
        row("Alien:_Romulus", None, {30: 300_000}),
        row("Caf%C3%A9", None, {30: 2}),
        row("Cafe\u0301", None, {29: 3}, "mobile-web"),
        row("IPsec", None, {1: 494_507, 16: 20_915}),
        row("Main_Page", None, calm | {30: 5_000_000}),
        row("Special:Search", None, {30: 1_000_000}),
        row("café", None, {30: 5}),
    ]
    source.views("2024-01", lines)
    project = source.project(end="2024-01-30")
    project.ingest()
    return project


def test_without_a_snapshot_titles_are_normalised_and_only_articles_ranked(bare, source):
    assert records(bare.top(), "title", "views", "peak_day", "desktop_share") == [
        ("IPsec", 515_422, "2024-01-01", 1),
        ("Alien:_Romulus", 300_000, "2024-01-30", 1),
        ("Café", 10, "2024-01-30", 0.7),
    ]
    assert list(bare.views(["café", "Main Page", "Typo"], by="year").views) == [10, 5_000_029, 0]
    assert "no snapshot to tell if the page exists: Typo" in source.messages.text
    with pytest.raises(WikiAttentionError, match="no snapshot"):
        bare.top(theme="Arts")


def test_a_falling_page_is_not_among_the_rising(bare):
    assert list(bare.trending("2024-01-30").title) == ["Alien:_Romulus", "Café"]
    assert records(bare.trending("2024-01-30", falling=True)) == [(1, "IPsec", -473_592, 494_507, 20_915, None)]
    assert records(bare.trending(start="2024-01-30", end="2024-01-30"))[1] == (2, "Café", 4, 3, 7, None)
    with pytest.raises(WikiAttentionError, match="no complete day is stored in 2023-12-12 to 2023-12-26"):
        bare.trending("2024-01-10")


def test_kept_totals_follow_the_store(source):
    wiki = Wiki()
    otter = wiki.page("Otter", "Mammals")
    source.dumps(wiki)
    source.themes({"Nature": ["Mammals"]})
    for day, total in ((1, 10), (2, 20), (3, 30)):
        source.views(f"2024-01-0{day}", [row("Otter", otter, {1: 10})])
        project = source.project(end=f"2024-01-0{day}")
        project.run()
        assert list(project.top().views) == [total]
    assert len(list(project.workspace().root.glob("cache/*/*/articles/*/*"))) == 1


def test_run_keeps_the_totals_of_a_month_that_was_exported_before(small):
    small.views("2024-01", [row("Otter", 10, dict.fromkeys(range(1, 32), 1))])
    project = small.project()
    for stage in (project.snapshot, project.ingest, project.export, project.run):
        stage()
    assert len(list(project.workspace().root.glob("cache/*/*/articles/*/*"))) == 1


def test_the_first_argument_of_top_is_a_period_or_a_number_of_rows(story):
    project = story.project
    assert project.top("2020-03", n=3).equals(project.top(3, period="2020-03"))
    assert project.top("latest").equals(project.top(25, "2020-05-31", "2020-05-31"))
    assert project.top("2020").equals(project.top()) and len(project.top(n=2020)) < 25
    with pytest.raises(WikiAttentionError, match=r'write top\("2020"\) or top\(n=2020\)'):
        project.top(2020)


def test_without_a_snapshot_named_titles_are_ranked_and_others_excluded(bare):
    found = bare.top(titles=["café", "IPsec"])
    assert records(found, "title", "views", "page_id") == [("IPsec", 515_422, None), ("Café", 10, None)]
    assert list(bare.top(1, exclude_title="IPsec").title) == ["Alien:_Romulus"]
    moved = bare.compare("2024-01-01", "2024-01-30", movers=True, pages=1)
    assert records(moved[:2], "title", "change") == [("Alien:_Romulus", 300_000), ("IPsec", -494_507)]
