"""What an answer gives back, and the options that many answers share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Any, Literal

import pyarrow as pa

from wiki_attention.base.dates import DateLike
from wiki_attention.base.options import Option
from wiki_attention.base.reporter import Reporter
from wiki_attention.counts.periods import STEPS

Start = Annotated[DateLike | None, Option("First day: a date, a week, month or year, yesterday or latest.", "DATE")]
End = Annotated[DateLike | None, Option("Last day; a week, month or year stands for its last.", "DATE")]
By = Annotated[str, Option("The period that a row sums.", choices=STEPS)]
Rows = Annotated[int, Option("Rows to give.", flag="-n", least=1)]
Details = Annotated[bool, Option("Add redirect targets, page ids and Wikidata ids.")]
WithinTheme = Annotated[str | None, Option("Rank within this theme, by weighted views.", "THEME")]
WithinSeed = Annotated[str | None, Option("Rank within this seed, by weighted views.", "CATEGORY")]


@dataclass(frozen=True)
class Answer:
    """A table, with all that its reader must be told. Gaps and breaks are worked out from its days."""

    table: pa.Table
    days: Sequence[date] = ()  # Those asked about, in order, missing ones included.
    about: Literal["wiki", "pages", "themes"] = "pages"  # Which of the rules of counting bear on it.
    method: Sequence[str] = ()  # Sentences for a paper, on what was done with the counts.
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()
    counts_partial_days: bool = False
    windows: Sequence[Sequence[date]] = ()  # Days that are set against each other, if those are not just `days`.
    facts: Mapping[str, Any] = field(default_factory=dict)  # Further keys of the provenance record.
    plots: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # Its lists for a chart, joined over editions.

    def across_editions(self, table: pa.Table, answers: Sequence["Answer"], reporter: Reporter) -> pa.Table:
        """Finish the `table` that stacks the `answers` of several language editions, of which this is the first."""
        return table
