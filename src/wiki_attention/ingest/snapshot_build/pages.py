"""The `page` table: which pages are articles, and where every page's views end up."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, Growing, numbers
from wiki_attention.base.errors import UsageError
from wiki_attention.formats.namespaces import ARTICLE_NAMESPACE, CATEGORY_NAMESPACE, Namespaces
from wiki_attention.formats.scanning import span_keys
from wiki_attention.formats.sql_dump import SqlRows
from wiki_attention.formats.titles import canonical_titles, clean_titles
from wiki_attention.ingest.snapshot_build.dumps import Dumps
from wiki_attention.ingest.snapshot_build.properties import MAIN_PAGE_ITEM, Properties
from wiki_attention.ingest.snapshot_build.redirects import DEAD_END, LOOP, Redirects
from wiki_attention.store.arrow_files import arrow_writer, save_arrow
from wiki_attention.store.lookups import IdMap, KeyIndex
from wiki_attention.store.snapshot import ABSENT, MAIN_PAGE, NOT_ARTICLE, UNRESOLVED

_TITLES = pa.schema({"page_id": pa.uint32(), "title": pa.string()})


@dataclass
class MainPage:
    """Known by its title or by its id; reading the pages fills in the other."""

    title: str
    key: np.uint64 | None
    page_id: int
    namespace_names: dict[int, str]
    is_configured: bool

    @classmethod
    def choose(
        cls, configured: str | None, properties: Properties, namespaces: Namespaces, names: dict[int, str]
    ) -> "MainPage":
        by_item = properties.item_pages[properties.items == MAIN_PAGE_ITEM]
        if configured is None and len(by_item):
            return cls("Main_Page", None, int(by_item[0]), names, False)
        cleaned = clean_titles([configured or "Main_Page"])
        title = canonical_titles(cleaned, capitalised=namespaces.capitalised)[0].as_py()
        prefix, _, rest = title.partition(":")
        number = next((number for number, name in names.items() if name.lower() == prefix.lower()), 0)
        text = np.frombuffer((rest if number else title).encode(), np.uint8)
        key = span_keys(text, np.array([0]), np.array([len(text)]), np.array([number]))[0]
        return cls(title, key, 0, names, configured is not None)

    def spot(self, rows: SqlRows, page_ids: Array, keys: Array) -> Array:
        is_main = page_ids == self.page_id if self.key is None else keys == self.key
        for row in np.flatnonzero(is_main):
            prefix = self.namespace_names.get(int(rows.numbers("page_namespace")[row]))
            title = rows.strings("page_title", np.array([row]))[0].as_py()
            self.page_id, self.title = int(page_ids[row]), f"{prefix}:{title}" if prefix else title
        return is_main


class Pages(NamedTuple):
    """What the categories need from the pages."""

    article_ids: Array
    categories: pa.Table  # `page_id` and `title`.
    counts: dict[str, int]


class _Batch(NamedTuple):
    page_ids: Array
    outcomes: Array  # Articles are yet to be numbered, and redirects to be followed.
    redirect_ids: Array
    title_keys: Array
    title_ids: Array
    articles: pa.RecordBatch
    other_titles: pa.RecordBatch
    categories: pa.RecordBatch


def build_pages(folder: Path, dumps: Dumps, properties: Properties, main: MainPage) -> Pages:
    redirects = Redirects(dumps)
    outcomes = IdMap.empty(ABSENT)
    redirect_ids, title_keys, title_ids = Growing(np.uint32), Growing(np.uint64), Growing(np.uint32)
    article_batches, category_batches, article_count = [], [], 0
    batches = dumps.scan(
        "page",
        lambda rows: _classify(rows, properties, redirects, main),
        ("page_id", "page_namespace", "page_is_redirect"),
        ("page_title",),
    )
    with arrow_writer(folder / "other_titles.arrow", _TITLES) as other_titles:
        for batch in batches:
            batch.outcomes[batch.outcomes == 0] = article_count + np.arange(len(batch.articles))
            article_count += len(batch.articles)
            outcomes[batch.page_ids] = batch.outcomes
            redirect_ids.append(batch.redirect_ids)
            title_keys.append(batch.title_keys)
            title_ids.append(batch.title_ids)
            article_batches.append(batch.articles)
            category_batches.append(batch.categories)
            other_titles.write_batch(batch.other_titles)
    if main.is_configured and not main.page_id:
        raise UsageError(f"main_page: {dumps.tables['page'].path} has no page {main.title!r}")

    article_ids = _save_articles(folder, article_batches, properties)
    counts = _follow_redirects(folder, redirects, np.sort(redirect_ids.finish()), outcomes)
    save_arrow(folder / "outcome_blocks.arrow", {"block": outcomes.blocks})
    save_arrow(folder / "outcomes.arrow", {"outcome": outcomes.values})
    _save_title_index(folder, title_keys.finish(), title_ids.finish())
    counts = {"articles": article_count, "disambiguation_pages": len(properties.disambiguation), **counts}
    return Pages(article_ids, pa.Table.from_batches(category_batches, _TITLES), counts)


def _classify(rows: SqlRows, properties: Properties, redirects: Redirects, main: MainPage) -> _Batch:
    page_ids, namespaces = rows.ids("page_id"), rows.numbers("page_namespace")
    keys = rows.keys("page_title", namespaces=namespaces)
    redirects.note_pages(page_ids, keys)
    is_main = main.spot(rows, page_ids, keys)
    is_redirect = (rows.numbers("page_is_redirect") == 1) & ~is_main
    has_title = namespaces == ARTICLE_NAMESPACE
    is_article = has_title & ~is_redirect & ~is_main
    is_article[is_article] = ~properties.is_disambiguation(page_ids[is_article])

    def titled(chosen: Array) -> pa.RecordBatch:
        picked = np.flatnonzero(chosen)
        return pa.record_batch([page_ids[picked].astype(np.uint32), rows.strings("page_title", picked)], _TITLES)

    return _Batch(
        page_ids.copy(),
        np.select([is_article, is_main, is_redirect], [0, MAIN_PAGE, UNRESOLVED], NOT_ARTICLE),
        page_ids[is_redirect],
        keys[has_title],
        page_ids[has_title],
        titled(is_article),
        titled(has_title & ~is_article),
        titled(namespaces == CATEGORY_NAMESPACE),
    )


def _save_articles(folder: Path, batches: list[pa.RecordBatch], properties: Properties) -> Array:
    articles = pa.Table.from_batches(batches, _TITLES).combine_chunks()
    batches.clear()
    items = properties.wikidata(numbers(articles["page_id"]))
    save_arrow(folder / "articles.arrow", articles.append_column("wikidata", pa.array(items)))
    return numbers(articles["page_id"])


def _follow_redirects(folder: Path, redirects: Redirects, page_ids: Array, outcomes: IdMap) -> dict[str, int]:
    ends = redirects.chain_ends(page_ids)
    loops, dead_ends = int(np.count_nonzero(ends == LOOP)), int(np.count_nonzero(ends == DEAD_END))
    targets = ends.clip(min=0).astype(np.uint32)
    for start in range(0, len(page_ids), 2**20):
        batch = slice(start, start + 2**20)
        outcomes[page_ids[batch]] = np.where(targets[batch] == 0, UNRESOLVED, outcomes[targets[batch]])
    save_arrow(folder / "redirects.arrow", {"page_id": page_ids, "target_id": targets})
    return {"redirects": len(page_ids), "redirect_loops": loops, "redirect_dead_ends": dead_ends}


def _save_title_index(folder: Path, keys: Array, page_ids: Array) -> None:
    if len(keys) == 0:  # A lookup needs something to miss.
        keys, page_ids = np.zeros(1, np.uint64), np.zeros(1, np.uint32)
    save_arrow(folder / "title_keys.arrow", {"key": keys, "page_id": page_ids})
    save_arrow(folder / "title_slots.arrow", {"slot": KeyIndex.build(keys).slots})
