"""Real hourly counts of 2012 and the real Simple English category graph, from files to the dashboard."""

import csv
from collections import Counter, defaultdict
from datetime import date, timedelta
from urllib.parse import quote

import pyarrow.parquet as pq
import pytest

from tests.dashboard.browser import Reader, chromium, live
from tests.kit import read_csv
from tests.kit.source import Wiki
from tests.older_tools.hourly import plain_title, put

THEMES = {"Science": ["Science"], "People": ["People"], "Places": ["Geography"], "Culture": ["Everyday_life"]}


def pairs(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]


def simple_english(folder):
    memberships = pairs(folder / "physics_10k/article_category.tsv")
    edges = [pair for path in sorted(folder.glob("*/category_parent.tsv")) for pair in pairs(path)]
    links = dict.fromkeys([*(((0, a), b) for a, b in memberships), *(((14, a), b) for a, b in edges)])
    pages = dict.fromkeys(page for child, parent in links for page in (child, (14, parent)))
    ids = {page: number for number, page in enumerate(pages, 1)}
    return Wiki(ids, [(ids[child], parent) for child, parent in links])


@pytest.mark.slow
def test_the_top_1000_reach_the_dashboard(real, source):
    wiki = simple_english(real / "graphs/simplewiki_2026")
    source.dumps(wiki)
    source.themes(THEMES)
    lines, views = defaultdict(list), defaultdict(Counter)
    columns = pq.read_table(real / "views/top1000_hourly_2012.parquet").to_pydict()
    logged = {page: quote(page.replace(" ", "_")) for page in set(columns["page"])}
    titles = {page: plain_title(spelling) for page, spelling in logged.items()}
    for hour, page, count in zip(*columns.values(), strict=True):
        lines[hour].append(f"en {logged[page]} {count} 0")
        views[(hour - timedelta(hours=1)).date()][titles[page]] += count
    for hour, of_hour in lines.items():
        put(source.home / "files", f"{hour:%Y%m%d-%H}0000", *sorted(of_hour))

    project = source.project("2012-02-14", "2012-03-23")
    project.snapshot()
    project.ingest(files=source.home / "files")
    project.export()
    ledger = {date.fromisoformat(row["date"]): row for row in read_csv(source.processed / "ledger.csv") if row["total"]}
    assert len(ledger) > 25
    for day, row in ledger.items():
        in_graph = sum(count for title, count in views[day].items() if (0, title) in wiki.ids and title != "Main_Page")
        assert (int(row["total"]), int(row["themed"]) + int(row["other"])) == (views[day].total(), in_graph)
        assert int(row["themed"]) > 0

    with chromium() as browser, live(project) as address:
        reader = Reader(browser.new_page(), address).open()
        assert all(theme in reader["#overview"].inner_text() for theme in THEMES)
        assert reader.complaints == []
