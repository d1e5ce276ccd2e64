"""The labels beside the images of WebDataset's tars and img2dataset's folders."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from evenlens.data.archives import open_tar
from evenlens.data.collections.joining import join_labels
from evenlens.data.images.find import ImageRef
from evenlens.data.tables.columns import Table, concatenated
from evenlens.data.tables.read import read_table
from evenlens.data.text import decode_text, parse_json, read_bytes

_COLUMNS = {".json": None, ".txt": "caption", ".cls": "class"}
_MOST_BYTES = 2**20


def sidecar_table(images: Sequence[ImageRef]) -> Table | None:
    """A row for each image, from its shard's table (`00000.parquet`), or else from the files with its key."""
    shards: defaultdict[str, list[int]] = defaultdict(list)
    for row, image in enumerate(images):
        shards[(image.path if image.span else os.path.dirname(image.path or "")) or ""].append(row)  # noqa: PTH120
    if any(image.member for image in images[:1]) or not all(
        re.search(r"(\.tar|[/\\]\d{5,})$", s, re.I) for s in shards
    ):
        return None
    table = concatenated(_shard_table(Path(shard), [images[row] for row in rows]) for shard, rows in shards.items())
    return table.take(np.argsort(np.concatenate(list(shards.values()))))


def _shard_table(shard: Path, images: Sequence[ImageRef]) -> Table:
    names = [image.name.rpartition(f"{shard.name}/")[2] for image in images]
    for path in filter(Path.is_file, (shard.with_suffix(suffix) for suffix in (".parquet", ".csv", ".jsonl"))):
        labels = join_labels(read_table(path).flattened(), read_table({"file": names}, name=str(shard)), None, [])
        rows, beside = pa.array(labels.rows, mask=labels.rows < 0), labels.table
        return read_table({column: beside.raw(column).take(rows) for column in beside.columns})
    records: dict[str, dict[str, Any]] = {_key(name): {} for name in names}
    for name, content in _sidecars(shard):
        key, column = _key(name), _COLUMNS[Path(name).suffix]
        if key not in records and column:  # such as 0001.gender.txt
            key, column = _key(key), key.rpartition(".")[2]
        if (record := records.get(key)) is not None:
            where = f"{shard}, {name}"
            text = decode_text(content, where).strip()
            fields = {column: text} if column else parse_json(text, where)
            record |= fields if isinstance(fields, dict) else {}
    return read_table([records[_key(name)] for name in names])


def _key(name: str) -> str:
    return name.removeprefix("./").rpartition(".")[0]


def _sidecars(shard: Path) -> Iterator[tuple[str, bytes]]:
    if shard.is_dir():
        yield from ((path.name, read_bytes(path)) for path in sorted(shard.iterdir()) if path.suffix in _COLUMNS)
        return
    with open_tar(shard) as archive:
        for member in archive:
            if member.isfile() and Path(member.name).suffix in _COLUMNS and (file := archive.extractfile(member)):
                yield member.name, file.read(_MOST_BYTES)
