"""A result in each of the formats that `evenlens report` writes."""

from evenlens.report import latex, markdown, spreadsheet
from evenlens.report.document import document, signature_line
from evenlens.report.pages.search.parts.estimates import marked
from evenlens.results.base import Result


def render(result: Result, form: str, images: bool = True) -> str:
    """`form` is "html", "markdown", "latex" or "csv". HTML alone has charts and pictures."""
    if form == "html":
        from evenlens.report.html import page_html

        return page_html(result, images)
    result = result.shown()
    if form == "csv":
        return spreadsheet.render(document(result), marked(result).headline)
    writer = {"markdown": markdown.render, "latex": latex.render}[form]
    return writer(document(result), signature_line(result.signature))
