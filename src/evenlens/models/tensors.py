"""The tensors in safetensors files, as NumPy arrays that are mapped from disk."""

import json
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import safe_open

_FLOATS = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class Entry(NamedTuple):
    """A tensor's type and shape, and where its bytes lie in the file."""

    dtype: str
    shape: list[int]
    start: int
    end: int


class Weights:
    """A model's tensors by name, from one file or its shards.

    The safetensors library would copy each one whole, and gives bfloat16 only through torch.
    """

    def __init__(self, paths: Sequence[Path]) -> None:
        self._tensors: dict[str, np.ndarray] = {}
        for path in paths:
            header, content = read_header(path), np.asarray(np.memmap(path, np.uint8, "c"))
            for name, (dtype, shape, start, end) in header.items():
                if dtype in _FLOATS:
                    self._tensors[name] = content[start:end].view(_FLOATS[dtype]).reshape(shape)

    def stored(self, name: str, *shape: int) -> np.ndarray:
        """The tensor in the file's own type, for `as_float32` to read a part of."""
        if name not in self._tensors or self._tensors[name].shape != shape:
            raise ValueError(f"weights are missing or of another shape, such as {name}")
        return self._tensors[name]

    def floats(self, name: str, *shape: int) -> np.ndarray:
        return as_float32(self.stored(name, *shape))


def as_float32(stored: np.ndarray) -> np.ndarray:
    """NumPy has no bfloat16, so 16-bit integers stand for it."""
    if stored.dtype == np.uint16:
        return (stored.astype(np.uint32) << 16).view(np.float32)
    return np.require(stored, np.float32, "A")


def read_header(path: Path) -> dict[str, Entry]:
    with safe_open(path, "numpy"), path.open("rb") as file:  # the library checks the header that is trusted below
        (length,) = struct.unpack("<Q", file.read(8))
        header = json.loads(file.read(length))
    header.pop("__metadata__", None)
    return {
        name: Entry(entry["dtype"], entry["shape"], *(8 + length + offset for offset in entry["data_offsets"]))
        for name, entry in header.items()
    }
