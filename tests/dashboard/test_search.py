"""The server's index of titles."""

import pyarrow as pa

from wiki_attention.dashboard.search import TitleSearch, search_keys


def test_parts_of_titles_come_by_views_and_patterns_are_text(awkward):
    search = TitleSearch(awkward.workspace())

    def found(text):
        return [match["title"] for match in search.search(text)["matches"]]

    particles = [f"Particle_{number}" for number in range(5)]
    march = awkward.views(particles, start="2024-03-01", end="2024-03-31").groupby("title")["views"].sum()
    assert found("ticle") == march.sort_values(ascending=False).index.tolist()
    assert found("") == found(".*") == found("e\nj") == []


def test_keys_keep_the_letters_and_digits_of_any_script():
    keys = {
        "Straße_(2)": "strasse2",
        "ΟΔΌΣ": "οδοσ",
        "İstanbul": "istanbul",
        "音楽・芸術": "音楽芸術",
        "धर्म": "धर्म",
        "!!!": "",
    }
    assert search_keys(pa.array(list(keys))).to_pylist() == [f"{key}\n" for key in keys.values()]
