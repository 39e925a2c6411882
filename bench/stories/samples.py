"""Real counts with their keys, held in memory so that their stories can be found again with any weights."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from wiki_attention import Project
from wiki_attention.base.dates import days_between
from wiki_attention.counts.wiki import complete_views
from wiki_attention.fold.reading import window_totals
from wiki_attention.statistics.bots import Suspects
from wiki_attention.statistics.rises import least_views
from wiki_attention.store.views import DayStatus
from wiki_attention.stored.folded_counts import FoldedCounts
from wiki_attention.stories.bursts import DAYS_BEFORE, NO_BURSTS
from wiki_attention.stories.curves import NO_PAGE, Curves
from wiki_attention.stories.evidence import Evidence
from wiki_attention.stories.finding import Counts, find_bursts
from wiki_attention.stories.joining import join
from wiki_attention.stories.listing import Stories
from wiki_attention.stories.merge import DAYS_AROUND, Pairs

LAYER = "#"  # In a sample of layers, a title ends in this and the days by which its layer was moved.

_ENGLISH_VIEWS = 240e6  # On a day. They set the size that a burst needs.


@dataclass(frozen=True)
class Facts:
    """The `PageFacts` of the rows of a table of `title`, `description` and `categories`."""

    pages: pd.DataFrame
    known_links: pd.DataFrame | None = None  # A row for each `source` and `target`.

    def titles(self) -> list[str]:
        return list(self.pages.title)

    english_titles = titles

    def descriptions(self) -> list[str]:
        return list(self.pages.description)

    def categories(self) -> list[list[str]]:
        return list(self.pages.categories)

    def links(self) -> sparse.csr_array | None:
        if self.known_links is None:
            return None
        ends = np.array([pd.Index(self.pages.title).get_indexer(self.known_links[end]) for end in ("source", "target")])
        ends = ends[:, (ends >= 0).all(axis=0)]
        return sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)), shape=(len(self.pages),) * 2)

    def have_links(self) -> np.ndarray:
        return self.pages.title.isin([] if self.known_links is None else self.known_links.source).to_numpy()


@dataclass(frozen=True)
class Sample:
    """Views by day and page. They run from DAYS_BEFORE the `first` day to DAYS_AROUND after the last."""

    first: date
    views: np.ndarray
    wiki_views: np.ndarray
    facts: Facts
    suspects: Suspects
    key: pd.DataFrame

    @classmethod
    def of(cls, project: Project, key: pd.DataFrame) -> "Sample":
        """Read all pages that have views in a store."""
        workspace = project.workspace()
        days = workspace.views.with_status(DayStatus.COMPLETE, workspace.views.days)
        articles = np.flatnonzero(window_totals(workspace, days))
        counts = FoldedCounts.of_articles(workspace, articles)
        around = days_between(days[0] - timedelta(DAYS_BEFORE), days[-1] + timedelta(DAYS_AROUND))
        views, wiki_views = complete_views(workspace.views, counts, around)
        facts = counts.facts()
        pages = {"title": facts.titles(), "description": facts.descriptions(), "categories": facts.categories()}
        return cls(days[0], views, wiki_views, Facts(pd.DataFrame(pages).fillna("")), counts.suspects(days), key)

    def with_links(self, links: pd.DataFrame) -> "Sample":
        """Add some pages' links. Those to other pages are dropped, since a store knows both ends of a link."""
        links = links[links.target.isin(links.source)].drop_duplicates()
        return replace(self, facts=replace(self.facts, known_links=links))

    def without_days_under(self, least: int) -> "Sample":
        """Take away the views of quiet days, so that many pages seem to have had no readers before their bursts."""
        return replace(self, views=np.where(self.views < least, 0, self.views))

    def in_layers(self, weeks: int) -> "Sample":
        """Cut the days into spans of so many weeks and lay those over each other, to make a crowd of real curves.

        Weekdays stay as they were. A story that holds pages of two layers is wrong, whatever the key says.
        """
        span, first = 7 * weeks, np.datetime64(self.first)
        views, pages, suspects, keys = [], [], [], []
        for start in range(0, len(self.views) - DAYS_BEFORE - DAYS_AROUND - span + 1, span):
            own = self.views[start : start + DAYS_BEFORE + span + DAYS_AROUND]
            kept = np.flatnonzero(np.nanmax(own[DAYS_BEFORE:-DAYS_AROUND], axis=0) >= least_views(_ENGLISH_VIEWS))
            mark, shift, length = f"{LAYER}{start}", np.timedelta64(start, "D"), np.timedelta64(span - 1, "D")
            found = self.suspects.among(kept)
            found = found._replace(pages=found.pages + sum(map(len, pages)), days=found.days - shift)
            suspects.append(found.take(np.flatnonzero((found.days >= first) & (found.days <= first + length))))
            key = self.key.assign(title=self.key.title + mark, story=self.key.story + mark, peak=self.key.peak - shift)
            keys.append(key[key.peak.between(first, first + length)])
            views.append(own[:, kept])
            pages.append(self.facts.pages.iloc[kept].assign(layer=start))
        *columns, titles = zip(*suspects, strict=True)
        return Sample(
            self.first,
            np.hstack(views),
            np.full(len(views[0]), _ENGLISH_VIEWS),
            Facts(pd.concat(pages, ignore_index=True)),
            Suspects(*map(np.concatenate, columns), pa.chunked_array(each.combine_chunks() for each in titles)),
            pd.concat(keys, ignore_index=True),
        )

    @cached_property
    def titles(self) -> pd.Series:
        pages = self.facts.pages
        return pages.title + LAYER + pages.layer.astype(str) if "layer" in pages else pages.title

    @cached_property
    def found(self) -> tuple[Curves, Evidence]:
        """The bursts, and the evidence on their pairs. A page is not paired with itself in another layer."""
        pages, origin = self.facts.pages, self.first.toordinal() - DAYS_BEFORE
        curves, days, _ = find_bursts(
            Counts(np.arange(len(pages)), origin, self.views, self.wiki_views),
            range(DAYS_BEFORE, len(self.views) - DAYS_AROUND),
            NO_BURSTS,
            lambda numbers: replace(self.facts, pages=pages.iloc[numbers]),
        )
        later, earlier, terms = zip(*days, strict=True)
        later, earlier, names = np.concatenate(later), np.concatenate(earlier), pd.factorize(pages.title)[0]
        kept = names[later & NO_PAGE] != names[earlier & NO_PAGE]
        joined = {name: np.concatenate([day[name] for day in terms])[kept] for name in terms[0]}
        return curves, Evidence(later[kept], earlier[kept], joined)

    def true_days(self, bursts: np.ndarray) -> np.ndarray:
        """Give the ordinal of the day on which each of some bursts began, before any layers were moved."""
        return (bursts >> 32) + self.facts.pages.reindex(columns=["layer"], fill_value=0).layer.to_numpy()[
            bursts & NO_PAGE
        ]

    def true_stories(self, bursts: np.ndarray) -> np.ndarray:
        """Number the bursts by the key's story of their highest peak, with -1 where that is not known."""
        curves, pages = self.found[0], pd.Index(self.titles).get_indexer(self.key.title)
        days = self.key.peak.map(date.toordinal).to_numpy()
        key = self.key.assign(stretch=curves.holding(pages, days), number=pd.factorize(self.key.story)[0])
        key = key[key.stretch >= 0].sort_values("views").drop_duplicates("stretch", keep="last")
        key = key[key.kind != "unknown"]
        return pd.Series(key.number.to_numpy(), curves.bursts[key.stretch]).reindex(bursts, fill_value=-1).to_numpy()

    def stories(self, pairs: Pairs) -> pd.DataFrame:
        """Give a row for each page of each story."""
        pages = pa.table({"page_id": self.titles.index, "title": self.titles, "description": self.facts.descriptions()})
        joined = join(self.found[0], pairs, pages, self.suspects)
        rows = [
            (rank, story.title, story.peak, page.title, page.start, page.end)
            for rank, story in enumerate(Stories(joined).select(len(joined.curves.bursts)).stories, 1)
            for page in story.pages
        ]
        rows = pd.DataFrame(rows, columns=["rank", "name", "peak", "page", "start", "end"])
        return rows.astype(dict.fromkeys(("start", "end", "peak"), "datetime64[us]"))
