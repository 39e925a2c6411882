"""Fit the weights of a pair's evidence, and score stories with them.

    python -m bench.stories.fit REAL_DATA STORES NEWS_CONFIG

The arguments are those of `bench.stories.score`. The weights are a logistic regression on the pairs of bursts whose
stories the keys give. Besides the mirror and `news2011`, it takes the mirror with its years laid over each other,
which is as crowded as a whole wiki. For cross-validation, each fifth of the days is weighed by a fit on the others.
"""

import argparse
import logging
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from bench.stories.measures import matched, read_key
from bench.stories.samples import LAYER, Sample
from bench.stories.score import LARGEST, MIRROR_KEY, news_key, show, summary
from wiki_attention import Project
from wiki_attention.stories.evidence import Evidence
from wiki_attention.stories.merge import Pairs
from wiki_attention.stories.pairs import WEIGHTS, likely_pairs

_FOLDS = 5


class Trial(NamedTuple):
    sample: Sample
    share: float  # How much its true pairs count in the fit, all together.
    edges: np.ndarray  # The days on which one fold ends and the next begins.

    @property
    def folds(self) -> np.ndarray:
        return self.edges.searchsorted(self.sample.true_days(self.sample.found[1].later))


def fold_edges(sample: Sample) -> np.ndarray:
    """Cut the days into runs with about as many bursts each."""
    return np.quantile(sample.true_days(sample.found[0].bursts), np.arange(1, _FOLDS) / _FOLDS)


def labelled_pairs(trial: Trial) -> pd.DataFrame:
    """Give the evidence on the pairs whose stories are known, with `is_one`, their `fold` and their `weight`."""
    later, earlier, terms = trial.sample.found[1]
    stories = np.array([trial.sample.true_stories(bursts) for bursts in (later, earlier)])
    pairs = pd.DataFrame(terms).assign(is_one=stories[0] == stories[1], fold=trial.folds)[(stories >= 0).all(axis=0)]
    return pairs.assign(weight=trial.share / pairs.is_one.sum())


def fitted(pairs: pd.DataFrame) -> dict[str, float]:
    terms = pairs.drop(columns=["is_one", "fold", "weight"])
    model = LogisticRegression(C=10, solver="newton-cholesky").fit(terms, pairs.is_one, pairs.weight)
    return {"prior": float(model.intercept_[0]), **dict(zip(terms, model.coef_[0].tolist(), strict=True))}


def cross_validated(trial: Trial, weights: list[dict[str, float]]) -> Pairs:
    """Weigh each fold's pairs with its own weights."""
    (later, earlier, terms), folds, parts = trial.sample.found[1], trial.folds, []
    for fold, own in enumerate(weights):
        kept = folds == fold
        evidence = Evidence(later[kept], earlier[kept], {name: values[kept] for name, values in terms.items()})
        parts.append(likely_pairs([evidence], WEIGHTS | own))
    return Pairs(*map(np.concatenate, zip(*parts, strict=True)))


def mixed_rows(found: pd.DataFrame) -> int:
    """Count those of the largest stories that hold pages of two layers."""
    largest = found[found["rank"] <= LARGEST]
    return int((largest.page.str.partition(LAYER)[2].groupby(largest["rank"]).nunique() > 1).sum())


def scored(sample: Sample, pairs: Pairs) -> dict[str, float]:
    found = sample.stories(pairs)
    return summary(matched(sample.key, found), LARGEST) | {"of two layers": mixed_rows(found)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("real_data", "stores", "news_config"):
        parser.add_argument(name, type=Path, metavar=name.upper())
    real, stores, news_config = vars(parser.parse_args()).values()
    logging.getLogger("wiki_attention").setLevel(logging.ERROR)
    projects = Project(real / "mirror" / "config.yaml", stores / "mirror"), Project(news_config, stores / "news")
    for project in projects:
        project.run()
    mirror = Sample.of(projects[0], read_key(MIRROR_KEY))
    news = Sample.of(projects[1], news_key(real, projects[1].workspace().views.days[0].year))
    edges = fold_edges(mirror)
    trials = {
        "mirror": Trial(mirror, 500, edges),
        "news2011": Trial(news, 750, fold_edges(news)),
        "mirror in layers of 53 weeks": Trial(mirror.in_layers(53), 250, edges),
        "mirror in layers of 13 weeks": Trial(mirror.in_layers(13), 250, edges),
    }
    pairs = pd.concat(map(labelled_pairs, trials.values()))
    print(pd.DataFrame({"in use": WEIGHTS, "fitted": fitted(pairs)}).round(2))
    weights, scores = [fitted(pairs[pairs.fold != fold]) for fold in range(_FOLDS)], {}
    for name, trial in trials.items():
        scores[name] = scored(trial.sample, likely_pairs([trial.sample.found[1]]))
        scores[f"{name}, cross-validated"] = scored(trial.sample, cross_validated(trial, weights))
    others = {"news2011 without days under 8,000 views": news.without_days_under(8000)}
    for path in sorted((real / "links").glob("*.parquet")):
        others[f"mirror with the links of {path.stem}"] = mirror.with_links(pd.read_parquet(path))
    scores |= {name: scored(sample, likely_pairs([sample.found[1]])) for name, sample in others.items()}
    show(scores)


if __name__ == "__main__":
    main()
