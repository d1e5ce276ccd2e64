"""The jobs that Python programs call. Importing them also teaches results to show themselves in a notebook."""

from evenlens.results.base import Result
from evenlens.results.store import load_result
from evenlens.workflows.audit import audit
from evenlens.workflows.compare import compare
from evenlens.workflows.fix import fix
from evenlens.workflows.search import search
from evenlens.workflows.sweep import sweep

__all__ = ["audit", "compare", "fix", "load_result", "search", "sweep"]


def _notebook_html(result: Result) -> str:
    from evenlens.report.html import notebook_html

    return notebook_html(result)


Result.html = _notebook_html
