"""Search: its words, the server's candidates, and what comes first on real titles."""

import random

import pyarrow as pa
import pytest

from tests.dashboard.awkward_wiki import LATE
from tests.dashboard.typos import missed_typos, with_typo
from tests.kit.source import SourceFolder, Wiki, row
from wiki_attention.dashboard import search, search_index
from wiki_attention.dashboard.search import TitleSearch
from wiki_attention.dashboard.search_words import search_words


def found(index, words):
    return {article["title"] for article in index.candidates("", [words])["articles"]}


def test_parts_of_titles_come_by_views(live_reader, awkward):
    particles = [f"Particle_{number}" for number in range(5)]
    march = awkward.views(particles, start="2024-03-01", end="2024-03-31").groupby("title")["views"].sum()
    wanted = [title.replace("_", " ") for title in march.sort_values(ascending=False).index]
    assert live_reader.open().matches("ticle") == wanted


def test_patterns_are_text(awkward):
    index = TitleSearch(awkward.workspace())
    assert found(index, "") == found(index, ".*") == found(index, "(?[\\") == set()


def test_little_read_articles_are_found_by_their_words_and_with_a_typo(awkward, monkeypatch):
    monkeypatch.setattr(search, "_LEADING_NAMES", 1)
    index = TitleSearch(awkward.workspace())
    assert found(index, "arrival late") == found(index, "late arival") == {LATE}
    assert found(index, "arr la") == {LATE} and found(index, "arrivals x") == found(index, "rrival te") == set()


@pytest.mark.parametrize("quickly_indexed", [0, 100])
def test_a_run_makes_the_index_of_a_large_wiki_only(tmp_path, monkeypatch, quickly_indexed):
    monkeypatch.setattr(search_index, "_QUICKLY_INDEXED", quickly_indexed)
    workspace = storms(tmp_path).workspace()
    after_run = workspace.cache.entry_folders()
    TitleSearch(workspace)
    assert (workspace.cache.entry_folders() == after_run) == (quickly_indexed == 0)


def storms(folder):
    source, wiki = SourceFolder(folder), Wiki()
    wiki.category("News")
    old = wiki.page("Old_storm", "News")
    source.dumps(wiki)
    source.views("2024-01", [row("New_storm", old + 500, {5: 900}), row("Old_storm", old, {5: 200})])
    source.themes({"News": ["News"]})
    project = source.project()
    project.run()
    return project


def test_an_article_made_since_the_snapshot_is_found(tmp_path):
    index = TitleSearch(storms(tmp_path).workspace())
    assert found(index, "storm") == {"Old_storm", "New_storm"}
    assert [each["views"] for each in index.candidates("New storm", [])["articles"]] == [900]


def test_words_keep_the_letters_and_digits_of_any_script():
    words = {
        "Straße_(2)": "strasse 2",
        "ΟΔΌΣ": "οδοσ",
        "İstanbul": "istanbul",
        "音楽・芸術": "音楽 芸術",
        "धर्म": "धर्म",
        "O'Neal’s": "oneals",
        "!!!": "",
    }
    lines = search_words(pa.array(list(words))).to_pylist()
    assert [" ".join(line.split()) for line in lines] == list(words.values())


def test_the_server_and_a_static_copy_give_the_same_matches(awkward, visit, live_address, static_address):
    chance, titles = random.Random(3), awkward.workspace().snapshot.articles["title"].to_pylist()
    texts = ["a", "seed", "about 2", "field about", "ticle", *(with_typo(title, chance) for title in titles[::4])]
    served, copied = (visit(address).open() for address in (live_address, static_address))
    assert {text: served.matches(text) for text in texts} == {text: copied.matches(text) for text in texts}


def test_real_titles_are_found_as_readers_type_them(mirror, mirror_reader):
    wanted = {
        "rusia": "Russia (a guess)",
        "canda": "Canada (a guess)",
        "itly": "Italy (a guess)",
        "lodon": "London (a guess)",
        "world cup 2022": "2022 FIFA World Cup",
        "titanic film": "Titanic (1997 film)",
        "bowie david": "David Bowie",
        "world war 2": "World War II",
    }
    chance = random.Random(7)
    titles = chance.sample(mirror.workspace().snapshot.articles["title"].to_pylist(), 200)
    reader = mirror_reader.open()
    assert {text: reader.matches(text)[0] for text in wanted} == wanted
    assert len(missed_typos(reader, titles, chance)) <= 0.05 * len(titles)
