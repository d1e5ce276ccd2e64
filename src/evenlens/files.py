"""Writing files so that a reader sees the old one or the new one, never a part."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evenlens.errors import InputError

StrPath = str | os.PathLike[str]


@contextmanager
def atomic(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path beside `path`, which replaces it when the block ends well.

    A file that is replaced keeps its permissions and its owner, and a link to it stays a link.
    """
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            if replaces := target.is_file():
                draft.touch(0o600)  # private until it is whole
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            if replaces:
                _copy_permissions(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(Path(path), error) from error


def _copy_permissions(old: Path, new: Path) -> None:
    status = old.stat()
    for owner in ((-1, status.st_gid), (status.st_uid, -1)) if hasattr(os, "chown") else ():
        with suppress(OSError):  # only root may give a file away
            os.chown(new, *owner)
    with suppress(OSError):  # some file systems have no permissions
        shutil.copystat(old, new)  # access control lists too
    new.touch()


def write_bytes(path: StrPath, content: bytes) -> None:
    with atomic(path) as draft:
        draft.write_bytes(content)


def check_writable(folder: StrPath) -> None:
    """Fail now, before the long work, if `folder` can't be made or written to. Leaves nothing behind."""
    target = Path(folder)
    try:
        nearest = next(place for place in (target, *target.absolute().parents) if place.exists())
        with tempfile.TemporaryFile(dir=nearest):
            pass
    except OSError as error:
        raise _unwritable(target, error) from error


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(f"Can't write {path}: {error.strerror or error}. Free some space or choose another place.")
