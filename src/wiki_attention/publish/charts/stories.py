"""The stories that a timeline can name."""

import pyarrow as pa

from wiki_attention.counts.answer import Answer
from wiki_attention.counts.wiki import Wiki
from wiki_attention.publish.records import Record

_MOST = 12  # For each line.
_LEAST_SHARE = 0.02  # Of the largest story's excess. A smaller one does not show in the curve.


def timeline_stories(wiki: Wiki, answer: Answer) -> list[Record]:
    """List the largest stories that peak in the answer's days: each theme's if it has themes, or else the wiki's."""
    table, first, last = answer.table, answer.days[0], answer.days[-1]
    themes = table["theme"].cast(pa.string()).unique().to_pylist() if "theme" in table.column_names else [None]
    found, rows = wiki.stories(answer.days), []
    for theme in themes:
        largest = found.select(_MOST, first, last, [theme] if theme else ()).stories
        rows += [
            {"theme": theme, "title": story.title, "peak": story.peak, "excess": round(story.excess)}
            for story in largest
            if story.title and first <= story.peak <= last and story.excess >= _LEAST_SHARE * largest[0].excess
        ]
    return sorted(rows, key=lambda row: -row["excess"])
