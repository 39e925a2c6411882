"""Public extracts of real category graphs, and sources for the pipeline made of them."""

import bz2
import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pyarrow.parquet as pq

from wiki_attention.demo.writers.server import PROJECT, WIKI, ServerFolder
from wiki_attention.demo.writers.sql import Row, write_table

_CATEGORY = 14
_DAY, _DUMP_DATE = date(2012, 3, 1), date(2026, 1, 1)
_OTHER_NAMESPACE = re.compile(r"(Template|Draft|Book|User|Portal|Wikipedia|File|Module)(_talk)?:")


@dataclass(frozen=True)
class Graph:
    parents: set[tuple[str, str]]  # Pairs of a category and its parent.
    articles: dict[str, list[str]]  # With their categories.

    @property
    def with_members(self) -> set[str]:
        return {parent for _, parent in self.parents}.union(*self.articles.values())

    @property
    def categories(self) -> set[str]:
        return self.with_members | {child for child, _ in self.parents}


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8").replace(" ", "_").splitlines()


def _pairs(*paths: Path) -> set[tuple[str, str]]:
    return {(line.partition("\t")[0], line.partition("\t")[2]) for path in paths for line in _lines(path)[1:]}


def simple_english(real: Path) -> Graph:
    folder, articles = real / "graphs" / "simplewiki_2026", defaultdict(list)
    for title, category in sorted(_pairs(folder / "physics_10k" / "article_category.tsv")):
        articles[title].append(category)
    return Graph(_pairs(*folder.glob("*/category_parent.tsv")), dict(articles))


def english_india(real: Path) -> Graph:
    folder = real / "graphs" / "enwiki_india_2021"
    ids, titles, memberships = (
        json.loads((folder / f"{name}.json").read_bytes()) for name in ("category2id", "id2article", "article_cat_map")
    )
    names = {number: name.removeprefix("Category:").replace(" ", "_") for name, number in ids.items()}
    parents = set()
    for line in _lines(folder / "categories_parents.txt"):
        child, listed = re.split(r":(?!_)", line, maxsplit=1)  # A colon in a title has a space after it.
        parents |= {(child, parent) for parent in listed.split("\t") if parent}
    for line in _lines(folder / "al_subcat_tree.txt"):
        parent, *children = filter(None, re.split("[:,]", line))
        parents |= {(names[child], names[parent]) for child in children if child in names and parent in names}
    articles = {titles[page].replace(" ", "_"): sorted({names[c] for c in own}) for page, own in memberships.items()}
    return Graph(parents, {title: own for title, own in articles.items() if not _OTHER_NAMESPACE.match(title)})


def views_of_2012(real: Path) -> Counter[str]:
    """English Wikipedia's hourly top 1,000, summed over 39 days."""
    table = pq.read_table(real / "views" / "top1000_hourly_2012.parquet")
    views: Counter[str] = Counter()
    for title, count in table.group_by("page").aggregate([("views", "sum")]).to_pandas().itertuples(index=False):
        views[title.replace(" ", "_")] += count
    return views


def write_source(folder: Path, graph: Graph, views: Counter[str]) -> Path:
    """The graph as SQL dumps, and the views as those of one day. Gives the config."""
    server = ServerFolder(folder, _DUMP_DATE)
    pages = [(0, title) for title in graph.articles] + [(_CATEGORY, title) for title in sorted(graph.categories)]
    ids = {page: number for number, page in enumerate(pages, 1)}
    links = [((0, title), name) for title, own in graph.articles.items() for name in own]
    links += [((_CATEGORY, child), parent) for child, parent in sorted(graph.parents)]
    tables: dict[str, list[Row]] = {
        "page": [(number, *page, 0, 0, 0.5, "", None, 1, 1, "wikitext", None) for page, number in ids.items()],
        "categorylinks": [(ids[page], "", "", "", "page", 1, ids[_CATEGORY, name]) for page, name in links],
        "linktarget": [(number, *page) for page, number in ids.items() if page[0] == _CATEGORY],
        "redirect": [],
        "page_props": [],
        "pagelinks": [(1, 0, len(pages))],  # An empty table is taken for damaged. This link is to a category.
    }
    for name, rows in tables.items():
        write_table(server.table(name), name, WIKI, _DUMP_DATE, rows)
    server.finish_dump()
    viewed = sorted(title for title in graph.articles if views[title])
    lines = [f"{PROJECT} {title} {ids[0, title]} desktop {views[title]} A{views[title]}\n" for title in viewed]
    server.daily_views(_DAY).write_bytes(bz2.compress("".join(lines).encode()))
    return server.write_config(_DAY, _DAY)
