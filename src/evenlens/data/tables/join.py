"""Join the ids that a file lists to the images that they mean. Labels and captions both go through `match_files`."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenlens.data.spelling import listed, quoted
from evenlens.data.tables.columns import as_column, as_text
from evenlens.data.tables.ids import Ids, match_ids, plain_paths
from evenlens.errors import InputError


class Images(Protocol):
    """A file whose images have an id and may have a file name, as COCO's do."""

    @property
    def name(self) -> str: ...
    @property
    def ids(self) -> Sequence[int | str]: ...
    @property
    def files(self) -> Sequence[str | None]: ...


def find_rows(ids: Sequence[int | str], name: str, within: Images) -> np.ndarray:
    """The row of `within` that each of these distinct ids means, or -1. At least one row is meant, and none twice."""
    row_of = {key: row for row, key in enumerate(within.ids)}
    if all(key in row_of for key in ids):
        return np.array([row_of[key] for key in ids])
    rows = _match_by_id_or_file(ids, name, within)
    if (rows < 0).all():
        raise InputError(
            f"{name} and {within.name} have no id in common: one has {listed(ids, 3)} and the other "
            f"{listed(within.ids, 3)}. Give files about the same images, by number or by file name."
        )
    missed = [row for row, key in enumerate(ids) if isinstance(key, str) and rows[row] < 0]
    meant = rows.copy()
    if missed:  # an id also misses when another spelling of it took its row
        again = _match_by_id_or_file([ids[row] for row in missed], name, within)
        meant[missed] = np.where(np.isin(again, rows), again, -1)
    if (times := np.bincount(meant[meant >= 0])).max() > 1:
        twins = [ids[row] for row in np.flatnonzero(meant == times.argmax()).tolist()]
        raise InputError(f"{name} has duplicate ids: {listed(twins, 3)} are one image of {within.name}. Keep one.")
    return rows


def _match_by_id_or_file(ids: Sequence[int | str], name: str, within: Images) -> np.ndarray:
    """Each id's row, or -1. All numbers use the one key that fits more of them, and so do all names."""
    rows = np.full(len(ids), -1)
    keys = list(map(str, within.ids)), [file or "" for file in within.files]
    numeric = np.array([str(key).isdigit() for key in ids])
    for part, order in ((np.flatnonzero(numeric), keys), (np.flatnonzero(~numeric), keys[::-1])):
        wanted = [str(ids[row]) for row in part.tolist()]
        for available in order:
            if (rows[part] < 0).any() and any(available):
                matches = match_files(wanted, available, name)
                if (matches >= 0).sum() > (rows[part] >= 0).sum():
                    rows[part] = matches
    return rows


def match_files(names: Ids, files: Ids, source: str) -> np.ndarray:
    """`match_ids` for the names that `source` lists, which may leave out their folders.

    Beside paths, bare names are read as such only if none lies at the top and they are more than a few. Otherwise they
    are paths too: those of photos at the top that were deleted.
    """
    names, files = as_text(as_column(names)), as_text(as_column(files))
    rows = match_ids(names, files)
    if not lacks_folders(names, files):
        return rows
    names, files = plain_paths(names), plain_paths(files)
    depths = pc.count_substring(names, "/").to_numpy()
    bare, matched = np.flatnonzero(depths == 0), rows >= 0
    if depths.any():
        shifts = pc.count_substring(files, "/").to_numpy()[rows] - depths
        if np.isin(shifts[matched & (depths == 0)], shifts[matched & (depths > 0)]).any():
            return rows
        free = np.delete(np.arange(len(files)), rows[matched & (depths > 0)])
        again = np.append(free, -1)[match_ids(names.take(bare), files.take(free))]
        if _are_few(np.count_nonzero(again >= 0), np.count_nonzero(again >= 0) + matched[depths > 0].sum()):
            return rows
        rows[bare] = again
    _refuse_namesakes(files, np.unique(rows[bare][rows[bare] >= 0]), source)
    return rows


def lacks_folders(names: pa.Array, files: pa.Array) -> bool:
    """Whether some files lie in folders and some names give none."""

    def has_folder(ids: pa.Array) -> pa.Array:
        return pc.or_(pc.match_substring(ids, "/"), pc.match_substring(ids, "\\"))

    is_bare = pc.or_(pc.invert(has_folder(names)), pc.match_substring(names, "/upload/"))  # Label Studio drops folders
    return is_bare.true_count > 0 and has_folder(files).true_count > 0


def _refuse_namesakes(files: pa.Array, matched: np.ndarray, source: str) -> None:
    """Refuses a few matches beside the folder that has the rest, or in a folder that is hardly listed where others are.

    Nothing in the files tells whether those are the photos meant, or namesakes of deleted ones.
    """
    folders = pc.replace_substring_regex(files, "[^/]+$", "").dictionary_encode()
    codes = folders.indices.to_numpy()
    sizes, total = np.bincount(codes), len(matched)
    counts = np.bincount(codes[matched], minlength=len(sizes))
    if np.count_nonzero(counts) < 2:
        return
    others_listed = 2 * (total - counts) >= sizes[counts > 0].sum() - sizes
    doubtful = _are_few(counts, total) & (5 * counts <= sizes) & others_listed
    if 3 * counts.max() >= 2 * total and _are_few(total - counts.max(), total):
        doubtful = counts < counts.max()
    if len(strays := matched[doubtful[codes[matched]]]):
        raise InputError(
            f"{source} names files without their folders. {counts.max():,} are in "
            f"{quoted(folders.dictionary[counts.argmax()].as_py() or './')}, and {len(strays):,} only elsewhere, where "
            f"they may be other photos with the names of deleted ones: {listed(files.take(strays[:4]), 3)}. "
            "Write every name with its folder, or remove those rows."
        )


def _are_few(count: Any, total: Any) -> Any:
    """Whether a count is small beside its total: at most 2 of 4, 6 of 40 or 100 of 10,000."""
    return count**2 <= total
