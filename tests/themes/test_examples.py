import csv
import random

import pyarrow as pa
import pytest

from bench.examples.agreement import in_cyrillic, in_han
from bench.examples.derive import derive
from tests.kit import cli, cli_process
from tests.kit.source import Wiki, row
from tests.themes.kit import weights
from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import ignore_progress
from wiki_attention.base.resources import Resources
from wiki_attention.series.agreement import themes_record
from wiki_attention.themes.examples import built_in_examples, is_held_out, title_hash
from wiki_attention.themes.features import feature_keys
from wiki_attention.themes.labels import read_themes
from wiki_attention.themes.theme_file import ThemeFile
from wiki_attention.themes.walk import WHOLE

PLACES = ["Peru", "Chile", "Japan", "Kenya", "Norway"]
NOUNS = {"Birds": "Songbirds", "Music": "Albums", "Other": "Bridges"}
SEEDS = {"Birds": ["Ornithology"], "Music": ["Recordings"]}
EXAMPLES = {f"{theme} {number}": theme for theme in NOUNS for number in range(20)}
CULTURE, SCIENCE, GEOGRAPHY = "Culture_and_the_arts", "Natural_and_physical_sciences", "Geography_and_places"
HISTORY, PEOPLE = "History_and_events", "People_and_self"


@pytest.fixture
def wiki():
    """The names of categories say what an article is, and the graph has drifted: Chile's songbirds are music."""
    wiki = Wiki()
    for number, (title, theme) in enumerate(EXAMPLES.items()):
        good = ["Good_articles"] * (theme == "Birds")
        wiki.page(title.replace(" ", "_"), f"{NOUNS[theme]}_of_{PLACES[number % 5]}", *good, description=NOUNS[theme])
    wiki.category("Good_articles", hiddencat="")
    wiki.category("Songbirds_of_Peru", "Ornithology")
    wiki.category("Songbirds_of_Chile", "Recordings")
    wiki.category("Albums_of_Peru", "Recordings")
    wiki.page("Wren", "Songbirds_of_Peru", "Songbirds_of_Chile")
    wiki.page("Tit", "Songbirds_of_Chile")
    wiki.page("Thriller", "Albums_of_Laos", "Good_articles")
    wiki.page("Span", "Bridges_of_Laos")
    wiki.page("Described", description="Albums")
    wiki.page("Both", "Songbirds_of_Japan", "Albums_of_Japan")
    wiki.page("Quark", "Elementary_particles_of_physics", "Good_articles")
    wiki.page("Songbirds")
    return wiki


@pytest.fixture
def taught(themed, wiki, source):
    def make(labels=EXAMPLES, themes=SEEDS, more="", **rules):
        rows = "".join(f"{title},{theme}\n" for title, theme in labels.items())
        (source.home / "examples.csv").write_text(f"title,theme\n{rows}{more}", "utf-8")
        views = {title: 10 for namespace, title in wiki.ids if namespace == 0} | {"Both": 500, "Quark": 70}
        return themed(wiki, themes, views, **{"examples": "examples.csv", "exhaustive": True} | rules)

    return make


def reasons(project, title):
    return project.why(title).fillna("")[["theme", "seed", "weight", "path", "note"]].values.tolist()


def test_the_model_picks_the_theme_and_the_walk_its_seed(taught):
    project = taught()
    assert reasons(project, "Wren")[0][:4] == ["Birds", "Ornithology", 1, "Ornithology > Songbirds_of_Peru"]
    note = "by the model, above all for Songbirds_of_Chile"
    assert reasons(project, "Tit") == [["Birds", "(rest of the theme)", 1, "", note]]
    assert weights(project, "Thriller") == {"Music": 1}  # Its hidden category is that of every bird.
    assert weights(project, "Span") == {"Other": 1}
    assert reasons(project, "Described")[0][::4] == ["Music", 'by the model, above all for its description "Albums"']
    found = project.why("Wren", categories=True)
    assert found.status.tolist() == ["votes", "overruled"]
    assert found.note.str.match(r"adds 0\.\d\d to the model's score").all()


def test_an_article_without_evidence_is_in_other(taught):
    project = taught()
    assert reasons(project, "Quark")[0][::4] == ["Other", "none of its categories tells its theme"]
    assert reasons(project, "Songbirds")[0][::4] == ["Other", "it has no category"]


