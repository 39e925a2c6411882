"""The kinds of stored result that the product can make anew, and the version of each.

A result is keyed on its inputs and on its kind's version, so it outlives any upgrade that does not change the kind.
Raise a version whenever a change of code alters what the kind holds for any input, or how it is laid out. The kinds
that are built from it then go stale too. `tests/store/test_kinds.py` pins each kind's content on a small wiki.
"""

from typing import NamedTuple

from wiki_attention.base.fingerprint import fingerprint


class Kind(NamedTuple):
    version: int
    built_from: tuple[str, ...] = ()


KINDS = {
    "other_pages": Kind(1),
    "new_views": Kind(1),
    "new_articles": Kind(1, ("new_views",)),
    "new_titles": Kind(1, ("new_views",)),
    "largest_ids": Kind(1),
    "articles": Kind(3, ("new_articles", "new_titles", "other_pages")),
    "suspects": Kind(2, ("articles",)),
    "weights": Kind(3),
    "members": Kind(1, ("weights",)),
    "held_out_views": Kind(1, ("articles", "weights")),
    "series": Kind(1, ("articles", "weights")),
    "top_pages": Kind(1, ("articles", "weights")),
    "bursts": Kind(4, ("articles",)),
    "stories": Kind(2, ("bursts", "suspects", "series")),
    "search-titles": Kind(1, ("articles",)),
    "search-keys": Kind(1, ("search-titles",)),
    "search-stems": Kind(1, ("search-titles",)),
    "hours": Kind(1),
    "countries": Kind(1),
    "clickstream": Kind(1),
    # These two are not in the cache folder.
    "exports": Kind(1, ("series", "top_pages")),
    "replies": Kind(2),
}


def version_key(kind: str) -> str:
    """Fingerprint the version of a kind together with those of all the kinds that it is built from."""
    version, built_from = KINDS[kind]
    return fingerprint(kind, version, sorted(map(version_key, built_from)))[:8]
