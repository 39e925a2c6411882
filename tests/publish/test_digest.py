"""What a digest says of a wiki with planted news, from the store and online."""

from datetime import date

import numpy as np
import pytest

from tests.kit import cli
from tests.kit.curves import Curves
from tests.kit.digests import Digest, from_html, from_markdown, from_wikitext
from tests.kit.source import SourceFolder
from wiki_attention.base.dates import days_between
from wiki_attention.base.errors import UsageError
from wiki_attention.base.wording import rounded, short_span
from wiki_attention.publish.digest.document import Document, Items
from wiki_attention.publish.digest.markdown import markdown
from wiki_attention.publish.digest.story_entries import StoryWriter, story_entries
from wiki_attention.stories.story import Story, StoryPage

WEEK, GAP = "2024-W10", date(2024, 3, 20)  # The week is 4 to 10 March.
SIEGE = {"Siege": 400_000, "Fort": 200_000, "General": 100_000}


@pytest.fixture(scope="module")
def curves():
    """Thirty steady pages, a siege on 6 March, a bot on the 7th, and a film that has been read since 20 February."""
    curves = Curves("2024-01-01", 91)
    curves.add("Main_Page", 1_000_000)
    curves.add("Private", 90_000)
    for number in range(30):
        curves.add(f"Steady_{number}", 5000 - 100 * number)
    for title, height in SIEGE.items():
        curves.wiki.page(title, "Wars", "The_siege", description=f"A <b>{title.lower()}</b>")
        curves.add(title, 100 + curves.news("2024-03-06", height), theme="Wars")
    curves.themes["Wars"] = ["Wars"]
    curves.add("Film", 100 + curves.news("2024-02-20", 60_000, 6))
    curves.add("Stapler", 100)
    curves.add("Stapler", 300_000 * (np.array(curves.days) == date(2024, 3, 7)), 1)
    return curves


@pytest.fixture(scope="module")
def news(curves, tmp_path_factory):
    source = SourceFolder(tmp_path_factory.mktemp("digest"))
    return source, curves.stored(source, gaps=[GAP], exclude=["Private"])


@pytest.fixture
def project(news):
    return news[1]


def readers(project, period):
    top = project.top(period, n=40)
    return top[top.flag.isna()][:25]


@pytest.mark.parametrize(
    ("period", "before", "heading"),
    [
        (WEEK, "2024-W09", "Last week"),
        ("2024-03-07", "2024-03-06", "Day before"),
        ("2024-03-08", "2024-03-07", "Day before"),
        ("2024-03", "2024-02", "Last month"),
        ("2024-03-06..2024-03-08", "2024-03-03..2024-03-05", "Last period"),
    ],
)
def test_the_table_is_top_without_bots_beside_the_ranks_before(project, period, before, heading):
    columns, now = Digest(project.digest(period)).columns, readers(project, period)
    earlier = {title: str(rank) for rank, title in enumerate(readers(project, before).title, 1)}
    assert columns["Rank"] == [str(rank) for rank in range(1, 26)]
    assert columns["Article"] == [title.replace("_", " ") for title in now.title]
    assert columns["Views"] == [f"{views:,}" for views in now.views]
    assert columns[heading] == [earlier.get(title, "new") for title in now.title]


def test_weeks_on_the_list_say_where_the_lists_end(project):
    digest = Digest(project.digest(WEEK))
    assert [digest.cell(title, "Weeks on list") for title in ("Siege", "Film", "Steady 0")] == ["1", "3", "5+"]
    assert "counted back to 5 February 2024 only." in digest.notes
    assert Digest(project.digest("2024-02")).cell("Steady 0", "Months on list") == "2+"
    early = Digest(project.digest("2024-W03"))
    assert early.cell("Steady 0", "Weeks on list") == "3+"
    assert "back to 1 January 2024 only, as the counts at hand go back no further" in early.notes


@pytest.mark.parametrize("period", ["2024-W01", "2024-01", "2024-01-04..2024-01-10", "2024-03-21"])
def test_nothing_is_called_new_where_the_period_before_has_no_counts(project, period):
    digest = Digest(project.digest(period))
    assert digest.columns.keys() - {"Story", "About"} == {"Rank", "Article", "Views"}
    assert "new" not in digest.sections[""][-1] and "There are no earlier ranks" in digest.notes


def test_a_story_s_pages_are_marked_together_and_described(project):
    digest = Digest(project.digest(WEEK))
    assert digest.columns["Article"][:3] == list(SIEGE) and digest.columns["Story"] == ["Siege"] * 3 + [""] * 22
    assert digest.sections[""] == [
        "Siege was the most read article from 4 to 10 March 2024, with 1.12 million views. The list has 3 new entries."
    ]
    assert digest.cell("Fort", "About") == "A <b>fort</b>"


