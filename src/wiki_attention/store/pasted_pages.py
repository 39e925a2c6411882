"""Finding pasted titles, URLs and Wikidata ids in a snapshot."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arrays import Array, numbers
from wiki_attention.base.errors import UsageError
from wiki_attention.formats.pasted import parse_page
from wiki_attention.store.snapshot import ABSENT, UNRESOLVED, Snapshot


class FoundPages(NamedTuple):
    """Each field has an item for each pasted text."""

    titles: pa.Array  # Cleaned, but not yet capitalised.
    page_ids: Array  # Of the page itself, which may be a redirect; 0 if there is none.
    outcomes: Array  # An article's number, or one of the snapshot's negative codes.
    other_wikis: list[str | None]  # The project of a URL from elsewhere. Its outcome is UNRESOLVED.
    is_by_id: Array  # The text named a page id, which wins over its title, or an article's Wikidata id.
    items: Array  # The number of the Wikidata id that the text named, or 0.


def find_pages(snapshot: Snapshot, project: str, texts: Iterable[str]) -> FoundPages:
    """Look up titles in any spelling that the wiki would take, URLs, links and Wikidata ids."""
    pages = [parse_page(text, project, lambda: snapshot.namespaces) for text in texts]
    titles = pa.array([page.title for page in pages], pa.string())
    page_ids, outcomes = snapshot.resolve(titles)

    given_ids = np.array([page.page_id for page in pages], np.uint32)
    items = np.array([page.item for page in pages], np.uint32)
    if len(rows := np.flatnonzero(items)):
        page_ids[rows], outcomes[rows], given_ids[rows] = 0, UNRESOLVED, _item_pages(snapshot, items[rows])
    is_by_id = given_ids != 0
    page_ids[is_by_id], outcomes[is_by_id] = given_ids[is_by_id], snapshot.outcomes[given_ids[is_by_id]]

    other_wikis = [page.other_wiki for page in pages]
    absent = (outcomes == ABSENT) | np.array([wiki is not None for wiki in other_wikis], np.bool_)
    page_ids[absent], outcomes[absent] = 0, UNRESOLVED
    return FoundPages(titles, page_ids, outcomes, other_wikis, is_by_id, items)


def _item_pages(snapshot: Snapshot, items: Array) -> Array:
    """Return the page id of each Wikidata item's article, or 0."""
    known = snapshot.articles.select(["page_id", "wikidata"])
    if not pc.max(known["wikidata"]).as_py():
        raise UsageError(
            f"Q{items[0]} cannot be looked up: the snapshot's dumps gave no Wikidata ids. They are in the table "
            "`page_props`, which `wiki-attention snapshot --refresh` reads if the source has it. Or give titles."
        )
    # Hashing the wanted ids is far quicker than hashing all known ones.
    known = known.filter(pc.is_in(known["wikidata"], pa.array(items)))
    return numbers(known["page_id"].take(pc.index_in(items, known["wikidata"])).fill_null(0))
