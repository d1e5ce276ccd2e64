"""Word vectors as GloVe, word2vec and fastText publish them. The files run to gigabytes, so they are streamed."""

import codecs
import gzip
import zlib
from collections.abc import Collection, Iterator
from io import BufferedIOBase
from itertools import chain
from pathlib import Path

import numpy as np

from evenlens.data.text import reading, suffix_of
from evenlens.errors import InputError
from evenlens.files import StrPath

_CURE = "Give UTF-8 text with a word and its numbers on each line (GloVe, word2vec, fastText .vec) or word2vec's .bin."
_LONGEST_LINE = 2**20
_WIDEST = 8192


def read_word_vectors(path: StrPath, wanted: Collection[str]) -> dict[str, np.ndarray]:
    """Vectors of those `wanted` lower-case words that the file has. "Paris" stands in where "paris" is absent."""
    lower_case: dict[str, np.ndarray] = {}
    stand_ins: dict[str, np.ndarray] = {}
    opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
    with reading(path), opener(path, "rb") as file:
        entries = _binary_entries if suffix_of(path) == ".bin" else _text_entries
        try:
            for word, vector in entries(file, str(path), wanted):
                if not np.isfinite(vector).all() or not vector.any():
                    raise InputError(f"{path} gives {word!r} a vector that is all zeros or not finite. Correct it.")
                (lower_case if word.islower() else stand_ins).setdefault(word.lower(), vector)
        except (EOFError, zlib.error) as error:
            raise InputError(f"{path} is cut off. Copy it again.") from error
    if not lower_case and not stand_ins:
        raise InputError(f"{path} has a vector for none of the captions' words. {_CURE}")
    return stand_ins | lower_case


def _text_entries(file: BufferedIOBase, name: str, wanted: Collection[str]) -> Iterator[tuple[str, np.ndarray]]:
    lines = enumerate(iter(lambda: file.readline(_LONGEST_LINE).removeprefix(codecs.BOM_UTF8), b""), 1)
    filled: Iterator[tuple[int, bytes]] = ((number, line) for number, line in lines if line.strip())
    first = next(filled, (1, b""))
    if header := _header(first[1]):
        width = header[1]
    else:
        width, filled = len(first[1].split()) - 1, chain([first], filled)
    if not 1 < width <= _WIDEST or b"\0" in first[1]:
        raise InputError(f"{name} does not start like a file of word vectors. {_CURE}")
    for number, line in filled:
        word = line.split(maxsplit=1)[0].decode(errors="replace")
        if word.lower() not in wanted:
            continue
        fields = line.split()[1:]
        if len(fields) > width and not _is_number(fields[0]):  # GloVe has a few entries of several words
            continue
        if len(fields) != width or not all(map(_is_number, fields)):
            raise InputError(f"{name}, line {number}: {word!r} is not followed by {width} numbers. {_CURE}")
        yield word, np.array([float(field) for field in fields], np.float32)


def _binary_entries(file: BufferedIOBase, name: str, wanted: Collection[str]) -> Iterator[tuple[str, np.ndarray]]:
    header = _header(file.readline(_LONGEST_LINE))
    if header is None or not 1 < header[1] <= _WIDEST:
        raise InputError(f"{name} is not in word2vec's binary format. {_CURE}")
    count, width = header
    for _ in range(count):
        letters = bytearray()
        while (letter := file.read(1)) not in (b" ", b""):
            letters += letter
        numbers = file.read(4 * width)
        if len(numbers) < 4 * width:
            raise EOFError
        word = letters.strip().decode(errors="replace")
        if word.lower() in wanted:
            yield word, np.frombuffer(numbers, "<f4")


def _header(line: bytes) -> tuple[int, int] | None:
    fields = line.split()
    return (int(fields[0]), int(fields[1])) if len(fields) == 2 and all(map(bytes.isdigit, fields)) else None


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True
