"""Why a page was read on a day: the clues, each with its number."""

import datetime
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, cast

import numpy as np
import pyarrow as pa

from wiki_attention.base.dates import Period, today
from wiki_attention.base.errors import UsageError
from wiki_attention.base.options import ARGUMENT, Option
from wiki_attention.clues.clue import Clue
from wiki_attention.clues.from_counts import count_clues
from wiki_attention.clues.spike import METHOD, NoPageError, Spike
from wiki_attention.counts.answer import Answer
from wiki_attention.counts.days import period_days, range_days
from wiki_attention.counts.wiki import Wiki
from wiki_attention.store.views import DayStatus
from wiki_attention.stored.wiki import StoredWiki

if TYPE_CHECKING:
    from wiki_attention.online.finder import OnlineFinder

_DAYS_BEFORE, _DAYS_AFTER = 56, 28  # Those that the record keeps, for the chart.
_HEADINGS = {"absent": "Not found", "unknown": "Not known"}
_IN_UTC = "Days are in UTC, so an evening's news in the Americas mostly counts on the next day."
_ONLINE_CLUES = ("edits", "current_events", "main_page", "hour", "countries", "referrers")
_OFFLINE = [Clue(name, "These need --online.", "unknown") for name in _ONLINE_CLUES]


def spike(
    wiki: Wiki,
    title: Annotated[str, Option("A title or URL.", "TITLE", ARGUMENT)],
    date: Annotated[Period | None, Option("A day, or a period to search.", "[DATE]", ARGUMENT)] = None,
    *,
    download: Annotated[bool, Option("Online: allow a source of over 50 MB, as the referrers often are.")] = False,
) -> Answer:
    """Give `clue, finding` for each clue to why a page was read on a day. It reports evidence, and names no cause.

    Given a month, a year or no date, it takes the page's largest spike in that time. Clues that were not found or
    cannot be had are named in notes. Online, it adds the edits, the news, the main page and the readers' origins.
    """
    if download and isinstance(wiki, StoredWiki):
        raise UsageError("--download is for the clues of --online; give both")
    wiki.expect(today())  # Later years are evidence too.
    days = range_days(wiki, None, None) if date is None else period_days(wiki, date)
    try:
        found = Spike(wiki, title, days)
    except NoPageError as error:
        if not wiki.is_one_of_several:
            raise
        return Answer(_table([Clue("size", f"{error}.")]), days)
    method = [*found.chosen.method, METHOD]
    if len(days) > 1:
        method.append(f"We took the day of most views above the baseline from {days[0]} to {days[-1]}.")
    store = None if isinstance(wiki, StoredWiki) else _store_with(wiki, found.day)
    method += ["The story was found among all pages of the local store."] * bool(store)
    clues, fetched = count_clues(found, store), []
    if isinstance(wiki, StoredWiki):
        clues += _OFFLINE
    else:
        from wiki_attention.clues.from_web import web_clues

        fetched = list(web_clues(found, cast("OnlineFinder", wiki.finder), download=download))
    notes = [*_notes([*clues, *fetched], "absent"), *_notes(clues, "unknown"), _IN_UTC]
    # Warnings are shown even where notes are not, as in Python.
    warnings = [*_notes(fetched, "unknown"), *(" ".join(clue.caveats) for clue in fetched if clue.caveats)]
    clues += fetched
    method += dict.fromkeys(sentence for clue in clues for sentence in (*clue.method, *clue.caveats))
    return Answer(
        _table(clues),
        [found.day],
        method=method,
        notes=notes,
        warnings=warnings,
        counts_partial_days=True,
        facts={"spike": _facts(found, clues)},
    )


def _store_with(wiki: Wiki, day: datetime.date) -> StoredWiki | None:
    """Give the user's store if it has the day's stories, which are of all pages and cost no request."""
    workspace = wiki.workspace
    is_real = workspace.config.project == wiki.project and workspace.has_snapshot and not workspace.is_synthetic
    # A store that begins just before the day has no baselines, and so no stories.
    days = (day - datetime.timedelta(7), day)
    has_days = is_real and all(workspace.views.status(each) == DayStatus.COMPLETE for each in days)
    return StoredWiki(workspace) if has_days else None


def _notes(clues: Sequence[Clue], state: str) -> list[str]:
    """Name the clues of one state. Those with the same reason share a note."""
    names: dict[str, list[str]] = {}
    for clue in (clue for clue in clues if clue.state == state):
        names.setdefault(clue.finding, []).append(clue.name)
    return [f"{_HEADINGS[state]} ({', '.join(each)}): {finding}" for finding, each in names.items()]


def _table(clues: Sequence[Clue]) -> pa.Table:
    held = [clue for clue in clues if clue.state == "holds"]
    return pa.table({"clue": [clue.name for clue in held], "finding": [clue.finding for clue in held]})


def _facts(found: Spike, clues: Sequence[Clue]) -> dict[str, Any]:
    """Give what the chart shows besides the table."""
    shown = slice(max(0, found.at - _DAYS_BEFORE), max(0, found.at + _DAYS_AFTER + 1))
    series = {"views": found.views[shown], "baseline": found.baseline[shown]}
    return {
        "title": found.title,
        "day": str(found.day),
        "days": list(map(str, found.days[shown])),
        **{name: np.where(np.isnan(values), np.array(None), values).tolist() for name, values in series.items()},
        "not_found": [clue.name for clue in clues if clue.state == "absent"],
        "not_known": [clue.name for clue in clues if clue.state == "unknown"],
        **{clue.name: clue.facts for clue in clues if clue.facts},
    }
