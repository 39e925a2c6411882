"""The `page` table: which pages are articles, and where every page's views end up."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, Growing, numbers
from wiki_attention.base.errors import UsageError
from wiki_attention.base.heap import release_memory
from wiki_attention.formats.namespaces import CATEGORY_NAMESPACE, Namespaces
from wiki_attention.formats.scanning import span_keys, title_keys
from wiki_attention.formats.sql_dump import SqlRows
from wiki_attention.formats.titles import clean_titles
from wiki_attention.ingest.snapshot_build.article_titles import ArticleTitles, prefixed_keys
from wiki_attention.ingest.snapshot_build.dumps import Dumps
from wiki_attention.ingest.snapshot_build.properties import MAIN_PAGE_ITEM, Properties
from wiki_attention.ingest.snapshot_build.redirects import DEAD_END, LOOP, Redirects
from wiki_attention.ingest.snapshot_build.spill import TITLES, read_spill, spill_writer, titled
from wiki_attention.store.arrow_files import arrow_writer, save_arrow
from wiki_attention.store.lookups import NOT_FOUND, IdMap, KeyIndex
from wiki_attention.store.snapshot import ABSENT, MAIN_PAGE, NOT_ARTICLE, UNRESOLVED


@dataclass
class MainPage:
    """The wiki's main page. It is known by its title or by its id, and reading the pages fills in the other."""

    title: str
    key: np.uint64 | None
    page_id: int
    is_configured: bool

    @classmethod
    def choose(cls, configured: str | None, properties: Properties, namespaces: Namespaces) -> "MainPage":
        """Take the configured page, or else the one with the main page's Wikidata id, or else `Main_Page`."""
        by_item = properties.item_pages[properties.items == MAIN_PAGE_ITEM]
        if configured is None and len(by_item):
            return cls("Main_Page", None, int(by_item[0]), False)
        title = namespaces.canonical(clean_titles([configured or "Main_Page"]))[0].as_py()
        number, bare = namespaces.split(title)
        text = np.frombuffer(bare.encode(), np.uint8)
        key = span_keys(text, np.array([0]), np.array([len(text)]), np.array([number]))[0]
        return cls(title, key, 0, configured is not None)


class Pages(NamedTuple):
    """What the later tables need from the pages."""

    article_ids: Array
    categories: pa.Table  # `page_id` and `title`.
    redirects_to_categories: pa.Table  # A redirect's `page_id`, and the `title` of its target.
    titles: ArticleTitles
    talk_ids: Array  # The page ids of the articles' talk pages.
    talk_articles: Array  # Beside them, their articles.
    counts: dict[str, int]


class _Batch(NamedTuple):
    page_ids: Array
    outcomes: Array  # Articles are yet to be numbered, and redirects to be followed.
    redirect_ids: Array
    articles: pa.RecordBatch
    other_titles: pa.RecordBatch
    outside_redirects: pa.RecordBatch  # From namespaces that hold no articles.
    categories: pa.RecordBatch
    title_keys: Array  # Of the articles, and then of the other titles.
    talk_ids: Array
    subject_keys: Array  # Of the pages that those talk pages are about.


class _TitleIndex:
    """Collects the titles that `Snapshot.resolve` finds."""

    def __init__(self) -> None:
        self._keys, self._page_ids = Growing(np.uint64), Growing(np.uint32)

    def add(self, keys: Array, *pages: pa.RecordBatch | pa.Table) -> None:
        self._keys.append(keys)
        for each in pages:
            self._page_ids.append(numbers(each["page_id"]))

    def save(self, folder: Path) -> tuple[KeyIndex, Array]:
        """Save the index, and return it with the page id of each title."""
        keys, page_ids = self._keys.finish(), self._page_ids.finish()
        if len(keys) == 0:  # A lookup needs something to miss.
            keys, page_ids = np.zeros(1, np.uint64), np.zeros(1, np.uint32)
        save_arrow(folder / "title_keys.arrow", {"key": keys, "page_id": page_ids})
        index = KeyIndex.build(keys)
        save_arrow(folder / "title_slots.arrow", {"slot": index.slots})
        return index, page_ids


