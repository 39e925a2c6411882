"""The measures of stories, on cases small enough to work out."""

import pandas as pd
import pytest

from bench.stories import held_out
from bench.stories.fit import mixed_rows
from bench.stories.measures import b_cubed, matched, read_key, verdicts
from bench.stories.samples import Sample
from bench.stories.score import MIRROR_KEY, found_stories, summary
from tests.kit.curves import Curves
from tests.kit.source import Wiki, row
from wiki_attention.stories.pairs import likely_pairs

KEY = """title,peak,views,story,kind,lead
Final,2024-01-10,900,Cup,news,true
Striker,2024-01-10,500,Cup,news,false
Keeper,2024-01-10,100,Cup,news,false
Striker,2024-01-25,300,,news,true
Singer,2024-01-10,50,,news,true
Stapler,2024-01-12,200,,bot,false
Puzzle,2024-01-10,70,,unknown,false
"""


@pytest.fixture
def peaks(tmp_path):
    (tmp_path / "key.csv").write_text(KEY, encoding="utf-8")
    stories = [
        (1, "Striker", "2024-01-09", "2024-01-20", "2024-01-10", ["Striker", "Final", "Singer", "Puzzle"]),
        (2, "Stapler", "2024-01-12", "2024-01-12", "2024-01-12", ["Stapler"]),
        (3, "Keeper", "2024-01-10", "2024-01-11", "2024-01-10", ["Keeper"]),
        (4, "Keeper", "2024-01-02", "2024-01-10", "2024-01-03", ["Keeper"]),
    ]
    found = pd.DataFrame(stories, columns=["rank", "name", "start", "end", "peak", "page"]).explode("page")
    found = found.astype(dict.fromkeys(("start", "end", "peak"), "datetime64[us]"))
    return matched(read_key(tmp_path / "key.csv"), found)


def test_b_cubed_averages_over_items():
    assert b_cubed([1, 1, 1, 2], ["a", "a", "b", "b"]) == pytest.approx((2 / 3, 3 / 4))
    assert b_cubed([1, 2, 3, 4], ["a"] * 4).f == pytest.approx(0.4)


def test_a_peak_goes_to_the_story_that_has_its_page_on_that_day(peaks):
    assert peaks["rank"].clip(lower=0).tolist() == [1, 1, 3, 0, 1, 2, 1]


def test_each_kind_of_wrong_row_is_named(peaks):
    rows = verdicts(peaks).select_dtypes(bool)
    assert {rank: list(own.index[own]) for rank, own in rows.iterrows()} == {
        1: ["misnamed", "has a stray", "has another's page"],
        2: ["no story"],
        3: ["second row"],
    }


def test_unknown_peaks_are_not_scored_and_a_missed_peak_stands_alone(peaks):
    scores = summary(peaks)
    assert [scores[name] for name in ("peaks", "found", "precision", "recall")] == pytest.approx([6, 0.8, 7 / 9, 7 / 9])


@pytest.mark.parametrize("path", [MIRROR_KEY, held_out.KEY])
def test_every_story_of_a_key_has_a_page_to_name_it(path):
    key = read_key(path).query("kind == 'news'")
    assert key.groupby("story").lead.any().all() and not key.duplicated(["title", "peak"]).any()


def test_all_pages_of_a_story_are_read_though_its_row_names_six(source):
    wiki, titles = Wiki(), [f"Siege_{number}" for number in range(8)]
    ids = [wiki.page(title, "The_siege") for title in titles]
    source.dumps(wiki)
    source.themes({"Wars": ["The_siege"]})
    lines = [
        row(title, ids[at], {day: 500 + int((day >= 15) * 9e4 / (at + 1) * 0.7 ** (day - 15)) for day in range(1, 32)})
        for at, title in enumerate(titles)
    ]
    source.views("2024-01", lines)
    found = found_stories(source.project())
    assert found[found["rank"] == 1].page.tolist() == titles


def test_a_sample_gives_the_store_s_stories_and_its_layers_make_them_meet(source, tmp_path):
    curves = Curves("2024-01-01", 182)
    for title, day in (("Siege", "2024-02-14"), ("Fort", "2024-02-14"), ("Cup", "2024-05-15")):
        curves.add(title, 100 + curves.news(day, 1e5))
    project = curves.stored(source)
    (tmp_path / "key.csv").write_text(KEY.splitlines()[0] + "\nCup,2024-05-15,100100,,news,true\n", encoding="utf-8")
    sample = Sample.of(project, read_key(tmp_path / "key.csv"))
    found = sample.stories(likely_pairs([sample.found[1]]))
    pd.testing.assert_frame_equal(found, found_stories(project)[found.columns], check_dtype=False)

    layers = sample.in_layers(13)
    found = layers.stories(likely_pairs([layers.found[1]]))
    assert set(found.page) == {"Siege#0", "Fort#0", "Cup#91"} and set(found.start) == {layers.key.peak[0]}
    assert mixed_rows(found.assign(rank=1)) == 1 and mixed_rows(found.assign(rank=range(3))) == 0
