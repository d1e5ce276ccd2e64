import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenlens.data.tables import ids as module
from evenlens.data.tables.ids import first_rows, match_ids, positions


@pytest.mark.parametrize(
    ("wanted", "available", "expected"),
    [
        ([2, 9, 1, 2], ["1", "2"], [1, -1, 0, 1]),
        (["7", "007"], ["007", "7"], [1, 0]),
        (["7", "12.0"], ["012", "007"], [1, 0]),
        (["7"], ["07", "007"], [-1]),
        (["007", "7"], ["007"], [0, -1]),
        ([42], ["val/COCO_val2014_000000000042.jpg", "x_42.jpg"], [0]),
        (["000042.jpg"], [41, 42], [1]),
        (["a\\B.JPG", "é.jpg"], ["set/e\u0301.jpg", "set/a/b.jpg"], [1, 0]),
        (["cat"], ["x/cat.png"], [0]),
        (["train/1.jpg"], ["val/1.jpg"], [-1]),
        (["1.jpg"], ["train/1.jpg", "val/1.jpg"], [-1]),
        (["train/1.jpg", "val/1.jpg"], ["1.jpg"], [-1, -1]),
        (["1.png"], ["1.jpg"], [-1]),
        (["", None, "a"], ["", "b"], [-1, -1, -1]),
        (["/data/upload/3/c20ad4d7-a.jpg", "/data/local-files/?d=b%20c.jpg"], ["b c.jpg", "a.jpg"], [1, 0]),
        (["a.jpg", "b.jpg", "c.jpg"], ["x/a.jpg", "y/z/b.jpg", "y/c.jpg"], [0, 1, 2]),
        (["x/a.jpg", "/home/me/x/b.jpg"], ["x/a.jpg", "x/b.jpg"], [0, 1]),
        (["at 9 AM.png"], ["at 9\u202fAM.png"], [0]),
        ([], ["a"], []),
        (["a"], [], [-1]),
    ],
)
def test_ids_match_only_where_it_is_clear(wanted, available, expected):
    assert match_ids(wanted, available).tolist() == expected


@pytest.mark.parametrize(
    ("labelled", "photos"),
    [
        (["gone.jpg", "a.jpg"], ["trip/gone.jpg", "a.jpg"]),
        (["gone.jpg", "a.jpg", "b.jpg"], ["y/gone.jpg", "x/a.jpg", "x/b.jpg"]),
        (["gone", "a"], ["trip/gone.jpg", "a.jpg"]),
        (["trip/gone.jpg", "a.jpg"], ["gone.jpg", "a.jpg"]),
        (["trip/gone.jpg", "trip/a.jpg"], ["gone.jpg", "trip/a.jpg"]),
        (["x/gone.jpg", "x/a.jpg"], ["old/x/gone.jpg", "x/a.jpg"]),
        (["x/gone.jpg", "x/a.jpg", "y/b.jpg"], ["/p/old/x/gone.jpg", "/p/x/a.jpg", "/p/y/b.jpg"]),
        (["/p/x/gone.jpg", "/p/a.jpg", "/p/b.jpg"], ["gone.jpg", "a.jpg", "b.jpg"]),
        (["gone.jpg", "a.jpg", "b.jpg"], ["x/small/gone.jpg", "x/a.jpg", "x/b.jpg", "x/small/a.jpg"]),
        (["gone.jpg", "a.jpg", "b.jpg", "c.jpg"], ["y/gone.jpg", "x/a.jpg", "x/b.jpg", "x/c.jpg", "y/c.jpg"]),
    ],
)
def test_a_deleted_photos_label_does_not_move_to_its_namesake(labelled, photos):
    assert match_ids(labelled, photos)[:2].tolist() == match_ids(photos, labelled)[:2].tolist() == [-1, 1]


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(*[st.lists(st.sampled_from(["", "é", "a" * 8, "a" * 9, "a" * 8 + "b", *"abc"]), max_size=12)] * 2)
def test_long_columns_are_matched_in_parts_with_the_same_result(wanted, available):
    ours, theirs = (pa.array(["cut", *texts], pa.string())[1:] for texts in (wanted, available))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "_BLOCK", 3)
        assert positions(ours, theirs).tolist() == [available.index(w) if w and w in available else -1 for w in wanted]
        assert first_rows(ours).tolist() == [wanted.index(w) if w else row for row, w in enumerate(wanted)]


PARTS = (["", "a/", "b/", "a/b/"], ["1", "01", "2", "a", "A"], ["", ".jpg"])
ids = st.lists(st.tuples(*map(st.sampled_from, PARTS)).map("".join), unique=True, max_size=8)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(ids, ids)
def test_matches_are_one_to_one_in_any_order(wanted, available):
    def pairs(ours, theirs):
        return {ours[row]: theirs[found] for row, found in enumerate(match_ids(ours, theirs)) if found >= 0}

    matched = pairs(wanted, available)
    assert matched == pairs(wanted[::-1], available[::-1])
    assert len(set(matched.values())) == len(matched)
    assert all(matched[key] == key for key in set(wanted) & set(available))
