"""SNAP's edit history as lines of 18 tab-separated fields, and as typed columns."""

import io
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array
from wiki_attention.formats.snap_scanner import FAULTS, scan_records

_LISTS = ("categories", "images", "main", "talk", "user", "user_talk", "other", "external", "templates")
SCHEMA = pa.schema(
    {
        "article_id": pa.int64(),
        "revision_id": pa.int64(),
        "title": pa.string(),
        "timestamp": pa.timestamp("ms", "UTC"),
        "user_name": pa.string(),
        "user_id": pa.int64(),
        **dict.fromkeys(_LISTS, pa.list_(pa.string())),
        "comment": pa.string(),
        "minor": pa.bool_(),
        "words": pa.int64(),
    }
)

RECORD_START = b"REVISION "
_LEAST_BYTES_A_FAULT = len(b"REVISION\n")


class Converted(NamedTuple):
    text: memoryview
    records: int
    lines: int
    faults: list[tuple[int, str]]  # The line, from 0, at which each broken record breaks, and how.


def convert(text: Array) -> Converted:
    out, faults = np.empty(len(text), np.uint8), np.empty((len(text) // _LEAST_BYTES_A_FAULT, 2), np.int64)
    length, records, lines, count = scan_records(text, out, faults)
    found = [(line, FAULTS[fault]) for line, fault in faults[:count].tolist()]
    return Converted(out[:length].data, records, lines, found)


def as_table(text: memoryview) -> pa.Table:
    """Parse converted lines into the types of SCHEMA. The user id of an anonymous edit is null."""
    from pyarrow import csv

    if not text:
        return SCHEMA.empty_table()
    content = str(text, errors="replace").encode()
    as_text = dict.fromkeys(("user_id", *_LISTS), pa.string())
    table = csv.read_csv(
        io.BytesIO(content),
        csv.ReadOptions(use_threads=False, block_size=len(content) + 1, column_names=SCHEMA.names),
        csv.ParseOptions(delimiter="\t", quote_char=False),
        csv.ConvertOptions(column_types=dict(zip(SCHEMA.names, SCHEMA.types, strict=True)) | as_text, check_utf8=False),
    )
    columns = {name: table[name].combine_chunks() for name in SCHEMA.names}
    ids = columns["user_id"]
    columns["user_id"] = pc.if_else(pc.match_substring_regex(ids, r"^\d{1,18}$"), ids, None).cast(pa.int64())
    return pa.table(columns | {name: _items(columns[name]) for name in _LISTS}, SCHEMA)


def _items(column: pa.Array) -> pa.Array:
    lists = pc.split_pattern(column, " ")
    is_item = pc.binary_length(lists.values).to_numpy() > 0
    offsets = np.append(0, np.cumsum(is_item))[lists.offsets.to_numpy()]
    return pa.ListArray.from_arrays(offsets.astype(np.int32), lists.values.filter(is_item))
