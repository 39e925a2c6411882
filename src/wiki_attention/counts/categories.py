"""Which categories a named one stands for, in the snapshot and online alike."""

import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

Category = TypeVar("Category", int, str)


class CategoryGraph(Protocol[Category]):
    def subcategories(self, categories: Sequence[Category]) -> Iterable[Category]: ...

    def visible(self, categories: list[Category]) -> list[Category]:
        """Drop the hidden ones."""

    def count_members(self, categories: Sequence[Category], of_talk_pages: bool) -> int:
        """Count the articles in some categories, or the talk pages of articles."""


class Reach(NamedTuple, Generic[Category]):
    categories: list[Category]
    further: int  # The categories that one more level would add.
    of_talk_pages: bool


def reach(graph: CategoryGraph[Category], start: Category, depth: int, barred: Collection[Category]) -> Reach[Category]:
    """Descend from a category, without entering the `barred` ones. Only one of talk pages leads through hidden ones."""
    of_talk_pages = holds_talk_pages(graph, start)
    levels = _levels(graph, start, barred, through_hidden=of_talk_pages)
    reached = itertools.chain.from_iterable(level for _, level in zip(range(depth + 1), levels, strict=False))
    return Reach(list(reached), len(next(levels, ())), of_talk_pages)


def holds_talk_pages(graph: CategoryGraph[Category], category: Category) -> bool:
    """Tell whether talk pages outnumber articles on the first level that has either, since both get misfiled."""
    for level in _levels(graph, category, (), through_hidden=True):
        talk_pages, articles = (graph.count_members(level, of_talk_pages) for of_talk_pages in (True, False))
        if talk_pages or articles:
            return talk_pages > articles
    return False


def _levels(
    graph: CategoryGraph[Category], start: Category, barred: Collection[Category], *, through_hidden: bool
) -> Iterator[list[Category]]:
    """Yield a category, then its subcategories, then theirs and so on, each once."""
    seen, frontier = {start, *barred}, [start]
    while frontier:
        yield frontier
        frontier = sorted(set(graph.subcategories(frontier)) - seen)
        seen.update(frontier)
        frontier = frontier if through_hidden else graph.visible(frontier)
