"""Count the requests of `--online` against the fewest that give the same rows, on a loopback server.

    python -m bench.online VIEWS.parquet [--redirects 8] [--samples 5] [--paced] [--rankings]

VIEWS.parquet has real daily views as `article, date, views`, and the redirects are made up. It asks for the views of
50 articles over five years, or for some --rankings of all articles. Only with --paced does the client keep to the
real rate limit.
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

import pandas as pd

from tests.kit.api_server import ApiServer, ApiWiki
from tests.online.test_real_rankings import FIRST, LAST, served_mirror
from wiki_attention.sources import api_pace

ARTICLES, START, END = 50, "2019-01-01", "2023-12-31"
# Each has the number of top lists that cover its days.
RANKINGS = [
    ("top", {"period": "2022-10"}, 1),
    ("top", {"period": "2022-W33"}, 7),
    ("trending", {"date": "2022-10-05"}, 30),
    ("compare", {"period": "2022-07", "later": "2022-08", "movers": True}, 2),
]


def served_wiki(views: pd.DataFrame, redirects: int, rng: random.Random) -> ApiWiki:
    wiki = ApiWiki()
    for title, rows in views.groupby("article"):
        by_day = dict(zip(pd.to_datetime(rows["date"]).dt.date, rows["views"].tolist(), strict=True))
        wiki.page(title, created=str(min(by_day)))
        for alias in (f"{title} {number}" for number in range(redirects)):
            wiki.page(alias, to=title)
            days = rng.sample([day for day in by_day if by_day[day]], 100) if rng.random() < 0.9 else []
            wiki.view(alias, dict.fromkeys(days, 1))
            by_day |= {day: by_day[day] - 1 for day in days}
        wiki.view(title, by_day)
    # It is not asked about, but shows the client which days are loaded.
    wiki.view(wiki.main_page, dict.fromkeys(pd.to_datetime(views["date"]).dt.date.unique(), 1))
    return wiki


def rankings(views: pd.DataFrame, redirects: int) -> None:
    """Set each ranking against one that knows its rows beforehand, and so counts no runner-up."""
    server, ids = ApiServer(), {title: number for number, title in enumerate(views["article"].unique(), 1)}
    server.wikis["en.wikipedia"] = wiki = served_mirror(views, ids, FIRST, LAST, redirects)
    server.top_length = len(ids) // 3  # The real lists leave much unseen too.
    wiki.page(wiki.main_page)
    wiki.view(wiki.main_page, dict.fromkeys(pd.date_range(FIRST, LAST).date, 1))
    for command, arguments, lists in RANKINGS:
        server.requests.clear()
        with tempfile.TemporaryDirectory() as folder:
            rows = getattr(server.project(Path(folder)), command)(online=True, **arguments)["title"].isin(ids).sum()
        # Each row's titles and its desktop views; the wiki's two totals, its namespaces and the list of redirects.
        fewest, made = lists + rows * (redirects + 2) + 4, len(server.requests)
        print(f"{command} {arguments}: {made} requests for the fewest {fewest} ({made / fewest:.2f}x)", flush=True)
    server.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("views", type=Path)
    parser.add_argument("--redirects", type=int, default=8, help="of each article")
    parser.add_argument("--samples", type=int, default=5)
    parser.add_argument("--paced", action="store_true")
    parser.add_argument("--rankings", action="store_true")
    options = parser.parse_args()
    seconds_each = 60 / api_pace.REQUESTS_PER_MINUTE
    if not options.paced:
        api_pace.MINUTE = 0.01
    everything = pd.read_parquet(options.views)
    if options.rankings:
        rankings(everything, options.redirects)
        return
    for seed in range(100, 100 + options.samples):
        rng = random.Random(seed)
        titles = rng.sample(sorted(set(everything["article"])), ARTICLES)
        views = everything[everything["article"].isin(titles)]
        server = ApiServer()
        server.wikis["en.wikipedia"] = wiki = served_wiki(views, options.redirects, rng)
        # One for each title, and those that list the redirects.
        fewest = len(wiki.pages) + max(1, -(-ARTICLES * options.redirects // server.reply_limit))
        with tempfile.TemporaryDirectory() as folder:
            project, figures = server.project(Path(folder)), []
            for _ in range(2):
                server.requests.clear()
                began = time.perf_counter()
                panel = project.views(titles, START, END, online=True)
                figures.append((len(server.requests), time.perf_counter() - began))
                assert panel["views"].sum() == views["views"][pd.to_datetime(views["date"]).between(START, END)].sum()
        server.stop()
        (requests, seconds), (again, again_seconds) = figures
        print(
            f"{requests} requests for the fewest {fewest} ({requests / fewest:.2f}x) in {seconds:.1f} s, where the "
            f"limit dictates {requests * seconds_each:.0f} s; again: {again} in {again_seconds:.1f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
