"""The files of a captioning job: its images, read in chunks, and what it writes into --out."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL.Image import Image

from evenlens.data.images.find import IMAGE_SUFFIXES, ImageRef, UnreadableImage, list_images
from evenlens.data.spelling import listed, quoted
from evenlens.data.tables.ids import match_ids
from evenlens.errors import InputError
from evenlens.files import StrPath, check_writable
from evenlens.models.devices import usable_cores
from evenlens.models.prefetch import batches, prefetch_map
from evenlens.progress import progress
from evenlens.results.base import Skipped
from evenlens.workflows.options import Options

CHUNK = 16
_REPORTS = ("result.json", "report.html")


def images_in(source: StrPath) -> list[ImageRef]:
    """The images of a folder or zip, or one image."""
    place = Path(source)
    if place.is_file() and place.suffix.lower() in IMAGE_SUFFIXES:
        return [ImageRef(place.name, str(place.absolute()))]
    return list_images(source)


def rows_among(
    images: Sequence[ImageRef], ids: Sequence[int | str], files: Sequence[str | None], source: str, folder: StrPath
) -> list[int]:
    """Where each image that `source` names is among `images`, or -1. A file name counts before an id."""
    names = [file or str(key) for key, file in zip(ids, files, strict=True)]
    rows = match_ids(names, [image.name for image in images]).tolist() if names else []
    if max(rows, default=-1) < 0:
        first = f"its first is {quoted(names[0])}" if names else "it names none"
        raise InputError(
            f"{source} matches no image in {folder}: {first}, and the images are "
            f"{listed((image.name for image in images), 3)}. Give the images that the file was made for."
        )
    return rows


def readable(
    refs: Sequence[ImageRef], skipped: list[Skipped], what: str, least: int = 1
) -> Iterator[tuple[list[int], list[Image]]]:
    """Chunks of rows with their pictures, decoded ahead of their use. What can't be read is added to `skipped`."""

    def decode(ref: ImageRef) -> Image | Skipped:
        try:
            return ref.open()
        except UnreadableImage as error:
            return Skipped(ref.name, error.reason)

    read = 0
    with progress(what, len(refs), "images") as bar:
        for chunk in batches(enumerate(prefetch_map(decode, refs, usable_cores(), CHUNK)), max(CHUNK, least)):
            skipped += [item for _, item in chunk if isinstance(item, Skipped)]
            pictures = {row: item for row, item in chunk if not isinstance(item, Skipped)}
            read += len(pictures)
            if pictures:
                yield list(pictures), list(pictures.values())
            bar.update(len(chunk))
    if refs and not read:
        raise InputError(f"None of the images can be read. {skipped[-1].item}: {skipped[-1].reason}. Check the files.")


def output_file(options: Options, folder: StrPath, name: str) -> Path:
    """The file that a job will write, once it is known to be writable and to cost none of the inputs."""
    check_writable(folder)
    file = Path(folder, name)
    options.check_not_inputs(file, *_reports_on(file))
    return file


def drop_old_reports(file: Path) -> None:
    """Call before replacing `file`. The earlier run's figures would pass for those of the new one."""
    for report in _reports_on(file):
        report.unlink(missing_ok=True)


def _reports_on(file: Path) -> list[Path]:
    return [file.with_name(name) for name in _REPORTS] if file.exists() else []
