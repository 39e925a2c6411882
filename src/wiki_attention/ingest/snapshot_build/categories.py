"""The `categorylinks` table, in either layout: articles' categories, and their subcategories and talk pages."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, Growing, expand_ranges, numbers, offsets_of, run_starts
from wiki_attention.base.errors import DamagedFileError
from wiki_attention.formats.namespaces import CATEGORY_NAMESPACE
from wiki_attention.formats.scanning import title_keys
from wiki_attention.formats.sql_dump import SqlRows
from wiki_attention.ingest.snapshot_build.dumps import Dumps
from wiki_attention.ingest.snapshot_build.list_writer import list_writer, shard_pairs
from wiki_attention.ingest.snapshot_build.pages import Pages
from wiki_attention.ingest.snapshot_build.properties import Properties
from wiki_attention.store.arrow_files import save_arrow
from wiki_attention.store.lookups import NOT_FOUND, IdMap, KeyIndex

# English Wikipedia files every hidden category here, which serves dumps whose page_props lack the flag.
_HIDDEN_PARENT = "Hidden_categories"
_NO_MEMBER = np.iinfo(np.int32).min
_TALK = 2**30  # Added to an article's number, it stands for the article's talk page.


class _Names:
    """Numbers categories by name. Those with a page come first; links can also name ones that have none."""

    def __init__(self, with_page: pa.ChunkedArray) -> None:
        self.titles = with_page.combine_chunks()
        self._index = KeyIndex.build(title_keys(self.titles))
        self._without_page: dict[str, int] = {}

    def look_up(self, rows: SqlRows, column: str, picked: Array) -> tuple[Array, pa.DictionaryArray]:
        """Return the known numbers, and the names that are yet to get one. Thread-safe."""
        found = self._index.find(rows.keys(column, picked))
        return found, rows.strings(column, picked[found == NOT_FOUND]).dictionary_encode()

    def complete(self, found: Array, new: pa.DictionaryArray) -> Array:
        """Number the new names from `look_up`. Call it in the dump's order, so that threads change no number."""
        if len(new):
            extra = self._without_page
            assigned = np.array([extra.setdefault(name, len(extra)) for name in new.dictionary.to_pylist()])
            found[found == NOT_FOUND] = len(self.titles) + assigned[numbers(new.indices)]
        return found

    def all_titles(self) -> pa.Array:
        return pa.concat_arrays([self.titles, pa.array(list(self._without_page), pa.string())])


class _Batch(NamedTuple):
    members: Array  # An article's number, with _TALK for its talk page; for a subcategory, -1 less its number.
    categories: Array
    new_names: pa.DictionaryArray | None
    dangling: int


def build_categories(
    folder: Path, dumps: Dumps, properties: Properties, pages: Pages, note_targets: Callable[[SqlRows], None]
) -> dict[str, int]:
    """Read `categorylinks`, save the categories and their links, and return what was counted.

    If that takes `linktarget`, its rows are also passed to `note_targets`.
    """
    names = _Names(pages.categories["title"])
    page_ids = numbers(pages.categories["page_id"])
    members = _member_numbers(pages, page_ids)
    targets = None if dumps.links_by_name() else _read_link_targets(dumps, names, note_targets)

    def pick(rows: SqlRows) -> _Batch:
        sources = rows.ids("cl_from")
        firsts = run_starts(sources)  # A page's links are adjacent, so each run is looked up once.
        numbered = np.repeat(members[sources[firsts]], np.diff(firsts, append=len(sources)))
        picked = np.flatnonzero(numbered != _NO_MEMBER)
        if targets is None:
            return _Batch(numbered[picked], *names.look_up(rows, "cl_to", picked), 0)
        found = targets.find(rows.numbers("cl_target_id")[picked])
        # Tables are dumped one after another, so a link can be newer than the list of targets.
        known = found != NOT_FOUND
        return _Batch(numbered[picked[known]], found[known], None, len(known) - int(np.count_nonzero(known)))

    run_articles, run_lengths, categories, children, parents = (Growing(np.int32) for _ in range(5))
    dangling = talk_links = 0
    columns = (("cl_from",), ("cl_to",)) if targets is None else (("cl_from", "cl_target_id"), ())
    with list_writer(folder / "talk_articles.arrow", len(pages.article_ids), dumps.threads) as add_talk:
        for batch in dumps.scan("categorylinks", pick, *columns):
            linked = names.complete(batch.categories, batch.new_names) if targets is None else batch.categories
            is_talk, is_child = batch.members >= _TALK, batch.members < 0
            is_article = ~(is_talk | is_child)
            articles = batch.members[is_article]
            firsts = run_starts(articles)
            run_articles.append(articles[firsts])
            run_lengths.append(np.diff(firsts, append=len(articles)))
            categories.append(linked[is_article])
            children.append(-1 - batch.members[is_child])
            parents.append(linked[is_child])
            talk_links += add_talk(shard_pairs(linked[is_talk], batch.members[is_talk] - _TALK))
            dangling += batch.dangling
    if dangling > len(categories) + len(parents) + talk_links:
        raise DamagedFileError(
            dumps.tables["linktarget"].path,
            "it lacks most targets of categorylinks; are they of the same run?",
        )

    titles = names.all_titles()
    in_categories, child_of, parent_of = categories.finish(), children.finish(), parents.finish()
    sizes = np.zeros(len(titles), np.int64)
    np.add.at(sizes, in_categories, 1)
    np.add.at(sizes, parent_of, 1)
    _save_article_links(folder, run_articles.finish(), run_lengths.finish(), in_categories, len(pages.article_ids))
    edges = np.sort(parent_of.astype(np.int64) << 32 | child_of)
    save_arrow(folder / "subcategories.arrow", {"category": edges.astype(np.int32)})
    offsets = offsets_of(np.bincount(parent_of, minlength=len(titles)))
    save_arrow(folder / "subcategory_offsets.arrow", {"offset": offsets})

    without_page = (0, len(titles) - len(page_ids))
    hidden = np.pad(properties.is_hidden(page_ids), without_page)
    hidden[child_of[parent_of == pc.index(titles, _HIDDEN_PARENT).as_py()]] = True
    items = np.pad(properties.wikidata(page_ids), without_page)
    save_arrow(folder / "categories.arrow", {"title": titles, "hidden": hidden, "wikidata": items, "members": sizes})
    save_arrow(folder / "category_targets.arrow", {"category": _redirect_targets(titles, members, pages)})
    return {
        "categories": int(np.count_nonzero(sizes)),
        "hidden_categories": int(np.count_nonzero(hidden)),
        "article_category_links": len(in_categories),
        "subcategory_links": len(edges),
        "talk_category_links": talk_links,
        "links_without_target": dangling,
    }


