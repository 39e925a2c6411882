import pytest

from tests.kit import cli, read_csv
from tests.kit.source import Wiki
from tests.themes.kit import THEMES, weights
from wiki_attention.base.errors import UsageError


def test_a_cycle_ends_and_each_page_counts_once(themed, source):
    wiki = Wiki()
    wiki.category("A", "Root", "B")
    wiki.category("B", "A", "B")
    wiki.page("Page", "Root", "A", "B")
    project = themed(wiki, {"All": ["Root"]}, {"Page": 7})
    listed = project.why("Page", categories=True)
    assert dict(zip(listed.category, listed.depth, strict=True)) == {"Root": 0, "A": 1, "B": 2}
    project.export()
    assert read_csv(source.processed / "macro_views_wide.csv")[0] == {"date": "2024-01-01", "All": "7", "Other": "0"}


def test_a_category_goes_to_its_nearest_seed(themed):
    wiki = Wiki()
    wiki.category("Thames", "Rivers")
    wiki.category("Bridges_over_the_Thames", "Thames")
    wiki.category("Films_shot_there", "Bridges_over_the_Thames", "Films")
    wiki.page("Film", "Films_shot_there")
    found = themed(wiki, {"Places": ["Rivers"], "Arts": ["Films"]}).why("Film")
    assert found[["theme", "weight", "path"]].values.tolist() == [["Arts", 1, "Films > Films_shot_there"]]


def test_hidden_categories_take_no_share(themed, source):
    wiki = Wiki()
    for number in range(9):
        wiki.category(f"Upkeep_{number}", "Chores", hiddencat="")
    wiki.page("Otter", "Otters", *(f"Upkeep_{number}" for number in range(9)))
    themed(wiki, {"Nature": ["Otters"], "Work": ["Chores"]}, {"Otter": 100}).export()
    day = read_csv(source.processed / "macro_views_wide.csv")[0]
    assert (day["Nature"], day["Work"]) == ("100", "0")


def test_a_dead_seed_is_named_on_every_run(themed, wiki, source):
    wiki.category("Old_name")
    themed(wiki, {"Arts": ["Music", "Old_name", "Jaz", "Tracking"]}, {"Parker": 1})
    for _ in range(2):
        said = cli("run", "--config", source.config).stderr
        assert "Warning: the seed Old_name of Arts has no members" in said
        assert "Warning: the seed Jaz of Arts is not in the snapshot; did you mean Jazz?" in said
        assert "Warning: the seed Tracking of Arts is a hidden category" in said


def test_a_theme_with_only_dead_seeds_is_refused(themed, wiki):
    with pytest.raises(UsageError, match=r"no seed for Gone\n.*Old_name"):
        themed(wiki, {"Arts": ["Music"], "Gone": ["Old_name"]}).themes()


def test_a_tie_is_split_between_themes_and_then_seeds(themed, wiki):
    wiki.category("Acoustics", "Waves")
    project = themed(wiki, {"Arts": ["Music"], "Science": ["Physics", "Waves"]})
    assert weights(project, "Echo", "seed") == {"Music": 0.5, "Physics": 0.25, "Waves": 0.25}


def test_a_specific_seed_takes_its_branch(themed, wiki):
    assert weights(themed(wiki, {"Arts": ["Music"], "Jazz": ["Jazz"]}), "Parker") == {"Jazz": 1}


