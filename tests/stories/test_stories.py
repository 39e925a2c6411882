"""Stories on a wiki with planted news."""

import shutil
from datetime import date

import numpy as np
import pytest

from tests.answers.wikis import records, span
from tests.kit.source import SourceFolder, Wiki, row
from wiki_attention.base.errors import UsageError
from wiki_attention.store.view_file import ViewFile

THEMES = ["Arts", "Earth", "Health", "Sport", "Wars"]
SIEGE = [f"Siege_{theme}" for theme in THEMES]
ODD = "*NSYNC_(band)_&_`friends`"
GAP, BOT = date(2024, 2, 8), date(2024, 2, 20)
# The first day, its extra views, and their half-life in days.
NEWS = {
    "Early_bird": (date(2024, 1, 5), 30_000, 1),
    **{title: (date(2024, 1, 30), 400_000 // rank, 3) for rank, title in enumerate(SIEGE, 1)},
    "Painter": (date(2024, 1, 30), 500_000, 0.6),
    ODD: (date(2024, 2, 3), 90_000, 1),
    "Private": (date(2024, 2, 14), 800_000, 1),
    "Newcomer": (date(2024, 2, 26), 200_000, 2),
}


def planted(source, first, last):
    """Run a wiki of noisy pages. From 11 March all of Health is read half as much again."""
    wiki, rng, days = Wiki(), np.random.default_rng(0), span("2024-01-01", "2024-03-31")
    for theme, title in zip(THEMES, SIEGE, strict=True):
        wiki.page(title, theme, "The_siege", description="Part of a <b>siege</b>")
        for number in range(20):
            wiki.page(f"{theme}_{number}", theme)
    for title in ("Early_bird", "Painter", ODD, "Private", "Stapler"):
        wiki.page(title, "Arts")
    for title in SIEGE:
        wiki.link(title, SIEGE[0], "Wars_0")
    wiki.link("Painter", "Arts_0")
    source.dumps(wiki)
    source.themes({theme: [theme] for theme in THEMES}, exclude=["Private"])
    lines = {month: [] for month in (1, 2, 3)}
    for title, page_id in sorted({key[1]: value for key, value in wiki.ids.items()}.items() | {("Newcomer", 1200)}):
        start, height, half_life = NEWS.get(title, (days[0], 0, 1))
        elapsed = np.array([(day - start).days for day in days])
        usual = 2000 * (title != "Newcomer") * (1 + 0.5 * (title.startswith("Health") & (elapsed >= 70)))
        views = (usual + height * (elapsed >= 0) * 0.5 ** (elapsed.clip(0) / half_life)) * rng.lognormal(0, 0.03, 91)
        for access in ("desktop", "mobile-web"):
            halves = {day: int(count / 2) for day, count in zip(days, views, strict=True) if count >= 2 and day != GAP}
            if (title, access) == ("Stapler", "desktop"):
                halves[BOT] += 300_000
            for month, own in lines.items():
                if counts := {day.day: count for day, count in halves.items() if day.month == month}:
                    own.append(row(title, page_id, counts, access))
    for month in range(first, last + 1):
        source.views(f"2024-{month:02}", lines[month])
    project = source.project(f"2024-{first:02}", f"2024-{last:02}")
    project.run()
    return project


@pytest.fixture(scope="module")
def news(tmp_path_factory):
    source = SourceFolder(tmp_path_factory.mktemp("news"))
    planted(source, 1, 3)
    return source


@pytest.fixture
def project(news):
    return news.project("2024-01", "2024-03")


def test_each_planted_story_is_one_row(project):
    assert records(project.events(), "title", "theme", "start") == [
        ("Siege_Arts", "Arts", "2024-01-30"),
        ("Painter", "Arts", "2024-01-30"),
        ("Newcomer", "Other", "2024-02-26"),
        (None, "Health", "2024-03-11"),
        (ODD, "Arts", "2024-02-03"),
        ("Early_bird", "Arts", "2024-01-05"),
    ]


def test_a_story_in_five_themes_is_found_under_each_that_has_a_tenth_of_it(project):
    [(others, themes, end)] = records(project.events(1), "other_titles", "other_themes", "end")
    assert (others, themes) == (" | ".join(SIEGE[1:]), "Earth | Health | Sport") and end > str(GAP)
    assert list(project.events(theme="sport").title) == ["Siege_Arts"] and project.events(theme="wars").empty


def test_a_bot_s_burst_is_listed_only_if_asked_for(project):
    assert project.events(start=BOT, end=BOT).empty
    [(title, flag)] = records(project.events(start=BOT, end=BOT, bots=True), "title", "flag")
    assert (title, flag) == records(project.top(1, BOT, BOT), "title", "flag")[0] and flag


def test_a_store_of_one_month_has_the_same_first_days(project, source):
    assert records(planted(source, 1, 1).events(), "title", "start") == [
        story for story in records(project.events(), "title", "start") if story[1] < "2024-02"
    ]


def test_stories_read_no_view_file_after_a_run(source, monkeypatch):
    project = planted(source, 2, 2)
    monkeypatch.setattr(ViewFile, "open", None)
    assert project.explain(project.events().title[0]).title[0] == "Newcomer"


def test_a_question_after_a_run_joins_no_bursts(source, monkeypatch):
    project = planted(source, 2, 2)
    monkeypatch.setattr("wiki_attention.stored.stories.join", None)
    assert project.events(1).title[0] == "Newcomer"


def test_broad_shifts_are_found_again_after_the_folds_were_deleted(source):
    project = planted(source, 1, 3)
    before = project.events()
    for kind in ("articles", "stories"):
        for folder in list(source.home.glob(f"data/intermediate/cache/*/*/{kind}")):
            shutil.rmtree(folder)
    assert before.title.isna().any() and project.events().equals(before)


def test_a_page_that_is_excluded_later_leaves_the_stories(source):
    assert list(planted(source, 2, 2).events().title) == ["Newcomer"]
    source.themes({theme: [theme] for theme in THEMES}, exclude=["Newcomer"])
    titles = set(source.project("2024-02", "2024-02").events().title)
    assert "Private" in titles and "Newcomer" not in titles


def test_a_new_day_leaves_the_bursts_of_a_month_that_cannot_reach_it(source):
    def cached_after(day):
        source.views(day, [row("Film", film, {1: 500})])
        project = source.project("2024-01", day)
        project.run()
        root = next(project.workspace().cache.roots())
        return {folder.parent.name[-7:]: folder.name for folder in root.glob("*/bursts/*/*")}

    wiki = Wiki()
    film = wiki.page("Film", "Arts")
    source.dumps(wiki)
    source.themes({"Arts": ["Arts"]})
    for month in ("2024-01", "2024-02"):
        source.views(month, [row("Film", film, dict.fromkeys(range(1, 29), 500))])
    before, after = cached_after("2024-03-14"), cached_after("2024-03-15")
    assert [month for month in before if before[month] == after[month]] == ["2024-01"]


def test_a_story_s_pages_and_remainder_add_up_to_it(project):
    story = project.events(1).iloc[0]
    rows = project.explain("https://en.wikipedia.org/wiki/Siege_Wars", "2024-02-01", pages=3)
    assert list(rows.title) == [*SIEGE[:3], "Siege_Wars", "(other pages)"] and rows.excess[4] > 0
    assert (rows["rank"][3], rows.start[3]) == (5, story.start)
    assert (rows.excess.sum(), rows.weighted_views.sum()) == pytest.approx((story.excess, story.views))
    shift = project.events(start="2024-03-20").iloc[0]
    assert list(project.explain("Health", "2024-03-20", story=True).excess) == [shift.whole_excess]
    with pytest.raises(UsageError, match="Painter is in no story on 2024-03-01"):
        project.explain("Painter", "2024-03-01")


def test_a_lone_page_s_story_has_the_excess_of_its_aligned_views(project):
    story = project.events(start="2024-02-03", end="2024-02-03").set_index("title").loc[ODD]
    views = project.views([ODD], align=story.start, before=0, after=(story.end - story.start).days, baseline=True)
    assert views.excess.sum() == story.whole_excess and views.excess[0] == story.excess


def test_a_story_is_ranked_by_its_excess_within_the_dates(project):
    whole = project.events().set_index("title")
    parts = [
        project.events(start=start, end=end) for start, end in (("2024-01", "2024-02-02"), ("2024-02-03", "2024-03"))
    ]
    assert parts[1].title[0] == "Siege_Arts" and parts[1].excess.is_monotonic_decreasing
    assert list(parts[1].title).index(ODD) < [*parts[1].title, "Painter"].index("Painter")
    for title in ("Siege_Arts", "Painter"):
        assert sum(part[part.title == title].excess.sum() for part in parts) == whole.excess[title]
    assert parts[1].whole_excess[0] == whole.excess["Siege_Arts"] > parts[1].excess[0]


def test_every_page_is_listed_with_its_own_days_and_they_add_up(project):
    stories, pages = project.events(), project.events(pages=True)
    assert list(pages[pages["rank"] == 1].page) == SIEGE and pages[pages["rank"] == 1].end.nunique() > 1
    assert pages.groupby("rank").excess.sum().tolist() == pytest.approx(stories.excess.tolist())
    for page in pages[pages["rank"] == 1].itertuples():
        views = project.views(
            [page.page], align=page.start, before=0, after=(page.end - page.start).days, baseline=True
        )
        assert views.excess.sum() == page.excess


def test_a_threshold_drops_the_stories_below_it(project):
    stories = project.events().dropna(subset="title")
    least = float(stories.z.median())
    assert list(project.events(threshold=least).title.dropna()) == list(stories.title[stories.z >= least])


def test_a_misspelt_page_gets_a_suggestion(project):
    with pytest.raises(UsageError, match="Did you mean the article Early_bird"):
        project.explain("Early brid")


DAYS = np.arange(1, 32)


def january(source, usual=2000, **extra):
    """Give the stories of a month in which unrelated pages of one theme have those views on top of the usual."""
    wiki = Wiki()
    ids = {title: wiki.page(title, title) for title in sorted(extra)}
    source.dumps(wiki)
    source.themes({"Arts": list(extra)})
    halves = {title: {day: int(n / 2) for day, n in enumerate(usual + extra[title], 1) if n} for title in ids}
    lines = [row(title, ids[title], halves[title], access) for title in ids for access in ("desktop", "mobile-web")]
    source.views("2024-01", lines)
    project = source.project("2024-01", "2024-01")
    project.run()
    return records(project.events(), "title", "start")


@pytest.mark.parametrize(
    ("extra", "start"),
    [
        pytest.param(np.interp(DAYS, [8, 18, 31], [0, 1e5, 0]), "10", id="steady climb"),
        pytest.param(1e5 * np.where(DAYS < 22, 0.6 * np.exp((DAYS - 22) / 3), 0.7 ** (DAYS - 22.0)), "22", id="run-up"),
        pytest.param(1e5 * (DAYS >= 20) * 0.6 ** (DAYS - 20.0) + 5000 * (DAYS == 19), "20", id="eve"),
        pytest.param(1e5 * (DAYS >= 20) * 0.6 ** (DAYS - 20.0) + 14_000 * (DAYS == 19), "19", id="late at night"),
    ],
)
def test_a_page_s_story_is_one_row(source, extra, start):
    assert january(source, Film=extra, Old=DAYS * 0 + 100_000) == [("Film", f"2024-01-{start}")]


def test_a_trailer_that_has_faded_keeps_its_own_row(source):
    extra = np.interp(DAYS, [9, 10, 11, 20, 24, 31], [0, 15e3, 2500, 3000, 4e4, 1e4])
    assert january(source, Film=extra, Old=DAYS * 0 + 100_000) == [("Film", "2024-01-21"), ("Film", "2024-01-10")]


def test_stories_say_once_that_links_are_absent(source, project, news):
    january(source, Film=1e5 * (DAYS == 20), Old=DAYS * 0)
    project.events()
    assert (source.messages.text.count("no page links"), news.messages.text.count("no page links")) == (1, 0)


def test_a_story_s_tail_is_no_broad_shift(source):
    film = 2e5 * (DAYS >= 12) * 0.5 ** (DAYS - 12.0)
    assert january(source, Film=film, Old=DAYS * 0 + 8000) == [("Film", "2024-01-12")]


@pytest.mark.parametrize(("rising", "stories"), [(1, 0), (6, 1)])
def test_one_page_s_slow_rise_is_no_broad_shift(source, rising, stories):
    pages = {f"Page_{number}": 3000 / rising * (DAYS >= 22) * (number < rising) for number in range(6)}
    assert len(january(source, **pages)) == stories


def test_a_wiki_without_a_much_read_page_can_have_a_broad_shift(source):
    assert len(january(source, 40, **{f"Page_{number}": 20 * (DAYS >= 22) for number in range(30)})) == 1


def test_new_articles_that_hold_their_levels_are_stories_of_their_own(source):
    stories = january(source, 0, Old=DAYS * 0 + 9000, Film=3000 * (DAYS >= 6), Novel=800 * (DAYS >= 16))
    assert stories == [("Film", "2024-01-06"), ("Novel", "2024-01-16")]
