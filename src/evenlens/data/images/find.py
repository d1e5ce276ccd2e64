"""Find images in folders and archives, and read them one at a time."""

import os
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path, PureWindowsPath

from PIL import Image

from evenlens.data.archives import UNPACKING_ERRORS, member_name, open_tar, open_zip
from evenlens.data.images.decode import UnreadableImage, decode_image, thumbnail
from evenlens.data.limits import MAX_IMAGE_BYTES
from evenlens.data.signatures import refuse_known_binary
from evenlens.data.spelling import listed, quoted
from evenlens.data.tables.ids import match_ids
from evenlens.data.tables.join import match_files
from evenlens.data.tables.parquet import read_cell
from evenlens.data.text import first_bytes
from evenlens.errors import InputError
from evenlens.files import StrPath

__all__ = ["ImageRef", "UnreadableImage", "decode_image", "find_images", "list_images", "thumbnail"]

IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".avif", ".heic", ".heif"),
    *(".gif", ".bmp", ".tif", ".tiff", ".ppm", ".pgm", ".jp2"),
)
_LITTER_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN")


@dataclass(frozen=True, slots=True)
class ImageRef:
    """Where one image is: a file, a `member` of a zip archive, or a `span` (offset, size) of a tar archive.

    In a Parquet file, `member` is the column and `span` the row group and the row in it.
    `path` is None for an image that a table names and that was not found.
    """

    name: str
    path: str | None
    member: str | None = None
    span: tuple[int, int] | None = None

    def read(self) -> bytes:
        if self.path is None:
            raise UnreadableImage("there is no such file")
        try:
            if self.member is not None and self.span is not None:
                content = read_cell(Path(self.path), self.member, *self.span) or b""
                return content[: _allowed(len(content))]
            if self.member is not None:
                archive = open_zip(Path(self.path))
                size = _allowed(archive.getinfo(self.member).file_size)
                with archive.open(self.member) as packed:
                    return packed.read(size)
            with Path(self.path).open("rb") as file:
                offset, size = self.span or (0, os.fstat(file.fileno()).st_size)
                file.seek(offset)
                return file.read(_allowed(size))
        except OSError as error:
            raise UnreadableImage(f"it can't be read ({error.strerror or error})") from error
        except UNPACKING_ERRORS as error:
            raise UnreadableImage(f"it can't be unpacked ({error})") from error

    def open(self, *, reduced: bool = False) -> Image.Image:
        """The upright picture, at the full size that boxes refer to unless it is huge and may be `reduced`."""
        return decode_image(self.read(), reduced=reduced)


def _allowed(size: int) -> int:
    if size > MAX_IMAGE_BYTES:
        raise UnreadableImage(f"the file is larger than the limit of {MAX_IMAGE_BYTES >> 20} MB")
    return size


def scan_images(root: Path) -> list[ImageRef]:
    return sorted(_in_root(root), key=lambda image: image.name)


def list_images(source: StrPath) -> list[ImageRef]:
    """Every image in a folder, zip, tar or folder of tars, by name. Names are relative, with `/` and in NFC."""
    images = scan_images(Path(source))
    if not images:
        for path in islice((path for path in Path(source).rglob("[!.]*") if path.is_file()), 50):
            if path.suffix.lower() not in (".gz", ".zip", ".tar", ".xlsx", ".pdf", ".parquet"):
                refuse_known_binary(first_bytes(path), f"{source} holds no images, and {path.relative_to(source)}")
        raise InputError(f"{source} holds no images (JPEG, PNG, WebP, AVIF, HEIC, GIF, BMP or TIFF). Check the path.")
    return images


def find_images(names: Sequence[str], source: StrPath, option: str = "--images") -> list[ImageRef]:
    """One reference for each name, in order. One that is missing raises when it is read, and so shifts nothing."""
    images = _locate(names, Path(source), deeper=True)
    if names and not _any_found(images):
        present = [image.name for image in scan_images(Path(source))]
        holds = f"It holds {listed(present, 3)}" if present else "It holds no images"
        raise InputError(
            f"None of the images is in {source}: the first is {quoted(names[0])}. {holds}. "
            f"Name their folder or zip with {option}."
        )
    return images


def find_images_beside(names: Sequence[str], listing: Path | None, option: str = "--images") -> list[ImageRef]:
    """The images that a file names: from its own folder, or in a folder or zip there called like it or "images"."""
    folder = Path() if listing is None else listing.parent
    stems = [] if listing is None else [Path(listing.name.removesuffix(".gz")).stem]
    nearby = [folder / f"{stem}{suffix}" for stem in (*stems, "images") for suffix in ("", ".zip")]
    roots = [folder, *(root for root in nearby if root.is_dir() or (root.suffix == ".zip" and root.is_file()))]
    for root in roots:
        # Anything may lie below the file's own folder, so a namesake further down proves nothing.
        if _any_found(images := _locate(names, root, deeper=root != folder)):
            return images
    raise InputError(
        f"None of the images that {listing or 'the table'} names is in {listed(roots, width=200)}: the first is "
        f"{quoted(names[0])}. Name their folder or zip with {option}, or give ready vectors."
    )


