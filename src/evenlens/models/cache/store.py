"""A file of keys and values that survives other processes, `kill -9` and a full disk. SQLite does the hard part."""

import hashlib
import json
import sqlite3
import warnings
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from evenlens.data.cache_folder import cache_folder
from evenlens.errors import EvenlensWarning
from evenlens.models.prefetch import batches

Fact = TypeVar("Fact")

FORMAT = 1  # part of every file's name, so that versions of evenlens that differ in it never open each other's
_KEYS_PER_QUERY = 900  # older SQLite allows 999 parameters
_PATIENCE_SECONDS = 10
_SEAL_BYTES = 4
_MOST_IN_MEMORY = 30_000
_stuck: set[Path] = set()  # folders where a lock outlasted the wait, as one on a network drive can for good


class _Damaged(sqlite3.DatabaseError):
    sqlite_errorcode = sqlite3.SQLITE_CORRUPT


class Store:
    """A key-value file in which the first value stored stays. Trouble with it costs one warning, never the work.

    What can't be written, or has no `path`, is kept in memory up to a limit. Each call opens the file anew, so it may
    be deleted at any time, and the journal is SQLite's default one, which needs no shared memory.
    """

    def __init__(self, path: Path | None, warn: bool = True) -> None:
        self._path, self._warn = path, warn
        self._unwritten: dict[bytes, bytes] = {}

    @classmethod
    def of_vectors(cls, key: str) -> "Store":
        return cls(cache_folder("vectors") / f"{key}.v{FORMAT}.sqlite")

    @classmethod
    def index(cls, name: str) -> "Store":
        """For what is quick to work out again, so that losing it is not worth a warning."""
        return cls(cache_folder("index") / f"{name}.v{FORMAT}.sqlite", warn=False)

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        values: dict[bytes, bytes] = {}
        if self._path is not None:
            try:
                values = _read(self._path, keys)
            except (sqlite3.Error, OSError) as error:
                self._recover(self._path, error)
        return values | {key: self._unwritten[key] for key in keys if key in self._unwritten}

    def put(self, values: Mapping[bytes, bytes]) -> None:
        if self._path is not None and values:
            try:
                return _write(self._path, values)
            except (sqlite3.Error, OSError) as error:
                self._recover(self._path, error)
        if len(self._unwritten) < _MOST_IN_MEMORY:
            for key, value in values.items():
                self._unwritten.setdefault(key, value)

    def _recover(self, path: Path, error: Exception) -> None:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            _stuck.add(path.parent)
            advice = "The work goes on without waiting for it. Set EVENLENS_CACHE to a folder on a local disk."
        elif code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            with suppress(OSError):
                path.unlink()
            advice = "It was damaged, so it starts again empty."
        else:
            advice = "The work goes on without it. Free some space, or set EVENLENS_CACHE to another folder."
        if self._warn:
            self._warn = False
            warnings.warn(f"Can't use the cache file {path}: {error}. {advice}", EvenlensWarning, stacklevel=1)


def remembered(question: str, answer: Callable[[], Fact]) -> Fact:
    """The JSON value that `answer` gave, in any earlier run, to this very question."""
    store, key = Store.index("facts"), key_of(question)
    known = store.get([key])
    if key in known:
        return json.loads(known[key])
    fact = answer()
    store.put({key: json.dumps(fact).encode()})
    return fact


def key_of(content: str | bytes) -> bytes:
    return hashlib.sha256(content.encode(errors="surrogatepass") if isinstance(content, str) else content).digest()


def _patience(path: Path) -> float:
    return 0 if path.parent in _stuck else _PATIENCE_SECONDS


def _read(path: Path, keys: Sequence[bytes]) -> dict[bytes, bytes]:
    values: dict[bytes, bytes] = {}
    if not keys or not path.exists():
        return values
    with closing(sqlite3.connect(path, timeout=_patience(path))) as database:
        if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'entries'").fetchone():
            for some in batches(keys, _KEYS_PER_QUERY):
                marks = ",".join("?" * len(some))
                values.update(database.execute(f"SELECT key, value FROM entries WHERE key IN ({marks})", some))
    return {key: _opened(key, sealed) for key, sealed in values.items()}


def _seal(key: bytes, value: bytes) -> bytes:
    """SQLite notices damage to its own structure, but not to a value."""
    return zlib.crc32(value, zlib.crc32(key)).to_bytes(_SEAL_BYTES)


def _opened(key: object, sealed: object) -> bytes:
    if isinstance(key, bytes) and isinstance(sealed, bytes):
        value = sealed[_SEAL_BYTES:]
        if sealed[:_SEAL_BYTES] == _seal(key, value):
            return value
    raise _Damaged("a value has changed")


def _write(path: Path, values: Mapping[bytes, bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=_patience(path), isolation_level=None)) as database:
        database.execute("PRAGMA page_size = 16384")  # five 768-wide vectors to a page
        database.execute("BEGIN IMMEDIATE")
        database.execute("CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB NOT NULL)")
        rows = ((key, _seal(key, value) + value) for key, value in values.items())
        database.executemany("INSERT OR IGNORE INTO entries VALUES (?, ?)", rows)
        database.execute("COMMIT")
