"""Joining results and labels to references, by number or by file name."""

from collections.abc import Sequence

import numpy as np

from evenlens.data.captions.read import CaptionSet, ImageId
from evenlens.data.spelling import listed
from evenlens.data.tables.join import match_files
from evenlens.errors import InputError


def find_rows(ids: Sequence[ImageId], name: str, within: CaptionSet) -> np.ndarray:
    """The row of `within` that each of these distinct ids means, or -1. At least one row is meant, and none twice."""
    row_of = {key: row for row, key in enumerate(within.ids)}
    if all(key in row_of for key in ids):
        return np.array([row_of[key] for key in ids])
    found = _match(ids, name, within)
    if (found < 0).all():
        raise InputError(
            f"{name} and {within.name} have no id in common: one has {listed(ids, 3)} and the other "
            f"{listed(within.ids, 3)}. Give files about the same images, by number or by file name."
        )
    missed = [row for row, key in enumerate(ids) if isinstance(key, str) and found[row] < 0]
    meant = found.copy()
    if missed:  # an id also misses when another spelling of it took its row
        again = _match([ids[row] for row in missed], name, within)
        meant[missed] = np.where(np.isin(again, found), again, -1)
    if (times := np.bincount(meant[meant >= 0])).max() > 1:
        twins = [ids[row] for row in np.flatnonzero(meant == times.argmax()).tolist()]
        raise InputError(f"{name} has duplicate ids: {listed(twins, 3)} are one image of {within.name}. Keep one.")
    return found


def _match(ids: Sequence[ImageId], name: str, within: CaptionSet) -> np.ndarray:
    """All numbers go by the one key that fits more of them, and so do all names: a mixture could join wrongly."""
    found = np.full(len(ids), -1)
    keys = list(map(str, within.ids)), [file or "" for file in within.files]
    numeric = np.array([str(key).isdigit() for key in ids])
    for rows, order in ((np.flatnonzero(numeric), keys), (np.flatnonzero(~numeric), keys[::-1])):
        wanted = [str(ids[row]) for row in rows.tolist()]
        for available in order:
            if (found[rows] < 0).any() and any(available):
                matches = match_files(wanted, available, name)
                if (matches >= 0).sum() > (found[rows] >= 0).sum():
                    found[rows] = matches
    return found
