"""The picture of `views --split`: the parts of some pages' views, summed over all the dates."""

import pyarrow.compute as pc

from wiki_attention.base.errors import UsageError
from wiki_attention.base.wording import counted
from wiki_attention.breakdowns.panel import REST
from wiki_attention.publish.charts.chart import NO_COUNTS, text_column
from wiki_attention.publish.charts.page import PALETTE, Page
from wiki_attention.publish.charts.ranked import RISE, RowChart
from wiki_attention.publish.charts.rows import Bar, bar_page
from wiki_attention.publish.charts.text import label, percent

_MOST_PARTS = 20
_CAVEATS = {
    "country": "Wikimedia adds noise to these counts, and withholds small ones and those of some countries.",
    "referrer": "Wikimedia withholds the referrers with fewer than 10 clicks in a month.",
}


class PartsChart(RowChart):
    def views(self) -> Page:
        split, table = self._asked["split"], self._table.filter(self._table["views"].is_valid())
        if not (total := pc.sum(table["views"]).as_py()):
            raise UsageError(NO_COUNTS)
        titles = text_column(table, "title").unique().to_pylist()
        keys = [name for name in ("project", "part", "name") if name in table.column_names]
        parts = table.filter(pc.not_equal(table["part"], REST)).group_by(keys).aggregate([("views", "sum")])
        parts = parts.sort_by([("views_sum", "descending"), *((key, "ascending") for key in keys)])
        rows = parts[:_MOST_PARTS].to_pylist()
        names = [self._row_name(row, "name" if row.get("name") else "part") for row in rows]
        bars = [Bar(row["views_sum"], RISE, percent(row["views_sum"] / total)) for row in rows]
        if rest := total - sum(row["views_sum"] for row in rows):
            names.append("(the rest)")
            bars.append(Bar(rest, PALETTE["other"], percent(rest / total)))
        if len(parts) > len(rows):
            self._remarks.append(f"The rest includes {len(parts) - len(rows):,} smaller ones that the table lists.")
        if pc.any(pc.equal(text_column(table, "status"), "missing")).as_py():
            self._remarks.append("The rest includes whole periods whose parts are not known.")
        self._remarks += [_CAVEATS[split]] if split in _CAVEATS else []
        subject = f"“{label(titles[0])}”" if len(titles) == 1 else f"{counted(len(titles), 'article')} together"
        return bar_page(self._sheet(f"Views of {subject}, by {split}", "Views, and their share"), names, {"": bars})
