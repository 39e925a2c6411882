"""The panel of `views` with each row divided into its parts. What they leave of it is a row of its own."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, numbers, run_starts
from wiki_attention.base.dates import describe_many_days
from wiki_attention.breakdowns.breakdown import Breakdown, summed_parts
from wiki_attention.breakdowns.countries import page_countries
from wiki_attention.breakdowns.devices import page_devices
from wiki_attention.breakdowns.hours import HOURS, page_hours
from wiki_attention.breakdowns.referrers import page_referrers
from wiki_attention.breakdowns.titles import page_titles
from wiki_attention.counts.answer import Answer
from wiki_attention.counts.periods import Periods
from wiki_attention.counts.selection import Selection
from wiki_attention.counts.wiki import Wiki
from wiki_attention.store.views import DayStatus

# No title can hold square brackets, so this is no other part's name.
REST = "[rest]"
NO_HOUR = "hour_unknown"

_FETCHED = {"hour": page_hours, "country": page_countries, "referrer": page_referrers}
_REST_IS = {
    "hour": f"Views that were not found in those files are in a row with the status `{NO_HOUR}`.",
    "country": f"`{REST}` is the page's views less those of its published countries, so it can be negative.",
    "referrer": f"`{REST}` is the page's views less its published clicks, so it can be negative.",
    "device": f"`{REST}` holds the views whose device is not known.",
    "title": f"`{REST}` holds the views whose title is not known.",
}
_PARTIAL, _MISSING = DayStatus.PARTIAL.value, DayStatus.MISSING.value


class _Parts(NamedTuple):
    table: pa.Table  # `row` of the panel, `part` and `views`.
    rest: Array  # By row of the panel. It is 0 where that has no count.
    is_divided: Array  # By row of the panel: whether it has any parts.


def divided_panel(
    wiki: Wiki,
    selection: Selection,
    panel: pa.Table,
    periods: Periods,
    days: Sequence[date],
    kind: str,
    *,
    download: bool,
) -> Answer:
    """Divide a panel, which has a row for each title and period, by `hour` or a split. `days` are the counted ones."""
    counts = selection.counts
    if not len(counts):
        breakdown = Breakdown(summed_parts([]))
    elif kind == "device":
        breakdown = page_devices(wiki, counts, days, run_starts(periods.of_day[periods.counted]))
    elif kind == "title":
        breakdown = page_titles(wiki, counts, days)
    else:
        breakdown = _FETCHED[kind](wiki, counts, days, download=download)
    parts = _parts(breakdown, selection, panel, periods)
    lacking, counted = (
        np.bincount(_period_of(periods, each), minlength=len(periods)) for each in (breakdown.lacking, days)
    )
    lacking, counted = np.tile(lacking, len(selection.titles)), np.tile(counted, len(selection.titles))
    # Countries and referrers always leave a rest. Elsewhere a rest means that the parts are short.
    is_whole = kind not in ("country", "referrer")
    is_short = (lacking > 0) | ((parts.rest != 0) & is_whole)
    has_count = numbers(panel["views"].is_valid().cast(pa.uint8())) > 0
    status = pc.if_else(has_count & is_short, _PARTIAL, panel["status"].cast(pa.string()))
    status = pc.if_else(has_count & (lacking == counted), _MISSING, status)
    panel = panel.set_column(panel.column_names.index("status"), "status", status)
    table = _by_hour(panel, parts) if kind == "hour" else _by_part(panel, parts, None if is_whole else breakdown.names)
    caveats = [*breakdown.caveats, *[_REST_IS[kind]] * bool(parts.rest.any())]
    if breakdown.lacking:
        caveats.append(f"The source has no such file for {describe_many_days(breakdown.lacking)}.")
    # Warnings are shown even where notes are not, as in Python and with --quiet.
    is_exact = is_whole and not is_short.any()
    said = [" ".join(caveats)] * bool(caveats)
    facts = {"breakdown": {"by": kind, "inputs": breakdown.inputs}}
    return Answer(table, method=caveats, facts=facts, notes=said * is_exact, warnings=said * (not is_exact))


def _period_of(periods: Periods, days: Sequence[date] | Array) -> Array:
    return periods.starts.searchsorted(np.array(days, "datetime64[D]"), "right") - 1


def _parts(breakdown: Breakdown, selection: Selection, panel: pa.Table, periods: Periods) -> _Parts:
    """Sum the parts for each row of the panel that has a count."""
    table, width, rows = breakdown.table, len(periods), np.arange(len(panel))
    cells = numbers(table["page"]) * width + _period_of(periods, table["day"].to_numpy())
    sums = table.append_column("cell", pa.array(cells)).group_by(["cell", "part"]).aggregate([("views", "sum")])
    owners = pa.table(
        {"row": rows, "cell": selection.page_numbers.astype(np.int64).repeat(width) * width + rows % width}
    )
    joined = sums.join(owners.filter(panel["views"].is_valid()), "cell", join_type="inner")
    found = pa.table({"row": joined["row"], "part": joined["part"], "views": joined["views_sum"]})
    rest = numbers(panel["views"].fill_null(0)).copy()
    np.subtract.at(rest, numbers(found["row"]), numbers(found["views"]))
    return _Parts(found, rest, np.isin(rows, numbers(found["row"])))


def _by_part(panel: pa.Table, parts: _Parts, names: Mapping[str, str] | None) -> pa.Table:
    """Give each row's parts, the largest first, and then its rest. A row without any views stays as it is."""
    has_rest = parts.rest != 0
    rows = np.flatnonzero(has_rest | ~parts.is_divided)
    views = pc.if_else(panel["views"].is_valid(), parts.rest, None).take(rows)
    rests = pa.table([rows, pc.if_else(has_rest[rows], REST, None), views], schema=parts.table.schema)
    ordered = parts.table.sort_by([("views", "descending"), ("part", "ascending")])
    found = pa.concat_tables([ordered, rests]).sort_by("row")  # The sort is stable.
    whole = panel.take(found["row"])
    totals = pc.if_else(pc.equal(whole["views"], 0), None, whole["views"])
    columns = {"period": whole["period"], "title": whole["title"], "part": found["part"]}
    if names is not None:
        codes, words = pa.array(names.keys(), pa.string()), pa.array(names.values(), pa.string())
        columns["name"] = words.take(pc.index_in(found["part"], codes))
    columns |= {"views": found["views"], "share": pc.divide(found["views"].cast(pa.float64()), totals)}
    return pa.table(columns | {name: whole[name] for name in whole.column_names if name not in columns})


