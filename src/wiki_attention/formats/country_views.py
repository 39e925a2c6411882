"""Wikimedia's daily files of views by country and page: `name code project id title [wikidata] views`, with tabs."""

from pathlib import Path

import pyarrow as pa
from pyarrow import csv

from wiki_attention.base.errors import DamagedFileError

_TYPES = {
    "name": pa.string(),
    "code": pa.string(),
    "project": pa.string(),
    "page_id": pa.uint32(),
    "title": pa.string(),
    "views": pa.uint32(),
}


def read_countries(path: Path, name: str) -> pa.Table:
    """Read a file. Those before 2017-02-09 have no Wikidata column, and their `page_id` is null."""
    with path.open("rb") as file:
        first_line = file.readline(2**16)
        file.seek(max(0, path.stat().st_size - 1))
        if file.read() != b"\n":
            raise DamagedFileError(name, "it is cut: its last line does not end" if first_line else "it is empty")
    names = list(_TYPES)
    if first_line.count(b"\t") >= len(names):
        names.insert(-1, "wikidata")
    try:
        table = csv.read_csv(
            path,
            csv.ReadOptions(column_names=names, use_threads=False),  # Only one thread can tell a bad row's number.
            csv.ParseOptions(delimiter="\t", quote_char=False),
            csv.ConvertOptions(column_types=_TYPES, include_columns=list(_TYPES), null_values=[""]),
        )
    except pa.ArrowInvalid as error:
        raise DamagedFileError(name, f"it is not a file of views by country: {str(error)[:300]!r}") from None
    if table["views"].null_count:
        raise DamagedFileError(name, f"line {table['views'].is_null().index(True).as_py() + 1:,} has no count")
    return table