def _any_found(images: Sequence[ImageRef]) -> bool:
    return any(image.path is not None for image in images)


def _locate(names: Sequence[str], root: Path, deeper: bool) -> list[ImageRef]:
    """Each name's image. `deeper` lets a name leave out the folders that its image lies in, if all names do."""
    folder = str(root.absolute()) if root.is_dir() else None
    refs = [ImageRef(name, folder and _file_in(folder, name)) for name in names]
    missing = [row for row, image in enumerate(refs) if image.path is None]
    if not missing:
        return refs
    depths = [name.count("/") + name.count("\\") for name in names]
    present = list(_in_root(root, strict=False) if deeper else _in_folder(root, False, max(depths)))
    files = [image.name for image in present]
    matches = match_files(names, files, "The list of images") if deeper else match_ids(names, files)
    exact = set(files).intersection(names)  # bare names, or paths, leave out no folder if one of them leaves none
    may_descend = deeper and all("/" in name for name in exact), deeper and not exact
    for row in missing:
        if matches[row] >= 0 and (may_descend[depths[row] > 0] or files[matches[row]].count("/") <= depths[row]):
            refs[row] = replace(present[matches[row]], name=names[row])
    return refs


def _file_in(folder: str, name: str) -> str | None:
    path = os.path.join(folder, name.replace("\\", "/"))  # noqa: PTH118 (a Path for each of 100,000 names is slow)
    return path if os.path.isfile(path) else None  # noqa: PTH113


def is_litter(name: str) -> bool:
    return name.startswith(".") or name in _LITTER_FOLDERS


def _in_root(root: Path, strict: bool = True) -> Iterable[ImageRef]:
    if not root.is_dir():
        return _in_tar(root) if root.suffix.lower() == ".tar" else _in_zip(root)
    if images := list(_in_folder(root, strict)):
        return images
    tars = {path.relative_to(root).as_posix(): path for path in root.rglob("*.tar")}
    whole = [name for name in tars if not any(map(is_litter, name.split("/")))]
    return [image for name in whole for image in _in_tar(tars[name], f"{name}/")]


def _in_tar(path: Path, prefix: str = "") -> Iterator[ImageRef]:
    location = str(path.absolute())
    with open_tar(path) as archive:
        for member in archive:
            name = member.name.removeprefix("./")
            if member.isfile() and name.lower().endswith(IMAGE_SUFFIXES) and not any(map(is_litter, name.split("/"))):
                yield ImageRef(_clean(prefix + name), location, span=(member.offset_data, member.size))


def _in_folder(folder: Path, strict: bool = True, most_depth: int | None = None) -> Iterator[ImageRef]:
    root = folder.absolute()
    for here, folders, files in os.walk(root, onerror=_refuse_folder if strict else None, followlinks=True):
        parts = Path(here).relative_to(root).parts
        # Linked folders are followed, as in data sets built from links, but never in a circle.
        above = {root.joinpath(*parts[:depth]).resolve() for depth in range(len(parts) + 1)}
        folders[:] = [name for name in folders if not is_litter(name) and Path(here, name).resolve() not in above]
        if len(parts) == most_depth:
            folders.clear()
        for file in files:
            if not is_litter(file) and file.lower().endswith(IMAGE_SUFFIXES):
                yield ImageRef(_clean("/".join((*parts, file))), f"{here}{os.sep}{file}")


def _refuse_folder(error: OSError) -> None:
    """Refuses a folder that can't be read: skipping it could drop a whole group."""
    raise InputError(f"Can't list {error.filename}: {error.strerror}. Allow reading it, or move it away.") from error


def _in_zip(path: Path) -> Iterator[ImageRef]:
    location = str(path.absolute())
    for member in open_zip(path).infolist():
        name = member_name(member).replace("\\", "/")
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if name.startswith("/") or ".." in parts or (":" in name and PureWindowsPath(name).drive):
            raise InputError(f"{path} holds {quoted(name)}, which points outside the archive. Make the archive again.")
        if name.lower().endswith(IMAGE_SUFFIXES) and not any(map(is_litter, parts)):
            if member.flag_bits & 1:
                raise InputError(f"{path} is protected by a password. Unpack it and name the folder.")
            yield ImageRef(_clean("/".join(parts)), location, member.filename)


def _clean(name: str) -> str:
    """Bytes that the file system could not decode are shown as escapes, so that the name can be printed and saved."""
    return unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())
