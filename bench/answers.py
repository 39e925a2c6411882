"""Time each answer against a DuckDB query on the same stored views, and check that both say the same.

    python -m bench.answers CONFIG DATA [CASE...]

The store must hold one calendar year, in monthly files. DuckDB gets, untimed, a database of its own with all that
`run` leaves besides: the pages, where each id and title leads, the weights and the daily theme sums. Its queries
are told which files and columns to read, and give only the columns that are compared. Each figure is the median of runs
taken in turn, on the caches that `run` left.
"""

import io
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from bench.timing import Timing, hardware, in_turn, measure
from wiki_attention import Project
from wiki_attention.answers.sql import sql
from wiki_attention.base.dates import days_between
from wiki_attention.store.resolution import resolve_rows
from wiki_attention.store.snapshot import ABSENT
from wiki_attention.store.view_file import RowGroups, ViewFile
from wiki_attention.stored.wiki import StoredWiki
from wiki_attention.workspace import Workspace

RUNS = 3
MANY_PAGES, LONG_LIST = 30_000, 100_000


@dataclass(frozen=True)
class Case:
    arguments: list[str]
    query: str


def rows_by_id(file: ViewFile) -> int:
    """Count the rows, at a file's start, that are in ranges of ids."""
    return sum(rows for _, highest, rows in file.info.row_groups if highest)


def rows_by_title(workspace: Workspace, file: ViewFile, groups: RowGroups, group: int) -> np.ndarray:
    """List the rows of articles that no range of ids leads to, and below them their articles."""
    stored = groups.rows(group)
    articles = resolve_rows(workspace.snapshot, stored)[1]
    by_id = (workspace.snapshot.outcomes[stored.page_ids] != ABSENT) & stored.by_id
    rows = np.flatnonzero((articles >= 0) & ~by_id)
    return np.array([file.row_group_bounds[group] + rows, articles[rows]])


