"""Charts that are fit to print. A chart is drawn from an answer's table and its provenance record alone."""

from pathlib import Path

from wiki_attention.base.errors import UsageError

FORMATS = ("png", "svg", "pdf")
STYLES = ("log", "years")

OVER_TIME = ("views", "series", "totals")  # These take a style.
CHARTED = (*OVER_TIME, "decay", "top", "trending", "events", "explain", "compare", "spike")


def check_chart(arguments: dict[str, object], path: Path | None, style: str | None) -> None:
    """Refuse a chart that cannot be drawn, before any work is done and without loading Matplotlib."""
    if path is None:
        if style:
            raise UsageError("a chart style needs a file for the chart")
        return
    if path.suffix[1:].lower() not in FORMATS:
        raise UsageError(f"{path}: end the name of a chart in .png, .svg or .pdf")
    if arguments.get("split") or arguments.get("country") or arguments.get("by") == "hour":
        raise UsageError("hours, splits and a country's ranking have no chart; write their table with --out")
    if style == "years" and (arguments.get("align") or arguments.get("by") == "year"):
        raise UsageError("the chart style `years` needs views by day, week or month, not aligned on events")
