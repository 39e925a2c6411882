"""The dumps of one run, opened together so that a wrong header is refused before any long work."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from wiki_attention.base.errors import DamagedFileError, WikiAttentionError
from wiki_attention.base.reporter import Advance
from wiki_attention.formats.sql_dump import SqlDump, SqlRows

Result = TypeVar("Result")

# A small wiki can be without redirects or properties, but these being empty means a wrong file.
_ESSENTIAL = ("page", "categorylinks", "linktarget", "pagelinks")


class Dumps:
    """The SQL files of one run, by table."""

    def __init__(self, files: dict[str, Path], threads: int, advance: Advance) -> None:
        self.tables = {table: SqlDump(path, table) for table, path in files.items() if table != "siteinfo"}
        self.threads, self.advance = threads, advance

    def links_by_name(self) -> bool:
        """Tell whether categorylinks names its categories itself. In 2025 it had a name, and an id or NULL."""
        return self._has_titles("categorylinks", "cl_to", "categories")

    def page_links_by_id(self) -> bool:
        """Tell whether there is a pagelinks whose targets are to be looked up in linktarget."""
        if "pagelinks" not in self.tables:
            return False
        has_ids = "pl_target_id" in self.tables["pagelinks"].columns and "linktarget" in self.tables
        return not self._has_titles("pagelinks", "pl_title", "targets") or has_ids

    def _has_titles(self, table: str, column: str, targets: str) -> bool:
        """Tell whether a table of links has its column of titles. One without it needs linktarget."""
        links = self.tables[table]
        if column not in links.columns and "linktarget" not in self.tables:
            missing = links.path.name.replace(table, "linktarget")
            raise WikiAttentionError(f"{links.path} names its {targets} by id, so it needs {missing}, which is absent")
        return column in links.columns

    def scan(
        self,
        table: str,
        work: Callable[[SqlRows], Result],
        numbers: tuple[str, ...],
        texts: tuple[str, ...] = (),
    ) -> Iterator[Result]:
        """Apply `work` to each batch of a table's rows, as `SqlDump.scan` does. An absent table has none."""
        if (dump := self.tables.get(table)) is None:
            return
        # The short rows of pagelinks take longer to look up than to inflate, so no core is set aside for inflating.
        threads = self.threads + (table == "pagelinks")
        yield from dump.scan(work, numbers=numbers, texts=texts, threads=threads, advance=self.advance)
        if table in _ESSENTIAL and not dump.rows_read:
            raise DamagedFileError(dump.path, "it has no rows")
