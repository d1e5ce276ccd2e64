"""Encode images once, into a Parquet file or a folder of shards that records its model."""

import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from evenlens.data.collections.sources import of_images, open_source, read_labels
from evenlens.data.images.find import ImageRef
from evenlens.data.images.remote import find_remote_images, is_uri, list_remote_images
from evenlens.data.spelling import counted
from evenlens.data.tables.read import FILE_COLUMNS, PARQUET_SUFFIXES
from evenlens.data.vectors.stamps import ModelStamp
from evenlens.data.vectors.write import VectorWriter
from evenlens.errors import InputError
from evenlens.files import StrPath, check_writable
from evenlens.models.cluster import map_on_cluster
from evenlens.models.encoders.embedder import Embedder
from evenlens.models.encoders.plans import identify
from evenlens.models.protocols import Encoder
from evenlens.models.weights.names import same_model
from evenlens.progress import progress
from evenlens.results.base import Signature, Skipped
from evenlens.results.search import Written
from evenlens.workflows.embed.options import EmbedOptions
from evenlens.workflows.embed.shards import Contents, Shard, ShardFolder, digest_of, plan_shards
from evenlens.workflows.options import takes

Model = StrPath | Encoder | None

_NOT_FOLDERS = (".npy", ".npz", ".csv", ".tsv", ".json", ".jsonl", ".xlsx", ".zip", ".pt", ".safetensors")


@takes(EmbedOptions)
def embed(options: EmbedOptions) -> Written:
    """Write a vector for each readable image of `data`, beside its `file` and any other columns that `data` has.

    `out` is a .parquet file or a folder for shards. A folder's finished shards are kept when the job is run again.
    """
    place, on_ray = os.fspath(options.out), options.ray or options.ray_address is not None
    model, device = options.model, options.device
    one_file = _check_out(place, options.data)
    options.check_not_inputs(*Path(place).glob("part-*"))  # outdated shards are removed
    refs, columns = _open(options.data, options.images)
    result = partial(_result, place, {"images": digest_of(refs)})
    if one_file and not on_ray:
        return result([_write_file(place, refs, columns, Embedder(model, lang=options.lang, device=device))], "")
    stamp, key = identify(model, options.lang)
    named = stamp.name if model is None or isinstance(model, str | os.PathLike) else model
    shards = plan_shards(refs, columns, key, options.shard_size)
    folder = ShardFolder(str(Path(place).with_name(f".{Path(place).name}.shards")) if one_file else place)
    pending = folder.begin(shards, stamp)
    counts: Iterable[int] = ()
    if not on_ray:
        counts = map(partial(_write_shard, folder, Embedder(named, device=device)), pending)
    elif pending:
        start = partial(_start_worker, named, stamp, folder.address)
        counts = map_on_cluster(start, [shard.pack() for shard in pending], options.ray_address, device)
    with progress("Writing shards", sum(len(shard.images) for shard in pending), "images") as bar:
        for count in counts:
            bar.update(count)
    contents = folder.finish(shards)
    _check_some(sum(shard.rows for shard in contents), contents[0].skipped)
    if one_file:
        _join(folder, shards, place, contents[0].stamp)
        return result(contents, "")
    kept = len(shards) - len(pending)
    layout = f", in {counted(len(shards), 'shard')}" + (f" ({kept:,} kept from an earlier run)" if kept else "")
    return result(contents, layout)


def _check_out(place: str, data: Any) -> bool:
    """Refuse a place that can't take vectors, and return whether it names one file."""
    path = Path(place)
    one_file = path.suffix.lower() in PARQUET_SUFFIXES and not path.is_dir()
    if is_uri(place):
        if one_file:
            raise InputError(f"--out {place}: an address takes a folder of shards. Leave out {path.suffix}.")
        return False
    if not one_file and not path.is_dir() and (path.suffix.lower() in _NOT_FOLDERS or path.exists()):
        raise InputError(
            f"--out {place} is neither a .parquet file nor a folder. "
            "Use one of those: Parquet keeps each vector beside its file's name, and records the model."
        )
    if isinstance(data, str | os.PathLike) and Path(data).resolve() == path.resolve():
        raise InputError(f"--out {place} is the input itself. Choose another place.")
    check_writable(path.parent if one_file else path)
    return one_file


