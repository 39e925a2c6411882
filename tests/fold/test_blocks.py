"""The layout of a month's daily views gives back what was put in."""

from datetime import date
from types import SimpleNamespace

import numpy as np
import pytest

from wiki_attention.fold import reading
from wiki_attention.fold.blocks import BLOCK, Blocks, pack_day, pack_month
from wiki_attention.store.arrow_files import map_arrow, save_arrow


@pytest.mark.parametrize("articles", [1, BLOCK - 1, BLOCK, 2 * BLOCK + 7])
@pytest.mark.parametrize("wanted", [[0], [4], [0, 1, 2, 3, 4], [0, 2, 3]])
@pytest.mark.parametrize("zeros", [1, 50])
def test_any_days_of_any_block_are_read_back(tmp_path, articles, wanted, zeros):
    views = np.random.default_rng(articles).choice([*[0] * zeros, 1, 7, 99, 254, 255, 256, 2**32 - 1], (5, articles))
    views[2, 0] = 2**40  # Only that day needs 64 bits.
    days = [pack_day(own if day == 2 else own.astype(np.uint32)) for day, own in enumerate(views)]
    save_arrow(tmp_path / "month", pack_month(days))
    blocks = Blocks(map_arrow(tmp_path / "month"), 5, np.array(wanted))
    # Articles that were made later have no views.
    expected = np.pad(views[wanted], ((0, 0), (0, 4 * BLOCK - articles)))
    for chosen in (
        range(4 * BLOCK),
        range(1),
        range(BLOCK, 2 * BLOCK),
        range(5, BLOCK + 9),
        np.arange(0, 4 * BLOCK, 7),
        np.array([2 * BLOCK]),
        np.arange(0),
    ):
        assert np.array_equal(blocks.read(chosen), expected[:, chosen])


def test_a_wiki_that_is_hardly_read_takes_little_room():
    views = np.random.default_rng(0).poisson(0.1, (31, 3 * BLOCK)).astype(np.uint32)
    assert pack_month(list(map(pack_day, views))).nbytes < views.size / 4


@pytest.mark.parametrize("chosen", [None, np.arange(0, 5 * BLOCK, 2), np.array([5 * BLOCK, -3, 17, 17, BLOCK])])
def test_a_reduction_over_months_sees_large_counts_whole(monkeypatch, chosen):
    monkeypatch.setattr(reading, "_STRETCH", 2)
    monkeypatch.setattr(reading, "_PART_CELLS", 1)
    count, random = 5 * BLOCK + 1, np.random.default_rng(0)
    views = (random.pareto(1, (6, BLOCK + count)) * 9).astype(np.uint32)
    views[:3, 4 * BLOCK :] = 0  # These articles were made after the first month.
    tables = [pack_month(list(map(pack_day, own))) for own in (views[:3, : 4 * BLOCK], views[3:])]
    months = [SimpleNamespace(blocks=lambda *_, table=table: Blocks(table, 3, np.arange(3), BLOCK)) for table in tables]
    days = reading.ArticleDays([(month, [date.min] * 3) for month in months], count, 2)
    expected = views[:, BLOCK:] if chosen is None else views[:, BLOCK + chosen]
    assert np.array_equal(days.reduce(lambda views: views, chosen), expected)
    assert np.array_equal(days.reduce(lambda views: views.max(axis=0), chosen), expected.max(axis=0))
    assert np.array_equal(np.hstack([part for _, part in days.parts()]), views[:, BLOCK:])
