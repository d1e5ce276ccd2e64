"""The tensors in a model's weight files, as NumPy arrays that are mapped from disk."""

import json
import pickletools
import struct
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import safe_open

_FLOATS = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_STORAGES = {"Double": "<f8", "Float": "<f4", "Half": "<f2", "BFloat16": "<u2"}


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
            read = _safetensors if path.suffix == ".safetensors" else _torch_archive
            self._tensors |= read(path, np.asarray(np.memmap(path, np.uint8, "c")))

    def stored(self, name: str, *shape: int) -> np.ndarray:
        """The tensor in the file's own type, for `as_float32` to read a part of."""
        if name not in self._tensors or self._tensors[name].shape != shape:
            raise ValueError(f"weights are missing or of another shape, such as {name}")
        return self._tensors[name]

    def floats(self, name: str, *shape: int) -> np.ndarray:
        return as_float32(self.stored(name, *shape))


def can_map(path: Path) -> bool:
    """False for the format that torch wrote before its version 1.6."""
    return path.suffix == ".safetensors" or zipfile.is_zipfile(path)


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


def _safetensors(path: Path, content: np.ndarray) -> dict[str, np.ndarray]:
    return {
        name: content[start:end].view(_FLOATS[dtype]).reshape(shape)
        for name, (dtype, shape, start, end) in read_header(path).items()
        if dtype in _FLOATS
    }


def _torch_archive(path: Path, content: np.ndarray) -> dict[str, np.ndarray]:
    """The tensors of a pytorch_model.bin, which is all that OpenAI's CLIP is published as: a zip of raw arrays."""
    with zipfile.ZipFile(path) as archive:
        members = {info.filename.partition("/")[2]: info for info in archive.infolist()}
        index = _index_entries(archive.read(members["data.pkl"]))
    tensors = {}
    for name, entry in index.items():
        match entry:
            case ("torch._utils _rebuild_tensor_v2", (((_, str(kind), key, *_),), offset, shape, strides, *_)):
                if (dtype := _STORAGES.get(kind.removeprefix("torch ").removesuffix("Storage"))) is None:
                    continue
                member, size = members[f"data/{key}"], np.dtype(dtype).itemsize
                if member.compress_type != zipfile.ZIP_STORED:
                    raise ValueError(f"{path.name} has been compressed since torch wrote it")
                # A member's bytes follow its header, whose last two fields are the lengths of its name and padding.
                start = member.header_offset + 30
                start += sum(content[start - 4 : start].view("<u2").tolist())
                storage, steps = content[start : start + member.file_size], [size * step for step in strides or ()]
                tensors[name] = np.ndarray(shape or (), dtype, storage, size * offset, steps or None)
    return tensors


def _index_entries(index: bytes) -> dict[Any, Any]:
    """The dictionary entries of a pickle, which is parsed and never run: each operation is a tuple of its operands."""
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[Any, Any] = {}
    entries: dict[Any, Any] = {}
    for operation, argument, _ in pickletools.genops(index):
        name, taken = operation.name, operation.stack_before
        if name.endswith("PUT"):
            memo[argument] = stack[-1]
        elif name.endswith("GET"):
            stack.append(memo[argument])
        elif name == "MARK":
            marks.append(len(stack))
        elif operation.stack_after:
            marked = pickletools.markobject in taken
            start = marks.pop() - taken.index(pickletools.markobject) if marked else len(stack) - len(taken)
            operands = tuple(stack[start:])
            stack[start:] = [operands if taken else argument]
            if name.startswith("SETITEM"):
                entries.update(zip(operands[1::2], operands[2::2], strict=True))
    return entries
