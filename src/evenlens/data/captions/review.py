"""The spreadsheet of unsure rewrites, which a person corrects and passes back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from evenlens.data.captions.file import encoded
from evenlens.data.pages.spans import Span
from evenlens.data.spelling import column_key, label_key, quoted
from evenlens.data.tables.edit import EDITABLE_WORKBOOKS, Cells, Workbook, edited_text
from evenlens.data.tables.read import Table, read_table, write_table
from evenlens.data.text import read_bytes, read_text
from evenlens.errors import InputError
from evenlens.files import write_bytes
from evenlens.results.base import short_hash

# `check` is a hash of the proposed text. It tells a corrected `after` from one that other options would now change.
_COLUMNS = ("image_id", "page", "picture", "before", "after", "decision", "reason", "check")
_DECISIONS = {"": None, "keep": "before", "ignore": "before", "reject": "before", "accept": "after", "ok": "after"}


def key_of(caption: str) -> str:
    """A caption as it survives a spreadsheet, which may change its spaces and line ends."""
    return " ".join(caption.split())


def _check(after: str) -> str:
    return "c" + short_hash(key_of(after).encode())  # the letter keeps a spreadsheet from reading a number


@dataclass
class Review:
    """A review file's rows. `corrections` are its decisions, by `key_of` the original."""

    path: Path
    table: Table | None = None
    rows: list[dict[str, str]] = field(default_factory=list)
    corrections: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def save(self, unsure: Iterable[Mapping[str, str]]) -> None:
        """Add these rows, or bring them up to date. Nothing else in the file changes."""
        known = {key_of(row["before"]): number for number, row in enumerate(self.rows)}
        rows, added = dict[int, dict[str, str]](), len(self.rows)
        for row in unsure:
            if (number := known.get(key_of(row["before"]))) is None:
                number, added = added, added + 1
            elif key_of(row["before"]) in self.corrections or key_of(self.rows[number]["after"]) == key_of(
                row["after"]
            ):
                continue
            rows[number] = {**row, "check": _check(row["after"])}
        if self.table is None:
            write_table(self.path, {name: [row.get(name, "") for row in rows.values()] for name in _COLUMNS})
        elif rows:
            headers = list(self.table.headers)
            headers += [name for name in _COLUMNS if not self.table.find(name)]
            position = {column_key(name): index for index, name in enumerate(headers)}
            cells = {(-1, index): headers[index] for index in range(len(self.table.headers), len(headers))}
            cells |= {(n, position[column_key(name)]): text for n, row in rows.items() for name, text in row.items()}
            self._write(self.table, cells)

    def _write(self, table: Table, cells: Cells) -> None:
        suffix = self.path.suffix.lower()
        if suffix in EDITABLE_WORKBOOKS:
            write_bytes(self.path, Workbook(read_bytes(self.path), table).edited(cells))
        elif suffix in (".csv", ".tsv"):
            document, content = Span(read_text(self.path)), read_bytes(self.path)
            new = edited_text(document.text, table, cells)
            if content.isascii() and not new.isascii():  # Excel reads UTF-8 only after a byte-order mark
                new = f"\ufeff{new}"
            write_bytes(self.path, encoded(str(self.path), content, document, {document: new}))
        else:
            names = [*table.headers, *(text for (row, _), text in cells.items() if row < 0)]
            old = {
                (row, n): cell for n in range(len(table.headers)) for row, cell in enumerate(table.load(n).to_pylist())
            }
            every, height = old | dict(cells), max(len(table), *(row + 1 for row, _ in cells))
            write_table(self.path, {name: [every.get((y, x)) for y in range(height)] for x, name in enumerate(names)})

    def proposed(self) -> set[str]:
        return {key_of(row["before"]) for row in self.rows}


def read_review(path: Path) -> Review:
    """The review so far, which is empty where there is no file yet."""
    if not path.exists():
        return Review(path)
    table = read_table(path, _COLUMNS)
    if not (table.find("before") and table.find("after")):
        raise InputError(f"{path} is no review: it lacks the columns 'before' and 'after'. Give --review a new name.")
    columns = {name: table.strings(name) for name in _COLUMNS if table.find(name)}
    review = Review(
        path, table, [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    )
    for number, row in enumerate(review.rows):
        if (decision := label_key(row.get("decision", ""))) not in _DECISIONS:
            review.notes.append(f"{table.where(number)}: {quoted(decision)} decides nothing. Write keep or accept.")
            decision = ""  # the column may be the user's own, in a sheet from before it had a meaning
        before, after = key_of(row["before"]), row[_DECISIONS[decision] or "after"]
        if not before or (not decision and _check(after) == row.get("check")):
            continue
        if not after:
            raise InputError(f"{table.where(number)}: 'after' is empty. Write the caption, or 'keep' as the decision.")
        if review.corrections.setdefault(before, after) != after:
            raise InputError(f"{table.where(number)}: {quoted(before)} is corrected in two ways. Keep one of the rows.")
    return review
