"""The articles of categories, and of their subcategories to some depth, in the snapshot."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from wiki_attention.base.arrays import Array, expand_ranges, numbers, positions_among
from wiki_attention.base.errors import UsageError
from wiki_attention.base.near import near_matches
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
    snapshot, barred = workspace.snapshot, _category_numbers(workspace, excluded)
    is_talk = np.array([_holds_talk_pages(snapshot, number) for number in barred.tolist()], np.bool_)
    dropped = np.append(_articles_in(snapshot, barred[~is_talk]), _talk_articles_in(snapshot, barred[is_talk]))
    for number in _category_numbers(workspace, names).tolist():
        name, of_talk = snapshot.categories["title"][number].as_py(), _holds_talk_pages(snapshot, number)
        levels = _levels(snapshot, number, barred, through_hidden=of_talk)
        reached = np.concatenate(list(itertools.islice(levels, min(depth, len(snapshot.categories)) + 1)))
        articles = _talk_articles_in(snapshot, reached) if of_talk else _articles_in(snapshot, reached)
        if not snapshot.has_talk_pages:
            if not len(articles):
                raise UsageError(f"the category {name} has no articles to a depth of {depth}. If it {_TOO_OLD}")
            workspace.reporter.note(f"If {name} {_TOO_OLD}")  # Its few articles may be misfiled ones.
        titles = snapshot.articles["title"].take(np.setdiff1d(articles, dropped)).to_pylist()
        yield CategoryArticles(name, titles, len(next(levels, ())), of_talk)


def _category_numbers(workspace: Workspace, names: Sequence[str]) -> Array:
    snapshot = workspace.snapshot
    titles = parse_categories(names, workspace.config.project, snapshot.namespaces)
    found = snapshot.find_categories(titles)
    for title, number in zip(titles, found, strict=True):
        if number == NOT_FOUND:
            near = " or ".join(near_matches([title], snapshot.categories["title"])[0])
            raise UsageError(f"the snapshot has no category {title}" + (f"; did you mean {near}?" if near else ""))
    return found.astype(np.int64)


def _levels(snapshot: Snapshot, start: int, barred: Array, *, through_hidden: bool) -> Iterator[Array]:
    """Yield a category, then its subcategories, then theirs and so on, each once."""
    links, is_open = snapshot.subcategories, ~snapshot.categories["hidden"].to_numpy() | through_hidden
    is_open[barred] = False
    frontier = np.array([start])
    while len(frontier):
        yield frontier
        is_open[frontier] = False
        children = links.targets[expand_ranges(links.offsets[frontier], links.offsets[frontier + 1])[0]]
        frontier = np.unique(children[is_open[children]])


def _holds_talk_pages(snapshot: Snapshot, category: int) -> bool:
    """Tell whether talk pages outnumber articles on the first level that has either, since both get misfiled."""
    offsets, members = snapshot.subcategories.offsets, numbers(snapshot.categories["members"])
    for level in _levels(snapshot, category, np.array([], np.int64), through_hidden=True):
        articles = (members[level] - (offsets[level + 1] - offsets[level])).sum()
        talk_pages = len(_talk_articles_in(snapshot, level))
        if articles or talk_pages:
            return bool(talk_pages > articles)
    return False


def _talk_articles_in(snapshot: Snapshot, categories: Array) -> Array:
    return snapshot.talk_articles.read(categories)[0] if snapshot.has_talk_pages else np.array([], np.uint32)


def _articles_in(snapshot: Snapshot, categories: Array) -> Array:
    links = snapshot.article_categories
    entries = positions_among(links.targets, categories)
    return np.searchsorted(links.offsets, entries.astype(links.offsets.dtype), "right") - 1
