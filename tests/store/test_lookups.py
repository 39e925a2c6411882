import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wiki_attention.store.lookups import NOT_FOUND, IdMap, KeyIndex

ids = st.integers(0, 300) | st.integers(0, 2**24)
keys = st.lists(st.integers(0, 20) | st.integers(0, 2**64 - 1))


@given(st.lists(st.dictionaries(ids, st.integers(0, 99))), st.lists(ids | st.just(2**32 - 1)))
def test_an_id_map_behaves_like_a_dict(batches, others):
    table, expected = IdMap.empty(), {}
    for batch in batches:
        table[np.array(list(batch), np.uint32)] = np.array(list(batch.values()))
        expected |= batch
    wanted = [*expected, *others]
    assert table[np.array(wanted, np.uint32)].tolist() == [expected.get(each, NOT_FOUND) for each in wanted]


@given(keys, keys)
def test_a_key_index_finds_its_keys_and_no_others(known, others):
    positions = KeyIndex.build(np.array(known, np.uint64)).find(np.array(known + others, np.uint64))
    found = [None if position == NOT_FOUND else known[position] for position in positions]
    assert found == [key if key in known else None for key in known + others]
