"""Which titles were a page's on which days, and when the page was made.

The API counts views by title. A rename that left a redirect needs nothing more, but one that left none does, and so
does a title that went from one page to another. The wiki tells of these for one page a request, so in a long job it is
asked only about pages whose views start late or step up or down for good.
"""

import re
from collections.abc import Callable, Collection, Iterator
from datetime import date, timedelta

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.online.replies import day_at, position
from wiki_attention.sources.api_wiki import Move, Page, Query, Revision

# The factor by which views must step to be looked into: in a long job, and in a thorough one.
_LARGE_STEP, _SMALL_STEP = 8, 3
_SHARP_DAYS, _LASTING_DAYS = 7, 91
_NEARBY = timedelta(5)  # How far from a step its move is looked for.
_QUIET_SPELL = timedelta(60)  # How long a moved page may have waited for its first view.
_SAME_ACT = timedelta(minutes=1)  # Between a move in the log and its revision.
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
    """One page's views under each of its titles, without the days on which a title was another page's or a draft's."""

    def __init__(
        self,
        page: Page,
        views: dict[str, Array],
        is_loaded: Array,
        query: Callable[..., Query],
        views_of: Callable[[str], Array],
        article_namespaces: Collection[int],
    ) -> None:
        """`views` has the series of the page's title and redirects, and `views_of` fetches a former title's."""
        self._page, self._query, self._views_of, self._is_loaded = page, query, views_of, is_loaded
        self._views, self._current = dict(views), set(views)
        self._namespaces = {*article_namespaces, page.ns}
        self._ids = {page.pageid, *(link.pageid for link in page.redirects)} - {0}
        self._outside = {link.title for link in page.redirects if link.ns not in self._namespaces} & self._current
        self._former: set[str] = set()
        self._drafts: set[str] = set()  # Its former titles outside the articles' namespaces.
        self._logs: dict[str, list[Move]] = {}
        self._revisions: list[Revision] = []
        self._searched: list[tuple[date, date]] = []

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
        for move in sorted(self._logs.get(title, ()), key=lambda each: each.timestamp, reverse=True):
            is_draft = move.ns not in self._namespaces
            # The day of the move goes to the page that had the title for most of it, if two had.
            keeps_day = (move.timestamp.hour >= 12 or not move.pageid) and not is_draft
            held[: max(0, position(move.timestamp.date()) + keeps_day)] = self._is_ours(title, move) and not is_draft
        if title in self._outside and (published := self._published):
            held[: max(0, position(published))] = False
        return held

    def trace(self, since: date, *, thorough: bool) -> date | None:
        """Look for the moves that bear on the days from `since`. Gives the day of creation, if it may be later.

        With `thorough`, the page's title is looked up in the log in any case, and smaller steps are looked into.
        """
        if thorough:
            self._read_log(self._page.title, since)
        # A former title's views may show further steps, so it goes on until nothing new turns up.
        while True:
            state = self._progress
            self._find_former_titles(since)
            self._find_drafts(since)
            first_view = self._first_view(views := self.views)
            created = self._creation(first_view) if first_view > since else None
            days = np.flatnonzero(self._is_loaded & (np.arange(len(views)) >= position(first_view)))
            steps = days[step_days(views[days], _SMALL_STEP if thorough else _LARGE_STEP)]
            for step in steps[steps > position(since)].tolist():
                self._explain_step(step, since)
            if state == self._progress:
                return created and min(self._published or created, first_view)

    def title_start(self, since: date) -> date | None:
        """Give the day from which the page's own title counts, if that may be after `since`. No other title is read.

        That is the day of creation, or of the move that brought the page to a title without earlier views.
        """
        if (first_view := self._first_view(self.views)) <= since:
            return None
        created = self._creation(first_view)
        arrivals = [
            day
            for day, old, new in self._hinted_moves()
            if any(_is_the_move(move, day, new) for move in moves_from(self._query, old))
        ]
        return created and min(min(arrivals, default=created), first_view)

    @property
    def _progress(self) -> tuple[int, ...]:
        return len(self._logs), len(self._searched), len(self._former), len(self._drafts)

    @property
    def _published(self) -> date | None:
        """The day on which the page left the drafts, if it began there. A swap of two titles passes there too."""
        moves = [move for title, log in self._logs.items() for move in log if self._is_ours(title, move)]
        for move in sorted(moves, key=lambda each: each.timestamp):
            if move.ns in self._namespaces:
                break
            if move.params.target_ns in self._namespaces:
                return move.timestamp.date()
        return None

    def _first_view(self, views: Array) -> date:
        viewed = np.flatnonzero(views[: len(self._is_loaded)])
        return day_at(viewed[0]) if len(viewed) else date.max

    def _is_ours(self, old: str, move: Move) -> bool:
        """Tell whether a move was this page's. Its titles cannot say, as in a swap two pages have the same ones."""
        new = move.params.target_title
        if move.logpage in self._ids or (not move.logpage and new in self._current | self._former | self._drafts):
            return True
        return any(
            abs(each.timestamp - move.timestamp) <= _SAME_ACT and _ends(each) == {old, new} for each in self._revisions
        )

    def _creation(self, first_view: date) -> date | None:
        """Give the day of the first revision, and read the history around the page's first view."""
        if not self._searched or self._searched[0][0] != date.min:
            reply = self._history(whole=False)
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
                if move.timestamp.date() >= since and move.logpage not in self._ids:
                    self._search(move.timestamp.date() - timedelta(1), move.timestamp.date() + _NEARBY)

    def _search(self, first: date, last: date) -> None:
        """Read the revisions of some days, unless they are read already."""
        if not any(low <= first and last <= high for low, high in self._searched):
            self._searched.append((first, last))
            end = {} if last == date.max else {"rvend": f"{last}T23:59:59Z"}
            self._history(whole=True, rvstart=f"{first}T00:00:00Z", **end)

    def _history(self, *, whole: bool, **span: str) -> Query:
        wanted = {"prop": "revisions", "rvdir": "newer", "rvlimit": "max", "rvprop": "ids|timestamp|comment"}
        reply = self._query(whole=whole, titles=self._page.title, **wanted, **span)
        self._revisions += [revision for page in reply.pages for revision in page.revisions]
        return reply

    def _find_drafts(self, since: date) -> None:
        """Read the log of each redirect from another namespace that was viewed before the article's own titles."""
        firsts = {title: self._first_view(views) for title, views in self.by_title.items()} if self._outside else {}
        own = min((day for title, day in firsts.items() if title not in self._outside), default=since)
        for title in sorted(self._outside) if own > since else ():
            if firsts[title] < own:
                self._read_log(title, since)

    def _find_former_titles(self, since: date) -> None:
        """Confirm in the log the moves that the revisions hint at."""
        for day, old, new in list(self._hinted_moves()):
            for move in moves_from(self._query, old):
                if not _is_the_move(move, day, new):
                    continue
                if new in self._views and self._first_view(self._views[new]) < day:
                    self._read_log(new, since)  # Those views may be another page's.
                if move.ns not in self._namespaces:
                    self._drafts.add(old)
                    self._logs[old] = moves_from(self._query, old)
                elif old not in self._former:
                    self._former.add(old)
                    self._views[old] = self._views_of(old)
                    self._read_log(old, since)

    def _hinted_moves(self) -> Iterator[tuple[date, str, str]]:
        """Yield each day with an old title that is not counted yet, and with the known one that replaced it."""
        known = (self._current - self._outside) | self._former | self._drafts
        for revision in self._revisions:
            ends = _ends(revision)
            if len(ends) == 2 and len(ends & known) == 1 and position(revision.timestamp.date()) >= 0:
                yield revision.timestamp.date(), (ends - known).pop(), (ends & known).pop()


def _ends(revision: Revision) -> set[str]:
    """Give the titles that a revision's comment first links to. In every language, a move's has the old and the new.

    A first revision with such a comment is that of the redirect which the move left.
    """
    links = _LINK.findall(revision.comment)[:2] if revision.parentid != 0 else []
    return {link.strip().replace(" ", "_") for link in links}


def _is_the_move(move: Move, day: date, new: str) -> bool:
    return move.params.target_title == new and abs(move.timestamp.date() - day) <= timedelta(1)
