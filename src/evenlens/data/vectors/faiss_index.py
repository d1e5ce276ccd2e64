"""The vectors that a FAISS index holds, decoded a block at a time."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from evenlens.data.signatures import FAISS
from evenlens.data.tables.columns import Table
from evenlens.data.tables.read import read_table
from evenlens.data.text import first_bytes
from evenlens.data.vectors.stamps import VectorMetadata
from evenlens.errors import InputError, import_extra

_RESAVE = "Give the vectors that it was built from, as .npy or Parquet."


@dataclass(frozen=True, eq=False)
class FaissShard:
    """`keys` are the numbers by which the index finds its rows, where those are not their positions."""

    name: str
    index: Any = field(repr=False)
    keys: np.ndarray | None = field(repr=False)
    shape: tuple[int, int]
    metadata: VectorMetadata = field(default_factory=VectorMetadata)

    def blocks(self, size: int) -> Iterator[np.ndarray]:
        return self.pick(np.arange(self.shape[0]), size)

    def pick(self, rows: np.ndarray, size: int) -> Iterator[np.ndarray]:
        for first in range(0, len(rows), size):
            block = rows[first : first + size]
            yield self.index.reconstruct_batch(block if self.keys is None else self.keys[block])


def is_faiss(path: Path) -> bool:
    return os.path.isfile(path) and bool(re.match(FAISS, first_bytes(path, 8), re.DOTALL))  # noqa: PTH113 (never raises)


def read_faiss(path: Path) -> tuple[FaissShard, Table]:
    """The index, and a table of its ids if it has ids of its own. The table's note says whether it is quantised."""
    faiss = import_extra("faiss", "faiss", f"{path} is a FAISS index. Reading it")
    if first_bytes(path, 2) == b"IB":
        raise InputError(
            f"{path} is a binary FAISS index, whose bits can't be compared with a text's vector. {_RESAVE}"
        )
    try:
        whole = index = faiss.read_index(str(path), faiss.IO_FLAG_MMAP_IFC | faiss.IO_FLAG_READ_ONLY)
        ids = faiss.vector_to_array(index.id_map) if hasattr(index, "id_map") else None
        if ids is not None:
            index = faiss.downcast_index(index.index)
            index.referenced_objects = [whole]  # which owns it
        keys = _keys(faiss, index, path)
        shard = FaissShard(str(path), index, keys, (index.ntotal, index.d))
        next(shard.pick(np.arange(min(index.ntotal, 1)), 1), None)
    except (RuntimeError, MemoryError) as error:
        reason = str(error).rpartition(": ")[2].strip() or type(error).__name__
        raise InputError(
            f"{path} is a FAISS index that is cut off, or can't give its vectors back ({reason}). {_RESAVE}"
        ) from error
    ids = keys if ids is None else ids if keys is None else ids[keys]
    table = read_table({} if ids is None else {"id": ids}, name=f"the FAISS index {path}")
    note = (
        f"{path} is a quantised FAISS index ({_loss(faiss, index)}): it gives back only an approximation of each "
        "vector. The figures describe those, not the model: a skew may come out smaller or larger, the more so the "
        "coarser the index. For figures that you publish, give the original vectors."
    )
    return shard, replace(table, rows=index.ntotal, ordered=keys is None, notes=(note,) if _loss(faiss, index) else ())


def _keys(faiss: Any, index: Any, path: Path) -> np.ndarray | None:
    """Lets an inverted file find its rows. Gives its ids in order, unless they only count the rows."""
    inverted = faiss.try_extract_index_ivf(index)
    if inverted is None or not index.ntotal:
        return None
    lists = inverted.invlists
    filled = [number for number in range(inverted.nlist) if lists.list_size(number)]
    keys = np.sort(np.concatenate([faiss.rev_swig_ptr(lists.get_ids(n), lists.list_size(n)) for n in filled]))
    if (repeated := keys[1:] == keys[:-1]).any():
        raise InputError(
            f"The FAISS index {path} has the id {keys[repeated.argmax()]} twice. Give each vector its own."
        )
    counts_rows = keys[0] == 0 and keys[-1] == len(keys) - 1
    inverted.set_direct_map_type(faiss.DirectMap.Array if counts_rows else faiss.DirectMap.Hashtable)
    return None if counts_rows else keys


def _loss(faiss: Any, index: Any) -> str | None:
    """The part of the index that loses something of the vectors, if any."""
    index = faiss.downcast_index(index)
    if isinstance(index, faiss.IndexPreTransform) and index.index.d < index.d:
        return f"reduced to {index.index.d} numbers"
    for part in ("refine_index", "storage", "index"):
        if hasattr(index, part):
            return _loss(faiss, getattr(index, part))
    return None if isinstance(index, faiss.IndexFlat | faiss.IndexIVFFlat) else type(index).__name__
