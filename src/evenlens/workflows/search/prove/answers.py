"""The answers file: whatever it held before, with each new answer on disk at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from evenlens.data.collections.groups import NO_GROUP_LABELS
from evenlens.data.spelling import column_key, label_key, listed, quoted
from evenlens.data.tables.answers import ADDRESS, DRAWN, FILE, PENDING, QUERY, RELEVANT, relevance_of
from evenlens.data.tables.read import read_table, write_table
from evenlens.errors import InputError
from evenlens.workflows.search.asking.files import Version, version_on_disk
from evenlens.workflows.search.asking.journal import Journal, restored_note

Record = dict[str, str]
Pair = tuple[str, str]  # a search's text and a picture's name
_COLUMNS = (QUERY, FILE, RELEVANT, ADDRESS, DRAWN)


class Answers:
    """Relevance by search and picture, and groups by picture. `spell` gives the collection's spelling of ids.

    `faults` name the cells that hold no answer that is allowed. Those count as blank.
    """

    def __init__(
        self, path: Path, groups: Mapping[str, Sequence[str]], spell: Callable[[list[str]], Sequence[str]]
    ) -> None:
        self.path, self.groups, self._spell = path, groups, spell
        self.notes: list[str] = []
        self.faults: list[str] = []
        self._records: list[Record] = []
        self._columns: list[str] = []
        self._version: Version = None
        self._journal = Journal(path)
        self._labels = {name: {label_key(one): one for one in (*groups[name], *NO_GROUP_LABELS)} for name in groups}
        if taken := [name for name in groups if column_key(name) in map(column_key, _COLUMNS)]:
            raise InputError(f"The answers need the column {listed(taken)} for themselves. Rename the attribute.")
        self._index()
        self.refresh()

    def refresh(self) -> None:
        """Take in what another program has saved since. An older copy loses no later answer."""
        if (version := version_on_disk(self.path)) in (None, self._version):
            return
        table = read_table(self.path, (*_COLUMNS, *self.groups))
        ours = {table.find(name): name for name in (*_COLUMNS, *self.groups)}
        for name in (QUERY, FILE, RELEVANT):
            table.require(name)
        cells = {ours.get(name, name): table.strings(name) for name in table.columns}
        cells[FILE] = list(self._spell(cells[FILE]))
        self._records = [dict(zip(cells, values, strict=True)) for values in zip(*cells.values(), strict=True)]
        self._columns, self._version, self.notes = list(cells), version, list(table.notes)
        self._index(table.where)
        if lost := self._journal.lost(self._saved()):
            rows = ((key.partition("\t"), restored) for key, restored in lost.items())
            self.update({(query, name): restored for (query, _, name), restored in rows})
            self.notes.append(restored_note(self.path.name, len(lost)))
        else:
            self._journal.record(self._saved())

    def cells(self, pair: Pair) -> dict[str, str]:
        """Whether the picture is relevant, and then its groups, with "" where there is no answer."""
        relevant = self._relevant.get((label_key(pair[0]), pair[1]), "")
        return {RELEVANT: relevant} | {name: self._groups.get((name, pair[1]), "") for name in self.groups}

    def drawn(self, pair: Pair) -> str | None:
        """How the pair's row says that it was drawn, or None if it has no row."""
        rows = self._by_pair.get((label_key(pair[0]), pair[1]))
        return self._records[rows[0]].get(DRAWN, "") if rows else None

    def update(self, changes: Mapping[Pair, Record]) -> None:
        """Set these cells, adding the rows that are missing, and save. If that fails, nothing has changed here.

        A picture's group is set in all its rows, and fills their blanks.
        """
        records, regrouped = [dict(record) for record in self._records], dict[tuple[str, str], str]()
        for (query, file), cells in changes.items():
            if not (rows := self._by_pair.get((label_key(query), file), [])):
                records.append({QUERY: query, FILE: file, DRAWN: PENDING})
            for row in rows or [-1]:
                records[row] |= cells
            regrouped |= {(name, file): cells[name] for name in self.groups if name in cells}
        for record in records:
            for name in self.groups:
                key = name, record[FILE]
                record[name] = regrouped.get(key, record.get(name) or self._groups.get(key, ""))
        used = [name for name in (ADDRESS, DRAWN) if any(name in record for record in records)]
        columns = list(dict.fromkeys([*self._columns, QUERY, FILE, RELEVANT, *self.groups, *used]))
        write_table(self.path, {name: [record.get(name, "") for record in records] for name in columns})
        self._records, self._columns, self._version = records, columns, version_on_disk(self.path)
        self._index()
        self._journal.record(self._saved())

    def _saved(self) -> dict[str, Record]:
        """The answers as the journal keeps them. A search's text holds no tab."""
        asked = (RELEVANT, *self.groups)
        return {f"{r[QUERY]}\t{r[FILE]}": {name: r.get(name, "") for name in asked} for r in self._records}

    def _index(self, where: Callable[[int], str] | None = None) -> None:
        where = where or (lambda row: f"{self.path.name}, row {row + 2}")
        self._by_pair: dict[Pair, list[int]] = defaultdict(list)
        self._relevant: dict[Pair, str] = {}
        self._groups: dict[tuple[str, str], str] = {}
        self.faults, self.doubts = [], list[str]()
        keys = _keyed(record.get(name, "") for record in self._records for name in (QUERY, *self.groups))
        for row, record in enumerate(self._records):
            self._by_pair[pair := (keys[record[QUERY]], record[FILE])].append(row)
            for name in (RELEVANT, *self.groups):
                if not (text := record.get(name, "")):
                    continue
                if name == RELEVANT:
                    label, known, key = relevance_of(text), self._relevant, pair
                else:
                    label, known, key = self._labels[name].get(keys[text]), self._groups, (name, record[FILE])
                if label is None:
                    allowed = listed(self._labels[name].values(), 40) if name in self.groups else "'yes' or 'no'"
                    self.faults.append(f"{where(row)}: {quoted(text)} is no answer for {name}. Give {allowed}.")
                elif known.setdefault(key, label) != label:
                    self.doubts.append(
                        f"{where(row)} says {quoted(text)} of {quoted(record[FILE])}, and an earlier row "
                        f"{quoted(known[key])}, which counts."
                    )


def _keyed(texts: Iterable[str]) -> dict[str, str]:
    return {text: label_key(text) for text in set(texts)}