class Queries:
    def __init__(self, project: Project, scratch: Path) -> None:
        self.project, self.workspace, self.scratch = project, project.workspace(), scratch
        self.files, self.days = self.workspace.views.files, self.workspace.views.days
        self.year, self.theme = self.days[0].year, self.workspace.weights.themes[0]
        self.database = scratch / "lookups.duckdb"
        self._write_database()
        self.by_views = project.top(period=(self.days[0], self.days[0].replace(day=31)), n=10**7)

    def _sql(self, query: str) -> pa.Table:
        return sql(StoredWiki(self.workspace), query).table

    def _write_database(self) -> None:
        workspace, page_ids = self.workspace, self.workspace.snapshot.articles["page_id"]
        titled = []
        for month, file in enumerate(self.files, 1):
            rows, articles = np.hstack(list(file.map_row_groups(partial(rows_by_title, workspace, file), 1)))
            titled.append(
                pa.table({"month": np.full(len(rows), month), "row": rows, "page_id": page_ids.take(articles)})
            )
        weights = "SELECT page_id, theme, sum(weight) AS weight FROM weights GROUP BY ALL ORDER BY theme, page_id"
        tables = {
            "pages": workspace.snapshot.articles,
            "redirects": workspace.snapshot.redirects,
            "titled": pa.concat_tables(titled),
            "weights": self._sql(weights),
            "themes": self._sql("SELECT date, theme, views FROM themes"),
        }
        with duckdb.connect(self.database) as connection:
            for name, table in tables.items():
                connection.from_arrow(table).create(name)
            connection.execute(
                "CREATE TABLE folds AS SELECT page_id AS source, page_id FROM pages UNION ALL "
                "SELECT page_id, target_id FROM redirects WHERE target_id IN (SELECT page_id FROM pages) ORDER BY 1"
            )

    def sums(self, windows: dict[str, Iterable[date]], among: str = "") -> str:
        """Each article's views in each window. `among` is a query for the page ids that are wanted."""
        windows = {name: list(days) for name, days in windows.items()}
        wanted = f" AND page_id IN ({among})" if among else ""
        parts = []
        for month in sorted({day.month for days in windows.values() for day in days}):
            cells = ", ".join(
                (" + ".join(f"d{day.day:02}" for day in days if day.month == month) or "0") + f" AS {name}"
                for name, days in windows.items()
            )
            parts.append(
                f"SELECT if(file_row_number < {rows_by_id(self.files[month - 1])}, page_id::BIGINT, -1) AS source, "
                f"{month} AS month, file_row_number AS row, {cells} FROM '{self.files[month - 1].path}'"
            )
        totals = ", ".join(f"sum({name})::BIGINT AS {name}" for name in windows)
        return f"""SELECT page_id, {totals} FROM (
            SELECT coalesce(f.page_id, t.page_id) AS page_id, {", ".join(windows)} FROM ({" UNION ALL ".join(parts)})
            LEFT JOIN (FROM folds WHERE true{wanted}) f USING (source)
            LEFT JOIN (FROM titled WHERE true{wanted}) t USING (month, row)
        ) WHERE page_id IS NOT NULL GROUP BY page_id"""

    def one_page(self, rank: int) -> Case:
        page = self.by_views.iloc[rank]
        with duckdb.connect(self.database, read_only=True) as connection:
            ids = [
                source
                for (source,) in connection.sql(f"FROM folds SELECT source WHERE page_id = {page.page_id}").fetchall()
            ]
            titled = connection.sql(f"FROM titled SELECT month, row WHERE page_id = {page.page_id}").fetchall()
        parts = []
        for month, file in enumerate(self.files, 1):
            tests = [f"page_id IN ({', '.join(map(str, ids))}) AND file_row_number < {rows_by_id(file)}"]
            tests += [f"file_row_number = {row}" for own, row in titled if own == month]
            cells = f"unnest({[str(day) for day in file.days]}) AS period, unnest([*COLUMNS('^d\\d\\d$')]) AS views"
            parts += [f"SELECT {cells} FROM '{file.path}' WHERE {test}" for test in tests]
        query = f"""SELECT date AS period, coalesce(sum(v.views), 0) AS views FROM (SELECT DISTINCT date FROM themes)
            LEFT JOIN ({" UNION ALL ".join(parts)}) v ON date = period::DATE GROUP BY 1 ORDER BY 1"""
        return Case(["views", "--", page.title], query)

    def _list(self, count: int) -> tuple[Path, str]:
        """Write a file of random titles, and give it with a query for their page ids."""
        path, titles = self.scratch / "titles.csv", self.by_views.title
        titles.sample(min(count, len(titles)), random_state=0).sort_values().to_csv(path, index=False)
        return path, f"SELECT page_id FROM pages JOIN read_csv('{path}', all_varchar = true, delim = ',') USING (title)"

    def top_of_list(self) -> Case:
        path, chosen = self._list(LONG_LIST)
        query = f"""SELECT title, views, views / sum(views) OVER () AS share
            FROM ({self.sums({"views": self.days}, chosen)}) JOIN pages USING (page_id) ORDER BY views DESC, title"""
        return Case(["top", "--titles", str(path)], query)

    def many_pages(self) -> Case:
        path, chosen = self._list(MANY_PAGES)
        months = {f"m{file.days[0].month:02}": file.days for file in self.files}
        query = f"""SELECT title, views FROM (
            SELECT title, unnest(range(12)) AS month, unnest([{", ".join(months)}]) AS views
            FROM ({self.sums(months, chosen)}) JOIN pages USING (page_id)) ORDER BY title, month"""
        return Case(["views", "--titles", str(path), "--by", "month"], query)

    def top(self, first: date, last: date) -> Case:
        query = f"""SELECT title, views FROM ({self.sums({"views": days_between(first, last)})})
            JOIN pages USING (page_id) ORDER BY views DESC, title LIMIT 25"""
        return Case(["top", "--start", str(first), "--end", str(last)], query)

    def top_of_theme(self) -> Case:
        query = f"""SELECT title, views FROM ({self.sums({"views": self.days})}) JOIN weights USING (page_id)
            JOIN pages USING (page_id) WHERE theme = '{self.theme}' ORDER BY views * weight DESC, title LIMIT 25"""
        return Case(["top", "--theme", self.theme], query)

    def trending(self, last: date) -> Case:
        days = days_between(last - timedelta(29), last)
        query = f"""SELECT title, recent - earlier AS trend, earlier, recent
            FROM ({self.sums({"earlier": days[:15], "recent": days[15:]})}) JOIN pages USING (page_id)
            ORDER BY trend DESC, title LIMIT 25"""
        return Case(["trending", str(last)], query)

    def _excess(self, theme: str, days: list[date], count: int) -> str:
        references = {f"r{back}": [days[0] - timedelta(back)] for back in range(1, 36) if -back % 7 < len(days)}
        medians = (
            f"list_sort([{', '.join(f'r{7 * weeks - offset}' for weeks in range(1, 6))}])[3] * {len(days[offset::7])}"
            for offset in range(min(7, len(days)))
        )
        return f"""SELECT title, (views - {" - ".join(medians)}) * weight AS excess
            FROM ({self.sums({"views": days, **references})}) JOIN weights USING (page_id) JOIN pages USING (page_id)
            WHERE theme = '{theme}' ORDER BY excess DESC, title LIMIT {count}"""

    def explain(self, first: date, last: date) -> Case:
        arguments = ["explain", self.theme, f"{first}..{last}", "--seeds", "0", "--pages", "10"]
        return Case(arguments, self._excess(self.theme, days_between(first, last), 10))

    def compare(self) -> Case:
        earlier, recent = self.files[2].days, self.files[3].days
        query = f"""SELECT title, (recent / {len(recent)} - earlier / {len(earlier)}) * weight AS change
            FROM ({self.sums({"earlier": earlier, "recent": recent})}) JOIN weights USING (page_id)
            JOIN pages USING (page_id) WHERE theme = '{self.theme}' ORDER BY change DESC, title LIMIT 10"""
        return Case(["compare", f"{self.year}-03", f"{self.year}-04", "--theme", self.theme], query)

    def series(self) -> Case:
        query = f"""SELECT date, views, median(views) OVER (
            PARTITION BY weekday(date) ORDER BY date ROWS BETWEEN 5 PRECEDING AND 1 PRECEDING) AS baseline
            FROM themes WHERE theme = '{self.theme}' QUALIFY month(date) > 1 ORDER BY date"""
        return Case(["series", self.theme, "--start", f"{self.year}-02"], query)

    def totals(self) -> Case:
        query = "SELECT {} AS month, sum(desktop) AS desktop FROM '{}'"
        months = " UNION ALL ".join(query.format(*each) for each in enumerate(file.path for file in self.files))
        return Case(["totals", "--by", "month"], f"SELECT desktop FROM ({months}) ORDER BY month")

    def sql(self) -> Case:
        query = "SELECT title, views FROM page_totals ORDER BY views DESC, title LIMIT 25"
        june = self.files[5].days
        return replace(
            self.top(june[0], june[-1]), arguments=["sql", query, "--start", f"{june[0]}", "--end", f"{june[-1]}"]
        )

    def sql_daily(self) -> Case:
        june = {f"on{day.day}": [day] for day in self.files[5].days}
        counts = ", ".join(f"count_if({name} >= 1000)" for name in june)
        query = "SELECT count(*) AS pages FROM daily_views WHERE views >= 1000 GROUP BY date ORDER BY date"
        return Case(
            ["sql", query, "--start", f"{self.year}-06", "--end", f"{self.year}-06"],
            f"SELECT unnest([{counts}]) AS pages FROM ({self.sums(june)})",
        )

    def cases(self) -> dict[str, Callable[[], Case]]:
        day, whole = date(self.year, 6, 20), (self.days[0], self.days[-1])
        return {
            "views-typical-page": lambda: self.one_page(len(self.by_views) // 2),
            "views-top-page": lambda: self.one_page(0),
            "views-30000-pages": self.many_pages,
            "top-year": lambda: self.top(*whole),
            "top-to-28-november": lambda: self.top(self.days[0], date(self.year, 11, 28)),
            "top-100000-pages": self.top_of_list,
            "top-day": lambda: self.top(day, day),
            "top-theme": self.top_of_theme,
            "trending": lambda: self.trending(day),
            "explain-day": lambda: self.explain(day, day),
            "explain-fortnight": lambda: self.explain(day, day + timedelta(13)),
            "compare": self.compare,
            "series": self.series,
            "totals": self.totals,
            "sql-page-totals": self.sql,
            "sql-daily-views": self.sql_daily,
        }


def _assert_same(product: Timing, baseline: Timing) -> None:
    """The product's first rows must be the baseline's; a remainder or falling pages may follow."""
    ours, theirs = (pd.read_csv(io.StringIO(run.stdout), keep_default_na=False) for run in (product, baseline))
    if "title" in theirs:
        ours["title"] = ours.title.str.removeprefix("_")
    assert len(theirs), product.name
    pd.testing.assert_frame_equal(ours[theirs.columns][: len(theirs)], theirs, check_dtype=False, rtol=1e-12, atol=1e-4)


def main(config: str, data: str, *chosen: str) -> None:
    project = Project(config, data)
    with tempfile.TemporaryDirectory() as scratch:
        queries, script = Queries(project, Path(scratch)), Path(scratch, "query.sql")
        print(f"{hardware()}\n\n| Answer | Wall (s) | Peak (MB) | DuckDB (s) | Peak (MB) | DuckDB / product |")
        print("|---|---:|---:|---:|---:|---:|")
        for name in chosen or queries.cases():
            case = queries.cases()[name]()
            script.write_text(case.query)
            command, *rest = case.arguments

            ours = [sys.executable, "-m", "wiki_attention", command, "--config", config, "--data", data, *rest]
            theirs = [sys.executable, "-m", "bench.baselines.answers", str(queries.database), str(script)]
            product, baseline = in_turn(RUNS, partial(measure, name, ours), partial(measure, "DuckDB", theirs))
            _assert_same(product, baseline)
            cells = (f"{run.wall:.2f} | {run.peak_bytes / 1e6:.0f}" for run in (product, baseline))
            print(f"| {name} | {' | '.join(cells)} | {baseline.wall / product.wall:.1f}x |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
