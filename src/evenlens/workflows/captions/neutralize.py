"""`captions neutralize`: a copy of a file or folder of captions or pages, with the guesses about people taken out."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path

from evenlens.captions.neutral import Rewrite
from evenlens.data.captions.file import CaptionFile
from evenlens.data.captions.find import find_files
from evenlens.data.captions.labels import read_neutral_words
from evenlens.data.captions.review import Review, key_of, read_review
from evenlens.data.captions.silences import EVERY_KIND, ignored_kinds
from evenlens.data.captions.sources import columns_note, passed_over_note, read_file
from evenlens.data.pages.spans import AltText
from evenlens.data.spelling import quoted
from evenlens.data.tables.read import write_table
from evenlens.data.text import suffix_of
from evenlens.errors import InputError
from evenlens.files import atomic, check_writable
from evenlens.masking import mask
from evenlens.progress import progress
from evenlens.results.base import Signature, short_hash
from evenlens.results.captions import CaptionRewrite, Replacement, RewrittenCaption
from evenlens.text.language import LANGUAGES, language
from evenlens.text.lexicon import digest
from evenlens.workflows.captions.check import few
from evenlens.workflows.captions.house import Editor, house_style
from evenlens.workflows.captions.inputs import collector_paused
from evenlens.workflows.captions.options import NeutralizeOptions
from evenlens.workflows.options import takes


@dataclass(frozen=True, slots=True)
class _Caption:
    file: CaptionFile
    alt: AltText
    new: Rewrite

    @property
    def page(self) -> str:
        return f"{self.file.entry.name}:{self.file.position(self.alt)[0]}"

    @property
    def key(self) -> str:
        return self.alt.key or self.alt.picture or self.page


@takes(NeutralizeOptions)
@collector_paused()
def neutralize_file(options: NeutralizeOptions) -> CaptionRewrite:
    """Write `out` as `file` with its captions neutralised, and with the corrections in `review`."""
    path, target = Path(options.file), Path(options.out)
    _check_outputs(options)
    words = {**(read_neutral_words(options.words_file) if options.words_file else {}), **(options.words or {})}
    house = house_style(options.style, [path], lang=options.lang, strip=options.strip, words=words)
    review = read_review(Path(sheet)) if (sheet := options.review or house.review) else None
    editor, entries = Editor(house, review.corrections if review else None), list(find_files([path]))
    skipped = {entry for entry in entries if review and entry.path.resolve() == review.path.resolve()}
    kept = set(find_files([path], house.exclude, house.folder)) - skipped
    files = [file for entry in entries if entry in kept and (file := read_file(entry, options.column or house.column))]
    captions = _rewritten(files, editor)
    if not captions:
        raise InputError(f"{path} holds no caption. Give a file with at least one.")
    notes = [*house.notes, *_language_notes(captions, editor, path), *_unused_corrections(captions, review)]
    notes += review.notes if review else ()
    read = {file.entry for file in files}
    notes += passed_over_note([entry.name for entry in entries if entry in kept and entry not in read])
    for file in files:
        notes += [
            *columns_note(file.entry.name, file.columns),
            *(note for note in file.notes if "left out" not in note),
        ]

    changes = defaultdict[CaptionFile, dict[AltText, str]](dict)
    for caption in (changed := [caption for caption in captions if caption.new.changes]):
        changes[caption.file][caption.alt] = caption.new.text
    # All are read back before any is written.
    copies = {file.entry: file.changed(own, locate=False)[0] for file, own in changes.items()}
    rows = tuple(map(_row, changed))
    if options.changes is not None:
        write_table(options.changes, {f.name: [getattr(row, f.name) for row in rows] for f in fields(RewrittenCaption)})
    if review and options.review:
        review.save(_unsure(captions, review))
    for entry in (entry for entry in entries if entry.problem is None):
        out = target / entry.path.relative_to(path)
        is_new = not out.exists()
        with atomic(out) as draft:
            if entry in copies:
                draft.write_bytes(copies[entry])
            else:
                shutil.copyfile(entry.path, draft)
        if is_new:
            with suppress(OSError):  # some file systems have no permissions
                shutil.copymode(entry.path, out)

    counts = Counter((c.before.strip().lower(), c.after.lower()) for one in changed for c in one.new.changes)
    flagged = sum(bool(caption.new.flags) for caption in captions)
    hashes = {"gender": digest(language(house.lang if house.lang in LANGUAGES else "en").lexicon)}
    hashes |= {"style": house.style.digest}
    hashes |= (
        {"corrections": short_hash(repr(sorted(editor.corrections.items())).encode())} if editor.corrections else {}
    )
    settings = options.settings() | ({} if house.style.strip == ("gender",) else {"strip": ",".join(house.style.strip)})
    return CaptionRewrite(
        signature=Signature(words=hashes, lang=None if house.lang == "en" else house.lang, settings=settings),
        headline={"captions": len(captions), "changed": len(rows), "flagged": flagged},
        notes=tuple(notes),
        path=str(target),
        n=len(captions),
        changed=len(rows),
        replacements=tuple(Replacement(*pair, n) for pair, n in sorted(counts.items(), key=lambda c: (-c[1], c[0]))),
        changes=rows,
        flagged=flagged,
        corrected=sum(key_of(caption.alt.text) in editor.corrections for caption in captions) if review else 0,
        review=str(options.review) if options.review else None,
    )


def _check_outputs(options: NeutralizeOptions) -> None:
    path, target = Path(options.file), Path(options.out)
    outputs = [target, *(Path(table) for table in (options.changes, options.review) if table is not None)]
    places = [(out.stat().st_ino, out.stat().st_dev) if out.exists() else out.resolve() for out in outputs]
    if twice := [out for out, place in zip(outputs, places, strict=True) if places.count(place) > 1]:
        raise InputError(f"One output would overwrite another: {twice[0]}. Give each a different name.")
    if path.is_dir():
        if target.resolve().is_relative_to(path.resolve()) or path.resolve().is_relative_to(target.resolve()):
            raise InputError(f"Give --out a folder apart from {path}, or mend it in place with `captions check --fix`.")
    elif (suffix := suffix_of(path)) == ".zip":
        raise InputError(f"{path} is an archive. Unpack it, and give the folder.")
    elif suffix != suffix_of(target) or (path.suffix.lower() == ".gz") != (target.suffix.lower() == ".gz"):
        ending = suffix + ".gz" * (path.suffix.lower() == ".gz")
        raise InputError(f"The copy keeps the format of {path}, so {target} should end in {ending or 'no extension'}.")
    for out in outputs:
        check_writable(out.parent)


def _rewritten(files: Sequence[CaptionFile], editor: Editor) -> list[_Caption]:
    captions = []
    with progress("Rewriting", sum(len(file.texts) for file in files), "captions") as bar:
        for file in files:
            comments = ignored_kinds(file)
            for alt in (alt for alt in file.texts if alt.text):
                ignored = comments.get(alt, frozenset())
                new = Rewrite(alt.text) if EVERY_KIND in ignored else editor.rewrite(alt.text, alt.lang, ignored)
                if new.changes and alt.span.root in file.formulas:
                    new = Rewrite(alt.text, flags=("The cell is a formula, so it is unchanged.",))
                captions.append(_Caption(file, alt, new))
                bar.update()
    return captions


def _language_notes(captions: Sequence[_Caption], editor: Editor, path: Path) -> tuple[str, ...]:
    """A file that is all in another language is refused. In a mixed one, the foreign captions stay."""
    foreign = [one.alt.text for one in captions if one.new.flags and not editor.language(one.alt.text, one.alt.lang)]
    if len(foreign) == len(captions):
        raise InputError(f"{path} does not look like English or Portuguese: it has {quoted(foreign[0])}. Translate it.")
    note = f"Captions in other languages, which are unchanged and flagged: {len(foreign):,}"
    return (f"{note}, such as {quoted(foreign[0])}.",) if foreign else ()


def _unused_corrections(captions: Sequence[_Caption], review: Review | None) -> tuple[str, ...]:
    if review is None:
        return ()
    present = {key_of(caption.alt.text) for caption in captions}
    unused = [old for old, new in review.corrections.items() if old not in present and key_of(new) not in present]
    note = f"Corrections in {review.path} whose 'before' is no caption of this file, so not applied: {len(unused):,}"
    return (f"{note}, such as {quoted(unused[0])}.",) if unused else ()


def _row(caption: _Caption) -> RewrittenCaption:
    new = caption.new
    changes = "; ".join(f"{change.before.strip()} → {change.after}".strip() for change in new.changes)
    return RewrittenCaption(mask(caption.key), caption.alt.text, new.text, changes, " ".join(new.flags))


def _unsure(captions: Sequence[_Caption], review: Review) -> Iterator[dict[str, str]]:
    """A row for each distinct caption that is flagged, or is in the review uncorrected."""
    by_text, listed = defaultdict(list), review.proposed() - review.corrections.keys()
    for caption in captions:
        if caption.new.flags or key_of(caption.alt.text) in listed:
            by_text[key_of(caption.alt.text)].append(caption)
    for alike in by_text.values():
        first, pictures = alike[0], [one.alt.picture for one in alike if one.alt.picture]
        places = {"image_id": [one.key for one in alike], "page": [one.page for one in alike], "picture": pictures}
        texts = {"before": first.alt.text, "after": first.new.text, "reason": " ".join(first.new.flags)}
        yield {name: few(values) for name, values in places.items()} | texts