def _open(data: Any, images: StrPath | None) -> tuple[Sequence[ImageRef], pa.Table]:
    """The images and, row for row, their columns with `file` first."""
    refs: Sequence[ImageRef] | None
    if is_uri(data):
        source = of_images(list_remote_images(data), data)
        table, refs = source.table, source.images
    elif is_uri(images):
        table = read_labels(data, (), None)
        refs = find_remote_images(table.strings(table.require(*FILE_COLUMNS)), str(images))
    else:
        source = open_source(data, images=images, vectors=None, by=(), id_column=None, notes=[])
        table, refs = source.table, source.images
    if not refs:
        raise InputError(f"{table.name} holds vectors, not images. Give images, or name their folder with --images.")
    replaced = table.find("file"), table.find("vector")
    others = {name: table.raw(name) for name in table.columns if name not in replaced}
    return refs, pa.table({"file": pa.array([ref.name for ref in refs], pa.string()), **others})


def _write_file(place: str, refs: Sequence[ImageRef], columns: pa.Table, embedder: Embedder) -> Contents:
    skipped: list[Skipped] = []
    with VectorWriter(place, embedder.stamp) as writer:
        for chunk in embedder.image_chunks(refs):
            skipped += chunk.skipped
            if len(chunk.kept):
                writer.write(chunk.vectors, columns.take(chunk.kept))
        _check_some(writer.rows, skipped)
    return Contents(embedder.stamp, writer.rows, tuple(skipped))


def _write_shard(folder: ShardFolder, embedder: Embedder, shard: Shard) -> int:
    encoded = embedder.images(shard.images)
    width = encoded.vectors.shape[1] or embedder.width
    folder.write(shard, encoded, embedder.stamp, width)
    return len(shard.images)


def _start_worker(model: Model, expected: ModelStamp, place: str, device: str) -> Callable[[bytes], int]:
    """Runs in a Ray actor. The shards are the job's cache, so no node keeps vectors of its own."""
    embedder, folder = Embedder(model, device=device, cached=False), ShardFolder(place)
    if not same_model(embedder.stamp, expected):
        raise InputError(
            f"{expected.name} is revision {embedder.stamp.revision} here, and {expected.revision} where the job "
            "started. Pin it with --model NAME@COMMIT, or use a folder that every node shares."
        )

    def work(job: bytes) -> int:
        shard = Shard.unpack(job)
        for path in {image.path for image in shard.images}:
            if path and not Path(path).exists():
                raise InputError(f"There is no {path}. Put the images where every node of the cluster can read them.")
        return _write_shard(folder, embedder, shard)

    return work


def _join(folder: ShardFolder, shards: Sequence[Shard], place: str, stamp: ModelStamp | None) -> None:
    with VectorWriter(place, stamp) as writer:
        for table in folder.tables(shards):
            if table.num_rows:
                values = table["vector"].combine_chunks().flatten().to_numpy()
                writer.write(np.reshape(values, (table.num_rows, -1)), table.drop_columns("vector"))
    shutil.rmtree(folder.place, ignore_errors=True)


def _check_some(rows: int, skipped: Sequence[Skipped]) -> None:
    if not rows:
        raise InputError(f"None of the images can be read. The first is {skipped[0].item}: {skipped[0].reason}.")


def _result(place: str, data: dict[str, str], parts: Sequence[Contents], layout: str) -> Written:
    rows, skipped = sum(part.rows for part in parts), tuple(one for part in parts for one in part.skipped)
    stamps = [part.stamp for part in parts if part.stamp]
    signature = Signature(
        model=stamps[0].name,
        revision=stamps[0].revision,
        precision=_all_of(stamp.precision for stamp in stamps),
        backend=_all_of(stamp.backend for stamp in stamps),
        data=data,
    )
    return Written(
        signature=signature,
        headline={"images": rows, "skipped": len(skipped)},
        skipped=skipped,
        path=place,
        rows=rows,
        summary=f"Encoded {counted(rows, 'image')} with {stamps[0].name}{layout}.",
    )


def _all_of(values: Iterable[str | None]) -> str | None:
    """A cluster can mix its machines."""
    return " and ".join(sorted({value for value in values if value})) or None
