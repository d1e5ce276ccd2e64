"""Files as bytes, text and JSON, with or without gzip."""

import gzip
import io
import json
import logging
import re
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from evenlens.data.limits import MAX_JSON_DEPTH, MAX_TEXT_BYTES, unpacked_limit
from evenlens.data.signatures import refuse_known_binary
from evenlens.data.spelling import quoted
from evenlens.errors import InputError
from evenlens.files import StrPath

_ENCODINGS = ("utf-8", "utf-16le", "utf-16be", "cp1252")
_NOT_JSON_STRUCTURE = bytes(byte for byte in range(256) if byte not in b'"[]{}')
_MARKS_AT_ONCE = 2**16
_BLOCK_BYTES = 2**23
_BLANKS = re.compile(r"\s*")
_NOT_TEXT = re.compile(r"[\0-\x08\ufffd]")

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # else it prints a warning that names no file


@contextmanager
def reading(path: StrPath) -> Iterator[None]:
    """Turn the system's refusal to read `path` into a message."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path.") from None  # the cause would repeat any password
    except IsADirectoryError as error:
        raise InputError(f"{path} is a folder. Name a file.") from error
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror or error}.") from error


def suffix_of(path: StrPath) -> str:
    """The extension that says what is inside: ".csv" for "Faces.CSV.gz"."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def read_text(path: StrPath) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252."""
    return decode_text(read_bytes(Path(path)), str(path))


def decode_text(content: bytes, name: str) -> str:
    if content in (b"", BOM_UTF8, BOM_UTF16_LE):
        return ""
    refuse_known_binary(content, name)
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
    text = decoded.unicode_markup or ""
    if decoded.original_encoding not in _ENCODINGS or len(_NOT_TEXT.findall(text, 0, 1000)) > len(text[:1000]) / 10:
        raise InputError(
            f"{name} is not text in UTF-8, UTF-16 or Windows-1252, nor a binary file of a kind that evenlens knows. "
            "If it is text, save it again as UTF-8. Otherwise export a table as Parquet, or vectors as .npy."
        )
    return text


def text_blocks(path: Path) -> Iterator[str]:
    """A file's text in one or more blocks of whole lines, so that a file of any size can be read."""
    with _opened(path) as file:
        block = file.read(_BLOCK_BYTES)
        rest = file.read() if block.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else file.readline(MAX_TEXT_BYTES)
        yield decode_text(block + rest, str(path))
        while block := file.read(_BLOCK_BYTES):
            yield decode_text(block + file.readline(MAX_TEXT_BYTES), str(path))


def first_bytes(path: Path, count: int = 512) -> bytes:
    with _opened(path) as file:
        return file.read(count)


def json_lines(path: Path) -> Iterator[dict[int, dict[str, Any]]]:
    """The objects of a JSON Lines file by their line numbers, in one or more batches."""
    first = 1
    for text in text_blocks(path):
        check_nesting(text, str(path))
        lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        yield {row: _json_line(line, path, row) for row, line in enumerate(lines, first) if line.strip()}
        first += len(lines) - 1


def _json_line(line: str, path: Path, row: int) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except ValueError:
        record = None
    if not isinstance(record, dict):
        raise InputError(f"{path}, row {row}: {quoted(line)} is not a whole JSON object. Correct or remove it.")
    return record


def read_lines(path: StrPath) -> list[str]:
    """The lines that are not blank, trimmed."""
    return [line.strip() for line in read_text(path).splitlines() if line.strip()]


def read_json(path: StrPath) -> Any:
    return parse_json(read_text(path), str(path))


def parse_json(text: str, name: str) -> Any:
    """One JSON value. Several objects in a row, as in JSON Lines, are a list."""
    if not text.strip():
        raise InputError(f"{name} is empty.")
    check_nesting(text, name)
    try:
        decode, values = json.JSONDecoder().raw_decode, list[Any]()
        start = len(text) - len(text.lstrip())
        while start < len(text):
            if values and not (isinstance(values[0], dict) and text[start] == "{"):
                raise json.JSONDecodeError("Extra data", text, start)
            value, end = decode(text, start)
            values.append(value)
            start = _BLANKS.match(text, end).end()  # type: ignore[union-attr]
        return values if len(values) > 1 else values[0]
    except json.JSONDecodeError as error:
        if error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated"):
            raise InputError(f"{name} is cut off: its JSON stops at line {error.lineno}. Copy it again.") from error
        position = f"line {error.lineno}, column {error.colno}"
        raise InputError(
            f"{name} is not valid JSON at {position}: {error.msg}. Correct it or save it again."
        ) from error
    except ValueError as error:
        raise InputError(f"{name} holds a number with thousands of digits. Correct it.") from error


def check_nesting(text: str, name: str) -> None:
    """Refuse JSON that is nested too deeply, before a parser recurses into it."""
    import numpy as np  # a check of pages reads text too, and must start quickly

    unescaped = text.encode(errors="replace").replace(b"\\\\", b"").replace(b'\\"', b"")
    structure = np.frombuffer(unescaped.translate(None, _NOT_JSON_STRUCTURE), np.uint8)
    depth, in_string = 0, False
    for start in range(0, len(structure), _MARKS_AT_ONCE):
        marks = structure[start : start + _MARKS_AT_ONCE]
        quotes = marks == ord('"')
        inside = np.logical_xor.accumulate(quotes) ^ in_string
        steps = np.where((marks == ord("[")) | (marks == ord("{")), 1, -1) * ~(quotes | inside)
        depths = depth + steps.cumsum()
        if depths.max() > MAX_JSON_DEPTH:
            raise InputError(f"{name} has JSON nested deeper than the limit of {MAX_JSON_DEPTH} levels. Flatten it.")
        depth, in_string = depths[-1], inside[-1]


def read_bytes(path: Path) -> bytes:
    """The content of a file, unpacked if its name ends in .gz."""
    check_text_size(path)
    with _opened(path) as file:
        return file.read()


def check_text_size(path: Path) -> None:
    """Refuse a file that is too large to hold whole."""
    with reading(path):
        size = path.stat().st_size
    if size > MAX_TEXT_BYTES:
        raise InputError(
            f"{path} is larger than the limit of {MAX_TEXT_BYTES >> 30} GB for text. Split it, or use Parquet."
        )
    if path.suffix.lower() == ".gz":
        limit = unpacked_limit(size, MAX_TEXT_BYTES)
        with _opened(path) as packed:
            if packed.seek(limit + 1) > limit:  # seeking unpacks without keeping anything
                raise InputError(
                    f"{path} unpacks to more than {limit >> 20:,} MB, the limit for a file of its size. "
                    "If you trust it, unpack it yourself."
                )


@contextmanager
def _opened(path: Path) -> Iterator[io.BufferedIOBase]:
    with reading(path):
        try:
            with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
                yield file
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{path} is cut off or is not a gzip file ({error}). Copy it again.") from error