def test_a_story_s_numbers_are_of_the_period_and_say_whose_they_are(project, curves):
    def extra(*news):
        return rounded(curves.news(*news).astype(int)[63:70].sum())

    siege, film = Digest(project.digest(WEEK)).sections["Stories"]
    assert siege == (
        f"Siege (A <b>siege</b>) and 2 other pages together drew {extra('2024-03-06', 700_000)} more views than "
        f"usual from 6 to 10 March. Of that total, {extra('2024-03-06', 400_000)} went to Siege, "
        f"{extra('2024-03-06', 200_000)} to Fort and {extra('2024-03-06', 100_000)} to General. "
        "The rise peaked on 6 March. Theme: Wars."
    )
    assert film == (
        f"Film drew {extra('2024-02-20', 60_000, 6)} more views than usual from 4 to 10 March. "
        "The rise began on 20 February and peaked that day. Theme: Arts."
    )
    assert len(Digest(project.digest(WEEK, n=1)).sections["Stories"]) == 1


def test_what_is_left_out_is_named_once_with_the_reason(project):
    text = project.digest(WEEK)
    main_page, excluded, bot = Digest(text).sections["Left out"]
    assert main_page.startswith("The Main Page") and "chosen to exclude" in excluded and "Private" not in text
    flag = project.top(WEEK).set_index("title").flag["Stapler"]
    assert bot == f"Stapler, with 301,000 views from 4 to 10 March 2024 ({flag})." and text.count("[Stapler]") == 1


def test_gaps_are_named_and_the_title_has_the_days_that_were_counted(project):
    assert Digest(project.digest("2024-03")).title == "Most read on English Wikipedia: March 2024"
    assert Digest(project.digest("2024-W12")).sections[""][0] == "There are no counts for 20 March 2024."
    assert "There are no counts for 20 March 2024." in Digest(project.digest("2024-W13")).notes
    cut = Digest(project.digest("2024-03-29..2024-04-04"))
    assert cut.title.endswith(": 29 to 31 March 2024") and "no counts for 1 to 4 April 2024" in cut.sections[""][0]
    with pytest.raises(UsageError, match=r"wiki-attention run --start 2024-03-27 --end 2024-05-01"):
        project.digest("2024-05-01")


def test_the_reporter_hears_of_this_period_alone(news):
    source, project = news
    source.messages.text = ""
    project.digest("2024-W13")
    assert "missing days" not in source.messages.text and source.messages.text.count("Private") == 1


def test_the_ending_chooses_the_format_and_all_say_the_same(news, tmp_path):
    config, outlines = news[0].config, []
    for name, read in (("d.md", from_markdown), ("d.HTML", from_html), ("d.wiki", from_wikitext)):
        cli("digest", WEEK, "--out", tmp_path / name, "--config", config)
        found = read((tmp_path / name).read_text("utf-8"))
        outlines.append((list(filter(None, found.texts)), found.articles))
    assert outlines[0] == outlines[1] == outlines[2] and len(outlines[0][0]) > 125
    assert cli("digest", "--config", config).stdout.startswith("# Most read on English Wikipedia: 31 March 2024\n")
    with pytest.raises(UsageError, match=r"d.docx: a digest is not written as .docx; end the name in .md, .html or"):
        news[1].digest(WEEK, out=tmp_path / "d.docx")
    assert not (tmp_path / "d.docx").exists()


def test_online_it_has_the_same_table_and_stories_for_the_requests_of_top_and_events(curves, api, tmp_path):
    api.wikis["en.wikipedia"] = curves.served()
    ranker = api.project(tmp_path / "top")
    now, before = (ranker.top(week, n=26, online=True) for week in (WEEK, "2024-W09"))
    events = ranker.events(start=WEEK, end=WEEK, online=True)
    needed = len(api.asked())
    digest = Digest(api.project(tmp_path / "digest").digest(WEEK, online=True))
    assert digest.columns["Views"] == [f"{views:,}" for views in now[now.flag.isna()].views]
    assert digest.cell("Film", "Last week") == str(list(before.title).index("Film") + 1)
    for text, row in zip(digest.sections["Stories"], events.itertuples(), strict=True):
        assert text.startswith(row.title) and f"drew {rounded(row.excess)} more" in text and "Theme" not in text
    assert digest.cell("Fort", "Story") == "Siege"
    assert "Weeks on list" not in digest.columns and "pageviews API" in digest.notes
    assert digest.sections["Left out"][1].startswith("Stapler, with 301,000 views")
    assert len(api.asked()) - needed <= 1.1 * needed