def test_the_order_of_authority(taught, source):
    (source.home / "table.csv").write_text("title,theme\nBirds 1,Music\nBirds 2,Music\n")
    project = taught(EXAMPLES | {"Wren": "Music"}, more="Tit,Music\nTit,Birds\n", table="table.csv", exclude="Birds 2")
    assert reasons(project, "Birds 2")[0][::4] == ["(excluded)", "excluded by themes.yaml"]
    assert reasons(project, "Birds 1") == [["Music", "(table)", 1, "", "listed in table.csv"]]
    path = "Recordings > Songbirds_of_Chile"
    assert reasons(project, "Wren") == [["Music", "Recordings", 1, path, "an example in examples.csv"]]
    assert weights(project, "Tit") == {"Birds": 0.5, "Music": 0.5}


@pytest.mark.parametrize("settings", [{"method": "walk"}, {"examples": None}])
def test_the_walk_is_still_there(taught, settings):
    assert weights(taught(**settings), "Tit") == {"Music": 1}


def test_biographies_always_overrules_the_model(taught, wiki):
    wiki.page("Birder", "Songbirds_of_Peru", "Living_people")
    assert weights(taught(), "Birder") == {"Birds": 1}
    project = taught(biographies="always", biography_theme="Music")
    assert reasons(project, "Birder")[0][::4] == ["Music", "a biography, and all go to this theme"]


def test_a_theme_with_only_seeds_keeps_the_walk(taught, wiki):
    wiki.category("Bridges_of_Laos", "Laos")
    assert reasons(taught(themes=SEEDS | {"Asia": ["Laos"]}), "Span") == [
        ["Asia", "Laos", 1, "Laos > Bridges_of_Laos", ""]
    ]


def test_two_themes_need_no_seeds(taught):
    project = taught({title: theme for title, theme in EXAMPLES.items() if theme != "Other"}, themes={})
    assert [weights(project, title) for title in ("Tit", "Thriller")] == [{"Birds": 1}, {"Music": 1}]


def test_too_few_examples_leave_it_to_the_walk(taught, source):
    few = {"Birds 1": "Birds", "Music 1": "Songs"}
    project = taught(few)
    project.themes()
    assert "too few examples to learn from: the snapshot has 2 of 2" in source.messages.text
    assert weights(project, "Tit") == {"Music": 1}
    assert themes_record(project.workspace()) == {"method": "walk", "agreement": None}
    with pytest.raises(UsageError, match=r"no article is left for Birds, Songs\n.*too few examples"):
        taught(few, themes={}).themes()


def test_titles_that_are_not_found_are_counted_and_listed(taught, source):
    more = "https://de.wikipedia.org/wiki/Wren,Music\n" + "".join(f"Typo {n},Birds\n" for n in range(11))
    project = taught(more=more)
    project.themes()
    assert "12 of 72 rows name no article" in source.messages.text
    assert "(line 62, on another wiki, de.wikipedia)" in source.messages.text
    assert project.audit(sections="unknown_titles").note.tolist()[::11] == [
        "examples.csv, line 62: is on another wiki, de.wikipedia",
        "examples.csv, line 73: is not an article in the snapshot",
    ]
    assert weights(project, "Wren") == {"Birds": 1}


def test_agreement_is_measured_on_examples_that_were_not_fitted(taught, wiki, source):
    """A held-out example has a label that only a fit which saw it could guess."""
    held = [title for title in EXAMPLES if is_held_out(title_hash(title))]
    odd = next(title for title in held if EXAMPLES[title] == "Birds")
    wiki.page(odd.replace(" ", "_"), *[f"Unique_{word}" for word in ("alpha", "beta", "gamma")])
    project = taught(EXAMPLES | {odd: "Music"})
    agreement = themes_record(project.workspace())["agreement"]
    assert agreement["held_out"] == len(held) > 5
    assert agreement["by_articles"] == agreement["by_views"] == round(1 - 1 / len(held), 4)
    assert agreement["by_theme"]["Birds"]["agreement"] == 1 > agreement["by_theme"]["Music"]["agreement"]
    assert project.audit(sections="disagreements")[["theme", "note"]].values.tolist() == [["Birds", "labelled Music"]]
    assert weights(project, odd) == {"Music": 1}
    for _ in range(2):
        source.messages.text = ""
        project.themes()
        assert f"{len(held)} examples kept out of the fit: {agreement['by_articles']:.1%} of" in source.messages.text


