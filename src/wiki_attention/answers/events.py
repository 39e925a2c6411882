"""Stories, largest first: pages that were read far more than usual together."""

from typing import Annotated

import pyarrow as pa

from wiki_attention.base.arguments import Names, listed
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import Option
from wiki_attention.base.wording import some_of
from wiki_attention.counts.answer import Answer, End, Rows, Start
from wiki_attention.counts.days import range_days, require_days
from wiki_attention.counts.wiki import Wiki
from wiki_attention.statistics.baselines import LEAST_DAYS
from wiki_attention.statistics.bots import verdict
from wiki_attention.store.views import DayStatus
from wiki_attention.stories.story import Story

_OTHER_TITLES = 5
_STORIES = pa.schema(
    {
        "rank": pa.int64(),
        **dict.fromkeys(("theme", "title"), pa.string()),
        **dict.fromkeys(("start", "end", "peak"), pa.date32()),
        **dict.fromkeys(("excess", "views", "ratio", "z", "title_share"), pa.float64()),
        **dict.fromkeys(("other_titles", "flag", "other_themes"), pa.string()),
        "whole_excess": pa.float64(),
    }
)
_PAGES = pa.schema(
    {
        "rank": pa.int64(),
        **dict.fromkeys(("title", "page"), pa.string()),
        **dict.fromkeys(("start", "end"), pa.date32()),
        "excess": pa.float64(),
        "flag": pa.string(),
    }
)


def events(
    wiki: Wiki,
    n: Rows = 25,
    start: Start = None,
    end: End = None,
    *,
    theme: Annotated[Names, Option("Only this theme's; repeatable.", "THEME", many=True)] = (),
    threshold: Annotated[float | None, Option("Only stories with at least this robust z.")] = None,
    bots: Annotated[bool, Option("Also list bursts of likely bot traffic.")] = False,
    pages: Annotated[bool, Option("Give a row for each page of each story, with its own days.")] = False,
) -> Answer:
    """List stories by their excess views within the range: pages that were read far more than usual together."""
    if threshold is not None and not (isinstance(threshold, int | float) and threshold > 0):
        raise UsageError(f"threshold must be a number above 0, not {threshold!r}")
    days, themes, warnings = range_days(wiki, start, end), list(map(wiki.theme_named, listed(theme))), []
    last = require_days(wiki, days)[-1]
    if len(wiki.views.with_status(DayStatus.COMPLETE, (day for day in wiki.views.days if day < last))) < LEAST_DAYS:
        warnings.append(f"a story needs {LEAST_DAYS} stored days before it; `run` with --start reads more")
    found = wiki.stories(days, threshold)
    stories, left_out = found.select(n, days[0], days[-1], themes, bots=bots)
    named = some_of([f"{title} ({first}; {verdict(flag)})" for title, first, _, flag in left_out])
    if left_out:
        warnings.append(f"flagged and left out, unless you give --bots: {named}")
    method = [
        *found.method,
        f"Stories were ranked by their excess from {days[0]} to {days[-1]}.",
        "Flagged bursts were kept." if bots else f"Flagged bursts were left out{named and ': '}{named}.",
    ]
    rows = [row for rank, story in enumerate(stories, 1) for row in (_page_rows if pages else _story_row)(rank, story)]
    table = pa.Table.from_pylist(rows, _PAGES if pages else _STORIES)
    return Answer(table, days, about="themes", method=method, notes=found.notes, warnings=warnings)


def _story_row(rank: int, story: Story) -> list[dict[str, object]]:
    others = [page.title for page in story.pages if page != story.lead and page.views]
    named = {name: getattr(story, name) for name in ("title", "theme", "flag")}
    derived = {
        "title_share": story.lead and story.lead.excess / story.excess,
        "other_titles": " | ".join(others[:_OTHER_TITLES]) or None,
        "other_themes": " | ".join(list(story.themes)[1:]) or None,
        "whole_excess": sum(story.daily_excess.values()),
    }
    return [{"rank": rank, **vars(story), **named, **derived}]


def _page_rows(rank: int, story: Story) -> list[dict[str, object]]:
    """Give a story's pages. A broad shift has one row, without a page."""
    rows = [page._asdict() | {"page": page.title, "excess": page.excess} for page in story.pages] or [vars(story)]
    return [row | {"rank": rank, "title": story.title} for row in rows]
