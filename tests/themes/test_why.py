import itertools
import json

import numpy as np
import pytest

from tests.kit import cli_process
from tests.kit.random_wiki import random_wiki, write
from tests.kit.reference import Reference
from tests.themes.kit import THEMES
from wiki_attention.base.errors import UsageError
from wiki_attention.themes.reasons import Reasons


def test_each_seed_has_its_weight_and_nearest_path(themed, wiki):
    assert themed(wiki, THEMES).why("einstein").fillna("").values.tolist() == [
        ["Einstein", "Science", "Physics", 2 / 3, "Physics", "and 1 more of its categories"],
        ["Einstein", "Arts", "Music", 1 / 3, "Music > Jazz > Bebop", ""],
    ]


@pytest.mark.parametrize(
    ("title", "theme", "note"),
    [
        ("https://en.wikipedia.org/wiki/Bird", "Arts", "redirected from Bird"),
        ("Nobody", "People_and_self", "a biography with no topical category"),
        ("Thing", "Other", "none of its categories votes: 1 hidden, 1 not reached"),
        ("Bare", "Other", "it has no category"),
        ("Lens", "(excluded)", "excluded by themes.yaml: bots"),
        ("Main Page", "", "the ledger counts it as main_page"),
        ("Mercury", "", "the ledger counts it as not_article"),
        ("Talk:Lens", "", "outside the article namespace"),
        ("Loop", "", "a redirect that leads to no page"),
        ("https://de.wikipedia.org/wiki/Lens", "", "on another wiki"),
    ],
)
def test_every_kind_of_page_is_explained(themed, wiki, title, theme, note):
    wiki.page("Main_Page")
    wiki.page("Mercury", disambiguation="")
    wiki.redirect("Loop", "Loop")
    (found,) = themed(wiki, THEMES, exclude={"Lens": "bots"}).why(title).fillna({"theme": ""}).itertuples()
    assert found.theme == theme
    assert found.note.endswith(note)


def test_categories_say_whether_they_vote(themed, wiki):
    wiki.page("Parker", "Optics", "Unfiled", "Acoustics")
    found = themed(wiki, THEMES, block=["Optics"], fallback=["Acoustics"]).why("Parker", categories=True)
    assert dict(zip(found.category, found.status, strict=True)) == {
        "Bebop": "votes",
        "1920_births": "biography marker",
        "Optics": "blocked",
        "Tracking": "hidden",
        "Unfiled": "not reached",
        "Acoustics": "overruled",
    }


def test_an_unknown_title_gets_a_suggestion(themed, wiki):
    project = themed(wiki, THEMES)
    with pytest.raises(UsageError, match=r"Einstien.* did you mean Einstein\?"):
        project.why("Einstien")
    found = project.why(["Lens", "Einstien"])
    assert found.title.tolist() == ["Lens", "Einstien"]
    assert "did you mean Einstein?" in found.note[1]


def test_the_command_loads_no_compiler(themed, wiki, source):
    themed(wiki, THEMES).themes()
    done = cli_process(
        "why", "Lens", "--config", source.config, "--format", "json", env={"PYTHONPROFILEIMPORTTIME": "1"}
    )
    assert json.loads(done.stdout)[0]["path"] == "Physics > Optics"
    assert "pyarrow" in done.stderr
    assert "numba" not in done.stderr


@pytest.mark.parametrize("seed", range(5))
def test_paths_are_real_and_shortest_on_random_graphs(source, seed):
    made = random_wiki(seed)
    write(source, made)
    project, reference = source.project(), Reference(made.wiki, made.themes, **made.rules)
    project.snapshot()
    workspace, paths = project.workspace(), 0
    reasons = Reasons(workspace.weights, workspace.snapshot, workspace.theme_file)
    for page_id in reference.pages:
        article = reference.resolve("", page_id)
        if isinstance(article, str):
            continue
        (number,) = workspace.snapshot.outcomes[np.array([page_id])]
        routes = [route for route in reasons.of(number) if route.theme != "Other"]
        expected = {key: float(weight) for key, weight in reference.article_weights(article).items()}
        assert {(route.theme, route.seed): route.weight for route in routes} == pytest.approx(expected)
        for route in routes:
            assert route.path[0] in reference.categories[article]
            if route.seed != "(biographies)":
                assert route.path[-1] == route.seed
                assert len(route.path) == reference.distances[route.seed][route.path[0]] + 1
                assert all(child in reference.children[parent] for child, parent in itertools.pairwise(route.path))
                paths += 1
    assert paths > 10
