"""One command's replies from the wiki, which all describe it at one time.

Pages get renamed, so an old reply beside a new one can lose a page's past. A command therefore either repeats a recent
one wholly from the cache, or has every reply anew.
"""

import time
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from wiki_attention.base.errors import StoreChangedError
from wiki_attention.store.replies import ReplyStore

LIFETIME_SECONDS = 3600


class _Reply(NamedTuple):
    fetch: Callable[[], bytes]
    content: bytes


class Visit:
    """Replies are cached under the command's first query, each with the time at which the visit began."""

    def __init__(self, store: ReplyStore, key: tuple[str, str]) -> None:
        self._store, self._key = store, key
        self._replies: dict[str, _Reply] = {}
        self._began, self._is_repeat = time.time(), False

    def reply(self, query: str, fetch: Callable[[], bytes], as_of: date) -> bytes:
        """Give a query's reply. `as_of` is the newest day with counts, which no older visit can have known of."""
        if query not in self._replies:
            content = self._recall(query, as_of)
            if content is None and self._is_repeat:
                self.renew(as_of)
            self._replies[query] = _Reply(fetch, content or fetch())
            if content is None:
                self._save(query, as_of)
        return self._replies[query].content

    def renew(self, as_of: date) -> None:
        """Ask again for what came from the cache. If any of that has changed, the command must start over."""
        if not self._is_repeat:
            for first in list(self._replies)[:1]:
                self._save(first, as_of)  # Days may have been found since.
            return
        self._began, self._is_repeat, earlier = time.time(), False, dict(self._replies)
        for query, (fetch, content) in earlier.items():
            self._replies[query] = _Reply(fetch, fetch())
            self._save(query, as_of)
            if self._replies[query].content != content:
                raise StoreChangedError(f"a page of {self._key[1]}")

    def _recall(self, query: str, as_of: date) -> bytes | None:
        """Give the cached reply of the visit that is being repeated. The first query decides which that is, if any."""
        if (self._replies and not self._is_repeat) or not (row := self._store.get(self._row(query))):
            return None
        began, day, content = row.split(b" ", 2)
        if not self._replies and 0 <= time.time() - float(began) < LIFETIME_SECONDS and day.decode() >= str(as_of):
            self._began, self._is_repeat = float(began), True
        return content if self._is_repeat and float(began) == self._began else None

    def _save(self, query: str, as_of: date) -> None:
        self._store.put(self._row(query), f"{self._began!r} {as_of} ".encode() + self._replies[query].content)

    def _row(self, query: str) -> tuple[str, ...]:
        return *self._key, next(iter(self._replies), query), query
