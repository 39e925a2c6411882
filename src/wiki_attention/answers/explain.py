"""What a story, or a theme's views on some days, are made of: seeds and pages, each against its own baseline.

Every page of the theme is weighed, so the rankings are exact. Medians do not add up, so what the listed
rows leave of the whole is a remainder, not a sum over the other pages.
"""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arguments import at_least
from wiki_attention.base.arrays import Array
from wiki_attention.base.dates import DateLike, Period, days_between, describe_days
from wiki_attention.base.errors import UsageError
from wiki_attention.base.memory import memory_for_ranking
from wiki_attention.counts.articles.reading import ArticleDays, window_totals
from wiki_attention.counts.baselines import NO_DAY, REACH, baseline, frozen_reference_days
from wiki_attention.counts.days import period_days, range_days, report_caveats, require_days
from wiki_attention.counts.membership import OTHER_PAGES, Members
from wiki_attention.counts.order import highest
from wiki_attention.counts.series import SeriesStore
from wiki_attention.counts.stories.finder import Stories, Story
from wiki_attention.counts.theme_days import ThemeDays
from wiki_attention.store.pasted_pages import find_pages
from wiki_attention.store.views import DayStatus
from wiki_attention.themes.walk import WHOLE
from wiki_attention.workspace import Workspace

ORDERS = ("excess", "volume", "fall")
OTHER_SEEDS = "(other seeds)"


def explain(
    workspace: Workspace,
    theme: str,
    date: Period | None,
    *,
    by: str,
    seeds: int,
    pages: int,
    start: DateLike | None,
    end: DateLike | None,
    story: bool,
) -> pa.Table:
    """Answer `Project.explain`."""
    at_least(0, seeds=seeds, pages=pages)
    if not seeds and not pages:
        raise UsageError("seeds and pages cannot both be 0")
    if by not in ORDERS:
        raise UsageError(f"by: {by!r} is not one of {', '.join(ORDERS)}")
    name = _theme_or_none(workspace, theme)
    if story or name is None:
        days = period_days(workspace, date, start, end) if date else range_days(workspace, start, end)
        return _story_table(workspace, _find_story(workspace, theme, name, days), by, pages)
    days = period_days(workspace, date, start, end)
    explanation = Explanation(workspace, name, days, by)
    whole, references = explanation.whole, explanation.reference_days
    report_caveats(workspace, days, against=references)
    workspace.reporter.note(
        f"{name}, {describe_days(explanation.days)}: {whole.views:,.0f} views"
        + (f", {whole.excess:+,.0f} against a baseline from {describe_days(references)}." if references else ".")
    )
    if not references:
        workspace.reporter.warn("too few earlier days are stored to make a baseline from, so this is ranked by volume")
    return explanation_table(explanation, seeds, pages)


def _theme_or_none(workspace: Workspace, text: str) -> str | None:
    """Give the theme that a text names, or None if it names an article instead."""
    try:
        return workspace.weights.theme_named(text)
    except UsageError as error:
        if _article(workspace, text) < 0:
            raise UsageError(f"{error}. Nor is it an article, whose story could be explained.") from None
        return None


def _article(workspace: Workspace, text: str) -> int:
    """Give the number of the article that a text names, or a negative one."""
    return int(find_pages(workspace.snapshot, workspace.config.project, [text]).outcomes[0])


def _find_story(workspace: Workspace, text: str, theme: str | None, days: list[date]) -> Story:
    """Find the story on those days in which the named article had most excess, or else the theme's largest."""
    require_days(workspace, days)
    stories, article = Stories(ThemeDays(workspace), bots=True), _article(workspace, text)
    if article >= 0 and (found := stories.with_article(article, days[0], days[-1])):
        return found
    if theme and (largest := stories.select(1, days[0], days[-1], [theme])):
        return largest[0]
    raise UsageError(f"{text} is in no story on {describe_days(days)}; `events` lists the stories")


