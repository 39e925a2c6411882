"""The seeds and pages behind a theme's views on a day, or the pages of a story."""

from datetime import date
from typing import Annotated, Any

import numpy as np
import pyarrow as pa

from wiki_attention.base.dates import Period, days_between, describe_days
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import ARGUMENT, Option
from wiki_attention.base.wording import counted
from wiki_attention.counts.answer import Answer, End, Start
from wiki_attention.counts.days import period_days, range_days, require_days
from wiki_attention.series.explanation import Explanation, Part, Remainder, SeedPart
from wiki_attention.series.membership import OTHER_PAGES, Members
from wiki_attention.statistics import bots
from wiki_attention.statistics.baselines import RULE
from wiki_attention.store.pasted_pages import find_pages
from wiki_attention.stored.wiki import StoredWiki
from wiki_attention.themes.theme_file import spelling
from wiki_attention.workspace import Workspace

OTHER_SEEDS, MEDIANS_GAP = "(other seeds)", "(baselines do not add up)"
_LEAST_GAP = 0.05  # In views. A smaller one comes from rounding the weights.


def explain(
    wiki: StoredWiki,
    theme: Annotated[str, Option("A theme, or a page of a story.", "THEME|TITLE", ARGUMENT)],
    date: Annotated[Period | None, Option("A day or a period.", flag=ARGUMENT)] = None,
    *,
    by: Annotated[str, Option("What to rank by.", choices=("excess", "fall", "volume"))] = "excess",
    seeds: Annotated[int, Option("Seeds to list. With 0, pages across the theme.", least=0)] = 5,
    pages: Annotated[int, Option("Pages for each seed. With 0, seeds only.", least=0)] = 5,
    story: Annotated[bool, Option("Explain a story even if a theme has that name.")] = False,
    start: Start = None,
    end: End = None,
) -> Answer:
    """List a theme's leading seeds and their pages, on a day or over a period. The rows add up to the theme.

    They are ranked by their excess over their own baselines, their fall below them, or their volume. A page's title
    in place of a theme gives the pages of its story on that date, or without a date of its largest story.
    """
    if not seeds and not pages:
        raise UsageError("seeds and pages cannot both be 0")
    name = _theme_or_none(wiki, theme)
    if story or name is None:
        days = period_days(wiki, date, start, end) if date else range_days(wiki, start, end)
        require_days(wiki, days)
        return _of_story(wiki, theme, name, days, by, pages)
    days = period_days(wiki, date, start, end)
    explanation = Explanation(wiki.workspace, name, require_days(wiki, days), by)
    whole, references = explanation.whole, explanation.reference_days
    against = f", {whole.excess:+,.0f} against a baseline from {describe_days(references)}" if references else ""
    notes = [f"{name}, {describe_days(explanation.days)}: {whole.views:,.0f} views{against}."]
    if theme[:1].isupper() and spelling(theme) != spelling(name) and _article(wiki.workspace, theme) >= 0:
        notes.append(f"This is the theme {name}. For the story of the article {theme}, add --story.")
    return Answer(
        _theme_table(explanation, seeds, pages),
        days,
        about="themes",
        method=[f"Excess views are those above a baseline, {RULE} the first day.", bots.METHOD],
        notes=notes,
        warnings=[]
        if references
        else ["too few earlier days are stored to make a baseline from, so this is ranked by volume"],
        windows=[[*references, *days]],
    )


def _theme_or_none(wiki: StoredWiki, text: str) -> str | None:
    """Give the theme that a text names, or None if it names an article instead."""
    try:
        return wiki.theme_named(text)
    except UsageError as error:
        if _article(wiki.workspace, text) >= 0:
            return None
        near = wiki.finder.suggestions(wiki.finder.look_up([text])).values()
        hint = "".join(f" Did you mean the article {title}?" for title in near)
        raise UsageError(f"{error}. Nor is it an article, whose story could be explained.{hint}") from None


def _article(workspace: Workspace, text: str) -> int:
    """Give the number of the article that a text names, or a negative one."""
    return int(find_pages(workspace.snapshot, workspace.config.project, [text]).outcomes[0])


