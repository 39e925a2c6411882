"""Which titles were a page's on which days, and when the page was made.

The API counts views by title. A rename that left a redirect needs nothing more, but one that left none does, and so
does a title that went from one page to another. The wiki tells of these for one page a request, so in a long job it is
asked only about pages whose views start late or step up or down for good.
"""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.formats.namespaces import ARTICLE_NAMESPACE
from wiki_attention.online.replies import day_at, position
from wiki_attention.sources.api_wiki import Move, Page, Query, Revision

# The factor by which views must step to be looked into: in a long job, and in a thorough one.
_LARGE_STEP, _SMALL_STEP = 8, 3
_SHARP_DAYS, _LASTING_DAYS = 7, 91
_NEARBY = timedelta(5)  # How far from a step its move is looked for.
_QUIET_SPELL = timedelta(60)  # How long a moved page may have waited for its first view.
_LINK = re.compile(r"\[\[:?([^\[\]|#]+)")


def step_days(views: Array, factor: float) -> list[int]:
    """Find the places at which a series steps up or down by a `factor`, at once and for months, as news does not."""
    sums, places = np.append(0, np.log1p(views).cumsum()), np.arange(1, len(views))

    def change(width: int) -> Array:
        low, high = (places - width).clip(min=0), (places + width).clip(max=len(views))
        return (sums[high] - sums[places]) / (high - places) - (sums[places] - sums[low]) / (places - low)

    sharp, lasting = change(_SHARP_DAYS), change(_LASTING_DAYS)
    sizes = np.where(sharp * lasting > 0, np.minimum(np.abs(sharp), np.abs(lasting)), 0)
    large = np.flatnonzero(sizes >= np.log(factor))
    runs = np.split(large, np.flatnonzero(np.diff(large) > 1) + 1) if len(large) else []
    return [int(places[run[np.abs(sharp[run]).argmax()]]) for run in runs]


def moves_from(query: Callable[..., Query], title: str) -> list[Move]:
    """Read the log of the moves away from a title."""
    return query(list="logevents", letype="move", letitle=title, lelimit="max").logevents