def _story_table(workspace: Workspace, story: Story, order: str, count: int) -> pa.Table:
    """Give a story's leading pages and its remainder: the rows add up to the story."""
    report_caveats(workspace, days := days_between(story.start, story.end))
    workspace.reporter.note(
        f"{story.title or 'A story that no page leads'}, {describe_days(days)}: {story.views:,.0f} views, "
        f"{story.excess:+,.0f} against baselines from the weeks before." + (f" {story.flag}." if story.flag else "")
    )
    if not story.pages:
        workspace.reporter.note(f"`explain {story.theme} {story.start}..{story.end}` ranks the pages of its theme.")
    scores = {"excess": lambda page: -page.excess, "volume": lambda page: -page.views, "fall": lambda page: page.excess}
    listed = sorted(story.pages, key=scores[order])[:count]
    weights, parts = workspace.weights, [Part(page.views, page.baseline) for page in listed]
    seeds = [weights.seed_titles[Members.among(weights, np.array([page.article])).merged().seeds[0]] for page in listed]
    rows = [
        _row(part, seed=seed, rank=rank, title=page.title, views=int(page.views), weight=1, page_id=page.page_id)
        for rank, (page, part, seed) in enumerate(zip(listed, parts, seeds, strict=True), 1)
    ]
    rest = Part(story.views, story.views - story.excess).without(parts)
    return pa.Table.from_pylist([*rows, _row(rest, title=OTHER_PAGES)], _SCHEMA)


class Part(NamedTuple):
    """Some of a theme's or a story's views. Both numbers are weighted; the baseline is NaN without earlier days."""

    views: float
    baseline: float

    @property
    def excess(self) -> float:
        return self.views - self.baseline

    def without(self, parts: Sequence["Part"]) -> "Part":
        return Part(self.views - sum(p.views for p in parts), self.baseline - sum(p.baseline for p in parts))


class SeedPart(NamedTuple):
    number: int
    title: str
    part: Part


class PagePart(NamedTuple):
    page_id: int
    title: str
    seed: str
    views: int  # Unweighted.
    weight: float
    part: Part


class Explanation:
    """A theme's seeds and pages on the complete ones among `days`, against baselines frozen before the first."""

    def __init__(self, workspace: Workspace, theme: str, days: Sequence[date], order: str = "excess") -> None:
        self._workspace, self._order = workspace, order
        self._seeds = workspace.weights.seeds_of(theme)
        self.days = require_days(workspace, days)
        self.reference_days, self._references, self._repeats = _references(workspace, self.days)
        units = SeriesStore(workspace).read(self.days + self.reference_days).units[:, self._seeds]
        views = np.column_stack([units, units.sum(axis=1)]) / WHOLE
        self._views = views[: len(self.days)].sum(axis=0)
        self._baselines = self._baseline(views[len(self.days) :])
        self.whole = Part(float(self._views[-1]), float(self._baselines[-1]))
        # Medians do not add up, so the seeds' own baselines sum to something else than the theme's.
        self.seed_sum = Part(self.whole.views, float(self._baselines[:-1].sum()))

    def seeds(self, count: int) -> list[SeedPart]:
        """Rank the theme's seeds."""
        titles = self._workspace.weights.seed_titles[self._seeds]
        scores = self._score(self._views, self._baselines)[:-1]
        return [
            SeedPart(self._seeds.start + at, titles[at], Part(float(self._views[at]), float(self._baselines[at])))
            for at in highest(scores, count, pa.chunked_array([titles])).tolist()
        ]

    def pages(self, count: int, seed: SeedPart | None = None) -> list[PagePart]:
        """Rank the pages of one seed, or of the whole theme."""
        members, rows, views, baselines = self._pages
        if seed is None:
            members = members.merged()
        else:
            own = np.flatnonzero(members.seeds == seed.number)
            members, views, baselines = members.take(own), views[rows[own]], baselines[rows[own]]
        table, seed_titles = self._workspace.snapshot.articles, self._workspace.weights.seed_titles
        shares = members.weights / WHOLE
        best = highest(self._score(views, baselines) * shares, count, table["title"], members.articles)
        return [
            PagePart(
                page["page_id"],
                page["title"],
                seed_titles[members.seeds[at]],
                int(views[at]),
                float(shares[at]),
                Part(float(views[at] * shares[at]), float(baselines[at] * shares[at])),
            )
            for at, page in zip(best, table.take(members.articles[best]).to_pylist(), strict=True)
        ]

    def page_sum(self, seed: SeedPart) -> Part:
        """Sum the weighted views of all of a seed's pages, and their own baselines."""
        return Part(seed.part.views, float(self._page_baselines[seed.number]))

    @cached_property
    def _page_baselines(self) -> Array:
        members, rows, _, baselines = self._pages
        return np.bincount(members.seeds, baselines[rows] * members.weights, self._seeds.stop) / WHOLE

    @cached_property
    def _pages(self) -> tuple[Members, Array, Array, Array]:
        """The theme's members; each one's row among its distinct articles; and those articles' views and baselines."""
        workspace = self._workspace
        needed = memory_for_ranking(len(workspace.snapshot.articles), len(workspace.weights.article_weights))
        needed.require(workspace.resources)
        members = Members.of(workspace.weights, self._seeds, workspace.resources.workers)
        is_first = np.diff(members.articles, prepend=-1) != 0
        articles, rows = members.articles[is_first], is_first.cumsum() - 1
        views = window_totals(workspace, self.days, articles)
        return members, rows, views, ArticleDays.of(workspace, self.reference_days).reduce(self._baseline, articles)

    def _baseline(self, on_reference_days: Array) -> Array:
        return (self._repeats[:, None] * baseline(on_reference_days, self._references)).sum(axis=0)

    def _score(self, views: Array, baselines: Array) -> Array:
        """Score by the chosen order. Without a baseline, volume is all there is to go by."""
        if self._order == "volume" or not self.reference_days:
            return views
        return views - baselines if self._order == "excess" else baselines - views


