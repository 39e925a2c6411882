"""Why a page was read on a day: the clues, each with its number."""

from typing import Annotated

import pyarrow as pa

from wiki_attention.base.dates import Period
from wiki_attention.base.options import ARGUMENT, Option
from wiki_attention.clues import recurrence
from wiki_attention.clues.from_counts import count_clues
from wiki_attention.clues.spike import METHOD, Spike
from wiki_attention.counts.answer import Answer
from wiki_attention.counts.days import period_range, range_days
from wiki_attention.counts.wiki import Wiki


def spike(
    wiki: Wiki,
    title: Annotated[str, Option("A title or URL.", "TITLE", ARGUMENT)],
    date: Annotated[Period | None, Option("A day, or a period to search.", "[DATE]", ARGUMENT)] = None,
) -> Answer:
    """Give `clue, finding` for each clue to why a page was read on a day, by default that of its largest spike."""
    found = Spike(wiki, title, range_days(wiki, *period_range(date, None, None)))
    clues = count_clues(found)
    held = [clue for clue in clues if clue.state == "holds"]
    table = pa.table({"clue": [clue.name for clue in held], "finding": [clue.finding for clue in held]})
    notes = [f"{clue.name} ({clue.state}): {clue.finding}" for clue in clues if clue.state != "holds"]
    return Answer(table, [found.day], method=[METHOD, recurrence.METHOD], notes=notes, counts_partial_days=True)
