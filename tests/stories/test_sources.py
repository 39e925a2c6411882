"""Stories that run over several months, from a store and online."""

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from tests.kit.curves import Curves


@pytest.fixture
def trial():
    """A trial is read for ten weeks, and most on the day of its verdict. A singer dies on its first day."""
    curves, rng = Curves("2023-01-01", 200), np.random.default_rng(0)
    daily = curves.news("2023-03-20", 1e5, 30) * rng.lognormal(0, 0.15, 200) * (np.arange(200) < 150)
    for title, extra in {"Actor": daily, "Actress": daily / 2, "Singer": curves.news("2023-03-20", 4e5, 1)}.items():
        curves.add(title, 2000 + extra)
    for number in range(5):
        curves.add(f"Quiet_{number}", 3000 * rng.lognormal(0, 0.05, 200))
    curves.wiki.link("Actor", "Actress")
    curves.wiki.link("Actress", "Actor")
    curves.wiki.link("Singer", "Quiet_0")
    return curves


def test_a_story_lasts_as_long_as_it_is_read(trial, source):
    project = trial.stored(source)
    pages = project.events(start="2023-05-22", end="2023-05-28", pages=True)
    views = project.views(["Actor", "Actress"], "2023-05-22", "2023-05-28").groupby("title").views.sum()
    assert pages.set_index("page").excess.to_dict() == (views - 7 * 2000).to_dict()
    assert {(f"{row.start:%F}", f"{row.end:%F}", row.title) for row in pages.itertuples()} == {
        ("2023-03-20", "2023-05-30", "Actor")
    }


def test_stories_online_are_those_of_the_store(trial, source, api):
    stored = trial.stored(source)
    api.wikis["en.wikipedia"] = trial.served()
    online, asked = api.project(source.home / "online"), {"start": "2023-03-18", "end": "2023-03-26"}
    assert list(stored.events(**asked).title) == ["Actor", "Singer"]
    for options in ({}, {"pages": True}):
        tables = stored.events(**asked, **options), online.events(**asked, **options, online=True)
        assert_frame_equal(*(table.drop(columns=["theme", "other_themes"], errors="ignore") for table in tables))
