"""Finding pasted titles and URLs in a snapshot."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wiki_attention.base.arrays import Array
from wiki_attention.formats.pasted import parse_page
from wiki_attention.store.snapshot import ABSENT, UNRESOLVED, Snapshot


class FoundPages(NamedTuple):
    """Each field has an item for each pasted text."""

    titles: pa.Array  # Cleaned, but not yet capitalised.
    page_ids: Array  # Of the page itself, which may be a redirect; 0 if there is none.
    outcomes: Array  # An article's number, or one of the snapshot's negative codes.
    other_wikis: list[str | None]  # The project of a URL from elsewhere. Its outcome is UNRESOLVED.
    is_by_id: Array  # The text named a page id, which wins over its title.


def find_pages(snapshot: Snapshot, project: str, texts: Iterable[str]) -> FoundPages:
    """Look up titles in any spelling that the wiki would take, URLs and links."""
    pages = [parse_page(text, project, lambda: snapshot.namespaces) for text in texts]
    titles = pa.array([page.title for page in pages], pa.string())
    page_ids, outcomes = snapshot.resolve(titles)

    given_ids = np.array([page.page_id for page in pages], np.uint32)
    is_by_id = given_ids != 0
    page_ids[is_by_id], outcomes[is_by_id] = given_ids[is_by_id], snapshot.outcomes[given_ids[is_by_id]]

    other_wikis = [page.other_wiki for page in pages]
    absent = (outcomes == ABSENT) | np.array([wiki is not None for wiki in other_wikis], np.bool_)
    page_ids[absent], outcomes[absent] = 0, UNRESOLVED
    return FoundPages(titles, page_ids, outcomes, other_wikis, is_by_id)
