"""The seeds and pages behind a theme's views on a day, or the pages of a story."""

from datetime import date
from typing import Annotated, Any

import numpy as np
import pyarrow as pa

from wiki_attention.base.dates import Period, days_between, describe_days
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import ARGUMENT, Option
from wiki_attention.counts.answer import Answer, End, Start
from wiki_attention.counts.days import period_days, range_days, require_days
from wiki_attention.series.explanation import Explanation, Part, Remainder, SeedPart
from wiki_attention.series.membership import OTHER_PAGES, Members
from wiki_attention.series.theme_days import ThemeDays
from wiki_attention.statistics import bots
from wiki_attention.statistics.baselines import RULE
from wiki_attention.store.pasted_pages import find_pages
from wiki_attention.stored.wiki import StoredWiki
from wiki_attention.stories.finder import Stories, Story, stories_method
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
    name = _theme_or_none(wiki.workspace, theme)
    if story or name is None:
        days = period_days(wiki, date, start, end) if date else range_days(wiki, start, end)
        require_days(wiki, days)
        return _of_story(wiki.workspace, _find_story(wiki.workspace, theme, name, days), by, pages)
    days = period_days(wiki, date, start, end)
    explanation = Explanation(wiki.workspace, name, require_days(wiki, days), by)
    whole, references = explanation.whole, explanation.reference_days
    against = f", {whole.excess:+,.0f} against a baseline from {describe_days(references)}" if references else ""
    return Answer(
        _theme_table(explanation, seeds, pages),
        days,
        about="themes",
        method=[f"Excess views are those above a baseline, {RULE} the first day.", bots.METHOD],
        notes=[f"{name}, {describe_days(explanation.days)}: {whole.views:,.0f} views{against}."],
        warnings=[]
        if references
        else ["too few earlier days are stored to make a baseline from, so this is ranked by volume"],
        windows=[[*references, *days]],
    )


def _theme_or_none(workspace: Workspace, text: str) -> str | None:
    """Give the theme that a text names, or None if it names an article instead."""
    try:
        return workspace.weights.theme_named(text)
    except UsageError as error:
        if _article(workspace, text) < 0:
            raise UsageError(f"{error}. Nor is it an article, whose story could be explained.") from None
        return None


def _article(workspace: Workspace, text: str) -> int:
    """Give the number of the article that a text names, or a negative one."""
    return int(find_pages(workspace.snapshot, workspace.config.project, [text]).outcomes[0])


def _find_story(workspace: Workspace, text: str, theme: str | None, days: list[date]) -> Story:
    """Find the story on those days in which the named article had most excess, or else the theme's largest."""
    stories, article = Stories(ThemeDays(workspace)), _article(workspace, text)
    if article >= 0 and (found := stories.with_article(article, days[0], days[-1])):
        return found
    if theme and (largest := stories.select(1, days[0], days[-1], [theme]).stories):
        return largest[0]
    raise UsageError(f"{text} is in no story on {describe_days(days)}; `events` lists the stories")


def _of_story(workspace: Workspace, story: Story, order: str, count: int) -> Answer:
    """Give a story's leading pages and its remainder: the rows add up to the story."""
    days = days_between(story.start, story.end)
    notes = [
        f"{story.title or 'A story that no page leads'}, {describe_days(days)}: {story.views:,.0f} views, "
        f"{story.excess:+,.0f} against baselines from the weeks before." + (f" {story.flag}." if story.flag else "")
    ]
    if not story.pages:
        notes.append(f"`explain {story.theme} {story.start}..{story.end}` ranks the pages of its theme.")
    scores = {"excess": lambda page: -page.excess, "volume": lambda page: -page.views, "fall": lambda page: page.excess}
    listed = sorted(story.pages, key=scores[order])[:count]
    weights, parts = workspace.weights, [Part(page.views, page.baseline) for page in listed]
    seeds = [weights.seed_titles[Members.among(weights, np.array([page.article])).merged().seeds[0]] for page in listed]
    rows = [
        _row(
            part,
            seed=seed,
            rank=rank,
            title=page.title,
            views=int(page.views),
            weight=1,
            page_id=page.page_id,
            flag=page.flag,
        )
        for rank, (page, part, seed) in enumerate(zip(listed, parts, seeds, strict=True), 1)
    ]
    rest = Part(story.views, story.views - story.excess).without(parts)
    table = pa.Table.from_pylist([*rows, _row(rest, title=OTHER_PAGES)], _SCHEMA)
    return Answer(table, days, about="themes", method=stories_method(), notes=notes)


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