@pytest.mark.parametrize("key", ["table", "examples"])
def test_doubtful_articles_can_be_corrected_and_handed_back(taught, source, key):
    file = source.home / "doubtful.csv"
    taught().themes()
    cli("audit", "--section", "doubtful", "--out", file, "--config", source.config)
    with file.open(encoding="utf-8-sig") as listing:
        rows = list(csv.DictReader(listing))
    assert [found["item"] for found in rows[:2]] == ["Both", "Quark"]
    file.write_text(file.read_text("utf-8").replace("Other,Quark", "Music,Quark"), "utf-8")
    project = taught(**{key: "doubtful.csv" if key == "table" else ["examples.csv", "doubtful.csv"]})
    assert weights(project, "Quark") == {"Music": 1}
    assert not {"Both", "Quark"} & set(project.audit(sections="doubtful")["item"])


def test_the_audit_compares_with_the_walk(taught):
    found = taught().audit().set_index(["section", "item", "theme"]).views.sort_index()
    assert (
        found["rules", "method: walk"].to_dict()
        == taught(method="walk").audit(sections="themes").set_index("theme").views.to_dict()
    )
    assert found["rules", "as set", "Birds"] > found["rules", "method: walk", "Birds"]


def test_weights_are_whole_and_the_same_on_any_number_of_threads(taught, wiki, source, monkeypatch, tmp_path):
    from wiki_attention.themes import build, model

    monkeypatch.setattr(model, "_BATCH", 16)
    rng, names = random.Random(0), sorted({name for _, name in wiki.links})
    for number in range(100):
        wiki.page(f"Mixed_{number}", *rng.sample(names, rng.randrange(6)))
    workspace = taught().workspace()
    links, found = workspace.weights.article_seeds, workspace.weights.article_weights
    assert {found[start:end].sum() for start, end in zip(links.offsets, links.offsets[1:], strict=False)} == {WHOLE}
    for threads in (1, 3):
        folder = tmp_path / str(threads)
        build.build_weights(
            folder, workspace.theme_file, workspace.snapshot.stored, Resources(threads), ignore_progress
        )
        for file in folder.iterdir():
            assert file.read_bytes() == (workspace.weights.folder / file.name).read_bytes()


def test_many_themes_are_fitted_a_few_at_a_time(taught, wiki, monkeypatch):
    monkeypatch.setattr("wiki_attention.themes.model._THEMES_A_FIT", 2)
    project = taught()
    assert [weights(project, title) for title in ("Tit", "Thriller")] == [{"Birds": 1}, {"Music": 1}]
    assert reasons(project, "Span")[0][::4] == ["Other", "by the model, above all for Bridges_of_Laos"]


@pytest.mark.slow
def test_the_memory_for_a_fit_goes_by_the_number_of_themes(taught, wiki, source):
    wiki.links += [(wiki.ids[0, "Quark"], f"Particles_{number}") for number in range(60_000)]
    for number in range(1000):
        wiki.page(f"Thing_{number}", f"Things_{number % 200}")
    taught({f"Thing_{number}": f"Theme_{number % 200}" for number in range(1000)}, {})
    refusal = cli("themes", "--config", source.config, "--memory", "400MB", status=1).stderr
    assert "not enough memory: learning 200 themes needs about" in refusal
    taught({f"Thing_{number}": f"Theme_{number % 2}" for number in range(1000)}, {})
    assert "2 themes from 1,000 examples" in cli("themes", "--config", source.config, "--memory", "400MB").stderr


def test_only_the_fit_loads_scikit_learn(taught, source):
    taught()
    profile = {"PYTHONPROFILEIMPORTTIME": "1"}
    assert "sklearn" in cli_process("themes", "--config", source.config, env=profile).stderr
    for command in (["themes"], ["why", "Tit"]):
        imported = cli_process(*command, "--config", source.config, env=profile).stderr
        assert "sklearn" not in imported
        assert "numba" not in imported


def built_in_wiki(disguise=None, count=80):
    """Articles that are built-in examples of three themes, and one of each theme that is not."""
    wiki, examples = Wiki(), built_in_examples().to_pandas()

    def name(english):
        return disguise(english) if disguise else english.replace(" ", "_")

    for theme, noun in {CULTURE: "Albums", SCIENCE: "Songbirds", GEOGRAPHY: "Villages"}.items():
        for number, title in enumerate(examples.title[examples.theme == theme].sample(count, random_state=0)):
            local = f"{theme}_{number}" if disguise else title.replace(" ", "_")
            wiki.page(local, name(f"{noun} of {PLACES[number % 5]}"), english=title if disguise else None)
        wiki.page(f"New_{noun}", name(f"{noun} of Laos"))
    wiki.page("Someone", name("Living people"))
    wiki.category(name("Albums of Laos"), name("Music"))
    wiki.category(name("Music"), english="Music" if disguise else None)
    wiki.category(name("Living people"), english="Living people" if disguise else None)
    return wiki


