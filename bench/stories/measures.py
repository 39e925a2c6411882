"""Measures of found stories against a key.

A key has a row for each peak of a page: `title`, `peak`, `views`, `story`, `kind`, and `lead` if the page may name
its story. Found stories have a row for each of their pages: `rank`, `name`, `start`, `end`, `peak` and `page`.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

_NO_STORIES = ("bot", "calendar")
_LEAST_MAIN_SHARE = 0.8  # A row with less of its keyed views in one story counts as two stories in one.


class Score(NamedTuple):
    precision: float
    recall: float

    @property
    def f(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall)

    @classmethod
    def mean(cls, scores: Sequence["Score"]) -> "Score":
        return cls(*np.mean(scores, axis=0).tolist())


def b_cubed(found: ArrayLike, true: ArrayLike, weights: ArrayLike | None = None) -> Score:
    """Average, over the items, the share of an item's found group that is in its true group, and the reverse."""
    return Score(*np.average(item_scores(found, true), axis=0, weights=weights).tolist())


def item_scores(found: ArrayLike, true: ArrayLike) -> np.ndarray:
    """Give each item's precision and recall."""
    found, true = (np.unique(labels, return_inverse=True)[1] for labels in (found, true))
    _, cells, counts = np.unique(found * len(true) + true, return_inverse=True, return_counts=True)
    return np.column_stack([counts[cells] / np.bincount(labels)[labels] for labels in (found, true)])


def read_key(path: Path) -> pd.DataFrame:
    """Read a key. A peak with an empty `story` is a story of its own."""
    key = pd.read_csv(path, parse_dates=["peak"], keep_default_na=False)
    return key.assign(story=key.story.where(key.story != "", key.title + " " + key.peak.astype(str)))


def matched(key: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """Give each peak of the key the `rank` and `name` of the found story that has its page on that day.

    Of several, the story that peaks nearest is taken. A peak in no story gets a negative rank of its own.
    """
    pairs = key.reset_index().merge(found, left_on="title", right_on="page", suffixes=("", "_found"))
    pairs = pairs[pairs.peak.between(pairs.start, pairs.end)]
    pairs = pairs.assign(apart=(pairs.peak - pairs.peak_found).abs()).sort_values(["apart", "rank"])
    key = key.join(pairs.drop_duplicates("index").set_index("index")[["rank", "name"]])
    return key.assign(rank=key["rank"].fillna(pd.Series(-1 - np.arange(len(key)), key.index)).astype(int))


def verdicts(peaks: pd.DataFrame) -> pd.DataFrame:
    """Judge each found story that holds a matched peak. The result is indexed by rank.

    A row is taken to be about the story of the key that has most of its views.
    """
    rows, seen = {}, set()
    leads = peaks[peaks.lead].groupby("story").title.agg(set)
    for rank, own in peaks[peaks["rank"] > 0].groupby("rank"):
        story = own.groupby("story").views.sum().idxmax()
        main, known = own[own.story == story], own[own.kind != "unknown"]
        kind = main.kind.iloc[0]
        is_story = kind != "unknown" and kind not in _NO_STORIES
        rows[rank] = {
            "name": own["name"].iloc[0],
            "story": story,
            "unknown": kind == "unknown",
            "no story": kind in _NO_STORIES,
            "second row": is_story and story in seen,
            "two in one": is_story and main.views.sum() < _LEAST_MAIN_SHARE * known.views.sum(),
            "misnamed": is_story and story not in seen and own["name"].iloc[0] not in leads.get(story, ()),
            "has a stray": is_story and len(main) < len(known),
            "has another's page": is_story and not known.title.isin(main.title).all(),
        }
        seen.add(story)
    table = pd.DataFrame.from_dict(rows, orient="index")
    return table.assign(right=~table[["unknown", "no story", "second row", "two in one", "misnamed"]].any(axis=1))
