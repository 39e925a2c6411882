"""The largest stories of a range, a row for each."""

import pyarrow as pa

from wiki_attention.base.arguments import Names, at_least, listed
from wiki_attention.base.dates import DateLike
from wiki_attention.base.errors import UsageError
from wiki_attention.counts.baselines import LEAST_DAYS
from wiki_attention.counts.days import range_days, report_caveats, require_days
from wiki_attention.counts.stories.finder import Stories, Story
from wiki_attention.counts.theme_days import ThemeDays
from wiki_attention.workspace import Workspace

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
    workspace: Workspace,
    n: int,
    start: DateLike | None,
    end: DateLike | None,
    *,
    theme: Names,
    threshold: float,
    bots: bool,
) -> pa.Table:
    """Answer `Project.events`."""
    at_least(1, n=n)
    if not threshold > 0:
        raise UsageError(f"threshold must be above 0, not {threshold}")
    days, themes = range_days(workspace, start, end), list(map(workspace.weights.theme_named, listed(theme)))
    require_days(workspace, days)
    report_caveats(workspace, days)
    theme_days = ThemeDays(workspace)
    if theme_days.complete[: (days[-1] - theme_days.days[0]).days + 1].sum() <= LEAST_DAYS:
        workspace.reporter.warn(f"a story needs {LEAST_DAYS} stored days before it; `run` with --start reads more")
    stories = Stories(theme_days, threshold, bots=bots).select(n, days[0], days[-1], themes)
    return pa.Table.from_pylist([_row(rank, story) for rank, story in enumerate(stories, 1)], _SCHEMA)


def _row(rank: int, story: Story) -> dict[str, object]:
    others = [page.title for page in story.pages if page.title != story.title]
    return vars(story) | {
        "rank": rank,
        "theme": story.theme,
        "title_share": story.title_share,
        "other_titles": " | ".join(others[:_OTHER_TITLES]) or None,
        "other_themes": " | ".join(list(story.themes)[1:]) or None,
    }
