"""The labels file: whatever it held before, with each new answer on disk at once."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenlens.data.collections.collection import Collection
from evenlens.data.collections.groups import NO_GROUP_LABELS, PRIORITY_COLUMN, ROW_COLUMN, SOURCE_COLUMN, WEIGHT_COLUMN
from evenlens.data.collections.id_columns import IdColumn, join_columns
from evenlens.data.collections.joining import join_by_id, join_by_row_number
from evenlens.data.spelling import column_key, label_key, listed, quoted
from evenlens.data.tables.columns import as_text, cell_text
from evenlens.data.tables.ids import as_path, positions
from evenlens.data.tables.read import ID_COLUMNS, Table, read_table, write_table
from evenlens.errors import InputError
from evenlens.workflows.search.asking.files import Version, only_writer, version_on_disk
from evenlens.workflows.search.asking.journal import Journal, restored_note
from evenlens.workflows.search.label.options import LabelOptions
from evenlens.workflows.search.label.order import sample_weights
from evenlens.workflows.search.options.steps import DataOptions
from evenlens.workflows.search.prepare.read import read_collection

Record = dict[str, str]


class Sheet:
    """The labels of a collection. `records` has the file's rows by the collection's row; negative keys match none.

    A record with a priority was drawn by the page, and its weight follows from all such records. Any other keeps the
    weight that it has, or stands for itself alone.
    """

    def __init__(self, collection: Collection, options: LabelOptions) -> None:
        self.collection, self.groups, self.path = collection, options.attributes, Path(options.out).resolve()
        self._named_id = options.id_column
        self._id_column = collection.id_column or ROW_COLUMN
        self.ids = as_text(pa.array(np.arange(collection.rows) + 1)) if collection.ids is None else collection.ids
        self.first_rows = positions(self.ids, self.ids)  # a table of captions lists a picture several times
        distinct = np.flatnonzero(self.first_rows == np.arange(collection.rows))
        self.pictures = distinct[pc.sort_indices(as_path(self.ids.take(distinct))).to_numpy()]
        self.records: dict[int, Record] = {}
        self.notes: list[str] = []
        self._columns: list[str] = []
        self._version: Version = None
        self._journal = Journal(self.path)
        self._check_names()
        self.refresh()

    def refresh(self) -> None:
        """Take in what another program, such as a spreadsheet, has saved since. An older copy loses no later answer."""
        version = version_on_disk(self.path)
        if version is None or version == self._version:
            return
        self._load(read_table(self.path, (self._id_column, *ID_COLUMNS, *self.groups, WEIGHT_COLUMN)))
        lost = self._journal.lost(self._answers())
        rows = positions(pa.array(lost, pa.string()), self.ids).tolist()
        if changes := {row: cells for row, cells in zip(rows, lost.values(), strict=True) if row >= 0}:
            self.update(changes)
            self.notes.append(restored_note(self.path.name, len(changes)))
        else:
            self._version = version
            self._journal.record(self._answers())

    def cell(self, row: int, column: str) -> str:
        return self.records.get(row, {}).get(column, "")

    def unanswered(self, row: int) -> list[str]:
        return [name for name in self.groups if not self.cell(row, name)]

    def known_rows(self) -> list[int]:
        """The collection's rows that have more in the file than their id."""
        return [row for row, record in self.records.items() if row >= 0 and sum(map(bool, record.values())) > 1]

    @property
    def answered(self) -> int:
        return sum(len(self.unanswered(row)) < len(self.groups) for row in self.known_rows())

    def counts(self, attribute: str) -> Counter[str]:
        """The number of pictures with each answer, by its `label_key`."""
        counts: Counter[str] = Counter()
        for answer, count in Counter(r.get(attribute, "") for row, r in self.records.items() if row >= 0).items():
            counts[label_key(answer)] += count
        return counts

    @property
    def is_fixed_sample(self) -> bool:
        """Whether the rows have weights from elsewhere, as from `sample`, which more rows would make wrong."""
        others = (record for record in self.records.values() if not record.get(PRIORITY_COLUMN))
        return any(record.get(WEIGHT_COLUMN, "") not in ("", "1") for record in others)

    def update(self, changes: Mapping[int, Record]) -> None:
        """Set these cells and save. If that fails, nothing has changed here either."""
        records = dict(self.records)
        for row, cells in changes.items():
            records[row] = record = records.get(row, {self._id_column: self.ids[row].as_py()}) | cells
            filled = {name for name, cell in record.items() if cell} - {self._id_column, WEIGHT_COLUMN}
            if filled == {PRIORITY_COLUMN}:
                del records[row]
        before, self.records = self.records, records
        try:
            self._save()
        except InputError:
            self.records = before
            raise

    def _save(self) -> None:
        known = self.known_rows()
        drawn = {row: float(priority) for row in known if (priority := self.cell(row, PRIORITY_COLUMN))}
        if drawn:
            weights = {row: self.cell(row, WEIGHT_COLUMN) or "1" for row in known}
            found = sample_weights(np.array([*drawn.values()]), len(self.pictures) - len(known) + len(drawn))
            weights |= zip(drawn, map(cell_text, found.round(2).tolist()), strict=True)
            self.records |= {row: self.records[row] | {WEIGHT_COLUMN: weight} for row, weight in weights.items()}
        columns = [*self._columns, self._id_column, *self.groups, *((WEIGHT_COLUMN, PRIORITY_COLUMN) if drawn else ())]
        columns += [SOURCE_COLUMN] * any(SOURCE_COLUMN in record for record in self.records.values())
        write_table(self.path, {name: [record.get(name, "") for record in self.records.values()] for name in columns})
        self._columns, self._version = list(dict.fromkeys(columns)), version_on_disk(self.path)
        self._journal.record(self._answers())

    def _answers(self) -> dict[str, Record]:
        """The cells that the page fills, by id. Weights follow from them."""
        rows, columns = [row for row in self.records if row >= 0], (*self.groups, PRIORITY_COLUMN)
        names = self.ids.take(pa.array(rows, pa.int64())).to_pylist()
        return {
            name: {column: self.cell(row, column) for column in columns} for name, row in zip(names, rows, strict=True)
        }

    def _load(self, table: Table) -> None:
        notes, cells = list(table.notes), self._cells(table)
        keys = -1 - np.arange(len(table))
        if len(table):
            found = self._join(table, notes)
            rows = self.pictures[found[self.pictures] >= 0]
            keys[found[rows]] = rows
        records = [dict(zip(cells, values, strict=True)) for values in zip(*cells.values(), strict=True)]
        # The join has checked that rows with one id agree, and they would not once one of them changed.
        used = {record[self._id_column] for key, record in zip(keys, records, strict=True) if key >= 0}
        pairs = zip(keys.tolist(), records, strict=True)
        self.records = {key: record for key, record in pairs if key >= 0 or record[self._id_column] not in used}
        self._columns, self.notes = list(cells), notes + list(self._strange_labels())

    def _cells(self, table: Table) -> dict[str, list[str]]:
        """Every column as text. Ours take our spelling, and their numbers lose any decimal commas."""
        ours = {table.find(name): name for name in (*self.groups, WEIGHT_COLUMN, PRIORITY_COLUMN)}
        cells = {ours.get(name, name): table.strings(name) for name in table.columns}
        for position, header in enumerate(table.headers):
            if not header.strip() and any(values := as_text(table.load(position)).to_pylist()):
                cells[f"Unnamed: {position}"] = values
        for name in cells.keys() & {WEIGHT_COLUMN, PRIORITY_COLUMN}:
            numbers = table.numbers(name)
            if name == PRIORITY_COLUMN and (wrong := np.flatnonzero((numbers <= 0) | np.isinf(numbers))).size:
                raise InputError(f"{table.where(int(wrong[0]))}: {name} must be a number above 0. Restore it.")
            cells[name] = list(map(cell_text, numbers.tolist()))
        return cells

    def _join(self, table: Table, notes: list[str]) -> np.ndarray:
        """For each row of the collection, its row in the table or -1. New rows get the kind of id that those have."""
        pool = self.collection.tables[0].table
        if self.collection.ids is None:
            self._id_column = table.require(ROW_COLUMN)
            return join_by_row_number(table, self._id_column, pool, []).rows
        columns = join_columns(table, pool, self._named_id, notes)
        ours = columns and IdColumn(columns[0], table.array(columns[0]))
        if not (columns and ours and (ours.is_named_as_id or ours.is_files or columns[0] == pool.find(columns[0]))):
            raise InputError(
                f"{table.name} has no column {quoted(self._id_column)} that names the pictures, so it can't be "
                "resumed. Choose another --out."
            )
        joined = join_by_id(table, columns[0], pool, columns[1], notes)
        for name in filter(joined.table.find, self.groups):
            joined.table.array(name)  # refuses two answers for one picture, which the page could not correct
        self._id_column, self.ids = columns[0], pool.array(columns[1])
        return joined.rows

    def _strange_labels(self) -> Iterator[str]:
        for name, groups in self.groups.items():
            if strange := sorted(self.counts(name).keys() - map(label_key, ("", *groups, *NO_GROUP_LABELS))):
                yield (
                    f"{self.path.name} also has {listed(strange)} for {name}, which an audit takes for more groups. "
                    "If they are the same groups, spell them alike in --groups and in the file."
                )

    def _check_names(self) -> None:
        taken = set(map(column_key, (self._id_column, *ID_COLUMNS, ROW_COLUMN, WEIGHT_COLUMN, PRIORITY_COLUMN)))
        for name, groups in self.groups.items():
            if column_key(name) in taken:
                raise InputError(f"--groups: the labels already have a column {quoted(name)}. Use another name.")
            taken.add(column_key(name))
            if reserved := [group for group in groups if label_key(group) in NO_GROUP_LABELS]:
                raise InputError(f"--groups: {listed(reserved)} is always an answer, and forms no group. Leave it out.")


@contextmanager
def open_sheet(options: LabelOptions) -> Iterator[Sheet]:
    """The labels of DATA, which no other evenlens may write until the block ends."""
    source = DataOptions(images=options.images, vectors=options.vectors, id_column=options.id_column)
    collection = read_collection(options.data, source, need_groups=False)
    with only_writer(Path(options.out).resolve()):
        yield Sheet(collection, options)
