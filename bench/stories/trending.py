"""The 100 most trending pages on five days of 2009, as three people grouped them (Ahn and others, 2011).

The set has page links but no daily counts, so it scores a way of grouping pages, and not the finding of bursts.
"""

import itertools
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from bench.stories.measures import Score, b_cubed
from wiki_attention.stories.evidence import Evidence, shared_neighbours, shared_words, word_table
from wiki_attention.stories.merge import merge
from wiki_attention.stories.pairs import WEIGHTS, likely_pairs, with_shared_partners


class TrendingDay(NamedTuple):
    """What a grouping may go by."""

    day: pd.Timestamp
    titles: list[str]
    links: np.ndarray  # Whether the page of a row links to that of a column.
    rises: pd.DataFrame  # The pages' views in the 15 days up to a `date` on which they trended, and in the 15 before.


_PRIORS = np.arange(-6.5, -2.5, 0.125)


def read_days(folder: Path) -> list[tuple[TrendingDay, list[np.ndarray]]]:
    """Give each day with each person's labels. A page that someone put in several groups counts in the first."""
    groups, links, rises = (pd.read_parquet(folder / f"{name}.parquet") for name in ("groups", "links", "rises"))
    days = []
    for text, rows in groups.groupby("date"):
        labels, day = rows.groupby(["title", "annotator"]).group.first().unstack().dropna(), pd.Timestamp(text)
        linked = pd.crosstab(links.source, links.target).reindex(index=labels.index, columns=labels.index, fill_value=0)
        known = rises[rises.title.isin(labels.index) & (rises.date <= day)]
        days.append((TrendingDay(day, list(labels.index), linked.to_numpy() > 0, known), list(labels.to_numpy().T)))
    return days


def grouped(day: TrendingDay, prior: float) -> np.ndarray:
    """Group a day's pages by the product's evidence of links and of the titles' words, and by its merge.

    The prior stands in for the curves, which are taken to be of one shape.
    """
    pairs, every = np.tril_indices(len(day.titles), -1), np.ones(len(day.titles), bool)
    terms = {
        "shape": np.ones(len(pairs[0])),
        "links": shared_neighbours(sparse.csr_array(day.links * 1.0), every)[pairs],
        "words": shared_words(word_table(day.titles), every)[pairs],
    }
    rises = day.rises[day.rises.date == day.day].set_index("title").rise.reindex(day.titles)
    likely = likely_pairs([Evidence(*pairs, terms)], WEIGHTS | {"prior": prior})
    return merge(with_shared_partners(likely, len(every)), rises.fillna(rises.median()).to_numpy())


def cross_validated(days: list[tuple[TrendingDay, list[np.ndarray]]]) -> list[Score]:
    """Score each day with the prior that is best on the others."""
    tried = [[against_people(grouped(day, prior), people) for day, people in days] for prior in _PRIORS]
    return [max(tried, key=lambda scores: Score.mean(scores[:at] + scores[at + 1 :]).f)[at] for at in range(len(days))]


def against_people(found: np.ndarray, people: list[np.ndarray]) -> Score:
    return Score.mean([b_cubed(found, labels) for labels in people])


def among_people(people: list[np.ndarray]) -> Score:
    return Score.mean([b_cubed(*pair) for pair in itertools.permutations(people, 2)])
