"""Turn a store of one month of 31 days into a store of ten years, in which every month has that month's counts.

    python -m bench.decade CONFIG DATA

Making and ingesting 120 months of full size would take half a day. The copies take 75 GB, or next to nothing on a
file system that shares blocks between files, such as XFS or Btrfs.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq

from wiki_attention import Project
from wiki_attention.base.dates import Month, months_between, parse_date
from wiki_attention.store.view_file import METADATA_KEY, ViewFile, day_column, seal, view_schema
from wiki_attention.store.view_writer import parquet_options

FIRST, LAST = parse_date("2016-01-01"), parse_date("2025-12-31")


def write_shorter(whole: ViewFile, month: Month, path: Path) -> None:
    """Write the first days of a file as the month's. The month's desktop views shrink in proportion."""
    schema, count = view_schema(month.days), len(month.days)
    totals = {method: own[:count] for method, own in whole.info.totals.items()}
    with pq.ParquetWriter(path, schema, **parquet_options(month.days, has_ids=True)) as writer:
        for table in whole.map_row_groups(lambda groups, group: groups.read(group), 1):
            columns = [table[name] for name in ("page_id", "title", *map(day_column, month.days))]
            columns.append(pc.divide(pc.multiply(table["desktop"], count), len(whole.days)))
            columns.append(pc.list_slice(table["desktop_by_day"], 0, count))
            writer.write_table(table.from_arrays(columns, schema=schema), row_group_size=len(table))
        writer.add_key_value_metadata(
            {METADATA_KEY: replace(whole.info, first_day=str(month.first), totals=totals).to_json()}
        )
    seal(path)


def write_copy(model: ViewFile, month: Month, path: Path) -> None:
    """Copy a file to another month of its length. Only its description changes, and keeps its size."""
    description = replace(model.info, first_day=str(month.first)).to_json().encode()
    with model.path.open("rb") as source, path.open("wb", buffering=0) as target:
        while os.copy_file_range(source.fileno(), target.fileno(), 2**30):
            pass
        target.seek(model.crc_place.stop + len('"}') - len(description))
        target.write(description)
    seal(path)


def main(config: str, data: str) -> None:
    store = Project(config, data).workspace().views
    (whole,) = store.files
    models = {len(whole.days): whole}
    for month in months_between(FIRST, LAST):
        path = store.path(whole.info.agent, month)
        if len(month.days) not in models:
            write_shorter(whole, month, path)
            models[len(month.days)] = ViewFile(path)
        elif path != whole.path:
            write_copy(models[len(month.days)], month, path)
    store.remember_sought(FIRST, LAST)


if __name__ == "__main__":
    main(*sys.argv[1:])
