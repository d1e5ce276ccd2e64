"""A PostgreSQL table or view with a pgvector column, read by one binary COPY in a read-only transaction."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import unquote

import msgspec
import numpy as np

from evenlens.data.spelling import listed, quoted
from evenlens.data.vectors.snapshot import Snapshot, mixed_widths
from evenlens.errors import InputError, import_extra
from evenlens.progress import progress

SCHEME = r"postgres(?:ql)?(?:\+\w+)?://"
_ADDRESS = re.compile(
    rf"{SCHEME}(?P<user>[^@/?]*@)?(?P<place>(?:(?:[\w.%-]*|\[[\w:.%]+\])(?::\d+)?,?)(?:,[\w.-]+(?::\d+)?)*"
    r"(?:/[^@?]*)?)(?:\?(?P<query>[^@]*))?",
    re.IGNORECASE,
)
_FORM = (
    "Write it as postgresql://USER@HOST:PORT/DATABASE?table=NAME. Give the password in PGPASSWORD, "
    "or write its marks as escapes: %40 for @, %2F for /, %3F for ?, %25 for %."
)
_NUMBERS = {"vector": ">f4", "halfvec": ">f2"}
_NEVER_LABELS = (*_NUMBERS, "sparsevec", "bit", "varbit", "bytea", "tsvector", "_vector", "_halfvec")
# What Prisma, Supabase and JDBC add to an address, and libpq would refuse.
_FOR_OTHER_CLIENTS = (
    *("schema", "currentSchema", "search_path", "pgbouncer", "connection_limit", "pool_timeout", "socket_timeout"),
    *("statement_cache_size", "supa", "pool_mode", "prepareThreshold"),
)
_BATCH_ROWS = 2048
_CONNECT_SECONDS = 15

# The binary format: a file header, then for each row its number of fields (2 bytes) and each field's length (4) and
# bytes. A vector's bytes are its width (2), 2 unused, and big-endian numbers.
_FILE_HEADER, _TRAILER = 19, b"\xff\xff"
_LENGTH, _NULL, _FIRST_NUMBER = slice(2, 6), b"\xff\xff\xff\xff", 10

_TABLES = """
    SELECT c.oid, n.nspname, c.relname FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND (
        (relname::text = %(name)s AND pg_catalog.pg_table_is_visible(c.oid)) OR nspname || '.' || relname = %(name)s)
"""
_COLUMNS = """
    SELECT attname, (
        WITH RECURSIVE types AS (  -- a domain has the type that it is over
            SELECT typname, typbasetype FROM pg_catalog.pg_type WHERE oid = atttypid
            UNION ALL SELECT t.typname, t.typbasetype FROM pg_catalog.pg_type t JOIN types ON t.oid = types.typbasetype
        ) SELECT typname FROM types WHERE typbasetype = 0
    ), coalesce(attnum = ANY(i.indkey), false)
    FROM pg_catalog.pg_attribute a
    LEFT JOIN pg_catalog.pg_index i ON indrelid = attrelid AND indisprimary
    WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped
        AND pg_catalog.has_column_privilege(attrelid, attnum, 'SELECT')
    ORDER BY attnum
