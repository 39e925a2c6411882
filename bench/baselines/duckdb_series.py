"""All seed series and top pages of a month as DuckDB queries, on the product's own store and weights.

    python -m bench.baselines.duckdb_series OUT.parquet MONTH.parquet ROWS.parquet WEIGHTS.parquet

`inputs.series_tables` makes the last two beforehand, so redirects and titles are already resolved.
Keeping a column for each day beat unpivoting the days into rows.
"""

import sys

import duckdb

if __name__ == "__main__":
    out, month, rows, weights = sys.argv[1:]
    database = duckdb.connect()
    days = [name for name in database.read_parquet(month).columns if name[1:].isdigit()]
    sums = ", ".join(f"sum({day})::BIGINT AS {day}" for day in days)
    ranked = ", ".join(
        f"sum({day} * weight)::BIGINT AS {day}, max_by(article, {day} * weight, 5) AS top_{day}" for day in days
    )
    database.sql(
        f"""
        WITH articles AS (
            SELECT article, {sums} FROM read_parquet($month) POSITIONAL JOIN read_parquet($rows)
            WHERE article >= 0 GROUP BY article
        )
        SELECT seed, {ranked} FROM articles JOIN read_parquet($weights) USING (article) GROUP BY seed ORDER BY seed
        """,
        params={"month": month, "rows": rows, "weights": weights},
    ).write_parquet(out)
