"""From the titles that a user gives to the pages that they mean."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.errors import UsageError
from wiki_attention.base.near import near_matches
from wiki_attention.counts.days import Source
from wiki_attention.counts.pages.page_counts import PageCounts, StoredCounts
from wiki_attention.counts.pages.rows import assumed_namespaces
from wiki_attention.formats.pasted import parse_page
from wiki_attention.store.pasted_pages import find_pages
from wiki_attention.store.snapshot import MAIN_PAGE, NOT_ARTICLE, UNRESOLVED, Snapshot
from wiki_attention.workspace import Workspace

FAULTS = {
    "unknown": "not in the snapshot",
    "not_article": "outside the article namespace",
    "broken_redirect": "a redirect that leads to no page",
    "other_wiki": "on another wiki",
}
NO_PAGE = -1

_MAX_SUGGESTED = 100
_MAX_NAMED = 10


@dataclass(frozen=True)
class Selection:
    """The pages that requested titles mean, an item for each title. One with a fault has no page, and NO_PAGE."""

    titles: list[str]  # As the wiki spells them.
    faults: list[str | None]  # Keys of FAULTS.
    pages: list[str | None]  # The titles that redirects lead to.
    page_ids: Array  # Theirs; 0 if not known.
    wikidata: Array
    page_numbers: Array  # In `counts`. Titles that mean the same page share one.
    counts: PageCounts

    def take(self, kept: list[int]) -> "Selection":
        """Keep some of the titles, and only their pages."""
        numbers = self.page_numbers[kept]
        distinct = np.unique(numbers[numbers != NO_PAGE])
        return Selection(
            [self.titles[row] for row in kept],
            [self.faults[row] for row in kept],
            [self.pages[row] for row in kept],
            self.page_ids[kept],
            self.wikidata[kept],
            np.where(numbers == NO_PAGE, NO_PAGE, np.searchsorted(distinct, numbers)),
            self.counts.take(distinct),
        )

    def by_title(self, by_page: Array) -> Array:
        """Turn rows by page into rows by requested title. Those without a page get zeros."""
        result, found = np.zeros((len(self.titles), *by_page.shape[1:]), by_page.dtype), self.page_numbers != NO_PAGE
        result[found] = by_page[self.page_numbers[found]]
        return result


def look_up(workspace: Workspace, texts: Sequence[str]) -> Selection:
    """Find the pages that titles, in any spelling that the wiki would take, or URLs mean."""
    if workspace.snapshots.current() is None:
        return _by_title(workspace, texts)

    snapshot, project = workspace.snapshot, workspace.config.project
    cleaned, own_ids, outcomes, other_wikis, is_by_id = find_pages(snapshot, project, texts)
    foreign = np.array([wiki is not None for wiki in other_wikis], np.bool_)
    if is_by_id.any():  # Only an id can name a page, such as a talk page, whose title the snapshot does not keep.
        titled = np.isin(own_ids, numbers(snapshot.other_titles["page_id"]))
        own_ids[is_by_id & (outcomes == NOT_ARTICLE) & ~titled] = 0
    page_ids = _follow_redirects(snapshot, own_ids)
    faults = np.select(
        [foreign, (page_ids != 0) | (outcomes == MAIN_PAGE), own_ids != 0, outcomes == NOT_ARTICLE],
        ["other_wiki", "", "broken_redirect", "not_article"],
        "unknown",
    )
    found = faults == ""
    page_ids[~found], outcomes[~found] = 0, UNRESOLVED
    distinct, inverse = np.unique(page_ids[found], return_inverse=True)
    page_numbers = np.full(len(texts), NO_PAGE)
    page_numbers[found] = inverse
    articles = snapshot.articles.take(pa.array(outcomes, mask=outcomes < 0))
    pages = _page_titles(snapshot, articles["title"].to_pylist(), page_ids, outcomes)
    titles = snapshot.namespaces.canonical(cleaned).to_pylist()
    for row in np.flatnonzero(is_by_id):
        titles[row] = pages[row] or titles[row]
    return Selection(
        titles,
        [fault or None for fault in faults.tolist()],
        pages,
        page_ids,
        numbers(articles["wikidata"].fill_null(0)),
        page_numbers,
        StoredCounts(workspace, distinct),
    )


def _by_title(workspace: Workspace, texts: Sequence[str]) -> Selection:
    """Take each title for a page of its own, in a store without a snapshot."""
    project = workspace.config.project
    pasted = [parse_page(text, project) for text in texts]
    for text, page in zip(texts, pasted, strict=True):
        if page.page_id and not page.other_wiki:
            raise UsageError(f"{text} names a page by its id, which needs a snapshot; give its title")
    foreign = np.array([page.other_wiki is not None for page in pasted], np.bool_)
    cleaned = pa.array([page.title for page in pasted], pa.string())
    titles = assumed_namespaces(workspace).capitalise(cleaned)
    pages = pc.if_else(foreign, None, titles)
    encoded, unknown = pages.dictionary_encode(), np.zeros(len(titles), np.int64)
    return Selection(
        titles.to_pylist(),
        ["other_wiki" if is_foreign else None for is_foreign in foreign],
        pages.to_pylist(),
        unknown,
        unknown,
        numbers(encoded.indices.fill_null(NO_PAGE)),
        StoredCounts(workspace, encoded.dictionary),
    )


def _follow_redirects(snapshot: Snapshot, page_ids: Array) -> Array:
    sources, targets = (numbers(snapshot.redirects[name]) for name in ("page_id", "target_id"))
    if not len(sources):
        return page_ids.copy()
    rows = np.searchsorted(sources, page_ids.astype(sources.dtype)).clip(max=len(sources) - 1)
    return np.where(sources[rows] == page_ids, targets[rows], page_ids)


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


def suggestions(workspace: Workspace, selection: Selection) -> dict[str, str]:
    """Suggest the nearest article for unknown titles. It takes a pass over all titles, so only the first get one."""
    unknown = [title for title, fault in zip(selection.titles, selection.faults, strict=True) if fault == "unknown"]
    wanted = list(dict.fromkeys(filter(None, unknown)))[:_MAX_SUGGESTED]
    matches = near_matches(wanted, workspace.snapshot.articles["title"], 1) if wanted else []
    return {title: near[0] for title, near in zip(wanted, matches, strict=True) if near}


def report_selection(source: Source, selection: Selection, suggested: dict[str, str]) -> None:
    """Say which titles have no page, and which stand for another."""
    by_fault: dict[str, list[str]] = {fault: [] for fault in FAULTS}
    by_page: dict[int, list[str]] = {}
    redirects = []
    entries = zip(selection.titles, selection.faults, selection.pages, selection.page_numbers.tolist(), strict=True)
    for title, fault, page, number in dict.fromkeys(entries):
        if fault:
            by_fault[fault].append(f"{title} (did you mean {suggested[title]}?)" if title in suggested else title)
            continue
        by_page.setdefault(number, []).append(title)
        if page != title:
            redirects.append(f"{title} -> {page or 'a page outside the article namespace'}")
    reporter, faults = source.reporter, FAULTS
    if not isinstance(source, Workspace):
        faults = FAULTS | {"unknown": f"no page of {source.project}", "other_wiki": "on another wiki (see --project)"}
    for fault, titles in by_fault.items():
        if titles:
            reporter.warn(f"{faults[fault]}: {some_of(titles)}")
    if redirects:
        reporter.note(f"Redirects, given their target's views: {some_of(redirects)}")
    if same := [" = ".join(titles) for titles in by_page.values() if len(titles) > 1]:
        reporter.warn(f"these are the same page, so do not add up their rows: {some_of(same)}")


def some_of(names: Sequence[str]) -> str:
    more = len(names) - _MAX_NAMED
    return "; ".join(names[:_MAX_NAMED]) + (f"; and {more:,} more" if more > 0 else "")
