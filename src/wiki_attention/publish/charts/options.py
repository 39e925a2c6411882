"""What a user can ask of a chart. It is checked before any work is done, and without loading Matplotlib."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from wiki_attention.base.dates import parse_range
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import Option
from wiki_attention.counts.days import period_range
from wiki_attention.publish.charts import CHARTED, MARKED, OVER_TIME, WITH_STORIES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMATS = ("png", "svg", "pdf")
_SIZE = re.compile(r"(\d+(?:\.\d+)?)(?:[x×](\d+(?:\.\d+)?))?(in|cm|mm)?")
_PER_INCH = {"in": 1, "cm": 2.54, "mm": 25.4}
_WIDTH, _NARROW, _LEAST_WIDTH, _MOST_SIDE = 8.0, 5, 3, 30  # In inches.

# The answers that take each keyword of `chart_options`.
TAKEN_BY = {
    "chart": CHARTED,
    "chart_title": CHARTED,
    "chart_size": CHARTED,
    "chart_style": OVER_TIME,
    "mark": MARKED,
    "stories": WITH_STORIES,
}


class Mark(NamedTuple):
    text: str
    first: date
    last: date


@dataclass(frozen=True)
class ChartOptions:
    target: "Path | Figure"
    title: str | None
    width: float  # In inches.
    height: float | None  # By default, what the chart needs.
    style: str | None
    marks: list[Mark]
    stories: bool

    @property
    def is_narrow(self) -> bool:
        """Tell whether the chart is about as wide as one column of a journal, which calls for smaller type."""
        return self.width < _NARROW

    @property
    def path(self) -> Path | None:
        return self.target if isinstance(self.target, Path) else None


def chart_options(
    question: Mapping[str, Any],
    *,
    chart: Annotated[Any, Option("Also draw the answer in this .png, .svg or .pdf file.", "FILE")] = None,
    chart_title: Annotated[str | None, Option("The chart's heading.", "TEXT", "--title")] = None,
    chart_size: Annotated[Any, Option("The chart's width, or width and height: 6, 6x4in, 85x60mm.", "SIZE")] = None,
    chart_style: Annotated[
        str | None, Option("Use a logarithmic scale, or lay the years over each other.", choices=("log", "years"))
    ] = None,
    mark: Annotated[Any, Option("Mark a day or a period on the chart; repeatable.", "DATE=TEXT", many=True)] = (),
    stories: Annotated[bool, Option("Name the largest stories on the chart.")] = False,
) -> ChartOptions | None:
    """Read the options of the chart of a `question`, or give None if it is to have no chart."""
    if chart is None:
        if chart_title is not None:
            raise UsageError("--title is a chart's heading, so it needs a file for the chart; --titles lists pages")
        for name, given in {"a size": chart_size, "a style": chart_style, "a mark": mark, "`stories`": stories}.items():
            if given:
                raise UsageError(f"{name} needs a file for the chart")
        return None
    has_no_dates = question.get("align") or isinstance(question.get("titles"), Mapping)
    if chart_style == "years" and (has_no_dates or question.get("by") in ("year", "hour")):
        raise UsageError("the chart style `years` needs views by day, week or month, not aligned on events")
    has_rows = question.get("split") not in (None, "device") or question.get("movers") or question.get("trend") is False
    if mark and (has_no_dates or has_rows):
        raise UsageError("a mark needs a chart with dates along its axis, and this one has none")
    if chart_style and has_rows:
        raise UsageError("this split is drawn as bars, which take no chart style")
    if stories and (chart_style == "years" or question.get("languages")):
        raise UsageError("stories are named on one wiki's timeline, so not with other languages or the style `years`")
    heading = None if chart_title is None else str(chart_title)
    return ChartOptions(_target(chart), heading, *_size(chart_size), chart_style, list(map(_mark, mark)), stories)


def _target(chart: Any) -> "Path | Figure":
    if hasattr(chart, "savefig"):
        return chart
    if not isinstance(chart, str | Path):
        raise UsageError(f"a chart needs a file's name or a Matplotlib figure, not {chart!r}")
    if Path(chart).suffix[1:].lower() not in _FORMATS:
        raise UsageError(f"{chart}: end the name of a chart in .png, .svg or .pdf")
    return Path(chart)


def _size(size: Any) -> tuple[float, float | None]:
    """Give a width and a height in inches, from a text, a number or a pair."""
    if size is None:
        return _WIDTH, None
    text = "x".join(map(str, size)) if isinstance(size, Iterable) and not isinstance(size, str) else str(size)
    if not (match := _SIZE.fullmatch(text.replace(" ", "").lower())):
        raise UsageError(f"{text!r} is not a chart's size; write it as 6, 6x4in, 12x8cm or 85x60mm")
    per_inch = _PER_INCH[match[3] or "in"]
    width, height = float(match[1]) / per_inch, float(match[2]) / per_inch if match[2] else None
    if width < _LEAST_WIDTH or max(width, height or 0) > _MOST_SIDE:
        raise UsageError(
            f"the size {text} is out of range: a chart is at least {_LEAST_WIDTH} inches (77mm) wide, and at most "
            f"{_MOST_SIDE} each way. A size without a unit is in inches."
        )
    return width, height


def _mark(given: str) -> Mark:
    period, _, text = (part.strip() for part in given.partition("="))
    first, last = parse_range(*period_range(period, None, None)) if text else (None, None)
    if not (first and last):
        raise UsageError(f"write the mark {given!r} as DATE=TEXT, or as FIRST..LAST=TEXT for a period")
    return Mark(text, first, last)
