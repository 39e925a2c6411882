"""Query the store with DuckDB.

The store is a set of named views. Only those that a query names are prepared.
"""

import itertools
import re
from collections.abc import Iterator
from datetime import date
from typing import Annotated

import duckdb
import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import numbers
from wiki_attention.base.errors import StoreChangedError, UsageError
from wiki_attention.base.memory import memory_for_ranking
from wiki_attention.base.options import ARGUMENT, Option
from wiki_attention.counts.answer import Answer, End, Start
from wiki_attention.counts.days import range_days, require_days
from wiki_attention.counts.wiki_totals import wiki_totals
from wiki_attention.fold.blocks import BLOCK
from wiki_attention.fold.reading import ArticleDays, by_month, window_totals
from wiki_attention.series.sums import SeriesStore
from wiki_attention.series.theme_days import ThemeDays
from wiki_attention.statistics.breaks import known_breaks
from wiki_attention.store.view_file import day_column
from wiki_attention.stored.database import collect, database, memory_for_result
from wiki_attention.stored.wiki import StoredWiki
from wiki_attention.themes.walk import WHOLE
from wiki_attention.themes.weights import EXCLUDED
from wiki_attention.workspace import Workspace

_PLAIN_TYPES = re.compile(r"BOOLEAN|U?(TINY|SMALL|BIG)INT|U?INTEGER|VARCHAR")
_BYTES_A_WEIGHT, _BYTES_A_SEED_DAY = 16, 40


def sql(
    wiki: StoredWiki,
    query: Annotated[str, Option("DuckDB's SQL.", flag=ARGUMENT)],
    start: Start = None,
    end: End = None,
) -> Answer:
    """Run a DuckDB query over the store.

    Its views are pages, redirects, weights, breaks, page_totals, daily_views, themes, seeds, ledger and totals. A
    start and an end limit the last six, and with that the files that are read.
    """
    dated = views_named(query).intersection(DATED_VIEWS)
    days = range_days(wiki, start, end) if dated else []
    is_of_pages, method = dated <= {"page_totals", "daily_views", "totals"}, [f"The counts were queried with: {query}"]
    return Answer(run_query(wiki, query, days), days, about="themes", method=method, counts_partial_days=is_of_pages)


class _ArticleStream:
    """Every article with a column for each of some days. It is read anew for each scan, and never held whole."""

    def __init__(self, workspace: Workspace, days: list[date]) -> None:
        self._workspace, self._days = workspace, days
        self._names = workspace.snapshot.articles.select(["page_id", "title"])
        self._type = np.uint32 if max(map(workspace.views.total, days)) < 2**32 else np.int64
        kind = pa.from_numpy_dtype(self._type)
        self._schema = pa.schema([*self._names.schema, *((day_column(day), kind) for day in days)])

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.RecordBatchReader.from_batches(self._schema, self._batches()).__arrow_c_stream__(requested_schema)

    def _batches(self) -> Iterator[pa.RecordBatch]:
        # Arrow reads ahead, and keeps every stream that a LIMIT has cut short. So batches are small, and share nothing.
        days = ArticleDays.of(self._workspace, self._days)
        for first in range(0, len(self._names), BLOCK):
            names = self._names.slice(first, BLOCK)
            views = days.read(range(first, first + len(names))).astype(self._type, copy=False)
            yield from pa.table([*names.columns, *views], schema=self._schema).to_batches()


class _Views:
    """Each public method gives the SQL of the view that it is named after."""

    def __init__(self, wiki: StoredWiki, connection: duckdb.DuckDBPyConnection, days: list[date]) -> None:
        self._wiki, self._workspace, self._connection, self._days = wiki, wiki.workspace, connection, days

    def _add(self, name: str, table: "pa.Table | _ArticleStream") -> str:
        self._connection.register(f"_{name}", table)
        return f"_{name}"

    def pages(self) -> str:
        articles = self._add("articles", self._workspace.snapshot.articles)
        return f"SELECT page_id, title, 'Q' || nullif(wikidata, 0) AS wikidata FROM {articles}"

    def redirects(self) -> str:
        snapshot = self._workspace.snapshot
        return (
            "SELECT page_id, title, nullif(target_id, 0) AS target_id "
            f"FROM {self._add('redirects', snapshot.redirects)} "
            f"JOIN {self._add('other_titles', snapshot.other_titles)} USING (page_id)"
        )

    def page_totals(self) -> str:
        workspace = self._workspace
        views = window_totals(workspace, require_days(self._wiki, self._days, partial=True))
        totals = workspace.snapshot.articles.append_column("views", pa.array(views, pa.int64()))
        return f"SELECT page_id, title, views FROM {self._add('page_totals', totals)}"

    def daily_views(self) -> str:
        """Define the view month by month, so that a test of the date skips months."""
        months = []
        for _, days in by_month(self._workspace, require_days(self._wiki, self._days, partial=True)):
            wide = self._add(f"views_{days[0]:%Y_%m}", _ArticleStream(self._workspace, days))
            months.append(f"""FROM (
                SELECT unnest({[str(day) for day in days]}::DATE[]) AS date, page_id, title,
                    unnest([{", ".join(map(day_column, days))}])::BIGINT AS views FROM {wide}
            ) WHERE views > 0 AND date BETWEEN '{days[0]}' AND '{days[-1]}'""")
        return " UNION ALL ".join(months)

    def weights(self) -> str:
        weights, articles = self._workspace.weights, self._workspace.snapshot.articles
        links = weights.article_seeds
        page_ids = numbers(articles["page_id"]).repeat(np.diff(links.offsets))
        entries = pa.table({"page_id": page_ids, "number": links.targets, "weight": weights.article_weights})
        return (
            f"SELECT page_id, title, theme, seed, weight / {WHOLE} AS weight FROM {self._add('weights', entries)} "
            f"JOIN {self._seed_names()} USING (number) JOIN ({self.pages()}) USING (page_id)"
        )

    def _seed_names(self) -> str:
        weights = self._workspace.weights
        themes = pa.array([*weights.themes_and_other, EXCLUDED]).take(weights.seed_themes)
        return self._add(
            "seeds", pa.table({"number": range(len(themes)), "theme": themes, "seed": weights.seed_titles})
        )

    def themes(self) -> str:
        themes = ThemeDays(self._workspace)
        return f"FROM {self._add('themes', themes.table(themes.themes, self._days))}"

    def seeds(self) -> str:
        series = SeriesStore(self._workspace).read(self._days)
        count = series.units.shape[1]
        columns = {
            "date": series.days.repeat(count),
            "number": np.tile(np.arange(count), len(series.days)),
            "views": pa.array(series.units.ravel() / WHOLE, mask=~series.complete.repeat(count)),
        }
        seed_days = self._add("seed_days", pa.table(columns))
        return f"SELECT date, theme, seed, views FROM {seed_days} JOIN {self._seed_names()} USING (number)"

    def ledger(self) -> str:
        return f"FROM {self._add('ledger', SeriesStore(self._workspace).read(self._days).ledger_table())}"

    def totals(self) -> str:
        totals = self._add("totals", wiki_totals(self._workspace.views, self._days, "day"))
        return f"SELECT period AS date, * EXCLUDE (period) FROM {totals}"

    def breaks(self) -> str:
        breaks = self._add("breaks", pa.Table.from_pylist([vars(entry) for entry in known_breaks()]))
        return f'SELECT start AS first_day, "end" AS last_day, label, note FROM {breaks}'


