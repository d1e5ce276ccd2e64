"""A result in each of the formats that `evenlens report` writes."""

from evenlens.report import latex, markdown, spreadsheet
from evenlens.report.document import document, signature_line
from evenlens.report.names import Names
from evenlens.results.audit import EncoderResult
from evenlens.results.base import Result
from evenlens.results.keys import Key


def render(result: Result, form: str, images: bool = True) -> str:
    """`form` is "html", "markdown", "latex" or "csv". HTML alone has charts and pictures."""
    if form == "html":
        from evenlens.report.html import page_html

        return page_html(result, images)
    result = result.shown()
    if form == "csv":
        names = Names.of(result) if isinstance(result, EncoderResult) else Names()
        headline = {names.spelling(Key.read(key)): value for key, value in result.headline.items()}
        return spreadsheet.render(document(result), headline)
    writer = {"markdown": markdown.render, "latex": latex.render}[form]
    return writer(document(result), signature_line(result.signature))
