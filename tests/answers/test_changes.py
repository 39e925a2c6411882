import pytest

from tests.answers.wikis import GAP, QUAKE, records
from tests.kit import cli
from tests.kit.source import Wiki, row
from wiki_attention.base.errors import UsageError


def test_only_what_was_planted_is_an_event(story):
    events = story.project.events(1)
    assert records(events, "theme", "title", "start", "peak", "flag") == [
        ("Science", "Great_quake", str(QUAKE), str(QUAKE), None)
    ]
    assert story.project.events(theme="arts").empty and story.project.events(end="2020-03").empty


def test_an_event_s_explanation_adds_up_to_it(story):
    event = story.project.events(1).iloc[0]
    rows = story.project.explain("Tremor", event.peak)
    assert rows.title[0] == "Great_quake"
    assert (rows.excess.sum(), rows.weighted_views.sum()) == (event.excess, event.views)


def test_the_most_read_page_is_not_the_explanation(story):
    day = "2020-04-21"
    assert story.project.explain("sci", day, by="volume").title[0] == "Blue_whale"
    assert records(story.project.explain("sci", day), "title", "excess")[0] == ("Great_quake", 25_000)


def test_a_missing_day_has_no_residual_and_no_explanation(story):
    assert records(story.project.series("Arts", "2020-02-11", GAP), "views", "baseline", "ratio", "z") == [
        (80_000, 80_000, 1, 0),
        (None, None, None, None),
    ]
    with pytest.raises(UsageError, match="no complete day is stored in 2020-02-12"):
        story.project.explain("Arts", GAP)


def one_page_on_one_day(source, title, theme):
    wiki = Wiki()
    page_id = wiki.page(title, "Mammals")
    source.dumps(wiki)
    source.themes({theme: ["Mammals"]})
    source.views("2024-01-05", [row(title, page_id, {1: 9000})])
    project = source.project("2024-01-05", "2024-01-05")
    project.run()
    return project


def test_a_store_of_one_day_is_explained_by_volume(source):
    project = one_page_on_one_day(source, "Otter", "Nature")
    assert records(project.explain("Nature", "2024-01-05"), "title", "views", "excess")[0] == ("Otter", 9000, None)
    assert records(project.explain("Other", "2024-01-05"), "seed", "weighted_views") == [("(other seeds)", 0)]
    assert project.events().empty and project.top(theme="Other").empty


def test_a_title_that_also_starts_a_theme_s_name_is_pointed_out(source):
    project = one_page_on_one_day(source, "Human", "Human activities")
    project.explain("human", "2024-01-05")
    assert "--story" not in source.messages.text
    project.explain("Human", "2024-01-05")
    assert "For the story of the article Human, add --story." in source.messages.text


def test_a_year_earlier_means_the_same_weekdays_with_gaps_left_out_of_both(demo):
    days = demo.series("Health").set_index("date").views
    recent = days["2022-08-20":"2022-08-28"].drop(["2022-08-23", "2022-08-24", "2022-08-25"])
    earlier = days["2021-08-21":"2021-08-29"].dropna()
    assert list(earlier.index.day_of_week) == list(recent.index.day_of_week)
    found = demo.compare("2022-08-20..2022-08-28").set_index("theme").loc["Health_and_fitness"]
    assert (found.earlier, found.recent) == pytest.approx((earlier.mean(), recent.mean()))


@pytest.mark.parametrize(
    ("arguments", "header"),
    [
        (["top"], "rank,title,views,"),
        (["trending", "2020-05-05"], "rank,title,trend,earlier,recent,flag\n"),
        (["series"], "date,theme,views,"),
        (["events"], "rank,theme,title,"),
        (["explain", "Arts", "2020-05-02"], "seed,rank,title,"),
        (["compare", "2020-03", "2020-05"], "theme,earlier,recent,"),
        (["decay", "Tsunami"], "title,event_date,"),
        (["totals"], "period,views,status,"),
        (["sql", "SELECT sum(total) AS n, list(1), 0.5 FROM ledger"], "n,list(1),0.5\n"),
    ],
)
def test_every_command_prints_a_table_and_names_a_break(story, arguments, header):
    done = cli(*arguments, "--config", story.source.config)
    assert done.stdout.startswith(header) and "a break in the series, 2020-04-29" in done.stderr


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("SELEC 1", "syntax error"),
        ("FROM nothing", "The views are pages, "),
        ("", "gives no table"),
        ("SELECT 1 AS n, 2 AS n", "two columns are called n"),
    ],
)
def test_a_wrong_query_is_a_usage_error(story, query, cause):
    with pytest.raises(UsageError, match=cause):
        story.project.sql(query)


def test_sql_views(story):
    def ask(query):
        return records(story.project.sql(query, "2020-01-06", "2020-01-06"))

    assert ask("SELECT title FROM pages WHERE wikidata = 'Q8341'") == [("Jazz",)]
    assert ask("SELECT r.title, p.title AS target FROM redirects r JOIN pages p ON p.page_id = target_id") == [
        ("Tremor", "Great_quake")
    ]
    assert ask("SELECT 0 / 0, 1.5, sum(2)") == [(None, 1.5, 2)]
    assert ask("SELECT views FROM page_totals WHERE title = 'Jazz'") == [(60_000,)]
    assert ask("SELECT theme, views FROM seeds WHERE seed = 'Music'") == [("Arts", 80_000)]
    assert ask("SELECT views = total FROM totals JOIN ledger USING (date)") == [(True,)]
    assert ask("SELECT last_day FROM breaks WHERE label = 'Logs lost'") == [("2022-01-27",)]