"""


@dataclass(frozen=True)
class _Address:
    """`name` is safe to show. `connection` is for libpq, and may hold a password."""

    name: str
    table: str
    column: str | None
    connection: str = field(repr=False)


class _Column(NamedTuple):
    name: str
    type: str
    in_key: bool


def read_pgvector(text: str) -> Snapshot:
    """Every row that has a vector, with the other columns, as they were at one moment."""
    address = _parse(text)
    psycopg = import_extra("psycopg", "pgvector", "Reading from PostgreSQL")
    try:
        settings = psycopg.conninfo.conninfo_to_dict(address.connection)
    except (psycopg.Error, UnicodeError):
        settings = None  # libpq's complaint quotes the address, so it must not even be the error's context
    if settings is None:
        raise InputError(f"The PostgreSQL address can't be read. {_FORM}")
    defaults = {"connect_timeout": _CONNECT_SECONDS, "application_name": "evenlens"}
    try:
        # PgBouncer can't keep prepared statements.
        with psycopg.connect(**defaults | settings | {"client_encoding": "utf8"}, prepare_threshold=None) as connection:
            connection.read_only, connection.isolation_level = True, psycopg.IsolationLevel.REPEATABLE_READ
            return _copy(connection.cursor(), address)
    except psycopg.Error as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"Can't read {address.name}: {reason}. No row was used. Check the server and your access, then try again."
        ) from None


def _parse(text: str) -> _Address:
    """Messages never quote the text: in a malformed address, any part may be the password."""
    parts = _ADDRESS.fullmatch(text)
    if parts is None:
        raise InputError(f"The PostgreSQL address can't be read. {_FORM}")
    pairs = [pair for pair in (parts["query"] or "").split("&") if pair]
    named = {key: value for key, _, value in (pair.partition("=") for pair in pairs)}
    if not named.get("table"):
        raise InputError(f"The PostgreSQL address names no table. {_FORM}")
    ours = {key: value for key, value in named.items() if key in ("table", "column")}
    others = "&".join(pair for pair in pairs if pair.partition("=")[0] not in (*ours, *_FOR_OTHER_CLIENTS))
    table, schema = unquote(ours["table"]), unquote(next(filter(None, map(named.get, _FOR_OTHER_CLIENTS[:3])), ""))
    return _Address(
        f"postgresql://{parts['place']}?{'&'.join(map('='.join, ours.items()))}",
        f"{schema.partition(',')[0]}.{table}" if schema and "." not in table else table,
        unquote(ours["column"]) if "column" in ours else None,
        f"postgresql://{parts['user'] or ''}{parts['place']}" + (f"?{others}" if others else ""),
    )


def _copy(cursor: Any, address: _Address) -> Snapshot:
    from psycopg import sql

    relation = cursor.execute(_TABLES, {"name": address.table}).fetchone()
    if relation is None:
        raise InputError(
            f"{address.name}: there is no table or view {quoted(address.table)}. "
            "Capitals matter, and a table outside the search path is written SCHEMA.NAME."
        )
    columns = [_Column(*row) for row in cursor.execute(_COLUMNS, [relation[0]]).fetchall()]
    vector = _vector_column(columns, address)
    keys = [column.name for column in columns if column.in_key]

    def names(chosen: Iterable[str]) -> sql.Composable:
        return sql.SQL(", ").join(sql.Identifier("t", name) for name in chosen)

    query = sql.SQL("COPY (SELECT {}, (SELECT to_json(r.*) FROM (SELECT {}) r) FROM {} t {}) TO STDOUT (FORMAT binary)")
    statement = query.format(
        names([vector.name]),
        names(column.name for column in columns if column.type not in _NEVER_LABELS),
        sql.Identifier(*relation[1:]),
        sql.SQL("ORDER BY {}").format(names(keys)) if keys else sql.SQL(""),
    )
    snapshot = Snapshot(address.name, keys[0] if len(keys) == 1 else None)
    with cursor.copy(statement) as copy, progress(f"Reading {address.table}", None, "rows") as bar:
        rows = _rows(copy)
        while batch := list(islice(rows, _BATCH_ROWS)):
            _add(batch, np.dtype(_NUMBERS[vector.type]), snapshot)
            bar.update(len(batch))
    return snapshot


def _vector_column(columns: Sequence[_Column], address: _Address) -> _Column:
    vectors = [column for column in columns if column.type in _NUMBERS]
    chosen = [column for column in vectors if address.column in (None, column.name)]
    if not vectors:
        raise InputError(
            f"{address.name} has no column of type vector or halfvec that you may read. "
            f"You may read: {listed((column.name for column in columns), 40)}."
        )
    if len(chosen) != 1:
        names = listed(column.name for column in vectors)
        raise InputError(f"{address.name} has vectors in {names}. Name one by adding &column=NAME to the address.")
    return chosen[0]


def _rows(messages: Iterable[memoryview]) -> Iterator[memoryview]:
    """The server sends each row as one message, and puts the file's header before the first."""
    for number, message in enumerate(messages):
        row = message if number else message[_FILE_HEADER:]
        if len(row) > len(_TRAILER):
            yield row


def _add(batch: Sequence[memoryview], numbers: np.dtype, snapshot: Snapshot) -> None:
    rows = [row for row in batch if row[_LENGTH] != _NULL]
    snapshot.without_vector += len(batch) - len(rows)
    if not rows:
        return
    length = rows[0][_LENGTH]
    if any(row[_LENGTH] != length for row in rows):
        raise mixed_widths(snapshot.name)
    end = _LENGTH.stop + int.from_bytes(length)
    vectors = np.frombuffer(b"".join([row[_FIRST_NUMBER:end] for row in rows]), numbers).reshape(len(rows), -1)
    try:
        records = msgspec.json.decode(b"[%b]" % b",".join([row[end + 4 :] for row in rows]))
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(
            f"{snapshot.name} has a value that can't be read ({error}). Leave it out of a view."
        ) from error
    snapshot.add(vectors, records)
