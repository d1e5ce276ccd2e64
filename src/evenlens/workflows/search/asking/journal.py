"""A file's history of answers, by which an older copy that a spreadsheet saved over it loses none."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from evenlens.errors import InputError
from evenlens.workflows.search.asking.files import private

FORMAT = 1
Rows = Mapping[str, Mapping[str, str]]  # cells by row and column
_Cells = dict[tuple[str, str], str]
_EXISTS = ""  # the column that says that a row is there


class _Entry(msgspec.Struct):
    """One save: each changed cell's row, column and new text."""

    format: int
    cells: list[tuple[str, str, str]] = []


class Journal:
    """Kept in a hidden file beside `file`, which only its owner can read. It starts anew where `file` is gone."""

    def __init__(self, file: Path) -> None:
        self._path = file.with_name(f".{file.name}.journal")
        self._entries: list[_Entry] = []
        self._latest: _Cells = {}
        with suppress(OSError):
            if not file.exists():
                self._path.unlink()
            for line in self._path.read_bytes().splitlines():
                with suppress(msgspec.DecodeError, UnicodeError):  # a crash may have cut a line short
                    self._add(msgspec.json.decode(line, type=_Entry))

    def record(self, rows: Rows) -> None:
        """Note what the file now holds. The file is what counts, so a journal that can't be written stops nothing."""
        cells = _flat(rows)
        if changed := {key for key, _ in cells.items() ^ self._latest.items()}:
            self._add(entry := _Entry(FORMAT, [(*key, cells.get(key, "")) for key in sorted(changed)]))
            with suppress(OSError), open(self._path, "ab", opener=private) as file:
                file.write(b"\n" + msgspec.json.encode(entry))

    def lost(self, rows: Rows) -> dict[str, dict[str, str]]:
        """The cells that were filled after the version that these rows were copied from, and that they lack.

        That version is the one that they differ from least. A cell that it had and they lack was cleared on purpose.
        """
        theirs, base, lost = _flat(rows), dict[tuple[str, str], str](), dict[str, dict[str, str]]()
        for entry in self._entries[: self._closest(theirs)]:
            _apply(base, entry.cells)
        if any(column != _EXISTS for _, column in base) or not theirs.keys().isdisjoint(self._latest):
            for (row, column), text in self._latest.items():
                deleted = (row, _EXISTS) in base and row not in rows
                if column != _EXISTS and not (deleted or (row, column) in base or (row, column) in theirs):
                    lost.setdefault(row, {})[column] = text
        return lost

    def _closest(self, theirs: _Cells) -> int:
        """How many entries lead to the version nearest to these cells. It is no older than the newest of their rows."""
        cells, distance, best, seen = dict[tuple[str, str], str](), len(theirs), (len(theirs), 0), set[str]()
        for count, entry in enumerate(self._entries, 1):
            for row, column, text in entry.cells:
                wanted = theirs.get((row, column), "")
                distance += (text != wanted) - (cells.get((row, column), "") != wanted)
            _apply(cells, entry.cells)
            new = {row for row, _, _ in entry.cells} - seen
            seen |= new
            if distance <= best[0] or any((row, _EXISTS) in theirs for row in new):
                best = distance, count
        return best[1]

    def _add(self, entry: _Entry) -> None:
        if entry.format > FORMAT:
            raise InputError(f"{self._path} has format {entry.format}, from a newer evenlens. Upgrade it.")
        self._entries.append(entry)
        _apply(self._latest, entry.cells)


def restored_note(name: str, rows: int) -> str:
    return (
        f"{name} looked like an older copy, so the later answers were put back (rows: {rows:,}). "
        "To drop an answer, clear its cell and keep its row."
    )


def _flat(rows: Rows) -> _Cells:
    cells = {(row, column): text for row, record in rows.items() for column, text in record.items() if text}
    return cells | {(row, _EXISTS): "row" for row in rows}


def _apply(cells: _Cells, changes: Iterable[tuple[str, str, str]]) -> None:
    for row, column, text in changes:
        if text:
            cells[row, column] = text
        else:
            cells.pop((row, column), None)
