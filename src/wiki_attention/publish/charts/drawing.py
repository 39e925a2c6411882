"""From an answer to its chart."""

from collections.abc import Callable

import pyarrow as pa

from wiki_attention.base.atomic import output_file
from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.publish.charts import OVER_TIME
from wiki_attention.publish.charts.chart import Chart, text_column
from wiki_attention.publish.charts.comparison import ComparisonChart
from wiki_attention.publish.charts.options import ChartOptions
from wiki_attention.publish.charts.over_time import TimeChart
from wiki_attention.publish.charts.page import Page, render
from wiki_attention.publish.charts.parts import PartsChart
from wiki_attention.publish.charts.ranked import ListChart
from wiki_attention.publish.charts.seasons import SeasonChart
from wiki_attention.publish.charts.spike import SpikeChart
from wiki_attention.publish.records import Record, write_record

_NAME_COLUMNS = ("title", "page", "theme", "group", "seed", "finding", "part", "name")
_CHARTS: dict[str, type[Chart]] = {
    **dict.fromkeys(OVER_TIME, TimeChart),
    "compare": ComparisonChart,
    "seasons": SeasonChart,
    "spike": SpikeChart,
}


def draw_chart(table: pa.Table, record: Record, options: ChartOptions, reporter: Reporter) -> None:
    """Draw an answer on the user's figure, or in a file with its record beside it."""
    if not len(table):
        raise UsageError("the answer has no rows, so there is no chart to draw")
    names = [text_column(table, name).unique().drop_null() for name in _NAME_COLUMNS if name in table.column_names]
    texts = [name for column in names for name in column.to_pylist()]
    texts += map(str, (record["arguments"], record.get("stories"), options.title, options.marks))
    picture = render(_drawer(table, record, options), options.path, texts, reporter)
    if options.path:
        with output_file(options.path) as file:
            file.write(picture)
        write_record("chart", options.path, record)


def _drawer(table: pa.Table, record: Record, options: ChartOptions) -> Callable[[], Page]:
    command, asked = record["command"], record["arguments"]
    if asked.get("curve"):
        return TimeChart(table, record, options).decay_curves
    if asked.get("split") not in (None, "device"):
        return PartsChart(table, record, options).views
    return getattr(_CHARTS.get(command, ListChart)(table, record, options), command)