class PageHistory:
    """One page's views under each of its titles, without the days on which a title was another page's."""

    def __init__(
        self,
        page: Page,
        views: dict[str, Array],
        is_loaded: Array,
        query: Callable[..., Query],
        views_of: Callable[[str], Array],
    ) -> None:
        """`views` has the series of the page's title and redirects, and `views_of` fetches a former title's."""
        self._page, self._query, self._views_of, self._is_loaded = page, query, views_of, is_loaded
        self._views, self._current = dict(views), set(views)
        self._former: set[str] = set()
        self._logs: dict[str, list[Move]] = {}
        self._revisions: list[Revision] = []
        self._searched: list[tuple[date, date]] = []
        self._published: date | None = None

    @property
    def by_title(self) -> dict[str, Array]:
        """Each title's views on the days when it was this page's."""
        return {title: views[: len(self._is_loaded)] * self.held(title) for title, views in self._views.items()}

    @property
    def views(self) -> Array:
        return np.sum(list(self.by_title.values()), axis=0) * self._is_loaded

    def held(self, title: str) -> Array:
        """Tell on which days a title was this page's: up to each move away from it, it was the moved page's."""
        held = np.full(len(self._is_loaded), title in self._current)
        ids = {self._page.pageid, *(link.pageid for link in self._page.redirects)} - {0}
        for move in sorted(self._logs.get(title, ()), key=lambda each: each.timestamp, reverse=True):
            is_ours = move.logpage in ids or move.params.target_title in self._current | self._former
            # The day of the move goes to the page that had the title for most of it, if two had.
            keeps_day = move.timestamp.hour >= 12 or not move.pageid
            held[: max(0, position(move.timestamp.date()) + keeps_day)] = is_ours
        return held

    def trace(self, since: date, *, thorough: bool) -> date | None:
        """Look for the moves that bear on the days from `since`. Gives the day of creation, if it may be later.

        With `thorough`, the page's title is looked up in the log in any case, and smaller steps are looked into.
        """
        if thorough:
            self._read_log(self._page.title, since)
        # A former title's views may show further steps, so it goes on until nothing new turns up.
        while True:
            state = len(self._logs), len(self._searched), len(self._former)
            self._find_former_titles(since)
            viewed = np.flatnonzero(views := self.views)
            first_view = day_at(viewed[0]) if len(viewed) else date.max
            created = self._creation(first_view) if first_view > since else None
            days = np.flatnonzero(self._is_loaded & (np.arange(len(views)) >= position(first_view)))
            steps = days[step_days(views[days], _SMALL_STEP if thorough else _LARGE_STEP)]
            for step in steps[steps > position(since)].tolist():
                self._explain_step(step, since)
            if state == (len(self._logs), len(self._searched), len(self._former)):
                return created and min(self._published or created, first_view)

    def _creation(self, first_view: date) -> date | None:
        """Give the day of the first revision, and read the history around the page's first view."""
        if not self._searched or self._searched[0][0] != date.min:
            reply = self._history()
            last = max((each.timestamp.date() for each in self._revisions), default=date.max)
            self._searched.insert(0, (date.min, last - timedelta(1) if reply.is_cut else date.max))
        created = min((each.timestamp.date() for each in self._revisions), default=None)
        if created and first_view - created > _NEARBY:
            latest = min(first_view, day_at(len(self._is_loaded)))
            self._search(latest - _QUIET_SPELL, date.max if first_view == date.max else first_view + _NEARBY)
        return created

    def _explain_step(self, step: int, since: date) -> None:
        """Look for the page's arrival where its views rose, and for another page's departure where they fell."""
        before, after = slice(max(0, step - _SHARP_DAYS), step), slice(step, step + _SHARP_DAYS)
        changes = {title: views[after].mean() - views[before].mean() for title, views in self.by_title.items()}
        if sum(changes.values()) < 0:
            self._read_log(min(changes, key=changes.__getitem__), since)
            return
        self._search(day_at(step) - _NEARBY, day_at(step) + _NEARBY)
        # If the page was made or renamed, the views before may be those of another that had the title.
        made = [each.timestamp.date() for each in self._revisions if each.parentid == 0]
        if self._former or any(abs(day - day_at(step)) <= _NEARBY for day in made):
            self._read_log(self._page.title, since)

    def _read_log(self, title: str, since: date) -> None:
        """Read the moves away from a title. When another page left it, this one may have come to it."""
        if title not in self._logs:
            self._logs[title] = moves_from(self._query, title)
            for move in self._logs[title]:
                if move.timestamp.date() >= since and move.params.target_title not in self._current:
                    self._search(move.timestamp.date() - timedelta(1), move.timestamp.date() + _NEARBY)

    def _search(self, first: date, last: date) -> None:
        """Read the revisions of some days, unless they are read already."""
        if not any(low <= first and last <= high for low, high in self._searched):
            self._searched.append((first, last))
            self._history(rvstart=f"{first}T00:00:00Z", **({} if last == date.max else {"rvend": f"{last}T23:59:59Z"}))

    def _history(self, **span: str) -> Query:
        wanted = {"prop": "revisions", "rvdir": "newer", "rvlimit": "max", "rvprop": "ids|timestamp|comment"}
        reply = self._query(whole=False, titles=self._page.title, **wanted, **span)
        self._revisions += [revision for page in reply.pages for revision in page.revisions]
        return reply

    def _find_former_titles(self, since: date) -> None:
        """Confirm in the log the moves that the revisions hint at. One out of a draft is the page's publication."""
        for day, old, new in list(self._hinted_moves()):
            for move in moves_from(self._query, old):
                if move.params.target_title != new or abs(move.timestamp.date() - day) > timedelta(1):
                    continue
                if move.ns not in (ARTICLE_NAMESPACE, self._page.ns):
                    self._published = min(day, self._published or day)
                elif old not in self._former:
                    self._former.add(old)
                    self._views[old] = self._views_of(old)
                    self._read_log(old, since)

    def _hinted_moves(self) -> Iterator[tuple[date, str, str]]:
        """Yield days with an old and a new title. In every language, a move's comment starts with links to both."""
        redirects = (link.title for link in self._page.redirects if link.ns == self._page.ns)
        known = {self._page.title, *redirects, *self._former}
        for revision in self._revisions:
            links = {link.strip().replace(" ", "_") for link in _LINK.findall(revision.comment)[:2]}
            if len(links) == 2 and len(links & known) == 1 and position(revision.timestamp.date()) >= 0:
                yield revision.timestamp.date(), (links - known).pop(), (links & known).pop()
