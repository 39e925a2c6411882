"""Pages' views by country, from Wikimedia's differentially private daily files."""

from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wiki_attention.breakdowns.breakdown import Breakdown, UnavailableError, require_comparable, summed_parts
from wiki_attention.breakdowns.country_rules import DATA_SETS, caveats, data_set
from wiki_attention.breakdowns.files import Fetch, Wanted, kept_files
from wiki_attention.counts.page_counts import PageCounts
from wiki_attention.counts.wiki import Wiki
from wiki_attention.formats.country_views import read_countries

_TABLE = "countries.parquet"
_HINT = "A day appears one or two days later. `country_source` in the config names another place."


def page_countries(wiki: Wiki, counts: PageCounts, days: Sequence[date], *, download: bool) -> Breakdown:
    """Give a part for each published country, by its ISO code, on each day. `days` are in order, and not missing."""
    require_comparable(wiki, counts, "views by country")
    if not (published := [day for day in days if day >= DATA_SETS[0].first_day]):
        raise UnavailableError(f"Wikimedia's views by country begin on {DATA_SETS[0].first_day}")
    wanted = {day: Wanted(f"published/datasets/{data_set(day).folder}/{day}.tsv", str(day), _read) for day in published}
    kept = kept_files(wiki, wiki.workspace.config.country_location, "countries", wanted, download=download, hint=_HINT)
    # A row's title is any one of the page's, so titles are matched only in the oldest files, which have no ids.
    by_id, names = {page_id: page for page, page_id in enumerate(counts.page_ids.tolist())}, {}
    without_ids = [day for day in kept if data_set(day) == DATA_SETS[0]]
    titled = counts.by_title(without_ids) if without_ids else None

    def rows() -> Iterator[tuple[int, date, str, int]]:
        for day, (folder,) in kept.items():
            column, pages = "page_id", by_id
            if titled and day in without_ids:
                read = np.flatnonzero(titled.views[:, without_ids.index(day)])
                column, pages = "title", {titled.titles[row]: titled.pages[row] for row in read}
            if pages:
                with pq.ParquetFile(folder / _TABLE) as file:
                    table = file.read(["name", "code", "project", column, "views"])
                own = table.filter(pc.field(column).isin(list(pages)) & (pc.field("project") == wiki.project))
                for row in own.to_pylist():
                    names[row["code"]] = row["name"]
                    yield pages[row[column]], day, row["code"], row["views"]

    lacking, inputs = [day for day in days if day not in kept], [each.input for each in kept.values()]
    return Breakdown(summed_parts(rows()), list(caveats(list(kept))), lacking, inputs, names)


def _read(fetch: Fetch) -> None:
    pq.write_table(read_countries(fetch.whole(), fetch.file.name), fetch.folder / _TABLE, compression="zstd")
