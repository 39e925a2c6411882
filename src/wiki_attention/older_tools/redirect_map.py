"""A `redirects.txt`, read back to fold counts. It may hold chains and loops, as lists of single hops do."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_attention.base.arguments import PathLike
from wiki_attention.base.arrays import Array, single_array, text_buffers
from wiki_attention.base.errors import UsageError
from wiki_attention.base.reporter import Reporter
from wiki_attention.formats.namespaces import Namespaces
from wiki_attention.formats.scanning import LINE_FEED, PADDING, line_chunks, padded, span_column, title_keys
from wiki_attention.formats.text_files import open_text
from wiki_attention.formats.title_spans import respell
from wiki_attention.formats.title_stems import title_stems
from wiki_attention.formats.titles import UNKNOWN_TITLE
from wiki_attention.older_tools.job import require_file
from wiki_attention.store.lookups import NOT_FOUND, KeyIndex

_CHUNK_BYTES = 4 * 2**20


class RedirectMap:
    """Leads each redirect's title to the end of its chain."""

    def __init__(self, file: PathLike, reporter: Reporter, namespaces: Namespaces) -> None:
        keys, stems, targets = [np.empty(0, np.uint64)], [np.empty((0, 2), np.uint32)], []
        for source, target in _read_pairs(require_file(file)):
            source = normal_titles(source, namespaces)
            # `-` is a redirect on many wikis, but in the files it stands for any title that was not understood.
            is_title = pc.not_equal(source, UNKNOWN_TITLE)
            keys.append(title_keys(source := source.filter(is_title)))
            stems.append(title_stems(source))
            targets.append(normal_titles(target.filter(is_title), namespaces))
        self._index = KeyIndex.build(np.concatenate(keys))
        self._targets = single_array(pa.chunked_array(targets, pa.string()))
        target_keys = title_keys(self._targets)
        onward = self._index.find(target_keys)
        self._last_hops = np.where(onward == NOT_FOUND, np.arange(len(onward)), onward)
        # Each round doubles the length of chain that is followed.
        pending = np.flatnonzero(onward != NOT_FOUND)
        for _ in range(len(pending).bit_length()):
            self._last_hops[pending] = self._last_hops[self._last_hops[pending]]
        is_in_loop = onward[self._last_hops] != NOT_FOUND
        self.source_keys, self.target_keys = self._index.keys[~is_in_loop], target_keys[self._last_hops][~is_in_loop]
        self.source_stems = np.concatenate(stems)[~is_in_loop]
        self._last_hops[is_in_loop] = NOT_FOUND
        if count := np.count_nonzero(is_in_loop):
            reporter.warn(f"{file}: redirects that run into a loop keep their own counts ({count:,})")

    def find(self, keys: Array) -> tuple[Array, pa.Array]:
        """Find which of these keys are of redirects, and the titles at which they end."""
        positions = self._index.find(keys)
        rows = np.flatnonzero(positions != NOT_FOUND)
        hops = self._last_hops[positions[rows]]
        return rows[hops != NOT_FOUND], self._targets.take(hops[hops != NOT_FOUND])

    def fold(self, titles: pa.Array) -> pa.Array:
        return _replaced(titles, *self.find(title_keys(titles)))


def normal_titles(titles: pa.Array, namespaces: Namespaces) -> pa.Array:
    """Turn any spellings, even ones that are not UTF-8, into the titles that they stand for."""
    text, offsets = text_buffers(titles)
    bounds = offsets.astype(np.int64)
    return _replaced(titles, *respell(padded(text.data), bounds[:-1], bounds[1:], namespaces))


def _replaced(titles: pa.Array, rows: Array, others: pa.Array) -> pa.Array:
    order = np.arange(len(titles))
    order[rows] = len(titles) + np.arange(len(rows))
    return pa.concat_arrays([titles, others]).take(order)


def _read_pairs(path: Path) -> Iterator[tuple[pa.Array, pa.Array]]:
    lines_before = 0
    with open_text(path, path) as stream:
        for text in line_chunks(stream, path, _CHUNK_BYTES):
            ends = np.flatnonzero(text[:-PADDING] == LINE_FEED)
            lines = pc.ascii_trim_whitespace(span_column(text, np.append(0, ends[:-1] + 1), ends))
            filled = np.flatnonzero(pc.binary_length(lines).to_numpy())
            fields = pc.ascii_split_whitespace(lines.take(filled))
            if len(wrong := filled[pc.list_value_length(fields).to_numpy() != 2]):
                raise UsageError(
                    f"{path}, line {lines_before + wrong[0] + 1}: not `source target`. "
                    "Write titles with underscores, as `wiki-attention redirects` does."
                )
            yield pc.list_element(fields, 0), pc.list_element(fields, 1)
            lines_before += len(ends)
