"""An answer that is being drawn, and the words around its picture."""

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.base.errors import UsageError
from wiki_attention.base.wording import access_methods, agents, counted, date_span, wiki_name
from wiki_attention.publish.charts.flags import Flag
from wiki_attention.publish.charts.options import ChartOptions
from wiki_attention.publish.charts.page import Sheet
from wiki_attention.publish.charts.text import printable
from wiki_attention.publish.records import Record

NO_COUNTS = "the answer holds no counts, so there is no chart to draw"


def text_column(table: pa.Table, column: str) -> pa.Array:
    return table[column].cast(pa.large_string()).combine_chunks()


def float_column(table: pa.Table, column: str) -> Array:
    return table[column].cast(pa.float64()).fill_null(np.nan).to_numpy()


class Chart:
    """A subclass has a method for each command that it draws. Remarks gather below the picture."""

    def __init__(self, table: pa.Table, record: Record, options: ChartOptions) -> None:
        self._table, self._record, self._options = table, record, options
        self._asked, self._themes = record["arguments"], record.get("themes", [])
        self._has_editions = "project" in table.column_names
        editions = counted(len(record.get("editions", ())), "language edition")
        self._wiki = editions if self._has_editions else wiki_name(record["project"])
        self._dates = date_span(record["days"]["first"], record["days"]["last"]) if "days" in record else ""
        self._remarks: list[str] = []

    def _sheet(self, title: str, unit: str, *, name_breaks: bool = True) -> Sheet:
        record, remarks = self._record, list(self._remarks)
        if missing := record.get("days", {}).get("missing_count"):
            remarks.append(f"No data for {counted(missing, 'day')}.")
        if name_breaks and (breaks := self._breaks()):
            remarks.append(f"Breaks in the counts: {'; '.join(flag.note for flag in breaks)}.")
        if self._shows_themes and (definitions := record.get("theme_method", {}).get("definitions")):
            remarks.append(definitions)
        origin = "Wikimedia pageviews API" if "api" in record else "Wikimedia pageview dumps"
        origin = "SYNTHETIC DATA, not Wikipedia's" if record.get("synthetic") else origin
        filters = f"{agents(record['filters']['agent'])}, {access_methods(record['filters']['access'])}"
        subtitle = ". ".join(filter(None, [unit, ", ".join(filter(None, [self._wiki, self._dates]))]))
        source = f"Source: {origin} ({filters}). Made with wiki-attention {record['version']}."
        return Sheet(title, subtitle, remarks, source, self._options)

    def _breaks(self) -> list[Flag]:
        """Give the known breaks that the answer crosses."""
        flags = []
        for entry in (entry for entry in self._record.get("breaks", ()) if entry["crossed"]):
            name, start, end = entry["label"], entry["start"], entry["end"]
            note = f"{name.lower()} ({date_span(start, end)})"
            flags.append(Flag("break", name, np.datetime64(start), np.datetime64(end or start), note))
        return flags

    def _marks(self, first: np.datetime64, last: np.datetime64) -> list[Flag]:
        """Give the user's marks, cut to the dates that the chart shows."""
        flags = []
        for mark in self._options.marks:
            text, span = printable(mark.text), date_span(mark.first, mark.last)
            start, end = max(np.datetime64(mark.first), first), min(np.datetime64(mark.last), last)
            if start > end:
                raise UsageError(f"the mark “{text}” ({span}) lies outside the chart's dates, {first} to {last}")
            flags.append(Flag("mark", text, start, end, f"{text} ({span})"))
        return flags

    def _require_counts(self, column: str) -> None:
        if self._table[column].null_count == len(self._table):
            raise UsageError(NO_COUNTS)

    @property
    def _shows_themes(self) -> bool:
        return "theme" in self._table.column_names and self._record["command"] in ("series", "compare", "seasons")
