"""One method for each address of the dashboard. Arguments come as the address spells them."""

import threading
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache, partial
from typing import TypeVar

import numpy as np

from wiki_attention.base.dates import months_between
from wiki_attention.base.errors import UsageError
from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.dashboard import rankings
from wiki_attention.dashboard.article_counts import ArticleCounts
from wiki_attention.dashboard.bundle import INDEX, bundle_files
from wiki_attention.dashboard.clues import clues
from wiki_attention.dashboard.coverage import coverage
from wiki_attention.dashboard.encoding import Payload, encode, number_list, view_list
from wiki_attention.dashboard.overview import overview
from wiki_attention.dashboard.pages import Pages
from wiki_attention.dashboard.search import TitleSearch
from wiki_attention.dashboard.stories import broad_shift, story_list, whole_story
from wiki_attention.series.theme_days import ThemeDays
from wiki_attention.stored.stories import stored_stories
from wiki_attention.workspace import Workspace

Found = TypeVar("Found")

_STORIES = 100
_RATIO_DIGITS = 3
_LONGEST_SEARCH = 1000
_LARGEST_ID = 2**32 - 1


class Payloads:
    """What the dashboard shows of one state of the store. Asking for what is not there raises UsageError."""

    def __init__(self, workspace: Workspace) -> None:
        self.state = workspace.state
        self.workspace, self.themes = workspace, ThemeDays(workspace)
        self.all_stories, self.pages = stored_stories(workspace), Pages(self.themes)
        self.overview, self.coverage = overview(self.themes, self.all_stories), coverage(workspace)
        # The page names the scripts by their hashes, so an upgrade is a new version too.
        self.version = fingerprint(
            self.state, workspace.weights.key, self.coverage, self.overview["breaks"], bundle_files()[INDEX].decode()
        )
        days = self.themes.days
        self.months = {str(month): month for month in months_between(days[0], days[-1])}
        self._days = {str(day): day for day in days}
        self._theme_numbers = {str(number): number for number in range(len(self.themes.themes))}
        self._above_normal = lru_cache(partial(rankings.above_normal, self.themes))
        self._read_month = lru_cache(1)(partial(rankings.read_month, workspace))
        self._counts = lru_cache(lambda article: ArticleCounts.of_articles(workspace, np.array([article])))
        self._indexing = threading.Lock()

    def prepare(self, is_stopped: Callable[[], bool]) -> None:
        """Open all that the first story, article and search would wait for."""
        self.titles()
        for story in self.all_stories.select(1).stories:
            if story.lead and not is_stopped():
                whole_story(story, self.themes.themes, self.workspace.snapshot)
                self.page(str(story.lead.page_id))
                self.clues(str(story.lead.page_id), str(story.peak))

    def encode(self, payload: Payload) -> bytes:
        """Write a payload as JSON, with the version by which a page notices other data."""
        return encode({"version": self.version, **payload})

    def stories(self, dates: str, theme: str | None = None) -> Payload:
        """List the largest stories of some dates, and of one theme if that is given."""
        names = self.themes.themes
        first, last = (_find(self._days, "day", day) for day in dates.partition("..")[::2])
        found, left_out = self.all_stories.select(
            _STORIES + 1, first, last, [names[self._theme(theme)]] if theme else []
        )
        return story_list(found[:_STORIES], names, left_out, is_cut=len(found) > _STORIES)

    def story(self, page_id: str, day: str) -> Payload:
        """Give the story that holds a page on a day, which is the one that `explain` gives for them."""
        when = _find(self._days, "day", day)
        self._article(page_id)
        story = self.all_stories.with_page(int(page_id), when, when)
        if not story:
            raise UsageError(f"Page {page_id} is in no story on {day}.")
        return whole_story(self.all_stories.whole(story.number), self.themes.themes, self.workspace.snapshot)

    def shift(self, theme: str, day: str) -> Payload:
        """Give the broad shift that holds a theme on a day."""
        name, when = self.themes.themes[self._theme(theme)], _find(self._days, "day", day)
        for story in self.all_stories.select(_STORIES, when, when, [name]).stories:
            if not story.lead:
                return broad_shift(self.all_stories.whole(story.number), self.themes, name)
        raise UsageError(f"{name} is in no broad shift on {day}.")

    def residuals(self, theme: str) -> Payload:
        residuals, column = self.themes.residuals, self._theme(theme)
        return {
            "baseline": view_list(residuals.baseline[:, column]),
            "excess": view_list(residuals.excess[:, column]),
            "ratio": number_list(residuals.ratio[:, column], _RATIO_DIGITS),
        }

    def most_read(self, theme: str, month: str) -> Payload:
        read = self._read_month(_find(self.months, "month", month))
        return {"days": rankings.most_read(self.themes, self._theme(theme), *read)}

    def above_normal(self, theme: str, day: str) -> Payload:
        return self._above_normal(self._theme(theme), _find(self._days, "day", day))

    def page(self, page_id: str) -> Payload:
        article = self._article(page_id)
        return next(self.pages.payloads([article], self._counts(article)))

    def clues(self, page_id: str, day: str) -> Payload:
        counts = self._counts(self._article(page_id))
        return clues(self.workspace, self.all_stories, counts, _find(self._days, "day", day))

    def search(self, q: str = "", words: str = "") -> Payload:
        return self.titles().candidates(q[:_LONGEST_SEARCH], words[:_LONGEST_SEARCH].split("|"))

    def titles(self) -> TitleSearch:
        """Give the index of titles, which one thread builds while others wait."""
        with self._indexing:
            return self._titles

    @cached_property
    def _titles(self) -> TitleSearch:
        return TitleSearch(self.workspace)

    def _article(self, page_id: str) -> int:
        snapshot = self.workspace.snapshot
        number = int(page_id) if page_id.isdecimal() and len(page_id) <= len(str(_LARGEST_ID)) else 0
        article = int(snapshot.outcomes[np.array([number])][0]) if 0 < number <= _LARGEST_ID else -1
        if article < 0 or snapshot.articles["page_id"][article].as_py() != number:
            raise UsageError(f"No stored article has the page id {page_id}.")
        return article

    def _theme(self, number: str) -> int:
        return _find(self._theme_numbers, "theme", number)


def _find(known: Mapping[str, Found], kind: str, name: str) -> Found:
    if name not in known:
        raise UsageError(f"No {kind} {name} is stored.")
    return known[name]
