"""Where pages' readers came from in a month, by Wikimedia's clickstream."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa

from wiki_attention.base.dates import Month
from wiki_attention.base.wikis import database_name
from wiki_attention.breakdowns.breakdown import Breakdown, UnavailableError, require_comparable, summed_parts
from wiki_attention.breakdowns.click_index import read_index, write_index
from wiki_attention.breakdowns.files import Fetch, Wanted, kept_files
from wiki_attention.counts.page_counts import PageCounts
from wiki_attention.counts.wiki import Wiki
from wiki_attention.formats.titles import few_title_keys
from wiki_attention.store.views import DayStatus

# The referrers that are no articles. The last has most social sites since 2023, so it is counted with other sites.
OUTSIDE = {
    "other-search": "search engines",
    "other-empty": "no referrer",
    "other-internal": "other Wikimedia pages",
    "other-external": "other websites",
}
_MERGED = {"other-other": "other-external"}

_FIRST_MONTH, _SHORT_MONTH, _FIRST_FULL_COUNT = Month(2017, 11), Month(2025, 4), Month(2019, 4)
_INDEX = "clicks.arrow"
_LEAST_SHARE = 0.9  # The title that the file has is the page's own, so its least read ones need not be found.
_HINT = "A month appears in the first two weeks of the next, for about 40 Wikipedias, and before 2024-08 for 11."
_CAVEAT = (
    "Referrers come from Wikimedia's monthly clickstream, so they are of whole months and of no single day. It leaves "
    "out a referrer with fewer than 10 clicks in the month, the apps, and clicks from pages that are no articles. "
    "Its `other-other`, which has most social sites since 2023, is counted under `other-external`."
)


def page_referrers(wiki: Wiki, counts: PageCounts, days: Sequence[date], *, download: bool) -> Breakdown:
    """Give a part for each referrer in each whole month that one of `days` lies in, under the month's first day."""
    require_comparable(wiki, counts, "referrers")
    months, database = sorted(set(map(Month.of, days))), database_name(wiki.project)
    if months[-1] < _FIRST_MONTH:
        raise UnavailableError(f"Wikimedia's monthly clickstream begins in {_FIRST_MONTH}")
    wanted = {
        month: Wanted(f"other/clickstream/{month}/clickstream-{database}-{month}.tsv.gz", f"{database}.{month}", _read)
        for month in months
        if month >= _FIRST_MONTH
    }
    kept = kept_files(wiki, wiki.workspace.config.source, "clickstream", wanted, download=download, hint=_HINT)
    wiki.expect(months[-1].last)

    rows = (row for month, (folder,) in kept.items() for row in _month_rows(wiki, counts, month, folder / _INDEX))
    caveats = [
        _CAVEAT,
        *[f"Its months before {_FIRST_FULL_COUNT} are undercounted."] * (min(kept) < _FIRST_FULL_COUNT),
        *[f"Its file of {_SHORT_MONTH} lacks about five days."] * (_SHORT_MONTH in kept),
    ]
    lacking = [day for day in days if Month.of(day) not in kept]
    return Breakdown(summed_parts(rows), caveats, lacking, [each.input for each in kept.values()], OUTSIDE)


def _month_rows(wiki: Wiki, counts: PageCounts, month: Month, index: Path) -> Iterator[tuple[int, date, str, int]]:
    """Yield the pages' rows. The file has each page under the title that it had at the month's end.

    Of the titles that a page was read under and that the file has, that is the one which it was last read under most.
    """
    days = [day for day in month.days if wiki.views.status(day) != DayStatus.MISSING]
    titled = counts.by_title(days, _LEAST_SHARE)
    keys, found = few_title_keys(pa.array(titled.titles, pa.string())), defaultdict(list)
    for key, referrer, clicks in zip(*read_index(index, keys).to_pydict().values(), strict=True):
        found[key].append((referrer.decode(errors="replace"), clicks))
    done = set()
    for row in np.lexsort(titled.views.T)[::-1]:
        key, page = int(keys[row]), int(titled.pages[row])
        if key in found and page not in done and titled.views[row].any():
            done.add(page)
            yield from ((page, month.first, _MERGED.get(title, title), clicks) for title, clicks in found.pop(key))


def _read(fetch: Fetch) -> None:
    write_index(fetch.whole(), fetch.file.name, fetch.folder / _INDEX)
