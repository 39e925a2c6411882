"""Pages' views by hour, from the few blocks of each daily file that hold their titles. No API has them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from typing import Any

import numpy as np

from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.breakdowns.breakdown import Breakdown, UnavailableError, summed_parts
from wiki_attention.breakdowns.files import Fetch, Wanted, kept_files
from wiki_attention.counts.page_counts import PageCounts, TitleDays
from wiki_attention.counts.wiki import Wiki
from wiki_attention.sources.view_files import FIRST_DAY, dump_path
from wiki_attention.store.arrow_files import map_arrow, save_arrow
from wiki_attention.store.views import FIRST_DAYS

HOURS = [f"{hour:02}" for hour in range(24)]

# Each title takes a search of its own, so a page's least read titles are not looked for.
_LEAST_SHARE = 0.95
_TABLE = "hours.arrow"
_CAVEAT = (
    "Hours are in UTC, and come from Wikimedia's daily pageview_complete files. Those were searched for a page's most "
    f"read titles, which had at least {_LEAST_SHARE:.0%} of its views on the day, and for any that lay beside them."
)


def page_hours(wiki: Wiki, counts: PageCounts, days: Sequence[date], *, download: bool) -> Breakdown:
    """Give the parts `00` to `23` for each page and day that the source has. `days` are in order, and not missing."""
    if days[-1] < FIRST_DAY:
        raise UnavailableError(f"Wikimedia's daily files, which have the hours, begin on {FIRST_DAY}")
    titled, totals = counts.by_title(days, _LEAST_SHARE), counts.views(days)
    wanted, agents = {}, {}
    for column, day in enumerate(days):
        read = sorted({titled.titles[row] for row in np.flatnonzero(titled.views[:, column])})
        sought = _most_read(titled, column)
        agents[day] = [each for each in wiki.views.agents if sought and day >= FIRST_DAYS[each]]
        for agent in agents[day]:
            label = f"{wiki.project}.{agent}.{day}.{fingerprint(read, sought)}"
            work, cost = partial(_read, wiki, read, sought), partial(_cost, len(sought))
            wanted[day, agent] = Wanted(dump_path(agent, day), label, work, cost)
    hint = "Only daily files have hours."
    kept = kept_files(wiki, wiki.workspace.config.source, "hours", wanted, download=download, hint=hint)
    lacking = {day for day, _ in wanted.keys() - kept.keys()}

    def rows() -> Iterator[tuple[int, date, str, int]]:
        for column, day in enumerate(days):
            if day not in lacking:
                lines = [
                    each for agent in agents[day] for each in map_arrow(kept[day, agent].folder / _TABLE).to_pylist()
                ]
                found = list(_of_pages(titled, column, lines, wiki.views.access))
                yield from ((page, day, HOURS[hour], views) for page, hour, views in found)
                # A file leaves out the hours without views. A page that it lacks altogether is not known to have none.
                known = {page for page, *_ in found} | set(np.flatnonzero(totals[:, column] == 0).tolist())
                yield from ((page, day, hour, 0) for page in known for hour in HOURS)

    return Breakdown(summed_parts(rows()), [_CAVEAT], sorted(lacking), [each.input for each in kept.values()])


def _most_read(titled: TitleDays, column: int) -> list[str]:
    """List the titles that are worth a search on one day."""
    views, titles = titled.views[:, column], set()
    needed = _LEAST_SHARE * np.bincount(titled.pages, views)
    for row in np.argsort(-views, kind="stable"):
        if views[row] and needed[titled.pages[row]] > 0:
            needed[titled.pages[row]] -= views[row]
            titles.add(titled.titles[row])
    return sorted(titles)


def _of_pages(
    titled: TitleDays, column: int, lines: list[dict[str, Any]], access: Sequence[str]
) -> Iterator[tuple[int, int, int]]:
    """Yield the page, hour and views of the lines that count. On the day of a move, two pages can share a title."""
    owners: dict[str, dict[int, int]] = defaultdict(dict)
    for row in np.argsort(-titled.views[:, column], kind="stable").tolist():
        if titled.views[row, column]:
            owners[titled.titles[row]][int(titled.logged_ids[row])] = int(titled.pages[row])
    for line in lines:
        by_id = owners[line["title"]]
        page = by_id.get(line["page_id"], by_id.get(0) if line["page_id"] else next(iter(by_id.values()), None))
        if page is not None and (not access or line["access"] in access):
            yield page, line["hour"], line["views"]


def _cost(titles: int, size: int) -> int:
    from wiki_attention.formats.pageview_seek import bytes_to_find

    return bytes_to_find(size, titles)


def _read(wiki: Wiki, titles: list[str], sought: list[str], fetch: Fetch) -> None:
    """Keep the rows of the `sought` titles, and of the other `titles` that lie in the same blocks."""
    from wiki_attention.formats.bzip2 import Bzip2File
    from wiki_attention.formats.pageview_hours import read_hours
    from wiki_attention.formats.pageview_seek import Row, find_titles

    file = Bzip2File(fetch.file)
    spans = find_titles(file, [Row(wiki.project.encode(), title.encode()) for title in sought])
    if spans is None:
        wiki.reporter.warn(f"{fetch.file.name} is not in order, so the hours need all of it")
        fetch.allow(fetch.file.size - _cost(len(sought), fetch.file.size))
        spans = [file.whole]
    save_arrow(fetch.folder / _TABLE, read_hours(file, wiki.project, titles, spans, wiki.workspace.resources.workers))
