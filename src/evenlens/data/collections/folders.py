"""Labels from where images lie: `Attribute/Group/image` or `Group/image`."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from evenlens.data.images.find import ImageRef, is_litter, scan_images
from evenlens.data.spelling import column_key, listed, tidy
from evenlens.data.tables.columns import Table
from evenlens.data.tables.parquet import parquet_files
from evenlens.data.tables.read import read_table

_MOST_ILLUSTRATIONS = 20
_SHARD = (
    r"(shard|part|chunk|batch|fold|split|set|dir|folder|images?|imgs?|photos?|data|files)[-_ ]?\d*|.*[-_]0\d{2,}|"
    r"\d{3}(apple|canon|media|andro|msdcf|nikon|_pana|_fuji)|dcim"
)
_SPLIT = r"(train|training|val|valid|validation|dev|test|testing)[-_]?\d*"
_NUMBERED = r"\d{3,}|(19|20)\d\d([-_.]\d\d){1,2}"  # shards, or dates
_NUMERIC_ATTRIBUTE = r"(?<!im)age(group|s)?$|year|date|month|decade|tone|idade|ano$"


def images_in(root: Path) -> tuple[list[ImageRef], bool]:
    """The images in an archive or folder, and whether it is a folder with none outside its own archives."""
    archives = sorted(path for path in root.glob("*.[zZ][iI][pP]") if not is_litter(path.name))
    images = scan_images(root) or [image for archive in archives for image in scan_images(archive)]
    return images, root.is_dir() and all(image.member or image.span for image in images[:1])


def is_repository(folder: Path, images: Sequence[ImageRef]) -> bool:
    """Whether a folder is a Hugging Face data set in Parquet, whose few loose images only illustrate its README."""
    return len(images) < _MOST_ILLUSTRATIONS and (folder / "README.md").is_file() and bool(parquet_files(folder))


def folder_paths(paths: list[list[str]], levels: int) -> tuple[list[list[str]], int]:
    """Each image's folders, less those that wrap everything above the last `levels`, and the usual depth left."""
    depths = Counter(map(len, paths))
    depth = max(sorted(depths, reverse=True), key=depths.__getitem__)
    while depth > levels and len({path[0] for path in paths if len(path) >= depth}) == 1:
        paths, depth = [path[1:] for path in paths], depth - 1
    return paths, min(depth, levels)


def _storage_folders(paths: Sequence[tuple[str, ...]], attribute: str) -> set[tuple[str, ...]]:
    """The folders that only spread files out: shards, splits, dates and the first letters of a hash."""
    children = defaultdict(set)
    for path in set(paths):
        for depth, name in enumerate(path):
            children[path[:depth]].add(name)
    storage = set()
    for parent, names in children.items():
        titles = [column_key(title) for title in (attribute, *parent[-1:])]
        patterns = [_SHARD] if "split" in titles else [_SHARD, _SPLIT]
        if not any(re.search(_NUMERIC_ATTRIBUTE, title) for title in titles):
            # Two digits may be a scale's steps, and "f1" a group, but not from "00" or beside "3f".
            hashed = any(re.fullmatch(r"00|\d[a-f]", name) for name in names)
            hashed |= parent in storage and len(parent[-1]) == 2
            patterns += [_NUMBERED, r"[\da-f]{2}"] if hashed else [_NUMBERED]
        alike = {name for name in names if re.fullmatch("|".join(patterns), name, re.IGNORECASE)}
        most = alike if 2 * len(alike) > len(names) else set()
        storage |= {(*parent, name) for name in names if name in most or name.endswith(".tar")}
    return storage


def without_image_suffix(folder: str) -> str:
    """Some of MMBias's group folders are named like "American.jpg"."""
    return folder[:-4] if folder.lower().endswith(".jpg") else folder


def folder_table(images: Sequence[ImageRef], name: str, attribute: str = "group") -> Table:
    """A `file` column, and a column for each attribute that is blank on the other attributes' images."""
    names = [image.name for image in images]
    folders = [tuple(name.split("/")[:-1]) for name in names]
    storage = _storage_folders(folders, attribute)
    kept = {path: [part for n, part in enumerate(path, 1) if path[:n] not in storage] for path in set(folders)}
    paths, depth = folder_paths([kept[path] for path in folders], levels=2)
    titles: dict[str, str] = {}
    columns: dict[str, list[str]] = {"file": names}
    for row, path in enumerate(paths):
        if 0 < depth <= len(path):
            title = tidy(path[0]) if depth == 2 else attribute
            title = titles.setdefault(column_key(title), f"{title} (folder)" if column_key(title) == "file" else title)
            if title not in columns:
                columns[title] = [""] * len(images)
            columns[title][row] = without_image_suffix(path[depth - 1])
    shards = sorted({path[-1] for path in storage if not path[-1].endswith(".tar")})
    note = f"Folders of {name} such as {listed(shards, 3)} only spread its files out, and are no groups."
    return replace(read_table(columns), name=name, places=names, notes=(note,) if len(shards) > 1 else ())
