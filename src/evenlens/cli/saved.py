"""Commands that work from saved results: `report` and `compare`."""

import sys
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from evenlens.cli.flags import FailAbove, FailBelow, NoImages, Out
from evenlens.cli.output import apply_gate, deliver, print_result
from evenlens.errors import InputError
from evenlens.files import write_bytes

if TYPE_CHECKING:
    from evenlens.results.base import Result

commands = typer.Typer()


class Format(StrEnum):
    terminal = "terminal"
    html = "html"
    markdown = "markdown"
    latex = "latex"
    csv = "csv"


_SUFFIXES = {Format.html: ".html", Format.markdown: ".md", Format.latex: ".tex", Format.csv: ".csv"}
_SAVED = "A result.json, or the folder that holds it."


@commands.command(epilog="Example: evenlens report out --format markdown > bias.md")
def report(
    result: Annotated[Path, Argument(help=_SAVED, metavar="RESULT")],
    form: Annotated[
        Format | None,
        Option("--format", help="Default: terminal, or with --out what its name says.", case_sensitive=False),
    ] = None,
    out: Annotated[
        Path | None,
        Option(help="A .html, .md, .tex or .csv file, or a folder. Default: standard output.", metavar="FILE|DIR"),
    ] = None,
    no_images: NoImages = False,
    fail_above: FailAbove = None,
    fail_below: FailBelow = None,
) -> None:
    """Show a saved result again: in the terminal, or as HTML, Markdown, LaTeX or CSV."""
    from evenlens.report.formats import render
    from evenlens.report.gate import parse_limits
    from evenlens.results.store import load_result

    limits = parse_limits(fail_above, fail_below)
    saved = load_result(result)
    if out is not None:
        form, file = _destination(form, out)
        # Excel reads UTF-8 only behind a byte order mark.
        write_bytes(file, render(saved, form, not no_images).encode("utf-8-sig" if form == Format.csv else "utf-8"))
        if file != out:
            _keep_beside(saved, out / "result.json", no_images)
        print(f"Wrote {file}.", file=sys.stderr)
    elif form in _SUFFIXES:
        typer.echo(render(saved, form, not no_images).encode(), nl=False)
    else:
        print_result(saved)
    apply_gate(saved, limits)


@commands.command(epilog="Example: evenlens compare last-release out --fail-above gender.max_skew=0.02")
def compare(
    first: Annotated[Path, Argument(help=_SAVED, metavar="FIRST")],
    second: Annotated[Path, Argument(help="The result to compare with it.", metavar="SECOND")],
    out: Out = None,
    fail_above: FailAbove = None,
    fail_below: FailBelow = None,
) -> None:
    """Show two results side by side. Limits apply to the differences, second less first."""
    from evenlens.workflows.compare import compare as compare_results

    if out is not None and (out / "result.json").resolve() in {_file(first), _file(second)}:
        raise InputError(
            f"--out {out} holds one of the results being compared, which would be lost. Name another folder."
        )
    deliver(lambda: compare_results(first, second), out=out, fail_above=fail_above, fail_below=fail_below)


def _file(result: Path) -> Path:
    return (result / "result.json" if result.is_dir() else result).resolve()


def _destination(form: Format | None, out: Path) -> tuple[Format, Path]:
    if form == Format.terminal:
        raise InputError("--format terminal writes no file. Leave out --out, or choose html, markdown, latex or csv.")
    if out.is_dir() or not out.suffix[1:].isalpha():
        return form or Format.html, out / f"report{_SUFFIXES[form or Format.html]}"
    named = next((known for known, suffix in _SUFFIXES.items() if suffix == out.suffix.lower()), None)
    if named is None or form not in (None, named):
        endings = _SUFFIXES[form] if form else ", ".join(_SUFFIXES.values())
        raise InputError(f"--out {out} must be a folder, or a file whose name ends in {endings}.")
    return named, out


def _holds(file: Path, result: "Result") -> bool:
    from evenlens.results.store import load_result

    with suppress(InputError):  # the name may be that of a user's own file
        return load_result(file).signature == result.signature
    return False


def _keep_beside(result: "Result", file: Path, no_images: bool) -> None:
    """A report's folder gets the result too, but one that is there already is never replaced."""
    pictures: dict = {"thumbnails": {}} if no_images and getattr(result, "thumbnails", None) else {}
    if not file.exists():
        replace(result, **pictures).save(file)
    elif not _holds(file, result):
        print(f"Warning: {file} is not this report's result, and was left as it is.", file=sys.stderr)
    elif pictures:
        print(f"Warning: {file} was left as it is. If it still holds pictures, don't pass it on.", file=sys.stderr)
