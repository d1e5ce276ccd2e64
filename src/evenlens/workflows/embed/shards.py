"""A folder of Parquet shards that a later run completes.

A shard's name holds a hash of its model, images and columns, and it appears whole or not at all. So a shard of the
right name is finished, and writing one twice repeats no row.
"""

import os
import re
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
from pyarrow import fs, parquet

from evenlens.data.images.find import ImageRef
from evenlens.data.images.remote import RemoteImage, is_uri, open_uri, reaching
from evenlens.data.vectors.read import UNFINISHED
from evenlens.data.vectors.stamps import ModelStamp, read_record
from evenlens.data.vectors.write import parquet_writer, vector_table
from evenlens.errors import InputError
from evenlens.files import write_bytes
from evenlens.models.cache.store import key_of
from evenlens.models.encoders.embedder import EncodedImages
from evenlens.models.weights.names import same_model
from evenlens.results.base import Skipped

_SHARD_NAME = re.compile(r"part-\d+-[0-9a-f]{16}\.parquet")
_OUR_FILE = re.compile(rf"{_SHARD_NAME.pattern}|{UNFINISHED}|\.[0-9a-f]{{32}}\.part")
_MARKER = b"evenlens embed has not finished this folder. Run the same command again.\n"
# An object appears whole and needs no folder. Making one takes rights over the bucket, and flat Azure can't move.
_OBJECT_STORES = ("s3", "gcs", "abfs")
_SKIPPED = b"evenlens.skipped"


@dataclass(frozen=True)
class Shard:
    """The work for one file: its images, and row for row the columns that go beside their vectors."""

    name: str
    images: Sequence[ImageRef]
    columns: pa.Table

    def pack(self) -> bytes:
        remote = isinstance(self.images[0], RemoteImage)
        return msgspec.msgpack.encode((self.name, remote, list(self.images), _stream(self.columns)))

    @classmethod
    def unpack(cls, packed: bytes) -> "Shard":
        name, remote, images, columns = msgspec.msgpack.decode(packed)
        refs = msgspec.convert(images, list[RemoteImage]) if remote else msgspec.convert(images, list[ImageRef])
        return cls(name, refs, pa.ipc.open_stream(columns).read_all())


@dataclass(frozen=True)
class Contents:
    """What a finished file or shard holds."""

    stamp: ModelStamp | None
    rows: int
    skipped: tuple[Skipped, ...]


