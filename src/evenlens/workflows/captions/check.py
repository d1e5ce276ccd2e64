"""`captions check`: the guesses in alt text where it lives, each with its place, and the sure ones mended."""

import difflib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from evenlens.data.captions.file import CaptionFile
from evenlens.data.captions.find import Entry, find_files
from evenlens.data.captions.silences import EVERY_KIND, Baseline, ignored_kinds, take
from evenlens.data.captions.sources import columns_note, parse, passed_over_note, read_file
from evenlens.data.pages.spans import AltText
from evenlens.data.spelling import listed
from evenlens.errors import InputError
from evenlens.files import write_bytes
from evenlens.masking import mask
from evenlens.progress import progress
from evenlens.results.check import UNREAD, CaptionCheck, Finding
from evenlens.workflows.captions.house import Editor, HouseStyle, house_style
from evenlens.workflows.captions.options import CheckOptions
from evenlens.workflows.options import as_tuple, takes

if TYPE_CHECKING:
    from evenlens.data.captions.review import Review

_PLACES_SHOWN = 5


@dataclass
class _Checked:
    """One file's open findings by text, and how many texts were silenced."""

    file: CaptionFile
    findings: dict[AltText, list[Finding]]
    silenced: int

    @property
    def fixes(self) -> dict[AltText, str]:
        return {alt: first.rewritten for alt, (first, *_) in self.findings.items() if first.sure}

    def add_to(self, result: CaptionCheck) -> None:
        for finding in (finding for findings in self.findings.values() for finding in findings):
            (result.unread if finding.kind == UNREAD else result.findings).append(finding)
        result.files += 1
        result.texts += sum(bool(alt.text) for alt in self.file.texts)
        result.computed += self.file.computed
        result.silenced += self.silenced


@takes(CheckOptions)
def check_captions(options: CheckOptions) -> CaptionCheck:
    """Find the guesses about people in the alt text of these files and folders. With `fix`, mend the sure ones."""
    paths = as_tuple(options.paths) or (".",)
    house = house_style(options.style, paths, lang=options.lang, strip=options.strip)
    review, baseline = _review(options, house), _baseline(options, house)
    editor, result = Editor(house, review.corrections if review else None), CaptionCheck()
    result.notes += [*house.notes, *(review.notes if review else ())]
    own = {os.path.realpath(one.path) for one in (review, baseline, house) if one and one.path}
    entries = find_files(paths, [*house.exclude, *as_tuple(options.exclude)], house.folder, force=options.force_exclude)
    passed_over, diffs, has_column = [], [], False
    with progress("Checking", None, "files") as bar:
        for entry in (entry for entry in entries if not own or os.path.realpath(entry.path) not in own):
            try:
                if file := read_file(entry, options.column or house.column):
                    diffs += _check_file(file, editor, baseline, options, result)
                    has_column = has_column or bool(file.columns)
                else:
                    passed_over.append(entry.name)
            except InputError as error:
                result.refused.append(str(error))
            bar.update()
    result.notes += passed_over_note(passed_over)
    if not (result.files or result.refused or options.force_exclude):
        raise InputError(f"{listed(paths)} holds no page or caption file that is read. Check the path and .gitignore.")
    if options.column and not (has_column or result.refused or options.force_exclude):
        result.refused.append(f"No file has the column or path {options.column!r}. Correct --column.")
    if baseline and options.update_baseline:
        baseline.save()
    if review and options.review and not options.diff:
        review.save(review_rows(result.findings))
    result.diff = "".join(diffs)
    return result


def check_content(name: str, content: str, suffix: str | None, editor: Editor) -> tuple[CaptionCheck, str]:
    """The findings in a page of this kind, or with no `suffix` in one alt text, and that with the sure ones mended."""
    entry = Entry(Path(name + suffix)) if suffix else Entry(Path(name), picture="")
    file, result = parse(entry, None, content.encode(errors="replace")), CaptionCheck()
    assert file
    (checked := _checked(file, editor, None)).add_to(result)
    return result, file.changed(checked.fixes)[0].decode() if checked.fixes else content


def _review(options: CheckOptions, house: HouseStyle) -> "Review | None":
    if not (path := options.review or house.review):
        return None
    from evenlens.data.captions.review import read_review

    return read_review(Path(path))


def _baseline(options: CheckOptions, house: HouseStyle) -> Baseline | None:
    path = Path(options.baseline) if options.baseline else house.baseline
    if path and path.exists():
        return Baseline.read(path)
    if options.update_baseline and not path:
        raise InputError("--update-baseline needs a file to write. Name it with --baseline.")
    if path and not options.update_baseline:
        raise InputError(f"The baseline {path} does not exist. Add --update-baseline to record today's findings in it.")
    return Baseline(path) if path else None


