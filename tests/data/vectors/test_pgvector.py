"""Against a real PostgreSQL: run them with `.ci/postgres pytest tests/data/vectors`."""

import json
import os
import socket
import traceback

import numpy as np
import pytest

from evenlens.data.collections.collection import load_collection
from evenlens.data.vectors import pgvector
from evenlens.data.vectors.read import open_vectors
from evenlens.data.vectors.snapshot import Snapshot
from evenlens.errors import InputError

psycopg = pytest.importorskip("psycopg")
SERVER = os.environ.get("EVENLENS_TEST_POSTGRES")
VECTORS = np.random.default_rng(0).standard_normal((6, 5)).astype(np.float16).astype(np.float32)
UNIT = VECTORS / np.linalg.norm(VECTORS, axis=1, keepdims=True)
GENDER = ["mulher", "homem"] * 3


@pytest.fixture
def database(monkeypatch):
    """A connection whose new tables go into a schema that is dropped afterwards."""
    if not SERVER:
        pytest.skip("needs PostgreSQL with pgvector: run it under .ci/postgres")
    monkeypatch.setattr(pgvector, "_BATCH_ROWS", 4)
    with psycopg.connect(SERVER, autocommit=True) as connection:
        connection.execute("CREATE SCHEMA trial; SET search_path = trial, public")
        yield connection
        connection.execute("DROP SCHEMA trial CASCADE")


