"""The articles of categories, and of their subcategories to some depth, in the snapshot."""

from collections.abc import Iterator, Sequence

import numpy as np

from wiki_attention.base.arrays import Array, expand_ranges, numbers, positions_among
from wiki_attention.base.errors import UsageError
from wiki_attention.base.near import near_matches
from wiki_attention.counts.categories import holds_talk_pages, reach
from wiki_attention.counts.pages import CategoryArticles
from wiki_attention.formats.pasted import parse_categories
from wiki_attention.store.lookups import NOT_FOUND
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.workspace import Workspace

_TOO_OLD = (
    "holds talk pages, as a WikiProject's category does, this snapshot is too old to know them: "
    "`wiki-attention snapshot --refresh` makes one that does."
)


def category_articles(
    workspace: Workspace, names: Sequence[str], depth: int, excluded: Sequence[str]
) -> Iterator[CategoryArticles]:
    """List each category's articles. The `excluded` categories are not entered, and their own articles are dropped.

    A category of talk pages, such as a WikiProject's, stands for their articles.
    """
    snapshot, barred = workspace.snapshot, _category_numbers(workspace, excluded).tolist()
    graph = _Graph(snapshot)
    talk = [number for number in barred if holds_talk_pages(graph, number)]
    dropped = np.append(graph.articles(talk, True), graph.articles(sorted(set(barred) - set(talk)), False))
    for number in _category_numbers(workspace, names).tolist():
        reached, further, of_talk = reach(graph, number, depth, barred)
        name, articles = snapshot.categories["title"][number].as_py(), graph.articles(reached, of_talk)
        if not snapshot.has_talk_pages:
            if not len(articles):
                raise UsageError(f"the category {name} has no articles to a depth of {depth}. If it {_TOO_OLD}")
            workspace.reporter.note(f"If {name} {_TOO_OLD}")  # Its few articles may be misfiled ones.
        titles = snapshot.articles["title"].take(np.setdiff1d(articles, dropped)).to_pylist()
        yield CategoryArticles(name, titles, further, of_talk)


def _category_numbers(workspace: Workspace, names: Sequence[str]) -> Array:
    snapshot = workspace.snapshot
    titles = parse_categories(names, workspace.config.project, snapshot.namespaces)
    found = snapshot.find_categories(titles)
    for title, number in zip(titles, found, strict=True):
        if number == NOT_FOUND:
            near = " or ".join(near_matches([title], snapshot.categories["title"])[0])
            raise UsageError(f"the snapshot has no category {title}" + (f"; did you mean {near}?" if near else ""))
    return found.astype(np.int64)


class _Graph:
    """The snapshot's `CategoryGraph`."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._links = snapshot, snapshot.subcategories
        self._is_hidden = snapshot.categories["hidden"].to_numpy()

    def subcategories(self, categories: Sequence[int]) -> list[int]:
        rows, offsets = np.array(categories), self._links.offsets
        return list(self._links.targets[expand_ranges(offsets[rows], offsets[rows + 1])[0]].tolist())

    def visible(self, categories: list[int]) -> list[int]:
        return [number for number in categories if not self._is_hidden[number]]

    def count_members(self, categories: Sequence[int], of_talk_pages: bool) -> int:
        if of_talk_pages:
            return len(self.articles(categories, of_talk_pages))
        members = numbers(self._snapshot.categories["members"])[list(categories)]
        return int(members.sum()) - len(self.subcategories(categories))

    def articles(self, categories: Sequence[int], of_talk_pages: bool) -> Array:
        """Give the articles in some categories, or those whose talk pages are."""
        snapshot, rows = self._snapshot, np.array(categories, np.int64)
        if not of_talk_pages:
            return _articles_in(snapshot, rows)
        return snapshot.talk_articles.read(rows)[0] if snapshot.has_talk_pages else rows[:0]


def _articles_in(snapshot: Snapshot, categories: Array) -> Array:
    links = snapshot.article_categories
    entries = positions_among(links.targets, categories)
    return np.searchsorted(links.offsets, entries.astype(links.offsets.dtype), "right") - 1
