"""The files to read among those that a user names: folders less what git ignores, and the members of zip archives."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import TYPE_CHECKING
from zipfile import ZipInfo

from evenlens.data.archives import UNPACKING_ERRORS, member_name, open_zip
from evenlens.data.text import read_bytes, reading, suffix_of
from evenlens.errors import InputError
from evenlens.files import StrPath

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

SIDECAR_SUFFIXES = (".txt", ".caption")
_NEVER = frozenset((".git", ".hg", ".svn", "node_modules", "__MACOSX", "__pycache__"))
Rules = tuple[tuple[Path, "GitIgnoreSpec"], ...]  # each with the absolute folder that it holds in, outermost first


@dataclass(frozen=True)
class Entry:
    """A file on disk, or a `member` of the archive at `path`. One that was not `named` need not hold captions.

    A sidecar is the caption of the `picture` beside it, which is "" in a named folder of captions alone.
    """

    path: Path
    named: bool = True
    picture: str | None = None
    member: ZipInfo | None = None
    problem: str | None = None  # why it can't be read

    @property
    def name(self) -> str:
        return (self.path / member_name(self.member).lstrip("/") if self.member else self.path).as_posix()

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    def size(self) -> int:
        with reading(self.path):
            return self.member.file_size if self.member else self.path.stat().st_size

    def content(self) -> bytes:
        """Unpacked, if it is compressed."""
        if not self.member:
            return read_bytes(self.path)
        try:
            return open_zip(self.path).read(self.member)
        except (*UNPACKING_ERRORS, NotImplementedError) as error:
            raise InputError(f"Can't unpack {self.name}: {error}.") from error


def find_files(
    paths: Iterable[StrPath], exclude: Sequence[str] = (), base: Path = Path(), *, force: bool = False
) -> Iterator[Entry]:
    """Each file once. `exclude` has patterns as in a .gitignore in `base`, which spare named files unless forced."""
    excluded, seen = _rules(base.resolve(), exclude), set()
    for path in map(Path, paths):
        with reading(path):
            path.stat()
        if path.is_dir():
            outer = (*_rules_above(path.resolve()), *excluded)
            entries = _walk(path, path.resolve(), tuple(rule for rule in outer if not _ignores([rule], path.resolve())))
        elif path.suffix.lower() == ".zip":
            entries = _members(path)
        elif not (force and _ignores(excluded, path.resolve())):
            has_picture = path.suffix.lower() in SIDECAR_SUFFIXES and picture_beside(path)
            entries = iter([Entry(path, not force, has_picture or None)])
        else:
            continue
        for entry in entries:
            if (key := entry.name if entry.member else os.path.realpath(entry.path)) not in seen:
                seen.add(key)
                yield entry


def _walk(folder: Path, real: Path, rules: Rules) -> Iterator[Entry]:
    waiting = [(folder, real, rules)]
    while waiting:
        folder, outer, rules = waiting.pop()
        try:
            items = sorted(os.scandir(folder), key=lambda item: item.name)
        except OSError as error:
            yield Entry(folder, False, problem=f"Can't read {folder}: {error.strerror}.")
            continue
        if "pyvenv.cfg" in (names := [item.name for item in items]):
            continue
        rules += _rules_in(outer, ".gitignore") if ".gitignore" in names else ()
        pictures, below = _sidecars(names, outer == real), []
        for item in items:
            if item.name in _NEVER or item.name.startswith(("._", "~$")) or _ignores(rules, outer / item.name):
                continue
            if item.is_symlink():  # what it leads to is read under its own name, if it is among the files
                if not Path(os.path.realpath(item)).is_relative_to(real):
                    yield Entry(Path(item), False, problem="")
            elif item.is_dir():
                below.append((Path(item), outer / item.name, rules))
            elif item.is_file():
                yield Entry(Path(item), False, pictures.get(item.name))
        waiting += reversed(below)


def _members(path: Path) -> Iterator[Entry]:
    members = {member_name(member): member for member in open_zip(path).infolist() if not member.is_dir()}
    pictures = _sidecars(list(members), True)
    for name in sorted(members):
        if _NEVER.isdisjoint(name.split("/")) and not PurePath(name).name.startswith("._"):
            yield Entry(path, False, pictures.get(name), members[name])


def _sidecars(names: Sequence[str], is_named: bool) -> dict[str, str]:
    """The picture of each text file that has one, as a.txt and a.jpg.txt have a.jpg."""
    if not (texts := [name for name in names if name.lower().endswith(SIDECAR_SUFFIXES)]):
        return {}
    from evenlens.data.images.find import IMAGE_SUFFIXES

    if is_named and len(texts) == sum(not name.startswith(".") for name in names):
        return dict.fromkeys(texts, "")
    images = [name for name in names if name.lower().endswith(IMAGE_SUFFIXES)]
    by_stem = {stem: name for name in images for stem in (name, name.rpartition(".")[0])}
    return {name: by_stem[stem] for name in texts if (stem := name.rpartition(".")[0]) in by_stem}


def picture_beside(path: Path) -> str | None:
    from evenlens.data.images.find import IMAGE_SUFFIXES

    names = (path.stem + suffix for suffix in ("", *IMAGE_SUFFIXES, *map(str.upper, IMAGE_SUFFIXES)))
    return next(
        (name for name in names if name.lower().endswith(IMAGE_SUFFIXES) and (path.parent / name).exists()), None
    )


def _rules(folder: Path, lines: Sequence[str]) -> Rules:
    if not lines:
        return ()
    from pathspec import GitIgnoreSpec

    def is_pattern(line: str) -> bool:
        try:
            return bool(GitIgnoreSpec.from_lines([line]))
        except ValueError:  # git passes over such a line too
            return False

    return ((folder, GitIgnoreSpec.from_lines(filter(is_pattern, lines))),)


def _rules_in(folder: Path, name: str) -> Rules:
    path = folder / name
    return _rules(folder, path.read_text("utf-8-sig", "replace").splitlines()) if os.access(path, os.R_OK) else ()


def _rules_above(folder: Path) -> Rules:
    """Those of the repository or, outside one, of the folders from the working one down."""
    top = next((one for one in (folder, *folder.parents) if (one / ".git").exists()), Path.cwd())
    above = [one for one in reversed(folder.parents) if one.is_relative_to(top)]
    return sum((_rules_in(one, ".gitignore") for one in above), _rules_in(top, ".git/info/exclude"))


def _ignores(rules: Sequence[tuple[Path, "GitIgnoreSpec"]], path: Path) -> bool:
    """The innermost pattern that matches decides."""
    for folder, patterns in reversed(rules):
        if path != folder and path.is_relative_to(folder):
            verdict = patterns.check_file(path.relative_to(folder).as_posix() + "/" * path.is_dir()).include
            if verdict is not None:
                return verdict
    return False