def build_pages(folder: Path, dumps: Dumps, properties: Properties, namespaces: Namespaces, main: MainPage) -> Pages:
    """Read `redirect` and `page`, and save the articles, the redirects, every page's outcome and the title index."""
    redirects, outcomes, index, redirect_ids = Redirects(dumps), IdMap.empty(ABSENT), _TitleIndex(), Growing(np.uint32)
    category_batches, article_count = [], 0
    talk_ids, subject_keys = Growing(np.uint32), Growing(np.uint64)
    batches = dumps.scan(
        "page",
        lambda rows: _classify(rows, properties, redirects, namespaces, main),
        ("page_id", "page_namespace", "page_is_redirect"),
        ("page_title",),
    )
    with arrow_writer(folder / "other_titles.arrow", TITLES) as other_titles:
        with spill_writer(folder, "articles") as articles, spill_writer(folder, "outside") as outside_redirects:
            for batch in batches:
                batch.outcomes[batch.outcomes == 0] = article_count + np.arange(len(batch.articles))
                article_count += len(batch.articles)
                outcomes[batch.page_ids] = batch.outcomes
                redirect_ids.append(batch.redirect_ids)
                index.add(batch.title_keys, batch.articles, batch.other_titles)
                category_batches.append(batch.categories)
                talk_ids.append(batch.talk_ids)
                subject_keys.append(batch.subject_keys)
                articles.write_batch(batch.articles)
                other_titles.write_batch(batch.other_titles)
                outside_redirects.write_batch(batch.outside_redirects)
        if main.is_configured and not main.page_id:
            raise UsageError(f"main_page: {dumps.tables['page'].path} has no page {main.title!r}")
        counts = _follow_redirects(folder, redirects, np.sort(redirect_ids.finish()), outcomes)
        inward = _leading_to_articles(read_spill(folder, "outside"), outcomes)
        index.add(title_keys(inward["title"]), inward)
        other_titles.write_table(inward)
    save_arrow(folder / "outcome_blocks.arrow", {"block": outcomes.blocks})
    save_arrow(folder / "outcomes.arrow", {"outcome": outcomes.values})
    keys, title_ids = index.save(folder)
    # In parts, since a lookup's temporary arrays are several times the size of its result.
    ends = [outcomes[part] for part in np.array_split(title_ids, 16)]
    titles = ArticleTitles(keys, np.concatenate([*ends, np.array([NOT_FOUND], np.int32)]), namespaces)
    del outcomes, ends
    counts = {"articles": article_count, "disambiguation_pages": len(properties.disambiguation), **counts}
    categories = pa.Table.from_batches(category_batches, TITLES).combine_chunks()
    article_ids = _save_articles(folder, properties)
    subjects = keys.find(subject_keys.finish())
    talked = np.flatnonzero(titles.outcomes[subjects] >= 0)
    # The talk page of a redirect says nothing about the article that the redirect leads to.
    talked = talked[article_ids[titles.outcomes[subjects[talked]]] == title_ids[subjects[talked]]]
    talk_pages = talk_ids.finish()[talked], titles.outcomes[subjects[talked]]
    release_memory()
    return Pages(article_ids, categories, redirects.to_categories, titles, *talk_pages, counts)


def _classify(
    rows: SqlRows, properties: Properties, redirects: Redirects, namespaces: Namespaces, main: MainPage
) -> _Batch:
    page_ids, page_namespaces = rows.ids("page_id"), rows.numbers("page_namespace")
    keys = rows.keys("page_title", namespaces=page_namespaces)
    redirects.note_pages(page_ids, keys)

    def full_titles(picked: Array) -> pa.RecordBatch:
        return titled(
            page_ids[picked], namespaces.full_titles(page_namespaces[picked], rows.strings("page_title", picked))
        )

    is_main = page_ids == main.page_id if main.key is None else keys == main.key
    if is_main.any():
        page = full_titles(np.flatnonzero(is_main)).to_pylist()[-1]
        main.page_id, main.title = page["page_id"], page["title"]
    is_redirect = (rows.numbers("page_is_redirect") == 1) & ~is_main
    among_articles = np.logical_or.reduce([page_namespaces == number for number in namespaces.article_numbers])
    is_article = among_articles & ~is_redirect & ~is_main
    is_article[is_article] = ~properties.is_disambiguation(page_ids[is_article])

    article_rows, other_rows = np.flatnonzero(is_article), np.flatnonzero(among_articles & ~is_article)
    articles, others = full_titles(article_rows), full_titles(other_rows)
    if len(namespaces.article_numbers) == 1:
        indexed = keys[np.append(article_rows, other_rows)]
    else:  # The index is of titles with their prefixes.
        indexed = np.append(title_keys(articles["title"]), title_keys(others["title"]))
    category_rows = np.flatnonzero(page_namespaces == CATEGORY_NAMESPACE)
    # A talk namespace has the number after that of its subjects.
    talk_rows = np.flatnonzero(np.isin(page_namespaces - 1, namespaces.article_numbers, kind="sort"))
    return _Batch(
        page_ids.copy(),
        np.select([is_article, is_main, is_redirect], [0, MAIN_PAGE, UNRESOLVED], NOT_ARTICLE),
        page_ids[is_redirect],
        articles,
        others,
        full_titles(np.flatnonzero(is_redirect & ~among_articles)),
        titled(page_ids[category_rows], rows.strings("page_title", category_rows)),
        indexed,
        page_ids[talk_rows],
        prefixed_keys(rows, "page_title", talk_rows, page_namespaces[talk_rows] - 1, namespaces),
    )


def _leading_to_articles(redirects: pa.Table, outcomes: IdMap) -> pa.Table:
    ends = outcomes[numbers(redirects["page_id"])]
    return redirects.filter((ends >= 0) | (ends == MAIN_PAGE))


def _save_articles(folder: Path, properties: Properties) -> Array:
    """Save the articles with their Wikidata ids, and return their page ids."""
    articles = read_spill(folder, "articles")
    page_ids = numbers(articles["page_id"]).copy()  # A view could keep the titles in memory.
    save_arrow(folder / "articles.arrow", articles.append_column("wikidata", pa.array(properties.wikidata(page_ids))))
    return page_ids


def _follow_redirects(folder: Path, redirects: Redirects, page_ids: Array, outcomes: IdMap) -> dict[str, int]:
    ends = redirects.chain_ends(page_ids)
    loops, dead_ends = int(np.count_nonzero(ends == LOOP)), int(np.count_nonzero(ends == DEAD_END))
    targets = ends.clip(min=0).astype(np.uint32)
    for start in range(0, len(page_ids), 2**20):
        batch = slice(start, start + 2**20)
        outcomes[page_ids[batch]] = np.where(targets[batch] == 0, UNRESOLVED, outcomes[targets[batch]])
    save_arrow(folder / "redirects.arrow", {"page_id": page_ids, "target_id": targets})
    return {"redirects": len(page_ids), "redirect_loops": loops, "redirect_dead_ends": dead_ends}
