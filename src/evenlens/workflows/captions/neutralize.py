"""`captions neutralize`: a copy of a caption file that gives no person's gender."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields
from functools import cache
from pathlib import Path

from evenlens.captions.neutral import Rewrite, Rewriter
from evenlens.data.captions.edits import check_same_format, copy_rewritten, listed_captions
from evenlens.data.captions.labels import read_neutral_words
from evenlens.data.captions.review import Review, key_of, read_review
from evenlens.data.spelling import quoted
from evenlens.data.tables.read import write_table
from evenlens.errors import InputError
from evenlens.files import check_writable
from evenlens.progress import progress
from evenlens.results.base import Signature, short_hash
from evenlens.results.captions import CaptionRewrite, Replacement, RewrittenCaption
from evenlens.text.detect import is_foreign, require_language
from evenlens.text.language import language
from evenlens.text.lexicon import digest, extended
from evenlens.text.markup import differences
from evenlens.text.style import Style, kinds_in
from evenlens.workflows.captions.neutralize_options import NeutralizeOptions
from evenlens.workflows.options import takes

_IDS_SHOWN = 5


@takes(NeutralizeOptions)
def neutralize_file(options: NeutralizeOptions) -> CaptionRewrite:
    """Write `out` as `file` with its captions neutralised, and with the corrections in `review`."""
    path, target = Path(options.file), Path(options.out)
    _check_outputs(options)
    words = {**(read_neutral_words(options.words_file) if options.words_file else {}), **(options.words or {})}
    kinds = kinds_in(options.strip or "gender")
    review = read_review(Path(options.review)) if options.review else None
    corrections = review.corrections if review else {}
    rewrite = _corrected(Rewriter(Style(kinds, replace=words), options.lang).rewrite, corrections)
    captions, notes = listed_captions(path, options.column)
    texts = [text for _, text in captions]
    notes += _language_notes(texts, path, options.lang) + _unused_corrections(texts, review)

    with progress("Rewriting", len(texts), "captions") as bar:
        for text in texts:
            rewrite(text)
            bar.update()
    rows = tuple(_row(key, text, rewrite(text)) for key, text in captions if rewrite(text).changes)
    if options.changes is not None:
        write_table(options.changes, {f.name: [getattr(row, f.name) for row in rows] for f in fields(RewrittenCaption)})
    if review:
        review.save(_unsure(captions, rewrite, review))
    copy_rewritten(path, target, lambda text: rewrite(text).text, options.column, texts)

    counts = Counter((c.before.strip().lower(), c.after.lower()) for text in texts for c in rewrite(text).changes)
    flagged = sum(bool(rewrite(text).flags) for text in texts)
    hashes = {"gender": digest(extended(language(options.lang).lexicon, Style(replace=words)))}
    hashes |= {"corrections": short_hash(repr(sorted(corrections.items())).encode())} if corrections else {}
    settings = options.settings() | ({} if kinds == ("gender",) else {"strip": ",".join(kinds)})
    return CaptionRewrite(
        signature=Signature(words=hashes, settings=settings),
        headline={"captions": len(captions), "changed": len(rows), "flagged": flagged},
        notes=notes,
        path=str(target),
        n=len(captions),
        changed=len(rows),
        replacements=tuple(Replacement(*pair, n) for pair, n in sorted(counts.items(), key=lambda c: (-c[1], c[0]))),
        changes=rows,
        flagged=flagged,
        corrected=sum(key_of(text) in corrections for text in texts),
        review=str(options.review) if options.review else None,
    )


def _check_outputs(options: NeutralizeOptions) -> None:
    tables = [Path(table) for table in (options.changes, options.review) if table is not None]
    outputs = [Path(options.out), *tables]
    places = [(out.stat().st_ino, out.stat().st_dev) if out.exists() else out.resolve() for out in outputs]
    if twice := [out for out, place in zip(outputs, places, strict=True) if places.count(place) > 1]:
        raise InputError(f"One output would overwrite another: {twice[0]}. Give each a different name.")
    check_same_format(Path(options.file), outputs[0])
    for out in outputs:
        check_writable(out.parent)


def _corrected(rewrite: Callable[[str], Rewrite], corrections: Mapping[str, str]) -> Callable[[str], Rewrite]:
    """`rewrite` with the user's corrections. A caption that is already a correction stays, so a second run keeps it."""
    settled = set(map(key_of, corrections.values()))

    @cache
    def run(text: str) -> Rewrite:
        if (new := corrections.get(key_of(text))) is not None:
            return Rewrite(text) if key_of(new) == key_of(text) else Rewrite(new, differences(text, new))
        return Rewrite(text) if key_of(text) in settled else rewrite(text)

    return run


def _language_notes(texts: Sequence[str], path: Path, lang: str) -> tuple[str, ...]:
    """A file that is mostly in another language is refused. In a mixed one, the foreign captions stay."""
    sample = texts[:: len(texts) // 3000 + 1]
    foreign = [text for text in sample if is_foreign(text, lang)]
    if not foreign or 2 * len(foreign) > len(sample):
        return require_language(texts, str(path), lang)
    return (f"Captions that don't look {language(lang).name} are unchanged and flagged, such as {quoted(foreign[0])}.",)


def _unused_corrections(texts: Sequence[str], review: Review | None) -> tuple[str, ...]:
    if review is None:
        return ()
    present = set(map(key_of, texts))
    unused = [old for old, new in review.corrections.items() if old not in present and key_of(new) not in present]
    note = f"Corrections in {review.path} whose 'before' is no caption of this file, so not applied: {len(unused):,}"
    return (f"{note}, such as {quoted(unused[0])}.",) if unused else ()


def _row(key: str, text: str, new: Rewrite) -> RewrittenCaption:
    changes = "; ".join(f"{change.before.strip()} → {change.after}".strip() for change in new.changes)
    return RewrittenCaption(key, text, new.text, changes, " ".join(new.flags))


def _unsure(
    captions: Sequence[tuple[str, str]], rewrite: Callable[[str], Rewrite], review: Review
) -> Iterator[dict[str, str]]:
    """A row for each distinct caption that is flagged, or is in the review uncorrected."""
    ids, listed = defaultdict(list), review.proposed() - review.corrections.keys()
    for key, text in captions:
        if rewrite(text).flags or key_of(text) in listed:
            ids[text].append(key)
    for text, keys in ids.items():
        shown = ", ".join(keys[:_IDS_SHOWN]) + ", …" * (len(keys) > _IDS_SHOWN)
        yield {"image_id": shown, "before": text, "after": rewrite(text).text, "reason": " ".join(rewrite(text).flags)}
