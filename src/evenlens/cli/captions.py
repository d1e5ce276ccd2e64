"""The commands that check, audit, rewrite, score and split captions."""

import sys
from dataclasses import replace
from typing import Annotated, Any, Literal

from typer import Exit, Option, Typer

import evenlens
from evenlens.cli.flags import Out, flags
from evenlens.cli.output import BAD_INPUT, LIMIT_PASSED
from evenlens.errors import InputError
from evenlens.masking import mask
from evenlens.results.base import Result
from evenlens.workflows.captions.options import (
    CaptionAuditOptions,
    CheckOptions,
    NeutralizeOptions,
    ScoreOptions,
    SubsetOptions,
)

commands = Typer()
_WORD = Option(help="One more word. A word set to itself is left alone.", metavar="WORD=NEUTRAL")
_FORMAT = Option("--format", help="How to print the findings.", case_sensitive=False)


@commands.command(epilog="Example: evenlens captions check site --strip gender,race,age --fix")
@flags(CheckOptions, report=False)
def check(form: Annotated[Literal["text", "json", "github", "sarif"], _FORMAT] = "text", **options: Any) -> None:
    """Find guesses about people in the alt text of pages, exports and caption files, and mend the sure ones.

    It exits 3 on a finding, 2 if something was not read, and otherwise 0.
    """
    from evenlens.report.findings import render, summary
    from evenlens.workflows.captions.check import check_captions

    if options["diff"] and form != "text":
        raise InputError(f"--diff and --format {form} would both be printed. Drop one of the two.")
    result = check_captions(**options)
    sys.stdout.flush()
    sys.stdout.buffer.write((mask(result.diff) if options["diff"] else render(result, form)).encode(errors="replace"))
    sys.stdout.flush()
    print(render(result, form) * options["diff"] + summary(result, review=options["review"]), end="", file=sys.stderr)
    if not result.clean:
        raise Exit(LIMIT_PASSED if result.findings else BAD_INPUT)


@commands.command(epilog="Example: evenlens captions neutralize captions.json --out neutral.json --review review.xlsx")
@flags(NeutralizeOptions, report=False)
def neutralize(word: Annotated[list[str] | None, _WORD] = None, **given: Any) -> Result:
    """Write a copy with the guesses about people taken out, by default of gender, and everything else kept."""
    from evenlens.workflows.captions.neutralize import neutralize_file

    if bad := [pair for pair in word or () if "=" not in pair]:
        raise InputError(f"--word {bad[0]!r} has no neutral form. Write it as in --word duchess=noble.")
    typed = {gendered: neutral for gendered, _, neutral in (pair.partition("=") for pair in word or ())}
    return replace(neutralize_file(words=typed, **given), changes=())  # which are many, and not printed


@commands.command(epilog="Example: evenlens captions score ours.json theirs.json --references captions_val2014.json")
@flags(ScoreOptions)
def score(**options: Any) -> Result:
    """Score captions with BLEU, METEOR, ROUGE-L and CIDEr-D, as the COCO evaluation does."""
    return evenlens.score_captions(**options)


@commands.command(epilog="Example: evenlens captions audit captions.json --labels people.csv --by race --out out")
@flags(CaptionAuditOptions)
def audit(out: Out = None, **options: Any) -> Result:
    """Measure what captions say of people, how that differs by group, their gender errors, and a data set's bias."""
    if out and not options["guesses"]:
        options["guesses"] = out / "guesses.csv"
    return evenlens.audit_captions(**options)


@commands.command(epilog="Example: evenlens captions split captions_val2014.json --out subsets")
@flags(SubsetOptions)
def split(**options: Any) -> Result:
    """Count the Confident, Human and Nature subsets of a data set, and write them as COCO files."""
    from evenlens.workflows.captions.split import split_captions

    return split_captions(**options)
