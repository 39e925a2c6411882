import numpy as np
import pytest

from wiki_attention.fold.day_sums import DaySums


@pytest.mark.parametrize("seed", range(5))
def test_sums_are_exact_however_they_overflow(seed):
    rng, sums, right = np.random.default_rng(seed), DaySums(9000), np.zeros((31, 9000), np.int64)
    edges = np.array([0, 1, 2**15, 2**16 - 1, 2**16, 2**16 + 1, 2**32 - 1], np.uint32)
    for first, days in ((0, 31), (30, 1), (0, 28), (4, 1)):
        slots = rng.choice([0, 1, 3999, 4000, 8999], 200)
        counts = rng.choice(edges[: rng.integers(3, 8)], (days, len(slots)))
        sums.add(counts, first, slots)
        np.add.at(right[first : first + days].T, slots, counts.T)
    assert np.array_equal(list(sums.drain([0, 4, 29, 30], np.int64)), right[[0, 4, 29, 30]])