def photos(database, kind="vector(5)", name="photos"):
    columns = f'photo_no int PRIMARY KEY, file text, "Gênero" text, r jsonb, raw bytea, "my vector" {kind}'
    database.execute(f"CREATE TABLE {name} ({columns})")
    for row in reversed(range(6)):
        details = json.dumps({"race": "ab"[row // 3], "mixed": row or "none"})
        values = [row + 10, f"{row}.jpg", GENDER[row], details, b"\xff", str(VECTORS[row].tolist())]
        database.execute(f"INSERT INTO {name} VALUES (%s, %s, %s, %s, %s, %s)", values)
    return address(name)


def address(table):
    return f"{SERVER}&table=trial.{table}"


def labels(collection):
    return {a.name: [a.groups[code] for code in a.codes] for a in collection.attributes}


@pytest.mark.parametrize("kind", ["vector(5)", "vector", "halfvec(5)"])
def test_vectors_and_labels_from_columns_and_json(database, kind):
    collection = load_collection(photos(database, kind), by=["gênero", "race"])
    np.testing.assert_allclose(collection.vectors.take(range(6)), UNIT, atol=1e-6)
    assert labels(collection) == {"Gênero": GENDER, "race": list("aaabbb")}
    assert collection.ids.to_pylist() == list(map(str, range(10, 16)))


def test_a_file_of_labels_joins_by_id_and_never_by_position(database):
    table, given = photos(database), {"file": [f"{row}.jpg" for row in range(6)][::-1], "g": list("xxxyyy")}
    for collection in (load_collection(table, labels=given, by="g"), load_collection(given, vectors=table, by="g")):
        assert labels(collection) == {"g": list("yyyxxx")}
    with pytest.raises(InputError, match="no order that you chose"):
        load_collection({"g": given["g"]}, vectors=table)


def test_rows_without_a_vector_are_counted(database):
    table = photos(database)
    database.execute('UPDATE photos SET "my vector" = NULL WHERE photo_no < 14')
    collection = load_collection(table, need_groups=False)
    np.testing.assert_allclose(collection.vectors.take(range(2)), UNIT[4:], atol=1e-6)
    assert collection.notes[0].startswith("4 rows of")


def test_a_zero_vector_is_skipped_and_named_by_its_id(database):
    table = photos(database)
    database.execute("""UPDATE photos SET "my vector" = '[0,0,0,0,0]' WHERE photo_no IN (10, 15)""")
    collection = load_collection(table, by="gênero")
    np.testing.assert_allclose(collection.vectors.take(range(4)), UNIT[1:5], atol=1e-6)
    assert (labels(collection), collection.notes[0][-21:]) == ({"Gênero": GENDER[1:5]}, "left out: '10', '15'.")


def test_a_domain_over_vector_at_an_address_written_for_prisma(database):
    database.execute("CREATE DOMAIN base AS vector(5); CREATE DOMAIN clip AS base NOT NULL")
    photos(database, "clip")
    vectors = open_vectors(f"{SERVER}&schema=trial&pgbouncer=true&connection_limit=1&table=photos")
    np.testing.assert_allclose(vectors.take(range(6)), UNIT, atol=1e-6)


def test_names_are_quoted(database):
    photos(database)
    photos(database, name='"Odd""; DROP TABLE photos; --"')
    assert open_vectors(address("Odd%22; DROP TABLE photos; --")).rows == open_vectors(address("photos")).rows == 6


@pytest.mark.parametrize(
    ("change", "table", "cause"),
    [
        ("", "Photos", "no table or view 'trial.Photos'"),
        ("DELETE FROM photos", "photos", "holds no vectors"),
        ('ALTER TABLE photos DROP "my vector"', "photos", "no column of type vector"),
        ("ALTER TABLE photos ADD other vector", "photos", "'my vector', 'other'. Name one by adding &column="),
        ("""UPDATE photos SET "my vector" = '[1,2]' WHERE photo_no = 11""", "photos", "different widths"),
        ("""UPDATE photos SET "my vector" = '[1,2]' WHERE photo_no > 13""", "photos", "different widths"),
        ("CREATE SEQUENCE s; CREATE VIEW v AS SELECT *, nextval('trial.s') FROM photos", "v", "read-only transaction"),
        ("CREATE VIEW v AS SELECT *, 1 / (photo_no - 10) AS x FROM photos", "v", "division by zero. No row was used"),
    ],
)
def test_what_cannot_be_read_names_its_cause(database, change, table, cause):
    photos(database, "vector")
    database.execute(change)
    with pytest.raises(InputError, match=cause):
        open_vectors(address(table))


def test_one_of_two_vector_columns_can_be_named(database):
    table = photos(database)
    database.execute("ALTER TABLE photos ADD other vector DEFAULT '[1,0]'")
    assert [open_vectors(f"{table}&column={name}").width for name in ("other", "my%20vector")] == [2, 5]


def during_the_read(database, monkeypatch, statement):
    """A table too large for the socket's buffer, and a statement that runs once its first rows have arrived."""
    database.execute(
        "CREATE TABLE big AS SELECT n AS id, array_fill(1, ARRAY[500])::vector AS v FROM generate_series(1, 3000) n"
    )
    add = Snapshot.add

    def add_and_interfere(snapshot, *batch):
        if not snapshot.rows:
            database.execute(statement)
        add(snapshot, *batch)

    monkeypatch.setattr(Snapshot, "add", add_and_interfere)
    return address("big")


def test_changes_during_and_after_the_read_are_not_seen(database, monkeypatch):
    vectors = open_vectors(during_the_read(database, monkeypatch, "DELETE FROM big WHERE id > 2000"))
    database.execute("DROP TABLE big")
    assert sum(len(block) for _, block in vectors.chunks()) == len(vectors.ids) == 3000


def test_a_broken_connection_gives_no_rows(database, monkeypatch):
    end = 'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query LIKE \'COPY%"trial"."big"%\''
    with pytest.raises(InputError, match="No row was used"):
        open_vectors(during_the_read(database, monkeypatch, end))


def shown(job):
    with pytest.raises(InputError) as caught:
        job()
    return "".join(traceback.format_exception(caught.value))


def test_a_wrong_password_is_not_shown(database):
    password = psycopg.conninfo.conninfo_to_dict(SERVER).get("password") or pytest.skip("the server has no password")
    table = photos(database).replace(password, f"{password}x")
    message = shown(lambda: open_vectors(table))
    assert "authentication failed" in message
    assert password not in message


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://me:hunter2@{}/db?table=t",
        "postgres://me:hunter2@{}/db",
        "postgresql+psycopg://me:a@hunter2@{}/db?table=t",
        "postgresql://me:hunter2/x@{}/db?table=t",
        "postgresql://me:hunter2?x@{}/db?table=t",
        "postgresql://me:hunter2%zz@{}/db?table=t",
        "postgresql://{}/db?table=t&password=hunter2",
        "postgresql://{}/db?table=t&password=a&hunter2",
        "jdbc:postgresql://{}/db?password=hunter2",
        "mysql://me:hunter2@{}/db",
        "opensearch://me:hunter2@{}/photos",
        "https://me:hunter2/x@{}/photos",
        "elasticsearch://{}/photos?api_key=hunter2",
        "qdrant://me:hunter2@{}/photos",
        "qdrant://{}/photos?api_key=hunter2",
    ],
)
def test_no_error_shows_a_password(form):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and never listening
        text = form.format(f"127.0.0.1:{closed.getsockname()[1]}")
        for job in (
            lambda: load_collection(text),
            lambda: load_collection({"g": ["a"]}, vectors=text),
            lambda: load_collection(VECTORS, labels=text),
        ):
            assert "hunter2" not in shown(job)
