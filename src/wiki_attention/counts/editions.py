"""Where an answer's counts come from: the store or, online, the web APIs of one or more language editions."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from typing import TYPE_CHECKING

import pyarrow as pa

from wiki_attention.base.arguments import Names, listed
from wiki_attention.base.errors import UsageError
from wiki_attention.counts.days import Source, latest_day
from wiki_attention.counts.pages.request import ChosenPages, PageRequest
from wiki_attention.workspace import Workspace

if TYPE_CHECKING:
    from wiki_attention.counts.online.editions import OnlineEditions


class StoredEdition:
    """The one wiki that is stored."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def latest(self) -> date:
        return latest_day(self._workspace)

    def wikis(self, until: date) -> Iterator[tuple[Source, str | None]]:
        """Yield each wiki for a question about days up to `until`, with its code if the answer has several."""
        yield self._workspace, None

    def pages(self, request: PageRequest, until: date) -> Iterator[tuple[Source, ChosenPages]]:
        """Yield each wiki with its pages of the subjects asked for."""
        self._workspace.require_views()
        yield self._workspace, request.resolve(self._workspace)


@contextmanager
def open_editions(
    workspace: Workspace, online: bool, languages: Names | None
) -> Iterator["StoredEdition | OnlineEditions"]:
    languages = listed(() if languages is None else languages)
    if online:
        from wiki_attention.counts.online.editions import OnlineEditions

        with closing(OnlineEditions(workspace, languages)) as editions:
            yield editions
    elif languages:
        raise UsageError("other languages come from Wikimedia's web APIs: add --online, or `online=True` in Python")
    else:
        yield StoredEdition(workspace)


def with_project(table: pa.Table, project: str | None) -> pa.Table:
    """Add the column `project` to one edition's table, if the answer has several."""
    return table.append_column("project", pa.array([project] * len(table), pa.string())) if project else table
