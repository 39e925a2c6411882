"""Score stories on counts that no number was fitted or chosen on. Do not tune on them.

    python -m bench.stories.held_out REAL_DATA FOLDER

The counts are the 1,000 most read titles of each hour from 15 February to 22 March 2012, summed by day. So a page
has no views in its quiet hours, and there are no links, redirects or devices. Some pages have real categories.

`held_out_key.csv` is model-labelled, without sight of the stories found. It has every day from 20 February on which
a title had 50,000 views, three times its median of the days before, and no fewer than on the five days to each side.
"""

import sys
from pathlib import Path

import pandas as pd

from bench.stories.measures import matched, read_key
from bench.stories.score import LARGEST, found_stories, show, summary
from tests.kit.source import SourceFolder, Wiki, row

KEY = Path(__file__).with_name("held_out_key.csv")

_FIRST, _LAST = "2012-02-15", "2012-03-22"
_WIKI_VIEWS = 200_000_000  # Given to the main page each day, so that a burst needs the size that it did then.


def write_source(real: Path, source: SourceFolder) -> None:
    hours = pd.read_parquet(real / "views" / "top1000_hourly_2012.parquet")
    hours = hours.assign(day=hours.hour.dt.floor("D"), title=hours.page.str.replace(" ", "_"))
    is_article = ~hours.title.str.contains(r"^[a-z/]|^[A-Za-z_]+:[^_]|\s")
    views = hours[is_article].pivot_table("views", "day", "title", "sum", fill_value=0)[_FIRST:_LAST]
    views["Main_Page"] = _WIKI_VIEWS
    known = pd.read_parquet(real / "articles" / "articles.parquet").dropna(subset=["title", "categories"])
    categories = dict(zip(known.title.str.replace(" ", "_"), known.categories, strict=True))
    wiki, titles = Wiki(), sorted(views, key=str.encode)
    for number, title in enumerate(titles, 1):
        wiki.page(title, id=number)
        wiki.links += [(number, name.replace(" ", "_")) for name in {"Articles", *categories.get(title, ())}]
    source.dumps(wiki)
    source.themes({"All": ["Articles"]})
    for month, days in views.groupby(views.index.strftime("%Y-%m")):
        counts = days.set_axis(days.index.day).to_dict()
        read = {title: {day: count for day, count in counts[title].items() if count} for title in titles}
        source.views(month, [row(title, wiki.ids[0, title], own) for title, own in read.items() if own])


def main() -> None:
    real, folder = map(Path, sys.argv[1:])
    source = SourceFolder(folder)
    write_source(real, source)
    found = found_stories(source.project(_FIRST, _LAST))
    key = read_key(KEY)
    alone = key.assign(rank=key.views.rank(method="first", ascending=False), name=key.title)
    show({"2012": summary(matched(key, found), LARGEST), "2012, every page alone": summary(alone, LARGEST)})


if __name__ == "__main__":
    main()