@pytest.mark.parametrize(
    ("rules", "title", "expected"),
    [
        ({}, "Einstein", {"Science": 2 / 3, "Arts": 1 / 3}),
        ({"depth": 1}, "Einstein", {"Science": 1}),
        ({"depth": 0}, "Lens", {"Other": 1}),
        ({"depth_decay": 0.5}, "Einstein", {"Science": 1.5 / 1.75, "Arts": 0.25 / 1.75}),
        ({"winner_takes_all": True}, "Einstein", {"Science": 1}),
        ({"winner_takes_all": True}, "Echo", {"Science": 0.5, "Arts": 0.5}),
        ({"block": ["Jazz"]}, "Einstein", {"Science": 1}),
        ({"block_patterns": ["^Opt"]}, "Einstein", {"Science": 0.5, "Arts": 0.5}),
        ({"block_patterns": ["^Physics$"]}, "Lens", {"Science": 1}),
        ({"block_patterns": ["^Opt ", " Bebop$"]}, "Einstein", {"Science": 2 / 3, "Arts": 1 / 3}),
        ({"fallback_patterns": ["bop$"]}, "Einstein", {"Science": 1}),
        ({"fallback_patterns": ["bop$"]}, "Parker", {"Arts": 1}),
        ({"fallback": ["bebop"]}, "Einstein", {"Science": 1}),
        ({}, "Parker", {"Arts": 1}),
        ({}, "Nobody", {"People_and_self": 1}),
        ({"biographies": "always"}, "Parker", {"People_and_self": 1}),
        ({"biographies": "always"}, "Lens", {"Science": 1}),
        ({"biography_theme": "arts"}, "Nobody", {"Arts": 1}),
        ({"biography_patterns": []}, "Parker", {"Arts": 0.5, "Science": 0.5}),
        ({"biography_markers": ["Unfiled"]}, "Thing", {"People_and_self": 1}),
        ({"exclude": ["Bird"]}, "Parker", {"Arts": 1}),
        ({"exclude": ["Parker"], "biographies": "always"}, "Parker", {"(excluded)": 1}),
    ],
)
def test_each_rule(themed, wiki, rules, title, expected):
    assert weights(themed(wiki, THEMES, **rules), title) == expected


def test_without_a_theme_for_people_a_bare_biography_is_other(themed, wiki):
    assert weights(themed(wiki, {"Science": ["Physics"]}), "Nobody") == {"Other": 1}


def test_depth_decay_keeps_its_ratio_far_from_the_seeds(themed):
    wiki = Wiki()
    for depth in range(1, 11):
        wiki.category(f"A{depth}", f"A{depth - 1}")
        wiki.category(f"B{depth}", f"B{depth - 1}")
    wiki.page("Deep", "A9", "B10")
    project = themed(wiki, {"A": ["A0"], "B": ["B0"]}, depth_decay=0.1)
    assert weights(project, "Deep") == {"A": 10 / 11, "B": 1 / 11}


@pytest.mark.parametrize(
    "marker",
    ["1990s_births", "44_BC_deaths", "AD_12_births", "1st-century_BC_births", "Year_of_birth_missing", "Recent_deaths"],
)
def test_biography_markers(themed, wiki, marker):
    wiki.category(marker, "Physics")
    wiki.category("Cricket_deaths", "Physics")
    wiki.page("Someone", marker)
    wiki.page("Accident", "Cricket_deaths")
    project = themed(wiki, THEMES)
    assert weights(project, "Someone") == {"People_and_self": 1}
    assert weights(project, "Accident") == {"Science": 1}


def test_excluded_views_move_to_their_bucket(themed, wiki, source):
    themed(wiki, THEMES, {"Parker": 5, "Bird": 2, "Lens": 1}, exclude={"parker": "bots", "Typo": "?"}).export()
    ledger = read_csv(source.processed / "ledger.csv")[0]
    assert (ledger["total"], ledger["themed"], ledger["excluded"]) == ("8", "1", "7")
    assert "exclude: Typo is not an article" in source.messages.text


def test_a_category_that_redirects_stands_for_its_target(themed, wiki, source):
    wiki.category("Music")
    wiki.redirect("Tonkunst", (14, "Music"), namespace=14)
    wiki.redirect("Lenses", (14, "Optics"), namespace=14)
    project = themed(wiki, THEMES | {"Arts": ["Tonkunst"]}, block=["Lenses"])
    assert weights(project, "Parker", "seed") == {"Music": 1}
    assert weights(project, "Lens") == {"Other": 1}
    themed(wiki, {"Old": ["Tonkunst", "People"], "Arts": ["Music"]}).themes()
    assert "the seed Tonkunst of Old leads to Music, which is a seed of Arts already" in source.messages.text


def test_urls_name_pages_of_this_wiki_only(themed, wiki, source):
    index, german = "https://en.wikipedia.org/w/index.php?title=", "https://de.wikipedia.org/wiki/"
    project = themed(wiki, {"Arts": [f"{index}Category:Music"]}, exclude=[f"{index}Echo&oldid=1", f"{german}Parker"])
    project.themes()
    assert [weights(project, title) for title in ("Echo", "Parker")] == [{"(excluded)": 1}, {"Arts": 1}]
    assert f"exclude: {german}Parker is on another wiki, de.wikipedia" in source.messages.text
    with pytest.raises(UsageError, match=r"themes.yaml, line 2: .* is on another wiki"):
        themed(wiki, {"Arts": [f"{german}Kategorie:Musik"]}).themes()
