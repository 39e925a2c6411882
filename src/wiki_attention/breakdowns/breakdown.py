"""What every way of dividing pages' views gives."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import pyarrow as pa

from wiki_attention.base.errors import UsageError, WikiAttentionError
from wiki_attention.counts.page_counts import PageCounts
from wiki_attention.counts.wiki import Wiki

_SCHEMA = pa.schema({"page": pa.int64(), "day": pa.date32(), "part": pa.string(), "views": pa.int64()})


class UnavailableError(WikiAttentionError):
    """A breakdown cannot be had. The message says why."""


class LargeDownloadError(UsageError):
    """A breakdown needs a large download that was not allowed. The message gives its size."""


@dataclass(frozen=True)
class Breakdown:
    """Parts of some pages' views. They need not add up to the whole, and a part without a row is not known."""

    # `page` is a position among the counts, and `day` the first that a row covers. Then come `part` and `views`.
    table: pa.Table
    caveats: Sequence[str] = ()  # Sentences that belong wherever the numbers are shown.
    lacking: Sequence[date] = ()  # The days of which the source has no file.
    inputs: Sequence[Mapping[str, Any]] = ()  # The files that were read.
    names: Mapping[str, str] = field(default_factory=dict)  # Plain words for the parts that are codes.


def parts_table(*columns: Any) -> pa.Table:
    """Make a breakdown's table of its columns, in order of page, day and part. Rows of the same three are summed."""
    keys = _SCHEMA.names[:-1]
    sums = pa.table(list(columns), schema=_SCHEMA).group_by(keys).aggregate([("views", "sum")])
    return sums.rename_columns({"views_sum": "views"}).sort_by([(key, "ascending") for key in keys])


def summed_parts(rows: Iterable[tuple[int, date, str, int]]) -> pa.Table:
    """Do as `parts_table` does with rows."""
    return parts_table(*map(list, list(zip(*rows, strict=True)) or [()] * len(_SCHEMA)))


def require_comparable(wiki: Wiki, counts: PageCounts, what: str) -> None:
    """Refuse counts of which a data set of people's views by article would be no part."""
    if list(wiki.views.agents) != ["user"] or wiki.views.access:
        raise UnavailableError(f"{what} are published for the agent `user` on all devices, and the config has filters")
    if not counts.page_ids.all():
        raise UnavailableError(
            f"{what} are published by article, which only a snapshot or --online can match to a title; "
            "`wiki-attention snapshot` makes one"
        )
