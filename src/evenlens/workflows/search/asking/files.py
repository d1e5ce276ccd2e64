"""A file of answers: a spreadsheet may save it at any time, one evenlens writes it, and one user opens its page."""

import hmac
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from evenlens.data.cache_folder import cache_folder
from evenlens.errors import InputError
from evenlens.files import check_writable

Version = tuple[int, int] | None
_SECRET_BYTES = 32


def version_on_disk(path: Path) -> Version:
    """What changes whenever the file is saved, or None if it is absent or empty."""
    status = path.stat() if path.exists() else None
    return (status.st_mtime_ns, status.st_size) if status and status.st_size else None


@contextmanager
def only_writer(path: Path) -> Iterator[None]:
    """Keep every other evenlens from the file until the block ends or this process dies."""
    check_writable(path.parent)
    lock = FileLock(path.with_name(f".{path.name}.lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"Another evenlens is writing {path.name}. Open its page in a second tab, or stop it first."
        ) from None
    try:
        yield
    finally:
        lock.release()


def page_token(path: Path) -> str:
    """A secret for the page that writes this file. It is the same after a restart, so that an open tab carries on."""
    store, secret = cache_folder("page") / "secret", secrets.token_bytes(_SECRET_BYTES)
    with suppress(OSError):
        store.parent.mkdir(parents=True, exist_ok=True)
        with open(store, "xb", opener=private) as file:
            file.write(secret)
    with suppress(OSError):
        status = store.stat()
        is_ours = os.name != "posix" or (status.st_uid == os.getuid() and not status.st_mode & 0o077)
        secret = store.read_bytes() if is_ours and status.st_size == _SECRET_BYTES else secret
    return hmac.new(secret, os.fsencode(path), "sha256").hexdigest()[:32]


def private(path: str, flags: int) -> int:
    """An opener that makes files which only their owner can read."""
    return os.open(path, flags, 0o600)
