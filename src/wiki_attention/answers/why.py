"""Show an article's themes, and the reasons for them."""

from datetime import date
from typing import Annotated, Any

import pyarrow as pa

from wiki_attention.base.arguments import Names
from wiki_attention.base.dates import parse_range
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import ARGUMENT, Option
from wiki_attention.base.wording import some_of
from wiki_attention.counts.answer import Answer
from wiki_attention.counts.selection import FAULTS, report_selection
from wiki_attention.store.snapshot import NOT_ARTICLE
from wiki_attention.stored.wiki import StoredWiki
from wiki_attention.themes.reasons import VOTES, Reasons
from wiki_attention.themes.seeds import did_you_mean
from wiki_attention.themes.walk import UNREACHED
from wiki_attention.workspace import Workspace

Row = dict[str, Any]

_TEXT = pa.string()
_SEEDS = pa.schema(
    {"title": _TEXT, "theme": _TEXT, "seed": _TEXT, "weight": pa.float64(), "path": _TEXT, "note": _TEXT}
)
_CATEGORIES = pa.schema(
    {"title": _TEXT, "category": _TEXT, "status": _TEXT, "depth": pa.int64(), "seeds": _TEXT, "note": _TEXT}
)
_MAIN_PAGE = "the main page; the ledger counts it as main_page"
_NOT_ARTICLE = "a disambiguation page, or a redirect to another namespace; the ledger counts it as not_article"


def why(
    wiki: StoredWiki,
    titles: Annotated[Names, Option("Titles or URLs.", "TITLE...", ARGUMENT, many=True)],
    *,
    categories: Annotated[bool, Option("List every category of the article, and whether it votes.")] = False,
) -> Answer:
    """Say why articles have their themes, with a row for each seed of each. Any other title gets only a note.

    For why a page was read on a day, see `spike`.
    """
    workspace, titles = wiki.workspace, list(titles)
    selection = wiki.finder.look_up(titles)
    if len(titles) == 2 and (day := _day(titles[1])):
        hint = f'to learn why a page was read on a day, ask `wiki-attention spike "{titles[0]}" {day}`'
        if selection.faults[1]:
            raise UsageError(f"`why` explains an article's themes, and takes no date; {hint}")
        wiki.reporter.note(f"{titles[1]} is taken as a title; {hint}.")
    reasons = Reasons(workspace.weights, workspace.snapshot, workspace.theme_file)
    suggested = wiki.finder.suggestions(selection)
    notes = [
        fault and FAULTS[fault] + did_you_mean([suggested[title]] if title in suggested else [])
        for title, fault in zip(selection.titles, selection.faults, strict=True)
    ]
    if set(selection.faults) <= {"unknown"}:
        unknown = [f"{title!r} is {note}" for title, note in zip(selection.titles, notes, strict=True)]
        raise UsageError(some_of(unknown) or "name at least one title")
    report_selection(wiki.reporter, selection.take([row for row, note in enumerate(notes) if note]), suggested, FAULTS)

    rows: list[Row] = []
    outcomes = workspace.snapshot.outcomes[selection.page_ids].tolist()
    for title, page, note, outcome in zip(selection.titles, selection.pages, notes, outcomes, strict=True):
        if outcome < 0:
            rows.append({"title": title, "note": note or (_NOT_ARTICLE if outcome == NOT_ARTICLE else _MAIN_PAGE)})
            continue
        detour = None if page == title else f"redirected from {title}"
        for row in _category_rows(workspace, reasons, outcome) if categories else _seed_rows(reasons, outcome):
            rows.append(row | {"title": page, "note": "; ".join(filter(None, [detour, row.get("note")])) or None})
    return Answer(pa.Table.from_pylist(rows, _CATEGORIES if categories else _SEEDS), about="themes")


def _day(text: str) -> date | None:
    """Read a text as one day. Years and months are not taken, since they are also the titles of articles."""
    try:
        first, last = parse_range(text, text)
    except UsageError:
        return None
    return first if first == last else None


def _seed_rows(reasons: Reasons, article: int) -> list[Row]:
    # No title can hold `>`, so the path can be split again.
    return [reason._asdict() | {"path": " > ".join(reversed(reason.path)) or None} for reason in reasons.of(article)]


def _category_rows(workspace: Workspace, reasons: Reasons, article: int) -> list[Row]:
    weights, titles, scores = (
        workspace.weights,
        workspace.snapshot.categories["title"],
        reasons.category_scores(article),
    )
    rows = [
        {
            "category": titles[category].as_py(),
            "status": status,
            "depth": None if weights.reach.depths[category] == UNREACHED else weights.reach.depths[category],
            "seeds": " | ".join(weights.seed_titles[seed] for seed in weights.reach.seeds[category]) or None,
            "note": f"adds {scores[category]:.2f} to the model's score of the theme" if category in scores else None,
        }
        for category, status in reasons.statuses(article).items()
    ]
    rows.sort(key=lambda row: (row["status"] != VOTES, row["status"], row["category"]))
    return rows or [{"note": "it has no category"}]