def _by_hour(panel: pa.Table, parts: _Parts) -> pa.Table:
    """Give 24 rows for each row of a daily panel, and one more, without a period, for any rest."""
    views, is_kept = np.zeros((len(panel), len(HOURS) + 1), np.int64), np.ones((len(panel), len(HOURS) + 1), np.bool_)
    views[numbers(parts.table["row"]), numbers(parts.table["part"].cast(pa.int64()))] = numbers(parts.table["views"])
    views[:, -1], is_kept[:, -1] = parts.rest, parts.rest != 0
    rows, hours = np.nonzero(is_kept)
    whole, is_rest = panel.take(rows), hours == len(HOURS)
    starts = whole["period"].to_numpy().astype("datetime64[m]") + hours * np.timedelta64(1, "h")
    is_unknown = ~parts.is_divided[rows] & ~is_rest
    status = pc.if_else(pc.and_(is_unknown, whole["views"].is_valid()), _MISSING, whole["status"])
    columns = {
        "period": pa.array(starts.astype(str), pa.string(), mask=is_rest),
        "title": whole["title"],
        "views": pa.array(views[is_kept], mask=is_unknown),
        "status": pc.if_else(is_rest, NO_HOUR, status),
        "date": whole["period"],
    }
    return pa.table(columns | {name: whole[name] for name in whole.column_names if name not in columns})