def test_the_command_works_online_without_a_config(api, enwiki, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in api.environment.items():
        monkeypatch.setenv(name, value)
    digest = Digest(cli("digest", WEEK, "--online", "--contact", "you@example.org").stdout)
    assert digest.columns == {"Rank": ["1"], "Article": ["Otter"], "Views": ["770"], "Last week": ["1"]}
    assert digest.sections["Stories"] == ["No page was read far more than usual."]


def story(title, themes=(), first=4, last=10, **gains):
    """A story on those days of March. A page that gains nothing took part at another time."""
    start, end, excess = date(2024, 3, first), date(2024, 3, last), sum(gains.values()) or 5000
    pages = {name: StoryPage(0, 0, name, None, start, end, 2 * gain, gain, None) for name, gain in gains.items()}
    sums, daily = (2 * excess, excess, None, 9), dict.fromkeys(days_between(start, end), 1)
    return Story(0, pages.get(title), start, end, end, *sums, dict(themes), list(pages.values()), daily)


def told(*stories, count=10):
    writer = StoryWriter("en.wikipedia", date(2024, 3, 4), date(2024, 3, 10), ["Bot"])
    items = [writer.text(entry) for entry in story_entries(stories, count)[:count]]
    return from_markdown(markdown(Document("", [Items(items)]))).texts[1:]


def test_a_page_with_two_rises_heads_one_story_and_is_listed_in_one():
    final = story("Nadal", first=9, last=9, Nadal=900, Ruud=300)
    earlier, other = story("Nadal", last=4, Nadal=700), story("Norway", last=4, Norway=400, Ruud=100, Bot=50)
    assert told(final, earlier, other) == [
        "Nadal and 1 other page together drew 1,200 more views than usual on 9 March. Of that total, 900 went to "
        "Nadal and 300 to Ruud. In a separate rise, Nadal drew 700 more views than usual on 4 March.",
        "Norway and 2 other pages together drew 550 more views than usual on 4 March. "
        "Of that total, 400 went to Norway.",
    ]
    assert "separate" not in told(final, earlier, count=1)[0]


def test_the_page_that_names_a_story_is_shown_however_small():
    [text] = told(story("Awards_Inc.", last=4, **dict.fromkeys("ABCDEF", 900), **{"Awards_Inc.": 10}))
    assert text.endswith("900 to D, 900 to E and 10 to Awards Inc.")


def test_pages_that_took_part_at_another_time_are_not_counted():
    assert told(story("Trial", last=4, Trial=900, Judge=0)) == ["Trial drew 900 more views than usual on 4 March."]


def test_other_is_not_named_and_no_small_theme_takes_its_place():
    assert told(story("List", {"Other": 880, "Religion": 120}, List=1000))[0].endswith(" to 10 March.")
    assert told(story(None, {"Other": 300, "Fine_arts": 700}, last=20)) == [
        "A broad rise of many pages drew 5,000 more views than usual from 4 to 10 March. Theme: Fine arts."
    ]


def test_a_story_that_may_still_be_rising_is_not_said_to_have_peaked():
    assert told(story("Flood", first=2, Flood=900))[0].endswith(" The rise began on 2 March.")


def test_the_last_traces_of_a_story_are_not_listed(source):
    curves = Curves("2024-01-01", 40)
    curves.add("Main_Page", 200_000_000)
    curves.add("Flood", 100 + curves.news("2024-02-01", 40_000, 1))
    project = curves.stored(source)
    assert list(project.events(start="2024-02-04", end="2024-02-04").title) == ["Flood"]
    assert ["Flood" in Digest(project.digest(f"2024-02-0{day}")).sections["Stories"][0] for day in (2, 4)] == [
        True,
        False,
    ]


def test_numbers_and_dates_are_written_as_a_newspaper_would():
    numbers = [0.4, 87, 1234, 543_046, 999_499, 999_500, 1_938_211, 42_726_382, 2e7, 999_600_000]
    assert " / ".join(map(rounded, numbers)) == (
        "0 / 87 / 1,230 / 543,000 / 999,000 / 1 million / 1.94 million / 42.7 million / 20 million / 1 billion"
    )
    assert short_span(date(2022, 5, 30), date(2022, 6, 5), 2022) == "30 May to 5 June"
    assert short_span(date(2021, 1, 1), date(2022, 1, 2), 2021) == "1 January 2021 to 2 January 2022"
