"""The payloads of a static copy: what the server would answer, as far as that can be listed."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import chain, groupby

import numpy as np

from wiki_attention.dashboard import addresses
from wiki_attention.dashboard.encoding import Payload, day_number, day_of, span
from wiki_attention.dashboard.payloads import Payloads
from wiki_attention.dashboard.stories import PAGES_DRAWN, peak_of, story_list
from wiki_attention.stored.folded_counts import FoldedCounts
from wiki_attention.stories.story import Story

_ARTICLES = 2000
_LISTED_STORIES = 2000  # In one file.
_LARGEST_STORIES, _LARGEST_OF_A_THEME = 100, 5
_WHOLE_STORIES = 3000
_INDEXED_PAGES = 20  # Of one story.
# Explaining a day weighs every article, so a larger wiki has fewer of its stories explained.
_ARTICLES_WEIGHED, _MOST_EXPLAINED = 10**8, 500

Files = Iterator[tuple[str, Payload]]


class StaticCopy:
    """Holds every day's most read, the largest stories with their peak days explained, and the pages named most."""

    def __init__(self, payloads: Payloads) -> None:
        self._payloads, self._task = payloads, payloads.workspace.reporter.task
        self._themes, self._stories = payloads.themes.themes, payloads.all_stories
        self._largest = self._stories.select(_LARGEST_STORIES).stories
        self._listed: dict[tuple[int, int], tuple[int, float]] = {}  # By key, its best rank and negated excess.
        self._leading: list[int] = []  # The ids of the pages that lead a seed on an explained day.
        self._ranked: Counter[int] = Counter()  # By page id, the views that a page has in the rankings.

    def files(self) -> Files:
        payloads = self._payloads
        yield addresses.VERSION, {}
        yield addresses.COVERAGE, payloads.coverage
        for theme in range(len(self._themes)):
            yield addresses.RESIDUALS.format(theme=theme), payloads.residuals(str(theme))
        ranges = self._ranges()
        yield from self._story_lists(ranges)
        yield from self._whole_stories()
        yield from self._most_read()
        chosen = self._stories_to_explain()
        explained = list(dict.fromkeys((theme, story.peak) for theme, story in chosen))
        yield from self._above_normal(explained)
        shifts = {(theme, story.peak): story for theme, story in chosen if not story.lead}
        for theme, day in shifts:
            yield addresses.SHIFT.format(theme=theme, day=day), payloads.shift(str(theme), str(day))
        articles, page_ids = self._articles_to_hold(), []
        counts = FoldedCounts.of_articles(payloads.workspace, np.array(articles, np.int64))
        with self._task("Writing articles", len(articles)) as advance:
            for page in payloads.pages.payloads(articles, counts):
                page_ids.append(page["id"])
                yield addresses.PAGE.format(page_id=page["id"]), page
                advance(1)
        spikes = [(story.lead.page_id, peak_of(story, story.lead)) for story in self._largest if story.lead]
        for page_id, day in spikes:
            yield addresses.CLUES.format(page_id=page_id, day=day), payloads.clues(str(page_id), str(day))
        yield addresses.TITLES, payloads.titles().listing(articles)
        copy = {
            "pages": page_ids,
            "explained": [(theme, day_number(day)) for theme, day in explained],
            "clues": [(page_id, day_number(day)) for page_id, day in spikes],
            "shifts": [
                {"theme": theme, "peak": day_number(day), **span(story.start, story.end)}
                for (theme, day), story in shifts.items()
            ],
            "ranges": [span(*dates) for dates in ranges],
        }
        yield addresses.OVERVIEW, payloads.overview | {"copy": copy}

    def _ranges(self) -> list[tuple[date, date]]:
        """List the dates whose stories the copy holds just as the server gives them: all days, and each year."""
        days = self._payloads.themes.days
        years = [[*own] for _, own in groupby(days, lambda day: day.year)]
        return list(dict.fromkeys((own[0], own[-1]) for own in (days, *years)))

    def _story_lists(self, ranges: list[tuple[date, date]]) -> Files:
        with self._task("Listing stories", len(self._themes) + 1) as advance:
            for theme in (None, *range(len(self._themes))):
                address = addresses.STORIES if theme is None else addresses.THEME_STORIES
                lists = {
                    dates: self._payloads.stories(dates, None if theme is None else str(theme))
                    for dates in (f"{first}..{last}" for first, last in ranges)
                }
                lists[addresses.ANY_DATES] = self._story_list([] if theme is None else [self._themes[theme]])
                for dates, listing in lists.items():
                    for rank, story in enumerate(listing["stories"]):
                        if story["title"]:
                            key, order = (story["key"]["page"], story["key"]["day"]), (rank, -story["excess"])
                            self._listed[key] = min(order, self._listed.get(key, order))
                    yield address.format(theme=theme, dates=dates), listing
                advance(1)

    def _whole_stories(self) -> Files:
        """Give the stories that stand highest in any list, and an index that finds each by a page and a day."""
        index: dict[int, list[tuple[int, ...]]] = defaultdict(list)
        written, keys = set(), sorted(self._listed, key=self._listed.__getitem__)[:_WHOLE_STORIES]
        with self._task("Writing stories", len(keys)) as advance:
            for page_id, day in keys:
                story = self._payloads.story(str(page_id), str(day_of(day)))
                key = story["key"]["page"], story["key"]["day"]
                for at, page in enumerate(story["pages"]):
                    if page["id"] == page_id or (at < _INDEXED_PAGES and key not in written):
                        index[page["id"]].append((page["start"], page["end"], *key))
                if key not in written:
                    written.add(key)
                    yield addresses.STORY.format(page_id=key[0], day=day_of(key[1])), story
                advance(1)
        yield addresses.STORY_INDEX, {"pages": {page_id: list(dict.fromkeys(own)) for page_id, own in index.items()}}

    def _story_list(self, themes: list[str]) -> Payload:
        """List all stories, or if they are too many the largest of all and of each month."""
        stories, left_out = self._stories.select(_LISTED_STORIES + 1, themes=themes)
        is_cut = len(stories) > _LISTED_STORIES
        if is_cut:
            months = self._payloads.months.values()
            count = max(1, _LISTED_STORIES // len(months))
            monthly = (self._stories.select(count, month.first, month.last, themes).stories for month in months)
            distinct = dict.fromkeys(story.number for story in chain(stories[:_LARGEST_STORIES], *monthly))
            stories = sorted(map(self._stories.whole, distinct), key=lambda story: -story.excess)
        return story_list(stories, self._themes, left_out, is_cut=is_cut, by_day=True)

    def _most_read(self) -> Files:
        with self._task("Writing rankings", len(self._payloads.months)) as advance:
            for month in self._payloads.months:
                for theme in range(len(self._themes)):
                    payload = self._payloads.most_read(str(theme), month)
                    for seed in chain.from_iterable(day["seeds"] for day in payload["days"].values()):
                        for page_id, *_, views, _ in seed["pages"]:
                            self._ranked[page_id] += views
                    yield addresses.MOST_READ.format(theme=theme, month=month), payload
                advance(1)

    def _stories_to_explain(self) -> list[tuple[int, Story]]:
        """Choose the largest stories in each of their themes, and each theme's own largest."""
        affordable = _ARTICLES_WEIGHED // max(1, len(self._payloads.workspace.snapshot.articles))
        largest = self._stories.select(min(_MOST_EXPLAINED, max(_LARGEST_STORIES, affordable))).stories
        chosen = [(self._themes.index(theme), story) for story in largest for theme in story.themes]
        for number, theme in enumerate(self._themes):
            chosen += [(number, story) for story in self._stories.select(_LARGEST_OF_A_THEME, themes=[theme]).stories]
        return chosen

    def _above_normal(self, peaks: list[tuple[int, date]]) -> Files:
        with self._task("Explaining stories", len(peaks)) as advance:
            for theme, day in peaks:
                ranking = self._payloads.above_normal(str(theme), str(day))
                self._leading += [page[0] for seed in ranking["seeds"] for page in seed["pages"][:1]]
                yield addresses.ABOVE_NORMAL.format(theme=theme, day=day), ranking
                advance(1)

    def _articles_to_hold(self) -> list[int]:
        """Choose the articles of the largest stories and of the rankings, then the most read of the others."""
        named = [story.lead.page_id for story in self._largest if story.lead]
        named += [page.page_id for story in self._largest for page in story.pages[:PAGES_DRAWN]]
        ranked = [page_id for page_id, _ in self._ranked.most_common(_ARTICLES)]
        leading = list(dict.fromkeys(named + self._leading))[: _ARTICLES // 2]
        articles = self._payloads.workspace.snapshot.outcomes[np.array(leading + ranked, np.int64)].tolist()
        return list(dict.fromkeys(articles + self._payloads.titles().most_read[:_ARTICLES].tolist()))[:_ARTICLES]
