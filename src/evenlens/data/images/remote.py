"""Images on any file system that pyarrow reads: s3://, gs://, hdfs://, abfs://, file://."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote

import pyarrow as pa
from pyarrow import fs

from evenlens.data.images.find import IMAGE_SUFFIXES, ImageRef, UnreadableImage, is_litter
from evenlens.data.limits import MAX_IMAGE_BYTES
from evenlens.data.spelling import quoted
from evenlens.errors import InputError

_URI_MARKS = "%/:?@&=+,;"


@dataclass(frozen=True, slots=True)
class RemoteImage(ImageRef):
    """An image at `name` under the remote folder `root`. `state` is its size and time, or None if it is absent."""

    root: str = ""
    state: str | None = None

    def read(self) -> bytes:
        """A failed request stops the job: skipping would pass a passing fault off as a broken image."""
        if self.state is None:
            raise UnreadableImage("there is no such file")
        system, folder = open_uri(self.root)
        with reaching(f"{self.root}/{self.name}"), system.open_input_file(f"{folder}/{self.name}") as file:
            if file.size() > MAX_IMAGE_BYTES:
                raise UnreadableImage(f"the file is larger than the limit of {MAX_IMAGE_BYTES >> 20} MB")
            return file.read()


def is_uri(address: object) -> bool:
    return isinstance(address, str) and re.match(r"[a-z][a-z0-9+]+://", address) is not None


@lru_cache(maxsize=16)
def open_uri(uri: str) -> tuple[fs.FileSystem, str]:
    """The file system and the path in it. Spaces and accents may be typed as they are, or escaped."""
    with reaching(uri):
        system, path = fs.FileSystem.from_uri(quote(re.sub("%(?![0-9a-fA-F]{2})", "%25", uri), _URI_MARKS))
    return system, path.rstrip("/")


@contextmanager
def reaching(address: str) -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowException, ImportError) as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        raise InputError(
            f"Can't use {address}: {reason}. Check the address, your access to it and its space."
        ) from None


def list_remote_images(uri: str) -> list[RemoteImage]:
    """Every image under a folder, sorted by name."""
    system, folder = open_uri(uri)
    with reaching(uri):
        entries = system.get_file_info(fs.FileSelector(folder, recursive=True))
    files = {entry.path[len(folder) + 1 :]: entry for entry in entries if entry.is_file}
    images = [
        RemoteImage(name, None, root=uri, state=f"{files[name].size} {files[name].mtime_ns}")
        for name in sorted(files)
        if name.lower().endswith(IMAGE_SUFFIXES) and not any(map(is_litter, name.split("/")))
    ]
    if not images:
        raise InputError(f"{uri} holds no images. Check the address.")
    return images


def find_remote_images(names: Sequence[str], uri: str) -> list[RemoteImage]:
    """One reference for each name, in order. One that is missing raises when it is read, and so shifts nothing."""
    present = {image.name: image for image in list_remote_images(uri)}
    if present.keys().isdisjoint(names):
        raise InputError(
            f"None of the images is in {uri}: the first is {quoted(names[0])}, and it holds "
            f"{quoted(next(iter(present)))}. Name their folder with --images."
        )
    return [present.get(name) or RemoteImage(name, None, root=uri) for name in names]
