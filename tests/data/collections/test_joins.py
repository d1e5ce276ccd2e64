"""The vectors are in reverse order throughout, so a join row for row gives every one the wrong gender."""

import json

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from evenlens.data.collections.collection import load_collection
from evenlens.errors import InputError

NUMBERS = [2, 3, 5, 8, 11, 12, 14, 17]
FILES = [f"val/{number} é.jpg" if number == 17 else f"val/{number}.jpg" for number in NUMBERS]
NUMBERED = [f"val/{number}.jpg" for number in NUMBERS]
GENDER = ["m", "f"] * 4
VECTORS = np.eye(8, dtype=np.float32)
URLS = [f"https://example.org/{name.replace(' é', '%20%C3%A9')}?w=200" for name in FILES]
CODES = [f"x{number}z" for number in NUMBERS]


def backwards(**columns):
    return pa.table({**columns, "vector": VECTORS.tolist()}).take(np.arange(8)[::-1])


def genders(collection):
    """In the vectors' first order."""
    (attribute,) = collection.attributes
    order = collection.vectors.take(range(8)).argmax(axis=1).argsort()
    return [attribute.groups[code] for code in attribute.codes[order]]


def both_ways(labels, pool, **options):
    yield lambda: load_collection(labels | {"gender": GENDER}, vectors=pool, by="gender", **options)
    yield lambda: load_collection(pool, labels=labels | {"gender": GENDER}, by="gender", **options)


@pytest.mark.parametrize(
    ("labels", "pool"),
    [
        ({"file": FILES}, {"image_name": FILES}),
        ({"image_name": FILES}, {"image_name": FILES}),
        ({"file": FILES}, {"url": URLS}),
        ({"IDX": range(8)}, {"IDX": range(8)}),
        ({"file": NUMBERED}, {"id": list(map(str, NUMBERS))}),
        ({"artikel": CODES}, {"produto": CODES}),
        ({"nummer": NUMBERS}, {"código": NUMBERS, "width": range(8)}),
        ({"file": NUMBERED}, {"id": range(8), "payload": [{"file": name} for name in NUMBERED]}),
        ({"id": range(8), "file": FILES}, {"id": range(7, -1, -1), "source": [{"uri": url} for url in URLS]}),
    ],
    ids=lambda columns: "+".join(columns),
)
def test_ids_are_joined_whatever_their_columns_are_called(tmp_path, labels, pool):
    table = backwards(**pool)
    parquet.write_table(table, tmp_path / "v.parquet")
    (tmp_path / "v.jsonl").write_text("\n".join(map(json.dumps, table.to_pylist())))
    for source in (table, tmp_path / "v.parquet", tmp_path / "v.jsonl"):
        assert [genders(load()) for load in both_ways(labels, source)] == [GENDER, GENDER]


@pytest.mark.parametrize(
    ("labels", "pool", "cause"),
    [
        ({"file": FILES}, {"uuid": CODES}, "No id of"),
        ({"file": NUMBERED}, {"id": range(8)}, "No id of"),
        ({"file": FILES}, {"__index_level_0__": range(8)}, "No id of"),
        ({"id": range(1, 9)}, {"id": range(8)}, "from different numbers"),
        ({"id": range(8), "file": FILES}, {"id": range(8), "file": [f"{c}.jpg" for c in CODES]}, "names do not"),
        ({"file": FILES}, {"left": FILES, "right": FILES[::-1]}, "pairs other rows"),
    ],
)
def test_ids_that_do_not_settle_the_join_are_refused(labels, pool, cause):
    for load in both_ways(labels, backwards(**pool)):
        with pytest.raises(InputError, match=f"{cause}.*--id-column"):
            load()


def test_the_id_column_settles_a_doubt():
    pool = backwards(left=FILES, right=FILES[::-1])
    for option, expected in (("left", GENDER), ("right", GENDER[::-1]), ("row", GENDER[::-1])):
        assert [genders(load()) for load in both_ways({"file": FILES}, pool, id_column=option)] == [expected] * 2


@pytest.mark.parametrize(
    ("labels", "pool"), [({}, {"image_name": FILES}), ({"photo": CODES}, {}), ({"art": CODES}, {})]
)
def test_a_position_is_no_id_except_for_a_table_and_its_vectors(labels, pool):
    paired, joined = both_ways(labels, backwards(**pool))
    assert genders(paired()) == GENDER[::-1]
    assert "row for row" in paired().notes[0]
    with pytest.raises(InputError, match=r"has none to join them to.*--id-column row"):
        joined()


def test_a_column_that_counts_the_rows_is_no_id():
    assert genders(load_collection(VECTORS, labels={"idx": range(8), "gender": GENDER})) == GENDER


def test_nested_fields_are_labels():
    pool = backwards(id=range(8)).to_pylist()
    for row, gender in zip(pool, GENDER[::-1], strict=True):
        row["payload"] = {"gender": gender, "mixed": gender if gender == "m" else 1}
    assert [genders(load_collection(pool, by=by)) for by in ("gender", "payload.gender", ())] == [GENDER] * 3


def test_ranked_ids_find_the_column_that_holds_them():
    pool = backwards(id=range(8), payload=[{"file": name} for name in NUMBERED], gender=GENDER)
    collection = load_collection(pool, by="gender")
    assert collection.rows_of(["val/2.jpg", "val/7.jpg", "val/3.JPG"], []).tolist() == [7, -1, 6]
    assert collection.rows_of(["2.jpg", "3.jpg"], []).tolist() == [7, 6]
    assert collection.rows_of(["0", "6"], []).tolist() == [7, 1]
    assert collection.subset(np.array([6, 7])).rows_of(["val/2.jpg", "val/5.jpg"], []).tolist() == [1, -1]


@pytest.mark.parametrize("pool", [{"file": FILES}, {"image_name": FILES}, {"sku": CODES}], ids=str)
def test_vectors_keep_their_images(tmp_path, pool):
    (tmp_path / "val").mkdir()
    for name in FILES:
        (tmp_path / name).write_text(name, encoding="utf-8")
    parquet.write_table(backwards(**pool), tmp_path / "v.parquet")
    for load in both_ways({"sku": CODES, "file": FILES}, tmp_path / "v.parquet", images=tmp_path):
        assert genders(load()) == GENDER
        assert [image.read().decode() for image in load().images] == FILES[::-1]
