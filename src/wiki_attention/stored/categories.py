"""The articles of categories, and of their subcategories to some depth, in the snapshot."""

from collections.abc import Iterator, Sequence

import numpy as np

from wiki_attention.base.arrays import Array, expand_ranges, positions_among
from wiki_attention.base.errors import UsageError
from wiki_attention.base.near import near_matches
from wiki_attention.counts.pages import CategoryArticles
from wiki_attention.formats.pasted import parse_categories
from wiki_attention.store.lookups import NOT_FOUND
from wiki_attention.store.snapshot import Snapshot
from wiki_attention.workspace import Workspace


def category_articles(
    workspace: Workspace, names: Sequence[str], depth: int, excluded: Sequence[str]
) -> Iterator[CategoryArticles]:
    """List each category's articles. The `excluded` categories are not entered, and their own articles are dropped."""
    snapshot, barred = workspace.snapshot, _category_numbers(workspace, excluded)
    for number in _category_numbers(workspace, names).tolist():
        reached, further = _descend(snapshot, number, depth, barred)
        articles = np.setdiff1d(_articles_in(snapshot, reached), _articles_in(snapshot, barred))
        titles = snapshot.articles["title"].take(articles).to_pylist()
        yield CategoryArticles(snapshot.categories["title"][number].as_py(), titles, further)


def _category_numbers(workspace: Workspace, names: Sequence[str]) -> Array:
    snapshot = workspace.snapshot
    titles = parse_categories(names, workspace.config.project, snapshot.namespaces)
    found = snapshot.find_categories(titles)
    for title, number in zip(titles, found, strict=True):
        if number == NOT_FOUND:
            near = " or ".join(near_matches([title], snapshot.categories["title"])[0])
            raise UsageError(f"the snapshot has no category {title}" + (f"; did you mean {near}?" if near else ""))
    return found.astype(np.int64)


def _descend(snapshot: Snapshot, start: int, depth: int, barred: Array) -> tuple[Array, int]:
    """Find the categories within `depth` steps, and count those one step further. Hidden ones are not entered."""
    links, is_open = snapshot.subcategories, ~snapshot.categories["hidden"].to_numpy()
    is_open[barred] = False
    levels: list[Array] = []
    frontier = np.array([start])
    while len(frontier) and len(levels) <= depth:
        levels.append(frontier)
        is_open[frontier] = False
        children = links.targets[expand_ranges(links.offsets[frontier], links.offsets[frontier + 1])[0]]
        frontier = np.unique(children[is_open[children]])
    return np.concatenate(levels), len(frontier)


def _articles_in(snapshot: Snapshot, categories: Array) -> Array:
    links = snapshot.article_categories
    entries = positions_among(links.targets, categories)
    return np.searchsorted(links.offsets, entries.astype(links.offsets.dtype), "right") - 1