def _check_file(
    file: CaptionFile, editor: Editor, baseline: Baseline | None, options: CheckOptions, result: CaptionCheck
) -> list[str]:
    """Add the file's findings to the result, mend it if that is asked, and return the lines of its diff."""
    diff, entry, known = list[str](), file.entry, None if options.update_baseline else baseline
    checked = _checked(file, editor, known)
    result.notes += [*columns_note(_shown(entry.name), file.columns), *file.notes]
    if (options.fix or options.diff) and (fixes := checked.fixes):
        try:
            content, copy = file.changed(fixes)
            if options.diff:
                diff = list(_diff(file, copy))
            elif entry.member:
                raise InputError(f"{entry.name} is in an archive, so it can't be mended. Unpack it first.")
            else:
                write_bytes(entry.path, content)
                result.fixed += sum(len(checked.findings[alt]) for alt in fixes)
                checked = _checked(copy, editor, known)
        except InputError as error:
            result.refused.append(str(error))
    if baseline and options.update_baseline:
        baseline.record(entry.name, ((alt.text, {one.kind for one in own}) for alt, own in checked.findings.items()))
        checked = _Checked(checked.file, {}, checked.silenced + len(checked.findings))
    checked.add_to(result)
    return diff


def _checked(file: CaptionFile, editor: Editor, baseline: Baseline | None) -> _Checked:
    checked, comments = _Checked(file, {}, 0), ignored_kinds(file)
    known = baseline.of(file.entry.name) if baseline else []
    for alt in file.texts:
        decided, ignored = editor.decision(alt.text), comments.get(alt, frozenset())
        if decided is None and editor.language(alt.text, alt.lang) and not editor.findings(alt.text, alt.lang):
            continue
        findings = [] if EVERY_KIND in ignored or decided == alt.text else _findings(file, alt, editor, ignored)
        if findings and not take(known, alt.text, {finding.kind for finding in findings}):
            checked.findings[alt] = findings
        else:
            checked.silenced += 1
    return checked


def _findings(file: CaptionFile, alt: AltText, editor: Editor, ignored: Set[str]) -> list[Finding]:
    text, rewrite = alt.text, editor.rewrite(alt.text, alt.lang, ignored)

    def finding(kind: str, start: int, end: int, suggestion: str | None, reason: str) -> Finding:
        line, column = file.position(alt, start)
        end_line, last = file.position(alt, max(start, end - 1))
        about = text[start:end], suggestion, not reason, reason, text, rewrite.text, alt.picture or alt.key
        return Finding(_shown(file.entry.name), line, column, end_line, last + 1, kind, *about)

    reason = "The cell is a formula." if alt.span.root in file.formulas else " ".join(rewrite.flags)
    if editor.decision(text) is not None:
        return [finding("review", 0, len(text), rewrite.text, reason)]
    if not editor.language(text, alt.lang):
        return [] if UNREAD in ignored else [finding(UNREAD, 0, len(text), None, reason)]
    guesses = editor.findings(text, alt.lang, ignored)
    if not reason and (not rewrite.changes or editor.findings(rewrite.text, alt.lang, ignored)):
        reason = "The rewrite would leave a guess."  # so that a second --fix has nothing to change
    return [finding(one.kind, one.start, one.end, one.suggestion, reason) for one in guesses]


def _shown(name: str) -> str:
    """A path from the working folder, if it lies below it, as annotations need."""
    path = Path(name)
    return path.relative_to(Path.cwd()).as_posix() if path.is_absolute() and path.is_relative_to(Path.cwd()) else name


def _diff(old: CaptionFile, new: CaptionFile) -> Iterator[str]:
    def lines(file: CaptionFile) -> list[str]:
        if not file.document:
            return ["row {}, column {}: {}\n".format(*file.position(alt), alt.text) for alt in file.texts]
        *whole, last = file.document.text.split("\n")
        return [f"{line}\n" for line in whole] + [f"{last}\n\\ No newline at end of file\n"] * bool(last)

    name = _shown(old.entry.name).lstrip("/")
    return difflib.unified_diff(lines(old), lines(new), f"a/{name}", f"b/{name}")


def review_rows(findings: Iterable[Finding]) -> Iterator[Mapping[str, str]]:
    """A row for each distinct text, with the first few of its pages and pictures."""
    by_text: dict[str, dict[tuple[str, str | None], Finding]] = {}
    for finding in findings:
        by_text.setdefault(" ".join(finding.text.split()), {}).setdefault((finding.file, finding.picture), finding)
    for first, *others in (list(places.values()) for places in by_text.values()):
        pages = few([f"{one.file}:{one.line}" for one in (first, *others)])
        pictures = few([one.picture for one in (first, *others) if one.picture])
        yield {
            "page": pages,
            "picture": pictures,
            "before": first.text,
            "after": first.rewritten,
            "reason": first.reason,
        }


def few(places: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(places))
    return ", ".join(map(mask, distinct[:_PLACES_SHOWN])) + ", …" * (len(distinct) > _PLACES_SHOWN)
