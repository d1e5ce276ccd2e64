"""A database's rows, copied once to a temporary file so that every later pass sees the same ones."""

import tempfile
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from evenlens.data.spelling import listed
from evenlens.data.tables.columns import Table, as_column, concatenated
from evenlens.data.tables.read import ID_COLUMNS
from evenlens.data.vectors.shards import ArrayShard
from evenlens.errors import InputError

_MOST_NAMED = 20


class Snapshot:
    """Collects rows in batches. `name` is the address without its secrets, and `key` the column of ids, if any."""

    def __init__(self, name: str, key: str | None = None) -> None:
        self.name, self._key = name, key
        self.rows = self.without_vector = self.zeros = self._width = 0
        self._zero_ids: list[str] = []
        self._parts: list[Table] = []
        with self._writing():
            self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the vectors; it has no name)
        weakref.finalize(self, self._file.close)

    def add(self, vectors: np.ndarray, records: Sequence[Mapping[str, Any]]) -> None:
        self._width = self._width or vectors.shape[1]
        if vectors.shape[1] != self._width:
            raise mixed_widths(self.name)
        usable = vectors.any(axis=1)
        if not usable.all():
            table, zeros = self._table(records), np.flatnonzero(~usable)
            others = (name for name in table.columns if name.lower().endswith(("id", "name", "url")))
            column = table.find(*filter(None, [self._key]), *ID_COLUMNS, *others)
            names = table.strings(column) if column else [f"row {self.seen + row + 1}" for row in range(len(table))]
            self._zero_ids = [*self._zero_ids, *(names[row] for row in zeros)][: _MOST_NAMED + 1]
            self.zeros += len(zeros)
            vectors, records = vectors[usable], [records[row] for row in np.flatnonzero(usable).tolist()]
        with self._writing():
            self._file.write(np.ascontiguousarray(vectors, np.float32).tobytes())
            self._file.flush()
        self._parts.append(self._table(records))
        self.rows += len(records)

    @property
    def seen(self) -> int:
        return self.rows + self.without_vector + self.zeros

    def _table(self, records: Sequence[Mapping[str, Any]]) -> Table:
        """As Arrow's columns, which take far less memory than objects."""
        keys = list(dict.fromkeys(key for record in records for key in record))
        columns = [as_column([record.get(key) for record in records]) for key in keys]
        return Table(self.name, keys, len(records), columns.__getitem__, ordered=False)

    def finish(self) -> tuple[ArrayShard, Table]:
        if not self.rows:
            raise InputError(f"{self.name} holds no vectors. Check the name, and that you may read its rows.")
        table, notes = concatenated(self._parts), []
        self._parts = []
        if self.without_vector:
            notes.append(f"{self.without_vector:,} rows of {self.name} have no vector, and were left out.")
        if self.zeros:
            names = listed(self._zero_ids, _MOST_NAMED)
            notes.append(f"{self.zeros:,} rows of {self.name} have a vector of zeros, and were left out: {names}.")
        aliases = {"id": self._key} if self._key and "id" not in map(str.lower, table.columns) else {}
        shard = ArrayShard(self.name, self._mapped, (self.rows, self._width))
        return shard, replace(table, notes=tuple(notes), aliases=aliases)

    def _mapped(self) -> np.ndarray:
        return np.asarray(np.memmap(self._file, np.float32, "r", shape=(self.rows, self._width)))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Can't keep a temporary copy of {self.name}: {error.strerror or error}. "
                "Free some space, or set TMPDIR to a folder that has it."
            ) from error


def mixed_widths(name: str) -> InputError:
    return InputError(f"{name} has vectors of different widths. Keep each model's vectors in a separate column.")
