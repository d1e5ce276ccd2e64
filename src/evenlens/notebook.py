"""Importing this lets results show themselves in a notebook. They can't import the report themselves."""

from evenlens.results.base import Result


def _html(result: Result) -> str:
    from evenlens.report.html import notebook_html

    return notebook_html(result)


Result.html = _html
