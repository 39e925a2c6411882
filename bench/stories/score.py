"""Score stories on real data.

    python -m bench.stories.score REAL_DATA STORES [--news CONFIG]

The mirror is run into STORES and scored against `mirror_key.csv`. That key is model-labelled, without sight of any
detector's output. It has every day on which a page had 100,000 views, three times its median of the 182 days before,
and no fewer than on the ten days to each side. The weights were fitted on all its years.

CONFIG is that of a source of `news2011`, whose days may be labelled with a later year.
"""

import argparse
import logging
from pathlib import Path

import numpy as np
import pandas as pd

from bench.stories import trending
from bench.stories.measures import Score, item_scores, matched, read_key, verdicts
from wiki_attention import Project

MIRROR_KEY = Path(__file__).with_name("mirror_key.csv")


_ALL = 10**9
LARGEST = 100  # So many stories of the mirror are judged.
_COUNTS = ("right", "unknown", "no story", "second row", "two in one", "misnamed", "has a stray", "has another's page")


def found_stories(project: Project) -> pd.DataFrame:
    """Give a row for each page of each of a project's stories."""
    project.run()
    rows = project.events(_ALL, pages=True).rename(columns={"title": "name"}).dropna(subset="page")
    rows = rows.merge(project.events(_ALL)[["rank", "peak"]])
    return rows.astype(dict.fromkeys(("start", "end", "peak"), "datetime64[us]"))


def summary(peaks: pd.DataFrame, largest: int = _ALL) -> dict[str, float]:
    """Score matched peaks, and count the verdicts on the largest stories."""
    known, rows = peaks[peaks.kind != "unknown"], verdicts(peaks)
    scores = item_scores(known["rank"], known.story)
    plain, by_views = (Score(*np.average(scores, axis=0, weights=weights)) for weights in (None, known.views))
    is_story, rows = ~known.kind.isin(["bot", "calendar"]), rows.head(largest)
    return {
        "peaks": len(known),
        "found": (known["rank"][is_story] > 0).mean(),
        **_figures(plain),
        "F by views": by_views.f,
        "rows": len(rows),
        **{name: rows[name].sum() for name in _COUNTS},
    }


def score_mirror(found: pd.DataFrame) -> dict[str, dict[str, float]]:
    return {"mirror": summary(matched(read_key(MIRROR_KEY), found), LARGEST)}


def news_key(real: Path, year: int) -> pd.DataFrame:
    """Read the key of `news2011`, with its days labelled as those of a year."""
    key = read_key(real / "news2011" / "stories.csv")
    return key.assign(peak=key.peak + pd.DateOffset(years=year - key.peak.min().year))


def score_news(real: Path, found: pd.DataFrame) -> dict[str, dict[str, float]]:
    return {"news2011": summary(matched(news_key(real, found.start.min().year), found))}


def score_trending(real: Path) -> dict[str, dict[str, float]]:
    days = trending.read_days(real / "trending2009")
    alone = [trending.against_people(np.arange(len(day.titles)), people) for day, people in days]
    scores = {
        "every page alone": Score.mean(alone),
        "one person against another": Score.mean([trending.among_people(people) for _, people in days]),
    }
    scores["links and titles, cross-validated by day"] = Score.mean(trending.cross_validated(days))
    return {f"trending2009, {name}": _figures(score) for name, score in scores.items()}


def _figures(score: Score) -> dict[str, float]:
    return {"precision": score.precision, "recall": score.recall, "F": score.f}


def show(scores: dict[str, dict[str, float]]) -> None:
    """Print scores as a Markdown table."""
    columns = list(next(iter(scores.values())))
    print(f"\n| Set | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
    for name, row in scores.items():
        cells = (f"{value:.3f}" if isinstance(value, float) else str(value) for value in row.values())
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("real", type=Path, metavar="REAL_DATA")
    parser.add_argument("stores", type=Path, metavar="STORES")
    parser.add_argument("--news", type=Path, metavar="CONFIG")
    arguments = parser.parse_args()
    logging.getLogger("wiki_attention").setLevel(logging.ERROR)
    real, stores = arguments.real, arguments.stores
    scores = score_mirror(found_stories(Project(real / "mirror" / "config.yaml", stores / "mirror")))
    if arguments.news:
        scores |= score_news(real, found_stories(Project(arguments.news, stores / "news")))
    show(scores)
    show(score_trending(real))


if __name__ == "__main__":
    main()