def _redirect_targets(titles: pa.Array, members: IdMap, pages: Pages) -> Array:
    """For each category, return the one at the end of its page's redirects. In a loop, that is itself."""
    own = np.arange(len(titles), dtype=np.int32)
    redirects = pages.redirects_to_categories
    sources = members[numbers(redirects["page_id"])]
    found = KeyIndex.build(title_keys(titles)).find(title_keys(redirects["title"]))
    valid = (sources < 0) & (sources != _NO_MEMBER) & (found != NOT_FOUND)
    sources, steps = -1 - sources[valid], own.copy()
    steps[sources] = found[valid]
    targets = steps.copy()
    for _ in range(32):  # Each round doubles the length of chain that is followed.
        targets[sources] = targets[targets[sources]]
    return np.where(steps[targets] == targets, targets, own)


def _member_numbers(pages: Pages, category_ids: Array) -> IdMap:
    """Number the articles, their talk pages and the categories by page id. Other pages' categories do not count."""
    members = IdMap.empty(_NO_MEMBER)
    members[pages.article_ids] = np.arange(len(pages.article_ids))
    members[pages.talk_ids] = _TALK + pages.talk_articles
    members[category_ids] = -1 - np.arange(len(category_ids))
    return members


class _LinkTargets(NamedTuple):
    ids: KeyIndex
    categories: Array

    def find(self, target_ids: Array) -> Array:
        return self.categories[self.ids.find(target_ids.view(np.uint64))]


def _read_link_targets(dumps: Dumps, names: _Names, note_targets: Callable[[SqlRows], None]) -> _LinkTargets:
    def pick(rows: SqlRows) -> tuple[Array, Array, pa.DictionaryArray]:
        note_targets(rows)
        picked = np.flatnonzero(rows.numbers("lt_namespace") == CATEGORY_NAMESPACE)
        return rows.numbers("lt_id")[picked], *names.look_up(rows, "lt_title", picked)

    ids, categories = Growing(np.uint64), Growing(np.int32)
    for target_ids, found, new in dumps.scan("linktarget", pick, ("lt_id", "lt_namespace"), ("lt_title",)):
        ids.append(target_ids)
        categories.append(names.complete(found, new))
    categories.append(np.array([NOT_FOUND]))  # What the position NOT_FOUND then gives.
    return _LinkTargets(KeyIndex.build(ids.finish()), categories.finish())


def _save_article_links(folder: Path, articles: Array, lengths: Array, categories: Array, count: int) -> None:
    """Save each article's categories. They came in runs of one article each, which real dumps have in order."""
    if np.any(articles[1:] < articles[:-1]):
        order, bounds = np.argsort(articles, kind="stable"), offsets_of(lengths)
        categories = categories[expand_ranges(bounds[order], bounds[order + 1])[0]]
    per_article = np.bincount(articles, lengths, minlength=count).astype(np.int64)
    save_arrow(folder / "article_category_offsets.arrow", {"offset": offsets_of(per_article)})
    save_arrow(folder / "article_categories.arrow", {"category": categories})