def _of_story(wiki: StoredWiki, text: str, theme: str | None, days: list[date], order: str, count: int) -> Answer:
    """Explain the story on those days in which the named article had most excess, or else the theme's largest.

    The rows add up to the whole story, and the named article is always among them.
    """
    stories, article = wiki.stories(days), _article(wiki.workspace, text)
    page_ids = wiki.workspace.snapshot.articles["page_id"]
    story = stories.with_page(page_ids[article].as_py(), days[0], days[-1]) if article >= 0 else None
    if not story and theme and (largest := stories.select(1, days[0], days[-1], [theme]).stories):
        story = largest[0]
    if not story:
        raise UsageError(f"{text} is in no story on {describe_days(days)}; `events` lists the stories")
    story = stories.whole(story.number)
    days = days_between(min(story.daily_excess), story.end)
    subject = f"The story of {story.title} ({counted(len(story.pages), 'page')})" if story.title else "A broad shift"
    note = f"{subject}, {describe_days(days)}: {story.views:,.0f} views, {story.excess:+,.0f} against baselines from "
    note += "the weeks before. " + (
        "Each page counts from its own start to its own end."
        if story.pages
        else f"`explain {story.theme} {story.start}..{story.end}` ranks the pages of its theme."
    )
    scores = {"excess": lambda page: -page.excess, "volume": lambda page: -page.views, "fall": lambda page: page.excess}
    weights, rows, parts = wiki.workspace.weights, [], []
    for rank, page in enumerate(sorted(story.pages, key=scores[order]), 1):
        if rank <= count or page.article == article:
            parts.append(Part(page.views, page.baseline))
            seed = weights.seed_titles[Members.among(weights, np.array([page.article])).merged().seeds[0]]
            rows.append(_row(parts[-1], **page._asdict() | {"views": int(page.views)}, seed=seed, rank=rank, weight=1))
    rest = Part(story.views, story.views - story.excess).without(parts)
    table = pa.Table.from_pylist([*rows, _row(rest, title=OTHER_PAGES)], _STORY_SCHEMA)
    return Answer(table, days, about="themes", method=stories.method, notes=[note, *stories.notes])


def _theme_table(explanation: Explanation, seeds: int, pages: int) -> pa.Table:
    """List each seed's pages and what they leave of it, and then what the seeds leave of the theme."""

    def left(remainder: Remainder, column: str, others: str, **names: str | None) -> list[dict[str, Any]]:
        gap = [_row(remainder.gap, **names, **{column: MEDIANS_GAP})] * (abs(remainder.gap.excess) >= _LEAST_GAP)
        return [_row(remainder.others, **names, **{column: others}), *gap]

    def page_rows(seed: SeedPart | None) -> list[dict[str, Any]]:
        listed, remainder = explanation.pages(pages, seed)
        rows = [_row(**page._asdict(), rank=rank) for rank, page in enumerate(listed, 1)]
        return rows + left(remainder, "title", OTHER_PAGES, seed=seed.title if seed else None)

    if not seeds:
        return pa.Table.from_pylist(page_rows(None), _SCHEMA)
    (listed, remainder), rows = explanation.seeds(seeds), []
    for rank, seed in enumerate(listed, 1):
        rows += page_rows(seed) if pages else [_row(seed.part, seed=seed.title, rank=rank)]
    table = pa.Table.from_pylist(rows + left(remainder, "seed", OTHER_SEEDS), _SCHEMA)
    return table if pages else table.drop_columns(["title", "views", "weight", "page_id", "flag"])


def _row(part: Part, **names: Any) -> dict[str, Any]:
    numbers = {"weighted_views": part.views, "baseline": part.baseline, "excess": part.excess}
    return names | {name: None if np.isnan(value) else value for name, value in numbers.items()}


_SCHEMA = pa.schema(
    {
        "seed": pa.string(),
        "rank": pa.int64(),
        "title": pa.string(),
        **dict.fromkeys(("excess", "weighted_views", "baseline"), pa.float64()),
        "views": pa.int64(),
        "weight": pa.float64(),
        "page_id": pa.int64(),
        "flag": pa.string(),
    }
)
_STORY_SCHEMA = _SCHEMA.insert(3, pa.field("start", pa.date32())).insert(4, pa.field("end", pa.date32()))
