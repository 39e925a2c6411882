"""The demo shows the default method, and its exports and page ids are consistent."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from wiki_attention.demo.script import creation_day, load_story
from wiki_attention.demo.wiki import build_wiki
from wiki_attention.publish import category_exports
from wiki_attention.themes.categories import Kind
from wiki_attention.themes.walk import WHOLE

STORY = load_story()


def test_its_themes_are_learnt_and_each_event_gets_the_theme_of_its_category(demo):
    workspace, articles = demo.workspace(), build_wiki(STORY).articles
    weights, titles = workspace.weights, workspace.snapshot.articles["title"].to_pylist()
    assert (demo.config.method, weights.method) == (None, "examples")
    for event in STORY.events:
        seeds = weights.article_seeds[titles.index(event.title.replace(" ", "_"))]
        assert {weights.seeds[seed].theme for seed in seeds} == {articles[event.title].theme}


def test_the_days_before_a_page_was_made_are_not_created(demo):
    made = {event.title: creation_day(event) for event in STORY.events} | {p.title: p.date for p in STORY.new_pages}
    for title, days in demo.views(list(made)).query("status != 'missing'").groupby("title"):
        is_before = pd.to_datetime(days["period"]).dt.date <= made[title.replace("_", " ")] - timedelta(1)
        assert ((days["status"] == "not_created") == is_before).all(), title
        assert (days["views"][~is_before] > 0).all(), title


@pytest.mark.parametrize("batch", [7, 2**18])
def test_the_category_exports_hold_the_mean_weights_of_the_articles(demo, tmp_path, monkeypatch, batch):
    monkeypatch.setattr(category_exports, "_BATCH_CATEGORIES", batch)
    workspace = demo.workspace()
    weights, snapshot = workspace.weights, workspace.snapshot
    names, themes, links = snapshot.categories["title"].to_pylist(), [*weights.themes, "Other"], weights.article_seeds
    votes = pd.DataFrame(
        [
            (names[category], themes[weights.seed_themes[seed]], weights.seed_titles[seed], weight / WHOLE)
            for article in range(len(snapshot.articles))
            for category in snapshot.article_categories[article]
            for seed, weight in zip(links[article], weights.article_weights[links.offsets[article] :], strict=False)
            if weights.kinds[category] < Kind.BLOCKED
        ],
        columns=["category", "macro", "seed", "weight"],
    )
    votes["weight"] /= votes.groupby("category")["weight"].transform("sum")
    category_exports.write_category_map(workspace, tmp_path)
    for name, keys in (("macro", ["category", "macro"]), ("macro_seed", ["category", "macro", "seed"])):
        written = pd.read_parquet(tmp_path / f"category_to_{name}.parquet").set_index(keys)
        assert written["weight"].to_dict() == pytest.approx(votes.groupby(keys)["weight"].sum().to_dict())
    depths = written["depth"]
    assert depths["Drama_films", "Culture_and_the_arts", "Films"] == 2
    assert depths.xs("(rest of the theme)", level="seed").isna().all()


def test_the_category_exports_follow_a_table_and_leave_out_excluded_articles(source, wiki):
    wiki.page("Stoat", "Otters", id=30)
    wiki.page("Mink", "Otters", id=31)
    source.dumps(wiki)
    (source.home / "table.csv").write_text("title,theme\nStoat,Culture\n")
    source.themes({"Nature": ["Animals"], "Culture": ["Films"]}, table="table.csv", exclude=["Mink"])
    project = source.project()
    project.snapshot()
    category_exports.write_category_map(project.workspace(), source.home)
    written = pd.read_parquet(source.home / category_exports.BY_THEME).query("category == 'Otters'")
    assert written.fillna(-1).to_numpy().tolist() == [["Otters", "Nature", 1, 0.5], ["Otters", "Culture", -1, 0.5]]


def test_each_event_links_to_its_pages_and_the_close_ones_link_back(demo):
    snapshot = demo.workspace().snapshot
    titles = [title.replace("_", " ") for title in snapshot.articles["title"].to_pylist()]
    for event in STORY.events:
        links = snapshot.links_among(np.array([titles.index(title) for title in (event.title, *event.related)]))
        assert links.toarray()[0, 1:].all()
        assert links.toarray()[1, 0]


def test_its_wikiproject_gives_the_migratory_birds(demo):
    by_talk, direct = (
        demo.views(category=name, start="2020-01-01", end="2020-01-01")
        for name in ("WikiProject Birds articles", "Migratory birds")
    )
    assert "Osprey" in set(by_talk["title"])
    assert by_talk.equals(direct)
