"""The cache of folded months, and reading one of them."""

from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array, expand_ranges, numbers, single_array
from wiki_attention.base.dates import Month
from wiki_attention.base.errors import StoreChangedError
from wiki_attention.base.memory import memory_for_folding
from wiki_attention.fold.blocks import Blocks
from wiki_attention.statistics.bots import TitleViews
from wiki_attention.store.arrow_files import map_arrow, save_arrow
from wiki_attention.store.view_file import ViewFile
from wiki_attention.workspace import Workspace

if TYPE_CHECKING:
    from wiki_attention.fold.month_pass import MonthPass

_TOTALS, _ORIGIN = "totals.parquet", b"origin"
_GROUP_ROWS = 2**17


class ArticleMonth:
    """A month's tables, as `month_pass.FoldedMonth` has them. They end before the articles that were made later."""

    def __init__(self, workspace: Workspace, month: Month) -> None:
        self._workspace, self.month = workspace, month
        self.days, self.entry = workspace.views.days_of(month), workspace.articles_entry(month)

    def totals(self, column: str = "views", pages: Array | None = None) -> Array:
        """Give the month's `views` or `desktop` views of every article, or of some pages."""
        import pyarrow.parquet as pq

        try:
            file = pq.ParquetFile(self.entry.require() / _TOTALS, pre_buffer=False)
        except FileNotFoundError:
            raise StoreChangedError(f"the cached totals of {self.month}") from None
        with file:
            origin = int(file.metadata.metadata[_ORIGIN])
            if pages is None:
                views = numbers(file.read([column], use_threads=False).column(0))[origin:]
                count = len(self._workspace.snapshot.articles)
                return views[:count] if len(views) >= count else np.pad(views, (0, count - len(views)))
            slots, views = pages + origin, np.zeros(len(pages), np.int64)
            order = np.argsort(slots)
            edges = slots[order].searchsorted([*range(0, file.metadata.num_rows, _GROUP_ROWS), file.metadata.num_rows])
            for group in np.flatnonzero(np.diff(edges)).tolist():
                inside = order[edges[group] : edges[group + 1]]
                table = file.read_row_group(group, [column], use_threads=False)
                views[inside] = numbers(table.column(0))[slots[inside] % _GROUP_ROWS]
            return views

    def blocks(self, days: Sequence[date], desktop: bool = False) -> Blocks:
        """Open the daily views of some of the month's `days`, or the `desktop` views of some that daily files hold."""
        stored = list(filter(self._workspace.views.has_daily_files, self.days)) if desktop else self.days
        table, wanted = self._table("daily_desktop" if desktop else "daily"), np.array(list(map(stored.index, days)))
        return Blocks(table, len(stored), wanted, int(table.schema.metadata[_ORIGIN]))

    def busy_titles(self, days: Sequence[date], pages: Array | None = None) -> TitleViews:
        """Give the busy titles of every article by its number, or those of some distinct pages by their positions."""
        table, places = self._table("busy_titles"), np.array(list(map(self.days.index, days)))
        listed = numbers(table["page"])
        if pages is None:
            rows = np.arange(listed.searchsorted(0), len(listed))
            owners = listed[rows]
        else:
            rows, owners = expand_ranges(listed.searchsorted(pages), listed.searchsorted(pages, "right"))
        blocks = Blocks(self._table("busy_daily"), 2 * len(self.days), np.append(places, len(self.days) + places))
        in_order, back = np.unique(rows, return_inverse=True)
        views, desktop = np.split(blocks.read(in_order)[:, back], 2)
        return TitleViews(owners, single_array(table["title"]).take(rows), views, desktop)

    def much_read(self) -> Array:
        """Give the articles that had enough views on some day to count as raised."""
        return numbers(self._table("much_read")["page"])

    def fill(self, folder: Path) -> None:
        """Fold the month's stored rows, and write the tables."""
        from wiki_attention.fold.month_pass import MonthPass

        workspace, store = self._workspace, self._workspace.views
        folding = MonthPass(workspace, workspace.snapshot.articles_by(self.month))

        def add(files: list[ViewFile]) -> None:
            for file in files:
                workers = workspace.resources.workers
                list(file.map_row_groups(lambda groups, group: folding.add(groups.rows(group)), workers))

        daily = list(filter(store.has_daily_files, self.days))
        for day in daily:
            add([file for file in store.files_for([day]) if len(file.days) == 1])
            folding.end_daily_files()
        add([file for file in store.files_for(self.days) if len(file.days) > 1 or file.days[0] not in daily])
        self.save(folding, folder)

    def save(self, folding: "MonthPass", folder: Path) -> None:
        """Write the tables of a pass that has taken in all of the month's rows."""
        import pyarrow.parquet as pq

        tables = folding.finish(self._workspace.views, self.days)._asdict()
        described = {_ORIGIN: str(tables.pop("origin"))}
        pq.write_table(
            tables.pop("totals").replace_schema_metadata(described),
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
            save_arrow(folder / f"{name}.arrow", table.replace_schema_metadata(described))

    def _table(self, name: str) -> pa.Table:
        return map_arrow(self.entry.require() / f"{name}.arrow")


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
