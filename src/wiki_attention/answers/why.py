"""Why a page counts for its themes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from wiki_attention.base.errors import UsageError
from wiki_attention.counts.pages.selection import FAULTS, look_up, report_selection, some_of, suggestions
from wiki_attention.store.snapshot import NOT_ARTICLE
from wiki_attention.themes.categories import Kind, did_you_mean
from wiki_attention.themes.labels import resolve_pages
from wiki_attention.themes.routes import Route, routes, voting_categories
from wiki_attention.themes.theme_file import OTHER
from wiki_attention.themes.walk import UNREACHED
from wiki_attention.themes.weights import BIOGRAPHIES, EXCLUDED
from wiki_attention.workspace import Workspace

Row = dict[str, Any]

_TEXT = pa.string()
_ROUTES = pa.schema(
    {"title": _TEXT, "theme": _TEXT, "seed": _TEXT, "weight": pa.float64(), "path": _TEXT, "note": _TEXT}
)
_CATEGORIES = pa.schema(
    {"title": _TEXT, "category": _TEXT, "status": _TEXT, "depth": pa.int64(), "seeds": _TEXT, "note": _TEXT}
)
_MAIN_PAGE = "the main page; the ledger counts it as main_page"
_NOT_ARTICLE = "a disambiguation page, or a redirect to another namespace; the ledger counts it as not_article"
_SILENCED = {Kind.HIDDEN: "hidden", Kind.BLOCKED: "blocked"}


def page_routes(workspace: Workspace, page_id: int) -> list[Route]:
    """A redirect gives its target's. There are none for a page that leads to no article."""
    outcome = int(workspace.snapshot.outcomes[np.array([page_id])][0])
    return routes(workspace.weights, workspace.snapshot, outcome) if outcome >= 0 else []


def why(workspace: Workspace, titles: Sequence[str], *, categories: bool = False) -> pa.Table:
    """A row for each seed of each article, or for each of its categories. Any other title gets a row with a note."""
    explainer, selection = _Explainer(workspace), look_up(workspace, titles)
    suggested = suggestions(workspace, selection)
    notes = [
        fault and FAULTS[fault] + did_you_mean([suggested[title]] if title in suggested else [])
        for title, fault in zip(selection.titles, selection.faults, strict=True)
    ]
    if set(selection.faults) <= {"unknown"}:
        unknown = [f"{title!r} is {note}" for title, note in zip(selection.titles, notes, strict=True)]
        raise UsageError(some_of(unknown) or "name at least one title")
    report_selection(workspace, selection.take([row for row, note in enumerate(notes) if note]), suggested)

    rows: list[Row] = []
    outcomes = workspace.snapshot.outcomes[selection.page_ids].tolist()
    for title, page, note, outcome in zip(selection.titles, selection.pages, notes, outcomes, strict=True):
        if outcome < 0:
            rows.append({"title": title, "note": note or (_NOT_ARTICLE if outcome == NOT_ARTICLE else _MAIN_PAGE)})
            continue
        detour = None if page == title else f"redirected from {title}"
        for row in explainer.categories(outcome) if categories else explainer.routes(outcome):
            rows.append(row | {"title": page, "note": "; ".join(filter(None, [detour, row.get("note")])) or None})
    return pa.Table.from_pylist(rows, _CATEGORIES if categories else _ROUTES)


class _Explainer:
    def __init__(self, workspace: Workspace) -> None:
        self._weights, self._snapshot, self._file = workspace.weights, workspace.snapshot, workspace.theme_file

    def routes(self, article: int) -> Iterator[Row]:
        for route in routes(self._weights, self._snapshot, article):
            # No title can hold `>`, so the path can be split again.
            path = " > ".join(reversed(route.path)) or None
            yield route._asdict() | {"path": path, "note": self._note(article, route)}

    def categories(self, article: int) -> list[Row]:
        weights, titles = self._weights, self._snapshot.categories["title"]
        rows = [
            {
                "category": titles[category].as_py(),
                "status": status,
                "depth": None if weights.reach.depths[category] == UNREACHED else weights.reach.depths[category],
                "seeds": " | ".join(weights.seed_titles[seed] for seed in weights.reach.seeds[category]) or None,
            }
            for category, status in self._statuses(article).items()
        ]
        rows.sort(key=lambda row: (row["status"] != "votes", row["status"], row["category"]))
        return rows or [{"note": "it has no category"}]

    def _statuses(self, article: int) -> dict[int, str]:
        weights = self._weights
        heard = voting_categories(weights, self._snapshot, article)

        def status(category: int) -> str:
            if category in heard:
                return "votes"
            if weights.kinds[category] == Kind.BIOGRAPHY:
                return "biography marker"
            reached = weights.reach.depths[category] != UNREACHED
            return _SILENCED.get(weights.kinds[category], "overruled" if reached else "not reached")

        return {category: status(category) for category in self._snapshot.article_categories[article].tolist()}

    def _note(self, article: int, route: Route) -> str | None:
        if route.theme == EXCLUDED:
            reasons = self._file.rules.exclude
            listed = np.flatnonzero(resolve_pages(self._snapshot, list(reasons)) == article)
            return f"excluded by {self._file.path.name}: {list(reasons.values())[listed[0]]}".removesuffix(": ")
        if self._file.table and self._weights.is_listed[article]:
            return f"listed in {self._file.table.name}"
        if route.theme == OTHER:
            counts = sorted(Counter(self._statuses(article).values()).items())
            causes = ", ".join(f"{count} {status}" for status, count in counts)
            return f"none of its categories votes: {causes}" if counts else "it has no category"
        if route.seed == BIOGRAPHIES:
            always = self._file.rules.biographies == "always"
            return "a biography, and all go to this theme" if always else "a biography with no topical category"
        more = len(route.categories) - 1
        return f"and {more} more of its categories" if more else None
