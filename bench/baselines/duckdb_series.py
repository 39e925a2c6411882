"""All seed series and top pages of a month as DuckDB queries, on the product's own article views and weights.

    python -m bench.baselines.duckdb_series OUT.parquet MONTH.parquet WEIGHTS.parquet

`inputs.series_tables` makes the last two beforehand, so redirects are already folded in, as they are for the product.
Keeping a column for each day beat unpivoting the days into rows.
"""

import sys

import duckdb

if __name__ == "__main__":
    out, month, weights = sys.argv[1:]
    database = duckdb.connect()
    days = [name for name in database.read_parquet(month).columns if name[1:].isdigit()]
    ranked = ", ".join(
        f"sum({day} * weight)::BIGINT AS {day}, max_by(article, {day} * weight, 5) AS top_{day}" for day in days
    )
    database.sql(
        f"""
        SELECT seed, {ranked} FROM read_parquet($month) v JOIN read_parquet($weights) w USING (article)
        GROUP BY seed ORDER BY seed
        """,
        params={"month": month, "weights": weights},
    ).write_parquet(out)
