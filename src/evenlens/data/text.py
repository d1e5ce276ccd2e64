"""Files as bytes, text and JSON, with or without gzip."""

import gzip
import json
import zlib
from codecs import BOM_UTF8, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from evenlens.data.limits import MAX_JSON_DEPTH, MAX_TEXT_BYTES, unpacked_limit
from evenlens.errors import InputError
from evenlens.files import StrPath

_ENCODINGS = ("utf-8", "utf-16le", "utf-16be", "cp1252")
_NOT_JSON_STRUCTURE = bytes(byte for byte in range(256) if byte not in b'"[]{}')
_MARKS_AT_ONCE = 2**16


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
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
    text = decoded.unicode_markup or ""
    if decoded.original_encoding not in _ENCODINGS or text.count("\0", 0, 1000) > min(len(text), 1000) / 10:
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it again as UTF-8.")
    return text


def read_lines(path: StrPath) -> list[str]:
    """The lines that are not blank, trimmed."""
    return [line.strip() for line in read_text(path).splitlines() if line.strip()]


def read_json(path: StrPath) -> Any:
    return parse_json(read_text(path), str(path))


def parse_json(text: str, name: str) -> Any:
    if not text.strip():
        raise InputError(f"{name} is empty.")
    check_nesting(text, name)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated"):
            raise InputError(f"{name} is cut off: its JSON stops at line {error.lineno}. Copy it again.") from error
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"{name} is not valid JSON at {place}: {error.msg}. Correct it or save it again.") from error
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
    with reading(path):
        size = path.stat().st_size
        if size > MAX_TEXT_BYTES:
            raise InputError(
                f"{path} is larger than the limit of {MAX_TEXT_BYTES >> 30} GB for text. Split it, or use Parquet."
            )
        if path.suffix.lower() != ".gz":
            return path.read_bytes()
        limit = unpacked_limit(size, MAX_TEXT_BYTES)
        try:
            with gzip.open(path) as packed:
                if packed.seek(limit + 1) > limit:  # seeking unpacks without keeping anything
                    raise InputError(
                        f"{path} unpacks to more than {limit >> 20:,} MB, the limit for a file of its size. "
                        "If you trust it, unpack it yourself."
                    )
                packed.rewind()
                return packed.read()
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{path} is cut off or is not a gzip file ({error}). Copy it again.") from error
