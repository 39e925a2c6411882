"""From the titles and categories that a user gives to the pages that they mean, by the snapshot."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.memory import memory_for_answer
from wiki_attention.base.near import near_matches
from wiki_attention.counts.pages import CategoryArticles
from wiki_attention.counts.selection import FAULTS, NO_PAGE, Selection
from wiki_attention.store.pasted_pages import find_pages
from wiki_attention.store.snapshot import MAIN_PAGE, NOT_ARTICLE, UNRESOLVED, Snapshot
from wiki_attention.stored.categories import category_articles
from wiki_attention.stored.folded_counts import FoldedCounts
from wiki_attention.workspace import Workspace

_MAX_SUGGESTED = 100


class StoredFinder:
    """A `PageFinder`."""

    faults = FAULTS

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def require_memory(self, pages: int, tables: int = 0) -> None:
        """Do as `Wiki.require_memory` does, and count the parts of the snapshot that looking up the pages maps."""
        articles = len(self._workspace.snapshot.articles) if self._workspace.has_snapshot else 0
        memory_for_answer(pages, articles, tables).require(self._workspace.resources)

    def look_up(self, texts: Sequence[str]) -> Selection:
        self.require_memory(len(texts))
        if self._workspace.has_snapshot:
            return _look_up(self._workspace, texts)
        from wiki_attention.stored.by_title import select_titles

        return select_titles(self._workspace, texts)

    def suggestions(self, selection: Selection) -> dict[str, str]:
        """Suggest the nearest articles. It takes a pass over all titles, so only the first unknown ones get one."""
        unknown = [title for title, fault in zip(selection.titles, selection.faults, strict=True) if fault == "unknown"]
        wanted = list(dict.fromkeys(filter(None, unknown)))[:_MAX_SUGGESTED]
        matches = near_matches(wanted, self._workspace.snapshot.articles["title"], 1) if wanted else []
        return {title: near[0] for title, near in zip(wanted, matches, strict=True) if near}

    def category_articles(
        self, names: Sequence[str], depth: int, excluded: Sequence[str]
    ) -> Iterator[CategoryArticles]:
        return category_articles(self._workspace, names, depth, excluded)


def _look_up(workspace: Workspace, texts: Sequence[str]) -> Selection:
    snapshot, project = workspace.snapshot, workspace.config.project
    cleaned, own_ids, outcomes, other_wikis, is_by_id, items = find_pages(snapshot, project, texts)
    foreign = np.array([wiki is not None for wiki in other_wikis], np.bool_)
    if is_by_id.any():  # Only an id can name a page, such as a talk page, whose title the snapshot does not keep.
        titled = pc.is_in(snapshot.other_titles["page_id"], pa.array(own_ids))
        rows = np.flatnonzero(is_by_id & (outcomes == NOT_ARTICLE))
        own_ids[rows[~np.isin(own_ids[rows], numbers(snapshot.other_titles["page_id"].filter(titled)))]] = 0
    order, page_ids = np.argsort(own_ids), np.empty_like(own_ids)
    page_ids[order] = snapshot.follow_redirects(own_ids[order])  # A search is several times quicker in order.
    faults = np.select(
        [foreign, (page_ids != 0) | (outcomes == MAIN_PAGE), own_ids != 0, outcomes == NOT_ARTICLE, items != 0],
        ["other_wiki", "", "broken_redirect", "not_article", "no_article"],
        "unknown",
    )
    found = faults == ""
    page_ids[~found], outcomes[~found] = 0, UNRESOLVED
    _, firsts, inverse = np.unique(page_ids[found], return_index=True, return_inverse=True)
    page_numbers = np.full(len(texts), NO_PAGE)
    page_numbers[found] = inverse
    articles = snapshot.articles.take(pa.array(outcomes, mask=outcomes < 0))
    pages = _page_titles(snapshot, articles["title"].to_pylist(), page_ids, outcomes)
    titles = snapshot.namespaces.canonical(cleaned).to_pylist()
    for row in np.flatnonzero(is_by_id):
        titles[row] = pages[row] or titles[row]
    rows = np.flatnonzero(found)[firsts]
    counts = FoldedCounts(workspace, page_ids[rows], outcomes[rows], pa.array(pages, pa.string()).take(rows))
    return Selection(
        titles,
        [fault or None for fault in faults.tolist()],
        pages,
        page_ids,
        numbers(articles["wikidata"].fill_null(0)),
        page_numbers,
        counts,
    )


def _page_titles(snapshot: Snapshot, titles: list[str | None], page_ids: Array, outcomes: Array) -> list[str | None]:
    """Add the main page and disambiguation pages to the titles of articles."""
    for row in np.flatnonzero(outcomes == MAIN_PAGE):
        titles[row] = snapshot.info.main_page
    if len(rows := np.flatnonzero(outcomes == NOT_ARTICLE)):
        others = snapshot.other_titles
        wanted = others.filter(pc.is_in(others["page_id"], pa.array(page_ids[rows], pa.uint32())))
        by_id = dict(zip(*wanted.to_pydict().values(), strict=True))
        for row in rows:
            titles[row] = by_id.get(page_ids[row])
    return titles
