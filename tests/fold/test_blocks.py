"""The layout of a month's daily views gives back what was put in."""

import numpy as np
import pytest

from wiki_attention.fold.blocks import BLOCK, Blocks, pack_day, pack_month
from wiki_attention.store.arrow_files import map_arrow, save_arrow


@pytest.mark.parametrize("articles", [1, BLOCK - 1, BLOCK, 2 * BLOCK + 7])
@pytest.mark.parametrize("wanted", [[0], [4], [0, 1, 2, 3, 4], [0, 2, 3]])
def test_any_days_of_any_block_are_read_back(tmp_path, articles, wanted):
    views = np.random.default_rng(articles).choice([0, 1, 254, 255, 256, 2**32 - 1], (5, articles))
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
        np.arange(0, 4 * BLOCK, 7),
        np.array([2 * BLOCK]),
    ):
        assert np.array_equal(blocks.read(chosen), expected[:, chosen])
