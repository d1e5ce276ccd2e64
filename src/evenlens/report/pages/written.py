"""The page of a job that writes a file."""

from evenlens.report.blocks import Command, Document, Section, page
from evenlens.results.search import Written


@page.register
def _written(result: Written) -> Document:
    following = (Section("Next", (Command("", result.next),)),) if result.next else ()
    return Document(f"Wrote {result.path}", (result.summary,), following)
