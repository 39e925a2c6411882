"""From an answer to the bytes of its chart."""

import pyarrow as pa

from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.publish.charts import OVER_TIME
from wiki_attention.publish.charts.chart import text_column
from wiki_attention.publish.charts.over_time import TimeChart
from wiki_attention.publish.charts.page import render
from wiki_attention.publish.charts.ranked import ListChart
from wiki_attention.publish.charts.spike import SpikeChart
from wiki_attention.publish.records import Record

_NAME_COLUMNS = ("title", "theme", "group", "seed", "finding")


def draw_chart(table: pa.Table, record: Record, form: str, style: str | None, reporter: Reporter) -> bytes:
    """Give the bytes of an answer's chart, as `png`, `svg` or `pdf`."""
    if not len(table):
        raise UsageError("the answer has no rows, so there is no chart to draw")
    names = [text_column(table, name).unique().drop_null() for name in _NAME_COLUMNS if name in table.column_names]
    texts = [*(name for column in names for name in column.to_pylist()), str(record["arguments"])]
    command = record["command"]
    if record["arguments"].get("curve"):
        draw = TimeChart(table, record, style).decay_curves
    elif command == "spike":
        draw = SpikeChart(table, record, style).spike
    else:
        draw = getattr((TimeChart if command in OVER_TIME else ListChart)(table, record, style), command)
    return render(draw, form, texts, reporter)
