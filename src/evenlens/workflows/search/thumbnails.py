"""Small pictures of search results, for the report."""

from collections.abc import Iterable
from contextlib import suppress

from evenlens.data.images.find import UnreadableImage, thumbnail
from evenlens.measure.pool import Pool

THUMBNAIL_SIZE = 112
_MOST = 400


def thumbnails(pool: Pool, places: Iterable[int]) -> dict[str, bytes]:
    """Where the vectors came ready, a picture may be missing, and its result is shown by name."""
    found: dict[str, bytes] = {}
    if pool.images is None:
        return found
    for place in list(dict.fromkeys(places))[:_MOST]:
        with suppress(UnreadableImage):
            found[pool.id_of(place)] = thumbnail(pool.images[pool.rows[place]].open(reduced=True), THUMBNAIL_SIZE)
    return found
