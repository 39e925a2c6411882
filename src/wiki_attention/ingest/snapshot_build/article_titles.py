"""Finding the articles that the rows of a dump name by namespace and title."""

from typing import NamedTuple

import numpy as np

from wiki_attention.base.arrays import Array
from wiki_attention.formats.namespaces import ARTICLE_NAMESPACE, Namespaces
from wiki_attention.formats.scanning import title_keys
from wiki_attention.formats.sql_dump import SqlRows
from wiki_attention.store.lookups import NOT_FOUND, KeyIndex


def prefixed_keys(rows: SqlRows, column: str, picked: Array, spaces: Array, namespaces: Namespaces) -> Array:
    """Return the keys of some rows' titles, with the prefixes of the namespaces `spaces`, as the index has them."""
    keys = rows.keys(column, picked)
    if len(prefixed := np.flatnonzero(spaces != ARTICLE_NAMESPACE)):
        keys[prefixed] = title_keys(namespaces.full_titles(spaces[prefixed], rows.strings(column, picked[prefixed])))
    return keys


class ArticleTitles(NamedTuple):
    """The title index, with each title's outcome."""

    keys: KeyIndex
    outcomes: Array  # Beside the keys, and then NOT_FOUND, which the position NOT_FOUND therefore gives.
    namespaces: Namespaces

    def find_rows(self, rows: SqlRows, namespace: str, title: str, picked: Array) -> Array:
        """Return the article that each picked row leads to after redirects, or a negative number."""
        spaces, articles = rows.numbers(namespace)[picked], np.full(len(picked), NOT_FOUND, np.int32)
        among = np.flatnonzero(np.isin(spaces, self.namespaces.article_numbers, kind="sort"))
        keys = prefixed_keys(rows, title, picked[among], spaces[among], self.namespaces)
        articles[among] = self.outcomes[self.keys.find(keys)]
        return articles