def built_in_project(source, wiki, language, **settings):
    source.dumps(wiki, name=f"{language}wiki")
    project = source.project(project=f"{language}.wikipedia", **{"themes": None} | settings)
    project.snapshot()
    return project


@pytest.mark.slow
@pytest.mark.parametrize(("language", "disguise"), [("ru", in_cyrillic), ("zh", in_han)])
def test_another_language_needs_no_theme_file(source, language, disguise):
    project = built_in_project(source, built_in_wiki(disguise), language)
    assert reasons(project, "New_Albums")[0][:3] == [CULTURE, disguise("Music"), 1]
    assert weights(project, "New_Songbirds") == {SCIENCE: 1}
    assert weights(project, "New_Villages") == {GEOGRAPHY: 1}
    assert "editors list it" in reasons(project, f"{SCIENCE}_3")[0][4]
    assert len(project.workspace().weights.themes) == 12


@pytest.mark.slow
def test_phrases_teach_the_kinds_of_article_that_the_examples_lack(source):
    wiki = built_in_wiki()
    kinds = {
        "1066": (HISTORY, "1066"),
        "Deaths_in_1999": (PEOPLE, "1999_deaths", "Lists_of_deaths_by_year"),
        "Okafor": (PEOPLE, "Igbo-language_surnames"),
        "Laos_One": (CULTURE, "Television_networks_in_Laos"),
    }
    for title, (_, *categories) in kinds.items():
        wiki.page(title, *categories)
    project = built_in_project(source, wiki, "en")
    assert {title: weights(project, title) for title in kinds} == {title: {kinds[title][0]: 1} for title in kinds}


@pytest.mark.slow
def test_phrases_reach_another_language_through_english_titles(source):
    wiki = built_in_wiki(in_cyrillic)
    for day in range(1, 20):
        wiki.page(f"{day}_мая", "Дни_мая", english=f"May {day}" if day > 1 else None)
    project = built_in_project(source, wiki, "ru")
    assert [weights(project, f"{day}_мая") for day in (1, 2, 19)] == [{HISTORY: 1}] * 3


@pytest.mark.slow
def test_hidden_categories_are_hints_outside_english(source):
    wiki = built_in_wiki(in_cyrillic)
    for theme in (CULTURE, SCIENCE):
        wiki.category(in_cyrillic(theme), hiddencat="")
        wiki.links += [(wiki.ids[0, f"{theme}_{number}"], in_cyrillic(theme)) for number in range(80)]
    wiki.page("Hinted", in_cyrillic("Albums of Laos"), in_cyrillic(CULTURE))
    wiki.page("Only_hinted", in_cyrillic(CULTURE))
    project = built_in_project(source, wiki, "ru")
    assert "its hidden categories" in reasons(project, "Hinted")[0][4]
    assert weights(project, "Only_hinted") == {"Other": 1}


def test_a_category_that_repeats_the_title_gives_way_to_its_parents(taught, wiki):
    wiki.page("Peru_Songbirds", "Peru_Songbirds")
    wiki.category("Peru_Songbirds", "Albums_of_Peru", "Albums_of_Chile")
    wiki.page("Songbirds_Albums", "Songbirds_Albums")
    project = taught()
    note = "by the model, above all for its one category or the parents of that"
    assert reasons(project, "Peru_Songbirds")[0][::4] == ["Music", note]
    assert weights(project, "Songbirds_Albums") == {"Other": 1}


def test_a_guess_from_a_title_alone_needs_a_clear_lead(taught, wiki):
    titles = ["Songbirds_of_Laos", "Peru_Chile_Japan"]
    for title in titles:
        wiki.page(title, title)
    assert [weights(taught(), title) for title in titles] == [{"Birds": 1}, {"Other": 1}]


@pytest.mark.slow
def test_where_people_studied_does_not_outvote_their_field(source):
    wiki, colleges = built_in_wiki(), [f"{place}_College_alumni" for place in PLACES]
    wiki.links += [(page, college) for page, name in wiki.links if name.startswith("Albums") for college in colleges]
    wiki.page("Birder", "Songbirds_of_Laos", *colleges)
    wiki.page("Student", *colleges)
    project = built_in_project(source, wiki, "en")
    assert [weights(project, title) for title in ("Birder", "Student")] == [{SCIENCE: 1}, {"Other": 1}]


