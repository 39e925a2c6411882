"""The rows of the SQL tables as text, each on a line that ends with a comma."""

from typing import NamedTuple

import numpy as np

from bench.corpus.categories import MAX_LINKS, Graph, fill_categories, is_hidden, link_target_id
from bench.corpus.kernel import (
    Bytes,
    Ints,
    below,
    constant,
    draw,
    kernel,
    put,
    put_byte,
    put_digits,
    put_int,
    put_range,
    uniform,
)  # fmt: skip
from bench.corpus.links import MAX_PAGE_LINKS, fill_links
from bench.corpus.titles import MAX_TITLE_BYTES
from bench.corpus.wiki import (
    ARTICLE,
    CATEGORY,
    DELETED,
    FILE,
    MAIN_PAGE,
    NAMED,
    NAMESPACE,
    REDIRECT,
    TALK,
    Wiki,
    is_redirect,
    key_of,
    namespace_of,
    ordinal_of,
    page_count,
    page_with_id,
    put_ordinal_title,
    redirect_target,
)  # fmt: skip
from wiki_attention.demo.writers.sql import ESCAPES

_QUOTE, _COMMA = ord("'"), ord(",")
_ESCAPE_LETTER = np.array([ord(ESCAPES.get(chr(byte), "\0")[-1]) for byte in range(256)], np.uint8)
# Like a UCA collation, this ignores case and gives bytes that are not UTF-8, some needing an escape.
_COLLATION = np.array([(0x2A + 2 * ((byte | 0x20) - ord("a"))) % 256 for byte in range(256)], np.uint8)
_COLLATION[[ord("_"), ord("("), ord(")"), ord("."), ord("2")]] = [4, 10, 0, _QUOTE, 26]

_ROW_END, _EMPTY, _NULL = constant("),\n"), constant("'',"), constant("NULL")
_WIKITEXT = constant(",'wikitext',NULL")
_PAGE, _SUBCAT, _FILE = (constant(f"'{kind}',1,") for kind in ("page", "subcat", "file"))
_NO_INTERWIKI = constant("'',''")
_DEFAULTSORT, _IMAGE, _DESCRIPTION = (
    constant(f"'{name}',") for name in ("defaultsort", "page_image_free", "wikibase-shortdesc")
)
_DISAMBIGUATION, _HIDDENCAT, _NOINDEX = (
    constant(f"'{name}','',NULL") for name in ("disambiguation", "hiddencat", "noindex")
)
_ITEM, _ITEM_END = constant("'wikibase_item','Q"), constant("',NULL")
_MAIN_PAGE_ITEM = 5296


class Scratch(NamedTuple):
    title: Bytes
    targets: Ints

    @classmethod
    def new(cls) -> "Scratch":
        return cls(np.empty(2 * MAX_TITLE_BYTES, np.uint8), np.empty(max(MAX_LINKS, MAX_PAGE_LINKS), np.int64))


