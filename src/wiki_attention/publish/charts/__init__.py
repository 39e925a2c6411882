"""Charts that are fit to print. A chart is drawn from an answer's table and its provenance record alone."""

OVER_TIME = ("views", "series", "totals")  # These take a style.
CHARTED = (*OVER_TIME, "decay", "top", "trending", "events", "explain", "compare", "seasons", "spike")
MARKED = (*OVER_TIME, "compare")  # These can have dates along their axis.
WITH_STORIES = ("series", "totals")