@pytest.mark.slow
def test_a_subject_claims_the_editors_examples(source):
    wiki = built_in_wiki()
    titles = [title for (_, title), page_id in wiki.ids.items() if (page_id, "Songbirds_of_Peru") in wiki.links]
    (source.home / "mine.csv").write_text("title\ttheme\n" + "".join(f"{t}\tBirds\n" for t in titles[1:13]), "utf-8")
    source.themes({}, extends="built-in", examples="mine.csv")
    project = built_in_project(source, wiki, "en", themes="themes.yaml")
    assert weights(project, titles[0]) == {"Birds": 1}
    assert weights(project, "New_Albums") == {CULTURE: 1}


@pytest.mark.parametrize("name", ["Culture and arts", "culture"])
def test_a_name_like_a_built_in_themes_is_refused(source, name):
    (source.home / "mine.csv").write_text(f"title,theme\nHamlet,{name}\n")
    for themes, rules in ({}, {"examples": "mine.csv"}), ({}, {"table": "mine.csv"}), ({name: ["Plays"]}, {}):
        source.themes(themes, extends="built-in", **rules)
        with pytest.raises(UsageError, match=f"line .*did you mean '{CULTURE}'"):
            read_themes(ThemeFile(source.home / "themes.yaml"))


def test_a_small_wiki_gets_the_walk_and_few_warnings(source):
    project = built_in_project(source, built_in_wiki(in_cyrillic, count=5), "ru")
    source.messages.text = ""
    project.themes()
    dead, few, _ = source.messages.text.splitlines()
    assert dead.startswith("301 of the 302 seeds are absent")
    assert f"the snapshot has 15 of {len(built_in_examples()):,}" in few
    assert weights(project, "New_Albums") == {CULTURE: 1}
    assert weights(project, "Someone") == {"People_and_self": 1}


def test_a_wiki_without_language_links_is_told_so(source):
    wiki = built_in_wiki(in_cyrillic, count=1)
    wiki.langlinks.clear()
    with pytest.raises(UsageError, match="it has no language links"):
        built_in_project(source, wiki, "ru").themes()


@pytest.mark.slow
def test_a_file_can_extend_the_built_in_themes(source):
    wiki = built_in_wiki()
    label = next(title for (_, title), page_id in wiki.ids.items() if (page_id, "Songbirds_of_Peru") in wiki.links)
    wiki.redirect("Old_name", label)
    wiki.page("Hamlet", "Hamlets")
    (source.home / "mine.csv").write_text("title,theme\nOld name,health and fitness\n")
    source.themes({"Small places": ["Hamlets"]}, extends="built-in", examples="mine.csv")
    project = built_in_project(source, wiki, "en", themes="themes.yaml")
    assert weights(project, label) == {"Health_and_fitness": 1}
    assert weights(project, "Hamlet") == {"Small places": 1}
    assert weights(project, "New_Songbirds") == {SCIENCE: 1}
    assert weights(source.project(themes=None, method="walk"), "New_Songbirds") == {"Other": 1}


def test_an_article_made_since_the_snapshot(taught, wiki, source):
    taught(exclude={"Spam": "bots"})
    source.views(
        "2024-01", [row("Fresh", 5000, {1: 9}), row("Spam", 5001, {1: 9}), row("Tit", wiki.ids[0, "Tit"], {1: 1})]
    )
    project = source.project(end="2024-01-01")
    project.ingest(refresh=True)
    assert reasons(project, "Fresh")[0][::4] == ["Other", "made since the snapshot; `snapshot --refresh` will theme it"]
    assert reasons(project, "Spam")[0][::4] == ["(excluded)", "excluded by themes.yaml: bots"]
    found = project.audit().set_index(["section", "item", "theme"]).views
    assert found["rules", "method: walk", "Other"] == found["rules", "as set", "Other"] == 9


def test_features_ignore_case_and_digits_and_split_unspaced_scripts():
    texts = ["1990s_FILMS", "2000s films", "日本の鳥類", "中国の鳥類", "", "𠀀😀\U000e0001 a b c", "Ünï"]
    keys = feature_keys(pa.array(texts))
    assert keys[0].tolist() == keys[1].tolist()
    assert len(set(keys[2]) & set(keys[3])) == 6  # Three characters, two pairs and a triple.
    assert [len(keys[row]) for row in (4, 5, 6)] == [0, 8, 3]


def test_the_shipped_table_is_what_the_script_derives(real):
    assert derive(real / "articles" / "editors_lists.parquet").to_dict("records") == built_in_examples().to_pylist()
