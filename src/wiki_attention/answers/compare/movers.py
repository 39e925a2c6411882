"""The pages that rose and fell most in a theme or in the whole wiki."""

import numpy as np
import pyarrow as pa

from wiki_attention.answers.compare.subjects import Themes, mover_rows
from wiki_attention.answers.compare.windows import Windows
from wiki_attention.base.arguments import Names
from wiki_attention.counts.movers import movers as find_movers
from wiki_attention.counts.wiki import Wiki
from wiki_attention.series.membership import OTHER_PAGES
from wiki_attention.stored.wiki import StoredWiki

_PAGES = pa.schema(
    {
        "title": pa.string(),
        **dict.fromkeys(("earlier", "recent", "change", "weight"), pa.float64()),
        "page_id": pa.int64(),
        "flag": pa.string(),
    }
)


def moved_pages(
    wiki: Wiki, windows: Windows, theme: str | None, count: int, excluded: Names
) -> tuple[pa.Table, list[str]]:
    """Give the risers, the fallers and a remainder, which add up to the wiki or, in weighted views, to a theme."""
    if theme and isinstance(wiki, StoredWiki):
        themes = Themes(wiki)
        wholes = [views[themes.names.index(themes.named(theme))].mean() for views in themes.read(windows.days)]
    else:
        wholes = [np.mean(list(map(wiki.views.total, days))) for days in windows.days]
    found = [
        find_movers(wiki, windows.earlier, windows.recent, count, falling=falling, theme=theme, excluded=excluded)
        for falling in (False, True)
    ]
    rows = [row for each in found for row in mover_rows(each)]
    rest = {
        name: whole - sum(row[name] for row in rows) for name, whole in zip(("earlier", "recent"), wholes, strict=True)
    }
    rows = [row | {"change": row["recent"] - row["earlier"]} for row in [*rows, {"title": OTHER_PAGES, **rest}]]
    return pa.Table.from_pylist(rows, _PAGES).drop_columns([] if theme else ["weight"]), found[0].method