def plan_shards(images: Sequence[ImageRef], columns: pa.Table, model_key: str, size: int | None) -> list[Shard]:
    """By default 32 to 64 shards, of 32 to 8,192 images: enough to share out, and little lost with a dead worker."""
    size = size or min(max(1 << (len(images) // 64).bit_length(), 32), 8192)
    shards = []
    for number, first in enumerate(range(0, len(images), size)):
        some, rows = images[first : first + size], columns.slice(first, size)
        digest = key_of(repr((model_key, [_state(image) for image in some], str(rows.schema), rows.to_pydict())))
        shards.append(Shard(f"part-{number:05}-{digest.hex()[:16]}.parquet", some, rows))
    return shards


def digest_of(images: Sequence[ImageRef]) -> str:
    """A hash of the images' names, sizes and times. Hashing their bytes would read a cluster's data on one node."""
    return key_of(repr([(image.name, _state(image)) for image in images])).hex()[:16]


class ShardFolder:
    """A folder of shards. `place` is its local path or its address."""

    def __init__(self, place: str) -> None:
        self.place = place
        self._system, self._path = open_uri(place) if is_uri(place) else (fs.LocalFileSystem(), _absolute(place))
        self.address = place if is_uri(place) else self._path
        self._before: set[str] = set()

    def begin(self, shards: Sequence[Shard], model: ModelStamp) -> list[Shard]:
        """The shards still to be written."""
        names = self._names()
        ours = {name for name in names if _SHARD_NAME.fullmatch(name)}
        if foreign := [name for name in names - ours if name.lower().endswith((".parquet", ".pq", ".npy"))]:
            raise InputError(f"{self.place} holds {min(foreign)}, which would be read as a shard. Use a new folder.")
        found = {name: self._contents(name) for name in sorted(ours)}
        for contents in found.values():
            if contents and contents.stamp and not same_model(contents.stamp, model):
                raise InputError(
                    f"{self.place} holds vectors of another model ({contents.stamp.name}, {contents.stamp.revision}). "
                    "Use a new folder, or delete this one."
                )
        self._before = names
        return [shard for shard in shards if found.get(shard.name) is None]

    def write(self, shard: Shard, encoded: EncodedImages, stamp: ModelStamp, width: int) -> None:
        """From the first shard until `finish`, a marker tells readers that the folder is not whole."""
        vectors = encoded.vectors if len(encoded.kept) else np.empty((0, width), np.float32)
        table = vector_table(vectors, shard.columns.take(encoded.kept), stamp)
        table = table.replace_schema_metadata(table.schema.metadata | {_SKIPPED: msgspec.json.encode(encoded.skipped)})
        sink = pa.BufferOutputStream()
        with parquet_writer(sink, table.schema) as writer:
            writer.write_table(table)
        self._put(UNFINISHED, _MARKER)
        self._put(shard.name, sink.getvalue().to_pybytes())

    def finish(self, shards: Sequence[Shard]) -> list[Contents]:
        """Check that every shard is there, and remove those of earlier inputs, whose rows would be counted twice."""
        contents = [found for shard in shards if (found := self._contents(shard.name))]
        if len(contents) < len(shards):
            raise InputError(
                f"{len(shards) - len(contents)} of {len(shards)} shards were written but are not in {self.place}. "
                "Give --out a folder that every node of the cluster shares."
            )
        names = self._names()
        unwanted = names - {shard.name for shard in shards}
        if not any(shard.rows for shard in contents):  # a job that read nothing replaces nothing
            unwanted = names - self._before
        with reaching(self.place):
            for name in sorted(filter(_OUR_FILE.fullmatch, unwanted), key=lambda name: name == UNFINISHED):
                self._system.delete_file(f"{self._path}/{name}")
        return contents

    def tables(self, shards: Sequence[Shard]) -> Iterator[pa.Table]:
        for shard in shards:
            yield parquet.read_table(f"{self._path}/{shard.name}", filesystem=self._system, partitioning=None)

    def _names(self) -> set[str]:
        with reaching(self.place):
            entries = self._system.get_file_info(fs.FileSelector(self._path, allow_not_found=True))
        return {entry.base_name for entry in entries}

    def _contents(self, name: str) -> Contents | None:
        """None for a shard that is missing or cut off."""
        try:
            with self._system.open_input_file(f"{self._path}/{name}") as file:
                facts = parquet.read_metadata(file)
        except (OSError, pa.ArrowInvalid):
            return None
        skipped = msgspec.json.decode(facts.metadata.get(_SKIPPED, b"[]"), type=tuple[Skipped, ...])
        return Contents(read_record(facts.metadata, f"{self.place}/{name}").model, facts.num_rows, skipped)

    def _put(self, name: str, content: bytes) -> None:
        if not is_uri(self.place):
            return write_bytes(Path(self._path, name), content)
        target = f"{self._path}/{name}"
        with reaching(self.place):
            if self._system.type_name in _OBJECT_STORES:
                return self._upload(target, content)
            draft = f"{self._path}/.{uuid.uuid4().hex}.part"
            self._system.create_dir(self._path)
            self._upload(draft, content)
            self._system.move(draft, target)

    def _upload(self, path: str, content: bytes) -> None:
        with self._system.open_output_stream(path) as file:
            file.write(content)


def _absolute(place: str) -> str:
    return Path(place).absolute().as_posix()


def _state(image: ImageRef) -> object:
    """Enough to tell, without reading it, that an image was replaced."""
    if isinstance(image, RemoteImage):
        return image.state
    try:
        status = os.stat(image.path or "")  # noqa: PTH116 (a Path for each of a million images is slow)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, image.member, image.span


def _stream(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()