VIEWS = [name for name in vars(_Views) if not name.startswith("_")]
DATED_VIEWS = ("page_totals", "daily_views", "themes", "seeds", "ledger", "totals")


def views_named(query: str) -> set[str]:
    """List the views that a query names. One about the catalogue names them all."""
    text, tokens = query.lower().encode(), duckdb.tokenize(query.lower())
    spans = itertools.pairwise([*(start for start, _ in tokens), len(text)])
    # A string counts only if it is just a name, as in query_table('pages').
    found = (re.match(rb"""(\w+)|["'](\w+)["']""", text[start:end]) for start, end in spans)
    words = {(match[1] or match[2]).decode(): match[0].startswith(b"'") for match in found if match}
    is_of_catalogue = any(words.get(word) is False for word in ("tables", "information_schema", "duckdb_views"))
    return set(VIEWS) if is_of_catalogue else words.keys() & VIEWS


def run_query(wiki: StoredWiki, query: str, days: list[date]) -> pa.Table:
    workspace = wiki.workspace
    room = memory_for_result(workspace.resources, _memory_of_views(workspace, views_named(query), days))
    with database(workspace, room) as connection:
        views = _Views(wiki, connection, days)
        state = workspace.state
        try:
            for name in views_named(query):
                connection.execute(f"CREATE VIEW {name} AS {getattr(views, name)()}")
            result = connection.sql(query)
            if result is None:
                raise UsageError("that statement gives no table")
            if repeated := [name for name in result.columns if result.columns.count(name) > 1]:
                raise UsageError(f"two columns are called {repeated[0]}; rename one with AS")
            casts = (_plain(f"#{at}", str(kind)) for at, kind in enumerate(result.types, 1))
            return collect(connection, result.project(", ".join(casts)), room).rename_columns(result.columns)
        except duckdb.Error as error:
            if workspace.state != state:
                raise StoreChangedError(workspace.root) from None
            hint = f"\nThe views are {', '.join(VIEWS)}." if isinstance(error, duckdb.CatalogException) else ""
            raise UsageError(f"{error}{hint}") from None


def _memory_of_views(workspace: Workspace, names: set[str], days: list[date]) -> int:
    """Estimate the memory that some views take outside DuckDB."""
    tables = len(workspace.weights.article_weights) * _BYTES_A_WEIGHT if "weights" in names else 0
    tables += len(days) * len(workspace.weights.seed_titles) * _BYTES_A_SEED_DAY if "seeds" in names else 0
    is_of_articles = names & {"pages", "redirects", "weights", "page_totals", "daily_views"}
    return memory_for_ranking(len(workspace.snapshot.articles) if is_of_articles else 0).bytes + tables


def _plain(column: str, kind: str) -> str:
    """Cast the column to the nearest type that every output format has."""
    if re.fullmatch(r"FLOAT|DOUBLE|DECIMAL\(.*\)", kind):
        return f"if(isfinite({column}::DOUBLE), {column}::DOUBLE, NULL)"
    if kind in ("DATE", "TIMESTAMP"):
        refusal = f"error('the date ' || {column}::VARCHAR || ' is outside the years 1 to 9999; cast it to VARCHAR')"
        return f"CASE WHEN year({column}) BETWEEN 1 AND 9999 THEN {column} WHEN isfinite({column}) THEN {refusal} END"
    if kind in ("HUGEINT", "UHUGEINT"):
        return f"{column}::BIGINT"
    return column if _PLAIN_TYPES.fullmatch(kind) else f"{column}::VARCHAR"
