"""Zip and tar archives, read in place. Nothing is ever unpacked to disk, so no archive can write anywhere."""

import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from evenlens.data.limits import MAX_ARCHIVE_BYTES, unpacked_limit
from evenlens.data.text import reading
from evenlens.errors import InputError

UNPACKING_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, KeyError, RuntimeError, UnicodeError)
_UTF8_FLAG = 0x800


def open_zip(path: Path) -> zipfile.ZipFile:
    """An open archive that threads may share. Don't close it: its directory is read once for many members."""
    with reading(path):
        status = path.stat()
        return _open(path, status.st_mtime_ns, status.st_size, os.getpid())


@lru_cache(maxsize=16)
def _open(path: Path, _modified: int, size: int, _process: int) -> zipfile.ZipFile:
    """The process is part of the key because a forked child would share its parent's position in the file."""
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError(f"{path} is cut off or is not a zip archive. Copy or download it again.") from error
    unpacked = sum(member.file_size for member in archive.infolist())
    limit = unpacked_limit(size, MAX_ARCHIVE_BYTES)
    if unpacked > limit:
        archive.close()
        raise InputError(
            f"{path} unpacks to {unpacked >> 20:,} MB, and the limit for an archive of its size is {limit >> 20:,} MB. "
            "If you trust it, unpack it yourself and name the folder."
        )
    return archive


@contextmanager
def open_tar(path: Path) -> Iterator[tarfile.TarFile]:
    """An uncompressed archive that is whole. Its members can be read later by their offsets."""
    try:
        with reading(path), tarfile.open(path, "r:") as archive:
            archive.getmembers()
            if archive.offset + tarfile.BLOCKSIZE > path.stat().st_size:  # tarfile stops quietly at a cut
                raise tarfile.ReadError("it has no end mark")
            yield archive
    except tarfile.TarError as error:
        raise InputError(f"{path} is cut off or is not an uncompressed tar file ({error}). Copy it again.") from error


def member_name(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without setting the flag that says so."""
    if not member.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename
