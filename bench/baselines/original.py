"""The usual method: a Python loop over every line of each daily file, on one core.

    python -m bench.baselines.original OUT.parquet DAILY.bz2...

It rejects other wikis' lines before splitting them, and never decodes text.
"""

import bz2
import sys
from collections import defaultdict
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

SCHEMA = pa.schema({"day": pa.int8(), "page_id": pa.int64(), "title": pa.binary(), "views": pa.int64()})


def read_day(path: Path) -> pa.Table:
    by_id: dict[int, int] = defaultdict(int)
    by_title: dict[bytes, int] = defaultdict(int)
    with bz2.open(path) as file:
        for line in file:
            if not line.startswith(b"en.wikipedia "):
                continue
            _, title, page_id, _, views, _ = line.split(b" ")
            if page_id == b"null" or title == b"-":
                by_title[title] += int(views)
            else:
                by_id[int(page_id)] += int(views)
    day = int(path.name.split("-")[1][6:])
    columns = [
        [day] * (len(by_id) + len(by_title)),
        [*by_id, *[None] * len(by_title)],
        [*[None] * len(by_id), *by_title],
        [*by_id.values(), *by_title.values()],
    ]
    return pa.table(columns, schema=SCHEMA)


if __name__ == "__main__":
    out, *files = map(Path, sys.argv[1:])
    with pq.ParquetWriter(out, SCHEMA) as writer:
        for path in files:
            writer.write_table(read_day(path))
