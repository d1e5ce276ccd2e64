"""What every command does with its result: print it, save it, and hold it to the user's limits."""

import io
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from evenlens.files import check_writable, write_bytes

if TYPE_CHECKING:
    from evenlens.report.gate import Limit
    from evenlens.results.base import Result

BAD_INPUT, LIMIT_PASSED = 2, 3
_PIPED_SIZE = (120, 24)


def deliver(
    job: Callable[[], "Result | None"],
    *,
    out: Path | None = None,
    fail_above: Sequence[str] | None = None,
    fail_below: Sequence[str] | None = None,
) -> None:
    """Run `job` once the limits and `out` are known to be sound. The gate comes last, after the files are written."""
    from evenlens.report.gate import parse_limits

    limits = parse_limits(fail_above, fail_below)
    if out is not None:
        check_writable(out)
    if (result := job()) is None:
        return
    # Files come first, so that a closed pipe can't lose them; the figures are printed even if the disk is full.
    try:
        if out is not None:
            _save(result, out)
    finally:
        print_result(result)
    if out is not None:
        print(f"Wrote {out / 'result.json'} and {out / 'report.html'}.", file=sys.stderr)
    apply_gate(result, limits, result.alarming)


def print_result(result: "Result") -> None:
    from rich.console import Console

    from evenlens.report import terminal
    from evenlens.report.document import document, signature_line

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # labels may hold letters that the terminal's encoding lacks
    console = Console(width=shutil.get_terminal_size(_PIPED_SIZE).columns, markup=False, emoji=False, highlight=False)
    result = result.shown(local=True)
    terminal.show(document(result), signature_line(result.signature), console)


def apply_gate(result: "Result", limits: Sequence["Limit"], alarming: bool = False) -> None:
    from evenlens.report.gate import resolved

    limits = [resolved(limit, result.headline) for limit in limits]
    for limit in limits:
        print(limit.outcome(result.headline, limit.objection(result)), file=sys.stderr)
    if alarming or any(limit.fails(result.headline) for limit in limits):
        raise typer.Exit(LIMIT_PASSED)
    if any(limit.objection(result) for limit in limits):
        raise typer.Exit(BAD_INPUT)


def _save(result: "Result", out: Path) -> None:
    from evenlens.report.html import page_html

    result.save(out / "result.json")
    (out / "report.html").unlink(missing_ok=True)  # so that an earlier run's page never stands beside this result
    write_bytes(out / "report.html", page_html(result).encode())
