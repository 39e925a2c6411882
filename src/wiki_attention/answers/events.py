"""Stories, largest first: pages that were read far more than usual together."""

from typing import Annotated

import pyarrow as pa

from wiki_attention.base.arguments import Names
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import Option
from wiki_attention.base.wording import some_of
from wiki_attention.counts.answer import Answer, End, Rows, Start
from wiki_attention.counts.days import range_days, require_days
from wiki_attention.series.theme_days import ThemeDays
from wiki_attention.statistics.baselines import LEAST_DAYS, THRESHOLD
from wiki_attention.stored.wiki import StoredWiki
from wiki_attention.stories.finder import Stories, Story, stories_method

_OTHER_TITLES = 5
_SCHEMA = pa.schema(
    {
        "rank": pa.int64(),
        **dict.fromkeys(("theme", "title"), pa.string()),
        **dict.fromkeys(("start", "end", "peak"), pa.date32()),
        **dict.fromkeys(("excess", "views", "ratio", "z", "title_share"), pa.float64()),
        **dict.fromkeys(("other_titles", "flag", "other_themes"), pa.string()),
    }
)


def events(
    wiki: StoredWiki,
    n: Rows = 25,
    start: Start = None,
    end: End = None,
    *,
    theme: Annotated[Names, Option("Only this theme's; repeatable.", "THEME", many=True)] = (),
    threshold: Annotated[float, Option("The robust z that a story needs.")] = THRESHOLD,
    bots: Annotated[bool, Option("Also list bursts of likely bot traffic.")] = False,
) -> Answer:
    """List the stories that overlap the range, largest first: pages that were read far more than usual together."""
    if not isinstance(threshold, int | float) or not threshold > 0:
        raise UsageError(f"threshold must be a number above 0, not {threshold!r}")
    days, themes = range_days(wiki, start, end), list(map(wiki.workspace.weights.theme_named, theme))
    require_days(wiki, days)
    theme_days, method, warnings = ThemeDays(wiki.workspace), stories_method(threshold), []
    if theme_days.complete[: (days[-1] - theme_days.days[0]).days + 1].sum() <= LEAST_DAYS:
        warnings.append(f"a story needs {LEAST_DAYS} stored days before it; `run` with --start reads more")
    stories, left_out = Stories(theme_days, threshold).select(n, days[0], days[-1], themes, bots=bots)
    named = some_of([f"{title} ({first})" for title, first, _ in left_out])
    if left_out:
        warnings.append(f"left out as likely bot traffic, which --bots lists: {named}")
    method.append("Flagged bursts were kept." if bots else f"Flagged bursts were left out{named and ': '}{named}.")
    table = pa.Table.from_pylist([_row(rank, story) for rank, story in enumerate(stories, 1)], _SCHEMA)
    return Answer(table, days, about="themes", method=method, warnings=warnings)


def _row(rank: int, story: Story) -> dict[str, object]:
    others = [page.title for page in story.pages if page.title != story.title]
    return vars(story) | {
        "rank": rank,
        "theme": story.theme,
        "title_share": story.title_share,
        "other_titles": " | ".join(others[:_OTHER_TITLES]) or None,
        "other_themes": " | ".join(list(story.themes)[1:]) or None,
    }
