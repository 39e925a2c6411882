"""An answer that is being drawn, and the words around its picture."""

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.base.wording import access_methods, agents, counted, date_span, wiki_name
from wiki_attention.publish.records import Record


def text_column(table: pa.Table, column: str) -> pa.Array:
    return table[column].cast(pa.large_string()).combine_chunks()


def float_column(table: pa.Table, column: str) -> Array:
    return table[column].cast(pa.float64()).fill_null(np.nan).to_numpy()


class Chart:
    """A subclass has a method for each command that it draws. Remarks gather below the picture."""

    def __init__(self, table: pa.Table, record: Record, style: str | None) -> None:
        self._table, self._record, self._style = table, record, style
        self._asked, self._themes = record["arguments"], record.get("themes", [])
        self._wiki = "Several language editions" if "project" in table.column_names else wiki_name(record["project"])
        self._dates = date_span(record["days"]["first"], record["days"]["last"]) if "days" in record else ""
        self._breaks = [entry for entry in record.get("breaks", ()) if entry["crossed"]]
        self._remarks: list[str] = []

    def _subtitle(self, unit: str) -> str:
        return ". ".join(filter(None, [unit, ", ".join(filter(None, [self._wiki, self._dates]))]))

    def _notes(self, *, name_breaks: bool = True) -> list[str]:
        record, remarks = self._record, list(self._remarks)
        if missing := record.get("days", {}).get("missing_count"):
            remarks.append(f"No data for {counted(missing, 'day')}.")
        if name_breaks and self._breaks:
            named = (f"{entry['label'].lower()} ({date_span(entry['start'], entry['end'])})" for entry in self._breaks)
            remarks.append(f"Breaks in the counts: {'; '.join(named)}.")
        if self._shows_themes and (definitions := record.get("theme_method", {}).get("definitions")):
            remarks.append(definitions)
        origin = "Wikimedia pageviews API" if "api" in record else "Wikimedia pageview dumps"
        source = "SYNTHETIC DATA, not Wikipedia's" if record.get("synthetic") else origin
        filters = f"{agents(record['filters']['agent'])}, {access_methods(record['filters']['access'])}"
        return [" ".join(remarks), f"Source: {source} ({filters}). Made with wiki-attention {record['version']}."]

    @property
    def _shows_themes(self) -> bool:
        return "theme" in self._table.column_names and self._record["command"] in ("series", "compare")
