"""Hashes of weights, settings and images, remembered by each file's state so that it is read only once."""

import hashlib
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from evenlens.data.images.find import ImageRef, UnreadableImage
from evenlens.files import StrPath
from evenlens.models.cache.store import Store, key_of, remembered
from evenlens.models.prefetch import batches, prefetch_map
from evenlens.models.tensors import read_header

_FILES_PER_TASK = 64
_SETTLED_NS = 2 * 10**9  # the coarsest clock of any file system; a younger file could change with its times unchanged
_BLOCK = 2**22


def file_state(path: StrPath) -> str | None:
    """Text that changes whenever the file does, or None for a file too young to tell. No program can set a ctime."""
    state = os.stat(path)  # noqa: PTH116 (a Path for each of 100,000 images is slow)
    if time.time_ns() - max(state.st_mtime_ns, state.st_ctime_ns) < _SETTLED_NS:
        return None
    return f"{path} {state.st_dev} {state.st_ino} {state.st_size} {state.st_mtime_ns} {state.st_ctime_ns}"


def files_digest(paths: Sequence[Path]) -> str:
    """A hash of these files' names and bytes."""
    return key_of(repr([(path.name, _once(_hash_file, path)) for path in sorted(paths)])).hex()


def weights_digest(paths: Sequence[Path]) -> str:
    """A hash of a model's weights. For safetensors it is of the tensors alone, however they were ordered or sharded."""
    total = 0
    for path in paths:
        total += int(_once(_hash_tensors if path.suffix == ".safetensors" else _hash_file, path), 16)
    return f"{total % 2**256:064x}"


def _once(hash_it: Callable[[Path], str], path: Path) -> str:
    state = file_state(path.resolve())
    return hash_it(path) if state is None else remembered(f"{hash_it.__name__} {state}", lambda: hash_it(path))


def _hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _hash_tensors(path: Path) -> str:
    """The sum of the tensors' hashes."""
    total = 0
    with path.open("rb") as file:
        for name, (dtype, shape, start, end) in read_header(path).items():
            if name.endswith("position_ids"):  # older transformers saved this constant too
                continue
            digest = hashlib.sha256(f"{name} {dtype} {shape}".encode())
            file.seek(start)
            for position in range(start, end, _BLOCK):
                digest.update(file.read(min(_BLOCK, end - position)))
            total += int.from_bytes(digest.digest())
    return f"{total % 2**256:064x}"


def image_keys(refs: Sequence[ImageRef], index: Store, cores: int) -> list[bytes | UnreadableImage]:
    """For each image its key, or why it has none. `index` maps the states of files seen before to their keys."""
    files = {path: _state(path) for path in {ref.path for ref in refs} if path}
    states = [_state_key(ref, files.get(ref.path or "")) for ref in refs]
    known = index.get([state for state in states if state])
    keys: dict[int, bytes | UnreadableImage] = {row: known[state] for row, state in enumerate(states) if state in known}
    unknown = [row for row in range(len(refs)) if row not in keys]

    def read(rows: list[int]) -> dict[int, bytes | UnreadableImage]:
        return {row: _read_key(refs[row]) for row in rows}

    for some in prefetch_map(read, batches(unknown, _FILES_PER_TASK), cores, 2 * cores):
        keys |= some
    index.put({states[row]: key for row in unknown if states[row] and isinstance(key := keys[row], bytes)})
    return [keys[row] for row in range(len(refs))]


def _state(path: str) -> str | None:
    try:
        return file_state(path)
    except OSError:  # reading it will say why
        return None


def _state_key(ref: ImageRef, state: str | None) -> bytes:
    """Empty where the file system can't vouch for the file."""
    return key_of(repr((state, ref.member, ref.span)))[:16] if state else b""


def _read_key(ref: ImageRef) -> bytes | UnreadableImage:
    try:
        return key_of(ref.read())
    except UnreadableImage as error:
        return error
