import bz2

import pytest

from wiki_attention.formats.bzip2 import Bzip2File
from wiki_attention.formats.pageview_complete import PageviewReader
from wiki_attention.formats.pageview_seek import find_wiki
from wiki_attention.formats.view_rows import read_cell


class InMemory:
    name = "views.bz2"

    def __init__(self, content):
        self.content, self.size, self.bytes_read = content, len(content), 0

    def read(self, start, end):
        self.bytes_read += len(self.content[start:end])
        return self.content[start:end]

    def stream(self, start, end):
        return (self.read(at, min(end, at + 50_000)) for at in range(start, end, 50_000))


def as_tuples(rows):
    found = []
    for number, page_id in enumerate(rows.page_ids.tolist()):
        counts, at, cells = {}, rows.cell_offsets[number], rows.cells.tolist()[: rows.cell_offsets[number + 1]]
        while at < len(cells):
            column, _, count, at = read_cell(cells, at)
            counts[column + 1] = counts.get(column + 1, 0) + count
        found.append((rows.text[rows.title_starts[number] : rows.title_ends[number]].tobytes(), page_id, counts))
    return found


@pytest.fixture
def in_memory():
    return InMemory


@pytest.fixture
def read_rows():
    """Text to (title, id, counts by day) and the scan's report."""

    def read(text, project="en.wikipedia", days=31):
        file = Bzip2File(InMemory(bz2.compress(text)))
        reader = PageviewReader(file, project, days)
        batches = reader.scan(find_wiki(file, project), as_tuples, 1, expect_order=False)
        return [row for batch in batches for row in batch], reader.report

    return read
