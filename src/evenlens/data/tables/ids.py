"""Match ids and file names that were written by different tools."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any, TypeAlias
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib.stride_tricks import sliding_window_view

from evenlens.data.spelling import tidy
from evenlens.data.tables.columns import as_column, as_text

Ids: TypeAlias = Sequence[Any] | np.ndarray | pa.Array | pa.ChunkedArray
IMAGE_EXTENSION = r"\.(jpe?g|jfif|png|webp|avif|hei[cf]|gif|bmp|tiff?|ppm|pgm|jp2)$"
_MOST_FOLDERS = 32
_BLOCK = 2**19  # ids at a time: Arrow's hash tables, and each respelling, take several times the ids' own memory
_LABEL_STUDIO = r"^(https?://[^/]+)?/(data/)?(upload/\d+/[0-9a-f]{8}-|local-files/\?d=)"
_FIRST_BYTES = np.array([2**64 - 256 ** (8 - count) for count in range(9)], np.uint64)  # masks, by count
_ABSOLUTE = re.compile(r"/|\w+:/")


def match_ids(wanted: Ids, available: Ids) -> np.ndarray:
    """For each wanted id, its position among the available ones, or -1.

    Equal text matches first, at its first position. What is left may differ in slashes, accents' form, case, leading
    folders, extension or leading zeros ("42" and "COCO_val2014_000000000042.jpg"), but must then fit one id alone,
    which no other id fits better, and lie where the other matches lie.
    """
    ours, theirs = as_text(as_column(wanted)), as_text(as_column(available))
    indices = positions(ours, theirs)
    is_free = ~_blank(theirs)
    is_free[indices[indices >= 0]] = False
    open_rows, free = _alike(ours, (indices < 0) & ~_blank(ours), theirs, is_free)
    if len(free):  # an id counts at its first position alone
        free = free[positions(theirs.take(free), theirs) == free]
    if not len(free):
        return indices
    unsure, candidates = ours.take(open_rows).dictionary_encode(), theirs.take(free)
    loose = _match_loosely(unsure.dictionary, candidates)
    loose[_strays(unsure.dictionary, candidates, loose, ours.take(np.flatnonzero(indices >= 0)[:_BLOCK]))] = -1
    loose = loose[unsure.indices.to_numpy()]
    indices[open_rows[loose >= 0]] = free[loose[loose >= 0]]
    return indices


def positions(wanted: pa.Array, available: pa.Array) -> np.ndarray:
    """Each wanted id's first position, by exact matches alone. A blank matches nothing."""
    if wanted.equals(available):
        indices = first_rows(wanted)
    elif (parts := min(len(wanted), len(available)) // _BLOCK + 1) == 1:
        indices = _index_in(wanted, available)
    else:
        indices = np.full(len(wanted), -1)
        our_parts, their_parts = ((_hashes(ids) % parts).astype(np.uint16) for ids in (wanted, available))
        for part in range(parts):
            rows, others = np.flatnonzero(our_parts == part), np.flatnonzero(their_parts == part)
            indices[rows] = np.append(others, -1)[_index_in(wanted.take(rows), available.take(others))]
    indices[_blank(wanted)] = -1
    return indices


def _index_in(wanted: pa.Array, available: pa.Array) -> np.ndarray:
    """Each wanted id's first position, or -1. Only the shorter side is hashed."""
    if len(wanted) * 4 >= len(available):
        return pc.index_in(wanted, available).fill_null(-1).to_numpy().astype(np.int64)
    rows = np.flatnonzero(pc.is_in(available, wanted).to_numpy(zero_copy_only=False))
    return np.append(rows, -1)[pc.index_in(wanted, available.take(rows)).fill_null(-1).to_numpy()]


def first_rows(ids: pa.Array) -> np.ndarray:
    """For each row, the first that has its id. A blank repeats nothing."""
    hashes = _hashes(ids)
    ordered = np.sort(hashes)
    rows = np.flatnonzero(_is_in(hashes, ordered[1:][ordered[1:] == ordered[:-1]]) & ~_blank(ids))
    del hashes, ordered
    firsts, suspects = np.arange(len(ids)), ids.take(rows)
    firsts[rows] = rows[pc.index_in(suspects, suspects).to_numpy()]
    return firsts


def _hashes(ids: pa.Array) -> np.ndarray:
    """64 bits for each text, which equal texts share. It mixes in eight bytes at a time."""
    hashes = np.zeros(len(ids), np.uint64)
    for first in range(0, len(ids), _BLOCK):
        block, mixed = ids[first : first + _BLOCK].cast(pa.large_string()), hashes[first : first + _BLOCK]
        offsets = np.frombuffer(block.buffers()[1], np.int64)[block.offset :][: len(block) + 1]
        content = (block.buffers()[2] or pa.py_buffer(b""))[offsets[0] : offsets[-1]].to_pybytes() + bytes(8)
        words = np.ndarray(len(content) - 7, "<u8", content, strides=(1,))
        rows, at, left = np.arange(len(block)), offsets[:-1] - offsets[0], np.diff(offsets)
        while (going := left > 0).any():
            rows, at, left = rows[going], at[going], left[going]
            state = (mixed[rows] ^ (words[at] << (64 - 8 * np.minimum(left, 8)).astype(np.uint64))) + np.uint64(1)
            state = (state ^ (state >> 32)) * np.uint64(0x9E3779B97F4A7C15)
            mixed[rows], at, left = state ^ (state >> 29), at + 8, left - 8
    return hashes


def _alike(
    ours: pa.Array, our_rows: np.ndarray, theirs: pa.Array, their_rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Which of each side's marked rows could match one of the other's loosely, so that the rest need no respelling."""
    rows = np.flatnonzero(our_rows & their_rows.any()), np.flatnonzero(their_rows & our_rows.any())
    our_cores, their_cores = _cores(ours, rows[0]), _cores(theirs, rows[1])
    return rows[0][_is_in(our_cores, their_cores)], rows[1][_is_in(their_cores, our_cores)]


def _is_in(hashes: np.ndarray, others: np.ndarray) -> np.ndarray:
    ordered = np.append(np.sort(others), np.uint64(0))
    indices = ordered[:-1].searchsorted(hashes)
    return (ordered[indices] == hashes) & (indices < len(others))


def _cores(ids: pa.Array, rows: np.ndarray) -> np.ndarray:
    return np.concatenate([_hashes(_core(ids.take(part))) for part in np.split(rows, range(_BLOCK, len(rows), _BLOCK))])


def _core(ids: pa.Array) -> pa.Array:
    """The end of each file's name, before any extension: the part that every loose match shares."""
    names = _piece(_piece(pc.utf8_lower(plain_paths(ids)), "/", last=True), ".")
    return pc.utf8_ltrim(_piece(names, "_", last=True), "0")


def _strays(ours: pa.Array, theirs: pa.Array, indices: np.ndarray, exact: pa.Array) -> list[int]:
    """The loose matches that are only namesakes, as a deleted photo has in another folder.

    Paths that start from one folder all lose the same leading folders. Bare names may lie in any folder, unless a
    third of them lie at the top, the folder has one match while another has most, or its files are mostly namesakes.
    """
    sides = [pc.utf8_lower(plain_paths(ids)).to_pylist() for ids in (ours, theirs)]
    pairs = {row: (sides[0][row], sides[1][match]) for row, match in enumerate(indices.tolist()) if match >= 0}
    shifts = {row: _shift(*pair) for row, pair in pairs.items()}
    if not any(folder for _, folder in shifts.values()):
        return []
    same = as_path(exact.unique()).to_pylist()
    votes = Counter(shifts.values()) + Counter(_shift(name, name) for name in same)
    bare = not any("/" in name for name in same) and not any(all("/" in name for name in p) for p in pairs.values())
    if not bare:
        usual = {form: folder for (form, folder), _ in sorted(votes.items(), key=lambda v: (v[1], not v[0][1], v[0]))}
        for (form, folder), count in votes.items():  # matches that need no shift outweigh nine times their number
            if not folder and 9 * count >= votes[form, usual[form]]:
                usual[form] = folder
        return [row for row, (form, folder) in shifts.items() if usual[form] != folder]
    top = min(folder for _, folder in votes)
    at_top = sum(count for (_, folder), count in votes.items() if folder == top)
    if 3 * at_top >= votes.total() and all(folder.startswith(top) for _, folder in votes):
        return [row for row, (_, folder) in shifts.items() if folder != top]
    matched = {name for pair in pairs.values() for name in pair}
    left_over = [name for side, others in (sides, sides[::-1]) for name in _namesakes(side, others)]
    rivals = Counter(name.rpartition("/")[0] for name in left_over if name not in matched)
    fewest = 1 if 3 * max(votes.values()) >= 2 * votes.total() else 0  # a lone match beside the labels' own folder
    return [row for row, shift in shifts.items() if shift[1] and votes[shift] <= max(fewest, rivals[shift[1][:-1]])]


def _shift(ours: str, theirs: str) -> tuple[tuple[bool, ...], str]:
    """Which of two matching paths are absolute, and the leading folders that only one of them has."""
    short, long = sorted((ours, theirs), key=lambda path: path.count("/"))
    dropped = long.split("/")[: long.count("/") - short.count("/")]
    return tuple(bool(_ABSOLUTE.match(path)) for path in (ours, theirs)), "".join(f"{part}/" for part in dropped)


def _namesakes(paths: list[str], names: list[str]) -> list[str]:
    """The paths in folders whose file has one of these names."""
    stems = {name.partition(".")[0] for name in names}
    return [path for path in paths if "/" in path and path.rpartition("/")[2].partition(".")[0] in stems]


def _match_loosely(ours: pa.Array, theirs: pa.Array) -> np.ndarray:
    indices = np.full(len(ours), -1)
    free = np.ones(len(theirs), bool)
    for our_keys, their_keys in _looser_keys(ours, theirs):
        open_rows, free_rows = np.flatnonzero(indices < 0), np.flatnonzero(free)
        matches = _one_to_one(our_keys.take(open_rows), their_keys.take(free_rows))
        indices[open_rows[matches >= 0]] = free_rows[matches[matches >= 0]]
        free[indices[indices >= 0]] = False
        if (indices >= 0).all() or not free.any():
            break
    return indices


def _one_to_one(ours: pa.Array, theirs: pa.Array) -> np.ndarray:
    indices = positions(ours, theirs)
    hit = np.flatnonzero(indices >= 0)
    if len(hit):
        claims = positions(theirs, ours)
        rivals = np.bincount(claims[claims >= 0], minlength=len(ours))[hit]
        indices[hit[(rivals != 1) | (np.bincount(indices[hit])[indices[hit]] != 1)]] = -1
    return indices


def _looser_keys(ours: pa.Array, theirs: pa.Array) -> Iterator[tuple[pa.Array, pa.Array]]:
    """Pairs of keys, from the strictest reading to the loosest.

    Only one side is ever shortened, so "train/1.jpg" never matches "val/1.jpg", nor "1.png" "1.jpg".
    """
    ours, theirs = plain_paths(ours), plain_paths(theirs)
    yield ours, theirs
    ours, theirs = pc.utf8_lower(ours), pc.utf8_lower(theirs)
    yield ours, theirs
    for tail in _tails(ours):
        yield tail, theirs
    for tail in _tails(theirs):
        yield ours, tail
    for shorten in (_without_extension, _stem):
        yield ours, shorten(theirs)
        yield shorten(ours), theirs
    yield _number(ours), _trailing_number(theirs)
    yield _trailing_number(ours), _number(theirs)


def sort_order(ids: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The stable order that sorts ids, and for each but the first whether it differs from the one before it.

    NumPy sorts the first eight bytes that tell them apart many times faster than Arrow sorts text, which settles ties.
    """
    ids = ids.cast(pa.large_binary())
    least, greatest = (end or b"" for end in pc.min_max(ids).as_py().values())
    shared = next((at for at, byte in enumerate(least) if byte != greatest[at]), len(least))
    offsets = np.frombuffer(ids.buffers()[1], np.int64, len(ids) + 1, 8 * ids.offset)
    content = np.r_[np.frombuffer(ids.buffers()[2] or b"", np.uint8), np.zeros(8, np.uint8)]
    heads = sliding_window_view(content, 8)[offsets[:-1] + shared].view(">u8").ravel().astype(np.uint64)
    heads &= _FIRST_BYTES[np.minimum(np.diff(offsets) - shared, 8)]
    order = heads.argsort()
    new = np.diff(heads[order]) != 0
    if len(tied := np.flatnonzero(np.r_[~new, False] | np.r_[False, ~new])):
        rows = np.sort(order[tied])
        order[tied] = rows[pc.sort_indices(ids.take(rows)).to_numpy()]
        ordered = ids.take(order[tied])
        new[tied[:-1]] = pc.not_equal(ordered[1:], ordered[:-1]).to_numpy(zero_copy_only=False)
    return order, new


def as_path(ids: pa.Array) -> pa.Array:
    """One spelling of a path on every system: forward slashes and composed accents."""
    ids = _where(ids, pc.match_substring(ids, "\\"), lambda some: pc.replace_substring(some, "\\", "/"))
    ids = _where(ids, pc.starts_with(ids, "./"), lambda some: pc.utf8_slice_codeunits(some, 2))
    # Arrow's own utf8_normalize does not compose accents in every release.
    return _where(
        ids,
        pc.invert(pc.string_is_ascii(ids)),
        lambda some: pa.array([unicodedata.normalize("NFC", name) for name in some.to_pylist()], pa.string()),
    )


def plain_paths(ids: pa.Array) -> pa.Array:
    """Paths in one spelling, without an address's query and escapes, or what Label Studio puts before a name."""

    def plain_urls(urls: pa.Array) -> pa.Array:
        bare = _piece(pc.replace_substring_regex(urls, _LABEL_STUDIO, ""), "?")
        return _where(bare, pc.match_substring(bare, "%"), lambda some: pa.array(map(unquote, some.to_pylist())))

    starts = [pc.starts_with(ids, start) for start in ("http", "/data/upload/", "/upload/", "/data/local-files/")]
    paths = as_path(_where(ids, reduce(pc.or_, starts), plain_urls))
    # macOS names its screenshots with a narrow space, and spreadsheets leave hard ones.
    return _where(paths, pc.invert(pc.string_is_ascii(paths)), lambda some: pa.array(map(tidy, some.to_pylist())))


def _piece(texts: pa.Array, mark: str, last: bool = False) -> pa.Array:
    """What stands before the first mark, or after the `last`. Several times as fast as a regular expression."""
    parts = pc.split_pattern(texts, mark, max_splits=1, reverse=last)
    return parts.values.take(parts.offsets.to_numpy()[1:] - 1 if last else parts.offsets[:-1])


def _where(ids: pa.Array, mask: pa.Array, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    return pc.replace_with_mask(ids, mask, change(ids.filter(mask))) if pc.any(mask).as_py() else ids


def _tails(paths: pa.Array) -> Iterator[pa.Array]:
    for _ in range(_MOST_FOLDERS):
        if not pc.any(pc.match_substring(paths, "/")).as_py():
            return
        paths = pc.binary_join(pc.list_slice(pc.split_pattern(paths, "/", max_splits=1), 1), "")
        yield paths


def _without_extension(paths: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(paths, IMAGE_EXTENSION, "")


def _stem(paths: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(_without_extension(paths), "^.*/", "")


def _number(ids: pa.Array) -> pa.Array:
    return _group(ids, r"^0*(?P<number>\d+)(?:\.0+)?$")


def _trailing_number(paths: pa.Array) -> pa.Array:
    """A bare number, a numbered file, or COCO's form of file name."""
    return _group(_without_extension(paths), r"(?:^|/)(?:coco_[a-z]+\d{4}_)?0*(?P<number>\d+)(?:\.0+)?$")


def _group(ids: pa.Array, pattern: str) -> pa.Array:
    return pc.struct_field(pc.extract_regex(ids, pattern), 0).fill_null("")


def _blank(ids: pa.Array) -> np.ndarray:
    return pc.binary_length(ids).to_numpy() == 0
