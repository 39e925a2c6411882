"""DuckDB sums hourly files by title. It may write the titles in any order.

python -m bench.baselines.duckdb_join FILES_DIR OUT.txt
"""

import sys

import duckdb

QUERY = """
SELECT title, sum(views)::BIGINT
FROM read_csv(?, delim = ' ', quote = '', escape = '', header = false, auto_detect = false,
              columns = {code: 'VARCHAR', title: 'VARCHAR', views: 'BIGINT', bytes: 'BIGINT'})
WHERE code = 'en' GROUP BY title
"""

if __name__ == "__main__":
    files, out = sys.argv[1:]
    duckdb.execute("SET preserve_insertion_order = false")
    duckdb.execute(f"COPY ({QUERY}) TO '{out}' (DELIMITER ' ', QUOTE '', HEADER false)", [f"{files}/*.gz"])