def _references(workspace: Workspace, days: list[date]) -> tuple[list[date], Array, Array]:
    """Give the reference days, the distinct sets of them as positions, and how many days each serves."""
    around = days_between(days[0] - timedelta(REACH), days[-1])
    complete = np.array([workspace.views.status(day) == DayStatus.COMPLETE for day in around])
    references = frozen_reference_days(complete, np.array([(day - around[0]).days for day in days]))
    sets, repeats = np.unique(references, axis=0, return_counts=True)
    used = np.unique(sets[sets != NO_DAY])
    return [around[day] for day in used], np.where(sets == NO_DAY, NO_DAY, used.searchsorted(sets)), repeats


def explanation_table(explanation: Explanation, seeds: int, pages: int) -> pa.Table:
    """List each seed's pages and its remainder, then the theme's remainder: the rows add up to the whole.

    With no `seeds`, pages are ranked across the theme. With no `pages`, there is a row for each seed.
    """

    def page_rows(whole: Part, seed: SeedPart | None) -> list[dict[str, Any]]:
        listed = explanation.pages(pages, seed)
        rest = _row(whole.without([page.part for page in listed]), seed=seed and seed.title, title=OTHER_PAGES)
        return [*(_row(**page._asdict(), rank=rank) for rank, page in enumerate(listed, 1)), rest]

    if not seeds:
        return pa.Table.from_pylist(page_rows(explanation.whole, None), _SCHEMA)
    listed, rows = explanation.seeds(seeds), []
    for rank, seed in enumerate(listed, 1):
        rows += page_rows(seed.part, seed) if pages else [_row(seed.part, seed=seed.title, rank=rank)]
    rows.append(_row(explanation.whole.without([seed.part for seed in listed]), seed=OTHER_SEEDS))
    table = pa.Table.from_pylist(rows, _SCHEMA)
    return table if pages else table.drop_columns(["title", "views", "weight", "page_id"])


def _row(part: Part, **names: Any) -> dict[str, Any]:
    numbers = {"weighted_views": part.views, "baseline": part.baseline, "excess": part.excess}
    return names | {name: None if np.isnan(value) else value for name, value in numbers.items()}


_SCHEMA = pa.schema(
    {
        "seed": pa.string(),
        "rank": pa.int64(),
        "title": pa.string(),
        **dict.fromkeys(("excess", "weighted_views", "baseline"), pa.float64()),
        "views": pa.int64(),
        "weight": pa.float64(),
        "page_id": pa.int64(),
    }
)
