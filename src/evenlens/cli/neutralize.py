"""The command that rewrites captions."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, Typer

from evenlens.cli.flags import flags
from evenlens.errors import InputError
from evenlens.workflows.captions.options import NeutralizeOptions

if TYPE_CHECKING:
    from evenlens.results.base import Result

commands = Typer()
_WORD = Option(help="One more word. A word set to itself is left alone.", metavar="WORD=NEUTRAL")


@commands.command(epilog="Example: evenlens captions neutralize captions.json --out neutral.json --review review.xlsx")
@flags(NeutralizeOptions, report=False)
def neutralize(word: Annotated[list[str] | None, _WORD] = None, **given: Any) -> "Result":
    """Write a copy with the guesses about people taken out, by default of gender, and everything else kept."""
    from evenlens.workflows.captions.neutralize import neutralize_file

    if bad := [pair for pair in word or () if "=" not in pair]:
        raise InputError(f"--word {bad[0]!r} has no neutral form. Write it as in --word duchess=noble.")
    typed = {gendered: neutral for gendered, _, neutral in (pair.partition("=") for pair in word or ())}
    return neutralize_file(words=typed, **given)
