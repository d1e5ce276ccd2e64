"""Text tables whose layout is a convention and not a header, such as TREC's runs and qrels."""

import csv
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from evenlens.data.spelling import quoted
from evenlens.data.tables.columns import Table
from evenlens.data.text import suffix_of, text_blocks
from evenlens.errors import InputError

ANY = r".+"
NUMBER = r"[+-]?\d*[.,]?\d+([eE][+-]?\d+)?"
_NOT_PLAIN_TEXT = (".parquet", ".pq", ".xlsx", ".xlsm", ".xls", ".ods", ".json", ".jsonl", ".ndjson")

Lines = Sequence[tuple[int, str]]


def read_headerless(source: Any, *layouts: Mapping[str, str], separators: str = "\t;, ") -> Table | None:
    """The file as a table, if it starts with rows in one of the layouts, each a pattern for every column's cells."""
    if not isinstance(source, str | os.PathLike) or suffix_of(source) in _NOT_PLAIN_TEXT:
        return None
    if os.path.isdir(source):  # noqa: PTH112 (it never raises)
        return None
    blocks = text_blocks(Path(source))
    lines = numbered_lines(start := next(blocks))
    for layout in layouts if lines else ():
        for separator in separators:
            if all(_fits(_cells(line, separator), layout) for _, line in lines[:2]):
                return table_of_lines(str(source), list(layout), numbered_lines("".join([start, *blocks])), separator)
    return None


def numbered_lines(text: str) -> Lines:
    """The lines that are neither empty rows nor comments, with their numbers in the file."""
    lines = enumerate(text.splitlines(), 1)
    return [
        (number, line.strip())
        for number, line in lines
        if line.strip(" \t,;\x1a") and not line.startswith(("# ", "```"))
    ]


def table_of_lines(name: str, headers: Sequence[str], lines: Lines, separator: str = " ") -> Table:
    rows = [_cells(line, separator) for _, line in lines]
    for (number, line), cells in zip(lines, rows, strict=True):
        if len(cells) != len(headers):
            raise InputError(
                f"{name}, row {number}: {quoted(line)} has {len(cells)} cell(s) and should have {len(headers)}. "
                "Complete or remove the row. If names hold spaces, separate the cells with tabs."
            )

    def load(position: int) -> pa.Array:
        return pa.array([cells[position] for cells in rows], pa.string())

    numbers = np.array([number for number, _ in lines])
    return Table(name, headers, len(rows), load, numbers, commas_are_decimal=separator == ";")


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    if '"' in line:
        with suppress(csv.Error):  # in files that no spreadsheet wrote, quotes are plain text
            return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, strict=True))]
    return [cell.strip() for cell in line.split(separator)]


def _fits(cells: Sequence[str], layout: Mapping[str, str]) -> bool:
    return len(cells) == len(layout) and all(map(re.fullmatch, layout.values(), cells))
