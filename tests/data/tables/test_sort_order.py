import itertools

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from evenlens.data.tables.ids import sort_order

_IDS = st.builds(str.__add__, st.sampled_from(["", "photos/2020/"]), st.text("ab\0é", max_size=10))


@given(st.sampled_from(["", "shared/"]), st.lists(_IDS, min_size=1, max_size=30))
def test_ids_sort_as_their_bytes_do_and_equal_ones_keep_their_order(folder, names):
    ids = [folder + name for name in names + names[:2]]
    order, new = sort_order(pa.array(["cut off", *ids])[1:])
    assert order.tolist() == sorted(range(len(ids)), key=lambda row: ids[row].encode())
    assert new.tolist() == [ids[a] != ids[b] for a, b in itertools.pairwise(order)]
