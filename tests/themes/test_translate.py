import pytest
import yaml

from tests.kit import cli
from tests.kit.source import SourceFolder, Wiki
from tests.themes.kit import weights
from wiki_attention.base.errors import UsageError

CATEGORIES = {
    "Music": "Musik",
    "People": "Person",
    "Years": "Jahr",
    "Upkeep": "Wartung",
    "Music_stubs": "Stub_(Musik)",
    "Living_people": "Lebende_Person",
    "007": "007",
    **{f"{year}_births": f"Geboren_{year}" for year in (1920, 1921, 1922)},
    **{f"{year}_deaths": f"Jahr_{year}" for year in (1920, 1921, 1922)},
    "1923_in_music": "Jahr_1923",
}
ARTICLES = {"Otter": "Fischotter", "Spam": "=1+1"}


@pytest.fixture
def english(themed, source):
    wiki = Wiki()
    for item, title in enumerate(CATEGORIES, 1):
        wiki.category(title, wikibase_item=f"Q{item}")
    wiki.category("Only_here", wikibase_item="Q99")
    for item, title in enumerate(ARTICLES, 100):
        wiki.page(title, *CATEGORIES, "Unlinked", "Only_here", wikibase_item=f"Q{item}")
    wiki.page("Local")
    (source.home / "labels.csv").write_text("title,theme,weight\nOtter,Animals,3\nOtter,Arts,1\nLocal,Animals,1\n")
    themes = {"Arts": ["Music", "007", "Unlinked", "Upkeep", "Gone"], "People_and_self": ["People"], "X": ["Only_here"]}
    rules = {"block": ["Years"], "fallback_patterns": [" stubs$"], "exclude": {"Spam": "bots"}, "depth": 4}
    return themed(wiki, themes, table="labels.csv", **rules)


@pytest.fixture
def german(tmp_path):
    wiki, source = Wiki(), SourceFolder(tmp_path / "de")
    for item, title in reversed(list(enumerate(CATEGORIES.values(), 1))):
        wiki.category(title, "Musik", wikibase_item=f"Q{item}", **({"hiddencat": ""} if title == "Wartung" else {}))
    for item, title in enumerate(ARTICLES.values(), 100):
        wiki.page(title, "Person", "007", wikibase_item=f"Q{item}")
    wiki.category("Geboren_1999", "Musik")
    wiki.page("Niemand", "Geboren_1999")
    source.dumps(wiki, name="dewiki")
    source.project(project="de.wikipedia").snapshot()
    return source


def test_the_new_file_works_on_the_other_wiki(english, german):
    project = german.project(project="de.wikipedia")
    project.translate(german.home / "themes.yaml", english)
    assert yaml.safe_load((german.home / "themes.yaml").read_bytes()) == {
        "table": "themes.csv",
        "themes": {"Arts": ["Musik", "007"], "People_and_self": ["Person"]},
        "depth": 4,
        "biography_theme": "People_and_self",
        "fallback": ["Stub_(Musik)"],
        "block": ["Jahr"],
        # A pattern for these years would also catch Jahr_1923, which is no marker.
        "biography_markers": ["Jahr_1920", "Jahr_1921", "Jahr_1922", "Lebende_Person"],
        "biography_patterns": [r"^Geboren \d+$"],
        "exclude": {"=1+1": "bots"},
    }
    assert weights(project, "Niemand") == {"People_and_self": 1}
    assert weights(project, "Fischotter") == {"Animals": 0.75, "Arts": 0.25}
    assert weights(project, "=1+1") == {"(excluded)": 1}


def test_what_cannot_be_carried_is_named(english, german):
    report = german.project(project="de.wikipedia").translate(german.home / "themes.yaml", english)
    lost = report[report.status != "carried"]
    assert dict(zip(lost.title, lost.status, strict=True)) == {
        "Unlinked": "has no Wikidata item",
        "Upkeep": "its counterpart is a hidden category",
        "Gone": "is not in the snapshot of enwiki",
        "Only_here": "has no counterpart in dewiki (Q99)",
        "Local": "has no Wikidata item",
        "^(Year|Date|Place) of (birth|death) (missing|unknown|uncertain)": "is unused",
    }
    assert "so the file lacks them: X" in german.messages.text


def test_the_command_overwrites_nothing(english, german, source):
    command = "translate", german.home / "new.yaml", "--from", source.config, "--config", german.config
    assert "themes,Arts,Music,Musik,carried" in cli(*command).stdout
    assert "new.yaml already exists" in cli(*command, status=2).stderr


def test_snapshots_without_items_are_refused(themed, wiki, german):
    with pytest.raises(UsageError, match="need the Wikidata ids"):
        german.project(project="de.wikipedia").translate(german.home / "new.yaml", themed(wiki, {"Arts": ["Music"]}))
    assert not (german.home / "new.yaml").exists()


def test_examples_are_carried_too(english, german, source):
    source.themes({"Arts": ["Music"]}, examples=["built-in", "labels.csv"])
    german.project(project="de.wikipedia").translate(german.home / "themes.yaml", english)
    assert yaml.safe_load((german.home / "themes.yaml").read_bytes())["examples"] == ["built-in", "themes.examples.csv"]
    assert "Fischotter,Animals,0.75" in (german.home / "themes.examples.csv").read_text("utf-8")
