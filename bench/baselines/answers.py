"""Run SQL in DuckDB and print its last result as CSV: python -m bench.baselines.answers DATABASE QUERY_FILE"""

import sys
from pathlib import Path

import duckdb

if __name__ == "__main__":
    database, query = sys.argv[1:]
    with duckdb.connect(database, read_only=True) as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.sql(Path(query).read_text()).write_csv("/dev/stdout", use_tmp_file=False)
