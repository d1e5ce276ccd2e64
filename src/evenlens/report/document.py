"""From a result to its whole document: its own page, then what every result has."""

import pkgutil
from dataclasses import replace
from importlib import import_module

from evenlens.report import pages
from evenlens.report.blocks import Block, Document, Gallery, Section, Table, Text, page
from evenlens.report.cells import counted
from evenlens.results.base import Result, Signature
from evenlens.results.compare import signature_fields

_SKIPPED_SHOWN = 10


def document(result: Result, images: bool = True) -> Document:
    """Empty tables and sections are dropped. Without `images`, pictures keep their captions alone."""
    for module in pkgutil.walk_packages(pages.__path__, f"{pages.__name__}."):
        import_module(module.name)
    whole = page(result)
    closing = (Section("Notes", tuple(map(Text, result.notes))), _skipped(result), _signature(result))

    def filled(*sections: Section) -> tuple[Section, ...]:
        kept = ([b if images else _without_images(b) for b in s.blocks if _has_content(b)] for s in sections)
        return tuple(replace(s, blocks=tuple(blocks)) for s, blocks in zip(sections, kept, strict=True) if blocks)

    return replace(whole, opening=filled(*whole.opening), sections=filled(*whole.sections, *closing))


def signature_line(signature: Signature) -> str:
    model = signature.model and signature.model + (f"@{signature.revision[:8]}" if signature.revision else "")
    named = (f"evenlens {signature.version}", model, signature.precision, f"seed {signature.seed}")
    return ", ".join(filter(None, named))


def _has_content(block: Block) -> bool:
    return bool(block.rows) if isinstance(block, Table) else True


def _without_images(block: Block) -> Block:
    if not isinstance(block, Gallery):
        return block
    strips = tuple((name, tuple(replace(p, jpeg=None) for p in pictures)) for name, pictures in block.strips)
    return replace(block, title=f"{block.title} (pictures left out)", strips=strips)


def _skipped(result: Result) -> Section:
    rows = tuple((skipped.item, skipped.reason) for skipped in result.skipped)
    title = f"{counted(len(rows), 'item')} skipped"
    if len(rows) <= _SKIPPED_SHOWN:
        return Section("Skipped", (Table(title, ("item", "reason"), rows),))
    note = f"The first {_SKIPPED_SHOWN}. With --out, result.json names them all."
    first = Table(title, ("item", "reason"), rows[:_SKIPPED_SHOWN], note)
    return Section("Skipped", (first, Table("The others", ("item", "reason"), rows[_SKIPPED_SHOWN:], detail=True)))


def _signature(result: Result) -> Section:
    rows = tuple(signature_fields(result.signature).items())
    table = Table("Signature", ("field", "value"), rows, "Data and words are named by hashes of their content.")
    return Section("Signature", (table,), detail=True)
