"""The links between articles, against a plain reference."""

import random

import numpy as np
import pytest

from tests.kit.random_wiki import random_wiki
from tests.kit.source import LAYOUTS, SPANISH_NAMESPACES, Wiki
from wiki_attention.ingest.snapshot_build.list_writer import list_writer, shard_pairs
from wiki_attention.store.arrow_files import map_arrow
from wiki_attention.store.packed_lists import PackedLists


def snapshot_of(source, **settings):
    project = source.project(**settings)
    project.snapshot()
    return project.workspace().snapshot


def linked_ids(wiki):
    """Every pair of a page's id and the id at the end of its link's redirects."""
    for source, target in wiki.pagelinks:
        page, seen = wiki.ids.get(target) if target[0] == 0 else None, set()
        while page in wiki.redirects and page not in seen:
            seen.add(page)
            page = wiki.ids.get(wiki.redirects[page])
        yield source, page


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("seed", "size"), [(1, 60), (2, 300)])
def test_links_among_any_articles_equal_the_reference(source, layout, seed, size):
    wiki, rng = random_wiki(seed, size).wiki, random.Random(seed)
    rng.shuffle(wiki.pagelinks)
    source.dumps(wiki, layout)
    snapshot, pairs = snapshot_of(source), set(linked_ids(wiki))
    ids = dict(enumerate(snapshot.articles["page_id"].to_pylist()))
    known = [*ids, len(ids), len(ids) + 256, 70_000]
    for count in (0, 1, 20, len(known)):
        articles = rng.sample(known, count)
        expected = [[float(a != b and (ids.get(a, 0), ids.get(b, 0)) in pairs) for b in articles] for a in articles]
        found = snapshot.links_among(np.array(articles, np.int64))
        assert (found.format, found.dtype, found.toarray().tolist()) == ("csr", np.float64, expected)
        assert found.nnz == np.sum(expected)
    assert found.nnz > size


@pytest.mark.parametrize("layout", LAYOUTS)
def test_links_reach_articles_with_a_prefix(source, layout):
    wiki = Wiki()
    wiki.page("Garza", "Aves")
    wiki.page("Aves")
    wiki.page("Aves", namespace=104)
    wiki.redirect("Pájaros", "Garza", namespace=104)
    wiki.link("Garza", (104, "Aves"), (105, "Aves"), (14, "Aves"))
    wiki.link((104, "Aves"), (104, "Pájaros"))
    source.dumps(wiki, layout, name="eswiki")
    source.siteinfo(SPANISH_NAMESPACES, [104], name="eswiki")
    links = snapshot_of(source, project="es.wikipedia").links_among(np.arange(3))
    assert links.toarray().tolist() == [[0, 0, 1], [0, 0, 0], [1, 0, 0]]


@pytest.mark.parametrize("count", [1, 256, 257, 2**16 + 1, 2**24, 2**24 + 1])
def test_lists_keep_numbers_of_every_width(tmp_path, count):
    rng = np.random.default_rng(count)
    keys, articles = rng.integers(-1, 500, 3000, np.int32), rng.integers(-1, count, 3000, np.int32)
    articles[::7] = count - 1
    with list_writer(tmp_path / "lists.arrow", count, 2) as add:
        added = sum(add(shard_pairs(keys[part], articles[part])) for part in np.split(np.arange(3000), 3))
    found, offsets = PackedLists(map_arrow(tmp_path / "lists.arrow"), count).read(np.arange(600))
    expected = [articles[(keys == key) & (articles >= 0)].tolist() for key in range(600)]
    assert [each.tolist() for each in np.split(found, offsets[1:-1])] == expected
    assert added == len(found)
    assert [path.name for path in tmp_path.iterdir()] == ["lists.arrow"]
