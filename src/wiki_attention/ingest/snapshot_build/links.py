"""The `pagelinks` table, in any layout: the articles that each article links to, directly or through redirects."""

from pathlib import Path

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.formats.sql_dump import SqlRows
from wiki_attention.ingest.snapshot_build.dumps import Dumps
from wiki_attention.ingest.snapshot_build.list_writer import Shards, list_writer, shard_pairs
from wiki_attention.ingest.snapshot_build.pages import Pages
from wiki_attention.store.lookups import NOT_FOUND, IdMap


class PageLinks:
    """A wiki's links. Whoever scans `linktarget` passes its rows to `note_targets`, so that it is read only once."""

    def __init__(self, dumps: Dumps, pages: Pages) -> None:
        self._dumps, self._pages = dumps, pages
        self._by_id = dumps.page_links_by_id()
        self._targets: list[tuple[Array, Array]] = []

    def note_targets(self, rows: SqlRows) -> None:
        """Record the link targets that lead to articles. Thread-safe, since their order does not matter."""
        if self._by_id:
            articles = self._pages.titles.find_rows(rows, "lt_namespace", "lt_title", np.arange(len(rows)))
            found = np.flatnonzero(articles >= 0)
            self._targets.append((rows.ids("lt_id", found).astype(np.uint32), articles[found]))

    def save(self, folder: Path) -> dict[str, int]:
        """Read `pagelinks` if the run has it, save the links between articles, and return what was counted."""
        dumps, pages = self._dumps, self._pages
        if "pagelinks" not in dumps.tables:
            return {}
        # From 2023 to 2024 a row had a title, an id or both.
        by_title = not self._by_id or "pl_title" in dumps.tables["pagelinks"].columns
        sources, targets = IdMap.empty(), self._articles_by_target()
        sources[pages.article_ids] = np.arange(len(pages.article_ids))

        def pick(rows: SqlRows) -> Shards:
            linking = sources[rows.ids("pl_from")]
            picked = np.flatnonzero(linking != NOT_FOUND)
            if self._by_id:
                linked = targets[rows.numbers("pl_target_id")[picked].clip(min=0)]  # NULL becomes 0, which is no id.
            else:
                linked = np.full(len(picked), NOT_FOUND, np.int32)
            if by_title:
                left = np.flatnonzero(linked == NOT_FOUND)
                linked[left] = pages.titles.find_rows(rows, "pl_namespace", "pl_title", picked[left])
            return shard_pairs(linking[picked], linked)

        numbers = ("pl_from", *["pl_target_id"] * self._by_id, *["pl_namespace"] * by_title)
        with list_writer(folder / "links.arrow", len(pages.article_ids), dumps.threads) as add:
            return {"article_links": sum(map(add, dumps.scan("pagelinks", pick, numbers, ("pl_title",) * by_title)))}

    def _articles_by_target(self) -> IdMap:
        if self._by_id and not self._targets:
            list(self._dumps.scan("linktarget", self.note_targets, ("lt_id", "lt_namespace"), ("lt_title",)))
        targets = IdMap.empty()
        while self._targets:
            target_ids, articles = self._targets.pop()
            targets[target_ids] = articles
        return targets
