"""CLIP_benchmark's layout: `test/0.tar`… with `classnames.txt` and `zeroshot_classification_templates.txt`."""

import tarfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import compress
from pathlib import Path

import numpy as np

from evenlens.data.archives import open_tar
from evenlens.data.images.find import IMAGE_SUFFIXES, ImageRef, is_litter
from evenlens.data.spelling import listed
from evenlens.data.tables.parquet import in_split, shard_files
from evenlens.data.text import decode_text, read_lines, reading
from evenlens.errors import InputError

_MOST_LABEL_BYTES = 2**20


@dataclass(frozen=True)
class WebDataset:
    """One split's images. `labels` are each image's class numbers or, where `kind` is "retrieval", its captions."""

    kind: str
    images: list[ImageRef]
    labels: list[list[str]]


def webdataset_splits(root: Path) -> list[str]:
    with reading(root):
        return sorted(path.name for path in root.iterdir() if path.is_dir() and any(path.glob("*.tar")))


def file_in_language(root: Path, stem: str, lang: str) -> Path | None:
    """`pt_classnames.txt` or `classnames_pt.txt` where there is one, else `classnames.txt`."""
    names = (f"{lang}_{stem}.txt", f"{stem}_{lang}.txt", f"{stem}.txt")
    return next((root / name for name in names if (root / name).is_file()), None)


def read_webdataset(root: Path, split: str, named: str | None, notes: list[str]) -> WebDataset:
    shards = shard_files(root / split, (".tar",))
    count = root / split / "nshards.txt"
    if count.is_file() and read_lines(count) != [str(len(shards))]:
        raise InputError(
            f"{count} says {listed(read_lines(count))}, but there are {len(shards)} tar files. Copy the set again."
        )
    kind_file = root / "dataset_type.txt"
    kind = "".join(read_lines(kind_file)).lower() if kind_file.is_file() else "classification"
    kept, said = in_split([shard.name for shard in shards], root / split, named)
    notes += [note.partition(" Add ")[0] for note in said]
    samples = [sample for shard in compress(shards, kept) for sample in _samples(shard, kind)]
    if not samples:
        raise InputError(f"The tar files of {root / split} hold no images. Copy the set again.")
    return WebDataset(kind, [image for image, _ in samples], [labels for _, labels in samples])


def _samples(shard: Path, kind: str) -> Iterator[tuple[ImageRef, list[str]]]:
    """Images stay in the archive, to be read later by their offset."""
    wanted = {"retrieval": ("txt",), "multilabel": ("npy", "cls")}.get(kind, ("cls",))
    with open_tar(shard) as archive:
        samples: defaultdict[str, dict[str, tarfile.TarInfo]] = defaultdict(dict)
        for member in archive:
            if member.isfile() and not is_litter(member.name.rpartition("/")[2]):
                key, _, extension = member.name.rpartition(".")
                samples[key][extension.lower()] = member
        for key, members in samples.items():
            image = next((m for extension, m in members.items() if f".{extension}" in IMAGE_SUFFIXES), None)
            if image is None and key.rpartition(".")[0] in samples:  # another field, such as 0001.gender.txt
                continue
            label = next((members[extension] for extension in wanted if extension in members), None)
            content = None if label is None else archive.extractfile(label)
            if image is None or label is None or content is None:
                raise InputError(f"{shard}: sample {key} needs an image and a .{wanted[0]} file. Export it again.")
            name, span = f"{shard.parent.name}/{shard.name}/{image.name}", (image.offset_data, image.size)
            labels = _labels(content.read(_MOST_LABEL_BYTES), f"{shard}, {label.name}")
            yield ImageRef(name, str(shard.absolute()), span=span), labels


def _labels(content: bytes, member: str) -> list[str]:
    if member.lower().endswith(".txt"):
        return [line.strip() for line in decode_text(content, member).splitlines() if line.strip()]
    try:
        if member.lower().endswith(".npy"):  # a 0 or 1 for each class
            return [str(index) for index in np.flatnonzero(np.load(BytesIO(content)) > 0)]
        return [str(int(number)) for number in content.split()]
    except (ValueError, EOFError, TypeError) as error:
        raise InputError(f"{member} does not hold class numbers. Export the set again.") from error
