"""The cache of folded months, and reading one of them."""

from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.dates import Month
from wiki_attention.base.errors import StoreChangedError
from wiki_attention.base.memory import memory_for_folding
from wiki_attention.counts.articles.blocks import Blocks
from wiki_attention.store.arrow_files import map_arrow, save_arrow
from wiki_attention.workspace import Workspace

if TYPE_CHECKING:
    import pyarrow.parquet as pq

_TOTALS = "totals.parquet"
_GROUP_ROWS = 2**17


class ArticleMonth:
    """A month's tables, as `month_pass.FoldedMonth` has them. They end before the articles that were made later."""

    def __init__(self, workspace: Workspace, month: Month) -> None:
        self._workspace, self.month = workspace, month
        self.days, self.entry = workspace.views.days_of(month), workspace.articles_entry(month)

    def is_covered_by(self, days: Sequence[date]) -> bool:
        """Tell whether those days hold all of the month's stored views."""
        files = self._workspace.views.files_for(self.month.days)
        return list(days) == self.days and all(file.is_covered_by(days) for file in files)

    def totals(self) -> Array:
        """Give every article's views."""
        with self._open_totals() as file:
            views = numbers(file.read(["views"], use_threads=False).column(0))
        count = len(self._workspace.snapshot.articles)
        return views[:count] if len(views) >= count else np.pad(views, (0, count - len(views)))

    def desktop(self, articles: Array) -> Array:
        """Give those articles' views on desktops."""
        views = np.zeros(len(articles), np.int64)
        with self._open_totals() as file:
            groups = np.where(articles < file.metadata.num_rows, articles // _GROUP_ROWS, -1)
            for group in set(groups.tolist()) - {-1}:
                inside, table = groups == group, file.read_row_group(group, ["desktop"], use_threads=False)
                views[inside] = numbers(table.column(0))[articles[inside] % _GROUP_ROWS]
        return views

    def blocks(self, days: Sequence[date]) -> Blocks:
        """Open the daily views of some of the month's `days`."""
        return Blocks(self._table("daily"), len(self.days), self._positions(days))

    def buckets(self, days: Sequence[date]) -> dict[str, Array]:
        """Give the views of `main_page`, `not_article` and `unresolved` on each of the days."""
        table = self._table("buckets")
        return {name: numbers(table[name])[self._positions(days)] for name in table.column_names}

    def one_sided(self) -> pa.Table:
        """List the articles' days that were nearly all desktop or all mobile."""
        return self._table("one_sided")

    def fill(self, folder: Path) -> None:
        """Fold the month's stored rows, and write the tables."""
        import pyarrow.parquet as pq

        from wiki_attention.counts.articles.month_pass import fold_month

        tables = fold_month(self._workspace, self.month, self.days)._asdict()
        pq.write_table(
            tables.pop("totals"),
            folder / _TOTALS,
            row_group_size=_GROUP_ROWS,
            compression="zstd",
            compression_level=1,
            use_dictionary=False,
            column_encoding="BYTE_STREAM_SPLIT",
            write_statistics=False,
            write_batch_size=2**16,
            max_rows_per_page=2**20,
        )
        for name, table in tables.items():
            save_arrow(folder / f"{name}.arrow", table)

    def _positions(self, days: Sequence[date]) -> Array:
        return np.array([self.days.index(day) for day in days], np.int64)

    def _table(self, name: str) -> pa.Table:
        return map_arrow(self.entry.require() / f"{name}.arrow")

    def _open_totals(self) -> "pq.ParquetFile":
        import pyarrow.parquet as pq

        try:
            return pq.ParquetFile(self.entry.require() / _TOTALS, pre_buffer=False)
        except FileNotFoundError:
            raise StoreChangedError(f"the cached totals of {self.month}") from None


def folded_months(workspace: Workspace, months: Iterable[Month]) -> list[ArticleMonth]:
    """Give those of the months that have views, in order. The ones that are not cached are folded first."""
    found = [ArticleMonth(workspace, month) for month in sorted(set(months)) if workspace.views.days_of(month)]
    if due := [each for each in found if not each.entry.find()]:
        memory_for_folding(workspace.snapshot.info.inputs).require(workspace.resources)
        with workspace.reporter.task("Summing articles", len(due)) as advance:
            for each in due:
                each.entry.folder(each.fill)
                advance(1)
    return found
