"""What the cache folder holds, and emptying it."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from evenlens.data.cache_folder import cache_folder
from evenlens.errors import InputError

# EVENLENS_CACHE may name a folder that has a user's own "downloads" or "vectors" in it, so ours go by their names.
OUR_ENTRIES = {
    "vectors": "*.v[0-9]*.sqlite*",
    "index": "*.v[0-9]*.sqlite*",
    "openvino": f"{'[0-9a-f]' * 32}-*",  # graphs that an earlier version left
    "page": "secret",
    "grids": "*.v[0-9]*",
    "downloads": "mmbias",
}


@dataclass(frozen=True)
class CacheSize:
    """`kinds` gives the bytes of each kind of thing that is cached."""

    folder: Path
    kinds: dict[str, int]


def cache_size() -> CacheSize:
    sizes = {kind: sum(map(_size, _entries(kind))) for kind in OUR_ENTRIES}
    return CacheSize(cache_folder(""), {kind: size for kind, size in sizes.items() if size})


def clear_cache() -> CacheSize:
    """Returns what was removed. Jobs that are running go on, and encode again what they still need."""
    removed = cache_size()
    for kind in OUR_ENTRIES:
        for entry in _entries(kind):
            _remove(entry)
        with suppress(OSError):
            cache_folder(kind).rmdir()
    return removed


def _entries(kind: str) -> list[Path]:
    return list(cache_folder(kind).glob(OUR_ENTRIES[kind]))


def _remove(entry: Path) -> None:
    try:
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        else:
            entry.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Can't delete {entry}: {error.strerror}. Check who owns it.") from error


def _size(entry: Path) -> int:
    total = 0
    for path in (entry, *entry.rglob("*")):
        with suppress(OSError):  # another process may be removing it
            total += path.lstat().st_size if path.is_file() else 0
    return total
