"""Where the pictures of a proof are: their files for the page, and their addresses for a sheet."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from evenlens.data.images.find import ImageRef
from evenlens.data.images.remote import RemoteImage, is_uri
from evenlens.data.tables.columns import Table, as_text
from evenlens.errors import InputError
from evenlens.workflows.search.asking.pictures import with_images
from evenlens.workflows.search.prove.pages import Pages

_URL_COLUMNS = ("url", "image_url", "photo_image_url", "photo_url", "src", "link", "address")
_BLOCK = 2**16


def images_of(pages: Pages, pictures: Sequence[int], data: object) -> dict[int, ImageRef]:
    """These pictures' files. Only they are looked for, since a collection may have millions."""
    collection, rows = pages.pool.collection, pages.pool.rows[pages.places[list(pictures)]]
    assert collection and collection.ids is not None
    known = None if collection.images is None else [collection.images[row] for row in rows]
    found = with_images(replace(collection, ids=collection.ids.take(rows), images=known), data).images or ()
    return dict(zip(pictures, found, strict=True))


def addresses(pages: Pages, pictures: Sequence[int], data: object) -> dict[int, str]:
    """Each picture's URL if its table has one, or else its path. Empty where neither is known."""
    assert pages.pool.collection
    table, rows = pages.pool.collection.tables[0].table, pages.pool.rows[pages.places[list(pictures)]]
    if column := table.find(*_URL_COLUMNS):
        return dict(zip(pictures, _cells(table, column, rows), strict=True))
    if all(is_uri(pages.names[picture]) for picture in pictures):
        return {picture: pages.names[picture] for picture in pictures}
    with suppress(InputError):
        return {picture: _address(image) for picture, image in images_of(pages, pictures, data).items()}
    return {}


def _cells(table: Table, column: str, rows: np.ndarray) -> list[str]:
    """Ten million addresses are too large to hold, so Parquet is read in parts."""
    if not (table.parquet and column in table.parquet.schema.names and table.parquet.rows == len(table)):
        return table.array(column).take(rows).to_pylist()
    cells, start = np.full(len(rows), "", object), 0
    for batch in table.parquet.batches([column], _BLOCK):
        inside = (start <= rows) & (rows < start + batch.num_rows)
        cells[inside] = as_text(batch.column(0).take(rows[inside] - start)).to_pylist()
        start += batch.num_rows
    return cells.tolist()


def _address(image: ImageRef) -> str:
    if isinstance(image, RemoteImage):
        return f"{image.root}/{image.name}"
    return "" if image.path is None else str(Path(image.path, image.member or ""))