@kernel
def page_rows(out: Bytes, scratch: Scratch, wiki: Wiki, graph: Graph, start: int, stop: int) -> int:
    at = 0
    for page_id in range(start, stop):
        kind, index = page_with_id(wiki, page_id)
        if kind == DELETED:
            continue
        key = draw(key_of(wiki, kind, index), 11)
        redirect = is_redirect(wiki, kind, index)
        at = _put_number(out, _open_row(out, at, page_id), namespace_of(kind, index))
        at = _put_title(out, at, scratch, wiki, kind, ordinal_of(wiki, kind, index))
        at = _put_number(out, _put_number(out, at, int(redirect)), int(uniform(key, 0) < 0.35))
        at = put_byte(out, put_byte(out, at, ord("0")), ord("."))
        at = put_byte(out, put_digits(out, at, below(key, 1, 10**12), 12), _COMMA)
        # Maintenance jobs touch pages in batches, so neighbours share their times.
        touched = draw(wiki.key, page_id // 512 * 8 + below(key, 2, 8)) if uniform(key, 3) < 0.95 else key
        at = _put_time(out, at, touched, 2025, False)
        at = _put_time(out, at, touched if uniform(key, 4) < 0.9 else draw(key, 5), 2025, False)
        at = _put_number(out, at, page_id * 15 + int(uniform(key, 6) ** 12 * 2e8))
        at = put_int(out, at, 20 + below(key, 7, 80) if redirect else int(2 ** (6 + 10 * uniform(key, 7))))
        at = put(out, put(out, at, _WIKITEXT), _ROW_END)
    return at


@kernel
def categorylinks_rows(out: Bytes, scratch: Scratch, wiki: Wiki, graph: Graph, start: int, stop: int) -> int:
    at = 0
    for page_id in range(start, stop):
        kind, index = page_with_id(wiki, page_id)
        if kind == DELETED:
            continue
        shared_start = shared_stop = 0
        for link in range(fill_categories(scratch.targets, wiki, graph, kind, index)):
            # A page's rows differ only in their target, unless the link was added in a later edit.
            if link == 0 or uniform(page_id, link) < 0.01:
                shared_start = at
                at = shared_stop = _put_link_start(out, at, scratch, wiki, page_id, link)
            else:
                at = put_range(out, at, out, shared_start, shared_stop)
            at = put(out, put_int(out, at, scratch.targets[link]), _ROW_END)
    return at


@kernel
def pagelinks_rows(out: Bytes, scratch: Scratch, wiki: Wiki, graph: Graph, start: int, stop: int) -> int:
    at = 0
    for page_id in range(start, stop):
        kind, index = page_with_id(wiki, page_id)
        for link in range(0 if kind == DELETED else fill_links(scratch.targets, wiki, kind, index)):
            at = _put_number(out, _open_row(out, at, page_id), namespace_of(kind, index))
            at = put(out, put_int(out, at, scratch.targets[link]), _ROW_END)
    return at


@kernel
def redirect_rows(out: Bytes, scratch: Scratch, wiki: Wiki, graph: Graph, start: int, stop: int) -> int:
    at = 0
    for page_id in range(start, stop):
        kind, index = page_with_id(wiki, page_id)
        if is_redirect(wiki, kind, index):
            target_kind, target = redirect_target(wiki, kind, index)
            at = _put_number(out, _open_row(out, at, page_id), NAMESPACE[kind])
            at = _put_title(out, at, scratch, wiki, kind, ordinal_of(wiki, target_kind, target))
            at = put(out, put(out, at, _NO_INTERWIKI), _ROW_END)
    return at


@kernel
def page_props_rows(out: Bytes, scratch: Scratch, wiki: Wiki, graph: Graph, start: int, stop: int) -> int:
    at = 0
    for page_id in range(start, stop):
        kind, index = page_with_id(wiki, page_id)
        key = draw(key_of(wiki, kind, index), 12)
        if kind in (ARTICLE, REDIRECT, TALK) and uniform(key, 0) < 0.35:
            at = _put_text_prop(out, at, scratch, wiki, page_id, _DEFAULTSORT)
        if kind == ARTICLE:
            if uniform(key, 1) < 0.05:
                at = put(out, put(out, _open_row(out, at, page_id), _DISAMBIGUATION), _ROW_END)
            if uniform(key, 2) < 0.6:
                at = _put_text_prop(out, at, scratch, wiki, page_id, _IMAGE)
            if uniform(key, 3) < 0.9:
                at = _put_text_prop(out, at, scratch, wiki, page_id, _DESCRIPTION)
        elif kind == CATEGORY and is_hidden(wiki, graph, index):
            at = put(out, put(out, _open_row(out, at, page_id), _HIDDENCAT), _ROW_END)
        elif FILE <= kind < DELETED and uniform(key, 1) < 0.2:
            at = put(out, put(out, _open_row(out, at, page_id), _NOINDEX), _ROW_END)
        if kind in (ARTICLE, CATEGORY, NAMED):
            is_main = kind == NAMED and index == MAIN_PAGE
            at = put(out, _open_row(out, at, page_id), _ITEM)
            at = put_int(out, at, _MAIN_PAGE_ITEM if is_main else 10_000 + below(key, 4, 130_000_000))
            at = put(out, put(out, at, _ITEM_END), _ROW_END)
    return at


@kernel
def linktarget_rows(out: Bytes, scratch: Scratch, wiki: Wiki, kind: int, start: int, stop: int) -> int:
    """Rows for a range of title ordinals, since this table is in title order."""
    at = 0
    for ordinal in range(start, stop):
        place = wiki.starts[-1 if kind == ARTICLE else kind] + ordinal
        at = _put_number(out, _open_row(out, at, link_target_id(wiki, place)), NAMESPACE[kind])
        at = put(out, _put_title(out, at, scratch, wiki, kind, ordinal) - 1, _ROW_END)
    return at


@kernel
def _put_link_start(out: Bytes, at: int, scratch: Scratch, wiki: Wiki, page_id: int, link: int) -> int:
    """A categorylinks row up to its last column."""
    kind, index = page_with_id(wiki, page_id)
    key = draw(key_of(wiki, kind, index), 13)
    title = scratch.title
    length = put_ordinal_title(title, 0, wiki, kind, ordinal_of(wiki, kind, index))
    end = length
    for byte in title[:length]:
        end = put_byte(title, end, _COLLATION[byte])
    for byte in (1, length + 4, 1, 0xDC, length + 3):
        end = put_byte(title, end, byte)
    at = _put_string(out, _open_row(out, at, page_id), title[length:end])
    # Most links date from one of a few migrations.
    edit = draw(key, link) if link or uniform(key, 1000) < 0.1 else draw(wiki.key, page_id // 4096)
    at = _put_time(out, at, edit, 2012, True)
    at = _put_string(out, at, title[:length]) if uniform(key, 1001) < 0.15 else put(out, at, _EMPTY)
    if kind in (CATEGORY, NAMED):
        return put(out, at, _SUBCAT)
    return put(out, at, _FILE) if kind == FILE else put(out, at, _PAGE)


@kernel
def _put_text_prop(out: Bytes, at: int, scratch: Scratch, wiki: Wiki, page_id: int, name: Bytes) -> int:
    ordinal = below(page_id, len(name), page_count(wiki, FILE))
    at = _put_title(out, put(out, _open_row(out, at, page_id), name), scratch, wiki, FILE, ordinal)
    return put(out, put(out, at, _NULL), _ROW_END)


@kernel
def _open_row(out: Bytes, at: int, first_column: int) -> int:
    return _put_number(out, put_byte(out, at, ord("(")), first_column)


# These write a value and the comma after it.


@kernel
def _put_number(out: Bytes, at: int, value: int) -> int:
    return put_byte(out, put_int(out, at, value), _COMMA)


@kernel
def _put_title(out: Bytes, at: int, scratch: Scratch, wiki: Wiki, kind: int, ordinal: int) -> int:
    return _put_string(out, at, scratch.title[: put_ordinal_title(scratch.title, 0, wiki, kind, ordinal)])


@kernel
def _put_string(out: Bytes, at: int, text: Bytes) -> int:
    at = put_byte(out, at, _QUOTE)
    for byte in text:
        letter = _ESCAPE_LETTER[byte]
        at = put_byte(out, put_byte(out, at, ord("\\")), letter) if letter else put_byte(out, at, byte)
    return put_byte(out, put_byte(out, at, _QUOTE), _COMMA)


@kernel
def _put_time(out: Bytes, at: int, key: int, since: int, punctuated: bool) -> int:
    at = put_digits(out, put_byte(out, at, _QUOTE), since + below(key, 20, 2026 - since), 4)
    for separator, first, values in ((45, 1, 12), (45, 1, 28), (32, 0, 24), (58, 0, 60), (58, 0, 59)):
        if punctuated:
            at = put_byte(out, at, separator)
        at = put_digits(out, at, first + below(key, values, values), 2)
    return put_byte(out, put_byte(out, at, _QUOTE), _COMMA)
