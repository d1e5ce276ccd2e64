"""The page of a job that writes a file."""

from evenlens.report.blocks import Document, page
from evenlens.results.search import Written


@page.register
def _written(result: Written) -> Document:
    return Document(f"Wrote {result.path}", (result.summary,), ())
